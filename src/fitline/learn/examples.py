"""The examples themselves, for the descents and costs that a few means cannot serve."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from fitline.learn.bowl import Bowl
from fitline.learn.losses import SQUARED, Loss
from fitline.moments.exact_moments import Centred
from fitline.moments.line import Line
from fitline.moments.scaling import Scaling
from fitline.moments.source import Array

_MOST_AT_ONCE = 1 << 17  # errors in memory


@dataclass(frozen=True)
class Basin(Bowl):
    """J under another loss. As in a bowl, lines are measured from the best one, but J takes a pass."""

    loss: Loss
    z: Array  # each example's (x − mean)/SD
    errors: Array  # of the best line

    def cost(self, theta0: Array, theta1: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            heights, rises = np.broadcast_arrays(*self.gaps(theta0, theta1))
            lines = np.column_stack([heights.ravel(), rises.ravel()])
            parts = np.array_split(lines, 1 + len(lines) * len(self.z) // _MOST_AT_ONCE)
            costs = [self.loss.cost(self.errors + part[:, :1] + part[:, 1:] * self.z) for part in parts]
        return np.concatenate(costs).reshape(heights.shape)


@dataclass(frozen=True, eq=False)
class Examples:
    data: Centred
    x: Array  # less origin[0], which keeps the digits of a large x
    y: Array  # less origin[1]
    origin: tuple[float, float]
    loss: Loss
    best: Line  # of least cost under that loss

    def working(self, *, scaled: bool) -> tuple[Array, Array]:
        """x and y as a descent sees them."""
        scaling, (x0, y0) = Scaling.of(self.data, scaled=scaled), map(Fraction, self.origin)
        x = (self.x + float(x0 - scaling.x_origin)) / scaling.x_scale
        return x, self.y + float(y0 - scaling.y_origin)

    def errors(self, line: Line) -> Array:
        """h(x) − y"""
        height = line.heights(np.array([self.origin[0]]))[0] - self.origin[1]
        return np.asarray(height + line.slope * self.x - self.y)

    def bowl(self, *, scaled: bool = False) -> Bowl:
        data, bowl = self.data, Bowl.of(self.data, scaled=scaled)
        if self.loss is SQUARED:
            return bowl
        errors, z = self.errors(self.best), self.working(scaled=True)[0]
        height = 0.0 if data.pinned else data.mean_y + float(errors.mean())
        rise, least = self.best.slope * data.sd_x, float(self.loss.cost(errors))
        about_best = replace(bowl, mean_y=height, rise=rise, least_cost=least)
        return Basin(**vars(about_best), loss=self.loss, z=z, errors=errors)
