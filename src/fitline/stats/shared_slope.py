"""One slope for several groups of rows, each with an intercept of its own: their centred moments add.

Such a group is a stratum. Strata that share a slope make a line of the table, and stand side by side.
"""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from fitline.moments.best_lines import BestLines
from fitline.moments.source import Array, Floats
from fitline.moments.twin import two_sum
from fitline.stats.distributions import f_test_p
from fitline.stats.records import entries_of, rows_of
from fitline.stats.residuals import ResidualSums, Standardiser
from fitline.stats.rows import Altered, Origin, Readable, Used
from fitline.stats.second_pass import Residuals

TESTS = "equal_intercepts_p", "equal_slopes_p"  # the keys that `Sharing.tests` gives


class Sharing:
    """The shared slopes. `strata` are the strata's own least-squares lines, and `owners` the line of each."""

    @np.errstate(all="ignore")
    def __init__(self, strata: BestLines, owners: Array) -> None:
        self.own, self.owners = strata, owners
        self.starts = np.flatnonzero(np.diff(owners, prepend=-1))
        filled, varies = strata.rows > 0, strata.sd_x > 0
        self.rows, self.count, self.slopes = (self.total(each * 1) for each in (strata.rows, filled, varies))
        self.df = self.rows - self.count - 1.0

        self.root_weight = self._length(strata.root_weight)
        share = (strata.root_weight / self.root_weight[owners]) ** 2  # of its line's weight
        spans = np.sqrt(share) * np.where(varies, strata.sd_x, 0)
        self.sd_x = self._length(spans)  # within the strata
        self.weight_shares, self.slope_shares = share, np.nan_to_num((spans / self.sd_x[owners]) ** 2)
        self.slope, slope_low, tilts = self._mean(strata.slope, strata.slope_low, self.slope_shares)
        self.slope = np.where(self.sd_x > 0, self.slope, math.nan)
        # Each is a root mean square: about the strata's own lines, and between those and the shared ones.
        self.apart = self._length(np.sqrt(share) * np.where(varies, strata.scatter, strata.sd_y))
        self.tilted = self._length(spans * tilts)
        self.scatter = np.where(self.df > 0, np.hypot(self.apart, self.tilted), 0)

        mean_x, mean_x_low, self.across = self._mean(strata.mean_x, strata.mean_x_low, share)
        mean_y, mean_y_low, up = self._mean(strata.mean_y, strata.mean_y_low, share)
        self.lifts = up - self.slope[owners] * self.across  # of each stratum's line, above the mean line
        sd_x = np.hypot(self.sd_x, self._length(np.sqrt(share) * self.across))
        sd_y = self._length(np.sqrt(share) * np.hypot(strata.sd_y, up))
        # One line for all the rows would tilt towards the lifts.
        tilt = self.total(np.nan_to_num(share * self.lifts * self.across / sd_x[owners] ** 2))
        self.lifted = np.hypot(
            self._length(np.sqrt(share) * (self.lifts - tilt[owners] * self.across)), tilt * self.sd_x
        )
        figures = self.slope, slope_low, mean_y - self.slope * mean_x, self.scatter, self.scatter**2 / 2
        self.mean_lines = BestLines(  # through the mean of all the rows
            self.root_weight,
            *(mean_x, mean_x_low, mean_y, mean_y_low, sd_x, np.hypot(self.scatter, self.slope * sd_x)),
            *figures,
            1 - (self.scatter / sd_y) ** 2,
            self.rows,
            False,
        )

    def total(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts)

    def range_of(self, strata: tuple[Array, Array]) -> tuple[Array, Array]:
        return np.fmin.reduceat(strata[0], self.starts), np.fmax.reduceat(strata[1], self.starts)

    @property
    @np.errstate(all="ignore")
    def lines(self) -> BestLines:
        """The mean lines, with figures from which the textbook's formulas give the shared slope's errors."""
        return self.mean_lines._replace(sd_x=self.sd_x, rows=self.df + 2)

    @cached_property
    @np.errstate(all="ignore")
    def strata(self) -> BestLines:
        """Each stratum's parallel line, with figures from which the textbook's formulas give its errors."""
        line, own = rows_of(self.lines, self.owners), self.own
        times = line.root_weight / own.root_weight
        kept = "root_weight", "mean_x", "mean_x_low", "mean_y", "mean_y_low"
        return line._replace(
            **{name: getattr(own, name) for name in kept},
            sd_x=line.sd_x * times,
            scatter=line.scatter * times,
            intercept=own.mean_y - line.slope * own.mean_x,
        )

    @np.errstate(all="ignore")
    def tests(self, *, known_errors: bool) -> dict[str, Array]:
        """The textbook's F tests, or χ² with known errors."""

        def p(effect: Array, df: Array, noise: Array, noise_df: Array) -> Array:
            scale = self.root_weight if known_errors else np.sqrt(noise_df) / noise
            noise_df = noise_df + math.inf if known_errors else noise_df
            return np.where(df > 0, f_test_p((effect * scale) ** 2 / df, df, noise_df), math.nan)

        df_apart = self.rows - self.slopes - (0 if self.own.pinned else self.count)
        return {
            "equal_intercepts_p": p(self.lifted, self.count - 1, self.scatter, self.df),
            "equal_slopes_p": p(self.tilted, self.slopes - 1, self.apart, df_apart),
        }

    def _length(self, values: Array) -> Array:
        """√Σ values², even where the squares are beyond a float."""
        values = np.nan_to_num(abs(values))
        most = np.maximum.reduceat(values, self.starts)
        return np.asarray(most * np.sqrt(self.total(np.nan_to_num(values / most[self.owners]) ** 2)))

    def _mean(self, high: Array, low: Array, shares: Array) -> tuple[Array, Array, Array]:
        """Each line's mean as two floats, and how far each stratum lies from it."""
        counts = np.nan_to_num(shares) > 0
        first = np.fmin.reduceat(np.where(counts, high, math.nan), self.starts)
        offsets = np.where(counts, (high - first[self.owners]) + low, 0)
        mean = self.total(np.where(counts, shares * offsets, 0))
        return *two_sum(first, mean), offsets - mean[self.owners]


