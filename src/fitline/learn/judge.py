"""Judging a path by its distance from the bottom of the bowl, which the judge knows and a step does not."""

import math
from typing import Literal

import numpy as np

from fitline.learn.bowl import Bowl
from fitline.moments.exact import ROUNDING
from fitline.moments.source import Array

Outcome = Literal["converged", "unfinished", "hovering", "diverged"]
CONVERGED = 1e-6  # times the SD of y
_FEWEST_TO_HOVER = 20  # steps
_NEARLY = 1 - 1e-5  # of the limit: the nearest rate that still prints as a smaller number


def tolerance(bowl: Bowl, start: Array) -> float:
    """The distance from the best line that counts as converged."""
    if not bowl.sd_y:  # a flat y has no spread to measure by
        return 1e-12 * (abs(bowl.mean_y) or float(bowl.distance(*start)))
    rounding = ROUNDING * abs(bowl.mean_y) + ROUNDING * abs(bowl.rise * (bowl.mean_x / bowl.sd_x))
    return max(CONVERGED * bowl.sd_y, rounding)


def diverges(bowl: Bowl, start: Array, learning_rate: float) -> bool:
    """Whether the rate is so large that each step throws the line further off, unless it is at the bottom."""
    return learning_rate >= bowl.max_learning_rate and not bowl.distance(*start) <= tolerance(bowl, start)


def outcome(bowl: Bowl, path: Array, learning_rate: float) -> Outcome:
    if diverges(bowl, path[0], learning_rate):
        return "diverged"
    return "converged" if bowl.distance(*path[-1]) <= tolerance(bowl, path[0]) else "unfinished"


def hover(bowl: Bowl, path: Array, *, by_chance: bool) -> float | None:
    """The RMS distance over the last half of a path, if that half stays about the bottom.

    It does if its centre is much nearer than its points are; or, where no step is left to chance, if it is
    never more than a few steps away.
    """
    if len(path) <= _FEWEST_TO_HOVER:
        return None
    gaps = np.column_stack(bowl.gaps(*path[len(path) // 2 :].T))
    distances, strides = np.hypot(*gaps.T), np.hypot(*np.diff(gaps, axis=0).T)
    usual = math.hypot(*distances) / math.sqrt(len(distances))
    centred = math.hypot(*gaps.mean(axis=0)) <= usual / 2
    return usual if centred or (not by_chance and distances.max() <= 5 * strides.mean()) else None


def steps_to_reach(bowl: Bowl, distance: float, theta: Array, learning_rate: float) -> float:
    """How many steps bring θ that near the best line; infinite if none do.

    Along each of the Hessian's two axes, a step multiplies the gap by 1 − α·λ.
    """
    if bowl.distance(*theta.tolist()) <= distance:
        return 0
    gaps = _gaps_along_axes(bowl, theta)
    shrinks = [min(learning_rate * curvature, 2 - learning_rate * curvature) for curvature in bowl.curvatures]
    if not min(shrinks) > 0 or any(map(math.isnan, gaps)):
        return math.inf
    decays = [math.log1p(-shrink) if shrink < 1 else -math.inf for shrink in shrinks]

    def too_few(steps: int) -> bool:
        left = (gap * math.exp(decay * steps) for gap, decay in zip(gaps, decays, strict=True))
        return math.hypot(*left) > distance

    few, enough = 0, 1
    while too_few(enough):
        few, enough = enough, enough * 2
        if enough > 1e300:
            return math.inf
    while enough - few > 1:
        middle = (few + enough) // 2
        few, enough = (middle, enough) if too_few(middle) else (few, middle)
    return enough


def fastest_rate(bowl: Bowl, start: Array) -> float:
    """The learning rate that converges in the fewest steps from this start.

    After n steps the distance is least where the two axes' gains balance, at α = (1 + r)/(λmax + r·λmin),
    with r = (λmin·gap² along its axis / λmax·gap² along its own)^(1/(2n − 1)). So try for ever fewer steps.
    """
    (gentle, steep), near = bowl.curvatures, tolerance(bowl, start)
    if not 0 < steep < math.inf:
        return bowl.max_learning_rate
    along, across = (math.log(abs(gap) or 1e-300) for gap in _gaps_along_axes(bowl, start))
    ceiling = _NEARLY * bowl.max_learning_rate
    rate = min(2 / (gentle + steep), ceiling)
    steps = steps_to_reach(bowl, near, start, rate)
    while 1 < steps < math.inf:
        log_ratio = 2 * (along - across) + math.log(gentle) - math.log(steep)
        r = math.exp(min(log_ratio / (2 * (steps - 1) - 1), 40))
        trial = min((1 + r) / (steep + r * gentle), ceiling)
        if not (fewer := steps_to_reach(bowl, near, start, trial)) < steps:
            break
        rate, steps = trial, fewer
    return rate


def _gaps_along_axes(bowl: Bowl, theta: Array) -> tuple[float, float]:
    """The distance from the best line, in two parts: along the valley, and across it."""
    height, rise = map(float, bowl.gaps(*theta.tolist()))
    mean, sd = bowl.mean_x, bowl.sd_x
    angle = math.atan2(2 * mean * sd, 1 + mean * mean - sd * sd) / 2
    cos, sin = math.cos(angle), math.sin(angle)
    return rise * cos - height * sin, rise * sin + height * cos
