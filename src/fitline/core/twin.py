"""The kernel's careful loop in NumPy, for machines without a C compiler: as accurate, but slower."""

import numpy as np

from fitline.core.source import Array

# A table has one row of totals for each group. The struct in _kernel.c has the same fields.
W, X, Y, XX, XY, YY = range(6)
LOW = 6  # each sum is a pair: its low part stands this many places after it
X_SHIFT, Y_SHIFT, X_SHIFT_LOW, Y_SHIFT_LOW, ROWS, X_MIN, X_MAX, SKIPPED = range(12, 20)
FIELDS = 20
ORDINARY = 200  # products of a few values between 2⁻²⁰⁰ and 2²⁰⁰ neither overflow nor underflow

_ROWS_AT_A_TIME = 1 << 13  # few enough to stay in the processor's cache
Pair = tuple[Array, Array]


def is_ordinary(values: Array) -> Array:
    size = np.abs(values)
    return np.asarray((size <= 2.0**ORDINARY) & ((size >= 2.0**-ORDINARY) | (size == 0)))


def sort_out(x: Array, y: Array, w: Array | None) -> tuple[Array, Array]:
    """Which rows are left out as missing, and which of the others the loop cannot take."""
    skipped, ordinary = np.isnan(x) | np.isnan(y), is_ordinary(x) & is_ordinary(y)
    if w is not None:
        skipped |= np.isnan(w) | (w == 0)
        ordinary &= is_ordinary(w) & (w > 0)
    return skipped, ~(skipped | ordinary)


def two_sum(a: Array, b: Array) -> Pair:
    """a + b as rounded, and what the rounding lost."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _halves(a: Array) -> Pair:
    spread = a * (2.0**27 + 1)
    upper = spread - (spread - a)
    return upper, a - upper


def _multiply(a: Pair, b: Pair) -> Pair:
    """Dekker's product: halves of 26 bits multiply exactly."""
    high = a[0] * b[0]
    (a1, a2), (b1, b2) = _halves(a[0]), _halves(b[0])
    return high, ((a1 * b1 - high) + a1 * b2 + a2 * b1) + a2 * b2 + (a[0] * b[1] + a[1] * b[0])


def _total(terms: Pair, group: Array, groups: int) -> Pair:
    """Each group's sum. Terms rounded to a coarse enough grid add exactly; so does what they leave."""

    def add(values: Array) -> Array:
        return values.sum(keepdims=True) if groups == 1 else np.bincount(group, values, groups)

    rest, sums = terms[0], []
    for _ in range(2):
        bound = 4 * add(np.abs(rest))
        bound = bound if groups == 1 else bound[group]
        coarse = (bound + rest) - bound
        rest = rest - coarse
        sums.append(add(coarse))
    high, low = two_sum(*sums)
    return high, low + add(rest + terms[1])


def sum_groups(
    table: Array,
    x: Array,
    y: Array,
    w: Array | None,
    x_low: Array | None,
    y_low: Array | None,
    group: Array | None,
    /,
) -> int:
    """Add each row to its group's totals, and return how many rows were left to the caller."""
    awkward_rows = 0
    for start in range(0, len(x), _ROWS_AT_A_TIME):
        part = slice(start, start + _ROWS_AT_A_TIME)
        zeros = np.zeros(len(x[part]))
        codes = zeros.astype(np.int64) if group is None else group[part]
        skipped, awkward = sort_out(x[part], y[part], None if w is None else w[part])
        np.add.at(table[:, SKIPPED], codes[skipped & (codes >= 0)], 1)
        awkward_rows += int(np.count_nonzero(awkward & (codes >= 0)))
        used = ~(skipped | awkward) & (codes >= 0)
        if used.any():
            columns = [(zeros if column is None else column[part])[used] for column in (x, y, x_low, y_low)]
            _add_rows(table, columns, None if w is None else w[part][used], codes[used])
    return awkward_rows


def _add_rows(table: Array, columns: list[Array], w: Array | None, codes: Array) -> None:
    present, first, group = np.unique(codes, return_index=True, return_inverse=True)
    totals = table[present]
    x, y, x_low, y_low = columns
    unset, new = np.isnan(totals[:, X_SHIFT]), totals[:, ROWS] == 0
    totals[unset, X_SHIFT:ROWS] = np.column_stack([column[first[unset]] for column in columns])
    totals[new, X_MIN] = totals[new, X_MAX] = x[first[new]]
    np.minimum.at(totals[:, X_MIN], group, x)
    np.maximum.at(totals[:, X_MAX], group, x)
    totals[:, ROWS] += np.bincount(group)

    def shifted(high: Array, low: Array, shift: int, shift_low: int) -> Pair:
        difference, lost = two_sum(high, -totals[group, shift])
        return two_sum(difference, lost + (low - totals[group, shift_low]))

    dx, dy = shifted(x, x_low, X_SHIFT, X_SHIFT_LOW), shifted(y, y_low, Y_SHIFT, Y_SHIFT_LOW)
    weight = (np.ones_like(x) if w is None else w, np.zeros_like(x))
    wx, wy = (dx, dy) if w is None else (_multiply(weight, dx), _multiply(weight, dy))
    for field, terms in enumerate([weight, wx, wy, _multiply(wx, dx), _multiply(wx, dy), _multiply(wy, dy)]):
        high, low = _total(terms, group, len(present))
        high, lost = two_sum(totals[:, field], high)
        totals[:, field], totals[:, field + LOW] = two_sum(high, lost + (low + totals[:, field + LOW]))
    table[present] = totals
