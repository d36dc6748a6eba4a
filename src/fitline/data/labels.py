"""The one rule for a group's label, whatever holds it."""

import datetime
import math
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from fitline.moments.source import Label
from fitline.moments.values import is_missing

if TYPE_CHECKING:
    import polars as pl

PADDING = " \t\r\n\0\x1a\xa0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


def as_label(value: Any) -> Label | None:
    """A value's label, as JSON can hold it; None if the value is missing or blank."""
    if type(value) is str:
        return tidy(value) or None
    if is_missing(value):
        return None
    if isinstance(value, datetime.datetime | datetime.timedelta | np.datetime64 | np.timedelta64):
        return _time_label(value)
    plain = value.item() if isinstance(value, np.generic) else value
    if type(plain) in (int, bool) or (type(plain) is float and math.isfinite(plain)):
        return plain  # type: ignore[no-any-return]
    return as_label(plain.decode(errors="backslashreplace") if isinstance(plain, bytes) else f"{plain!s}")


def are_labels(values: list[Any]) -> bool:
    """Whether a glance shows each value to be its own label, as whole numbers and most texts are."""
    if (types := set(map(type, values))) != {str}:
        return types == {int}
    # In printable ASCII, only a space at an end is not seen.
    texts = "".join(values)
    return texts.isascii() and texts.isprintable() and all(values) and list(map(str.strip, values)) == values


def tidy(text: str) -> str:
    """Text without the differences that no one can see."""
    return unicodedata.normalize("NFC", text.strip(PADDING).replace("\xa0", " "))


def values_of(column: "pl.Series") -> Iterable[Any]:
    """A polars column's values. Python's own times would drop their nanoseconds."""
    nanoseconds = getattr(column.dtype, "time_unit", None) == "ns"
    return column.to_numpy() if nanoseconds and not getattr(column.dtype, "time_zone", None) else column


def _time_label(time: Any) -> str:
    """As Python prints it, whatever unit it is stored in. Midnight in no zone is its date alone."""
    if getattr(time, "tzinfo", None):
        return str(time)
    time = time.to_numpy() if hasattr(time, "to_numpy") else time  # pandas
    if isinstance(time, np.generic):
        coarse = time.astype(f"{time.dtype.kind}8[us]")
        time = coarse.item() if coarse == time and not isinstance(coarse.item(), int) else time
    return str(time).replace("T", " ").removesuffix(" 00:00:00")
