"""What a method is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from fitline.moments.best_lines import BestLines
from fitline.moments.powers import Powers
from fitline.moments.source import Array, Floats, Label
from fitline.moments.table import MomentTable
from fitline.stats.clusters import Clusters
from fitline.stats.covariance.cluster import Clustered, cr2
from fitline.stats.covariance.thresholds import CALENDAR_YEARS
from fitline.stats.estimate import Estimate
from fitline.stats.first_pass import known_sums
from fitline.stats.records import column_of, row_of, rows_of, stacked
from fitline.stats.residuals import Standardiser
from fitline.stats.rows import LineRows, Origin, Rows
from fitline.stats.second_pass import Residuals
from fitline.stats.shared_slope import ParallelResiduals, Sharing
from fitline.stats.variables import Variables


class Solution(NamedTuple):
    """One line; or all the lines of a table, and then each value is an array."""

    estimate: Estimate
    extras: Mapping[str, Any] = {}  # more keys for the result, saved with it: numbers, or what JSON can hold
    problem: Any = None  # why there is no line


class TableRows(Rows, Protocol):
    """The rows of a table of lines, with what the first pass found: of files or arrays, or a grid's cells."""

    @property
    def variables(self) -> Variables: ...
    @property
    def moments(self) -> MomentTable: ...
    @property
    def labels(self) -> Sequence[Label] | None: ...
    @property
    def powers(self) -> Powers | None:
        """To use in place of a second pass."""

    @property
    def clusters(self) -> Clusters | None:
        """If the user named them."""


@dataclass(frozen=True)
class Task:
    """A table of lines to fit."""

    rows: TableRows
    best: BestLines  # what the moments say
    errors: str
    level: float
    predicts: bool = True  # if these lines never will, they need no model of the spread
    sharing: Sharing | None = None  # if these are strata, which share their lines' slopes

    @property
    def variables(self) -> Variables:
        return self.rows.variables

    @property
    def x_range(self) -> tuple[Array, Array]:
        return self.rows.moments.x_range

    @cached_property
    def clusters(self) -> Clusters | None:
        return self.rows.clusters

    @cached_property
    def clustered(self) -> Clustered:
        """The errors of the least-squares lines."""
        assert self.clusters is not None
        return cr2(self.clusters.pieces, self.sharing or self.best)

    @property
    def links_lines(self) -> bool:
        """Whether a cluster has rows in two lines, which are then not independent."""
        owners = self.sharing.owners if self.sharing else np.arange(len(self.best.rows))
        return self.clusters is not None and self.clusters.span(owners)

    @cached_property
    def is_time(self) -> Array:
        """Whether each line's x is dates, durations or calendar years."""
        x, (first, last) = self.variables.x, CALENDAR_YEARS
        least, most = self.sharing.range_of(self.x_range) if self.sharing else self.x_range
        return np.asarray(bool(x.unit or x.per) | ((not x.log) & (least >= first) & (most <= last)))

    @cached_property
    def line_origin(self) -> Origin:
        """That of the rows; or where strata share a slope, that of each line's first stratum."""
        return rows_of(self.rows.origin, self.sharing.starts) if self.sharing else self.rows.origin

    @cached_property
    def residuals(self) -> Residuals:
        """About the least-squares lines."""
        scale = Standardiser.of(self.best, self.x_range, self.rows.origin)
        can_be_read = not self.rows.only_sampled
        powers = self.rows.powers
        known = known_sums(powers, self.best, can_be_read=can_be_read) if powers else None
        return Residuals(self.rows, self.best, scale, self.is_time, can_be_read=can_be_read, known_sums=known)

    @cached_property
    def parallel(self) -> ParallelResiduals:
        """Where strata share their lines' slopes."""
        assert self.sharing is not None
        return ParallelResiduals(self.rows, self.rows.origin, self.sharing, self.x_range, self.is_time)

    @property
    def adjusted(self) -> Residuals:
        """About the least-squares lines, or the slopes that strata share with their intercepts taken out."""
        return self.parallel.across if self.sharing else self.residuals

    @np.errstate(all="ignore")
    def standardiser_for(self, lines: Estimate, unit: Floats) -> Standardiser:
        """For other lines than those, which are measured from the origin, with residuals in this unit."""
        scale = self.residuals.scale
        height = lines.anchor_y + lines.slope * (scale.mean_x - lines.anchor_x)
        return scale._replace(height=height, slope=lines.slope, per_unit=1 / unit)

    def each_line(self, solve: Callable[[LineRows], Solution], extras: Mapping[str, Any]) -> Solution:
        """Solve from the rows, one line at a time. `extras` are those of a line that has no solution."""
        found = self.each_line_from_origin(solve, extras)
        return found._replace(estimate=found.estimate.moved(*self.rows.origin))

    def each_line_from_origin(
        self, solve: Callable[[LineRows], Solution], extras: Mapping[str, Any]
    ) -> Solution:
        """The same, with the lines measured as the rows are, so that their residuals keep every digit."""
        too_steep = "The slope is too large for a float. Change the units of x or y."
        found = [Solution(Estimate(), extras, too_steep)] * len(self.best.rows)
        for line, parts in self.rows.each(np.flatnonzero(np.isfinite(self.best.slope))):
            given = row_of(self.rows.origin, line)
            rows = LineRows.of(parts, row_of(self.best, line), given)
            solution = solve(rows)
            estimate = solution.estimate.moved(rows.origin.x - given.x, rows.origin.y - given.y)
            found[line] = solution._replace(estimate=estimate)
        estimates, own, problems = zip(*found, strict=True)
        columns = {name: column_of([each[name] for each in own]) for name in extras}
        return Solution(stacked(estimates), columns, column_of(problems))
