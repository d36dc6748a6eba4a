"""One line's six sums as integers over one denominator, so that adding and solving lose nothing.

They serve the cost J, and the rare line whose values are too large or too small for pairs of floats.
"""

import math
import operator
from fractions import Fraction
from typing import NamedTuple

from fitline.moments.best_lines import why_no_line
from fitline.moments.exact import Number, over_one_denominator, ratio, root, rounded
from fitline.moments.fields import LOW, ROWS, SHIFTS
from fitline.moments.line import Line
from fitline.moments.source import Array
from fitline.moments.values import Unit

Point = tuple[Number, Number]


class ExactMoments(NamedTuple):
    """Σw, Σwx, Σwy, Σwx², Σwxy and Σwy², each times `unit`. Without weights, w is 1."""

    rows: int = 0
    w: int = 0
    x: int = 0
    y: int = 0
    xx: int = 0
    xy: int = 0
    yy: int = 0
    unit: int = 1

    def __add__(self, other: "ExactMoments") -> "ExactMoments":  # type: ignore[override]
        """The moments of both sets of rows together."""
        unit = math.lcm(self.unit, other.unit)
        mine, theirs = unit // self.unit, unit // other.unit
        w, x, y, xx, xy, yy = [a * mine + b * theirs for a, b in zip(self[1:7], other[1:7], strict=True)]
        return ExactMoments(self.rows + other.rows, w, x, y, xx, xy, yy, unit)

    def moved(self, a: int, b: int, q: int) -> "ExactMoments":
        """The moments of x + a/q and y + b/q."""
        rows, w, x, y, xx, xy, yy, unit = self
        x, y, qq = x * q, y * q, q * q
        new_x, new_y = x + a * w, y + b * w
        xx, xy, yy = xx * qq + a * (x + new_x), xy * qq + a * new_y + b * x, yy * qq + b * (y + new_y)
        return ExactMoments(rows, w * qq, new_x * q, new_y * q, xx, xy, yy, unit * qq)

    @classmethod
    def of(cls, totals: Array) -> "ExactMoments":
        """One line's totals, exactly: a float is an integer over a power of two."""
        if not totals[ROWS]:
            return cls()
        given = totals.tolist()
        parts, unit = over_one_denominator([*given[:ROWS], *given[LOW : LOW + ROWS], *given[SHIFTS]])
        w, x, y, xx, xy, yy = map(operator.add, parts[:ROWS], parts[ROWS:-4])
        x_shift, y_shift = map(operator.add, parts[-4:-2], parts[-2:])
        return cls(int(given[ROWS]), w, x, y, xx, xy, yy, unit).moved(x_shift, y_shift, unit)

    def scaled(self, x_by: Number = 1, y_by: Number = 1, w_by: Number = 1) -> "ExactMoments":
        """The moments after x, y and w are each multiplied by a number."""
        (a, b, c), q = over_one_denominator([x_by, y_by, w_by])
        factors = q * q, a * q, b * q, a * a, a * b, b * b
        w, x, y, xx, xy, yy = [total * factor * c for total, factor in zip(self[1:7], factors, strict=True)]
        return ExactMoments(self.rows, w, x, y, xx, xy, yy, self.unit * q**3)

    def centred(self, through: Point | None = None) -> "Centred":
        """The moments about the means, or about a point that the line must pass through."""
        if through is None:
            rows, w, x, y, xx, xy, yy, unit = self
            xx, xy, yy = w * xx - x * x, w * xy - x * y, w * yy - y * y
            return Centred(rows, w, unit, x, y, max(xx, 0), xy, max(yy, 0), w, pinned=False)
        (a, b), q = over_one_denominator(through)
        rows, w, _, _, xx, xy, yy, unit = self.moved(-a, -b, q)
        k = w * q * q
        return Centred(
            rows, w, unit, a * w, b * w, max(xx * k, 0), xy * k, max(yy * k, 0), w * q, pinned=True
        )


