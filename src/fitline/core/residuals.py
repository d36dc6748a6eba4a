"""The rows of one line, read again, for what the moments cannot tell."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fitline.core.exact import ratio
from fitline.core.line import Line
from fitline.core.moments import Centred
from fitline.core.source import Array


class Chunk(NamedTuple):
    """Whole rows as floats, measured from an origin near the data so that they keep their digits."""

    x: Array
    y: Array
    w: Array
    lines: Array


Rows = Callable[[], Iterator[Chunk]]


class Whitened(NamedTuple):
    """Rows with units and weights taken out. Over all rows, `level` and `tilt` are orthonormal."""

    level: Array  # the design's constant column; 0 for a pinned line
    tilt: Array  # its x column
    z: Array  # x, standardised
    e: Array  # √w·residual, in units of `Design.unit`
    lines: Array

    @property
    def leverage(self) -> Array:
        return np.asarray(self.level**2 + self.tilt**2)


class Design(NamedTuple):
    """One line and its rows."""

    rows: Rows
    centred: Centred  # measured from the rows' origin, as is the line
    line: Line
    unit: float  # of √w·residual: its SD, or that of y where it has none
    clip: float = math.inf  # Huber's cost treats larger residuals as this large

    @property
    def slope_per_tilt(self) -> float:
        """The change of slope that a coefficient of 1 on `tilt` stands for."""
        return self.unit / math.sqrt(ratio(self.centred.weight, self.centred.unit)) / self.centred.sd_x

    def whiten(self, chunk: Chunk) -> Whitened:
        c = self.centred
        root_w = np.sqrt(chunk.w)
        share = root_w / math.sqrt(ratio(c.weight, c.unit))
        z = (chunk.x - ratio(c.x, c.scale)) / c.sd_x
        e = np.clip(root_w * self.line.residuals(chunk.x, chunk.y) / self.unit, -self.clip, self.clip)
        return Whitened(share * (not c.pinned), share * z, z, e, chunk.lines)

    def whitened(self) -> Iterator[Whitened]:
        return map(self.whiten, self.rows())


def origin_for(c: Centred) -> tuple[float, float]:
    """The means, where the data lie far from 0; otherwise 0, which costs no digits."""
    x, y = (
        ratio(mean, c.scale) if mean**2 > 16 * spread else 0.0 for mean, spread in ((c.x, c.xx), (c.y, c.yy))
    )
    return x, y


def cooks_distance(e: Array, leverage: Array, parameters: int) -> Array:
    """How far the line moves without each row, for residuals e in units of their SD."""
    return np.asarray(e**2 * leverage / (parameters * room_left(leverage) ** 2))


def room_left(leverage: Array) -> Array:
    """1 − leverage; NaN for a row that the line must pass through, whose residual says nothing."""
    return np.where(leverage < 1 - 1e-12, 1 - leverage, math.nan)


def order_of_x(rows: Rows) -> tuple[int, int]:
    """How many times x rises from one row to the next, and how many times it falls."""
    rises, falls, before = 0, 0, np.empty(0)
    for chunk in rows():
        steps = np.diff(np.concatenate([before, chunk.x]))
        rises, falls, before = rises + int((steps > 0).sum()), falls + int((steps < 0).sum()), chunk.x[-1:]
    return rises, falls


def sorted_by_x(rows: Rows) -> Rows:
    """The same rows in order of x. Unless they come so, this holds them all in memory."""
    if not all(order_of_x(rows)):
        return rows
    columns = [np.concatenate(column) for column in zip(*rows(), strict=True)]
    order = np.argsort(columns[0], kind="stable")
    chunk = Chunk(*(column[order] for column in columns))
    return lambda: iter([chunk])


def lag_one_correlation(residuals: Iterator[Array]) -> float:
    products = squares = before = 0.0
    for e in residuals:
        if len(e):
            products += before * e[0] + e[1:] @ e[:-1]
            squares, before = squares + e @ e, e[-1]
    return float(products / squares) if squares else math.nan
