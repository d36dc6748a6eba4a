"""Predictions of y from x, and of x from y."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

import numpy as np

from fitline.api.keys import label_array, plain, records_of, series_of, with_parts_apart
from fitline.api.result import Result
from fitline.data.arrays import as_asked, without_zone
from fitline.data.label_order import LabelIndex
from fitline.data.partitions import paired_in_memory
from fitline.exceptions import DataError, OptionError
from fitline.methods.line_table import LineTable
from fitline.moments.exact import defined
from fitline.moments.source import Array, Label, parts_of
from fitline.moments.values import as_dates, as_inputs, is_dated, offsets
from fitline.show.document import Document
from fitline.show.export.answers import Asked, asked_for
from fitline.show.layout import as_text
from fitline.show.prediction_report import MOST_SHOWN, ColumnRoles, marks_in, names_in, prediction_report
from fitline.stats.prediction import Inversion
from fitline.stats.records import entries_of
from fitline.stats.seasons import MONTHS, months_of
from fitline.stats.variables import Axis, Variables
from fitline.text import Audience, listed_first, number, printable, quoted

if TYPE_CHECKING:
    import polars as pl

    from fitline.show.figures.assay import AssaySample


def _column(name: str, meaning: str) -> Any:
    """A column as an attribute: for one value, as JSON has it; for many, with NaN for what is undefined."""

    def values(answers: "Answers") -> Any:
        column, shape = answers.columns.get(name), answers.shape
        if column is None or (column.ndim == 2 and len(column) and np.isnan(column).all()):
            return None
        return column.reshape(shape + column.shape[1:]) if shape else plain(column)[0]

    return property(values, doc=meaning)


@dataclass(frozen=True, repr=False, eq=False)
class Answers(Result):
    """What `Predictions` and `Inversions` share. As an array or a sequence, it is the answers alone."""

    model: LineTable
    columns: dict[str, Array]  # the question, the answer, and then the rest; an interval is a row of two
    shape: tuple[int, ...]  # of the question: () if it was one value
    own: "pl.DataFrame | None" = None  # the columns of the file that the questions came from
    roles: ColumnRoles = field(default_factory=ColumnRoles)  # of those
    how_read: Sequence[str] = ()  # that file, and what was left out of it
    inputs: Sequence[str] = ()  # its path
    remarks: Sequence[str | Callable[[Audience], str]] = ()
    dilution: str | None = None  # what multiplied the answers, in words
    at_each_dilution: Mapping[int, Array] = field(default_factory=dict)  # mean y, where an answer has several
    doubts: Sequence[tuple[str, Callable[[Audience], list[str]] | None]] = ()  # of several lines, by name

    x = _column("x", "As it was given, or as it was found from y.")
    y = _column("y", "As it was predicted, or as it was measured.")
    extrapolated = _column("extrapolated", "Whether x lies outside the range of the data.")
    group = _column("group", "Whose line gave each answer.")

    @property
    def predictions(self) -> list[SimpleNamespace]:
        return [SimpleNamespace(**row) for row in self._records()]

    @property
    def notes(self) -> list[str]:
        """How the table was read, and what else bears on the answers."""
        return self._notes(Audience.COMMAND)

    def _notes(self, audience: Audience) -> list[str]:
        remarks = [remark(audience) if callable(remark) else remark for remark in self.remarks]
        return remarks if audience is Audience.PAGE else [*self.how_read, *remarks]  # a page has those apart

    @property
    def warnings(self) -> list[str]:
        """The warnings of the fit's checks, which apply to its predictions too."""
        return self._warnings(Audience.COMMAND)

    def _warnings(self, audience: Audience) -> list[str]:
        named = self.doubts or [("", self.model.doubts)]
        return [name + text for name, doubts in named if doubts for text in doubts(audience)]

    def to_dict(self) -> dict[str, Any]:
        return {"predictions": self._records(), "warnings": self.warnings}

    def _records(self) -> list[dict[str, Any]]:
        records = records_of(self.columns)
        if self.own is not None:
            for record, row in zip(records, self.own.to_dicts(), strict=True):
                record["row"] = {name: _for_json(value) for name, value in row.items()}
        return records

    def to_frame(self) -> "pl.DataFrame":
        """A polars frame. Each interval is two columns, ending in _low and _high."""
        import polars as pl

        series = [] if self.own is None else self.own.get_columns()
        columns, by = dict(self.columns), self.model.variables.group_name
        if self.own is not None and isinstance(by, tuple):
            columns.pop("group", None)  # the table has each part
        for position, (name, column) in enumerate(with_parts_apart(columns, by).items()):
            if self.own is not None and name in self.own.columns and (position == 0 or name == "group"):
                continue
            for part in series_of(name, column):
                while part.name in (each.name for each in series):
                    part = part.alias(part.name + "_predicted")
                series.append(part)
        return pl.DataFrame(series)

    def report(self, *, warnings: bool = True) -> str:
        return as_text(self._document(Audience.PYTHON, warnings=warnings))

    def _document(self, audience: Audience, *, warnings: bool = True) -> Document:
        repeated = self._warnings(audience) if warnings else ()
        return prediction_report(
            self.model, self.columns, self._own_shown, self.roles, self._notes(audience), repeated, audience
        )

    @property
    def _own_shown(self) -> dict[str, list[Any]]:
        return {} if self.own is None else self.own.head(MOST_SHOWN).to_dict(as_series=False)

    def _asked(self, variables: Variables) -> Asked:
        """What a page says of these answers, under the page's own names for x and y."""
        model = replace(self.model, variables=variables)
        mixed = bool(self.at_each_dilution)
        return asked_for(model, self.columns, self.roles, self.how_read, self.dilution, mixed=mixed)

    def __repr__(self) -> str:
        return str(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(list(self.columns.values())[1].reshape(self.shape), dtype)

    def __float__(self) -> float:
        return float(self.__array__().item())

    def __len__(self) -> int:
        return math.prod(self.shape)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.__array__().reshape(-1).tolist())

    def __getitem__(self, index: Any) -> Any:
        return np.atleast_1d(self.__array__())[index]

    @classmethod
    def joined(cls, parts: Sequence[Self], name: str, labels: Sequence[Label | None]) -> Self:
        """The answers of several lines, one after another, with a column that says whose each is."""
        columns = {key: np.concatenate([part.columns[key] for part in parts]) for key in parts[0].columns}
        outer = np.repeat(label_array(labels), [len(part) for part in parts])
        if name in columns:  # each line has already answered for its parallels
            outer = label_array(
                [(*parts_of(own), last) for own, last in zip(outer, columns[name], strict=True)]
            )
        columns[name] = outer
        doubts = [
            (f"{printable(label)}: ", part.model.doubts) for part, label in zip(parts, labels, strict=True)
        ]
        return replace(parts[0], columns=columns, shape=(len(columns[name]),), doubts=doubts)


