"""What a way to fit a line is given, and what it must give back."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fitline.exceptions import DataError
from fitline.moments.best_lines import BestLines
from fitline.moments.powers import Powers
from fitline.moments.source import Array, Floats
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
from fitline.text import Audience

if TYPE_CHECKING:
    from fitline.methods.model import Model


class Settings(NamedTuple):
    through: tuple[float, float] | None = None  # in the data's own units
    errors: str = "auto"
    level: float = 0.95
    own: Mapping[str, float] = {}  # the method's own options


class Solution(NamedTuple):
    """One line; or all the lines of a table, and then each value is an array."""

    estimate: Estimate
    extras: Mapping[str, Any] = {}  # more keys for the result, saved with it: numbers, or what JSON can hold
    problem: Any = None  # why there is no line


@dataclass(frozen=True)
class Task:
    """A table of lines to fit."""

    variables: Variables
    settings: Settings
    best: BestLines  # what the moments say
    x_range: tuple[Array, Array]
    rows: Rows
    predicts: bool = True  # if these lines never will, they need no model of the spread
    sharing: Sharing | None = None  # if these are cells, which share their lines' slopes
    powers: Powers | None = field(default=None, kw_only=True)  # to use in place of a second pass
    clusters: Clusters | None = None  # if the user named them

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
        """That of the rows; or where cells share a slope, that of each line's first cell."""
        return rows_of(self.rows.origin, self.sharing.starts) if self.sharing else self.rows.origin

    @cached_property
    @np.errstate(all="ignore")
    def residuals(self) -> Residuals:
        """About the least-squares lines."""
        scale = Standardiser.of(self.best, self.x_range, self.rows.origin)
        can_be_read = not self.rows.only_sampled
        known = known_sums(self.powers, self.best, can_be_read=can_be_read) if self.powers else None
        return Residuals(self.rows, self.best, scale, self.is_time, can_be_read=can_be_read, known_sums=known)

    @cached_property
    def parallel(self) -> ParallelResiduals:
        """Where cells share their lines' slopes."""
        assert self.sharing is not None
        return ParallelResiduals(self.rows, self.rows.origin, self.sharing, self.x_range, self.is_time)

    @property
    def adjusted(self) -> Residuals:
        """About the least-squares lines, or the slopes that cells share with their intercepts taken out."""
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


class Method(ABC):
    """Reports, figures, the model file and the command's choices know a method only by what it says here."""

    title: str  # begins a sentence: "<title>, on 50 rows."
    line_name = "fitted line"  # in a figure's key
    height_name = "mean"  # what the line gives of y at each x
    needs_rows = True  # and not only their moments
    by_passes = False  # which it only sums, so that they may stay on a cluster
    # Of "weights", "sigma", "sigma_x", "through", "within", "season" and "cluster". Any other is refused.
    accepts: Collection[str] = ()
    options: Mapping[str, float] = {}  # numbers that only it takes, with their defaults
    errors: Collection[str] = ()  # the standard errors that it offers besides "auto" and "classical"
    default_errors = "auto"  # what "auto" stands for
    score_name = "residuals"  # what the estimators of its errors are applied to
    needs: Mapping[str, str] = {}  # options that it cannot do without, and what to say if one is missing
    refusals: Mapping[str, str] = {}  # for an option that it does not accept, why not
    extras: Mapping[str, Any] = {}  # the keys that it may add, with the value of each in any other result
    scatter_name: str | None = "Residual SD"  # None if it has none, and so no interval for a new point
    has_r_squared = False  # and Cook's distance, which also belong to least squares
    errs_in_x = False  # it takes x to have errors too, so leverage and a new point's scatter are unknown
    compares = False  # two ways of measuring one thing, so its line is held against y = x
    has_standard_errors = True  # or else its estimates hold their own intervals and p, at one level
    most_rows = math.inf  # of one line, if it must hold them all in memory
    clip = math.inf  # a residual beyond so many SDs pulls on the line no harder
    resists_outliers = False  # in y, so that the checks need not name them
    resists_leverage = False  # and those far out in x too
    allows_any_spread = False  # even its ordinary errors hold under unequal spread

    def __init__(self, keyword: str, name: str) -> None:
        self.keyword, self.name = keyword, name

    def require(self, option: str, value: float) -> None:  # noqa: B027
        """Refuse a value that one of its `options` cannot have."""

    def given(self, own: Mapping[str, float]) -> "Method":
        """Itself, or a copy whose names say what its `options` are."""
        return self

    def require_room(self, rows: Array) -> None:
        """Refuse lines of so many rows, before any is gathered."""
        if (most := rows.max(initial=0)) > self.most_rows:
            raise DataError(
                f"{self.title} holds a line's rows in memory, so it takes at most {self.most_rows:,}, but "
                f"there are {most:,}. Fit fewer (--where or --by), or use least squares, which has no limit."
            )

    @abstractmethod
    def solve(self, task: Task) -> Solution:
        """Every line of the table. `task.each_line` serves a method that takes them one by one."""

    def solve_shared(self, cells: Task, sharing: Sharing) -> tuple[Solution, Estimate]:
        """If it accepts "within": each line through its mean, and each cell's parallel one.

        `cells` is the task of fitting each cell alone.
        """
        raise NotImplementedError

    def to_check(self, task: Task, estimate: Estimate) -> Residuals:
        """What the checks are to judge."""
        return task.adjusted

    def for_a_paper(self, settings: Settings) -> str:
        """Its name in a paper's methods, to follow "A straight line was fitted by"."""
        return self.title

    def errors_for_a_paper(self, settings: Settings, variables: Variables) -> str:
        """A sentence for a paper's methods, on how its ordinary errors are found."""
        return ""

    def selects_errors(self, settings: Settings, variables: Variables) -> bool:
        """Whether the rule selects the estimator from the residuals."""
        asked = self.default_errors if settings.errors == "auto" else settings.errors
        return bool(self.errors) and asked == "auto" and variables.weighting != "sigma"

    def notes(self, model: "Model", place: Callable[[int], str]) -> Sequence[str | Callable[[Audience], str]]:
        """Sentences for the report of one line. `place` says where a row is.

        One that names an option is a function of the audience.
        """
        return []

    def cells(self, model: "Model") -> dict[str, str]:
        """More columns for the report of groups, by their headings."""
        return {}

    def row_weights(self, sizes: Array, sd: Floats) -> Array:
        """The share of its weight that a row keeps, where √w·|residual| is of this size."""
        if self.clip == math.inf:
            return np.ones_like(sizes)
        limit = self.clip * sd
        return np.asarray(np.divide(limit, sizes, out=np.ones_like(sizes), where=sizes > limit))
