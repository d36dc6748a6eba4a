"""From blocks of rows to their moments: choosing the loop, and checking that it kept its digits."""

import math
import operator
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import numpy as np

from fitline.exceptions import RowError
from fitline.moments import kernel, twin
from fitline.moments.exact_moments import ExactMoments
from fitline.moments.fields import (
    ROWS,
    SHIFTS,
    X_MAX,
    X_MIN,
    X_SHIFT,
    XX,
    Y_SHIFT,
    YY,
    W,
    empty_totals,
    is_ordinary,
)
from fitline.moments.sorting import GroupSorter
from fitline.moments.source import PART_ROWS, Array, Block
from fitline.moments.table import MomentTable, Outsized
from fitline.moments.values import native, split, ticks_per_unit

_QUICK_LOOP_ROWS = 4096  # below this, choosing the quick loop's shifts costs more than the loop saves
_MOST_CANCELLATION = 1024  # of a sum of squares, when it is centred; the sums have that much to spare


class KernelBlock(NamedTuple):
    """A block as the kernel takes it."""

    x: Array
    y: Array
    w: Array | None
    x_low: Array | None
    y_low: Array | None
    group: Array | None

    @classmethod
    def of(cls, block: Block) -> "KernelBlock":
        (x, x_low), (y, y_low) = split(block.x), split(block.y)
        if block.absent is not None:
            y = np.where(block.absent, math.nan, y)
        w = None if block.weight is None else split(block.weight)[0]
        return cls(x, y, w, x_low, y_low, None if block.group is None else native(block.group, np.int64))


class RunningTotals:
    """Each group's totals, by the careful loop. Rows without groups are group 0."""

    def __init__(self, groups: int = 1) -> None:
        self._totals, self._ticks = empty_totals(groups), (1, 1)
        self._outsized: dict[int, Outsized] = {}
        self._sorter = GroupSorter()

    def table(self, groups: int = 1) -> MomentTable:
        if groups > len(self._totals):
            known, self._totals = self._totals, empty_totals(groups)
            self._totals[: len(known)] = known
        return MomentTable(self._totals, self._ticks, self._outsized)

    def add(self, block: Block) -> None:
        self._ticks = ticks_per_unit(block.x), ticks_per_unit(block.y)
        columns = KernelBlock.of(block)
        totals = self.table(len(block.labels)).totals
        parts = self._sorter.parts(len(totals), columns.group, *columns[:5])
        if sum(kernel.loops.sum_groups(totals, *part) for part in parts):
            self._add_awkward(columns, block.line_numbers)

    def cancelling(self, most: float = _MOST_CANCELLATION) -> bool:
        """Whether a group's first row lay so far from its others that it made a poor shift."""
        return _cancelling(self._totals, most)

    def start_again(self) -> None:
        """Empty the totals, to add the same rows shifted by their means."""
        shifts = twin.shifts_at_means(self._totals)
        self._totals, self._outsized = empty_totals(len(shifts)), {}
        self._totals[:, SHIFTS] = shifts

    def _add_awkward(self, columns: KernelBlock, line_numbers: range | Array) -> None:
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
                raise RowError(int(line_numbers[rows[bad.argmax()]]), problem)

        powers = np.round(np.frexp(np.column_stack([x, y, w]))[1] / 384).astype(int) * 384
        kinds, kind = np.unique(powers @ [2**26, 2**13, 1], return_inverse=True)
        for chosen in (kind == position for position in range(len(kinds))):
            px, py, pw = powers[chosen.argmax()].tolist()
            present, codes = np.unique(group[chosen], return_inverse=True)
            near_one = [
                np.ldexp(v[chosen], -p) for v, p in ((x, px), (y, py), (w, pw), (x_low, px), (y_low, py))
            ]
            totals = RunningTotals(len(present))
            kernel.loops.sum_groups(totals._totals, *near_one, codes)
            if totals.cancelling():
                totals.start_again()
                kernel.loops.sum_groups(totals._totals, *near_one, codes)
            x_by, y_by = Fraction(2) ** px / self._ticks[0], Fraction(2) ** py / self._ticks[1]
            for line, own in zip(present.tolist(), totals._totals, strict=True):
                x_min, x_max = (float(Fraction(own[end]) * x_by) for end in (X_MIN, X_MAX))
                more = Outsized(ExactMoments.of(own).scaled(x_by, y_by, Fraction(2) ** pw), x_min, x_max)
                self._outsized[line] = self._outsized[line] + more if line in self._outsized else more


