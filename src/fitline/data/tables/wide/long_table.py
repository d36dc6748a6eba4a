"""A wide table in long form, with a row for each cell of a range."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import polars as pl

from fitline.data.places import MOST_WIDE_LINES, cell_place, column_of, is_cell, line_of
from fitline.data.tables.columns.cells import is_text, wrong_kind
from fitline.data.tables.columns.choice import folded
from fitline.data.tables.table import SAMPLE_ROWS, Batch, Notes, Plain, Table
from fitline.data.tables.wide.headers import AcrossX
from fitline.exceptions import DataError
from fitline.moments.source import PART_ROWS
from fitline.text import quoted

_TOTAL = r"(?i)^\s*(?:grand |sub)?(?:total|sum|mean|average)s?:?\s*$"


class LongTable(Table):
    """The headers and the cells are two more columns, `x` and `y`, beside which the table's own repeat.

    So all the cells share one decimal mark and one range of values, and --where can choose among them.
    A row's number is the place of its cell.
    """

    def __init__(self, wide: Table, across: range, x: AcrossX) -> None:
        self._wide, self._across, self._headers = wide, across, pl.Series(x.values)
        self.title, self.notes, self.row_word = wide.title, wide.notes, wide.row_word
        self.separator, self.stores_points = wide.separator, wide.stores_points
        self.x, self.y, self.names = len(wide.header), len(wide.header) + 1, (x.name, "value")
        own = ["row", *wide.header[1:]] if x.in_corner else wide.header
        self.header = [*own, *("" if folded(name) in map(folded, own) else name for name in self.names)]

    def sample(self, column: int) -> pl.Series:
        if column == self.y:
            return self._stack([self._wide.sample(each) for each in self._across]).head(SAMPLE_ROWS)
        return self._headers if column == self.x else self._wide.sample(column)

    def as_given(self, column: int) -> object:
        return self._wide.as_given(column) if column < self.x else self.sample(column)

    def batches(self, columns: Collection[int], plain: Plain, notes: Notes) -> Iterator[Batch]:
        own, width = [column for column in columns if column < self.x], len(self._across)
        step = max(PART_ROWS // width, 1)
        for batch in self._wide.batches({*self._across, *own}, {}, notes):
            if batch.height and batch.line_number(-1) > MOST_WIDE_LINES:
                raise DataError(
                    f"{self.subject} has more than the {MOST_WIDE_LINES:,} rows that --across takes."
                )
            if _has_total(batch):
                notes["totals"] = (
                    "With --across, a row of totals or means counts unless --where leaves it out."
                )
            for start in range(0, batch.height, step):
                part, lines = batch.cells.slice(start, step), batch.line_array[start : start + step]
                rows, offsets = np.divmod(np.arange(len(lines) * width), width)
                cells = {str(column): part[str(column)].gather(rows) for column in own}
                cells[str(self.x)] = self._headers.gather(offsets)
                cells[str(self.y)] = self._stack([part[str(column)] for column in self._across])
                places = cell_place(lines[rows].astype(np.int64), offsets + self._across.start)
                yield Batch(pl.DataFrame(cells), places, batch.share)

    def _stack(self, columns: Sequence[pl.Series]) -> pl.Series:
        """Row after row, so that each row's cells stay in their order."""
        types = {cells.dtype for cells in columns}
        for column, cells in zip(self._across, columns, strict=True):
            if not (is_text(cells) or cells.dtype.is_numeric() or cells.dtype == pl.Null):
                raise wrong_kind(self._wide, column, cells.dtype, "numbers")
        common = pl.String if any(map(is_text, columns)) else types.pop() if len(types) == 1 else pl.Float64
        whole = pl.concat([cells.cast(common).alias("") for cells in columns], rechunk=True)
        return whole.gather(np.arange(len(whole)).reshape(len(columns), -1).T.ravel())

    def place(self, line: int) -> str:
        return self._wide.place(line_of(line))

    def mention(self, column: int) -> str:
        if column != self.y:
            return super().mention(column)
        return "range " + quoted(f"{self.name(self._across[0])}..{self.name(self._across[-1])}")

    def mention_at(self, column: int, line: int) -> str:
        return self.mention(column_of(line) if column == self.y and is_cell(line) else column)


def _has_total(batch: Batch) -> bool:
    texts = () if batch.texts is None else filter(is_text, batch.texts)
    return any(cells.cast(pl.String).str.contains(_TOTAL).any() for cells in texts)
