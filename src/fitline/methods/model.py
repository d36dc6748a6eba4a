"""Fitted lines, with all that reports, predictions and the model file need of them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from fitline.methods.method import Method, Settings
from fitline.moments.exact import ROUNDING
from fitline.moments.line import Line
from fitline.moments.source import Array, Floats, Label
from fitline.moments.values import offsets
from fitline.stats.back_transform import back_transform
from fitline.stats.covariance.names import errors_named
from fitline.stats.dilution import Pooled, Readings, pooled
from fitline.stats.distributions import critical_value, f_test_p, two_sided_p
from fitline.stats.estimate import Estimate
from fitline.stats.prediction import Forecast, Inversion, forecast, inversion
from fitline.stats.records import column_of, entries_of, entry_of, row_of, rows_of, stacked
from fitline.stats.variables import Variables
from fitline.text import Audience


@dataclass(frozen=True, eq=False)
class _Fitted:
    """Each figure is a value for one line, and an array for many. An interval adds a last axis of two."""

    variables: Variables
    settings: Settings
    method: Method
    estimate: Estimate
    x_range: tuple[Floats, Floats]  # in the line's own terms
    rows: Any
    skipped: Any
    extras: Mapping[str, Any] = field(default_factory=dict)  # the method's own figures
    problem: Any = None  # why there is no line; its figures are then NaN
    # Where a slope is shared: a table of parallel lines, and where each line's own begin and end in it.
    cells: "Models | None" = field(default=None, kw_only=True)
    cell_range: tuple[Any, Any] = field(default=(0, 0), kw_only=True)
    calibration: Any = field(default=None, kw_only=True)  # each line's Calibration, if that was asked for

    @property
    def parameters(self) -> Any:
        if self.cells is None:
            return 2 if self.settings.through is None else 1
        first, end = self.cell_range
        filled = np.append(0, np.cumsum(self.cells.rows > 0))
        return filled[end] - filled[first] + 1

    def near(self, *, of_y: bool) -> float:
        """An x amid the data, or a y."""
        x = np.nan_to_num(self.x_range[0]) / 2 + np.nan_to_num(self.x_range[1]) / 2
        with np.errstate(all="ignore"):
            values = (
                self.estimate.anchor_y + self.estimate.slope * (x - self.estimate.anchor_x) if of_y else x
            )
        return float(np.ravel(values)[np.argmax(self.rows)])

    @property
    def intercept_se(self) -> Floats:
        """Undefined where the intercept was fixed, not estimated."""
        se = self.estimate.height_se(-self.estimate.anchor_x)
        return (
            se if self.settings.through is None else np.where(self.estimate.anchor_x == 0, math.nan, se)[()]
        )

    @property
    def intercept_ci(self) -> Array:
        if not self.method.has_standard_errors:
            return self._between(self.estimate.intercept_from, self.estimate.intercept_to)
        return self.interval(self.estimate.intercept, self.intercept_se)

    @property
    def slope_ci(self) -> Array:
        if not self.method.has_standard_errors:
            return self._between(self.estimate.slope_from, self.estimate.slope_to)
        return self.interval(self.estimate.slope, self.estimate.slope_se)

    @property
    def slope_p(self) -> Floats:
        return self.estimate.slope_p if self.method.has_standard_errors else self.estimate.own_p

    @property
    def slope_doubt(self) -> Floats:
        """The slope's standard error; or else the one that would give an interval as wide as its own."""
        if self.method.has_standard_errors:
            return self.estimate.slope_se
        width = self.estimate.slope_to - self.estimate.slope_from
        return width / (2 * critical_value(self.settings.level, self.estimate.df))

    @property
    @np.errstate(all="ignore")
    def intercept_p(self) -> Floats:
        """Two-sided, against an intercept of 0."""
        return two_sided_p(np.divide(self.estimate.intercept, self.intercept_se), self.estimate.df)

    @property
    def errors(self) -> Any:
        """Which were used."""
        return errors_named(self.estimate.estimators)

    @property
    def clusters(self) -> Any:
        """How many the errors rest on; undefined if they are not clustered."""
        count = np.nan_to_num(self.estimate.cluster_count).astype(int)
        return np.where(count > 0, count.astype(object), np.array(None))[()] if count.any() else math.nan

    @property
    def r_squared_kind(self) -> str:
        return "centred" if self.settings.through is None else "uncentred"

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
        return self.estimate.interval(value, se, self.settings.level)

    def _between(self, low: Floats, high: Floats) -> Array:
        return np.stack(np.broadcast_arrays(low, high, self.rows)[:2], -1)


