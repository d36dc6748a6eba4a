"""A method's ordinary errors, replaced by those that were asked for or that its residuals call for."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from fitline.methods.task import Task
from fitline.moments.source import Array, Floats
from fitline.stats.covariance import thresholds
from fitline.stats.covariance.ar1 import lag_one
from fitline.stats.covariance.cluster import cr2
from fitline.stats.covariance.covariance import Covariance
from fitline.stats.covariance.evidence import has_unequal_spread, z_for, z_of_f
from fitline.stats.covariance.names import HC3
from fitline.stats.covariance.selector import Selection, named, select
from fitline.stats.estimate import Estimate
from fitline.stats.records import either, entries_of
from fitline.stats.residuals import Standardiser
from fitline.stats.rows import Altered, Used
from fitline.stats.second_pass import Residuals, moments_of_rows
from fitline.stats.shared_slope import ParallelResiduals
from fitline.stats.spread import with_spread

_FEWEST_FOR_OWN_SD = 10  # rows of a stratum


@np.errstate(all="ignore")
def selection(errors: str, residuals: Residuals, *, for_spread: bool = True) -> Selection:
    """By the rule, or by the estimator's name."""
    if errors == "auto":
        return select(residuals, for_spread=for_spread)
    unequal = (errors == "hc3") & residuals.has_residuals
    return Selection(named(errors, residuals), unequal & has_unequal_spread(residuals.sums))


def with_errors(ordinary: Estimate, task: Task) -> Estimate:
    """For least squares."""
    residuals = task.residuals
    covariance, unequal = selection(task.errors, residuals)
    estimate = ordinary if covariance is None else covariance.applied_to(ordinary)
    if task.predicts and unequal.any():
        return with_spread(estimate, residuals, residuals.sums, unequal)
    return estimate


def scores_of(task: Task, lines: Standardiser, score: Callable[[Array], Array], chosen: Array) -> Residuals:
    """A row's score is how hard it pulls on its line. The estimators take scores as they do residuals.

    `score` gives that from the row's e about these `lines`.
    """
    rows = Altered(task.rows, partial(_scored, lines, score), len(chosen), chosen)
    scores = Residuals.of(rows, len(chosen), (0.0, 0.0) if task.best.pinned else None, task.is_time)
    return replace(scores, sorted_by_y=task.residuals.is_sorted_by_y)


@np.errstate(all="ignore")
def clustered_scores(
    task: Task, lines: Standardiser, score: Callable[[Array], Array], chosen: Array
) -> Covariance:
    """CR2 of the scores. The arguments are as for `scores_of`."""
    assert task.clusters is not None
    change = partial(_scored, lines, score)
    table = moments_of_rows(Altered(task.rows, change, len(chosen), chosen), len(chosen))
    pieces = task.clusters.with_rows(change, chosen)
    return cr2(pieces, table.solve((0.0, 0.0) if task.best.pinned else None)).lines


def _scored(lines: Standardiser, score: Callable[[Array], Array], rows: Used) -> Used:
    x = rows.x - entries_of(lines.mean_x, rows.lines)
    return rows._replace(x=x, y=score(lines.e(rows)) / np.sqrt(rows.w))


@np.errstate(all="ignore")
def with_shared_errors(lines: Estimate, strata: Estimate, task: Task) -> tuple[Estimate, Estimate]:
    """For the shared slopes of least squares, and their strata."""
    from fitline.stats.covariance.parallel import select_shared

    residuals = task.parallel
    found = select_shared(residuals, task.errors, season=task.variables.season)
    changed = found.lines.applied_to(lines), found.strata.applied_to(strata)
    follows_x = task.errors == "auto" or np.asarray(found.lines.estimators, int) & HC3 > 0
    return _with_shared_spread(*changed, residuals, follows_x)


def _with_shared_spread(
    lines: Estimate, strata: Estimate, residuals: ParallelResiduals, follows_x: Floats
) -> tuple[Estimate, Estimate]:
    """New points follow their stratum's scatter where the strata differ in it, and any change along x."""
    sharing, pooled, across = residuals.sharing, residuals.pooled, residuals.across
    owners, rows = sharing.owners, sharing.own.rows
    variance = residuals.strata.sums.e2 / (rows - 1)
    kurtosis = (pooled.e4 * sharing.rows / pooled.e2**2)[owners]
    chi_squared = sharing.total(np.where(rows > 1, (rows - 1) * (variance - 1) ** 2 / (kurtosis - 1), 0))
    between = sharing.count - 1
    differ = z_of_f(chi_squared / between, between, math.inf) > z_for(thresholds.P_SPREAD)
    times = np.where(differ[owners] & (rows >= _FEWEST_FOR_OWN_SD), np.sqrt(variance), math.nan)
    own_sd = times * strata.residual_sd
    centre_se = strata.centre_se * np.nan_to_num(times, nan=1)
    strata = strata._replace(
        centre_se=centre_se, spread=own_sd, spread_floor=own_sd, spread_slope=0.0, spread_bend=0.0
    )

    rho = lag_one(across.sums)
    with_x = np.where(differ, has_unequal_spread(pooled, rho), has_unequal_spread(across.sums, rho))
    if (with_x := with_x & follows_x & across.has_residuals).any():
        lines = with_spread(lines, across, across.sums, with_x)
        names = "spread", "spread_slope", "spread_bend", "spread_floor"
        shape = {name: getattr(lines, name)[owners] for name in names}
        strata = either(with_x[owners], strata._replace(**shape, spread_centre=-sharing.across), strata)
    return lines, strata
