"""Columns of numbers or dates: making them from what users pass, and using them without losing digits."""

import datetime
import math
import numbers
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from fitline.exceptions import DataError
from fitline.moments.exact import Number, rounded
from fitline.moments.source import Array
from fitline.moments.twin import multiply
from fitline.text import quoted

WHOLE_FLOATS = 2**53  # up to here, a float holds every integer
Unit = Literal["day", "second"] | None  # what dates and durations count in; numbers have none
UNIT_NAMES: dict[Unit, str] = {"day": "dates", "second": "durations", None: "numbers"}
_UNIT_OF_KIND: dict[str, Unit] = {"M": "day", "m": "second"}
_MISSING_TYPES = ("NoneType", "NAType", "NaTType", "MaskedConstant")
_TICKS_PER_DAY = {"D": 1, "h": 24, "m": 1440, "s": 86400}
_TICKS_PER_DAY |= {"ms": 86400 * 10**3, "us": 86400 * 10**6, "ns": 86400 * 10**9}
_FINER_THAN_NS = ("ps", "fs", "as")


def as_column(values: Any, name: str) -> Array:
    """A flat array of floats, exact numbers, dates or durations, with NaN or NaT where a value is missing."""
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise DataError(f"{name} must be a sequence of numbers, but it is of type {type(values).__name__}.")
    if isinstance(values, np.ma.MaskedArray) and unit_of(values):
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
    if kind == "m":
        unit, step = np.datetime_data(column.dtype)
        if unit in ("Y", "M", "generic"):
            raise DataError(f"{name} is a duration of no fixed length. Give it in days or a smaller unit.")
        unit = "ns" if unit in _FINER_THAN_NS else unit
        finest = unit if unit in ("ms", "us", "ns") else "s"
        return column.astype(f"m8[{finest}]", copy=False)
    return _from_objects(column.tolist(), name)


def flat(array: Array, name: str) -> Array:
    if array.ndim == 0 or sum(length > 1 for length in array.shape) > 1:
        advice = _without_ones(array) if name == "x" else None
        raise DataError(
            f"{name} must be one column, but its shape is {array.shape}. "
            f"{advice or 'fitline fits one x to one y.'}"
        )
    return array.reshape(-1)


def _without_ones(table: Array) -> str | None:
    """Advice for an x that has a column of ones beside it, as courses put there to multiply θ0 by."""
    for axis in (1, 0) if table.ndim == 2 and table.dtype.kind in "fiu" else ():
        for ones in (0, 1) if table.shape[axis] == 2 else ():
            if (table.take(ones, axis) == 1).all():
                part, index = ("column", f":, {1 - ones}") if axis else ("row", f"{1 - ones}")
                return f"fitline adds θ0 itself, so leave out the {part} of ones: np.asarray(X)[{index}]."
    return None


def is_missing(item: object) -> bool:
    return type(item).__name__ in _MISSING_TYPES or item != item


def _nearest(unit: str) -> str:
    if unit in _FINER_THAN_NS:
        return "ns"
    return unit if unit in _TICKS_PER_DAY else "D"


def _from_list(items: list[Any]) -> Array:
    types = set(map(type, items))
    if types <= {float} or (types == {int} and max(map(abs, items)) < 2**63):
        return np.array(items)
    return np.array(items, dtype=object)


def _from_objects(items: list[Any], name: str) -> Array:
    scalars = [_scalar(item, name, row) for row, item in enumerate(items, 1)]
    known = [each for each in scalars if each is not None]
    kinds = {UNIT_NAMES[unit_of(each) if isinstance(each, np.generic) else None] for each in known}
    if len(kinds) > 1:
        raise DataError(f"{name} mixes {' and '.join(sorted(kinds))}. Give it one kind of value.")
    if known and isinstance(known[0], np.generic):
        times = np.array(known)
        column = np.full(len(scalars), "NaT", times.dtype)
        column[[each is not None for each in scalars]] = times
        return as_column(column, name)
    wide = any(not isinstance(each, float) and each != float(each) for each in known)
    return np.array([math.nan if each is None else each for each in scalars], dtype=object if wide else float)


def _scalar(item: Any, name: str, row: int) -> Any:
    """A Python number, a NumPy date or duration, or None."""
    if np.ndim(item):
        raise DataError(f"{name} must be one column, but row {row} holds several values.")
    if is_missing(item):
        return None
    if isinstance(item, datetime.timedelta | np.timedelta64):
        return item.to_timedelta64() if hasattr(item, "to_timedelta64") else np.timedelta64(item)
    if isinstance(item, numbers.Integral | np.bool_):
        return int(item) if math.isfinite(rounded(int(item))) else math.inf
    if isinstance(item, Fraction) or (isinstance(item, Decimal) and 0 < abs(float(item)) < math.inf):
        exact = Fraction(item)
        if math.isinf(rounded(exact)):
            return math.inf
        return int(exact) if exact.denominator == 1 else exact
    if isinstance(item, numbers.Real | Decimal):
        return float(item)
    if isinstance(item, datetime.date | np.datetime64):
        return _instant(item)
    what = "text" if isinstance(item, str | bytes) else "not a number"
    if isinstance(item, complex):
        what = "complex"
    raise DataError(f"row {row}: {quoted(item)} in {name} is {what}. Convert it to a real number or a date.")


