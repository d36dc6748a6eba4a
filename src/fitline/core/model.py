"""A learned line with all that predictions need: y from x, and x from y."""

import math
from typing import Literal, NamedTuple

import numpy as np

from fitline.core.descent import ROUNDING
from fitline.core.distributions import critical_value, f_test_p
from fitline.core.inference import Estimate
from fitline.core.line import Line
from fitline.core.source import Array
from fitline.core.values import offsets
from fitline.core.variables import RULE_POWERS, Variables

CostName = Literal["squared", "huber"]
ErrorsName = Literal["classical", "hc3", "ar1"]


NO_LINE = Estimate(Line(math.nan, math.nan))


class Method(NamedTuple):
    through: tuple[float, float] | None = None  # in the data's own units
    cost: CostName = "squared"
    errors: ErrorsName = "classical"
    level: float = 0.95


class Forecast(NamedTuple):
    """y at some x, in the data's own units. An interval is a row of two; what is undefined is NaN."""

    y: Array
    mean_ci: Array
    prediction_interval: Array
    extrapolated: Array


class Inversion(NamedTuple):
    """x at some y, in the data's own units (dates in days)."""

    x: Array
    x_ci: Array
    extrapolated: Array
    unbounded: Array  # the slope is too uncertain for a finite interval


class Model(NamedTuple):
    variables: Variables
    method: Method
    estimate: Estimate  # of the straight line, so in logarithms where those were taken
    x_range: tuple[float, float]  # likewise
    rows: int
    skipped: int
    rho: float = math.nan  # with ar1 errors: the correlation of each error with the one before
    discounted_rows: int = 0  # with Huber's cost: how many rows count for less than in full
    discounted: tuple[tuple[int, float], ...] = ()  # the line and weight of those that count least
    problem: str | None = None  # why this group has no line; its figures are then NaN

    def without_line(self, problem: str) -> "Model":
        return self._replace(estimate=NO_LINE, problem=problem)

    @property
    def slope_with_interval(self) -> tuple[float, float, float]:
        return self.with_interval(self.estimate.line.slope, self.estimate.slope_se)

    @property
    def intercept_se(self) -> float:
        """Undefined where the intercept was fixed, not estimated."""
        fixed = self.method.through is not None and self.estimate.line.origin[0] == 0
        return math.nan if fixed else self.estimate.intercept_se

    @property
    def intercept_with_interval(self) -> tuple[float, float, float]:
        return self.with_interval(self.estimate.line.intercept, self.intercept_se)

    @property
    def parameters(self) -> int:
        return 2 if self.method.through is None else 1

    @property
    def chi_squared(self) -> tuple[float, float]:
        """Σ(residual/σ)² and its p-value, where the errors are known."""
        df, sd = self.rows - self.parameters, self.estimate.residual_sd
        if self.variables.weighting != "sigma" or not df:
            return math.nan, math.nan
        return sd * sd * df, f_test_p(sd * sd, df, math.inf)

    def predict(self, x: Array, weight: Array | float | None = None) -> Forecast:
        """Floats stand for days where x is dated. `weight` is that of a new point, if no rule gives it."""
        estimate, variables = self.estimate, self.variables
        with np.errstate(all="ignore"):
            along = np.log(offsets(x)) if variables.log_x else x
            y = estimate.line.heights(along)
            mean_se = estimate.height_se(offsets(along, estimate.line.origin[0]))
            point_se = np.hypot(mean_se, self._scatter(offsets(x), y, weight))
            reach = self._critical_value() * np.array([-1, 1])
            straight = y, y[:, None] + mean_se[:, None] * reach, y[:, None] + point_se[:, None] * reach
            y, mean_ci, interval = map(np.exp, straight) if variables.log_y else straight
            return Forecast(y, mean_ci, interval, self._outside(offsets(along)))

    def invert(self, y: Array, weight: Array | float | None = None, replicates: Array | int = 1) -> Inversion:
        """The interval holds every x whose prediction interval holds y (Fieller's method)."""
        estimate, variables = self.estimate, self.variables
        (x0, y0), slope = estimate.line.origin, estimate.line.slope or math.nan
        with np.errstate(all="ignore"):
            height = np.log(offsets(y)) if variables.log_y else y
            from_origin = offsets(height, y0) / slope
            along = x0 + from_origin
            x = np.exp(along) if variables.log_x else along
            # With errors in units of x, the ends d (from x) solve d² = sd² + 2·d·lean + d²·g.
            t = self._critical_value() / abs(slope)
            scatter = self._scatter(x, height, weight) / np.sqrt(replicates)
            sd = t * np.hypot(estimate.height_se(from_origin), scatter)
            wobble = t * estimate.slope_se
            g = wobble * wobble
            lean = (
                g * (from_origin - estimate.centre) + wobble * t * estimate.centre_se * estimate.correlation
            )
            half = np.hypot(lean, sd * np.sqrt(1 - g if g < 1 else math.nan))
            ends = along[:, None] + (lean[:, None] + half[:, None] * [-1, 1]) / (1 - g)
            unbounded = np.full(len(x), g >= 1 or estimate.line.slope == 0)
            return Inversion(x, np.exp(ends) if variables.log_x else ends, self._outside(along), unbounded)

    def with_interval(self, value: float, se: float) -> tuple[float, float, float]:
        reach = self._critical_value() * se
        return value, value - reach, value + reach

    def _critical_value(self) -> float:
        return critical_value(self.method.level, self.estimate.df) if self.estimate.df > 0 else math.nan

    def _scatter(self, x: Array, height: Array, weight: Array | float | None) -> Array:
        """The SD of a new point about the true line."""
        weighting = self.variables.weighting
        if weight is None:
            weight = (
                self.variables.rule_weights(x) if weighting in RULE_POWERS else math.nan if weighting else 1.0
            )
        if weighting == "sigma":  # which is in the units of y, even where the line is in ln y
            return np.asarray((np.exp(-height) if self.variables.log_y else 1.0) / np.sqrt(weight))
        return np.asarray(self.estimate.residual_sd / np.sqrt(weight))

    def _outside(self, along: Array) -> Array:
        least, most = self.x_range
        return (along < least - ROUNDING * abs(least)) | (along > most + ROUNDING * abs(most))