class Predictions(Answers):
    """The result of `predict`: y at each x, with its intervals. As an array, it is y alone.

    Examples
    --------
    >>> found = fitline.fit([1, 2, 3, 4], [3, 4, 8, 9]).predict([2.5, 10])
    >>> found.y, found.extrapolated
    (array([ 6. , 22.5]), array([False,  True]))
    """

    mean_ci = _column("mean_ci", "The confidence interval of the line's height.")
    prediction_interval = _column("prediction_interval", "The interval in which a new point will lie.")


class Inversions(Answers):
    """The result of `invert`: x at each measured y, with its interval. As an array, it is x alone.

    Examples
    --------
    >>> found = fitline.fit([1, 2, 3, 4], [3, 4, 8, 9]).invert(6)
    >>> found.x, found.unbounded
    (2.5, False)
    """

    x_ci = _column("x_ci", "The confidence interval of x.")
    unbounded = _column("unbounded", "Whether the slope is too uncertain for a finite interval.")
    below_detection = _column("below_detection", "Whether x, still diluted, is below any detection limit.")
    below_quantitation = _column("below_quantitation", "Likewise, for the limit of quantitation.")

    def _samples(self, labels: Sequence[Label] | None) -> list["AssaySample"]:
        """For a figure of the lines with these labels: each mean reading, as it was measured."""
        from fitline.show.figures.assay import AssaySample

        own, y = self._own_shown, offsets(self.columns["y"])
        names = own[found[0]] if (found := names_in(own, self.roles)) else []
        lines = [0] * len(y)
        if labels and "group" in self.columns:
            lines = list(map(LabelIndex(labels).position, self.columns["group"][:MOST_SHOWN]))
        return [
            AssaySample(names[row] if names else None, lines[row], each, bool(marks_in(self.columns, row)))
            for row in range(min(len(y), MOST_SHOWN))
            for each in self.at_each_dilution.get(row, y[row : row + 1])
            if not math.isnan(each)
        ]


A = TypeVar("A", bound=Answers)
_MOST_NAMED, _MOST_LINELESS = 12, 10
DILUTION_RULE = "a dilution must be a factor of 1 or more: 1 for a neat sample, and 10 for 1 part in 10."


class ByGroup(NamedTuple):
    """A line for each group. A row's label says which one to use."""

    variables: Variables
    model_of: Callable[[Label], LineTable]


