"""Customary codes for a missing value, such as -9999, which would pull the line far off."""

import re

import numpy as np

from fitline.data.tables.columns.cells import Reader, Values
from fitline.data.tables.columns.evidence import Evidence
from fitline.data.tables.columns.faults import missing_option
from fitline.data.tables.table import Batch
from fitline.exceptions import DataError

_CODE = re.compile(
    r"-99+(\.9+|[0-8])?|-9\.99+|999+(\.9+|[6-8])?|99\.99+|-999\.25|-(777+|888+)"
    r"|-?32767|-32768|65535|-?2147483647|-2147483648|4294967295"  # the limits of 16 and 32 bits
    r"|-?(1|9\.9[0-9]*|3\.40[0-9]*)e\+(20|3[0-8])"  # the fill values of instruments and grids
)


def watch(reader: Reader, batch: Batch, column: Values) -> None:
    """Note the codes at the two ends of these values, and the range of the others."""
    values = column.array
    rest = values if column.absent is None else values[~column.absent]
    while rest.size:
        low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
        code = next((end for end in (low, high) if _CODE.fullmatch(_written(end))), None)
        if code is None:
            if low == low:
                reader.evidence.other_values.widen(float(low), float(high))
            return
        cell = reader.cell(batch, int(np.argmax(values == code)))
        reader.evidence.codes.setdefault(_written(code), cell)
        reader.evidence.code_counts[_written(code)] += int(np.count_nonzero(rest == code))
        rest = rest[rest != code]


def refuse(evidence: Evidence) -> None:
    if not evidence.other_values.ends:
        return
    low, high = evidence.other_values.ends
    if codes := [c for c, count in evidence.code_counts.items() if _apart(float(c), count, low, high)]:
        options, cell = " ".join(map(missing_option, codes)), evidence.codes[codes[0]]
        raise DataError(
            f"{cell.place}: {codes[0]} in {cell.column} looks like a code "
            f"for a missing value, as the others lie from {low:g} to {high:g}. Give {options} if it is one, "
            "or --missing none if it is data."
        )


def _apart(code: float, count: int, low: float, high: float) -> bool:
    spread, gap = high - low, max(low - code, code - high)
    if abs(code) >= 1e20:
        return abs(code) > 1e10 * max(-low, high)
    if gap < abs(code) / 20:
        return False
    if spread == 0:
        return abs(code) >= 999 and gap > abs(code) / 2
    if code > -99:
        # Real values often trail far upwards or a little below zero, and prices end in 99.
        return gap > (20 if code > 0 and _written(high).endswith("99") else 3) * spread
    return gap > spread or (low >= 0 and (code < -99 or count > 1))


def _written(number: object) -> str:
    return str(number).removesuffix(".0")
