"""The six sums through which the cost depends on the data.

They are kept as exact integers over one denominator, so adding and solving lose nothing.
"""

import math
from typing import NamedTuple

from fitline.core.errors import NoLineError
from fitline.core.exact import Number, over_one_denominator, ratio, root
from fitline.core.text import counted

Point = tuple[Number, Number]


class Moments(NamedTuple):
    """Σw, Σwx, Σwy, Σwx², Σwxy and Σwy², each times `unit`. Without weights, w is 1."""

    rows: int = 0
    w: int = 0
    x: int = 0
    y: int = 0
    xx: int = 0
    xy: int = 0
    yy: int = 0
    unit: int = 1

    def __add__(self, other: "Moments") -> "Moments":  # type: ignore[override]
        """The moments of both sets of rows together."""
        unit = math.lcm(self.unit, other.unit)
        mine, theirs = unit // self.unit, unit // other.unit
        w, x, y, xx, xy, yy = [a * mine + b * theirs for a, b in zip(self[1:7], other[1:7], strict=True)]
        return Moments(self.rows + other.rows, w, x, y, xx, xy, yy, unit)

    def moved(self, a: int, b: int, q: int) -> "Moments":
        """The moments of x + a/q and y + b/q."""
        rows, w, x, y, xx, xy, yy, unit = self
        x, y, qq = x * q, y * q, q * q
        new_x, new_y = x + a * w, y + b * w
        xx, xy, yy = xx * qq + a * (x + new_x), xy * qq + a * new_y + b * x, yy * qq + b * (y + new_y)
        return Moments(rows, w * qq, new_x * q, new_y * q, xx, xy, yy, unit * qq)

    def reduced(self) -> "Moments":
        """The same moments without their common factors of two, since shorter integers are quicker."""
        rows, w, x, y, xx, xy, yy, unit = self
        bits = w | x | y | xx | xy | yy | unit
        twos = (bits & -bits).bit_length() - 1
        return Moments(
            rows, w >> twos, x >> twos, y >> twos, xx >> twos, xy >> twos, yy >> twos, unit >> twos
        )

    def scaled(self, x_by: Number = 1, y_by: Number = 1, w_by: Number = 1) -> "Moments":
        """The moments after x, y and w are each multiplied by a number."""
        (a, b, c), q = over_one_denominator([x_by, y_by, w_by])
        factors = q * q, a * q, b * q, a * a, a * b, b * b
        w, x, y, xx, xy, yy = [total * factor * c for total, factor in zip(self[1:7], factors, strict=True)]
        return Moments(self.rows, w, x, y, xx, xy, yy, self.unit * q**3)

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

    @property
    def parameters(self) -> int:
        return 1 if self.pinned else 2

    @property
    def sd_x(self) -> float:
        return root(self.xx, self.scale**2)

    @property
    def sd_y(self) -> float:
        return root(self.yy, self.scale**2)

    @property
    def unexplained(self) -> tuple[int, int]:
        """The best line's mean squared residual, as a numerator and a denominator."""
        if not self.xx:
            return self.yy, self.scale**2
        return max(self.xx * self.yy - self.xy**2, 0), self.xx * self.scale**2

    @property
    def least_cost(self) -> float:
        numerator, denominator = self.unexplained
        return ratio(numerator, 2 * denominator)

    def require_line(self) -> None:
        """Refuse data that do not single out one line."""
        if self.rows < self.parameters:
            found = "there are no rows" if not self.rows else f"there is only {counted(self.rows, 'row')}"
            raise NoLineError(f"A line needs at least {counted(self.parameters, 'row')}, but {found} to use.")
        if not self.xx:
            where = " from the fixed point" if self.pinned else ""
            raise NoLineError(f"x never varies{where}, so no slope can be learned.")
