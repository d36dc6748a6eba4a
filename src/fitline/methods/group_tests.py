"""Whether the groups of `by`, or the strata of `within` and `season`, differ."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fitline.methods.errors import selection
from fitline.methods.line_table import LineTable
from fitline.methods.task import Task
from fitline.moments.source import Array
from fitline.stats import between_groups as groups
from fitline.stats.covariance import thresholds
from fitline.stats.covariance.covariance import Covariance
from fitline.stats.records import either, rows_of
from fitline.stats.shared_slope import Sharing
from fitline.stats.welch import Pairwise, welch_p, welch_pairs
from fitline.text import listed, quoted

MOST_PAIRED_GROUPS = 100  # which make 4,950 pairs
_MOST_NAMED = 5


class Differences(NamedTuple):
    pairs: Pairwise | None = None
    note: str | None = None  # why there are none, or why some have no interval


def between_pairs(models: LineTable) -> Differences:
    """The difference of each pair of these independent lines' slopes, by their own errors."""
    method, estimate, lines = models.method, models.estimate, models.with_lines
    if len(lines) > MOST_PAIRED_GROUPS:
        return Differences(
            note=f"Slopes are compared in pairs for at most {MOST_PAIRED_GROUPS} groups, "
            f"and {len(lines):,} have a line."
        )
    if not method.has_standard_errors:
        return Differences(
            note=f"{method.title} has no standard errors, so slopes are not compared in pairs."
        )
    has_error = (estimate.slope_se > 0) & np.isfinite(estimate.slope_se) & (estimate.df > 0)
    comparable = method.comparable(estimate, models.spec.level)
    reasons = {
        "there is no scatter to give the slope an error": lines[~has_error[lines]],
        "the correlation is too weak to give the slope a sign": lines[(has_error & ~comparable)[lines]],
    }
    notes = [
        f"Differences from {_named(models, own)} have no interval: {why}."
        for why, own in reasons.items()
        if len(own) and len(lines) > 1
    ]
    se = np.where(has_error & comparable, estimate.slope_se, math.nan)
    pairs = welch_pairs(estimate.slope, se, estimate.df, models.spec.level)
    return Differences(pairs, " ".join(notes) or None)


def _named(models: LineTable, lines: Array) -> str:
    if len(lines) > _MOST_NAMED:
        return f"{len(lines)} groups"
    return listed(quoted((models.labels or ())[line]) for line in lines)


@np.errstate(all="ignore")
def between_lines(models: LineTable, task: Task) -> float:
    """p for one slope, against one for each of these lines."""
    lines, estimate = models.with_lines, models.estimate
    if len(lines) < 2:
        return math.nan
    owners, known_errors = np.zeros(len(models), np.int64), task.variables.weighting == "sigma"
    by_rule = models.method.selects_errors(task.errors, task.variables) and not task.clusters

    widened = np.where(estimate.estimators, estimate.slope_se / estimate.classical_slope_se, 1)
    own = Covariance(estimate.df, widened, estimators=estimate.estimators)
    if by_rule and not task.sharing:
        own = groups.with_common_order(own, task.residuals, owners)
    if task.sharing or task.clusters or not models.method.is_least_squares:
        se, df = models.slope_doubt * np.nan_to_num(own.slope / widened, nan=1), own.df + owners
        if models.method.clip < math.inf:
            df = np.minimum(df, thresholds.HUBER_DF_SHARE * (models.rows - models.parameters))
        slopes = np.where(models.method.comparable(estimate, models.spec.level), estimate.slope, math.nan)
        return float(welch_p(slopes, se, df, owners)[0])

    sharing = Sharing(rows_of(task.best, lines), owners[lines])
    textbook = float(sharing.tests(known_errors=known_errors)["equal_slopes_p"][0])
    if known_errors or task.errors == "classical":
        return textbook
    own = _or_ordinary(own)
    scatter = groups.Scatter.of(task.best, owners)
    welch = groups.slopes_p(task.best, scatter, own, owners)
    return float(groups.chosen_p(textbook, welch, scatter.agrees & by_rule, own.estimators, owners)[0])


@np.errstate(all="ignore")
def between_strata(strata: Task, sharing: Sharing) -> dict[str, Array]:
    """For each shared slope of least squares: p against one line, and against a slope for each stratum."""
    known_errors, errors, owners = strata.variables.weighting == "sigma", strata.errors, sharing.owners
    textbook = sharing.tests(known_errors=known_errors)
    if known_errors or errors == "classical":
        return textbook

    residuals = replace(strata.residuals, is_time=strata.is_time[owners])
    own = _or_ordinary(selection(errors, residuals).covariance or Covariance(residuals.df))
    if errors == "auto":
        own = groups.with_common_order(own, residuals, owners)
    year = strata.variables.x.year(sharing.range_of(strata.x_range)) if strata.variables.season else None
    own = groups.without_shared_drift(own, strata.parallel, year)

    scatter = groups.Scatter.of(sharing.own, owners)
    welch = {
        "equal_intercepts_p": groups.intercepts_p(sharing, scatter, own),
        "equal_slopes_p": groups.slopes_p(sharing.own, scatter, own, owners),
    }
    agrees = scatter.agrees & (errors == "auto")
    return {
        key: groups.chosen_p(textbook[key], p, agrees, own.estimators, owners) for key, p in welch.items()
    }


def _or_ordinary(own: Covariance) -> Covariance:
    """A group for which its estimator is undefined keeps its ordinary errors."""
    defined = (
        (np.asarray(own.estimators) > 0) & (own.slope > 0) & np.isfinite(own.slope * own.centre * own.df)
    )
    return either(defined, own, Covariance(own.df))
