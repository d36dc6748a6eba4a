"""`window` and `min_rows`, checked."""

import datetime
import numbers
import re
from fractions import Fraction
from typing import Any

import numpy as np

from fitline.api.options import whole_number
from fitline.data.windows import Window
from fitline.exceptions import OptionError
from fitline.text import counted, quoted

_UNITS = {  # in nanoseconds, with their other spellings
    "week": (7 * 86400 * 10**9, "w W"),
    "day": (86400 * 10**9, "d D"),
    "hour": (3600 * 10**9, "h H"),
    "minute": (60 * 10**9, "min"),
    "second": (10**9, "s sec"),
    "millisecond": (10**6, "ms"),
    "microsecond": (10**3, "us"),
    "nanosecond": (1, "ns"),
}
_SIZES = {word: size for name, (size, short) in _UNITS.items() for word in (name, f"{name}s", *short.split())}
_MOST_ROWS = 10**15


def as_window(window: Any, min_rows: Any, parameters: int) -> Window | None:
    if window is None:
        if min_rows is not None:
            raise OptionError("min_rows says how many rows a window needs, but there is no window. Give one.")
        return None
    if isinstance(window, str) and re.fullmatch(" *[0-9]{1,18} *", window):
        window = int(window)
    least = None if min_rows is None else whole_number(min_rows, "min_rows", _MOST_ROWS)
    if least is not None and least < parameters:
        raise OptionError(f"A line needs at least {counted(parameters, 'row')}, but min_rows is {least}.")
    if not isinstance(window, numbers.Real) or isinstance(window, np.timedelta64):
        span = _nanoseconds(window)
        name, size = next((name, size) for name, (size, _) in list(_UNITS.items())[1:] if span % size == 0)
        return Window(None, span, least or parameters, counted(span // size, name))
    if (length := whole_number(window, "window", _MOST_ROWS)) < parameters:
        raise OptionError(f"A line needs at least {counted(parameters, 'row')}, but window is {length}.")
    if least and least > length:
        raise OptionError(f"min_rows is {least:,}, but a window has only {counted(length, 'row')}.")
    return Window(length, None, least or length, counted(length, "row"))


def _nanoseconds(span: Any) -> int:
    text = span
    if isinstance(span, datetime.timedelta):
        text = f"{span // datetime.timedelta(microseconds=1) * 1000 + getattr(span, 'nanoseconds', 0)} ns"
    elif isinstance(span, np.timedelta64):
        text = str(span)
    found = isinstance(text, str) and re.fullmatch(r" *([0-9]{1,30}(?:\.[0-9]{1,30})?) *([a-zA-Z]+) *", text)
    if not found or not (nanoseconds := int(Fraction(found[1]) * _SIZES.get(found[2], 0))):
        raise OptionError(
            "window must be a number of rows, such as 250, or a span above 0 in w, d, h, min, s, ms, us or "
            f"ns, such as 90d, but it is {quoted(span)}. Months and years have no fixed length: "
            "give them in days."
        )
    return nanoseconds
