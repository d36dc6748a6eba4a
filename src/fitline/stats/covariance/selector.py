"""The rule for the default errors: of the estimators that the residuals call for, take the widest."""

from typing import NamedTuple

import numpy as np

from fitline.moments.source import Floats
from fitline.stats.covariance import thresholds
from fitline.stats.covariance.ar1 import ar1, durbin_watson_correlation, lag_one, serial_correlation
from fitline.stats.covariance.blocks import blocks
from fitline.stats.covariance.covariance import Covariance, widest
from fitline.stats.covariance.evidence import OrderEvidence, has_unequal_spread, z_for
from fitline.stats.covariance.hc3 import hc3
from fitline.stats.covariance.names import AR1, BLOCKS
from fitline.stats.covariance.order import Order
from fitline.stats.records import as_scalars, either
from fitline.stats.second_pass import Residuals


class Selection(NamedTuple):
    covariance: Covariance | None  # None if every line keeps its ordinary errors
    unequal_spread: Floats  # so that a new point's interval must follow it


@np.errstate(all="ignore")
def select(residuals: Residuals, *, for_spread: bool = True) -> Selection:
    """The default errors. `for_spread` is false for a method whose own errors hold under unequal spread."""
    s, order, judged = residuals.sums, Order.of(residuals), residuals.has_residuals
    if len(judged) == 1:
        s, order = as_scalars(s), as_scalars(order._replace(sums=as_scalars(order.sums)))
    unequal = judged & for_spread & has_unequal_spread(s, lag_one(order.sums) * order.exists)
    in_order = judged & order_matters(order)
    if not (unequal | in_order | order.replicates_share).any():
        return Selection(None, unequal)

    for_unequal = Covariance(residuals.df)
    if unequal.any():
        sandwich = hc3(s, np.minimum(s.hc3_df, residuals.df), pinned=residuals.best.pinned)
        for_unequal = widest(for_unequal, sandwich._replace(scatter_df=residuals.df).only(unequal))
    found = for_unequal
    if np.any(order.replicates_share):
        found = widest(found, order.independent.only(order.replicates_share))
    if in_order.any():
        for_order = serial(*serial_pair(order, for_unequal.only(in_order), residuals.best.parameters))
        found = widest(found, for_order.only(in_order))
    return Selection(found._replace(shared=order.independent.shared), unequal)


def order_matters(order: Order) -> Floats:
    clear = np.where(order.is_series, z_for(thresholds.P_SERIES), z_for(thresholds.P_OTHER_ORDER))
    is_clear = OrderEvidence.of(order.sums, order.is_series).z > clear
    return is_clear & order.exists & (order.sums.rows >= thresholds.FEWEST_IN_ORDER)


def serial_pair(
    order: Order, for_unequal: Covariance, parameters: int, rho: Floats = None
) -> tuple[Covariance, Covariance]:
    """`ar1`, on top of what unequal spread needs, and `blocks`. `rho` is by default the rows' own."""
    rho = durbin_watson_correlation(order.sums) if rho is None else rho
    independent = order.independent
    base = for_unequal._replace(
        df=np.minimum(independent.df, for_unequal.df),
        slope=independent.slope * for_unequal.slope,
        centre=independent.centre * for_unequal.centre,
        estimators=independent.estimators + for_unequal.estimators,
    )
    by_rho = ar1(order.sums, rho, base, order.is_series, parameters, thresholds.FEWEST_EFFECTIVE_ROWS)
    return by_rho, blocks(order.sums, order.is_series)


def serial(by_rho: Covariance, by_runs: Covariance) -> Covariance:
    """The wider of `ar1` and `blocks`, but at most MOST_TIMES_BLOCKS times `blocks`."""
    by_runs = by_runs._replace(rho=by_rho.rho, scatter_df=by_rho.scatter_df)
    times = thresholds.MOST_TIMES_BLOCKS
    limit = by_runs._replace(
        slope=times * by_runs.slope, centre=times * by_runs.centre, estimators=AR1 + BLOCKS
    )
    return widest(either(by_rho.half_width > limit.half_width, limit, by_rho), by_runs)


@np.errstate(all="ignore")
def named(errors: str, residuals: Residuals) -> Covariance:
    """The estimator that the user asked for, whatever the residuals show."""
    ordinary = Covariance(residuals.df)
    if errors == "hc3":
        found = hc3(residuals.sums, residuals.df, pinned=residuals.best.pinned)
        return either(residuals.sums.e2 > 0, found, ordinary._replace(estimators=found.estimators))

    def in_this(order: Order) -> Covariance:
        if errors == "blocks":
            return blocks(order.sums, order.is_series)
        rho, parameters = serial_correlation(order.sums), residuals.best.parameters
        return ar1(order.sums, rho, order.independent, order.is_series, parameters, parameters + 1)

    # Rows that are no series may follow one another as they came, or in order of x.
    order, of_x = Order.of(residuals), Order.of(residuals, gather_ties=True)
    as_given, by_x = in_this(order), in_this(of_x)
    is_wider = by_x.half_width > as_given.half_width
    found = either(is_wider & (~order.exists | (of_x.sums.rows < order.sums.rows)), by_x, as_given)
    return either(residuals.has_residuals, found, ordinary)
