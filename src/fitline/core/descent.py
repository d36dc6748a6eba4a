"""Gradient descent: the one loop, and its use on any function."""

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fitline.core.source import Array

Outcome = Literal["converged", "unfinished", "diverged"]
MOST_STEPS = 1_000_000  # for a run that is not told how many to take
ROUNDING = 4 * sys.float_info.epsilon


def descent(theta: Array, gradient: Callable[[Array], Array], learning_rate: float) -> Iterator[Array]:
    """θ at the start, and after each step. Every θj moves at once, by the gradient at the old θ."""
    while True:
        yield theta
        theta = theta - learning_rate * gradient(theta)


@dataclass(frozen=True, eq=False)
class Search:
    """A descent on a function whose minimum is not known."""

    outcome: Outcome
    path: Array  # θ at the start and after each step, one row each
    costs: Array
    learning_rate: float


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
        for theta in descent(start, latest_slope, learning_rate):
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
    return Search(outcome, np.array(path), np.array(costs), learning_rate)
