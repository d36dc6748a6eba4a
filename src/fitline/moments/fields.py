"""How a line's totals are laid out. The struct in c/kernel.h has the same fields."""

import math

import numpy as np
from numpy.typing import ArrayLike

from fitline.moments.source import Array

W, X, Y, XX, XY, YY, ROWS = range(7)  # sums of x and y less their shifts, and the count of rows
LOW = 8  # each sum is a pair of floats: its low part stands this many places after it
X_SHIFT, Y_SHIFT, X_SHIFT_LOW, Y_SHIFT_LOW, X_MIN, X_MAX, SKIPPED = range(16, 23)
SHIFTS = slice(X_SHIFT, X_MIN)
FIELDS = 24
ORDINARY = 200  # products of a few values between 2⁻²⁰⁰ and 2²⁰⁰ neither overflow nor underflow

_NO_ROWS = np.zeros(FIELDS)
_NO_ROWS[[X_SHIFT, X_MIN, X_MAX]] = math.nan, math.inf, -math.inf

# A line's sums over its residuals (c/residuals.c): the terms; x, y, r and v of its last row; how many rows
# it has had; and the share of a run that each row is.
TERMS, STEPS, LAST, SEEN, PER_ROW, RESIDUAL_FIELDS = 24, slice(14, 23), slice(24, 28), 28, 29, 32
RUNS, RUN_TERMS = 8, 5  # each line's rows are cut into so many equal runs, with so many sums


def empty_totals(lines: int) -> Array:
    totals = aligned(lines, FIELDS)
    totals[:] = _NO_ROWS
    return totals


def aligned(lines: int, fields: int) -> Array:
    """An unfilled array. Where there are several rows, they start at cache lines."""
    if lines < 2:
        return np.empty((lines, fields))
    room = np.empty(lines * fields + 8)
    start = -room.ctypes.data % 64 // 8
    return room[start : start + lines * fields].reshape(lines, fields)


def is_ordinary(values: ArrayLike) -> Array:
    size = np.abs(values)
    return np.asarray((size <= 2.0**ORDINARY) & ((size >= 2.0**-ORDINARY) | (size == 0)))
