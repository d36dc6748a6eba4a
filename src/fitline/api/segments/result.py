"""The result of `segments`: a view of one broken line, or of one for each group."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fitline.api import model_file
from fitline.api.keys import frame_of, label_array, plain, records_of, unit_columns, with_parts_apart
from fitline.api.predict import A, ByGroup, answers_of_groups
from fitline.api.predicting import Predicting
from fitline.api.result import FitLettering, look
from fitline.api.schema import FitKeys
from fitline.api.segments.columns import break_columns, segment_columns
from fitline.data.label_order import LabelIndex
from fitline.data.rows import DataRows
from fitline.exceptions import NoLineError, OptionError
from fitline.methods.line_table import LineTable
from fitline.moments.source import Array, Label
from fitline.show import segments_report
from fitline.show.document import Document
from fitline.show.export.contents import Account
from fitline.show.export.segments_method import segments_method
from fitline.stats.rows import Points
from fitline.text import Audience, counted, printable, quoted

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_NAMED = 10
_FIGURES = "change_p cost residual_sd r_squared df rho"
_SETTINGS = "x_name y_name x_unit y_unit level log weighting notes"


def _figure(name: str, meaning: str) -> Any:
    def value(result: "Segments") -> Any:
        values = np.array(
            [getattr(line.broken if name == "change_p" else line.estimate, name) for line in result._lines]
        )
        return plain(values)[0] if result.labels is None else values

    return property(value, doc=meaning)


class Segments(Predicting):
    """A continuous line that bends. With `by`, `result[label]` is one group's, and the figures are arrays.

    Examples
    --------
    >>> bent = fitline.segments(range(8), [0, 1, 2, 3, 6, 9, 12, 15], breaks=[3])
    >>> [(each["from"], each["to"], each["rows"]) for each in bent.segments], round(bent.predict(8).y, 6)
    ([(0.0, 3.0, 4), (3.0, 7.0, 4)], 18.0)
    """

    level, log, weighting = FitKeys.level, FitKeys.log, FitKeys.weighting
    change_p = _figure("change_p", "Against one slope throughout, allowing for any search.")
    cost = _figure("cost", "J at this line.")
    residual_sd = _figure("residual_sd", "The SD of a row whose weight is 1.")
    r_squared = _figure("r_squared", "The share of y's variance that is explained.")
    df = _figure("df", "The degrees of freedom of the intervals.")
    rho = _figure("rho", "The serial correlation that the intervals allow for.")

    def __init__(self, table: LineTable, data: DataRows | None, asked: str, skipped: int) -> None:
        """`asked` is "auto", "given", or how many breaks."""
        super().__init__(table, data)
        self._asked = asked
        self._lines = [table[line] for line in range(len(table))]
        self._line: int | None = None  # among the data's groups, if this is one of them
        self.rows, self.skipped = int(table.rows.sum()), skipped
        self.labels = None if table.labels is None else list(table.labels)
        self.group: Label | None = None

    @property
    def segments(self) -> list[dict[str, Any]]:
        """For each: from, to, rows, intercept, slope, slope_se and slope_ci; and with `by`, its group."""
        return self._records(segment_columns)

    @property
    def breaks(self) -> list[dict[str, Any]]:
        """For each: x, and x_ci unless it was given; and with `by`, its group."""
        return self._records(break_columns)

    @property
    def problem(self) -> str | None:
        """Why this group has no line."""
        return self._lines[0].problem if self.labels is None else None

    @property
    def warnings(self) -> list[str]:
        """Reasons to doubt the segments, and why any group has none."""
        return segments_report.warnings_of(self._table, Audience.COMMAND)

    @property
    def groups(self) -> "list[Segments] | None":
        return None if self.labels is None else list(map(self._group, range(len(self.labels))))

    def __getitem__(self, label: Label) -> "Segments":
        if self.labels is None:
            raise OptionError("--group chooses among the lines of a fit with --by, but this has one line.")
        if (line := self._index.position(label)) < 0:
            known = ", ".join([*map(quoted, self.labels[:_MOST_NAMED]), "…"][: len(self.labels)])
            raise OptionError(f"There is no group {quoted(label)}. The groups are {known}.")
        return self._group(line)

    def __iter__(self) -> Iterator["Segments"]:
        return iter(self.groups or [self])

    def require_line(self) -> None:
        """Raise NoLineError, with the cause, if there is no line at all."""
        if not self._drawable:
            label = self.group if self.labels is None else self.labels[0]
            every = "" if self.labels is None else "No group has a line. "
            raise NoLineError(f"{every}Group {quoted(label)}: {self._lines[0].problem}")

    def to_dict(self) -> dict[str, Any]:
        own = f"segments breaks {_FIGURES} rows skipped"
        if self.labels is None:
            return self._attributes(f"{own} warnings {_SETTINGS}")
        groups = [{"group": plain(each.group)} | each._attributes(f"{own} problem") for each in self]
        return {"groups": groups} | self._attributes(f"rows skipped warnings {_SETTINGS}")

    def to_frame(self) -> "pl.DataFrame":
        """A polars frame with a row for each segment. `to_ci` is the interval of the break that ends it."""
        columns = self._columns(partial(segment_columns, whole=True)) | unit_columns(self._variables)
        return frame_of(with_parts_apart(columns, self._variables.group_name))

    def plot(
        self, panel: str | None = None, *, ax: "Axes | None" = None, **labels: Unpack[FitLettering]
    ) -> "Figure":
        """The data, the line and its breaks, with residuals beneath; for many groups, a small panel each."""
        from fitline.show.figures.segments import segments_figure

        self.require_line()
        return segments_figure(self._table, self._points, look(labels), panel, ax)

    @property
    def _points(self) -> Points | None:
        points = self._data.summary.points if self._data else None
        return points.of_line(self._line) if points and self._line is not None else points

    @property
    def _drawable(self) -> bool:
        return len(self._table.with_lines) > 0

    @cached_property
    def _index(self) -> LabelIndex:
        return LabelIndex(self.labels or ())

    def _group(self, line: int) -> "Segments":
        own = self._lines[line]
        table = replace(
            own.as_many(), variables=own.variables._replace(group_name=None), selection=own.selection
        )
        one = Segments(table, self._data, self._asked, own.skipped)
        one._line, one.group = line, (self.labels or [])[line]
        one._call = self._call and self._call._replace(text=f"{self._call.text}[{one.group!r}]")
        return one

    def _columns(self, columns_of: Callable[[LineTable], dict[str, Array]]) -> dict[str, Array]:
        parts = list(map(columns_of, self._lines))
        columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        if self.labels is None:
            return columns
        counts = [len(next(iter(part.values()))) for part in parts]
        return {"group": np.repeat(label_array(self.labels), counts)} | columns

    def _records(self, columns_of: Callable[[LineTable], dict[str, Array]]) -> list[dict[str, Any]]:
        return records_of(self._columns(columns_of))

    def _document(self, audience: Audience) -> Document:
        return segments_report.segments_report(self._table, self._asked, self.skipped, self.notes, audience)

    def _headline(self) -> str:
        if self.labels is not None:
            return f"{counted(len(self.labels), 'group')} of {printable(self._variables.group_name)}"
        return self.problem or segments_report.breaks_found(self._lines[0])

    def _account(self, labels: Mapping[str, Any]) -> Account:
        variables = self._variables
        if labels.get("panel") != "residuals":  # the figure's axes are x and y
            variables = variables.named(labels.get("x_label"), labels.get("y_label"))
        answer = segments_report.answer(replace(self._table, variables=variables), self._asked)
        answer = answer if self.group is None else f"For {quoted(self.group)}: {answer}"
        method = segments_method(variables, self._asked, self.level)
        return Account(answer, method, variables, self.rows, self.skipped, self._how_read)

    def _model(self, line: int) -> LineTable:
        own = self._lines[line]
        if own.problem:
            raise NoLineError(f"Group {quoted(self.group)} has no line. {own.problem}")
        return replace(own, doubts=partial(segments_report.doubts, own))

    def _predictor(self) -> LineTable | ByGroup:
        if self.labels is None:
            return self._model(0)
        if self._variables.y_columns:
            raise OptionError(
                "A table's rows cannot choose among several columns of y. Choose one with --group."
            )
        return ByGroup(self._variables, lambda label: self[label]._model(0))

    def _answered(self, answer: Callable[[LineTable], A]) -> A:
        self.require_line()
        if self.labels is None:
            return answer(self._model(0))
        return answers_of_groups(self._table, lambda line: answer(self._model(line)), self._variables)

    def _saved(self) -> model_file.Contents:
        self.require_line()
        return model_file.Contents("segments", self._table, {"breaks": self._asked, "skipped": self.skipped})