def predict(model: LineTable, x: Any, weights: Any, sigma: Any) -> Predictions:
    x_axis, y_axis = model.variables[:2]
    x, weights, sigma = paired_in_memory({"x": x, "the weights": weights, "sigma": sigma}).values()
    column, shape = _asked(without_zone(x) if model.variables.wall_clock else x, x_axis, "x")
    if model.variables.season:
        return _by_month(model, column, shape, weights, sigma)
    if model.parallel_lines:
        return _of_each_parallel(model, lambda own: predict(own, x, weights, sigma))
    along = x_axis.inward(column)
    found = model.forecast(along, new_weight(model, weights, sigma, len(column)))
    with np.errstate(over="ignore"):
        answers = {name: y_axis.outward(values) for name, values in found._asdict().items()}
    return Predictions(
        model, {"x": _shown(column), **answers, "extrapolated": model.extrapolates(along)}, shape
    )


def invert(
    model: LineTable,
    y: Any,
    weights: Any,
    sigma: Any,
    replicates: Any,
    dilution: Any = None,
    own_sd: Array | None = None,
) -> Inversions:
    """Find x from y. `own_sd` is the SD of each y's replicates, on the scale of the fit."""
    if model.broken:
        raise OptionError(
            "A line that bends may reach one y at several x, and an interval for x could cross a break, so "
            "it is not inverted. Fit the one segment that you need, as with fit --part A..B, and invert that."
        )
    if model.variables.season:
        raise OptionError(
            "With seasons, a y comes round again, so it has no one x. "
            "Choose a month's line, as with --group Jan, after the group's own label if there are groups."
        )
    given = {"y": y, "the weights": weights, "sigma": sigma, "replicates": replicates, "dilution": dilution}
    y, weights, sigma, replicates, dilution = paired_in_memory(given).values()
    if model.parallel_lines:
        return _of_each_parallel(
            model, lambda own: invert(own, y, weights, sigma, replicates, dilution, own_sd)
        )
    y_axis = model.variables.y
    column, shape = _asked(y, y_axis, "y")
    weight = new_weight(model, weights, sigma, len(column))
    replicates = _one_each(replicates, "replicates", len(column))
    found = model.inversion(y_axis.inward(column), weight, replicates, math.nan if own_sd is None else own_sd)
    factor = None if dilution is None else _dilutions(model, dilution, len(column))
    answers = {"y": _shown(column), **results_of(model, found, factor), **marks_of(model, found.x)}
    answers["unbounded"] = found.unbounded
    if own_sd is not None:
        answers["replicates_disagree"] = found.disagree
    if factor is None:
        return Inversions(model, answers, shape)
    factors = np.unique(factor[~np.isnan(factor)])
    return with_dilution(Inversions(model, answers, shape), number(factors[0]) if len(factors) == 1 else "")


def with_dilution(answers: A, dilution: str) -> A:
    """The answers, saying that they were multiplied: by this number or column, if it is one."""
    which = f"the dilution ({dilution})" if dilution else "the dilution"
    return replace(
        answers, dilution=which, remarks=[f"Each result and its interval are multiplied by {which}."]
    )


@np.errstate(over="ignore")
def results_of(model: LineTable, found: Inversion, dilution: Array | None) -> dict[str, Array]:
    x, x_ci = map(model.variables.x.outward, found[:2])
    if dilution is not None:
        x, x_ci = x * dilution, x_ci * dilution[:, None]
    return {"x": x, "x_ci": x_ci}


def marks_of(model: LineTable, x: Array) -> dict[str, Array]:
    """Flag each x that is extrapolated or below a limit. x is on the scale of the fit, undiluted."""
    marks = {"extrapolated": model.extrapolates(x)}
    if not model.calibration:
        return marks
    for name in ("detection", "quantitation"):
        limit = getattr(model.calibration, f"{name}_limit")
        unknown = np.isnan(x + limit)
        marks[f"below_{name}"] = np.where(unknown, np.array(None), x < limit) if unknown.any() else x < limit
    return marks


def _dilutions(model: LineTable, given: Any, count: int) -> Array:
    if model.variables.x.dated:
        raise OptionError("x holds dates, which have no natural zero, so a dilution cannot multiply them.")
    model.variables.x.require_as_measured("A dilution")
    factor = _one_each(given, "dilution", count)
    if (factor < 1).any():
        raise DataError(f"dilution is {factor[factor < 1][0]:g}, but {DILUTION_RULE}")
    return factor


def parallel(model: LineTable, label: Label) -> LineTable:
    """One label's line, where the slope is shared."""
    labels = model.parallels.labels or ()
    position = LabelIndex(labels).position(label)
    if position < 0:
        known = ", ".join(map(quoted, labels[:_MOST_NAMED]))
        if len(labels) > _MOST_NAMED:
            known += ", …"
        raise OptionError(
            f"No row had the {printable(model.variables.within)} {quoted(label)}, "
            f"so it has no intercept. The rows had {known}."
        )
    return replace(model.parallels[position], doubts=model.doubts)


