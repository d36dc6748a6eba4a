"""The same rule for one slope that several strata share, each with an intercept of its own.

Rows may follow one another inside each stratum, as at separate sites, or across the strata, as the months do.
"""

from typing import NamedTuple

import numpy as np

from fitline.moments.source import Floats
from fitline.stats.covariance import thresholds
from fitline.stats.covariance.ar1 import durbin_watson_correlation, lag_one
from fitline.stats.covariance.cluster import Pieces, cr2
from fitline.stats.covariance.covariance import Covariance, widest
from fitline.stats.covariance.evidence import OrderEvidence, has_unequal_spread, z_for, z_of_f
from fitline.stats.covariance.hc3 import hc3
from fitline.stats.covariance.names import CLUSTER
from fitline.stats.covariance.order import Order
from fitline.stats.covariance.selector import named, order_matters, serial, serial_pair
from fitline.stats.records import either, rows_of
from fitline.stats.shared_slope import ParallelResiduals, Sharing


class SharedSelection(NamedTuple):
    lines: Covariance
    strata: Covariance  # of the parallel lines


@np.errstate(all="ignore")
def select_shared(residuals: ParallelResiduals, errors: str, *, season: bool) -> SharedSelection:
    """The errors of the shared slopes and of their strata. `errors` is "auto" or an estimator's name."""
    inside, across = (_by_the_rule if errors == "auto" else _by_name)(residuals, errors, season)
    crosses = (across.half_width > inside.half_width) & ((across.slope >= 1) | (errors != "auto"))
    if season and errors in ("ar1", "blocks"):
        crosses = np.ones_like(crosses)
    lines = either(crosses, across, inside)

    # What crosses the strata adds as much to each one's variance as to that of their mean.
    owners, strata = residuals.sharing.owners, rows_of(lines, residuals.sharing.owners)
    centre = np.sqrt(1 + (strata.centre**2 - 1) * residuals.sharing.weight_shares)
    strata = strata._replace(centre=np.where(crosses[owners], centre, strata.centre))
    if errors == "auto" and not season and (differ := _slopes_differ(residuals)).any():
        by_labels = _labels_as_clusters(residuals.sharing).only(differ)
        lines = widest(lines, _with_heights(by_labels, lines))
        of_strata = _with_heights(rows_of(lines, owners), strata)
        strata = either((lines.estimators == CLUSTER)[owners], of_strata, strata)
    return SharedSelection(lines, strata)


def _slopes_differ(residuals: ParallelResiduals) -> Floats:
    """Whether the strata are many and their slopes differ. Such slopes widen HC3, so the test is plain F."""
    sharing = residuals.sharing
    between, within = sharing.slopes - 1, sharing.df + 1 - sharing.slopes
    f = (sharing.tilted / sharing.apart) ** 2 * within / between
    is_clear = z_of_f(f, between, within) > z_for(thresholds.P_SLOPES_DIFFER)
    return is_clear & residuals.has_residuals & (sharing.slopes >= thresholds.FEWEST_CLUSTERS)


def _labels_as_clusters(sharing: Sharing) -> Covariance:
    filled = np.flatnonzero(sharing.own.rows)
    return cr2(Pieces(rows_of(sharing.own, filled), filled, filled), sharing).lines


def _with_heights(by_labels: Covariance, before: Covariance) -> Covariance:
    """The slope's errors by labels, with those of the height and of a new point as they were `before`."""
    scatter_df = np.fmax(before.scatter_df, before.df)
    return by_labels._replace(centre=before.centre, scatter_df=scatter_df, shared=before.shared)


