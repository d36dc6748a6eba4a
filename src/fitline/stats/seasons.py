"""The calendar month of an x that holds dates or decimal years."""

import numpy as np

from fitline.moments.source import Array
from fitline.moments.values import as_dates

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
YEARS = (1000, 3000)  # what a decimal year can be
# A month's start is written in twelfths or in days, and rounded to two decimals or more.
_STARTS = (
    np.minimum(np.arange(1, 12) / 12, np.cumsum([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30]) / 365) - 0.0045
)


def months_of(x: Array, origin: float = 0.0, *, dated: bool) -> Array:
    """From 0 to 11; -1 where x is missing. Dates are in days, less `origin`."""
    values = x + origin
    if dated:
        months = as_dates(values).astype("M8[M]").astype(np.int64) % 12
    else:
        months = np.searchsorted(_STARTS, values - np.floor(values), side="right")
    return np.where(np.isfinite(values), months, -1)
