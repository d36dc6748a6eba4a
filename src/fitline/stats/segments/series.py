"""The rows as a series of means, and least squares on it where the breaks are known."""

import math
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array

MOST_RUNS = 500  # tests and errors rest on so many means, whose correlation also shows a slow drift


class Series(NamedTuple):
    """The mean y at each distinct x, in rising order, with the total weight there."""

    x: Array
    y: Array
    w: Array
    rounding: float = 0.0  # a sum of squares this small is only the rounding of floats
    pure_error: float = 0.0  # the sum of squares of the rows about these means
    pure_df: int = 0

    @classmethod
    def of(cls, x: Array, y: Array, w: Array, rounding: float) -> "Series":
        """From rows that are sorted by x."""
        starts = np.flatnonzero(np.append(True, x[1:] > x[:-1]))
        if len(starts) == len(x):
            return cls(x, y, w, rounding)
        weights = np.add.reduceat(w, starts)
        means = np.add.reduceat(w * y, starts) / weights
        about_means = y - np.repeat(means, np.diff(starts, append=len(x)))
        return cls(x[starts], means, weights, rounding, float(w @ about_means**2), len(x) - len(starts))

    def in_runs(self) -> "Series":
        """The means of at most MOST_RUNS runs of neighbours."""
        if len(self.x) <= MOST_RUNS:
            return self
        starts = np.arange(0, len(self.x), math.ceil(len(self.x) / MOST_RUNS))
        w = np.add.reduceat(self.w, starts)
        x, y = (np.add.reduceat(self.w * values, starts) / w for values in (self.x, self.y))
        return Series(x, y, w, self.rounding)

    @property
    def squares(self) -> float:
        return max(float(self.w @ self.y**2), self.rounding)

    @property
    def scaled(self) -> Array:
        """√w·y, which has one variance throughout."""
        return np.asarray(np.sqrt(self.w) * self.y)


class Polyline(NamedTuple):
    """The least-squares line with these corners."""

    knots: Array  # the first x, the breaks, and the last x
    heights: Array  # at each knot
    gram: Array  # XᵀWX, for those heights
    residuals: Series

    @property
    def breaks(self) -> Array:
        return self.knots[1:-1]


def polyline(series: Series, breaks: Array) -> Polyline:
    """The unknowns are the heights at the knots, so a short segment is as well conditioned as a long one."""
    x, y, w = series[:3]
    knots = np.concatenate([x[:1], breaks, x[-1:]])
    gram, moments = np.zeros((len(knots), len(knots))), np.zeros(len(knots))
    for at, own in enumerate(slices(x, breaks)):
        along = (x[own] - knots[at]) / (knots[at + 1] - knots[at])
        shares = np.array([1 - along, along])
        weighted = shares * w[own]
        gram[at : at + 2, at : at + 2] += weighted @ shares.T
        moments[at : at + 2] += weighted @ y[own]
    heights = np.linalg.solve(gram, moments)
    return Polyline(knots, heights, gram, series._replace(y=y - np.interp(x, knots, heights)))


def slices(x: Array, breaks: Array) -> list[slice]:
    """Each segment's part of x. An x at a break goes to the segment before it."""
    edges = [0, *np.searchsorted(x, breaks, "right").tolist(), len(x)]
    return list(map(slice, edges, edges[1:]))


def hinges(x: Array, breaks: Array) -> Array:
    """A row for each break: the distance beyond it, on its shorter side, which loses the fewest digits."""
    side = np.where(breaks < x.mean(), -1.0, 1.0)[:, None]
    return np.asarray(np.maximum(side * (x - breaks[:, None]), 0))


def line_and(x: Array, *others: Array) -> Array:
    """The columns of a straight line and these others, each as a row."""
    return np.vstack([np.ones(len(x)), x, *others])


def orthonormal(rows: Array) -> Array:
    """Gram–Schmidt's process, with each projection made twice for its rounding."""
    basis = np.empty_like(rows)
    for at, row in enumerate(rows):
        rest = without(basis[:at], without(basis[:at], row))
        basis[at] = rest / (math.sqrt(rest @ rest) or 1.0)
    return basis


def without(basis: Array, values: Array) -> Array:
    """The residuals of one row of values, or of several, about an orthonormal basis."""
    return np.asarray(values - (values @ basis.T) @ basis)
