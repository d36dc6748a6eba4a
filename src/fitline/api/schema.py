"""The one schema of a fit's keys. Each is an attribute of every result, and in its dict, frame and dataset.

To add a key, add it here. docs/library.md must then name it, and a test sees to that.
"""

import math
from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

import numpy as np

from fitline import methods
from fitline.api.keys import plain
from fitline.methods.line_table import LineTable
from fitline.methods.spec import FitSpec
from fitline.moments.source import Array
from fitline.moments.values import Unit, as_dates
from fitline.stats.covariance.names import errors_named
from fitline.stats.records import column_of
from fitline.stats.variables import Variables

T = TypeVar("T")
Count = TypeVar("Count")
Number = TypeVar("Number")
Interval = TypeVar("Interval")
Text = TypeVar("Text")


class Key(Generic[T]):
    """A figure of each line, and how a table gives it. A saved model gives every one."""

    def __init__(
        self,
        meaning: str,
        value: Callable[[LineTable], Any],
        applies: Callable[[Variables, FitSpec], bool] = lambda variables, spec: True,
    ) -> None:
        """Dicts and frames leave it out where it `applies` not."""
        self.__doc__, self.value, self.applies = meaning, value, applies

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, result: Any, owner: type | None = None) -> T:
        return cast(T, self if result is None else result._key(self.name))


class Setting(Generic[T]):
    """What all the lines of a result share."""

    def __init__(self, meaning: str, value: Callable[[Variables, FitSpec], T]) -> None:
        self.__doc__, self.value = meaning, value

    def __get__(self, result: Any, owner: type | None = None) -> T:
        return cast(T, self) if result is None else self.value(result._variables, result._spec)


def _outside_arrays(_variables: Variables, spec: FitSpec) -> bool:
    return spec.predicts


def _with_known_errors(variables: Variables, _spec: FitSpec) -> bool:
    return variables.weighting == "sigma"


def _with_calibration(_variables: Variables, spec: FitSpec) -> bool:
    return spec.calibration


def _calibration_key(name: str, meaning: str) -> Key[Any]:
    def of_one(calibration: Any) -> Any:
        found = getattr(calibration, name)
        if name == "levels":
            return [dict(zip(level._fields, map(plain, level), strict=True)) for level in found]
        return found

    def value(table: LineTable) -> Any:
        if isinstance(table.calibration, np.ndarray):
            return column_of(list(map(of_one, table.calibration)))
        return table.calibration and of_one(table.calibration)

    return Key(meaning, value, _with_calibration)


def _clusters(table: LineTable) -> Any:
    count = np.nan_to_num(table.estimate.cluster_count).astype(int)
    return np.where(count > 0, count.astype(object), np.array(None))[()] if count.any() else math.nan


def _through(variables: Variables, spec: FitSpec) -> list[Any] | None:
    if spec.through is None:
        return None
    values = zip(spec.through, variables[:2], strict=True)
    return [plain(as_dates(np.array([value])))[0] if axis.dated else value for value, axis in values]


def _chosen_by(keyword: str, spec: FitSpec) -> str | None:
    return spec.method.name if spec.method.keyword == keyword else None


