"""How closely a student's numbers can be judged: to the digits that they were given with."""

from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from fitline.moments.source import Array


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
        units, digits = np.array([_last_digit(Decimal(text)) for text in texts]).T
        units = units.reshape(values.shape)
        units[values == 0] = units.max()  # a zero does not show how it was rounded
        narrow = digits.max() > 9 and np.array_equal(values, values.astype(np.float32), equal_nan=True)
        return cls(values, units, bool(narrow or 7 <= digits.max() <= 9))

    def agree(self, expected: Array, noise: Array) -> Array:
        """For each value, whether it is the expected one, rounded or cut short."""
        gap = np.abs(self.values - expected)
        cut = (np.abs(self.values) < np.abs(expected)) & (gap < self.units * (1 - 1e-9))
        both_overflow = ~np.isfinite(self.values) & ~(np.abs(expected) < 1e30)
        return np.asarray((np.isfinite(gap) & (gap <= self.units / 2 + noise)) | cut | both_overflow)


def _last_digit(value: Decimal) -> tuple[float, int]:
    """Its unit, and how many digits there are. 71300 may be rounded to three."""
    if not value or not value.is_finite():
        return 0.0, 0
    _, digits, exponent = value.as_tuple()
    if exponent == 0:
        exponent = max(min(int(value.normalize().as_tuple().exponent), len(digits) - 3), 0)
    return float(f"1e{exponent}"), len(digits)
