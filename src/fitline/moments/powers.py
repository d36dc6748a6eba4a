"""Sums about a pilot line, from which the sums over the residuals from any other line follow.

A row is u = (1, d, r): its distance along x and its residual, in some frame. In another frame it is A·u for a
matrix A, so sums of products of the parts of u move by A too, which is the binomial theorem.
"""

import math
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np

from fitline.moments.best_lines import BestLines
from fitline.moments.exact import ROUNDING, rounded
from fitline.moments.source import Array

MOST_STRIPS = 1 << 14
# The powers of d and r in each sum, in the order of c/powers.h.
EXPONENTS = [(degree - b, b) for degree in range(5) for b in range(degree + 1)]
STRIP_PRODUCTS = [0, 1, 2, 4, 5]  # 1, d, r, d² and d·r, among the nine products of two parts of u
_SUM_OF_PRODUCT = np.reshape(
    [EXPONENTS.index((parts.count(1), parts.count(2))) for parts in product(range(3), repeat=4)], (9, 9)
)
_PRODUCT_OF_SUM = np.unique(_SUM_OF_PRODUCT, return_index=True)[1]


class ExactRow(NamedTuple):
    x: Fraction
    y: Fraction
    w: Fraction


class Frame(NamedTuple):
    """A line through (x, y), and the units of d, r and the weights. It is exact, so timestamps keep digits.

    A unit is 0 where what it measures is 0 in every row.
    """

    x: Fraction
    y: Fraction
    slope: Fraction
    d_unit: Fraction
    r_unit: Fraction
    w_unit: Fraction

    @classmethod
    def of(cls, best: BestLines) -> "Frame":
        """The frame of a least-squares line: d, r and w are then z, r and v of stats/residuals.py."""
        line = BestLines._make([*(np.asarray(figure).item() for figure in best[:-1]), best.pinned])
        has_slope = math.isfinite(line.slope + line.slope_low)
        scatter = max(line.scatter, ROUNDING * line.sd_y) if has_slope else line.sd_y
        return cls(
            Fraction(line.mean_x) + Fraction(line.mean_x_low),
            Fraction(line.mean_y) + Fraction(line.mean_y_low),
            Fraction(line.slope) + Fraction(line.slope_low) if has_slope else Fraction(0),
            _fraction(line.sd_x),
            _fraction(scatter) / Fraction(math.sqrt(max(line.rows - line.parameters, 1))),
            _fraction(line.root_weight) ** 2,
        )

    def u(self, x: Fraction, y: Fraction) -> tuple[float, float, float]:
        d = x - self.x
        return 1.0, over(d, self.d_unit), over(y - self.y - self.slope * d, self.r_unit)

    def matrix_from(self, old: "Frame") -> Array:
        _, d, r = self.u(old.x, old.y)
        tilt = over((old.slope - self.slope) * old.d_unit, self.r_unit)
        d_by, r_by = over(old.d_unit, self.d_unit), over(old.r_unit, self.r_unit)
        return np.array([[1, 0, 0], [d, d_by, 0], [r, tilt, r_by]])


class End(NamedTuple):
    """The least or the greatest x, and how many rows have it."""

    x: float
    rows: float


class Powers(NamedTuple):
    """Sums of powers of d and r about a frame's line, over one or more consecutive rows."""

    frame: Frame
    sums: Array  # Σwᵏ·dᵃ·rᵇ: a row for k = 0, 1 and 2, and a column for each of EXPONENTS. For k = 0, b = 0
    pulls: Array  # Σ(w²r²)²·dᵃ, for a ≤ 4. These are of too high a degree to follow r to another line
    steps: Array  # 3 × 3: products of the steps in d, d² and r, times the harmonic mean of the two weights
    strips: Array  # for each strip of consecutive rows: how many, and Σw times each of STRIP_PRODUCTS
    w_max: float
    x_rises: float
    x_falls: float
    y_travel: float
    first: ExactRow
    last: ExactRow
    least: End
    most: End

    @np.errstate(all="ignore")
    def moved(self, frame: Frame) -> "Powers":
        if frame is self.frame:
            return self
        matrix, w_by = frame.matrix_from(self.frame), np.float64(over(self.frame.w_unit, frame.w_unit))
        _, (d, d_by, _), (_, tilt, r_by) = matrix
        of_pairs = np.einsum("ik,jl->ijkl", matrix, matrix).reshape(9, 9)
        products = of_pairs @ self.sums[:, _SUM_OF_PRODUCT] @ of_pairs.T
        sums = products.reshape(3, -1)[:, _PRODUCT_OF_SUM] * np.array([[1], [w_by], [w_by**2]])
        binomial = [[math.comb(a, i) * d ** max(a - i, 0) * d_by**i for i in range(5)] for a in range(5)]
        of_steps = np.array([[d_by, 0, 0], [2 * d * d_by, d_by**2, 0], [tilt, 0, r_by]])
        of_strips = np.eye(6)
        of_strips[1:, 1:] = w_by * of_pairs[STRIP_PRODUCTS][:, STRIP_PRODUCTS]
        of_strips[1:, 2:4] += w_by * of_pairs[STRIP_PRODUCTS][:, [3, 6]]  # d·1 and r·1 are 1·d and 1·r
        return self._replace(
            frame=frame,
            sums=sums,
            pulls=np.array(binomial) @ self.pulls * (w_by * r_by) ** 4,
            steps=w_by * of_steps @ self.steps @ of_steps.T,
            strips=self.strips @ of_strips.T,
            w_max=self.w_max * w_by,
        )

    def then(self, later: "Powers", frame: Frame) -> "Powers":
        """These rows and the later ones, in a frame that suits them all."""
        a, b = self.moved(frame), later.moved(frame)
        before, now = a.last, b.first
        (_, d0, r0), (_, d1, r1) = frame.u(before.x, before.y), frame.u(now.x, now.y)
        step = np.array([d1 - d0, (d1 - d0) * (d1 + d0), r1 - r0])
        weight = over(2 * before.w * now.w, (before.w + now.w) * frame.w_unit)
        return Powers(
            frame,
            a.sums + b.sums,
            a.pulls + b.pulls,
            a.steps + b.steps + weight * np.outer(step, step),
            _fewer(np.concatenate([a.strips, b.strips])),
            max(a.w_max, b.w_max),
            a.x_rises + b.x_rises + (now.x > before.x),
            a.x_falls + b.x_falls + (now.x < before.x),
            a.y_travel + b.y_travel + rounded(abs(now.y - before.y)),
            a.first,
            b.last,
            _end_of_both(min(a.least.x, b.least.x), a.least, b.least),
            _end_of_both(max(a.most.x, b.most.x), a.most, b.most),
        )


def over(amount: Fraction, unit: Fraction) -> float:
    return rounded(amount / unit) if unit else 0.0


def _fraction(size: float) -> Fraction:
    """The size as a fraction. A spread may be just too large for a float, where the values are not."""
    return Fraction(size) if math.isfinite(size) else Fraction(2) ** 1024


def _end_of_both(x: float, *ends: End) -> End:
    return End(x, sum(end.rows for end in ends if end.x == x))


def _fewer(strips: Array) -> Array:
    """Short neighbours are joined until there are at most MOST_STRIPS. Each round joins at least a third."""
    while len(strips) > MOST_STRIPS:
        rows = strips[:, 0]
        begins = np.ones(len(rows), bool)
        begins[1::2] = rows[:-1:2] + rows[1::2] > 3 * rows.sum() / MOST_STRIPS
        strips = np.add.reduceat(strips, np.flatnonzero(begins))
    return strips