@dataclass(frozen=True, eq=False)
class ParallelResiduals:
    """The residuals about the parallel lines. `is_time` is by line, and the other fields by stratum."""

    rows: Readable
    origin: Origin
    sharing: Sharing
    x_range: tuple[Array, Array]
    is_time: Array
    sorted_by_y: Array | None = None  # of the strata, as in Residuals

    @cached_property
    @np.errstate(all="ignore")
    def strata(self) -> Residuals:
        """The residuals with each stratum as a line, in units of the shared residual SD."""
        sharing = self.sharing
        scale = Standardiser.of(sharing.strata, self.x_range, self.origin)
        best = sharing.strata._replace(rows=sharing.own.rows)
        return Residuals(self.rows, best, scale, self.is_time[sharing.owners], sorted_by_y=self.sorted_by_y)

    @cached_property
    @np.errstate(all="ignore")
    def across(self) -> Residuals:
        """The residuals of each line's strata together, measured from the origin of its first stratum."""
        sharing, origin = self.sharing, rows_of(self.origin, self.sharing.starts)
        first = rows_of(origin, sharing.owners)
        shift = partial(_shifted, self.origin.x - first.x, (self.origin.y - first.y) - sharing.lifts)
        rows = Altered(self.rows, shift, len(sharing.starts), owners=sharing.owners)
        scale = Standardiser.of(sharing.mean_lines, sharing.range_of(self.x_range), origin)
        scale = scale._replace(per_unit=np.sqrt(sharing.df) / (sharing.scatter * sharing.root_weight))
        return Residuals(rows, sharing.mean_lines, scale, self.is_time, intercepts=sharing.count - 1)

    @property
    def strata_overlap(self) -> Array:
        """Whether each line's strata take turns along x, and do not merely follow one another."""
        least, most = self.sharing.range_of(self.x_range)
        spans = np.maximum(self.x_range[1] - self.x_range[0], 0)
        return np.asarray(self.sharing.total(spans) > most - least)

    @cached_property
    def has_residuals(self) -> Array:
        above_rounding = self.strata.scale.above_rounding(self.strata.best)
        return np.asarray((self.sharing.total(above_rounding * 1) > 0) & (self.sharing.df > 1))

    @cached_property
    @np.errstate(all="ignore")
    def pooled(self) -> ResidualSums:
        """The sums of each line's strata, for its spread. Each x is measured from the mean of its stratum."""
        sharing, s = self.sharing, self.strata.sums

        def total(values: Array) -> Array:
            return sharing.total(np.where(s.rows > 0, values, 0).T).T

        times = 1 / np.sqrt(sharing.weight_shares)  # a stratum's z and v are in units of its own weight
        powers = {"z": 1, "z2": 2, "z4": 4, "e2_z": 1, "e2_z2": 2, "u2": -2, "u2_z": -1}
        pooled = ResidualSums._make(
            total(getattr(s, name) * times ** powers.get(name, 0)) for name in s._fields
        )
        return pooled._replace(hc3_df=3 * total(s.u2 + s.u2_z2) ** 2 / pooled.cook2)


def _shifted(across: Floats, up: Array, rows: Used) -> Used:
    return rows._replace(x=rows.x + entries_of(across, rows.lines), y=rows.y + up[rows.lines])
