"""Standard errors for when the scatter is not equal, or not independent."""

import math

import numpy as np

from fitline.stats.estimate import Estimate
from fitline.stats.residuals import Design, lag_one_correlation, room_left, sorted_by_x


def hc3(estimate: Estimate, design: Design) -> Estimate:
    """The sandwich estimate, in which each row's variance is its squared leave-one-out residual."""
    covariance = np.zeros((2, 2))
    for rows in design.whitened():
        scores = np.array([rows.level, rows.tilt]) * (rows.e / room_left(rows.leverage))
        covariance += scores @ scores.T
    level, tilt = np.sqrt(covariance.diagonal()).tolist()
    return estimate._replace(
        centre_se=level * design.slope_per_tilt * design.best.sd_x,
        slope_se=tilt * design.slope_per_tilt,
        correlation=float(np.clip(covariance[0, 1] / (level * tilt), -1, 1)) if level * tilt > 0 else 0.0,
    )


def ar1(estimate: Estimate, design: Design) -> tuple[Estimate, float]:
    """Errors for as many independent rows as these correlated ones are worth, and their correlation ρ."""
    m, parameters = design.best.rows, design.best.parameters
    in_order = design._replace(rows=sorted_by_x(design.rows))
    seen = lag_one_correlation(rows.e for rows in in_order.whitened())
    if math.isnan(seen) or m == parameters:  # no scatter, so nothing to correlate
        return estimate, math.nan
    # Fitting the line hides some of the correlation. A negative ρ is not allowed to narrow the intervals.
    rho = min(max(seen + (2 + 5 * seen) / m, 0.0), 1.0)
    df = m * (1 - rho) / (1 + rho) - parameters
    df = df if df > 0 else math.nan
    wider = math.sqrt((m - parameters) / df)
    return estimate._replace(
        centre_se=estimate.centre_se * wider, slope_se=estimate.slope_se * wider, df=df
    ), rho
