"""Customary codes for a missing value, such as -9999, which would pull the line far off."""

import re

import numpy as np

from fitline.core.errors import DataError
from fitline.core.source import Array
from fitline.data.tables.cells import Values
from fitline.data.tables.table import Table

_CODE = re.compile(r"-99+(\.9+)?|-9\.99+|999+(\.9+)?|99\.99+|-32768")


class Codes:
    """Watches the two ends of a column's range."""

    def __init__(self, table: Table, column: int) -> None:
        self.table, self.column = table, column
        self._first_lines: dict[str, int] = {}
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
            rest = rest[rest != code]

    def finish(self) -> None:
        spread = self._high - self._low
        for text, line in self._first_lines.items():
            code = float(text)
            gap = max(self._low - code, code - self._high)
            # Real values often trail far upwards, but seldom far below zero.
            far = gap > 3 * spread if code > 0 else gap > spread or (code < -99 and self._low >= 0)
            if far and spread > 0:
                raise DataError(
                    f"{self.table.place(line)}: {text} in {self.table.mention(self.column)} looks like a code "
                    f"for a missing value, as the others lie from {self._low:g} to {self._high:g}. "
                    f"Give --missing {text} if it is one, or --missing none if it is data."
                )


def _written(number: object) -> str:
    return str(number).removesuffix(".0")
