"""From a block of rows to its moments and its Powers, in one loop where that keeps their digits."""

import math
import operator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import numpy as np

from fitline.moments import kernel
from fitline.moments.exact import rounded
from fitline.moments.fields import X_SHIFT, empty_totals
from fitline.moments.powers import End, ExactRow, Frame, Powers, over
from fitline.moments.source import Array, Block, usable
from fitline.moments.summing import KernelBlock, moments_of, quick_columns, quickly
from fitline.moments.table import MomentTable
from fitline.moments.twin_powers import carry_powers
from fitline.moments.values import ticks_per_unit

_PILOT_ROWS = 509  # a prime, so as not to keep in step with a cycle
_MOST_BLOCK_STRIPS = 4096
_MOST_EXCESS = 4  # of a sum of squares about the pilot, over that about the block's own line
_SAFE = 2.0**70  # products of twelve values within this factor of 1 neither overflow nor underflow
# The layout of Powers in c/powers.h.
_TERMS, _SUMS, _PULLS, _ORDER = 29, slice(0, 15), slice(15, 20), slice(26, 29)
_STEPS = [[23, 24, 21], [24, 25, 22], [21, 22, 20]]


@dataclass(frozen=True)
class Carried:
    """One line's moments, and its Powers if they were summed and it has rows. These add, in order."""

    moments: MomentTable
    powers: Powers | None = None

    def __add__(self, later: "Carried") -> "Carried":
        moments = self.moments + later.moments
        if self.powers and later.powers:
            return Carried(moments, self.powers.then(later.powers, Frame.of(moments.solve())))
        filled = [each.powers for each in (self, later) if each.moments.rows.any()]
        return Carried(moments, filled[0] if len(filled) == 1 else None)