def _by_the_rule(residuals: ParallelResiduals, _errors: str, season: bool) -> tuple[Covariance, Covariance]:
    s, line = residuals.pooled, residuals.across
    across = Order.of(line)
    # Strata that are measured together, but share no error, follow one another only inside.
    linked = residuals.strata_overlap & (across.replicates_share | (across.sums.rows == line.count))
    across = across._replace(exists=across.is_series & (season | linked))
    in_strata = None if season else Order.of(residuals.strata)

    rho = lag_one(across.sums) * across.exists
    if in_strata:
        own = np.where(in_strata.exists, lag_one(in_strata.sums), 0)
        rho = np.fmax(rho, _mean(residuals, own, residuals.sharing.weight_shares))
    unequal = residuals.has_residuals & has_unequal_spread(s, rho)
    sandwich = hc3(s, np.minimum(s.hc3_df, line.df), pinned=False)._replace(scatter_df=line.df)
    for_unequal = widest(Covariance(line.df), sandwich.only(unequal))

    for_replicates = across.independent.only(across.replicates_share)
    for_series = serial(*serial_pair(across, for_unequal, 2)).only(line.has_residuals & order_matters(across))
    inside = for_unequal
    if in_strata:
        own = np.where(in_strata.exists, durbin_watson_correlation(in_strata.sums), np.nan)
        owners, common = residuals.sharing.owners, _mean(residuals, own, residuals.sharing.weight_shares)
        # The strata's intercepts cost their effective rows nothing.
        pair = serial_pair(in_strata, rows_of(for_unequal, owners), 0, common[owners])
        for_order = serial(*(_combined(residuals, each.only(in_strata.exists)) for each in pair))
        inside = widest(for_unequal, for_order.only(_order_matters_inside(residuals, in_strata)))
    return inside, widest(for_unequal, for_replicates, for_series)


def _by_name(residuals: ParallelResiduals, errors: str, season: bool) -> tuple[Covariance, Covariance]:
    line = residuals.across
    if errors == "hc3":
        return (hc3(residuals.pooled, line.df, pinned=False),) * 2
    if season:
        return Covariance(line.df), named(errors, line)
    across = named(errors, line).only(Order.of(line).is_series)
    return _combined(residuals, named(errors, residuals.strata)), across


def _order_matters_inside(residuals: ParallelResiduals, order: Order) -> Floats:
    """Whether the rows inside the strata are serially correlated, by one test of them all."""
    each = OrderEvidence.of(order.sums, order.is_series)
    counts = order.exists & (each.rows >= thresholds.FEWEST_IN_A_STRATUM) & np.isfinite(each.lag_score)
    pooled = OrderEvidence._make(residuals.sharing.total(np.where(counts, field, 0)) for field in each)
    is_clear = pooled.z > z_for(thresholds.P_OTHER_ORDER)
    return is_clear & residuals.has_residuals & (pooled.rows >= thresholds.FEWEST_IN_ORDER)


def _combined(residuals: ParallelResiduals, strata: Covariance) -> Covariance:
    """The variances of independent strata add, with Satterthwaite's (1946) degrees of freedom.

    A stratum for which the estimator is undefined keeps its ordinary errors.
    """
    sharing, df = residuals.sharing, residuals.across.df
    defined = np.isfinite(strata.half_width) & (strata.estimators > 0)
    strata = either(defined, strata, Covariance(df[sharing.owners]))
    parts = sharing.slope_shares * strata.slope**2
    variance = sharing.total(parts)
    return Covariance(
        df=np.minimum(variance**2 / sharing.total(parts**2 / strata.df), df),
        slope=np.sqrt(variance),
        centre=np.sqrt(sharing.total(sharing.weight_shares * strata.centre**2)),
        estimators=np.bitwise_or.reduceat(strata.estimators.astype(int), sharing.starts),
        rho=_mean(residuals, strata.rho, sharing.weight_shares),
    )


def _mean(residuals: ParallelResiduals, values: Floats, shares: Floats) -> Floats:
    """Each line's weighted mean of the values of its strata, leaving out those that have none."""
    known = np.isfinite(values)
    total = residuals.sharing.total
    return total(np.where(known, values * shares, 0)) / total(np.where(known, shares, 0))
