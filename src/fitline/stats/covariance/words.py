"""The estimators of the errors, in words: briefly for a report, and in full for a paper's methods."""

import math
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from fitline.moments.fields import RUNS
from fitline.moments.source import Array, Floats
from fitline.stats.covariance.names import (
    AR1,
    BLOCKS,
    CLUSTER,
    HC3,
    LOCAL,
    REPLICATES,
    errors_named,
    flags_of,
)
from fitline.stats.covariance.thresholds import MOST_TIMES_BLOCKS
from fitline.stats.estimate import Estimate
from fitline.stats.variables import Variables
from fitline.text import listed, printable

# The estimators that allow for each fault that a check may find.
ALLOW_FOR_SPREAD = HC3 | CLUSTER
ALLOW_FOR_ORDER = AR1 | BLOCKS | CLUSTER
ALLOW_FOR_SHARED_ERRORS = REPLICATES | CLUSTER

_HC3 = "the heteroscedasticity-consistent estimator HC3 (MacKinnon and White 1985)"
_AR1 = "the effective sample size for first-order autoregressive errors (Santer and others 2000)"
_BLOCKS = f"batch means of {RUNS} equal runs of consecutive rows (Schmeiser 1982)"


class Estimator(NamedTuple):
    """One estimator or combination, with the figures of the lines that use it."""

    flags: int
    lines: Array  # their positions
    df: Array
    rho: Array
    clusters: Array


def estimators_named(errors: Any, df: Floats, rho: Floats, clusters: Floats = 0) -> list[Estimator]:
    """The estimators that some lines use, the commonest first. `errors` is None where there is no line."""
    names, *figures = map(np.ravel, np.broadcast_arrays(np.asarray(errors, object), df, rho, clusters))
    found = []
    for name, _ in Counter(filter(None, names.tolist())).most_common():
        lines = np.flatnonzero(names == name)
        found.append(Estimator(flags_of(name), lines, *(each[lines] for each in figures)))
    return found


def estimators_of(estimate: Estimate) -> list[Estimator]:
    errors = np.where(np.isnan(estimate.slope), np.array(None), errors_named(estimate.estimators))
    return estimators_named(errors, estimate.df, estimate.rho, estimate.cluster_count)


def allowed_for(estimator: Estimator, variables: Variables) -> str:
    """The end of the sentence "The errors allow for": plain words, then the estimator's name and figures."""
    phrases = {
        LOCAL: "how many rows lie close to the line",
        HC3: "unequal spread",
        REPLICATES: "rows at one x that share an error",
        AR1 | BLOCKS: "rows that follow one another",
        CLUSTER: f"rows of one {_cluster_name(variables)} that share an error",
    }
    details = [errors_named(estimator.flags)]
    if estimator.flags & CLUSTER and estimator.clusters.any():
        details.append(f"{_range(estimator.clusters, ',.0f')} clusters")
    if rho := _range(estimator.rho, ".2f"):
        details.append(f"correlation {rho}")
    if df := _degrees(estimator.df):
        details.append(df)
    plain = listed(phrase for flag, phrase in phrases.items() if estimator.flags & flag)
    return f"{plain} ({', '.join(details)})"


def why_undefined(flags: int, rows: int) -> str | None:
    """Why a line that has ordinary errors has none by its estimator, if that is known."""
    if flags & BLOCKS and rows < RUNS:
        return f"blocks errors are undefined: they take at least {RUNS} rows."
    if flags == HC3:
        return "hc3 errors are undefined: one row alone sets the slope, so its scatter is unknown."
    return None


def rule_for_a_paper(*, for_spread: bool) -> str:
    """The default rule, in words. `for_spread` is whether it tests for unequal spread."""
    tests = ["unequal variance (Koenker 1981)"] if for_spread else []
    tests += ["serial correlation (Durbin and Watson 1950)", "errors shared by runs or groups of rows"]
    return (
        f"fitline's default rule, which tests for {listed(tests)}, and takes the widest interval among "
        "the ordinary one and those of the estimators that the tests call for"
    )


def estimator_for_a_paper(estimator: Estimator, variables: Variables, *, selected: bool) -> str:
    """The end of the sentence "The rule selected". `local` is left to the one method that has it."""
    flags = estimator.flags
    if flags & CLUSTER:
        count = f"{_range(estimator.clusters, ',.0f')} " if estimator.clusters.any() else ""
        name = _cluster_name(variables)
        each = "" if name == "cluster" else f", one for each {name}"
        return (
            f"the cluster-robust estimator CR2 over {count}clusters{each}, with adjusted degrees of freedom "
            "(Bell and McCaffrey 2002)"
        )
    if flags & (AR1 | BLOCKS):
        return _serial_for_a_paper(estimator, variables)
    if flags & REPLICATES:
        return "the ordinary one for the means at each value of x, weighted by their rows"
    return f"{_HC3}, with approximate degrees of freedom (Satterthwaite 1946)" if selected else _HC3


def distribution_for_a_paper(estimators: list[Estimator]) -> str:
    """The distribution behind the intervals, in words; empty if they are undefined."""
    df = np.concatenate([np.empty(0), *(each.df for each in estimators)])
    if degrees := _degrees(df):
        return f"Student's t on {degrees}"
    return "the normal distribution" if np.isinf(df).any() else ""


def _serial_for_a_paper(estimator: Estimator, variables: Variables) -> str:
    flags, rho = estimator.flags, _range(estimator.rho, ".2f")
    by_rho = _AR1 + (f", at a bias-corrected lag-1 autocorrelation of {rho}" if rho else "")
    if flags & REPLICATES:
        by_rho += ", of the means at each value of x"
    if flags & HC3:
        by_rho += f", applied on top of {_HC3}"

    if flags & AR1 and flags & BLOCKS:
        said = f"the wider of {_BLOCKS} and {by_rho}, limited to {MOST_TIMES_BLOCKS} times the former"
    elif flags & AR1:
        said = by_rho
    elif (estimator.df == RUNS - 1).all():  # those of a series have one fewer
        said = f"a sandwich whose clusters are {RUNS} equal runs of consecutive rows"
    else:
        said = _BLOCKS
    if variables.within and not variables.season:
        said += f", inside each {printable(variables.within)} or across them all, whichever was wider"
    return said


def _cluster_name(variables: Variables) -> str:
    return printable(variables.cluster or variables.within or "cluster")


def _degrees(df: Array) -> str:
    if not (count := _range(df, ",.1f").replace(".0", "")):
        return ""
    return f"{count} {'degree' if count == '1' else 'degrees'} of freedom"


def _range(values: Array, form: str) -> str:
    """From the least finite value to the greatest, or the one alone; empty if there is none."""
    finite = values[abs(values) < math.inf]
    ends = (finite.min(), finite.max()) if len(finite) else ()
    return " to ".join(dict.fromkeys(format(end, form) for end in ends))