class _Carrier(NamedTuple):
    """What the kernel is given, and fills."""

    powers: Array
    strips: Array
    strip_rows: int
    pilot: tuple[float, float, float]  # a point of the line, and its slope

    @classmethod
    def of(cls, rows: int, pilot: tuple[float, float, float]) -> "_Carrier":
        strip_rows = 1 << ((rows - 1) // _MOST_BLOCK_STRIPS).bit_length()
        return cls(np.zeros(3 * _TERMS + 5), np.zeros((math.ceil(rows / strip_rows), 6)), strip_rows, pilot)

    def found(self, block: Block, table: MomentTable, frame: Frame, y_unit: Fraction) -> Powers:
        """The Powers that were summed. `frame` is the pilot's, and `y_unit` the kernel's 1, in data units."""
        terms, (_, at_least, _, at_most, w_max) = self.powers[:-5].reshape(3, -1), self.powers[-5:].tolist()
        if block.weight is None:
            terms, w_max = terms[[0, 0, 0]], 1.0
        rises, falls, travel = terms[1, _ORDER].tolist()
        least, most = table.x_range
        return Powers(
            frame,
            terms[:, _SUMS],
            terms[2, _PULLS],
            terms[1][np.array(_STEPS)],
            self.strips if self.strips[:, 0].all() else self.strips[self.strips[:, 0] > 0],
            w_max,
            rises,
            falls,
            travel * rounded(y_unit),
            _first_row(block),
            _first_row(block.view(slice(None, None, -1))),
            End(least.item(), at_least),
            End(most.item(), at_most),
        )


@np.errstate(all="ignore")
def carried(block: Block) -> Carried:
    """The moments and the Powers of a block that has no groups."""
    table = None
    if columns := quick_columns(block):
        carrier = _Carrier.of(len(block.x), _pilot_for(*columns))
        if kernel.is_compiled():
            table = quickly(block, columns, carrier)
        else:
            table = moments_of(block)
            carry_powers(*columns, carrier.powers, carrier.strips, carrier.strip_rows, carrier.pilot)
        if table and _pilot_was_good(carrier, table):
            x_unit, y_unit = (Fraction(1, ticks) for ticks in table.ticks)
            x, y, slope = map(Fraction, carrier.pilot)
            frame = Frame(x * x_unit, y * y_unit, slope * y_unit / x_unit, x_unit, y_unit, Fraction(1))
            return Carried(table, carrier.found(block, table, frame, y_unit))
    if len(parts := list(block.parts())) > 1:  # so that no copy is large
        return reduce(operator.add, map(_about_own_line, parts))
    return _about_own_line(block, table)


def _pilot_for(x: Array, y: Array, w: Array | None) -> tuple[float, float, float]:
    """The least-squares line of a few evenly spaced rows."""
    few = slice(None, None, len(x) // _PILOT_ROWS)
    x, y = x[few].astype(float), y[few].astype(float)
    w = np.ones(len(x)) if w is None else w[few].astype(float)
    used = usable(x, y, w)
    x, y, w = x[used], y[used], w[used] / w[used].sum()
    d = x - w @ x
    return w @ x, w @ y, (w * d) @ (y - w @ y) / ((w * d) @ d)


def _pilot_was_good(carrier: _Carrier, table: MomentTable) -> bool:
    """Whether the pilot lay near the block's own line, and the powers within the range of floats."""
    best, (x_ticks, y_ticks) = table.solve(), table.ticks
    sd_x, scatter = best.sd_x.item() * x_ticks, best.scatter.item() * y_ticks
    plain, weighted, _ = carrier.powers[:-5].reshape(3, -1)
    w, _, _, dd, _, rr = (weighted if weighted[0] else plain)[:6]
    return bool(
        all(1 / _SAFE < size < _SAFE for size in (sd_x, scatter, w / best.rows.item()))
        and dd <= _MOST_EXCESS * w * sd_x**2
        and rr <= _MOST_EXCESS * w * scatter**2
    )


def _about_own_line(block: Block, table: MomentTable | None = None) -> Carried:
    """The Powers about the block's own line, by a second loop over copies that are scaled to be near 1."""
    table = table or moments_of(block)
    if not table.rows[0]:
        return Carried(table)
    own, columns = Frame.of(table.solve()), KernelBlock.of(block)
    x, x_origin, x_unit = _near_one(columns.x, columns.x_low, own.x, own.d_unit, ticks_per_unit(block.x))
    y, y_origin, y_unit = _near_one(columns.y, columns.y_low, own.y, own.r_unit, ticks_per_unit(block.y))
    w, w_unit = None, Fraction(1)
    if columns.w is not None:
        w, _, w_unit = _near_one(columns.w, None, Fraction(0), own.w_unit, 1)

    # The pilot's point is rounded along the line, or far from 0 a steep line would miss its rows.
    x0 = over(own.x - x_origin, x_unit)
    along = x_origin + Fraction(x0) * x_unit
    y0, slope = over(own.y + own.slope * (along - own.x) - y_origin, y_unit), over(own.slope * x_unit, y_unit)
    carrier = _Carrier.of(len(x), (x0, y0, slope))
    if kernel.is_compiled():
        unwanted = empty_totals(1)
        unwanted[0, X_SHIFT] = 0
        kernel.loops.sum_rows(unwanted, np.empty(3), x, y, w, *carrier)
    else:
        carry_powers(x, y, w, *carrier)
    height, tilt = y_origin + Fraction(y0) * y_unit, Fraction(slope) * y_unit / x_unit
    # Where x or y never varies, d or r is 0, and any other unit might overflow in a later frame.
    units = x_unit if own.d_unit else own.d_unit, y_unit if own.r_unit else own.r_unit
    return Carried(table, carrier.found(block, table, Frame(along, height, tilt, *units, w_unit), y_unit))


def _near_one(
    high: Array, low: Array | None, mean: Fraction, spread: Fraction, ticks: int
) -> tuple[Array, Fraction, Fraction]:
    """(value − origin)/unit, with that origin and unit. Plain floats keep every digit, and so their order."""
    size = (spread or abs(mean) or Fraction(1)) * ticks
    power = size.numerator.bit_length() - size.denominator.bit_length()
    origin = Fraction(0)
    if low is not None:
        near = rounded(mean * ticks)
        near_low = rounded(mean * ticks - Fraction(near))
        high, origin = (high - near) + (low - near_low), Fraction(near) + Fraction(near_low)
    return np.ldexp(high, -power), origin / ticks, Fraction(2) ** power / ticks


def _first_row(block: Block) -> ExactRow:
    """The first usable row, as exact fractions."""
    start, length = 0, 16
    while True:
        x, y, w, x_low, y_low, _ = KernelBlock.of(block.view(slice(start, start + length)))
        if (used := usable(x, y, w)).any():
            break
        start, length = start + length, min(4 * length, 1 << 16)
    row = used.argmax()

    def exact(high: Array, low: Array | None, column: Array) -> Fraction:
        return (Fraction(high[row]) + Fraction(0 if low is None else low[row])) / ticks_per_unit(column)

    return ExactRow(exact(x, x_low, block.x), exact(y, y_low, block.y), Fraction(1 if w is None else w[row]))
