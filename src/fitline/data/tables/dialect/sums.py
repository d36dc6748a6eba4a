"""Sums and means that stand below a gap with no label, as people leave them in a spreadsheet."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from fitline.data.tables.columns.spelling import plainly, undressed
from fitline.data.tables.dialect.shape import Row, kind_of_cell
from fitline.data.tables.table import Batch
from fitline.moments.source import Array

_FEWEST_SUMMED = 3
_MOST_STATISTICS = 6  # a longer stretch is data
_MOST_SUSPECTS = 10_000


class Suspect(NamedTuple):
    row: Row
    above: range  # the lines of the stretch above it


class Stretches:
    """The runs of data between gaps. A short one under a longer one may sum that up."""

    def __init__(self) -> None:
        self.last = self.height = self._first = 0  # of the current stretch
        self._earlier: list[Suspect] = []
        self._current: list[Suspect] = []

    @property
    def suspects(self) -> list[Suspect]:
        return self._earlier + (self._current if self.height <= _MOST_STATISTICS else [])

    def add(self, row: Row, after_gap: bool) -> None:
        if after_gap:
            if self.height <= _MOST_STATISTICS and len(self._earlier) < _MOST_SUSPECTS:
                self._earlier += self._current
            suspect = self.height >= _FEWEST_SUMMED and "word" not in map(kind_of_cell, row.cells)
            self._current = [Suspect(row, range(self._first, self.last + 1))] if suspect else []
            self._first = self.height = 0
        self._first, self.last, self.height = self._first or row.line, row.line, self.height + 1

    def extend(self, lines: range) -> None:
        self.last, self.height = lines[-1], self.height + len(lines)


def first_sum(suspects: Sequence[Suspect], batches: Iterable[Batch]) -> Suspect | None:
    """The first whose numbers are mostly the sums or means of the stretch above, or of all rows above."""
    wanted = [line for row, above in suspects for line in (above.start, row.line)]
    before: dict[int, Array] = {}  # the count, sum and sum of squares of the rows above a line
    values: dict[int, Array] = {}
    total = np.zeros(1)
    with np.errstate(all="ignore"):
        for batch in batches:
            numbers = np.stack([_numbers(batch.cells, mark) for mark in ".,"], axis=1)
            terms = np.nan_to_num(np.stack([~np.isnan(numbers), numbers, numbers**2], axis=1))
            running = total + terms.cumsum(axis=0) - terms
            for index in np.flatnonzero(np.isin(batch.line_array, wanted)):
                line = int(batch.lines[index])
                before[line], values[line] = running[index].copy(), numbers[index].copy()
            total = total + terms.sum(axis=0)
        for suspect in suspects:
            line = suspect.row.line
            if any(_sums_up(values[line], before[line] - top) for top in (0, before[suspect.above.start])):
                return suspect
    return None


def _numbers(cells: pl.DataFrame, mark: str) -> Array:
    def floats(texts: pl.Series) -> pl.Series:
        quick = texts.cast(pl.Float64, strict=False)
        if not quick.has_nulls() and (mark == "." or not texts.str.contains(r"\.[0-9]{3}$").any()):
            return quick
        return plainly(undressed(texts.str.strip_chars()), mark).cast(pl.Float64, strict=False)

    return np.column_stack([floats(texts) for texts in cells])


def _sums_up(values: Array, moments: Array) -> bool:
    """Each array has a row for each decimal mark, since either may be the table's."""
    count, total, squares = moments
    mean = total / count
    is_sum = abs(values - total) < 1e-3 * abs(total)
    is_mean = abs(values - mean) < 1e-2 * np.sqrt(squares / count - mean**2)
    filled = np.count_nonzero(~np.isnan(values).all(axis=0))
    return any(np.count_nonzero(agrees.any(axis=0)) >= max(2, filled / 2) for agrees in (is_sum, is_mean))
