"""The hypothesis: h(x) = θ0 + θ1·x."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fitline.core.exact import ratio
from fitline.core.moments import Centred
from fitline.core.source import Array
from fitline.core.values import Unit, as_inputs, offsets


@dataclass(frozen=True)
class Line:
    """h(x) = intercept + slope·x. Call it with a number, a date, or many of either.

    A learned line also has an anchor, a point of it near the data, and measures from there:
    where x is large, intercept + slope·x is a small difference of large numbers and loses its digits.
    """

    intercept: float
    slope: float
    anchor: tuple[float, float] | None = field(default=None, repr=False, compare=False)
    x_unit: Unit = field(default=None, repr=False)

    def __call__(self, x: Any) -> Any:
        column, shape = as_inputs(x, self.x_unit)
        heights = self.heights(column)
        return heights.reshape(shape) if shape else float(heights[0])

    @property
    def origin(self) -> tuple[float, float]:
        return self.anchor or (0.0, self.intercept)

    def heights(self, x: Array) -> Array:
        x0, y0 = self.origin
        with np.errstate(over="ignore", invalid="ignore"):
            return y0 + self.slope * offsets(x, x0)

    def residuals(self, x: Array, y: Array) -> Array:
        x0, y0 = self.origin
        return offsets(y, y0) - self.slope * offsets(x, x0)


def best_line(c: Centred, x_unit: Unit = None) -> Line:
    """The bottom of the bowl: slope cov(x, y)/var(x), through the centre of the data."""
    c.require_line()

    def height(x: float) -> float:
        a, q = x.as_integer_ratio()
        return ratio(c.y * c.xx * q + c.xy * (a * c.scale - c.x * q), c.scale * c.xx * q)

    intercept, slope = height(0.0), ratio(c.xy, c.xx)
    if not c.pinned and c.x**2 < 16 * c.xx:  # the data are near x = 0, so the intercept is anchor enough
        return Line(intercept, slope, None, x_unit)
    centre = ratio(c.x, c.scale)
    return Line(intercept, slope, (centre, height(centre)), x_unit)