def needs_no_copy(block: Block) -> bool:
    """Whether the quick loop can read the block where it lies."""
    columns = [column for column in (block.x, block.y, block.weight) if column is not None]
    plain = all(c.dtype in ("f4", "f8") and c.flags.c_contiguous and c.flags.aligned for c in columns)
    return plain and block.absent is None and block.group is None


def moments_of(block: Block) -> MomentTable:
    """A table with a line for each group, or with one line if the block has none."""
    columns = quick_columns(block) if kernel.is_compiled() else None
    if columns and (quick := quickly(block, columns)):
        return quick
    if len(block.x) > PART_ROWS:
        return reduce(operator.add, map(moments_of, block.parts()))
    totals = RunningTotals()
    totals.add(block)
    if totals.cancelling():
        totals.start_again()
        totals.add(block)
    return totals.table(len(block.labels))


def moments_of_cells(x: Array, x_low: Array | None, ticks: int, y: Array) -> MomentTable | None:
    """A line for each column of floats in y, with one split x; or None where the loop cannot vouch for it."""
    totals = empty_totals(y.shape[1])
    if not kernel.is_compiled() or kernel.loops.sum_cells(totals, x, x_low, y):
        return None
    if len(x) > _MOST_CANCELLATION and _cancelling(totals, _MOST_CANCELLATION):  # fewer rows cannot
        return None
    return MomentTable(totals, (ticks, 1))


def quick_columns(block: Block) -> tuple[Array, Array, Array | None] | None:
    """x, y and the weights, if the quick loop can take them."""
    if block.group is not None or len(block.x) < _QUICK_LOOP_ROWS:
        return None
    if needs_no_copy(block):
        return block.x, block.y, block.weight
    x, y, w, x_low, y_low, _ = KernelBlock.of(block)
    return (x, y, w) if x_low is None and y_low is None else None


def quickly(
    block: Block, columns: tuple[Array, Array, Array | None], carrier: tuple[object, ...] = ()
) -> MomentTable | None:
    """The table by the quick loop, or None where that loop cannot vouch for its digits.

    `carrier` has the loop's further arguments, if it is to sum the powers too.
    """
    x, y, w = columns
    shifts = [_shift_for(x), _shift_for(y)]
    while True:
        table, extremes = empty_totals(1), np.empty(3)
        table[0, X_SHIFT : Y_SHIFT + 1] = shifts
        kernel.loops.sum_rows(table, extremes, x, y, w, *carrier)
        totals, (y_min, y_max, w_min) = table[0].tolist(), extremes.tolist()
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
    in_range = math.isfinite(sum(totals)) and is_ordinary(shifts).all()
    if not in_range or _cancelling(table, _MOST_CANCELLATION):
        return None
    return MomentTable(table, (ticks_per_unit(block.x), ticks_per_unit(block.y)))


def _shift_for(column: Array) -> float:
    """One of the values, if they look huddled far from 0; otherwise 0, which is near enough."""
    probes = sorted(filter(math.isfinite, column[:: len(column) // 61].tolist())) or [0.0]
    middle = float(probes[len(probes) // 2])
    return middle if probes[-1] - probes[0] < abs(middle) / 3 else 0.0


def _subtracts_exactly(shift: float, least: float, most: float) -> bool:
    """Whether the whole range is within a factor of two of the shift, and so subtracts exactly (Sterbenz)."""
    return min(shift / 2, shift * 2) <= least and most <= max(shift / 2, shift * 2)


def _cancelling(totals: Array, most: float) -> bool:
    if len(totals) != 1:
        return bool(twin.cancelling(totals, most).any())
    w, x, y, xx, _, yy = totals[0, :ROWS].tolist()  # a small fit has no time for NumPy
    return bool(x * x > xx * w * (1 - 1 / most) or y * y > yy * w * (1 - 1 / most))