def _instant(moment: Any) -> np.datetime64:
    if hasattr(moment, "to_datetime64"):  # pandas keeps nanoseconds
        moment = moment.to_datetime64()
    elif getattr(moment, "tzinfo", None):
        moment = moment.astimezone(datetime.UTC).replace(tzinfo=None)
    return np.datetime64(moment)


def is_dated(column: Array) -> bool:
    return column.dtype.kind == "M"


def unit_of(column: Array | np.generic) -> Unit:
    return _UNIT_OF_KIND.get(column.dtype.kind)


def ticks_per_unit(column: Array) -> int:
    """How many stored ticks make a day of dates, or a second of durations; 1 for plain numbers."""
    if not unit_of(column):
        return 1
    per_day = _TICKS_PER_DAY[np.datetime_data(column.dtype)[0]]
    return per_day if is_dated(column) else per_day // _TICKS_PER_DAY["s"]


def native(column: Array, dtype: DTypeLike | None = None) -> Array:
    """The column laid out as C expects, copied only if it is not already."""
    column = np.ascontiguousarray(column, dtype)
    return column if column.flags.aligned else column.copy()


def split(column: Array) -> tuple[Array, Array | None]:
    """Floats, and what they lack of the exact values if anything. Times count in their stored ticks."""
    if unit_of(column):
        missing = np.isnat(column)
        high, low = split(np.where(missing, 0, column.view(np.int64)))
        high[missing] = math.nan
        return high, low
    high = native(column, np.float64)
    if column.dtype.kind == "O":
        pairs = zip(column.tolist(), high.tolist(), strict=True)
        lost = [0 if isinstance(exact, float) else exact - Fraction(near) for exact, near in pairs]
        return high, np.array(lost, float)
    if column.dtype.kind in "iu" and len(high) and max(high.max(), -high.min()) >= WHOLE_FLOATS:
        tail = column % 2048  # what is left has at most 53 bits
        return high, ((column - tail).astype(float) - high) + tail
    return high, None


def offsets(column: Array, origin: Number = 0) -> Array:
    """column − origin as floats, subtracting before digits are lost. Times count in their Unit."""
    ticks = ticks_per_unit(column)
    high, low = split(column)
    if ticks == 1 and low is None and isinstance(origin, float):
        return high - origin
    exact = Fraction(origin) * ticks
    near = rounded(exact)
    return ((high - near) + ((0.0 if low is None else low) - float(exact - Fraction(near)))) / ticks


def offsets_from_each(column: Array, origins: Array) -> Array:
    """As `offsets`, where each row has an origin of its own."""
    ticks = ticks_per_unit(column)
    high, low = split(column)
    near, near_low = (origins, 0.0) if ticks == 1 else multiply((origins, 0 * origins), _as_pair(ticks))
    return np.asarray(((high - near) + ((0.0 if low is None else low) - near_low)) / ticks)


def _as_pair(ticks: int) -> tuple[Array, Array]:
    return np.array([float(ticks)]), np.zeros(1)


def as_dates(days: Array) -> Array:
    """Days since 1970 as datetime64, to the millisecond; NaT where no calendar has such a date."""
    milliseconds = np.where(np.abs(days) < 1e10, days, math.nan) * _TICKS_PER_DAY["ms"]
    return np.asarray(np.round(milliseconds).astype("M8[ms]"))


def iso(moment: np.datetime64) -> str:
    """A date in ISO form, with its time if it has one."""
    text = str(np.datetime_as_string(moment, unit="auto"))
    return text + ":00" if text[-3:-2] == "T" else text


def as_inputs(x: Any, unit: Unit, name: str = "x") -> tuple[Array, tuple[int, ...]]:
    """Values to put into a line, flat, and the shape that they came in. A number may stand for seconds."""
    is_plain = hasattr(x, "__array__") and not np.ma.isMaskedArray(x)
    array = np.asarray(x) if is_plain else np.array(x, dtype=object)
    items: Any = array.reshape(-1)
    if np.ma.isMaskedArray(x):
        items = x.reshape(-1)
    elif unit == "day" and array.dtype.kind in "OU":
        items = [_read_iso(item) if isinstance(item, str) else item for item in items]
    column = as_column(items, name)
    given = unit_of(column)
    if given != unit and (given, unit) != (None, "second") and not np.isnan(offsets(column)).all():
        raise DataError(
            "This line was learned on dates, so it needs a date such as 2030-01-01, "
            f"not a {UNIT_NAMES[given].removesuffix('s')}."
            if unit == "day"
            else f"This line needs {UNIT_NAMES[unit]} as {name}, not {UNIT_NAMES[given]}."
        )
    return column, array.shape


def _read_iso(text: str) -> datetime.datetime:
    try:
        return datetime.datetime.fromisoformat(text)
    except ValueError:
        raise DataError(
            f"{quoted(text)} is not a date. Write it like 2030-01-01 or 2030-01-01T12:00."
        ) from None
