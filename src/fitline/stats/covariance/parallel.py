"""The same rule for one slope that several cells share, each with an intercept of its own.

Rows may follow one another inside each cell, as at separate sites, or across the cells, as the months do.
"""

from typing import NamedTuple

import numpy as np

from fitline.moments.source import Floats
from fitline.stats.covariance import thresholds
from fitline.stats.covariance.ar1 import lag_one
from fitline.stats.covariance.covariance import Covariance, widest
from fitline.stats.covariance.evidence import OrderEvidence, has_unequal_spread, z_for
from fitline.stats.covariance.hc3 import hc3
from fitline.stats.covariance.order import Order
from fitline.stats.covariance.selector import named, order_matters, serial, serial_pair
from fitline.stats.records import either, rows_of
from fitline.stats.shared_slope import ParallelResiduals


class SharedSelection(NamedTuple):
    lines: Covariance
    cells: Covariance  # of the parallel lines
    inside: Covariance  # without what crosses the cells, which moves them alike


@np.errstate(all="ignore")
def select_shared(residuals: ParallelResiduals, errors: str, *, season: bool) -> SharedSelection:
    """`errors` is "auto" or an estimator's name."""
    inside, across = (_by_the_rule if errors == "auto" else _by_name)(residuals, errors, season)
    crosses = (across.half_width > inside.half_width) & ((across.slope >= 1) | (errors != "auto"))
    if season and errors in ("ar1", "blocks"):
        crosses = np.ones_like(crosses)
    lines = either(crosses, across, inside)

    # What crosses the cells adds as much to each one's variance as to that of their mean.
    owners, cells = residuals.sharing.owners, rows_of(lines, residuals.sharing.owners)
    centre = np.sqrt(1 + (cells.centre**2 - 1) * residuals.sharing.weight_shares)
    cells = cells._replace(centre=np.where(crosses[owners], centre, cells.centre))
    return SharedSelection(lines, cells, inside)


def _by_the_rule(residuals: ParallelResiduals, _errors: str, season: bool) -> tuple[Covariance, Covariance]:
    s, line = residuals.pooled, residuals.across
    across = Order.of(line)
    across = across._replace(exists=across.is_series)
    in_cells = None if season else Order.of(residuals.cells)

    rho = lag_one(across.sums) * across.exists
    if in_cells:
        own = np.where(in_cells.exists, lag_one(in_cells.sums), 0)
        rho = np.fmax(rho, _mean(residuals, own, residuals.sharing.weight_shares))
    unequal = residuals.has_residuals & has_unequal_spread(s, rho)
    sandwich = hc3(s, np.minimum(s.hc3_df, line.df), pinned=False)._replace(scatter_df=line.df)
    for_unequal = widest(Covariance(line.df), sandwich.only(unequal))

    for_replicates = across.independent.only(across.replicates_share)
    for_series = serial(*serial_pair(across, for_unequal, 2)).only(line.has_residuals & order_matters(across))
    inside = for_unequal
    if in_cells:
        pair = serial_pair(in_cells, rows_of(for_unequal, residuals.sharing.owners), 2)
        for_order = serial(*(_combined(residuals, each.only(in_cells.exists)) for each in pair))
        inside = widest(for_unequal, for_order.only(_order_matters_inside(residuals, in_cells)))
    return inside, widest(for_unequal, for_replicates, for_series)


def _by_name(residuals: ParallelResiduals, errors: str, season: bool) -> tuple[Covariance, Covariance]:
    line = residuals.across
    if errors == "hc3":
        return (hc3(residuals.pooled, line.df, pinned=False),) * 2
    if season:
        return Covariance(line.df), named(errors, line)
    across = named(errors, line).only(Order.of(line).is_series)
    return _combined(residuals, named(errors, residuals.cells)), across


def _order_matters_inside(residuals: ParallelResiduals, order: Order) -> Floats:
    """One test of all the cells."""
    each = OrderEvidence.of(order.sums, order.is_series)
    counts = order.exists & (each.rows >= thresholds.FEWEST_IN_A_CELL) & np.isfinite(each.lag_score)
    pooled = OrderEvidence._make(residuals.sharing.total(np.where(counts, field, 0)) for field in each)
    is_clear = pooled.z > z_for(thresholds.P_OTHER_ORDER)
    return is_clear & residuals.has_residuals & (pooled.rows >= thresholds.FEWEST_IN_ORDER)


def _combined(residuals: ParallelResiduals, cells: Covariance) -> Covariance:
    """The variances of independent cells add, with Satterthwaite's (1946) degrees of freedom.

    A cell for which the estimator is undefined keeps its ordinary errors.
    """
    sharing, df = residuals.sharing, residuals.across.df
    defined = np.isfinite(cells.half_width) & (cells.estimators > 0)
    cells = either(defined, cells, Covariance(df[sharing.owners]))
    parts = sharing.slope_shares * cells.slope**2
    variance = sharing.total(parts)
    return Covariance(
        df=np.minimum(variance**2 / sharing.total(parts**2 / cells.df), df),
        slope=np.sqrt(variance),
        centre=np.sqrt(sharing.total(sharing.weight_shares * cells.centre**2)),
        estimators=np.bitwise_or.reduceat(cells.estimators.astype(int), sharing.starts),
        rho=_mean(residuals, cells.rho, sharing.weight_shares),
    )


def _mean(residuals: ParallelResiduals, values: Floats, shares: Floats) -> Floats:
    """Over those of each line's cells that have a value."""
    known = np.isfinite(values)
    total = residuals.sharing.total
    return total(np.where(known, values * shares, 0)) / total(np.where(known, shares, 0))
