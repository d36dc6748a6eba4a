"""Feature scaling, converted exactly so that a timestamp as x keeps its digits."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fitline.moments.exact import rounded
from fitline.moments.exact_moments import Centred
from fitline.moments.line import Line
from fitline.moments.source import Array
from fitline.moments.values import Unit


@dataclass(frozen=True)
class Scaling:
    """A descent works on z = (x − x_origin)/x_scale and y − y_origin; this converts its parameters."""

    x_origin: Fraction
    y_origin: Fraction
    x_scale: float

    @classmethod
    def of(cls, c: Centred, *, scaled: bool) -> "Scaling":
        x_origin = Fraction(c.x, c.scale) if scaled or c.pinned else Fraction(0)
        return cls(x_origin, Fraction(c.y if c.pinned else 0, c.scale), c.sd_x if scaled else 1.0)

    def working(self, theta0: float, theta1: float) -> Array:
        height = Fraction(theta0) + Fraction(theta1) * self.x_origin - self.y_origin
        return np.array([rounded(height), theta1 * self.x_scale])

    def in_data_units(self, path: Array) -> Array:
        slopes = path[:, 1] / self.x_scale
        return np.column_stack([path[:, 0] + float(self.y_origin) - slopes * float(self.x_origin), slopes])

    def line(self, theta: Array, near_x: float, x_unit: Unit) -> Line:
        slope = Fraction(theta[1]) / Fraction(self.x_scale)
        at_zero, at_near = (
            rounded(self.y_origin + Fraction(theta[0]) + slope * (Fraction(x) - self.x_origin))
            for x in (0, near_x)
        )
        return Line(at_zero, rounded(slope), (near_x, at_near), x_unit)
