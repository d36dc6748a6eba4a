"""Columns of numbers or dates: making them from what users pass, and using them without losing digits."""

import datetime
import math
import numbers
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from fitline.core.errors import DataError
from fitline.core.exact import Number, rounded
from fitline.core.source import Array
from fitline.core.text import quoted

WHOLE_FLOATS = 2**53  # up to here, a float holds every integer
_MISSING_TYPES = ("NoneType", "NAType", "NaTType", "MaskedConstant")
_TICKS_PER_DAY = {
    "D": 1,
    "h": 24,
    "m": 1440,
    "s": 86400,
    "ms": 86400_000,
    "us": 86400 * 10**6,
    "ns": 86400 * 10**9,
}


def as_column(values: Any, name: str) -> Array:
    """A flat array of floats, integers or datetime64, with NaN or NaT where a value is missing."""
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise DataError(f"{name} must be a sequence of numbers, but it is of type {type(values).__name__}.")
    if isinstance(values, np.ma.MaskedArray) and is_dated(values):
        values = np.where(np.ma.getmaskarray(values), np.array("NaT", values.dtype), values.data)
    elif isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    column = flat(np.asarray(values) if hasattr(values, "__array__") else _from_list(list(values)), name)
    kind = column.dtype.kind
    if kind in "fiub":
        return column
    if kind == "M":
        unit, step = np.datetime_data(column.dtype)
        return column.astype(
            f"M8[{unit if unit in _TICKS_PER_DAY and step == 1 else _nearest(unit)}]", copy=False
        )
    return _from_objects(list(column) if kind == "m" else column.tolist(), name)


def flat(array: Array, name: str) -> Array:
    if array.ndim == 0 or sum(length > 1 for length in array.shape) > 1:
        raise DataError(
            f"{name} must be one column, but its shape is {array.shape}. fitline fits one x to one y."
        )
    return array.reshape(-1)


def is_missing(item: object) -> bool:
    return type(item).__name__ in _MISSING_TYPES or item != item


def _nearest(unit: str) -> str:
    return unit if unit in _TICKS_PER_DAY else "ns" if unit in ("ps", "fs", "as") else "D"


def _from_list(items: list[Any]) -> Array:
    types = set(map(type, items))
    if types <= {float} or (types == {int} and max(map(abs, items)) < 2**63):
        return np.array(items)
    return np.array(items, dtype=object)


def _from_objects(items: list[Any], name: str) -> Array:
    cells = [_cell(item, name, row) for row, item in enumerate(items, 1)]
    dated = [isinstance(cell, np.datetime64) for cell in cells if cell is not None]
    if any(dated):
        if not all(dated):
            raise DataError(f"{name} mixes dates and numbers. Give it one kind of value.")
        return as_column(np.array(cells, dtype="M8"), name)
    wide = any(type(cell) is int and abs(cell) > WHOLE_FLOATS for cell in cells)
    return np.array([math.nan if cell is None else cell for cell in cells], dtype=object if wide else float)


def _cell(item: Any, name: str, row: int) -> float | np.datetime64 | None:
    if isinstance(item, datetime.timedelta | np.timedelta64):
        raise DataError(
            f"row {row}: {name} is a duration. Divide it by the unit that the slope should be in."
        )
    if np.ndim(item):
        raise DataError(f"{name} must be one column, but row {row} holds several values.")
    if is_missing(item):
        return None
    if isinstance(item, numbers.Integral | np.bool_):
        return int(item) if math.isfinite(rounded(int(item))) else math.inf
    if isinstance(item, numbers.Real | Decimal):
        return float(item)
    if isinstance(item, datetime.date | np.datetime64):
        return _instant(item)
    what = (
        "text"
        if isinstance(item, str | bytes)
        else "complex"
        if isinstance(item, complex)
        else "not a number"
    )
    raise DataError(f"row {row}: {quoted(item)} in {name} is {what}. Convert it to a real number or a date.")


