"""The checks of a table of lines. They read the rows again, so they wait until they are first asked for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from fitline.data.places import column_of, is_cell, line_of
from fitline.data.rows import DataRows
from fitline.exceptions import DataError, OptionError
from fitline.methods.line_table import LineTable
from fitline.methods.task import Task
from fitline.moments.source import Array
from fitline.show.findings import explain
from fitline.stats.checks import CheckFinding, Kind, check
from fitline.stats.records import entries_of, entry_of
from fitline.stats.rows import Mark, Used
from fitline.stats.seasons import months_of
from fitline.text import Audience

_NOT_SAVED = "a saved model does not hold them"


@dataclass(frozen=True)
class Check:
    """A reason to doubt a line, in plain words with its remedy.

    Examples
    --------
    >>> x = np.arange(20)
    >>> [check.kind for check in fitline.fit(x, x**2).checks]
    ['curvature']
    """

    kind: Kind
    message: str
    lines: tuple[int, ...] = ()  # the rows that it names: lines of a file, or rows of an array from 1


@dataclass(eq=False)
class Checks:
    """A saved model has no data and no task, but it has what was `found`, if the checks were run."""

    table: LineTable
    data: DataRows | None = None
    task: Task | None = None
    found: dict[int, list[CheckFinding]] | None = None  # for each line that has any
    row_word: str = "row"

    def __reduce__(self) -> tuple[Any, ...]:
        """What a task has worked out refers to the rows, which a pickle leaves behind."""
        self.why_not_run(self.data is not None and self.data.cluster is None)
        return Checks, (self.table, self.data, self.task and replace(self.task), self.found, self.row_word)

    def rows_for(self, purpose: str, *, here: bool = True) -> tuple[DataRows, Task]:
        """Refuse unless the rows can be read, and are still those that were fitted."""
        if self.data is None or self.task is None:
            raise OptionError(f"The rows themselves are needed for {purpose}, but {_NOT_SAVED}.")
        self.data.require(purpose, here=here)
        return self.data, self.task

    def findings(self) -> dict[int, list[CheckFinding]]:
        """All the lines share the passes over the rows."""
        if self.found is None:
            _, task = self.rows_for("the checks", here=False)
            x, year = task.variables.x, task.variables.x.year(self.table.x_range)

            def months(rows: Used) -> Array:
                return months_of(rows.x + entries_of(task.line_origin.x, rows.lines), dated=x.dated)

            residuals = self.table.method.to_check(task, self.table.estimate)
            self.found = check(residuals, months if year and not task.variables.season else None, year or 1)
        return self.found

    def why_not_run(self, wanted: bool | None) -> str | None:
        """Run them, unless they are not wanted or not possible: then say why not."""
        if wanted is False:
            return "they were turned off"
        why_no_rows = self.data.why_none if self.data else _NOT_SAVED
        if self.found is None and why_no_rows:
            return f"they need the rows, and {why_no_rows}"
        try:
            self.findings()
        except DataError:
            return "the data have changed or gone since the line was fitted"
        return None

    def of_line(self, line: int, audience: Audience = Audience.COMMAND) -> list[Check]:
        return [
            Check(finding.kind, message, tuple(map(line_of, finding.line_numbers)))
            for finding, message in self._explained(line, audience, self.place)
        ]

    def doubts(self, line: int, audience: Audience) -> list[str]:
        """What a prediction from this line should repeat. It names no file."""
        if self.why_not_run(None):
            return []
        return [message for _, message in self._explained(line, audience, self._bare_place)]

    def marks(self, lines: Iterable[int], wanted: bool | None) -> list[Mark]:
        """The rows that the checks name, for a figure."""
        if self.task is None or self.why_not_run(wanted):
            return []
        x0, y0 = self.task.line_origin
        return [
            Mark(line, x + entry_of(x0, line), y + entry_of(y0, line), w, self._bare_place(number))
            for line in lines
            for finding, _ in self._explained(line, Audience.COMMAND, self.place)
            for (x, y, w), number in zip(finding.points, finding.line_numbers, strict=False)
        ]

    def place(self, line_number: int) -> str:
        """Where a row is, for a message."""
        return self.data.place(line_number) if self.data else self._bare_place(line_number)

    def _bare_place(self, line_number: int) -> str:
        row = f"{self.row_word} {line_of(line_number)}"
        return f"{row}, column {column_of(line_number) + 1}" if is_cell(line_number) else row

    def _explained(self, line: int, audience: Audience, place: Any) -> list[tuple[CheckFinding, str]]:
        """Those findings that the line's method and its errors have not allowed for, with their messages."""
        found = self.findings().get(line)
        return explain(found, self.table[line], place, audience) if found else []
