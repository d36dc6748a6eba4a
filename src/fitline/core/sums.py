"""From a block of rows to its moments: choosing the loop, and checking that it kept its digits."""

import math
import operator
from collections.abc import Iterator
from fractions import Fraction
from types import ModuleType
from typing import NamedTuple

import numpy as np

from fitline.core import twin
from fitline.core.errors import RowError
from fitline.core.moments import Moments
from fitline.core.source import PART_ROWS, Array, Block
from fitline.core.twin import LOW, ROWS, SKIPPED, X_MAX, X_MIN, X_SHIFT, X_SHIFT_LOW, XX, Y_SHIFT, YY, W, X, Y
from fitline.core.values import native, split, ticks_per_unit

kernel: ModuleType
try:
    from fitline.core import _kernel

    kernel = _kernel
except ImportError:  # installed without a compiler
    kernel = twin

_QUICK_LOOP_ROWS = 4096  # below this, choosing the quick loop's shifts costs more than the loop saves
_MOST_CANCELLATION = 1024  # of a sum of squares, when it is centred; the sums have that much to spare


def kernel_name() -> str:
    return "NumPy twin" if kernel is twin else "compiled kernel"


class Tally(NamedTuple):
    """What one pass learns about some rows. Tallies add."""

    moments: Moments = Moments()
    skipped: int = 0
    x_min: float = math.inf
    x_max: float = -math.inf

    def __add__(self, other: "Tally") -> "Tally":  # type: ignore[override]
        x_min, x_max = min(self.x_min, other.x_min), max(self.x_max, other.x_max)
        return Tally(self.moments + other.moments, self.skipped + other.skipped, x_min, x_max)

    def scaled(self, x_by: Fraction, y_by: Fraction | int = 1, w_by: Fraction | int = 1) -> "Tally":
        if not self.moments.rows:
            return self
        x_min, x_max = (float(Fraction(end) * x_by) for end in (self.x_min, self.x_max))
        return Tally(self.moments.scaled(x_by, y_by, w_by), self.skipped, x_min, x_max)


class Columns(NamedTuple):
    """A block as the kernel takes it."""

    x: Array
    y: Array
    w: Array | None
    x_low: Array | None
    y_low: Array | None
    group: Array | None

    @classmethod
    def of(cls, block: Block) -> "Columns":
        (x, x_low), (y, y_low) = split(block.x), split(block.y)
        if block.absent is not None:
            y = np.where(block.absent, math.nan, y)
        w = None if block.weight is None else split(block.weight)[0]
        return cls(x, y, w, x_low, y_low, None if block.group is None else native(block.group, np.int64))


class Totals:
    """Running totals for each group, by the careful loop. Rows without groups are group 0."""

    def __init__(self) -> None:
        self._table = _empty_table(1)
        self._rescaled: dict[int, Tally] = {}
        self._ticks = 1, 1

    def add(self, block: Block) -> None:
        self._ticks = ticks_per_unit(block.x), ticks_per_unit(block.y)
        if len(block.labels) > len(self._table):
            self._table = np.concatenate([self._table, _empty_table(len(block.labels) - len(self._table))])
        columns = Columns.of(block)
        if kernel.sum_groups(self._table, *columns):
            self._add_awkward(columns, block.lines)

    def cancelling(self, most: float = _MOST_CANCELLATION) -> bool:
        """Whether a group's first row lay so far from its others that it made a poor shift."""
        return _cancelling(self._table, most)

    def start_again(self) -> None:
        """Empty the totals, to add the same rows shifted by their means."""
        table = self._table
        means = table[:, X : Y + 1] / np.where(table[:, W] > 0, table[:, W], 1)[:, None]
        shifts = twin.two_sum(table[:, X_SHIFT:X_SHIFT_LOW], table[:, X_SHIFT_LOW:ROWS] + means)
        self._table, self._rescaled = _empty_table(len(table)), {}
        self._table[:, X_SHIFT:ROWS] = np.hstack(shifts)

    def tallies(self) -> Iterator[tuple[int, Tally]]:
        """The groups that have rows, by position. A group can come twice."""
        seen = np.flatnonzero(self._table[:, ROWS] + self._table[:, SKIPPED])
        tallies = zip(seen.tolist(), _tallies(self._table[seen]), strict=True)
        for part in (tallies, self._rescaled.items()):
            for group, tally in part:
                yield group, _in_units(tally, *self._ticks)

    def _add_awkward(self, columns: Columns, lines: range | Array) -> None:
        """Refuse the impossible rows; bring the very large and very small near 1 by powers of two."""
        awkward = twin.sort_out(*columns[:3])[1]
        rows = np.flatnonzero(awkward if columns.group is None else awkward & (columns.group >= 0))
        x, y = columns.x[rows], columns.y[rows]
        w, x_low, y_low, group = (
            np.full(len(rows), default) if column is None else column[rows]
            for column, default in zip(columns[2:], (1.0, 0.0, 0.0, 0), strict=True)
        )
        for problem, bad in {
            "x is infinite. Correct it, or make it a missing value.": np.isinf(x),
            "y is infinite. Correct it, or make it a missing value.": np.isinf(y),
            "the weight is infinite, but weights must be finite.": np.isinf(w),
            "the weight is negative, but weights must be 0 or more.": w < 0,
        }.items():
            if bad.any():
                raise RowError(int(lines[rows[bad.argmax()]]), problem)

        powers = np.round(np.frexp(np.column_stack([x, y, w]))[1] / 384).astype(int) * 384
        kinds, kind = np.unique(powers @ [2**26, 2**13, 1], return_inverse=True)
        for chosen in (kind == position for position in range(len(kinds))):
            px, py, pw = powers[chosen.argmax()].tolist()
            present, codes = np.unique(group[chosen], return_inverse=True)
            near_one = [
                np.ldexp(v[chosen], -p) for v, p in ((x, px), (y, py), (w, pw), (x_low, px), (y_low, py))
            ]
            totals = Totals()
            totals._table = _empty_table(len(present))
            kernel.sum_groups(totals._table, *near_one, codes)
            if totals.cancelling():
                totals.start_again()
                kernel.sum_groups(totals._table, *near_one, codes)
            for code, tally in totals.tallies():
                restored = tally.scaled(*(Fraction(2) ** power for power in (px, py, pw)))
                self._rescaled[int(present[code])] = (
                    self._rescaled.get(int(present[code]), Tally()) + restored
                )


