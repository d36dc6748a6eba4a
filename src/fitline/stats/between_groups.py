"""The default tests between groups, for `by`, `within` and `season`: Welch's, unless the scatter agrees.

Each group is judged by the residuals from its own line, so a difference of slopes is not taken for noise.
`owners` says which test each group belongs to.
"""

import math
from typing import NamedTuple

import numpy as np

from fitline.moments.best_lines import BestLines
from fitline.moments.fields import RUNS
from fitline.moments.source import Array, Floats
from fitline.stats.covariance import thresholds
from fitline.stats.covariance.ar1 import ar1, durbin_watson_correlation, lag_one
from fitline.stats.covariance.covariance import Covariance
from fitline.stats.covariance.evidence import OrderEvidence, z_for, z_of_f
from fitline.stats.covariance.names import AR1, BLOCKS
from fitline.stats.covariance.order import Order
from fitline.stats.records import either
from fitline.stats.second_pass import Residuals
from fitline.stats.shared_slope import ParallelResiduals, Sharing
from fitline.stats.welch import welch_p


class Scatter(NamedTuple):
    """Each group's residual SD about its own line. A group without one takes the pooled SD of the others."""

    sd: Array
    df: Array
    agrees: Array  # for each test

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, best: BestLines, owners: Array) -> "Scatter":
        """Each group's scatter, and Bartlett's (1937) test of whether they agree."""
        varies = best.sd_x > 0
        df = np.maximum(best.rows - np.where(varies, best.parameters, 1.0), 0)
        sd = np.where(df > 0, np.where(varies, best.scatter, best.sd_y) * best.root_weight / np.sqrt(df), 0)
        unit = np.zeros(owners[-1] + 1)
        np.fmax.at(unit, owners, sd)
        variance, own = (sd / unit[owners]) ** 2, sd > 0

        def total(values: Floats) -> Array:
            return np.bincount(owners, np.where(own, values, 0))

        pooled_df, between = total(df), total(1.0) - 1
        pooled = total(df * variance) / pooled_df
        chi_squared = total(df * np.log(pooled[owners] / variance))
        chi_squared /= 1 + (total(1 / df) - 1 / pooled_df) / (3 * between)
        differs = z_of_f(chi_squared / between, between, math.inf) > z_for(thresholds.P_SCATTER)
        pooled_sd = unit * np.sqrt(pooled)
        return cls(np.where(own, sd, pooled_sd[owners]), np.where(own, df, pooled_df[owners]), ~differs)


def chosen_p(textbook: Floats, welch: Array, agrees: Array, estimators: Floats, owners: Array) -> Array:
    """The textbook's p if the scatter agrees, few groups need other errors, and Welch's test bears it out.

    The last is needed because small groups can hide a scatter unequal enough to mislead the F test.
    """
    widened = np.bincount(owners, np.broadcast_to(estimators, owners.shape) > 0) / np.bincount(owners)
    borne_out = np.all(
        [(textbook >= level) | (welch < thresholds.WELCH_SLACK * level) for level in thresholds.USUAL_LEVELS],
        axis=0,
    )
    beyond_doubt = (textbook < thresholds.P_BEYOND_DOUBT) & (widened == 0)
    holds = agrees & (widened <= thresholds.MOST_WIDENED) & (borne_out | beyond_doubt)
    return np.where(holds | (np.isnan(welch) & (widened == 0)), textbook, welch)


@np.errstate(all="ignore")
def with_common_order(own: Covariance, residuals: Residuals, owners: Array) -> Covariance:
    """The errors, widened for a serial correlation that short groups show only when tested together.

    Then those with no serial estimator of their own get `ar1`, with the mean ρ of all, and none has less than
    the mean of their `blocks`.
    """
    order = Order.of(residuals)
    # In fewer rows, the lag-1 test about a parabola is biased, and the bias would add up.
    each = OrderEvidence.of(order.sums, order.is_series & (order.sums.rows >= thresholds.FEWEST_TO_BEND))
    counts = order.exists & residuals.has_residuals & np.isfinite(each.lag_score)
    counts &= each.rows >= thresholds.FEWEST_IN_A_GROUP

    def total(values: Floats) -> Array:
        return np.bincount(owners, np.where(counts, values, 0))

    is_clear = total(each.lag_score) / np.sqrt(total(each.rows)) > z_for(thresholds.P_SERIES)
    rho = total(each.rows * durbin_watson_correlation(order.sums)) / total(each.rows)
    fewest = thresholds.FEWEST_EFFECTIVE_ROWS
    common = ar1(order.sums, rho[owners], own, order.is_series, residuals.best.parameters, fewest)
    # ρ comes from all the groups, so only the scatter is in doubt.
    common = common._replace(df=np.minimum(own.df, common.scatter_df))
    applies = is_clear[owners] & order.exists & (common.slope >= 1)
    found = either(applies & ~_is_serial(own), common, own)
    has_runs = order.is_series & (each.rows > RUNS)
    by_runs = np.sqrt(total(np.where(has_runs, each.between, 0)) / total(has_runs * each.between_df))
    least = np.where(applies & has_runs, by_runs[owners], 0)
    of_mean = np.where(applies, _error_of_a_mean(each.rows, rho[owners]), 0)
    return found._replace(
        slope=np.fmax(found.slope, least), centre=np.fmax(found.centre, np.fmax(least, of_mean))
    )


