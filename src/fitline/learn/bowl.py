"""J is a bowl, and a few means of the data fix its shape.

Multiply out the sums in cost.py. With e = θ0 + θ1·mean(x) − mean(y), the mean error:

    J      = (e² + θ1²·var(x) − 2·θ1·cov(x, y) + var(y)) / 2
    ∂J/∂θ0 = e
    ∂J/∂θ1 = e·mean(x) + θ1·var(x) − cov(x, y)

So the data are read once, and then a step takes the same time for a billion examples as for ten.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from fitline.moments.exact_moments import Centred
from fitline.moments.source import Array


@dataclass(frozen=True)
class Bowl:
    mean_x: float
    mean_y: float
    var_x: float
    cov: float
    sd_x: float
    sd_y: float
    rise: float  # of the best line, over one SD of x: cov/sd_x
    least_cost: float
    pinned: bool  # to a fixed point. All is measured from there, so both means are 0 and θ0 stays 0

    @classmethod
    def of(cls, data: Centred, *, scaled: bool = False) -> "Bowl":
        """The bowl of x as it is; or of (x − mean)/SD, whose mean is 0 and whose variance is 1."""
        mean_x, mean_y = (0.0, 0.0) if data.pinned else (data.mean_x, data.mean_y)
        bowl = cls(
            mean_x,
            mean_y,
            data.var_x,
            data.cov,
            data.sd_x,
            data.sd_y,
            data.rise,
            data.least_cost,
            data.pinned,
        )
        return replace(bowl, mean_x=0.0, var_x=1.0, sd_x=1.0, cov=data.rise) if scaled else bowl

    def rescaled(self, shift: float, scale: float) -> "Bowl":
        """The bowl of (x − shift)/scale."""
        mean_x, sd_x = (self.mean_x - shift) / scale, self.sd_x / scale
        return replace(self, mean_x=mean_x, var_x=sd_x * sd_x, sd_x=sd_x, cov=self.cov / scale)

    def gradient(self, theta: Array) -> Array:
        theta0, theta1 = theta.tolist()
        e = theta0 + theta1 * self.mean_x - self.mean_y
        return np.array([e, e * self.mean_x + theta1 * self.var_x - self.cov])

    @property
    def bottom(self) -> Array:
        """Where the gradient is 0: the best line, which passes through the means."""
        theta1 = self.rise / self.sd_x if self.sd_x else 0.0  # cov(x, y)/var(x)
        theta0 = self.mean_y - theta1 * self.mean_x
        return np.array([theta0, theta1])

    def gaps(self, theta0: Array, theta1: Array) -> tuple[Array, Array]:
        """How far a line is from the best one: in height at mean x, and in rise over one SD of x."""
        return theta0 + theta1 * self.mean_x - self.mean_y, theta1 * self.sd_x - self.rise

    def distance(self, theta0: Array, theta1: Array) -> Array:
        """The root-mean-square gap between a line and the best one, over the data."""
        return np.asarray(np.hypot(*self.gaps(theta0, theta1)))

    def cost(self, theta0: Array, theta1: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(self.least_cost + self.distance(theta0, theta1) ** 2 / 2)

    @property
    def curvatures(self) -> tuple[float, float]:
        """λmin and λmax, the eigenvalues of J's Hessian [[1, mean x], [mean x, mean x²]]."""
        if self.pinned:
            return self.var_x, self.var_x
        mean_square = self.mean_x * self.mean_x + self.var_x
        steepest = (1 + mean_square) / 2 + math.hypot((1 - mean_square) / 2, self.mean_x)
        # Their product is var(x); the other root of the quadratic would cancel.
        return (self.var_x / steepest if math.isfinite(steepest) else 0.0), steepest

    @property
    def max_learning_rate(self) -> float:
        """At or above this, each step overshoots by at least as much as it corrects."""
        steepest = self.curvatures[1]
        return 2 / steepest if steepest else math.inf

    @property
    def comfortable_learning_rate(self) -> float:
        """Half the limit, 1/λmax: up to this, no step overshoots at all."""
        return self.max_learning_rate / 2
