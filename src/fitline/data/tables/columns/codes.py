"""Customary codes for a missing value, such as -9999, which would pull the line far off."""

import re
from collections import Counter

import numpy as np

from fitline.core.errors import DataError
from fitline.core.source import Array
from fitline.data.tables.columns.cells import Values
from fitline.data.tables.table import Table

_CODE = re.compile(
    r"-99+(\.9+)?|-9\.99+|999+(\.9+)?|99\.99+|-999\.25|-(777+|888+)|-3276[78]"
    r"|-?(1|9\.9[0-9]*|3\.40[0-9]*)e\+(20|3[0-8])"  # the fill values of instruments and grids
)


class Codes:
    """Watches the two ends of a column's range."""

    def __init__(self, table: Table, column: int) -> None:
        self.table, self.column = table, column
        self._first_lines: dict[str, int] = {}
        self._counts = Counter[str]()
        self._low, self._high = np.inf, -np.inf  # of the other values

    def watch(self, values: Values, lines: range | Array) -> None:
        if values.array.dtype == object:
            return
        rest = values.array if values.absent is None else values.array[~values.absent]
        while rest.size:
            low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
            code = next((end for end in (low, high) if _CODE.fullmatch(_written(end))), None)
            if code is None:
                self._low, self._high = min(self._low, float(low)), max(self._high, float(high))
                return
            self._first_lines.setdefault(_written(code), lines[int(np.argmax(values.array == code))])
            self._counts[_written(code)] += int(np.count_nonzero(rest == code))
            rest = rest[rest != code]

    def finish(self) -> None:
        for text, line in self._first_lines.items():
            if self._stands_apart(float(text), self._counts[text]):
                raise DataError(
                    f"{self.table.place(line)}: {text} in {self.table.mention(self.column)} looks like a "
                    f"code for a missing value, as the others lie from {self._low:g} to {self._high:g}. "
                    f"Give --missing {text} if it is one, or --missing none if it is data."
                )

    def _stands_apart(self, code: float, count: int) -> bool:
        spread, gap = self._high - self._low, max(self._low - code, code - self._high)
        if abs(code) >= 1e20:
            return spread >= 0 and abs(code) > 1e10 * max(-self._low, self._high)
        if spread <= 0:
            return spread == 0 and abs(code) >= 999 and gap > abs(code) / 2
        if code > -99:
            # Real values often trail far upwards or a little below zero, and prices end in 99.
            return gap > (20 if code > 0 and _written(self._high).endswith("99") else 3) * spread
        return gap > spread or (self._low >= 0 and (code < -99 or (code == -99 and count > 1)))


def _written(number: object) -> str:
    return str(number).removesuffix(".0")
