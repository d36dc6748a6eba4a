"""One line's residuals, with units and weights taken out."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fitline.moments.best_lines import BestLines
from fitline.moments.line import Line
from fitline.moments.source import Array
from fitline.stats.estimate import Estimate, least_squares
from fitline.stats.rows import LineRows, Parts, Used


class Whitened(NamedTuple):
    """Rows with units and weights taken out. Over all rows, `level` and `tilt` are orthonormal."""

    level: Array  # the design's constant column; 0 for a pinned line
    tilt: Array  # its x column
    z: Array  # x, standardised
    e: Array  # √w·residual, in units of `Design.unit`
    places: Array

    @property
    def leverage(self) -> Array:
        return np.asarray(self.level**2 + self.tilt**2)


class Design(NamedTuple):
    """One line and its rows, measured from the same origin."""

    rows: Parts
    best: BestLines
    line: Line
    unit: float  # of √w·residual: its SD, or that of y where it has none
    clip: float = math.inf  # larger residuals count as this large

    @classmethod
    def of(cls, rows: LineRows, estimate: Estimate, clip: float = math.inf) -> "Design":
        x, y = rows.origin
        own = estimate.moved(-x, -y) if clip < math.inf else least_squares(rows.best)
        sd = estimate.residual_sd
        return cls(
            rows.parts, rows.best, own.line(), sd if 0 < sd < math.inf else rows.best.sd_y or 1.0, clip
        )

    @property
    def slope_per_tilt(self) -> float:
        """The change of slope that a coefficient of 1 on `tilt` stands for."""
        return float(self.unit / self.best.root_weight / self.best.sd_x)

    def whiten(self, part: Used) -> Whitened:
        best, root_w = self.best, np.sqrt(part.w)
        share, z = root_w / best.root_weight, (part.x - best.mean_x) / best.sd_x
        e = np.clip(root_w * self.line.residuals(part.x, part.y) / self.unit, -self.clip, self.clip)
        return Whitened(share * (not best.pinned), share * z, z, e, part.places)

    def whitened(self) -> Iterator[Whitened]:
        return map(self.whiten, self.rows())


def cooks_distance(e: Array, leverage: Array, parameters: int) -> Array:
    """How far the line moves without each row, for residuals e in units of their SD."""
    return np.asarray(e**2 * leverage / (parameters * room_left(leverage) ** 2))


def room_left(leverage: Array) -> Array:
    """1 − leverage; NaN for a row that the line must pass through, whose residual says nothing."""
    return np.where(leverage < 1 - 1e-12, 1 - leverage, math.nan)


def order_of_x(rows: Parts) -> tuple[int, int]:
    """How many times x rises from one row to the next, and how many times it falls."""
    rises, falls, before = 0, 0, np.empty(0)
    for chunk in rows():
        steps = np.diff(np.concatenate([before, chunk.x]))
        rises, falls, before = rises + int((steps > 0).sum()), falls + int((steps < 0).sum()), chunk.x[-1:]
    return rises, falls


def sorted_by_x(rows: Parts) -> Parts:
    """The same rows in order of x. Unless they come so, this holds them all in memory."""
    if not all(order_of_x(rows)):
        return rows
    columns = [np.concatenate(column) for column in zip(*rows(), strict=True)]
    order = np.argsort(columns[0], kind="stable")
    chunk = Used(*(column[order] for column in columns))
    return lambda: iter([chunk])


def lag_one_correlation(residuals: Iterator[Array]) -> float:
    products = squares = before = 0.0
    for e in residuals:
        if len(e):
            products += before * e[0] + e[1:] @ e[:-1]
            squares, before = squares + e @ e, e[-1]
    return float(products / squares) if squares else math.nan
