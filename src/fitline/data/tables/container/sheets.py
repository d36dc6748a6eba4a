"""A sheet's cells as their author meant them. They become text, and follow the rules of any other table."""

import re
from collections.abc import Collection, Iterator
from datetime import date, datetime, time
from decimal import Decimal
from itertools import pairwise
from typing import Any

from fitline.data.request import Reading
from fitline.data.tables.container.markup import Markup
from fitline.data.tables.container.stored import as_text, has_commas
from fitline.data.tables.dialect.grid import Grid
from fitline.data.tables.dialect.shape import Row
from fitline.data.tables.table import Batch, Notes, Plain, Wanted
from fitline.exceptions import DataError
from fitline.text import counted, quoted

Cells = dict[int, list[Any]]  # the rows that are not empty, counted from 0
PERCENTAGE = re.compile(r"\s*([-+−]?(?:[0-9]*[.,])?[0-9]+)\s*%\s*")
_TYPED_DATE = re.compile(r"\s*([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4}|[0-9]{2})\b")
_UNCALCULATED = (
    "has formulas that were never calculated, from row {}; they count as missing. To use them, recalculate "
    "the workbook in a spreadsheet program, and save it."
)


class Sheet(Grid):
    gives_all = True

    def __init__(self, title: str, cells: Cells, markup: Markup, wanted: Wanted, reading: Reading) -> None:
        self.title, self._cells = title, cells
        self._doubts: dict[int, str] = {}  # why a column cannot be used
        self._mended: dict[int, str] = {}  # what to say of a column that is used
        uncalculated = sorted(place for place in markup.uncalculated if place[0] + 1 in reading.span)
        for row, column in uncalculated:
            if column < len(cells.get(row, ())):
                cells[row][column] = "#N/A" if _holds_value(cells[row]) else ""
        self._show_errors(markup)
        self._fill_merged(markup)
        for column, values in enumerate(zip(*cells.values(), strict=True)):
            kinds = set(map(type, values))
            if time in kinds:
                self._mend_long_times(column)
            if str in kinds and kinds & {date, datetime}:
                self._mend_swapped_dates(column)
            if str in kinds and kinds & {float, int}:
                self._mend_percentages(column, markup.percentages)
        commas, mark = has_commas(cell for row in cells.values() for cell in row), reading.decimal or "."
        rows = [Row(n + 1, [as_text(cell, mark, commas) for cell in row]) for n, row in cells.items()]
        self.stores_points = not commas
        del self._cells
        try:
            self.lay_out(rows, wanted, reading)
            self.keep(rows)
            self._batch = self._first.batch(range(len(self.header)), 1)
            if not self._batch.height:
                raise DataError(f"{title} has no rows of data under its header.")
        except DataError as error:
            if uncalculated:
                raise DataError(f"{error} It {_UNCALCULATED.format(uncalculated[0][0] + 1)}") from None
            raise
        lines = self._batch.line_array
        if hidden := sum(
            int(lines.searchsorted(r.stop + 1) - lines.searchsorted(r.start + 1)) for r in markup.hidden
        ):
            self._remarks["hidden"] = f"Read {counted(hidden, 'hidden row')} too; --where chooses among rows."
        for row, column in uncalculated:
            if row + 1 > (self.top or 0) and column < len(self.header):
                self._mended.setdefault(column, _UNCALCULATED.format(row + 1))

    def batches(self, columns: Collection[int], plain: Plain, notes: Notes) -> Iterator[Batch]:
        for column in sorted(self._doubts.keys() & columns):
            raise DataError(f"{self.title}: {self.mention(column)} {self._doubts[column]}")
        notes.update(self._remarks)
        for column in sorted(self._mended.keys() & columns):
            notes[f"sheet {column}"] = f"The sheet's {self.mention(column)} {self._mended[column]}"
        yield self._batch

    def _show_errors(self, markup: Markup) -> None:
        for rows, columns, text in markup.errors:
            for row in filter(None, map(self._cells.get, rows)):
                for column in range(columns.start, min(columns.stop, len(row))):
                    row[column] = text

    def _fill_merged(self, markup: Markup) -> None:
        """A merged cell stands for each of its rows of data. Titles and headers stay as they are."""
        for (top, column), (bottom, _) in markup.merged:
            if top in self._cells and column < len(self._cells[top]):
                for row in filter(None, map(self._cells.get, range(top + 1, bottom + 1))):
                    if _holds_value(row):
                        row[column] = self._cells[top][column]

    def _mend_long_times(self, column: int) -> None:
        """A time of 24 hours or more is stored as a date in the calendar's first year, 1900 or 1904."""
        early = [
            row for row in self._cells.values() if isinstance(row[column], date) and row[column].year < 1950
        ]
        if {row[column].year for row in early} in ({1900}, {1904}):
            for row in early:
                instant = datetime.fromisoformat(row[column].isoformat())
                # Spreadsheets count a 29 February 1900 that never was.
                zero = (
                    datetime(1904, 1, 1)
                    if instant.year == 1904
                    else datetime(1899, 12, 31 - (instant.month > 2))
                )
                row[column] = instant - zero

    def _mend_swapped_dates(self, column: int) -> None:
        """A spreadsheet that expects the other order swaps day and month, or else leaves the text."""
        as_stored, swapped, stored, example = [], [], [], ""
        for row in self._cells.values():
            cell = row[column]
            if isinstance(cell, date) and sum(value != "" for value in row) > 1:
                if cell.day > 12:
                    return
                stored.append(row)
                as_stored.append((cell.year % 100, cell.month, cell.day))
                swapped.append((cell.year % 100, cell.day, cell.month))
            elif isinstance(cell, str) and (typed := _TYPED_DATE.match(cell)):
                month, day = sorted(map(int, typed.group(1, 2)))
                if day <= 12:
                    return
                example = example or cell
                as_stored.append((int(typed[3]) % 100, month, day))
                swapped.append(as_stored[-1])
        if not example or as_stored == swapped:
            return
        if _in_order(as_stored) == _in_order(swapped):
            self._doubts[column] = (
                f"has both dates and text such as {quoted(example)}, so the spreadsheet may have swapped day "
                "and month in the dates. Read the file that it was made from, or enter all the dates one way."
            )
        elif _in_order(swapped):
            for row in stored:
                row[column] = row[column].replace(month=row[column].day, day=row[column].month)
            self._mended[column] = (
                f"has {counted(len(stored), 'date')} with day and month swapped, beside text such as "
                f"{quoted(example)}. They are swapped back, which puts the column in order."
            )

    def _mend_percentages(self, column: int, percentages: set[int] | None) -> None:
        """Among numbers that are shown as percentages, the text 20% is 0.2."""
        if percentages is not None and column not in percentages:
            return
        under_numbers = False
        for row in self._cells.values():
            cell = row[column]
            under_numbers |= type(cell) in (float, int)
            typed = isinstance(cell, str) and PERCENTAGE.fullmatch(cell)
            if not typed or not (under_numbers or any(not isinstance(value, str) for value in row)):
                continue
            if percentages is None:
                self._doubts[column] = (
                    f"has the text {quoted(cell)} among numbers, which may be fractions or hundredths. Enter "
                    "it as a number, or save the workbook as xlsx."
                )
                return
            row[column] = float(Decimal(typed[1].replace(",", ".").replace("−", "-")) / 100)
            self._mended[column] = "has percentages as text among stored ones. All are fractions: 5% is 0.05."


def _holds_value(row: list[Any]) -> bool:
    return any(not isinstance(cell, str) or re.match(r"\W*[0-9]", cell) for cell in row)


def _in_order(days: list[tuple[int, int, int]]) -> bool:
    """Rising or falling. Years have two digits, so each step goes the shorter way round the century."""
    steps = [((b[0] - a[0] + 50) % 100 - 50, b[1] - a[1], b[2] - a[2]) for a, b in pairwise(days)]
    return min(steps) >= (0, 0, 0) or max(steps) <= (0, 0, 0)
