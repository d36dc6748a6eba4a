"""Numbers and equations as people read them. A printed number can be pasted back: ASCII, and no commas."""

import math
import re
from decimal import ROUND_DOWN, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from fitline.moments.line import Line
from fitline.moments.values import Unit, as_dates, iso
from fitline.stats.variables import SECONDS_IN, Axis, Variables
from fitline.text import number, p_value, printable


class TimeUnit(NamedTuple):
    """How reports and figures count x. A slope times `length` is the slope per `name`."""

    name: str  # empty where x is counted as it comes
    length: float  # in the units of x
    origin: float  # the x that is counted from
    start: str  # the same, written out
    term: str  # x in an equation


def plural(unit: str) -> str:
    return "centuries" if unit == "century" else f"{unit}s"


def rate(value: float, digits: int = 6) -> str:
    """A learning rate, rounded down: rounding up could carry it past the limit."""
    if not math.isfinite(value):
        return number(value)
    return f"{float(Context(digits, ROUND_DOWN).create_decimal(Decimal(repr(float(value))))):.6g}"


def span(low: float, high: float, digits: int = 6) -> str:
    """An interval, with digits enough to tell its ends apart."""
    if math.isnan(low) or math.isnan(high):
        return "undefined"
    if 0 < high - low < math.inf:
        digits = min(max(digits, 3 + int(math.log10(max(abs(low), abs(high)) / (high - low)))), 17)
    return f"{number(low, digits)} to {number(high, digits)}"


def digits_beside(value: float, se: float) -> int:
    """Six, or as many more as reach past the value's standard error."""
    return min(max(6, 3 + int(math.log10(abs(value) / se))), 16) if 0 < se < abs(value) < math.inf else 6


def p_cell(p: float) -> str:
    """For a table whose heading says that it is p."""
    return p_value(p).removeprefix("p ").removeprefix("= ")


def percent(share: float) -> str:
    return f"{100 * share:.10g}%"


def above_least(cost: float, least: float) -> str:
    """How a cost compares with the least; nothing where that is 0, or floats cannot tell them apart."""
    times = float(cost) / least if least else math.inf
    if not 1 + 1e-14 < times < 1e9:
        return ""
    if times < 2:
        return f"{float(f'{100 * (times - 1):.2g}'):g}% above the least"
    return f"{float(f'{times:.3g}'):g} times the least"


def date(days: float) -> str:
    moment = as_dates(np.array([days]))[0]
    return number(days if math.isnan(days) else math.inf) if np.isnat(moment) else instant(moment)


def instant(moment: np.datetime64) -> str:
    text = iso(moment)
    return f"{text} UTC" if "T" in text else text


def time_unit(x: Axis, x_range: tuple[float, float]) -> TimeUnit:
    """The unit that was asked for; or, for dates, the one in which a person would speak of this span."""
    if not (x.per or x.dated):
        return TimeUnit("", 1, 0.0, "0", bracketed(x, term(x.name, x.unit, log=x.log)))
    first, seconds = float(x_range[0]), (x_range[1] - x_range[0]) * SECONDS_IN["day"]
    name = x.per or next((u for u in ("year", "day", "hour") if seconds >= 2 * SECONDS_IN[u]), "second")
    length = x._replace(per=name).per_length
    if x.unit == "second":
        return TimeUnit(name, length, 0.0, "0", f"({printable(x.name)} in {plural(name)})")
    start = date(first) if x.dated else number(first, 15)
    return TimeUnit(name, length, first, start, f"({plural(name)} since {start})")


def counting(name: str, unit: Unit) -> str:
    """A column's name, with what it counts in if it holds dates or durations."""
    return printable(name) + {"day": " in days since 1970", "second": " in seconds", None: ""}[unit]


def term(name: str, unit: Unit, *, log: bool) -> str:
    named = counting(name, unit)
    if log:
        return f"ln({named})"
    return f"({named})" if unit else named


def bracketed(axis: Axis, written: str) -> str:
    """The axis, so written, as a factor of a product. A formula such as T-273 needs brackets there."""
    is_sum = axis.derived_from and re.search("[-+]", re.sub(r"\([^()]*\)", "", written))
    return f"({written})" if is_sum and not axis.log else written


def minute(days: float) -> str:
    """A fitted date, no finer than people read one."""
    return date(round(days * 1440) / 1440 if abs(days) < 1e10 else days)


def equation(line: Line, variables: Variables, x_range: tuple[float, float], least: int = 6) -> str:
    """The line in the user's names, with enough digits to give back its values over the data."""
    y = term(variables.y.name, variables.y.unit, log=variables.y.log)
    unit = time_unit(variables.x, x_range)
    x, intercept, slope = unit.term, line.intercept, line.slope * unit.length
    if unit.name:
        intercept = float(line.heights(np.array([unit.origin]))[0])
        x_range = (x_range[0] - unit.origin) / unit.length, (x_range[1] - unit.origin) / unit.length
    if variables.y.dated:  # x = 0 may lie beyond any calendar, so this starts from the first x
        first = 0.0 if unit.name else x_range[0]
        start = intercept if unit.name else float(line.heights(np.array([first]))[0])
        x = f"({x} {'+' if first < 0 else '-'} {number(abs(first), 15)})" if first else x
        rate = f"{'-' if slope < 0 else '+'} {number(abs(slope), least)} days"
        return f"{printable(variables.y.name)} = {minute(start)} {rate} × {x}"
    rise = abs(slope) * (x_range[1] - x_range[0])
    if abs(intercept) < 1e-15 * rise < math.inf:  # lost in the rounding of the fitted values
        intercept = 0.0
    digits = digits_for(intercept, slope, x_range, least)
    return f"{y} = {number(intercept, digits)} {'-' if slope < 0 else '+'} {number(abs(slope), digits)} × {x}"


def digits_for(intercept: float, slope: float, x_range: tuple[float, float], least: int = 6) -> int:
    """Digits that keep the printed line within a ten-thousandth of its own rise, over the data."""
    if not (slope and all(map(math.isfinite, (intercept, slope, *x_range)))):
        return least
    ends = [Fraction(end) for end in x_range]
    allowed = abs(Fraction(slope)) * (ends[1] - ends[0] or abs(ends[0])) / 10_000
    for digits in range(least, 17):
        lift, tilt = (Fraction(number(value, digits)) - Fraction(value) for value in (intercept, slope))
        if all(abs(lift + tilt * end) <= allowed for end in ends):
            return digits
    return 17
