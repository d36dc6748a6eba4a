"""The best line with its uncertainty, from the moments alone."""

import math
from typing import NamedTuple

import numpy as np

from fitline.core.distributions import two_sided_p
from fitline.core.exact import ratio, root
from fitline.core.line import Line, best_line
from fitline.core.moments import Centred
from fitline.core.source import Array
from fitline.core.values import Unit


class Estimate(NamedTuple):
    """A line and how well it is known. What is undefined is NaN."""

    line: Line
    centre: float = 0.0  # the mean of x (or the fixed point's), less the x of the line's origin
    centre_se: float = math.nan  # of the line's height there
    slope_se: float = math.nan
    correlation: float = 0.0  # between that height and the slope
    df: float = math.nan  # of the t distribution behind the intervals; infinite for the normal
    residual_sd: float = math.nan  # of a row whose weight is 1
    r_squared: float = math.nan
    cost: float = math.nan

    def height_se(self, x_from_origin: Array | float) -> Array:
        """The standard error of the line's height."""
        tilt = self.slope_se * (x_from_origin - self.centre)
        return np.asarray(
            np.hypot(self.centre_se + self.correlation * tilt, math.sqrt(1 - self.correlation**2) * tilt)
        )

    @property
    def intercept_se(self) -> float:
        with np.errstate(all="ignore"):
            return float(self.height_se(-self.line.origin[0]))

    @property
    def slope_p(self) -> float:
        """The two-sided p-value against a slope of 0."""
        if self.slope_se == 0:
            return 0.0 if self.line.slope else math.nan
        return two_sided_p(self.line.slope / self.slope_se, self.df)


def least_squares(c: Centred, x_unit: Unit = None, *, known_errors: bool = False) -> Estimate:
    """With `known_errors` the weights are 1/σ² outright, so the scatter need not be estimated."""
    line = best_line(c, x_unit)
    df = c.rows - c.parameters
    unexplained, per = c.unexplained
    scatter = unexplained * c.weight, per * c.unit * df  # s² = Σw·r² / df
    over_weight = (c.unit, c.weight) if known_errors else (unexplained, per * df)  # s² / Σw
    origin, q = line.origin[0].as_integer_ratio()
    return Estimate(
        line,
        centre=ratio(c.x * q - origin * c.scale, c.scale * q),
        centre_se=0.0 if c.pinned else root(*over_weight),
        slope_se=root(over_weight[0] * c.scale**2, over_weight[1] * c.xx),
        df=math.inf if known_errors else df,
        residual_sd=root(*scatter),
        r_squared=min(ratio(c.xy**2, c.xx * c.yy), 1.0),
        cost=ratio(unexplained, 2 * per),
    )
