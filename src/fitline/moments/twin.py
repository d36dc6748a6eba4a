"""The kernel's loops in NumPy, for machines without a C compiler: as accurate, but slower.

_kernel.pyi describes them. The twin has no quick loop, and leaves every solve to exact integers.
"""

import numpy as np

from fitline.moments.fields import (
    LOW,
    ROWS,
    SHIFTS,
    SKIPPED,
    X_MAX,
    X_MIN,
    X_SHIFT,
    X_SHIFT_LOW,
    W,
    X,
    Y,
    is_ordinary,
)
from fitline.moments.source import Array, Floats, usable
from fitline.moments.twin_pairs import count_slopes as count_slopes
from fitline.moments.twin_pairs import select_slopes as select_slopes
from fitline.moments.twin_residuals import fit_spread as fit_spread
from fitline.moments.twin_residuals import join_levels as join_levels
from fitline.moments.twin_residuals import sum_cell_residuals as sum_cell_residuals
from fitline.moments.twin_residuals import sum_residuals as sum_residuals
from fitline.moments.twin_windows import slide_windows as slide_windows

_ROWS_AT_A_TIME = 1 << 13  # few enough to stay in the processor's cache
Pair = tuple[Array, Array]


def sort_out(x: Array, y: Array, w: Array | None) -> tuple[Array, Array]:
    """Which rows are left out as missing, and which of the others the loop cannot take."""
    used, ordinary = usable(x, y, w), is_ordinary(x) & is_ordinary(y)
    return ~used, used & ~(ordinary if w is None else ordinary & is_ordinary(w) & (w > 0))


def two_sum(a: Floats, b: Floats) -> Pair:
    """a + b as rounded, and what the rounding lost."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _add(a: Pair, b: Pair) -> Pair:
    high, lost = two_sum(a[0], b[0])
    return two_sum(high, lost + (a[1] + b[1]))


def _sum(totals: Array, field: int) -> Pair:
    return totals[:, field], totals[:, field + LOW]


def _set(totals: Array, field: int, value: Pair) -> None:
    totals[:, field], totals[:, field + LOW] = value


def _halves(a: Array) -> Pair:
    spread = a * (2.0**27 + 1)
    upper = spread - (spread - a)
    return upper, a - upper


def multiply(a: Pair, b: Pair) -> Pair:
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


def sort_by_group(places: Array, sorted_group: Array, group: Array, /, *pairs: Array) -> float:
    order = np.argsort(np.where(group < 0, len(places), group), kind="stable")
    for room, column in zip((sorted_group, *pairs[::2]), (group, *pairs[1::2]), strict=True):
        room[:] = column[order]
    return float(np.count_nonzero(group >= 0))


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
    unset = np.isnan(totals[:, X_SHIFT])
    totals[unset, SHIFTS] = np.column_stack([column[first[unset]] for column in columns])
    np.minimum.at(totals[:, X_MIN], group, x)
    np.maximum.at(totals[:, X_MAX], group, x)
    totals[:, ROWS] += np.bincount(group)

    shifts = -totals[:, SHIFTS][group].T
    dx, dy = _add((x, x_low), (shifts[0], shifts[2])), _add((y, y_low), (shifts[1], shifts[3]))
    weight = (np.ones_like(x) if w is None else w, np.zeros_like(x))
    wx, wy = (dx, dy) if w is None else (multiply(weight, dx), multiply(weight, dy))
    for field, terms in enumerate([weight, wx, wy, multiply(wx, dx), multiply(wx, dy), multiply(wy, dy)]):
        _set(totals, field, _add(_sum(totals, field), _total(terms, group, len(present))))
    table[present] = totals


def merge(table: Array, more: Array, homes: Array, /) -> None:
    more, homes = more[homes >= 0], homes[homes >= 0]
    swap = more[:, [W]] > table[homes][:, [W]]
    heavy, light = np.where(swap, more, table[homes]), np.where(swap, table[homes], more)
    heavy[:, SKIPPED] += light[:, SKIPPED]
    heavy[:, X_MIN] = np.minimum(heavy[:, X_MIN], light[:, X_MIN])
    heavy[:, X_MAX] = np.maximum(heavy[:, X_MAX], light[:, X_MAX])
    light = _moved(light, heavy[:, SHIFTS])
    for field in range(ROWS + 1):
        _set(heavy, field, _add(_sum(heavy, field), _sum(light, field)))
    far = cancelling(heavy, 1000)
    heavy[far] = _moved(heavy[far], shifts_at_means(heavy[far]))
    table[homes] = heavy


def cancelling(totals: Array, most: float) -> Array:
    """Whether each line's shifts lie so far from its rows that centring shrinks a sum that many times."""
    w, x, y, xx, _, yy = totals[:, :ROWS].T.copy()
    w *= 1 - 1 / most
    return np.asarray((x * x > xx * w) | (y * y > yy * w))


def shifts_at_means(totals: Array) -> Array:
    means = totals[:, X : Y + 1] / np.where(totals[:, W] > 0, totals[:, W], 1)[:, None]
    return np.hstack(two_sum(totals[:, X_SHIFT:X_SHIFT_LOW], totals[:, X_SHIFT_LOW:X_MIN] + means))


def _moved(totals: Array, shifts: Array) -> Array:
    old, new, moved = totals[:, SHIFTS].T.copy(), -shifts.T, totals.copy()
    old[:, totals[:, ROWS] == 0] = new[:, np.isnan(new[0])] = 0  # a line with no rows has no shifts
    a, b = (_add((old[i], old[i + 2]), (new[i], new[i + 2])) for i in (0, 1))
    w, x, y, xx, xy, yy = (_sum(totals, field) for field in range(ROWS))
    new_x, new_y = _add(x, multiply(a, w)), _add(y, multiply(b, w))
    xx, yy = _add(xx, multiply(a, _add(x, new_x))), _add(yy, multiply(b, _add(y, new_y)))
    xy = _add(xy, _add(multiply(a, new_y), multiply(b, x)))
    for field, value in enumerate([w, new_x, new_y, xx, xy, yy]):
        _set(moved, field, value)
    moved[:, SHIFTS] = shifts
    return moved


def student_p(found: Array, df: Array, t: Array, /) -> None:
    from scipy import special

    found[:] = 2 * special.stdtr(df, -np.abs(t))


def student_reach(found: Array, df: Array, level: float, /) -> None:
    from scipy import special

    tail = (1 - level) / 2
    t = -special.stdtrit(df, tail)
    with np.errstate(all="ignore"):  # a secant step, because older SciPy stops at ten digits or so
        here, beyond = special.stdtr(df, -t), special.stdtr(df, -t * (1 + 1e-5))
        step = 1e-5 * (here - tail) / (here - beyond)
        found[:] = np.where(np.abs(step) < 1e-5, t * (1 + step), t)


def number_keys(codes: Array, firsts: Array, keys: Array) -> float:
    _, first, position = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(first)
    firsts[: len(first)], codes[:] = first[order], np.argsort(order)[position]
    return len(first)
