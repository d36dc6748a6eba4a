"""How closely a student's numbers can be judged: to the digits that they were given with."""

from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from fitline.moments.source import Array

_USUAL_DIGITS = 3  # a whole number has at least these, unless no value beside it has so many


class Typed(NamedTuple):
    values: Array
    units: Array  # of each value's last digit
    single: bool  # they may have been computed in float32

    @classmethod
    def of(cls, given: Any) -> "Typed":
        """Text keeps its last zeros. A number has the fewest digits that spell it."""
        cells = np.asarray(given)
        values = cells.astype(float)
        texts = [
            each if isinstance(each, str) else repr(float(each)).removesuffix(".0")
            for each in cells.ravel().tolist()
        ]
        decimals = [Decimal(text) for text in texts]
        fewest = min(max(len(each.normalize().as_tuple().digits) for each in decimals), _USUAL_DIGITS)
        units, digits = np.array([_last_digit(each, fewest) for each in decimals]).T
        units = units.reshape(values.shape)
        units[values == 0] = units.max()  # a zero does not show how it was rounded
        narrow = digits.max() > 9 and np.array_equal(values, values.astype(np.float32), equal_nan=True)
        return cls(values, units, bool(narrow or 7 <= digits.max() <= 9))

    def agree(self, expected: Array, noise: Array) -> Array:
        """For each value, whether it is the expected one, rounded or cut short."""
        rounded, cut = self._spellings(expected, noise)
        return np.asarray(rounded | cut)

    def agree_alike(self, expected: Array, noise: Array) -> Array:
        """For each row, whether its values are the expected ones: all rounded, or all cut short."""
        rounded, cut = self._spellings(expected, noise)
        return np.asarray(rounded.all(axis=1) | cut.all(axis=1))

    def _spellings(self, expected: Array, noise: Array) -> tuple[Array, Array]:
        gap = np.abs(self.values - expected)
        both_overflow = ~np.isfinite(self.values) & ~(np.abs(expected) < 1e30)
        same = (np.isfinite(gap) & (gap <= noise)) | both_overflow
        rounded = np.isfinite(gap) & (gap <= self.units / 2 + noise)
        cut = (np.abs(self.values) < np.abs(expected)) & (gap < self.units * (1 - 1e-9))
        return same | rounded, same | cut


def _last_digit(value: Decimal, fewest: int) -> tuple[float, int]:
    """Its unit, and how many digits there are. 71300 may be rounded to as few as `fewest`."""
    if not value or not value.is_finite():
        return 0.0, 0
    _, digits, exponent = value.as_tuple()
    if exponent == 0:
        exponent = max(min(int(value.normalize().as_tuple().exponent), len(digits) - fewest), 0)
    return float(f"1e{exponent}"), len(digits)