def answers_of_groups(table: LineTable, answer: Callable[[int], A], variables: Variables) -> A:
    """By every group that has a line. `answer` takes a line's position."""
    lines, labels = table.with_lines.tolist(), table.labels or ()
    parts = list(map(answer, lines))
    joined = parts[0].joined(parts, "group", [labels[line] for line in lines])
    notes = list(joined.remarks)
    if lineless := np.setdiff1d(np.arange(len(table)), lines).tolist():
        names = [quoted(labels[line]) for line in lineless[:_MOST_LINELESS]]
        notes.append(f"There is no line, and so no answer, for {listed_first(names, len(lineless))}.")
    return replace(joined, model=replace(joined.model, variables=variables), remarks=notes)


def _of_each_parallel(model: LineTable, answer: Callable[[LineTable], A]) -> A:
    own = model.parallels
    parts = [answer(replace(own[line], doubts=model.doubts)) for line in range(len(own))]
    return replace(parts[0].joined(parts, "group", own.labels or ()), doubts=())


def _by_month(model: LineTable, x: Array, shape: tuple[int, ...], weights: Any, sigma: Any) -> Predictions:
    months = months_of(offsets(x), dated=model.variables.x.dated)
    first = (model.parallels.labels or ())[0]  # any line gives no answer where x is missing
    given = [
        v if v is None else _one_each(v, name, len(x)) for name, v in (("weights", weights), ("sigma", sigma))
    ]
    rows = {month: np.flatnonzero(months == month) for month in np.unique(months).tolist() or [-1]}
    parts = [
        predict(
            parallel(model, first if month < 0 else MONTHS[month]),
            x[own],
            *(entries_of(v, own) for v in given),
        )
        for month, own in rows.items()
    ]
    order = np.argsort(np.concatenate(list(rows.values())))
    columns = {key: np.concatenate([part.columns[key] for part in parts])[order] for key in parts[0].columns}
    return Predictions(model, columns, shape)


def _shown(column: Array) -> Array:
    """A copy as results give it: durations in seconds, and exact fractions as floats."""
    fractions = column.dtype == object and any(isinstance(value, Fraction) for value in column)
    return offsets(column) if fractions or column.dtype.kind == "m" else column.copy()


def _asked(given: Any, axis: Axis, name: str) -> tuple[Array, tuple[int, ...]]:
    """The values as a column, and the shape that they came in."""
    column, shape = as_inputs(as_asked(given, name), axis.unit, name)
    with np.errstate(invalid="ignore"):
        values = offsets(column)
    bad = np.isinf(values) | (axis.log & (values <= 0))
    if bad.any():
        needed = "a finite value above 0, to take its logarithm" if axis.log else "a finite value"
        row = f"row {bad.argmax() + 1}: " if len(values) > 1 else ""
        raise DataError(f"{row}{name} is {values[bad.argmax()]:g}, but this line needs {needed}.")
    if axis.dated and not is_dated(column):  # it is empty, or all missing
        column = as_dates(values)
    return column, shape


def new_weight(model: LineTable, weights: Any, sigma: Any, count: int) -> Array | None:
    known_errors = model.variables.weighting == "sigma"
    if model.by_descent and not (weights is None and sigma is None):
        raise OptionError(
            "A new point's weight only sets its interval, and a line learned by descent has none."
        )
    if weights is not None and known_errors:
        raise OptionError("This line was fitted with sigma, so give the new point's sigma, not its weight.")
    if sigma is not None and not known_errors:
        raise OptionError(
            "This line was not fitted with sigma, so a new point can have a weight but no sigma."
        )
    if sigma is not None:
        with np.errstate(over="ignore", divide="ignore"):
            return np.asarray(1 / _one_each(sigma, "sigma", count) ** 2)
    return None if weights is None else _one_each(weights, "weights", count)


def _one_each(values: Any, name: str, count: int) -> Array:
    column = offsets(as_inputs(values, None, name)[0])
    if len(column) not in (1, count):
        raise DataError(
            f"{name} must be one value or {count:,}, one for each point, but has {len(column):,}."
        )
    bad = (column <= 0) | np.isinf(column)
    if bad.any():
        raise DataError(f"{name} must be finite and above 0, but one value is {column[bad.argmax()]:g}.")
    return np.broadcast_to(column, count)


def _for_json(value: Any) -> Any:
    if isinstance(value, float):
        return defined(value)
    return value if isinstance(value, int | None) else str(value)