def _error_of_a_mean(rows: Floats, rho: Floats) -> Floats:
    """The standard error of a mean under AR(1), as a multiple of the ordinary one."""
    rho = np.minimum(rho, 1 - 1 / rows)
    variance = (1 + rho) / (1 - rho) - 2 * rho * (1 - rho**rows) / (rows * (1 - rho) ** 2)
    return np.sqrt(variance * (rows - 1) / (rows - variance))


@np.errstate(all="ignore")
def without_shared_drift(own: Covariance, residuals: ParallelResiduals, year: float | None) -> Covariance:
    """The errors, less a drift that all the strata share: it moves them alike, so must not weaken tests.

    At worst, the rows of one turn count as one. `year` is its length in x, if the strata are months.
    """
    rows, span = residuals.sharing.own.rows, residuals.x_range[1] - residuals.x_range[0]
    if not np.any(_is_serial(own)):
        return own
    turns = np.minimum(np.round(span / year if year else _gaps(residuals, span)) + 1, rows)
    most = np.sqrt(rows / turns)
    limit = Covariance(np.maximum(turns - 2, own.df), most, most, estimators=own.estimators * (most > 1))
    return either(_is_serial(own) & (np.maximum(own.slope, own.centre) >= most), limit, own)


def _gaps(residuals: ParallelResiduals, span: Array) -> Array:
    """How many even gaps between a stratum's turns would give its steps in x. NaN unless they share a drift.

    They do if a row is far more like the one before it, in any stratum, than like its own stratum's last.
    """
    sharing, across, strata = residuals.sharing, Order.of(residuals.across), Order.of(residuals.strata).sums
    step_inside = 1 - sharing.total(sharing.own.rows * np.nan_to_num(lag_one(strata))) / sharing.rows
    one_at_a_time = across.is_series & (across.sums.rows == sharing.rows)
    shared = one_at_a_time & (1 - lag_one(across.sums) < thresholds.STEP_ACROSS * step_inside)
    gaps = (span * residuals.strata.scale.per_sd) ** 2 / (strata.step_zz * strata.rows)
    return np.where(shared[sharing.owners], gaps, math.nan)


def _is_serial(own: Covariance) -> Array:
    return np.asarray(np.asarray(own.estimators, int) & (AR1 + BLOCKS) > 0)


@np.errstate(all="ignore")
def slopes_p(best: BestLines, scatter: Scatter, own: Covariance, owners: Array) -> Array:
    """Welch's test of least-squares slopes."""
    first = np.full(owners[-1] + 1, math.nan)
    np.fmin.at(first, owners, best.slope)
    slopes = (best.slope - first[owners]) + best.slope_low  # near-equal ones cancel
    return welch_p(slopes, _slope_se(best, scatter, own), _df(scatter, own), owners)


@np.errstate(all="ignore")
def intercepts_p(sharing: Sharing, scatter: Scatter, own: Covariance) -> Array:
    """Welch's test of whether the strata's means lie on one line, with the slope found inside them."""
    owners, df = sharing.owners, _df(scatter, own)
    centre_se = own.centre * scatter.sd / sharing.own.root_weight
    # The shared slope is one more figure, measured as a rise over one SD of x. Its df are Satterthwaite's.
    run, unit = sharing.sd_x, sharing.scatter
    errors = sharing.slope_shares * _slope_se(sharing.own, scatter, own) * (run / unit)[owners]
    parts = np.where(sharing.slope_shares > 0, errors**2, 0)
    variance, none = sharing.total(parts), np.zeros(len(run))
    return welch_p(
        np.append(sharing.lifts, none),
        np.append(centre_se, unit * np.sqrt(variance)),
        np.append(df, variance**2 / sharing.total(parts**2 / df)),
        np.append(owners, np.arange(len(run))),
        level=np.append(np.ones(len(owners)), none),
        along=np.append(sharing.across / run[owners], none + 1),
    )


def _slope_se(best: BestLines, scatter: Scatter, own: Covariance) -> Array:
    return np.asarray(own.slope * scatter.sd / best.root_weight / best.sd_x)


def _df(scatter: Scatter, own: Covariance) -> Array:
    return np.where(np.asarray(own.estimators) > 0, own.df, scatter.df)
