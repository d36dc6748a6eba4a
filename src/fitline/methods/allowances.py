"""Making a method's errors allow for what its residuals show, and saying so."""

import math
from typing import Any

import numpy as np

from fitline.stats.estimate import Estimate
from fitline.stats.evidence import unequal_spread
from fitline.stats.second_pass import Residuals
from fitline.stats.spread import with_spread
from fitline.stats.standard_errors import ORDER, SHARED, SPREAD, allowance
from fitline.text import listed

_NAMES = {SPREAD: "hc3", SHARED: "replicates", ORDER: "ar1"}


def with_allowances(
    estimate: Estimate, residuals: Residuals, errors: str, *, only_sampled: bool = False
) -> Estimate:
    """`estimate` has the ordinary errors."""
    if errors == "classical" or (errors == "auto" and not only_sampled and residuals.settled):
        return estimate
    population = None
    if only_sampled and len((sample := residuals.rows.sample()).x) < residuals.count[0]:
        if len(sample.x) < 10 or not residuals.telling[0]:
            return estimate
        residuals, population = residuals.of_sample(sample), residuals.count
    if (found := allowance(residuals, errors, population)) is None:
        return estimate
    estimate = found.applied_to(estimate)
    if not residuals.predicts:
        return estimate
    with np.errstate(all="ignore"):
        unequal = (
            (found.allows & SPREAD > 0) & residuals.telling & unequal_spread(residuals.sums, residuals.count)
        )
    return with_spread(estimate, residuals, unequal) if unequal.any() else estimate


def errors_named(allows: Any) -> Any:
    """What the errors of one line, or of each, are called: "classical", or names joined by a plus."""
    names = [
        "+".join(name for flag, name in _NAMES.items() if flags & flag) or "classical" for flags in range(8)
    ]
    return np.array(names, object)[allows.astype(int)] if np.ndim(allows) else names[int(allows)]


def allows_of(name: str) -> int:
    return sum(flag for flag, own in _NAMES.items() if own in name.split("+"))


def allowed_for(allows: int, rho: float = math.nan) -> str:
    """To follow "The errors allow for"."""
    how_much = "" if math.isnan(rho) else f" (correlation {rho:.2f})"
    phrases = {
        SPREAD: "unequal spread",
        SHARED: "rows at one x that share an error",
        ORDER: f"rows that follow one another{how_much}",
    }
    return listed(phrase for flag, phrase in phrases.items() if allows & flag)
