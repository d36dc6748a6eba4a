"""The table of fitted lines: plain columns, with all that reports, predictions and the model file need."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from fitline.methods.method import Method
from fitline.methods.spec import FitSpec
from fitline.moments.exact import ROUNDING
from fitline.moments.line import Line
from fitline.moments.source import Array, Floats, Label
from fitline.moments.values import offsets
from fitline.stats.back_transform import back_transform
from fitline.stats.dilution import Pooled, Readings, pooled
from fitline.stats.distributions import critical_value, f_test_p, two_sided_p
from fitline.stats.estimate import Estimate
from fitline.stats.part import ChosenPart
from fitline.stats.prediction import Forecast, Inversion, forecast, inversion
from fitline.stats.records import column_of, entries_of, entry_of, row_of, rows_of, stacked
from fitline.stats.segments.broken_line import BrokenLine
from fitline.stats.variables import Variables
from fitline.text import Audience


@dataclass(frozen=True, eq=False)
class LineTable:
    """Each column has an entry for each line, or is one value for all. An interval adds a last axis of two.

    `table[i]` is the same table for one line, with plain numbers in place of its columns.
    """

    variables: Variables
    spec: FitSpec
    estimate: Estimate
    x_range: tuple[Floats, Floats]  # in the line's own terms
    rows: Any
    skipped: Any
    extras: Mapping[str, Any] = field(default_factory=dict)  # the method's own keys
    problem: Any = None  # why there is no line; its figures are then NaN
    labels: Sequence[Label] | None = None  # where the lines are groups
    parallel_lines: "LineTable | None" = None  # where slopes are shared: a row for each stratum
    parent: Any = None  # in that table: the line whose slope each shares, in rising order
    calibration: Any = None  # each line's Calibration, if that was asked for
    part: ChosenPart | None = None  # where each line was fitted to only a part of its rows
    broken: Any = None  # each line's BrokenLine, if they bend; `estimate` is then the last segment
    by_descent: bool = False  # so it has no intervals
    doubts: Callable[[Audience], list[str]] | None = None  # what one line's checks say, for a prediction
    selection: Sequence[str] | None = None  # of a saved model: how its rows were chosen, if it recorded that

    @classmethod
    def of(cls, lines: Sequence["LineTable"], labels: Sequence[Label] | None = None) -> "LineTable":
        """Single lines as one table, without their parallel lines."""

        def column(value: Callable[[LineTable], Any]) -> Array:
            return column_of(list(map(value, lines)))

        first = lines[0]
        return cls(
            first.variables,
            first.spec,
            stacked([line.estimate for line in lines]),
            (column(lambda line: line.x_range[0]), column(lambda line: line.x_range[1])),
            column(lambda line: line.rows),
            column(lambda line: line.skipped),
            {name: column_of([line.extras[name] for line in lines]) for name in first.extras},
            column(lambda line: line.problem),
            labels,
            broken=first.broken and column(lambda line: line.broken),
            calibration=first.calibration and column(lambda line: line.calibration),
            part=first.part and stacked([line.part or ChosenPart() for line in lines]),
        )

    def as_many(self) -> "LineTable":
        """With columns, even if it is one line."""
        if not self.is_one_line:
            return self
        many = LineTable.of([self])
        estimate = many.estimate._replace(estimators=np.array([self.estimate.estimators]))
        return replace(many, estimate=estimate, parallel_lines=self.parallel_lines)

    def __len__(self) -> int:
        return int(np.size(self.rows))

    def __getitem__(self, line: int) -> "LineTable":
        one = self._picked(entry_of, row_of, line)
        if self.parallel_lines:
            own = slice(*np.searchsorted(self.parallel_lines.parent, [line, line + 1]))
            strata = self.parallel_lines.take(np.arange(own.start, own.stop))
            one = replace(one, parallel_lines=replace(strata, parent=np.zeros(len(strata), np.int64)))
        if self.labels is None:
            return one
        return replace(one, variables=self.variables.of_group(self.labels[line]))

    def take(self, lines: Array) -> "LineTable":
        """These lines, which are in rising order if they have parallel ones."""
        labels = None if self.labels is None else [self.labels[line] for line in lines]
        some = replace(self._picked(entries_of, rows_of, lines), labels=labels)
        if not self.parallel_lines:
            return some
        strata = self.parallel_lines.take(np.flatnonzero(np.isin(self.parallel_lines.parent, lines)))
        return replace(some, parallel_lines=replace(strata, parent=np.searchsorted(lines, strata.parent)))

    def _picked(self, pick: Callable[[Any, Any], Any], pick_all: Any, which: Any) -> "LineTable":
        return LineTable(
            self.variables,
            self.spec,
            pick_all(self.estimate, which),
            (pick(self.x_range[0], which), pick(self.x_range[1], which)),
            pick(self.rows, which),
            pick(self.skipped, which),
            {name: pick(values, which) for name, values in self.extras.items()},
            pick(self.problem, which),
            parent=pick(self.parent, which),
            broken=pick(self.broken, which),
            calibration=pick(self.calibration, which),
            part=self.part and pick_all(self.part, which),
            selection=self.selection,
        )

    @property
    def is_one_line(self) -> bool:
        return np.ndim(self.rows) == 0

    @property
    def method(self) -> Method:
        return self.spec.method

    @property
    def pinned(self) -> bool:
        """Whether the lines were made to pass through a point."""
        return self.spec.through is not None

    @property
    def with_lines(self) -> Array:
        """The positions of those that have a line."""
        return np.arange(len(self)) if self.problem is None else np.flatnonzero(np.equal(self.problem, None))  # type: ignore[call-overload]

    @property
    def parameters(self) -> Any:
        if self.parallel_lines is None:
            return 1 if self.pinned else 2
        intercepts = np.bincount(
            self.parallel_lines.parent[self.parallel_lines.rows > 0], minlength=len(self)
        )
        return intercepts.reshape(np.shape(self.rows))[()] + 1

    @property
    def whole_range(self) -> tuple[float, float]:
        """Of x, over all the lines."""
        return float(np.min(self.x_range[0])), float(np.max(self.x_range[1]))

    def near(self, *, of_y: bool) -> float:
        """An x amid the data, or a y."""
        x = np.nan_to_num(self.x_range[0]) / 2 + np.nan_to_num(self.x_range[1]) / 2
        with np.errstate(all="ignore"):
            y = self.estimate.anchor_y + self.estimate.slope * (x - self.estimate.anchor_x)
        return float(np.ravel(y if of_y else x)[np.argmax(self.rows)])

    @property
    def intercept_se(self) -> Floats:
        """Undefined where the intercept was fixed, not estimated."""
        se = self.estimate.height_se(-self.estimate.anchor_x)
        return se if not self.pinned else np.where(self.estimate.anchor_x == 0, math.nan, se)[()]

    @property
    def intercept_ci(self) -> Array:
        if not self.method.has_standard_errors:
            return self._between(self.estimate.intercept_from, self.estimate.intercept_to)
        return self.interval(self.estimate.intercept, self.intercept_se)

    @property
    def slope_ci(self) -> Array:
        if not self.method.has_standard_errors:
            return self._between(self.estimate.slope_from, self.estimate.slope_to)
        return self.method.slope_interval(self.estimate, self.spec.level)

    @property
    def slope_p(self) -> Floats:
        return self.method.slope_p(self.estimate)

    @property
    def slope_doubt(self) -> Floats:
        """The slope's standard error; or else the one that would give an interval as wide as its own."""
        if self.method.has_standard_errors:
            return self.estimate.slope_se
        width = self.estimate.slope_to - self.estimate.slope_from
        return width / (2 * critical_value(self.spec.level, self.estimate.df))

    @property
    @np.errstate(all="ignore")
    def intercept_p(self) -> Floats:
        """Two-sided, against an intercept of 0."""
        return two_sided_p(np.divide(self.estimate.intercept, self.intercept_se), self.estimate.df)

    @property
    def r_squared_kind(self) -> str:
        return "centred" if not self.pinned else "uncentred"

    @property
    @np.errstate(all="ignore")
    def chi_squared(self) -> Floats:
        """Σ(residual/σ)², where the errors are known."""
        sd = self.estimate.residual_sd * (1.0 if self.variables.weighting == "sigma" else math.nan)
        return sd * sd * (self.rows - self.parameters)

    @property
    @np.errstate(all="ignore")
    def chi_squared_p(self) -> Floats:
        df = np.maximum(self.rows - self.parameters, 1)
        return f_test_p(self.chi_squared / df, df, math.inf)

    @property
    def law(self) -> dict[str, Array]:
        pairs = (self.estimate.intercept, self.intercept_ci), (self.estimate.slope, self.slope_ci)
        intercept, slope = (np.concatenate([np.asarray(value)[..., None], ends], -1) for value, ends in pairs)
        return back_transform(self.variables, intercept, slope)

    def interval(self, value: Floats, se: Floats) -> Array:
        return self.estimate.interval(value, se, self.spec.level)

    def _between(self, low: Floats, high: Floats) -> Array:
        return np.stack(np.broadcast_arrays(low, high, self.rows)[:2], -1)

    # The rest is for one line.

    @property
    def line(self) -> Line:
        return self.estimate.line(self.variables.x.unit)

    @property
    def knots(self) -> Array:
        """Of a line that bends: its first x, its breaks, and its last x."""
        return np.array([self.x_range[0], *self.broken.breaks, self.x_range[1]])

    @cached_property
    def parallels(self) -> "LineTable":
        """Of a shared slope: the line of each value of `within` that has rows, as if those were groups."""
        assert self.parallel_lines is not None
        variables = self.variables._replace(
            group_name=self.variables.within, within=None, season=False, of_a_month=self.variables.season
        )
        filled = self.parallel_lines.take(np.flatnonzero(self.parallel_lines.rows))
        return replace(filled, variables=variables, spec=self.spec, selection=self.selection)

    @property
    def _for_new_points(self) -> Estimate:
        """Where x has errors, the residuals' scatter is not that of a new y."""
        return self.estimate._replace(residual_sd=math.nan) if self.method.errs_in_x else self.estimate

    def forecast(self, x: Array, weight: Floats | None = None) -> Forecast:
        if self.broken:
            return cast(BrokenLine, self.broken).forecast(self.variables, self.spec.level, x, weight)
        return forecast(self._for_new_points, self.variables, self.spec.level, x, weight)

    def inversion(
        self, y: Array, weight: Floats | None = None, replicates: Floats = 1, own_sd: Floats = math.nan
    ) -> Inversion:
        estimate, level = self._for_new_points, self.spec.level
        return inversion(estimate, self.variables, level, y, weight, replicates, own_sd, self.x_range)

    def pooled(self, readings: Readings) -> Pooled:
        return pooled(self._for_new_points, self.variables, readings)

    def extrapolates(self, x: Array) -> Array:
        (least, most), x = self.x_range, offsets(x)
        return np.asarray((x < least - ROUNDING * abs(least)) | (x > most + ROUNDING * abs(most)))