class Centred(NamedTuple):
    """The centre is (x, y)/scale. The mean squares and product about it are (xx, xy, yy)/scale²."""

    rows: int
    weight: int  # Σw, times `unit`
    unit: int
    x: int
    y: int
    xx: int
    xy: int
    yy: int
    scale: int
    pinned: bool  # the centre is a fixed point, so the slope is the only parameter

    def through_origin(self) -> "Centred":
        """The same rows about (0, 0), for the line that has no θ0."""
        xx, xy, yy = self.xx + self.x**2, self.xy + self.x * self.y, self.yy + self.y**2
        return self._replace(x=0, y=0, xx=xx, xy=xy, yy=yy, pinned=True)

    @property
    def parameters(self) -> int:
        return 1 if self.pinned else 2

    @property
    def mean_x(self) -> float:
        return ratio(self.x, self.scale)

    @property
    def mean_y(self) -> float:
        return ratio(self.y, self.scale)

    @property
    def var_x(self) -> float:
        return ratio(self.xx, self.scale**2)

    @property
    def cov(self) -> float:
        return ratio(self.xy, self.scale**2)

    @property
    def sd_x(self) -> float:
        return root(self.xx, self.scale**2)

    @property
    def sd_y(self) -> float:
        return root(self.yy, self.scale**2)

    @property
    def rise(self) -> float:
        """How far the best line rises over one SD of x."""
        return root(self.xy**2, self.xx * self.scale**2) * (1 if self.xy >= 0 else -1) if self.xx else 0.0

    @property
    def scatter(self) -> float:
        """The best line's root-mean-square residual."""
        return root(*self._unexplained)

    @property
    def least_cost(self) -> float:
        numerator, denominator = self._unexplained
        return ratio(numerator, 2 * denominator)

    @property
    def problem(self) -> str | None:
        return why_no_line(self.rows, self.xx > 0, pinned=self.pinned)

    def best_line(self, x_unit: Unit = None) -> Line:
        near_zero = not self.pinned and self.x**2 < 16 * self.xx  # then the intercept is anchor enough
        anchor = None if near_zero else (self.mean_x, self._height(self.mean_x))
        return Line(self._height(0.0), ratio(self.xy, self.xx), anchor, x_unit)

    def solved(self) -> list[float]:
        """The figures of BestLines, as the kernel's solve gives them."""
        return [
            root(self.weight, self.unit),
            *in_two_floats(self.x, self.scale),
            *in_two_floats(self.y, self.scale),
            self.sd_x,
            self.sd_y,
            *in_two_floats(self.xy, self.xx),
            self._height(0.0),
            self.scatter,
            self.least_cost,
            min(ratio(self.xy**2, self.xx * self.yy), 1.0),
        ]

    def cost_and_gradient(self, theta0: Number, theta1: Number) -> list[float]:
        """J, ∂J/∂θ0 and ∂J/∂θ1 by the formulas of learn/bowl.py, rounded once. A pinned line has no θ0."""
        mean_x, mean_y, slope = Fraction(self.x, self.scale), Fraction(self.y, self.scale), Fraction(theta1)
        var_x, cov, var_y = (Fraction(total, self.scale**2) for total in (self.xx, self.xy, self.yy))
        e = 0 if self.pinned else Fraction(theta0) + slope * mean_x - mean_y
        cost = (e**2 + slope**2 * var_x - 2 * slope * cov + var_y) / 2
        gradient = [e, e * mean_x + slope * var_x - cov][-self.parameters :]
        return [max(rounded(cost), 0.0), *map(rounded, gradient)]

    @property
    def _unexplained(self) -> tuple[int, int]:
        """The best line's mean squared residual, as a numerator and a denominator."""
        if not self.xx:
            return self.yy, self.scale**2
        return max(self.xx * self.yy - self.xy**2, 0), self.xx * self.scale**2

    def _height(self, x: float) -> float:
        """mean y + slope·(x − mean x), over one denominator."""
        a, q = x.as_integer_ratio()
        return ratio(self.y * self.xx * q + self.xy * (a * self.scale - self.x * q), self.scale * self.xx * q)


def in_two_floats(numerator: int, denominator: int) -> tuple[float, float]:
    high = ratio(numerator, denominator)
    return high, float(Fraction(numerator, denominator) - Fraction(high)) if math.isfinite(high) else 0.0
