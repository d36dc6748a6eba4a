"""Sums and means with no label, as people leave them in a spreadsheet: below a gap, or as the last rows.

The user is asked about these. A gap is a sign in itself, so a rough agreement is enough there.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from fitline.data.tables.columns.cells import Values
from fitline.data.tables.columns.numbers import as_floats
from fitline.data.tables.columns.spelling import plainly, undressed
from fitline.data.tables.dialect.shape import Row, kind_of_cell
from fitline.data.tables.table import Batch
from fitline.data.tables.totals.ledger import Ledger
from fitline.moments.source import Array

_FEWEST_SUMMED = 3
_MOST_STATISTICS = 6  # a longer stretch is data
_MOST_SUSPECTS = 10_000
_NEAR_SUM = 1e-3  # below a gap, as a share of the sum
_NEAR_MEAN = 1e-2  # below a gap, in standard deviations
_EXACT_SUM = 1e-6  # with no gap
_ROUNDING = 0.501  # half of the last digit, and a little for the error of floats
_FEWEST_ABOVE, _MOST_LAST_ROWS = 4, 3  # with no gap: rows of data, and sums or means under them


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
        self._first, self.last, self.height = self._first or row.line_number, row.line_number, self.height + 1

    def extend(self, lines: range) -> None:
        self.last, self.height = lines[-1], self.height + len(lines)


def first_sum(suspects: Sequence[Suspect], batches: Iterable[Batch], width: int) -> Suspect | None:
    """The first whose numbers are mostly the sums or means of the stretch above, or of all rows above."""
    wanted = sorted({line for row, above in suspects for line in (above.start, row.line_number)})
    numbers = (
        (
            np.hstack([_numbers(batch.cells, mark) for mark in ".,"]),
            np.flatnonzero(np.isin(batch.line_array, wanted)),
        )
        for batch in batches
    )
    with np.errstate(all="ignore"):
        ledger = Ledger.of(numbers, 2 * width)
        values = dict(zip(wanted, ledger.rows.reshape(-1, 2, width), strict=True))
        above = dict(zip(wanted, ledger.above().reshape(-1, 3, 2, width), strict=True))
        for suspect in suspects:
            line = suspect.row.line_number
            if any(_sums_up(values[line], above[line] - top) for top in (0, above[suspect.above.start])):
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
    is_sum = abs(values - total) < _NEAR_SUM * abs(total)
    is_mean = abs(values - mean) < _NEAR_MEAN * np.sqrt(squares / count - mean**2)
    filled = np.count_nonzero(~np.isnan(values).all(axis=0))
    return any(np.count_nonzero(agrees.any(axis=0)) >= max(2, filled / 2) for agrees in (is_sum, is_mean))


@dataclass
class LastRows:
    """Watches for rows at the end that have no label, but are the sum or mean of the others in x and a y.

    It keeps no ledger, for it sees every row of every file and must cost next to nothing.
    """

    sums: Array = field(default_factory=lambda: np.zeros(1))
    counts: Array = field(default_factory=lambda: np.zeros(1))
    rows: Sequence[Array] = ()  # the last few
    line_numbers: Sequence[int] = ()

    def watch(self, batch: Batch, columns: Sequence[Values]) -> None:
        floats, kept = [as_floats(values) for values in columns], _FEWEST_ABOVE + _MOST_LAST_ROWS
        sums = np.array([column.sum() for column in floats])
        counts = np.full(len(floats), batch.height)
        for gappy in np.flatnonzero(np.isnan(sums)):
            sums[gappy], counts[gappy] = np.nansum(floats[gappy]), np.count_nonzero(~np.isnan(floats[gappy]))
        self.sums, self.counts = self.sums + sums, self.counts + counts
        self.rows = [*self.rows, *np.column_stack([column[-kept:] for column in floats])][-kept:]
        self.line_numbers = [*self.line_numbers, *batch.line_numbers[-kept:]][-kept:]

    def summary(self) -> tuple[str, int, int] | None:
        """Whether the first such row is a sum or a mean, its line, and the line above it."""
        rows = np.array(self.rows)
        for start in range(_FEWEST_ABOVE, len(rows)):
            above, (row, *below) = rows[:start], rows[start:]
            sums = self.sums - np.nansum(rows[start:], axis=0)
            means = sums / (self.counts - np.count_nonzero(~np.isnan(rows[start:]), axis=0))
            is_sum = abs(sums - row) < _EXACT_SUM * abs(row)
            # 1, 2, 3, 4, 10, 20 is data, so only a mean may follow a sum.
            if is_sum[0] and is_sum[1:].any() and (not below or _is_mean(below[0], means, above)):
                return "sum", self.line_numbers[start], self.line_numbers[start - 1]
            if _is_mean(row, means, above):
                return "mean", self.line_numbers[start], self.line_numbers[start - 1]
        return None


def _is_mean(row: Array, means: Array, above: Array) -> bool:
    """A measurement may lie near the means, so the row must be exact, or have more decimals than the data."""
    decimals = _decimals(row)
    finer = decimals > np.max([_decimals(each) for each in above], axis=0)
    exact = np.isclose(row, means, rtol=1e-12, atol=0)
    rounded = exact | (abs(row - means) <= _ROUNDING * 10.0**-decimals)
    # On a perfect line, y follows from x, so neither its value nor its decimals show a mean.
    offsets = above - row
    in_line = np.isclose(offsets * offsets[0, 0], offsets[:, :1] * offsets[0], atol=0, equal_nan=True)
    scattered = ~in_line.all(axis=0)
    agrees = (rounded & rounded[0] & (finer[0] | (finer & scattered))) | (exact & exact[0] & scattered)
    return bool(agrees[1:].any())


def _decimals(row: Array) -> Array:
    return np.array([len(np.format_float_positional(value).partition(".")[2]) for value in row])