def _instant(moment: Any) -> np.datetime64:
    if hasattr(moment, "to_datetime64"):  # pandas keeps nanoseconds
        moment = moment.to_datetime64()
    elif getattr(moment, "tzinfo", None):
        moment = moment.astimezone(datetime.UTC).replace(tzinfo=None)
    return np.datetime64(moment)


def is_dated(column: Array) -> bool:
    return column.dtype.kind == "M"


def ticks_per_day(column: Array) -> int:
    """How many stored units make one day; 1 for plain numbers."""
    return _TICKS_PER_DAY[np.datetime_data(column.dtype)[0]] if is_dated(column) else 1


def native(column: Array, dtype: DTypeLike | None = None) -> Array:
    """The column laid out as C expects, copied only if it is not already."""
    return np.require(column, dtype, ["C", "A"])


def split(column: Array) -> tuple[Array, Array | None]:
    """Floats, and what they lack of the exact values if anything. Dates count in their stored ticks."""
    if is_dated(column):
        missing = np.isnat(column)
        high, low = split(np.where(missing, 0, column.view(np.int64)))
        high[missing] = math.nan
        return high, low
    high = native(column, np.float64)
    if column.dtype.kind == "O":
        pairs = zip(column.tolist(), high.tolist(), strict=True)
        return high, np.array(
            [exact - int(near) if type(exact) is int else 0 for exact, near in pairs], float
        )
    if column.dtype.kind in "iu" and len(high) and max(high.max(), -high.min()) >= WHOLE_FLOATS:
        tail = column % 2048  # what is left has at most 53 bits
        return high, ((column - tail).astype(float) - high) + tail
    return high, None


def offsets(column: Array, origin: Number = 0) -> Array:
    """column − origin as floats, subtracting before digits are lost. Dates count in days."""
    per_day = ticks_per_day(column)
    high, low = split(column)
    if per_day == 1 and low is None and isinstance(origin, float):
        return high - origin
    exact = Fraction(origin) * per_day
    near = rounded(exact)
    return ((high - near) + ((0.0 if low is None else low) - float(exact - Fraction(near)))) / per_day


def as_dates(days: Array) -> Array:
    """Days since 1970 as datetime64, to the millisecond; NaT where no calendar has such a date."""
    milliseconds = np.where(np.abs(days) < 1e10, days, math.nan) * _TICKS_PER_DAY["ms"]
    return np.asarray(np.round(milliseconds).astype("M8[ms]"))


def iso(moment: np.datetime64) -> str:
    """A date in ISO form, with its time if it has one."""
    text = str(np.datetime_as_string(moment, unit="auto"))
    return text + ":00" if text[-3:-2] == "T" else text


def as_inputs(x: Any, *, dated: bool, name: str = "x") -> tuple[Array, tuple[int, ...]]:
    """Values to put into a line, flat, and the shape that they came in."""
    array = (
        np.asarray(x) if hasattr(x, "__array__") and not np.ma.isMaskedArray(x) else np.array(x, dtype=object)
    )
    items: Any = array.reshape(-1)
    if np.ma.isMaskedArray(x):
        items = x.reshape(-1)
    elif dated and array.dtype.kind in "OU":
        items = [_read_iso(item) if isinstance(item, str) else item for item in items]
    column = as_column(items, name)
    if is_dated(column) != dated and not np.isnan(offsets(column)).all():
        raise DataError(
            "This line was learned on dates, so it needs a date such as 2030-01-01, not a number."
            if dated
            else f"This line needs numbers as {name}, not dates."
        )
    return column, array.shape


def _read_iso(text: str) -> datetime.datetime:
    try:
        return datetime.datetime.fromisoformat(text)
    except ValueError:
        raise DataError(
            f"{quoted(text)} is not a date. Write it like 2030-01-01 or 2030-01-01T12:00."
        ) from None
