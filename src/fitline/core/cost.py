"""The cost J(θ0, θ1) and its gradient: first as the course writes them, then from the moments."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fitline.core.errors import DataError
from fitline.core.exact import Number, ratio, root, rounded
from fitline.core.moments import Centred
from fitline.core.source import Array
from fitline.core.values import flat


def errors(theta: Array, x: Array, y: Array) -> Array:
    """h(x) − y for each example. x and y are made flat, since a column less a row would be a whole table."""
    x, y = flat(np.asarray(x), "x"), flat(np.asarray(y), "y")
    if len(x) != len(y):
        raise DataError(f"x and y must be of equal length, but have {len(x):,} and {len(y):,} values.")
    theta0, theta1 = np.ravel(theta).astype(float)
    return np.asarray(theta0 + theta1 * x - y)


def squared_error(theta: Array, x: Array, y: Array) -> float:
    """J = 1/(2m) · Σ (h(x) − y)²"""
    return float(np.mean(errors(theta, x, y) ** 2) / 2)


def squared_error_gradient(theta: Array, x: Array, y: Array) -> Array:
    """∂J/∂θ0 = 1/m · Σ (h(x) − y)   and   ∂J/∂θ1 = 1/m · Σ (h(x) − y)·x"""
    e = errors(theta, x, y)
    return np.array([np.mean(e), np.mean(e * np.ravel(x))])


# Multiply those sums out, and only the moments remain. With e = θ0 + θ1·mean(x) − mean(y), the mean error:
#
#     J      = (e² + θ1²·var(x) − 2·θ1·cov(x, y) + var(y)) / 2
#     ∂J/∂θ0 = e
#     ∂J/∂θ1 = e·mean(x) + θ1·var(x) − cov(x, y)


def exact_cost_and_gradient(c: Centred, theta0: Number, theta1: Number) -> list[float]:
    """J, ∂J/∂θ0 and ∂J/∂θ1, each rounded once. A pinned line has no θ0 to vary, and its e is 0."""
    mean_x, mean_y, slope = Fraction(c.x, c.scale), Fraction(c.y, c.scale), Fraction(theta1)
    var_x, cov, var_y = (Fraction(total, c.scale**2) for total in (c.xx, c.xy, c.yy))
    e = 0 if c.pinned else Fraction(theta0) + slope * mean_x - mean_y
    cost = (e**2 + slope**2 * var_x - 2 * slope * cov + var_y) / 2
    gradient = [e, e * mean_x + slope * var_x - cov][-c.parameters :]
    return [max(rounded(cost), 0.0), *map(rounded, gradient)]


@dataclass(frozen=True)
class Bowl:
    """J in floats, over the parameters that a descent works on. Each use takes constant time.

    A pinned line is measured from its fixed point: there both means are 0, and θ0 stays 0.
    """

    mean_x: float
    mean_y: float
    var_x: float
    cov: float
    sd_x: float
    sd_y: float
    rise: float  # of the best line, over one SD of x
    least_cost: float
    pinned: bool

    @classmethod
    def of(cls, c: Centred, *, scaled: bool = False) -> "Bowl":
        """The bowl of x as it is, or of (x − mean)/SD."""
        mean_x, mean_y = (0.0, 0.0) if c.pinned else (ratio(c.x, c.scale), ratio(c.y, c.scale))
        rise = root(c.xy**2, c.xx * c.scale**2) * (1 if c.xy >= 0 else -1) if c.xx else 0.0
        if scaled:
            return cls(0.0, mean_y, 1.0, rise, 1.0, c.sd_y, rise, c.least_cost, c.pinned)
        var_x, cov = ratio(c.xx, c.scale**2), ratio(c.xy, c.scale**2)
        return cls(mean_x, mean_y, var_x, cov, c.sd_x, c.sd_y, rise, c.least_cost, c.pinned)

    def gradient(self, theta: Array) -> Array:
        theta0, theta1 = theta.tolist()
        e = theta0 + theta1 * self.mean_x - self.mean_y
        return np.array([e, e * self.mean_x + theta1 * self.var_x - self.cov])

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
    def fastest_learning_rate(self) -> float:
        both = sum(self.curvatures)
        return 2 / both if both else math.inf

    def steps_to_reach(self, distance: float, theta: Array, learning_rate: float) -> float:
        """How many steps bring θ that near the best line; infinite if none do.

        Along each of the Hessian's two axes, a step multiplies the gap by 1 − α·λ.
        """
        height, rise = map(float, self.gaps(*theta.tolist()))
        if math.hypot(height, rise) <= distance:
            return 0
        mean, sd = self.mean_x, self.sd_x
        angle = math.atan2(2 * mean * sd, 1 + mean * mean - sd * sd) / 2
        gaps = (
            rise * math.cos(angle) - height * math.sin(angle),
            rise * math.sin(angle) + height * math.cos(angle),
        )
        shrinks = [
            min(learning_rate * curvature, 2 - learning_rate * curvature) for curvature in self.curvatures
        ]
        if not min(shrinks) > 0 or math.isnan(angle):
            return math.inf
        decays = [math.log1p(-shrink) if shrink < 1 else -math.inf for shrink in shrinks]

        def too_few(steps: int) -> bool:
            return (
                math.hypot(*(gap * math.exp(decay * steps) for gap, decay in zip(gaps, decays, strict=True)))
                > distance
            )

        few, enough = 0, 1
        while too_few(enough):
            few, enough = enough, enough * 2
            if enough > 1e300:
                return math.inf
        while enough - few > 1:
            middle = (few + enough) // 2
            few, enough = (middle, enough) if too_few(middle) else (few, middle)
        return enough
