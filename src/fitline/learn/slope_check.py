"""Whether a gradient is really f's: nudge each θj both ways, and see how f changes."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array

_NUDGES = 10.0 ** np.arange(-7, -1)  # shares of θj, or of 1 where that is 0
_MOST_PARAMETERS = 20
_AGREE = 1e-3  # two nudges whose slopes differ by a smaller share are clear of rounding
_SLACK = 0.01  # the share by which a right gradient may miss the measured slope


class Mismatch(NamedTuple):
    theta: Array
    parameter: int
    claimed: float
    measured: float


def mismatch(
    f: Callable[[Array], float], gradient: Callable[[Array], Array], theta: Array
) -> Mismatch | None:
    claimed = gradient(theta)
    for j in range(0, len(theta), math.ceil(len(theta) / _MOST_PARAMETERS)):
        if slopes := _slopes(f, theta, j):
            # At a corner the two sides differ, and any slope between them will do.
            low, high = sorted(slopes)
            margin = high - low + _SLACK * max(-low, high)
            if not low - margin <= claimed[j] <= high + margin:
                return Mismatch(theta, j, float(claimed[j]), (low + high) / 2)
    return None


def _slopes(f: Callable[[Array], float], theta: Array, j: int) -> tuple[float, float] | None:
    """f's slope on each side of θj, by the least nudge that agrees with the one before it."""
    here, earlier = f(theta), math.nan
    for size in _NUDGES * (abs(theta[j]) or 1.0):
        nudge = size * (np.arange(len(theta)) == j)
        try:
            left, right = (here - f(theta - nudge)) / size, (f(theta + nudge) - here) / size
        except (ArithmeticError, ValueError):  # outside f's domain
            return None
        if abs(left + right - earlier) < _AGREE * abs(earlier):
            return left, right
        earlier = left + right
    return None
