"""Gradient descent on any function, whose minimum is not known."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fitline.learn.descent import MOST_STEPS
from fitline.learn.judge import Outcome
from fitline.learn.slope_check import Mismatch, mismatch
from fitline.learn.step import loop
from fitline.moments.exact import ROUNDING
from fitline.moments.source import Array


@dataclass(frozen=True, eq=False)
class Search:
    """A descent on a function whose minimum is not known."""

    outcome: Outcome
    path: Array  # θ at the start and after each step, one row each
    costs: Array
    learning_rate: float
    mismatch: Mismatch | None = None  # where the gradient is not that of f


def search(
    f: Callable[[Array], float],
    gradient: Callable[[Array], Array],
    start: Array,
    learning_rate: float,
    steps: int | None,
    tolerance: float,
) -> Search:
    """Descend until the gradient is small, or for the given number of steps."""
    path: list[Array] = []
    costs: list[float] = []
    slope = gradient(start)
    first_size = math.hypot(*slope)
    outcome: Outcome = "diverged"

    def latest_slope(_: Array) -> Array:  # the gradient is needed to judge θ too, so it is found once, below
        return slope

    with np.errstate(all="ignore"):
        for theta in loop(start, latest_slope, learning_rate):
            try:
                cost, slope = f(theta), gradient(theta)
            except OverflowError:
                cost = math.inf
            size = math.hypot(*slope)
            if not math.isfinite(cost + size + math.hypot(*theta)):
                outcome = "diverged"
                break
            path.append(theta)
            costs.append(cost)
            if cost - costs[0] > 1e12 * (1 + abs(costs[0])):
                outcome = "diverged"
                break
            stuck = bool((learning_rate * np.abs(slope) <= ROUNDING * np.abs(theta)).all())
            # Small both outright and beside the first gradient, unless rounding allows no better.
            small = size <= tolerance * (first_size if stuck else min(first_size, 1))
            outcome = "converged" if small or (stuck and size <= tolerance**2) else "unfinished"
            if len(path) > (MOST_STEPS if steps is None else steps) or (steps is None and (small or stuck)):
                break
    if outcome == "unfinished" and len(costs) > 3 and (np.diff(costs, 2) > 0).all() and costs[1] > costs[0]:
        outcome = "diverged"  # each step rose by more than the last
    with np.errstate(all="ignore"):
        checked = path[:2] + ([] if outcome == "diverged" else [path[len(path) // 2], path[-1]])
        wrong = next(filter(None, (mismatch(f, gradient, theta) for theta in checked)), None)
    if wrong and outcome == "converged":
        outcome = "unfinished"
    return Search(outcome, np.array(path), np.array(costs), learning_rate, wrong)
