"""y from x, and x from y, with their intervals. All is in the line's own terms: logarithms, or days."""

import math
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array, Floats
from fitline.moments.values import offsets
from fitline.stats.distributions import critical_value
from fitline.stats.estimate import Estimate
from fitline.stats.variables import RULE_POWERS, Variables


class Forecast(NamedTuple):
    """An interval is a row of two; what is undefined is NaN."""

    y: Array
    mean_ci: Array
    prediction_interval: Array


class Inversion(NamedTuple):
    x: Array
    x_ci: Array
    unbounded: Array  # the slope is too uncertain for a finite interval


@np.errstate(all="ignore")
def forecast(
    estimate: Estimate, variables: Variables, level: float, x: Array, weight: Floats | None
) -> Forecast:
    """`weight` is that of a new point, if no rule gives it."""
    y = estimate.line().heights(x)
    mean_se = estimate.height_se(offsets(x, estimate.anchor_x))
    point_se = np.hypot(mean_se, _scatter(estimate, variables, offsets(x), y, weight))
    return Forecast(y, estimate.interval(y, mean_se, level), estimate.interval(y, point_se, level))


@np.errstate(all="ignore")
def inversion(
    estimate: Estimate,
    variables: Variables,
    level: float,
    y: Array,
    weight: Floats | None,
    replicates: Floats,
) -> Inversion:
    """The interval holds every x whose prediction interval holds y (Fieller's method)."""
    slope = estimate.slope or math.nan
    from_anchor = offsets(y, estimate.anchor_y) / slope
    x = estimate.anchor_x + from_anchor
    # With errors in units of x, the ends d (from x) solve d² = sd² + 2·d·lean + d²·g.
    t = critical_value(level, estimate.df) / abs(slope)
    scatter = _scatter(estimate, variables, x, offsets(y), weight) / np.sqrt(replicates)
    sd = t * np.hypot(estimate.height_se(from_anchor), scatter)
    wobble = t * estimate.slope_se
    g = wobble * wobble
    lean = g * (from_anchor - estimate.centre) + wobble * t * estimate.centre_se * estimate.correlation
    half = np.hypot(lean, sd * np.sqrt(1 - g if g < 1 else math.nan))
    ends = x[:, None] + (lean[:, None] + half[:, None] * [-1, 1]) / (1 - g)
    return Inversion(x, ends, np.full(len(x), g >= 1 or estimate.slope == 0))


def _scatter(estimate: Estimate, variables: Variables, x: Array, y: Array, weight: Floats | None) -> Array:
    """The SD of a new point about the true line."""
    weighting = variables.weighting
    if weight is None and weighting in RULE_POWERS:
        weight = variables.rule_weights(variables.x.as_numbers(x))
    elif weight is None:
        weight = math.nan if weighting else 1.0
    if weighting == "sigma":  # which is in the units of y, even where the line is in ln y
        return np.asarray((np.exp(-y) if variables.y.log else 1.0) / np.sqrt(weight))
    return np.asarray(estimate.residual_sd / np.sqrt(weight))