@dataclass(frozen=True, eq=False)
class Model(_Fitted):
    """One line."""

    by_descent: bool = False  # so it has no intervals
    doubts: Callable[[Audience], list[str]] | None = None  # its checks' messages, for predictions to repeat

    @property
    def line(self) -> Line:
        return self.estimate.line(self.variables.x.unit)

    @cached_property
    def parallels(self) -> "Models":
        """Of a shared slope: the line of each value of `within`."""
        assert self.cells is not None
        own = np.arange(*self.cell_range)
        cells, variables = self.cells.take(own[self.cells.rows[own] > 0]), self.variables
        variables = variables._replace(
            group_name=variables.within, within=None, season=False, of_a_month=variables.season
        )
        return replace(cells, variables=variables, settings=self.settings)

    @property
    def _for_new_points(self) -> Estimate:
        """Where x has errors, the residuals' scatter is not that of a new y."""
        return self.estimate._replace(residual_sd=math.nan) if self.method.errs_in_x else self.estimate

    def forecast(self, x: Array, weight: Floats | None = None) -> Forecast:
        return forecast(self._for_new_points, self.variables, self.settings.level, x, weight)

    def inversion(
        self, y: Array, weight: Floats | None = None, replicates: Floats = 1, own_sd: Floats = math.nan
    ) -> Inversion:
        return inversion(
            self._for_new_points, self.variables, self.settings.level, y, weight, replicates, own_sd
        )

    def pooled(self, readings: Readings) -> Pooled:
        return pooled(self._for_new_points, self.variables, readings)

    def extrapolates(self, x: Array) -> Array:
        (least, most), x = self.x_range, offsets(x)
        return np.asarray((x < least - ROUNDING * abs(least)) | (x > most + ROUNDING * abs(most)))


@dataclass(frozen=True, eq=False)
class Models(_Fitted):
    """A table of lines. `models[i]` is a view of one."""

    labels: Sequence[Label] | None = None  # where the lines are groups

    @classmethod
    def of(cls, models: Sequence[Model], labels: Sequence[Label] | None = None) -> "Models":
        first = models[0]
        least, most, rows, skipped, problem = (
            column_of(column)
            for column in zip(*((*m.x_range, m.rows, m.skipped, m.problem) for m in models), strict=True)
        )
        estimate = stacked([model.estimate for model in models])
        extras = {name: column_of([model.extras[name] for model in models]) for name in first.extras}
        shared = first.variables, first.settings, first.method
        first_cell, end = np.array([model.cell_range for model in models]).T
        counts = (least, most), rows, skipped
        return cls(
            *shared,
            estimate,
            *counts,
            extras,
            problem,
            labels,
            cells=first.cells,
            cell_range=(first_cell, end),
            calibration=first.calibration and column_of([model.calibration for model in models]),
        )

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, line: int) -> Model:
        variables, *others = self._picked(entry_of, row_of, line)
        variables = variables.of_group(self.labels[line]) if self.labels else variables
        first, end = self.cell_range
        return Model(
            variables,
            *others,
            cells=self.cells,
            cell_range=(entry_of(first, line), entry_of(end, line)),
            calibration=entry_of(self.calibration, line),
        )

    def take(self, lines: Array) -> "Models":
        labels = None if self.labels is None else [self.labels[line] for line in lines]
        first, end = (entries_of(each, lines) for each in self.cell_range)
        picked = self._picked(entries_of, rows_of, lines)
        own: Any = {"labels": labels, "calibration": entries_of(self.calibration, lines)}
        return Models(*picked, cells=self.cells, cell_range=(first, end), **own)

    @property
    def with_lines(self) -> Array:
        """The positions of those that have a line."""
        return np.arange(len(self)) if self.problem is None else np.flatnonzero(np.equal(self.problem, None))  # type: ignore[call-overload]

    def _picked(
        self, pick: Callable[[Any, Any], Any], pick_all: Callable[[Any, Any], Any], which: Any
    ) -> tuple[Any, ...]:
        return (
            self.variables,
            self.settings,
            self.method,
            pick_all(self.estimate, which),
            (pick(self.x_range[0], which), pick(self.x_range[1], which)),
            pick(self.rows, which),
            pick(self.skipped, which),
            {name: pick(values, which) for name, values in self.extras.items()},
            pick(self.problem, which),
        )
