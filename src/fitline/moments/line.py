"""A straight line that keeps its digits far from x = 0."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fitline.moments.source import Array
from fitline.moments.values import Unit, as_inputs, offsets


@dataclass(frozen=True)
class Line:
    """The line h(x) = intercept + slope·x. Call it with a number, a date, or many of either.

    A fitted line also has an `anchor`, a point on it near the data, and measures from there:
    where x is large, intercept + slope·x is a small difference of large numbers and loses its digits.

    Examples
    --------
    >>> fitline.Line(intercept=1, slope=2)([0, 10])
    array([ 1., 21.])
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
