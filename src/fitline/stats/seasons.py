"""The calendar month of an x that holds dates or decimal years."""

import numpy as np

from fitline.moments.source import Array
from fitline.moments.values import as_dates

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
YEARS = (1000, 3000)  # what a decimal year can be
_DAYS_BEFORE = np.cumsum([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30])  # February to December


def months_of(values: Array, *, dated: bool) -> Array:
    """Each value's month, from 0 to 11; -1 where x is missing. Dates are in days."""
    months = as_dates(values).astype("M8[M]").astype(np.int64) % 12 if dated else _of_decimal_years(values)
    return np.where(np.isfinite(values), months, -1)


def cannot_tell_months(years: Array) -> bool:
    """Whether these are rounded to a tenth, or written as 2020.01 to 2020.12."""
    shares = years % 1
    in_tenths = _is_whole(10 * shares).all() and not _is_whole(2 * shares).all()
    return bool(in_tenths or (_is_whole(100 * shares).all() and 0.005 < shares.min() < shares.max() < 0.125))


@np.errstate(invalid="ignore")
def _of_decimal_years(values: Array) -> Array:
    """Each decimal year's month. A month's start may be written in twelfths or in days, and rounded."""
    year, share = np.divmod(values, 1)
    rounding = np.select([_is_whole(share * 10**n) for n in (2, 3, 4)], [5e-3, 5e-4, 5e-5], 5e-6)
    leap = (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0))
    day = (share + rounding) * (365 + leap)
    by_days = np.searchsorted(_DAYS_BEFORE, day - (leap & (day > 58)), side="right")
    twelfths = np.round(12 * share)
    in_twelfths = (abs(share - twelfths / 12) <= rounding) & (twelfths < 12)
    return np.where(in_twelfths, twelfths, by_days).astype(np.int64)


def _is_whole(values: Array) -> Array:
    return np.asarray(abs(values - np.round(values)) < 1e-6)
