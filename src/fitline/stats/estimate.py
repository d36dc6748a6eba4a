"""A line and how well it is known. Each figure is a float, or an array with one for each of many lines."""

import math
from typing import NamedTuple

import numpy as np

from fitline.moments.best_lines import BestLines
from fitline.moments.line import Line
from fitline.moments.source import Array, Floats
from fitline.moments.twin import two_sum
from fitline.moments.values import Unit
from fitline.stats.distributions import critical_value, two_sided_p

WITHOUT_ERRORS = ("slope_from", "slope_to", "intercept_from", "intercept_to", "own_p")


class Estimate(NamedTuple):
    """A line and its errors; NaN where undefined. If logarithms were taken, it is the line in those."""

    intercept: Floats = math.nan
    slope: Floats = math.nan
    anchor_x: Floats = 0.0  # a point of the line near the data; see Line
    anchor_y: Floats = math.nan
    centre: Floats = 0.0  # the mean of x (or the fixed point's), less anchor_x
    centre_se: Floats = math.nan  # of the line's height there
    slope_se: Floats = math.nan
    correlation: Floats = 0.0  # between that height and the slope
    df: Floats = math.nan  # of the t distribution behind the intervals; infinite for the normal
    residual_sd: Floats = math.nan  # of a row whose weight is 1
    r_squared: Floats = math.nan
    cost: Floats = math.nan
    classical_slope_se: Floats = math.nan  # the textbook's, whatever the estimators
    estimators: Floats = 0  # of the errors: a sum of the flags in covariance/names.py
    rho: Floats = math.nan  # the correlation of each error with the one before, if they allow for it
    cluster_count: Floats = 0  # if they are clustered
    scatter_df: Floats = math.nan  # behind a row's SD, if that is better known than the slope's error
    shared: Floats = 0.0  # the share of a row's variance that is common to all the rows at its x
    # If the spread is unequal, a row's SD at d from the centre is max(spread + slope·d + bend·|d|, floor).
    spread: Floats = math.nan
    spread_slope: Floats = math.nan
    spread_bend: Floats = math.nan
    spread_floor: Floats = math.nan
    spread_centre: Floats = 0.0  # where d is measured from, less the centre
    # From a method that has no standard errors: its intervals, at the level that it was given, and its p.
    slope_from: Floats = math.nan
    slope_to: Floats = math.nan
    intercept_from: Floats = math.nan
    intercept_to: Floats = math.nan
    own_p: Floats = math.nan

    @classmethod
    def of(cls, line: Line, **figures: Floats) -> "Estimate":
        return cls(line.intercept, line.slope, *line.origin, **figures)

    def line(self, x_unit: Unit = None) -> Line:
        return Line(self.intercept, self.slope, (self.anchor_x, self.anchor_y), x_unit)

    def moved(self, x: Floats, y: Floats) -> "Estimate":
        """The same line, where the rows have had this point added."""
        if not (np.any(x) or np.any(y)):
            return self
        anchor_x, lost = two_sum(self.anchor_x, x)
        anchor_y = self.anchor_y - self.slope * lost + y
        intercept = (self.anchor_y - self.slope * self.anchor_x) + (y - self.slope * x)
        return self._replace(
            intercept=intercept, anchor_x=anchor_x, anchor_y=anchor_y, centre=self.centre + lost
        )

    @np.errstate(all="ignore")
    def anchored_off_the_rows(self, sd_x: Floats) -> "Estimate":
        """The same line with its anchor moved off a row of the data, which a saved model must not hold."""
        near_zero = abs(self.anchor_x) < 4 * sd_x
        anchor_x = np.where(near_zero, 0.0, self.anchor_x + sd_x)
        step = anchor_x - self.anchor_x
        anchor_y = np.where(near_zero, self.intercept, self.anchor_y + self.slope * step)
        return self._replace(anchor_x=anchor_x, anchor_y=anchor_y, centre=self.centre - step)

    @np.errstate(all="ignore")
    def height_se(self, x_from_anchor: Floats) -> Floats:
        """The standard error of the line's height."""
        return self._sd_of_sum(self.centre_se, self.slope_se * (x_from_anchor - self.centre))

    @np.errstate(all="ignore")
    def delta_method_se(self, by_intercept: Floats, by_slope: Floats) -> Floats:
        """The standard error of a function of the line that has these two derivatives."""
        about_centre = by_slope - by_intercept * (self.anchor_x + self.centre)
        return self._sd_of_sum(by_intercept * self.centre_se, about_centre * self.slope_se)

    def _sd_of_sum(self, lift: Floats, tilt: Floats) -> Floats:
        """Of two errors: one from the height at the centre, and one from the slope."""
        return np.hypot(lift + self.correlation * tilt, (1 - self.correlation**2) ** 0.5 * tilt)

    def sd_at(self, x_from_anchor: Floats) -> Floats:
        """For one line: the SD of a row whose weight is 1."""
        if math.isnan(self.spread):
            return self.residual_sd
        d = x_from_anchor - self.centre - self.spread_centre
        return np.maximum(self.spread + self.spread_slope * d + self.spread_bend * abs(d), self.spread_floor)

    @np.errstate(all="ignore")
    def interval(self, value: Floats, se: Floats, level: float) -> Array:
        """The confidence interval of a value, with its two ends along a last axis."""
        half_width = critical_value(level, self.df) * se
        return np.array([value - half_width, value + half_width]).T

    @property
    @np.errstate(all="ignore")
    def slope_p(self) -> Floats:
        """The two-sided p-value against a slope of 0."""
        return two_sided_p(np.divide(self.slope, self.slope_se), self.df)


@np.errstate(all="ignore")
def least_squares(best: BestLines, *, known_errors: bool = False) -> Estimate:
    """The textbook's figures. With `known_errors` the weights are 1/σ² outright, and s is not needed."""
    df = best.rows - float(best.parameters)
    mean_se = best.scatter / np.sqrt(df)  # s/√Σw
    residual_sd = mean_se * best.root_weight
    if known_errors:
        mean_se, df = 1 / best.root_weight, df + math.inf
    anchored = best.pinned | (abs(best.mean_x) >= 4 * best.sd_x)  # nearer to 0, the intercept will do
    anchor_x = best.mean_x * anchored + 0.0
    height = best.mean_y + (best.mean_y_low - best.slope * best.mean_x_low)
    slope_se = mean_se / best.sd_x
    return Estimate(
        intercept=best.intercept,
        slope=best.slope,
        anchor_x=anchor_x,
        anchor_y=np.where(anchored, height, best.intercept)[()],
        centre=(best.mean_x - anchor_x) + best.mean_x_low,
        centre_se=0.0 if best.pinned else mean_se,
        slope_se=slope_se,
        classical_slope_se=slope_se,
        df=df,
        residual_sd=residual_sd,
        r_squared=best.r_squared,
        cost=best.cost,
    )