def needs_no_copy(block: Block) -> bool:
    """Whether the quick loop can read the block where it lies."""
    columns = [column for column in (block.x, block.y, block.weight) if column is not None]
    plain = all(c.dtype in ("f4", "f8") and c.flags.c_contiguous and c.flags.aligned for c in columns)
    return plain and block.absent is None and block.group is None


def tally(block: Block) -> Tally:
    """The tally of a block that has no groups."""
    if kernel is not twin and len(block.x) >= _QUICK_LOOP_ROWS and (quick := _quick_tally(block)):
        return quick
    if len(block.x) > PART_ROWS:
        return sum(map(tally, block.parts()), Tally())
    totals = Totals()
    totals.add(block)
    if totals.cancelling():
        totals.start_again()
        totals.add(block)
    parts = [part for _, part in totals.tallies()] or [Tally()]
    return sum(parts[1:], parts[0])


def _quick_tally(block: Block) -> Tally | None:
    """The tally by the quick loop, or None where that loop cannot vouch for its digits."""
    if needs_no_copy(block):
        x, y, w = block.x, block.y, block.weight
    else:
        x, y, w, x_low, y_low, _ = Columns.of(block)
        if x_low is not None or y_low is not None:
            return None
    shifts = [_shift_for(x), _shift_for(y)]
    while True:
        table = _empty_table(1)
        table[0, X_SHIFT : Y_SHIFT + 1] = shifts
        y_min, y_max, w_min = kernel.sum_rows(table, x, y, w)
        totals = table[0].tolist()
        ranges = [(totals[X_MIN], totals[X_MAX]), (y_min, y_max)]
        exact = [
            shift if _subtracts_exactly(shift, *ends) else 0.0
            for shift, ends in zip(shifts, ranges, strict=True)
        ]
        if exact == shifts:
            break
        shifts = exact
    squares = [
        totals[field]
        for field, ends, shift in zip((XX, YY), ranges, shifts, strict=True)
        if ends != (shift, shift)
    ]
    if w_min < 0 or not all(2.0**-400 < total < 2.0**400 for total in [totals[W], *squares]):
        return None
    if not math.isfinite(sum(totals)) or _cancelling(table, _MOST_CANCELLATION):
        return None
    return _in_units(next(_tallies(table)), ticks_per_unit(block.x), ticks_per_unit(block.y))


def _shift_for(column: Array) -> float:
    """One of the values, if they look huddled far from 0; otherwise 0, which is near enough."""
    probes = sorted(filter(math.isfinite, column[:: len(column) // 61].tolist())) or [0.0]
    middle = float(probes[len(probes) // 2])
    return middle if probes[-1] - probes[0] < abs(middle) / 3 else 0.0


def _subtracts_exactly(shift: float, least: float, most: float) -> bool:
    """Floats within a factor of two of each other subtract without rounding (Sterbenz's lemma)."""
    return min(shift / 2, shift * 2) <= least and most <= max(shift / 2, shift * 2)


def _cancelling(table: Array, most: float) -> bool:
    return bool(
        (table[:, X : Y + 1] ** 2 > table[:, XX : YY + 1 : 2] * (table[:, :X] * (1 - 1 / most))).any()
    )


def _empty_table(groups: int) -> Array:
    table = np.zeros((groups, twin.FIELDS))
    table[:, X_SHIFT] = math.nan
    return table


def _tallies(table: Array) -> Iterator[Tally]:
    """Each row of totals, exactly: a float is a 53-bit integer times a power of two."""
    fractions, powers = np.frexp(np.where(table[:, ROWS, None], table[:, :ROWS], 0.0))
    digits = (fractions * 2.0**53).astype(np.int64).tolist()
    least = powers.min(axis=1, initial=53, keepdims=True)
    columns = digits, (powers - least).tolist(), least.tolist(), table[:, ROWS:].tolist()
    for numerators, shifts, (power,), (rows, x_min, x_max, skipped) in zip(*columns, strict=True):
        if not rows:
            yield Tally(skipped=int(skipped))
            continue
        parts, unit = list(map(operator.lshift, numerators, shifts)), 1 << 53 - power
        w, x, y, xx, xy, yy = map(operator.add, parts[:LOW], parts[LOW:X_SHIFT])
        x_shift, y_shift = map(operator.add, parts[X_SHIFT:X_SHIFT_LOW], parts[X_SHIFT_LOW:])
        moments = Moments(int(rows), w, x, y, xx, xy, yy, unit).moved(x_shift, y_shift, unit)
        yield Tally(moments.reduced(), int(skipped), x_min, x_max)


def _in_units(ticks: Tally, x_ticks: int, y_ticks: int) -> Tally:
    return ticks if x_ticks == y_ticks == 1 else ticks.scaled(Fraction(1, x_ticks), Fraction(1, y_ticks))
