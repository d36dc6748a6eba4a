"""Tables that people lay out in rows of text, with titles above and footnotes below."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain, islice

import numpy as np
import polars as pl

from fitline.data.request import Reading
from fitline.data.tables.columns.choice import folded
from fitline.data.tables.dialect.body import Body, Rules
from fitline.data.tables.dialect.layout import Layout, find_layout, names_in
from fitline.data.tables.dialect.shape import Row
from fitline.data.tables.table import SAMPLE_ROWS, Batch, Notes, Table, Wanted
from fitline.data.tables.totals.unlabelled import first_sum
from fitline.exceptions import DataError

_WORD = re.compile(r"[A-Za-z]{2}|[^\0-\x7f]")
_COLUMNS_SUMMED = 8


class Cells:
    """Rows of equal length, held column after column in one series, since a table may have thousands."""

    def __init__(self, rows: Sequence[Row]) -> None:
        columns = list(zip(*(row.cells for row in rows), strict=True))
        self._cells = pl.Series(list(chain.from_iterable(columns)), dtype=pl.String)
        self._lines = np.array([row.line_number for row in rows], dtype=np.int64)
        self._worded = [index for index, column in enumerate(columns) if _WORD.search(" ".join(column))]

    def column(self, index: int) -> pl.Series:
        return self._cells.slice(index * len(self._lines), len(self._lines))

    def batch(self, columns: Iterable[int], share: float | None) -> Batch:
        texts = self._frame(self._worded) if self._worded else None
        return Batch(self._frame(sorted(columns)), self._lines, share, texts)

    def _frame(self, columns: Iterable[int]) -> pl.DataFrame:
        return pl.DataFrame([self.column(index).alias(str(index)) for index in columns])


class Grid(Table):
    """A sheet, or a text file. It is laid out from its first rows; if those are all, it keeps them."""

    def lay_out(self, rows: Sequence[Row], wanted: Wanted, reading: Reading, *, more: bool = False) -> None:
        # Of the comments at the top, only the last that says something can be a header.
        written = [row for row in rows if not (row.is_empty or _is_blank_comment(row))]
        top = next((i for i, row in enumerate(written) if not row.is_comment), len(written))
        first = list(islice(written, max(top - 1, 0), top + SAMPLE_ROWS))
        if not first and not more:
            raise DataError(f"{self.title} is empty{reading.span_option and ' with '}{reading.span_option}.")
        layout = find_layout(first, wanted, reading, self.place, self.separator) if first else None
        self.goes_on = more or len(written) > top + SAMPLE_ROWS
        if layout is None or (self.goes_on and not _may_hold(layout, wanted, reading)):
            raise DataError(
                f"{self.title} has no table with the columns wanted up to {self.row_word} "
                f"{(first or rows)[-1].line_number}, where the search ends. If its header is further down, "
                "give --skip N or --lines A-B."
            )
        self.header, self.notes, self.top = layout.header, layout.notes, layout.top
        self.units = layout.units
        self.row_names = [0] if layout.has_row_names else []
        self._rules = Rules(layout, self.separator)

    def keep(self, rows: Sequence[Row], *, more: bool = False, unended: int = 0) -> None:
        """Take the data among the first rows."""
        self._remarks = Notes()
        body = Body(self, self._rules, self._remarks)
        self._first = Cells(body.data_among(rows, unended))
        if not more or body.second_table:
            self.finish(body, lambda columns: [self._first.batch(columns, None)])

    def sample(self, column: int) -> pl.Series:
        return self._first.column(column).slice(0, SAMPLE_ROWS)

    def finish(self, body: Body, again: Callable[[Collection[int]], Iterable[Batch]]) -> None:
        """End a walk. Sums come first, or the advice for a second table would take them in."""
        suspects, numeric = body.stretches.suspects, self._rules.layout.shape.numeric[:_COLUMNS_SUMMED]
        found = first_sum(suspects, again(numeric), len(numeric)) if suspects and numeric else None
        if found:
            raise DataError(
                f"{self.place(found.row.line_number)}: {found.row.quote()} stands below a gap and sums up "
                f"the rows above. Give --lines {self.top}-{found.above[-1]} to fit those, or close the gap "
                "if it is data."
            )
        if body.second_table:
            raise body.second_table
        body.finish()


def _is_blank_comment(row: Row) -> bool:
    return row.is_comment and not any(map(str.isalnum, row.squeezed))


def _may_hold(layout: Layout, wanted: Wanted, reading: Reading) -> bool:
    """Whether this is a table at all, and not a long preamble."""
    numeric = len(layout.shape.numeric) + bool(reading.date_format)
    if numeric >= wanted.usable:
        return True
    if names := {name for name in names_in(wanted) if not name.isdigit()}:
        return not names.isdisjoint(map(folded, layout.header))
    return bool(numeric and layout.heading)
