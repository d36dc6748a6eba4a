"""y from x, and x from y, with their intervals. All is in the line's own terms: logarithms, or days."""

import math
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array, Floats
from fitline.moments.values import offsets
from fitline.stats.distributions import critical_value, f_test_p
from fitline.stats.estimate import Estimate
from fitline.stats.variables import RULE_POWERS, Variables

DISAGREE_P = 0.01


class Forecast(NamedTuple):
    """Predicted y and its intervals, each a row of two ends. What is undefined is NaN."""

    y: Array
    mean_ci: Array
    prediction_interval: Array


class Inversion(NamedTuple):
    x: Array
    x_ci: Array
    unbounded: Array  # the slope is too uncertain for a finite interval
    disagree: Array  # the replicates scatter more than the line's own rows do


@np.errstate(all="ignore")
def forecast(
    estimate: Estimate, variables: Variables, level: float, x: Array, weight: Floats | None
) -> Forecast:
    """Predict y at each x. `weight` is that of a new point, if no rule gives it."""
    y = estimate.line().heights(x)
    from_anchor = offsets(x, estimate.anchor_x)
    mean_se = estimate.height_se(from_anchor)
    scatter = scatter_at(estimate, variables, from_anchor, y, weight) * _df_correction(estimate, level)
    point_se = np.hypot(mean_se, scatter)
    return Forecast(y, estimate.interval(y, mean_se, level), estimate.interval(y, point_se, level))


@np.errstate(all="ignore")
def inversion(
    estimate: Estimate,
    variables: Variables,
    level: float,
    y: Array,
    weight: Floats | None,
    replicates: Floats,
    own_sd: Floats,
    x_range: tuple[float, float],
) -> Inversion:
    """Read x from y. The interval holds every x whose prediction interval holds y (Fieller's method).

    y is the mean of so many replicates. `own_sd` is their SD, if that is known.
    """
    slope = estimate.slope or math.nan
    from_anchor = offsets(y, estimate.anchor_y) / slope
    x = estimate.anchor_x + from_anchor
    each = scatter_at(estimate, variables, from_anchor, offsets(y), weight)
    # An error that the replicates share does not average out.
    averaging = np.sqrt(estimate.shared + (1 - estimate.shared) / replicates)
    scatter = each * _df_correction(estimate, level) * averaging
    is_wider = disagree = np.zeros(len(x), bool)
    if np.isfinite(own_sd).any():
        df = np.fmax(estimate.df, estimate.scatter_df)
        # A rule such as 1/x² takes the scatter to 0 below the data. Replicates are not blamed for that.
        nearest = np.clip(x, *x_range)
        at_nearest = scatter_at(
            estimate, variables, nearest - estimate.anchor_x, estimate.line().heights(nearest), weight
        )
        is_wider, disagree = (
            f_test_p((own_sd / sd) ** 2, np.maximum(replicates - 1, 1), df) < DISAGREE_P
            for sd in (each, np.fmax(each, at_nearest))
        )
        widening = critical_value(level, replicates - 1) / critical_value(level, estimate.df)
        scatter = np.where(is_wider, np.maximum(own_sd / np.sqrt(replicates) * widening, scatter), scatter)

    at = from_anchor[:, None]

    def ends_for(scatter: Array) -> Array:
        return _fieller(estimate, level, at, scatter, np.array([-1, 1]))

    ends = ends_for(scatter[:, None])
    unbounded = np.full(len(x), _slope_doubt(estimate, level) >= 1 or estimate.slope == 0)
    if not math.isnan(estimate.spread):  # each end has the scatter of its own x, which moves it in turn
        for _ in range(200):
            there = np.where(is_wider[:, None], 1, estimate.sd_at(at + ends) / estimate.sd_at(at))
            before, ends = ends, ends_for(scatter[:, None] * there)
            if not (moving := abs(ends - before) > 1e-12 * abs(ends)).any():
                break
        runaway = moving & (abs(ends - before) > 1e-4 * abs(ends)) & (abs(ends) > abs(before))
        ends, unbounded = np.where(runaway, math.nan, ends), unbounded | runaway.any(axis=1)
    return Inversion(x, x[:, None] + ends, unbounded, disagree)


@np.errstate(all="ignore")
def crossing(estimate: Estimate, level: float, y: float) -> tuple[Floats, Array]:
    """Where each line itself reaches y. The interval holds every x whose confidence interval holds y."""
    from_anchor = (y - estimate.anchor_y) / np.where(estimate.slope == 0, math.nan, estimate.slope)
    x = estimate.anchor_x + from_anchor
    return x, np.array([x + _fieller(estimate, level, from_anchor, 0.0, side) for side in (-1, 1)]).T


def _slope_doubt(estimate: Estimate, level: float) -> Floats:
    """The half-width of the slope's interval, as a share of the slope."""
    return critical_value(level, estimate.df) * estimate.slope_se / np.abs(estimate.slope)


def _fieller(estimate: Estimate, level: float, from_anchor: Floats, scatter: Floats, side: Floats) -> Array:
    """How far from x its interval ends, on the side -1 or 1; NaN if the slope may be 0."""
    # With errors in units of x, the ends d solve d² = sd² + 2·d·lean + d²·g.
    t, wobble = critical_value(level, estimate.df) / np.abs(estimate.slope), _slope_doubt(estimate, level)
    g = wobble * wobble
    lean = g * (from_anchor - estimate.centre) + wobble * t * estimate.centre_se * estimate.correlation
    sd = t * np.hypot(estimate.height_se(from_anchor), scatter)
    half_width = np.hypot(lean, sd * np.sqrt(np.where(g < 1, 1 - g, math.nan)))
    return np.asarray((lean + half_width * side) / (1 - g))


def _df_correction(estimate: Estimate, level: float) -> float:
    """The factor on a new point's scatter that gives it its own, larger, degrees of freedom."""
    if not estimate.scatter_df > estimate.df:
        return 1.0
    return float(critical_value(level, estimate.scatter_df) / critical_value(level, estimate.df))


def scatter_at(
    estimate: Estimate, variables: Variables, from_anchor: Array, y: Array, weight: Floats | None
) -> Array:
    """The SD of a new point about the true line."""
    weighting = variables.weighting
    if weight is None and weighting in RULE_POWERS:
        x = variables.x.as_numbers(estimate.anchor_x + from_anchor)
        weight = variables.rule_weights(x, variables.y.as_numbers(y))
    elif weight is None:
        weight = np.full(len(y), math.nan if weighting else 1.0)
    if weighting == "sigma":  # which is in the units of y, even where the line is in ln y
        return np.asarray((np.exp(-y) if variables.y.log else 1.0) / np.sqrt(weight))
    return np.asarray(estimate.sd_at(from_anchor) / np.sqrt(weight))
