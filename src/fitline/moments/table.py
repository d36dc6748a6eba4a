"""The table of moments: the six sums of each of many lines. A single fit is a table of one row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from fitline.moments import kernel, twin
from fitline.moments.best_lines import SOLVED, BestLines
from fitline.moments.exact_moments import ExactMoments, Point, in_two_floats
from fitline.moments.fields import (
    FIELDS,
    LOW,
    ROWS,
    SKIPPED,
    X_MAX,
    X_MIN,
    X_SHIFT,
    X_SHIFT_LOW,
    XX,
    XY,
    Y_SHIFT,
    Y_SHIFT_LOW,
    YY,
    X,
    Y,
    aligned,
    empty_totals,
    is_ordinary,
)
from fitline.moments.source import Array


class Outsized(NamedTuple):
    """Rows whose squares no float could hold, in the data's own units."""

    moments: ExactMoments
    x_min: float
    x_max: float

    def __add__(self, other: "Outsized") -> "Outsized":  # type: ignore[override]
        x_min, x_max = min(self.x_min, other.x_min), max(self.x_max, other.x_max)
        return Outsized(self.moments + other.moments, x_min, x_max)


@dataclass(frozen=True, eq=False)
class MomentTable:
    """Tables add, line by line."""

    totals: Array  # a row for each line; fields.py names the columns
    ticks: tuple[int, int] = (1, 1)  # of x and y in one of their units: times are summed as they are stored
    outsized: Mapping[int, Outsized] = field(default_factory=dict)  # what else some of the lines hold

    @classmethod
    def empty(cls, lines: int) -> "MomentTable":
        return cls(empty_totals(lines))

    @classmethod
    def stacked(cls, tables: Sequence["MomentTable"]) -> "MomentTable":
        """The lines of tables that count in the same ticks, one table after another."""
        starts = zip(accumulate(map(len, tables), initial=0), tables, strict=False)
        outsized = {start + line: more for start, table in starts for line, more in table.outsized.items()}
        return cls(np.concatenate([table.totals for table in tables]), tables[0].ticks, outsized)

    def __len__(self) -> int:
        return len(self.totals)

    def __add__(self, other: "MomentTable") -> "MomentTable":
        return self.plus(other, np.arange(len(other)), max(len(self), len(other)))

    def plus(self, other: "MomentTable", homes: Array, lines: int) -> "MomentTable":
        """A table of so many lines, with each line of the other added to its own home here."""
        ticks = max(self.ticks[0], other.ticks[0]), max(self.ticks[1], other.ticks[1])
        totals = aligned(lines, FIELDS)
        totals[: len(self)], totals[len(self) :] = self._in_ticks(ticks), empty_totals(1)
        kernel.loops.merge(totals, other._in_ticks(ticks), homes)
        outsized = dict(self.outsized)
        for line, more in other.outsized.items():
            home = int(homes[line])
            outsized[home] = outsized[home] + more if home in outsized else more
        return MomentTable(totals, ticks, outsized)

    def take(self, lines: Array) -> "MomentTable":
        chosen = np.flatnonzero(np.isin(lines, list(self.outsized))).tolist() if self.outsized else ()
        return MomentTable(self.totals[lines], self.ticks, {at: self.outsized[lines[at]] for at in chosen})

    @cached_property
    def rows(self) -> Array:
        rows = self.totals[:, ROWS].astype(np.int64)
        for line, more in self.outsized.items():
            rows[line] += more.moments.rows
        return rows

    @cached_property
    def skipped(self) -> Array:
        return self.totals[:, SKIPPED].astype(np.int64)

    @cached_property
    def x_range(self) -> tuple[Array, Array]:
        least, most = self.totals[:, X_MIN] / self.ticks[0], self.totals[:, X_MAX] / self.ticks[0]
        for line, more in self.outsized.items():
            least[line], most[line] = min(least[line], more.x_min), max(most[line], more.x_max)
        return least, most

    def exactly(self, line: int = 0) -> ExactMoments:
        moments = ExactMoments.of(self.totals[line])
        if self.ticks != (1, 1):
            moments = moments.scaled(Fraction(1, self.ticks[0]), Fraction(1, self.ticks[1]))
        return moments + self.outsized[line].moments if line in self.outsized else moments

    def solve(self, through: Point | None = None) -> BestLines:
        """Every line at once, in pairs of floats. Exact integers take the lines that those cannot."""
        figures = np.empty((SOLVED, len(self)))
        point = None if through is None else self._as_pairs(through)
        in_bulk = kernel.is_compiled() and (point is None or is_ordinary(point).all())
        if in_bulk:
            kernel.loops.solve(self.totals, figures, point, *self.ticks)
        for line in self.outsized if in_bulk else range(len(self)):
            figures[:, line] = self.exactly(line).centred(through).solved()
        return BestLines._make([*figures, self.rows, through is not None])

    def _as_pairs(self, point: Point) -> Array:
        exact = [Fraction(value) * ticks for value, ticks in zip(point, self.ticks, strict=True)]
        return np.array([in_two_floats(*value.as_integer_ratio()) for value in exact])

    def _in_ticks(self, ticks: tuple[int, int]) -> Array:
        """The totals, had the times been stored in these finer ticks."""
        if ticks == self.ticks:
            return self.totals
        totals, (x_by, y_by) = self.totals.copy(), np.floor_divide(ticks, self.ticks).astype(float)
        factors = [
            (X, x_by),
            (XX, x_by),
            (XX, x_by),
            (XY, x_by),
            (XY, y_by),
            (Y, y_by),
            (YY, y_by),
            (YY, y_by),
        ]
        pairs = [(high, high + LOW, by) for high, by in factors]
        for high, low, by in [*pairs, (X_SHIFT, X_SHIFT_LOW, x_by), (Y_SHIFT, Y_SHIFT_LOW, y_by)]:
            product = twin.multiply((totals[:, high], totals[:, low]), (by, 0 * by))
            totals[:, high], totals[:, low] = twin.two_sum(*product)
        totals[:, X_MIN : X_MAX + 1] *= x_by
        return totals