class FitKeys(Generic[Count, Number, Interval, Text]):
    """One line gives numbers, with None for what is undefined. Many give arrays, with NaN."""

    rows: Key[Count] = Key("How many were used.", lambda t: t.rows)
    skipped: Key[Count] = Key("How many were left out as missing.", lambda t: t.skipped)
    intercept: Key[Number] = Key("θ0, the line's height at x = 0.", lambda t: t.estimate.intercept)
    slope: Key[Number] = Key("θ1, its rise for each unit of x.", lambda t: t.estimate.slope)
    intercept_se: Key[Number] = Key("The intercept's standard error.", lambda t: t.intercept_se)
    slope_se: Key[Number] = Key("The slope's standard error.", lambda t: t.estimate.slope_se)
    intercept_ci: Key[Interval] = Key("The intercept's interval.", lambda t: t.intercept_ci)
    slope_ci: Key[Interval] = Key("The slope's interval.", lambda t: t.slope_ci)
    slope_p: Key[Number] = Key("Two-sided, against a slope of 0.", lambda t: t.slope_p)
    residual_sd: Key[Number] = Key("The SD of a row whose weight is 1.", lambda t: t.estimate.residual_sd)
    r_squared: Key[Number] = Key(
        "The share of y's variance that is explained.", lambda t: t.estimate.r_squared
    )
    cost: Key[Number] = Key("J at this line.", lambda t: t.estimate.cost)
    problem: Key[Text] = Key("Why there is no line.", lambda t: t.problem, _outside_arrays)
    df: Key[Number] = Key("The degrees of freedom of the intervals.", lambda t: t.estimate.df)
    r_squared_kind: Key[Text] = Key("Uncentred through a point.", lambda t: t.r_squared_kind, _outside_arrays)
    intercept_p: Key[Number] = Key("Two-sided, against an intercept of 0.", lambda t: t.intercept_p)
    errors: Key[Text] = Key("The estimators that were used.", lambda t: errors_named(t.estimate.estimators))
    classical_slope_se: Key[Number] = Key("The textbook's error.", lambda t: t.estimate.classical_slope_se)
    rho: Key[Number] = Key("The serial correlation that was allowed for.", lambda t: t.estimate.rho)
    clusters: Key[Number] = Key("How many the errors rest on.", _clusters, _outside_arrays)
    chi_squared: Key[Number] = Key("Σ(residual/σ)².", lambda t: t.chi_squared, _with_known_errors)
    chi_squared_p: Key[Number] = Key(
        "Whether σ explains that.", lambda t: t.chi_squared_p, _with_known_errors
    )
    levels = _calibration_key("levels", "How well each standard is read back.")
    lack_of_fit_p = _calibration_key("lack_of_fit_p", "Whether the standards' means miss the line.")
    detection_limit = _calibration_key("detection_limit", "The least x that can be detected.")
    quantitation_limit = _calibration_key("quantitation_limit", "The least x that can be measured.")

    x_name = Setting[str]("The name of x.", lambda variables, _: variables.x.name)
    y_name = Setting[str]("The name of y.", lambda variables, _: variables.y.name)
    x_unit = Setting[Unit](
        '"day" for dates, and "second" for durations.', lambda variables, _: variables.x.unit
    )
    y_unit = Setting[Unit]("Likewise.", lambda variables, _: variables.y.unit)
    level = Setting[float]("Of every interval.", lambda _, spec: spec.level)
    through = Setting("The point that the line was made to pass through.", _through)
    log = Setting[str | None]("Which of x and y are in logarithms.", lambda variables, _: variables.log)
    within = Setting[str | None]("The column that has the intercepts.", lambda variables, _: variables.within)
    season = Setting[bool]("Whether that is the month.", lambda variables, _: variables.season)
    cluster = Setting[str | None]("The column of the clusters.", lambda variables, _: variables.cluster)
    weighting = Setting[str | None]("How rows were weighted.", lambda variables, _: variables.weighting)
    cost_function = Setting(
        "The value of `cost` that gave the line.", lambda _, spec: _chosen_by("cost", spec)
    )
    method = Setting("The value of `method` that gave the line.", lambda _, spec: _chosen_by("method", spec))

    _variables: Variables
    _spec: FitSpec
    _key: Callable[[str], Any]  # in the result's own form

    def __getattr__(self, name: str) -> Any:
        """A method's own options and keys. Those of another method have their usual values."""
        if name in methods.own_options():
            return self._spec.method.values.get(name)
        if not name.startswith("_") and any(name in method.extras for method in methods.every_class()):
            return self._key(name)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def _settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in [*SETTINGS, *methods.own_options()]}


KEYS = {name: key for name, key in vars(FitKeys).items() if isinstance(key, Key)}
CALIBRATION_KEYS = [name for name, key in KEYS.items() if key.applies is _with_calibration]
SETTINGS = [name for name, setting in vars(FitKeys).items() if isinstance(setting, Setting)]


def key_names(variables: Variables, spec: FitSpec) -> list[str]:
    """Those of the schema that apply, in its order."""
    return [name for name, key in KEYS.items() if key.applies(variables, spec)]


def value_of(table: LineTable, name: str) -> Any:
    """A key of the schema or of a method. It may be one value for all the lines."""
    if name in KEYS:
        return KEYS[name].value(table)
    if name in table.extras:
        return table.extras[name]
    return next(method.extras[name] for method in methods.every_class() if name in method.extras)


def column(table: LineTable, name: str) -> Array:
    """The same with an entry for each line, and NaN where a single line would have None."""
    values = value_of(table, name)
    if isinstance(values, list):
        return column_of([values] * len(table))
    if np.ndim(values) == 0:
        return np.full(len(table), values, object if values is None or isinstance(values, str) else None)
    if values.dtype.kind == "f" and np.isinf(values).any():
        return np.where(np.isinf(values), math.nan, values)
    return np.asarray(values)


def is_list(spec: FitSpec, name: str) -> bool:
    """Whether each line's value is one, which a frame's column cannot hold."""
    return name == "levels" or isinstance(spec.method.extras.get(name), list)
