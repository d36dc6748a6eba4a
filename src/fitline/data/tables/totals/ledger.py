"""The rows that may be totals, and the sums of the other rows around them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array


class SectionSums(NamedTuple):
    """Each array has a row for each section of a table, and a column for each column of numbers."""

    counts: Array
    sums: Array
    squares: Array
    lows: Array
    highs: Array

    @classmethod
    def of(cls, values: Array) -> "SectionSums":
        """Each row as a section of its own. NaN is a missing value."""
        known = ~np.isnan(values)
        filled = np.where(known, values, 0)
        return cls(known.astype(np.int64), filled, filled**2, values, values)

    @classmethod
    def stacked(cls, parts: Sequence["SectionSums"]) -> "SectionSums":
        return cls(*map(np.vstack, zip(*parts, strict=True)))

    def take(self, sections: Array | slice) -> "SectionSums":
        return SectionSums(*(array[sections] for array in self))

    def joined(self, starts: Sequence[int] | Array) -> "SectionSums":
        """The sections from each start up to the next, as one."""
        joins = (np.add, np.add, np.add, np.fmin, np.fmax)
        return SectionSums(*(join.reduceat(array, starts) for join, array in zip(joins, self, strict=True)))


class Ledger(NamedTuple):
    rows: Array  # the numbers of each row that may be a total
    sections: SectionSums  # before, between and after those rows

    @classmethod
    def of(cls, batches: Iterable[tuple[Array, Array]], width: int) -> "Ledger":
        """From the numbers of each batch, and the positions in it of the rows that may be totals."""
        blank = np.full((1, width), np.nan)
        parts, rows, starts, count = [SectionSums.of(blank)], [blank[:0]], [0], 1
        for values, positions in batches:
            rows.append(values[positions])
            others = np.vstack([blank, values])
            others[positions + 1] = np.nan
            parts.append(SectionSums.of(others).joined([0, *(positions + 1)]))
            # The batch's first section carries on the one that the batch before it left open.
            starts += range(count + 1, count + 1 + len(positions))
            count += 1 + len(positions)
        return cls(np.vstack(rows), SectionSums.stacked(parts).joined(starts))

    def select(self, columns: Sequence[int]) -> "Ledger":
        """With these columns, of which -1 is an empty one."""
        fillers = np.nan, *SectionSums.of(np.array(np.nan))
        rows, *sums = (
            np.column_stack([array, np.full(len(array), filler)])[:, columns]
            for array, filler in zip((self.rows, *self.sections), fillers, strict=True)
        )
        return Ledger(rows, SectionSums(*sums))

    def above(self) -> Array:
        """For each of its rows, the count, sum and sum of squares of all the table's rows above it."""
        own, sections = (
            np.stack([each.counts, each.sums, each.squares], axis=1)
            for each in (SectionSums.of(self.rows), self.sections)
        )
        return np.asarray((sections[:-1] + own).cumsum(axis=0) - own)
