"""The decisions on a column of dates: the order of day and month, the century, and passing midnight."""

import math
import re
from collections.abc import Iterator
from datetime import date

import numpy as np

from fitline.data.request import Reading
from fitline.data.tables.columns import days, formats, month_names
from fitline.data.tables.columns.cells import format_of
from fitline.data.tables.columns.evidence import Evidence, Style
from fitline.exceptions import DataError
from fitline.text import counted

_MOST_YEARS = 90  # that two digits can span, and still show where they start
_LEAST_FILLED = 0.75  # the share of months that must be there for Jan 15 to be a month of 2015


def orders(evidence: Evidence) -> list[str]:
    """The orders that read the most cells. The first is used."""
    counts = evidence.orders
    return [order for order in days.ORDERS if counts.get(order, 0) == max(counts.values(), default=0)]


def last_year(evidence: Evidence, order: str) -> int:
    """The end of the hundred years around a fit's data, or else of those that keep the dates together."""
    if evidence.near is not None:
        year = 1970 + int(np.datetime64(math.floor(evidence.near), "D").astype("M8[Y]").astype(int))
        return year + 50
    span = _span_of_years(evidence, order, days.LAST_YEAR)
    if span < 50:
        return days.LAST_YEAR
    ends = range(days.LAST_YEAR, days.LAST_YEAR - 200, -1)
    return min(ends, key=lambda end: _span_of_years(evidence, order, end))


def months(evidence: Evidence) -> tuple[tuple[str, int], ...]:
    """The names to which the column's other names give another meaning than their first."""
    names = evidence.month_names
    meant = {name: month_names.meanings(name, names)[0] for name in sorted(names)}
    return tuple((name, month) for name, month in meant.items() if month != month_names.meanings(name)[0])


def verdict(evidence: Evidence, style: Style, reading: Reading) -> Iterator[str]:
    """Notes on how the column was read. Refuses it if that is still in doubt."""
    refuse_two_languages(evidence)
    _refuse_two_orders(evidence, style)
    if not evidence.has_plain_day:
        _refuse_false_months(evidence)
    if years := _years(evidence, style.order, style.last_year):
        if max(years) - min(years) > _MOST_YEARS:
            raise DataError(f"{evidence.first_short_year} does not say its century. Write the years in full.")
        span = f"{min(years)} to {max(years)}" if len(years) > 1 else str(min(years))
        yield f"Years in {evidence.column} have two digits, and are read as {span}."
    date_format, steps = format_of(reading), evidence.steps
    if date_format and (cycle := formats.cycle_of(date_format)) and steps.may_run_on:
        if not (steps.run_on and cycle.regular):
            raise DataError(
                f"{evidence.first_time} and the times after it seem to pass {cycle.end}, but do not show "
                f"how far. Write the {cycle.lacking} in each cell; or sort the rows, if they never pass it."
            )
        yield (
            f"The rows of {evidence.column} are in order, so they are taken to pass {cycle.end} "
            f"{counted(steps.over + steps.under, 'time')}."
        )


def _years(evidence: Evidence, order: str, end: int) -> list[int]:
    return [days.in_century(year, end) for each, year in evidence.short_years if each == order]


def _span_of_years(evidence: Evidence, order: str, end: int) -> int:
    years = _years(evidence, order, end)
    years += evidence.full_years.ends if years else [end]
    return max(years) - min(years)


def refuse_two_languages(evidence: Evidence) -> None:
    names = evidence.month_names
    for name in names:
        if len(meant := month_names.meanings(name, names)) > 1:
            ways = " or ".join(month_names.MONTHS[month - 1].title() for month in meant)
            raise DataError(
                f"{names[name]} could be in {ways}, depending on its language. "
                "Write the months as numbers, or in English."
            )


def _refuse_two_orders(evidence: Evidence, style: Style) -> None:
    def span(order: str) -> int:
        first, last = evidence.days[order].ends
        return int((last - first).days)

    for rival in orders(evidence)[1:]:
        cell = evidence.disagreements.get((style.order, rival))
        # Years come first in few files, so that reading counts only if it packs the dates closer.
        if cell and (rival != days.YEAR_FIRST or span(rival) < span(style.order)):
            meant, _ = days.meanings(re.sub(days.CLOCK, "", cell.text))
            ways = (
                f"{meant[order]} (--date-format '{formats.format_for(cell.text, order)}')"
                for order in (style.order, rival)
            )
            raise DataError(f"{cell} could be {' or '.join(ways)}. Say which.")


def _refuse_false_months(evidence: Evidence) -> None:
    pairs, named = list(evidence.year_pairs), list(evidence.months_with_number)
    if len(pairs) > 1:
        raise DataError(
            f"{evidence.year_pairs[pairs[0]]} could be a month or a pair of years. Give "
            f"--date-format '%Y{pairs[0][4]}%m' for a month, or write the first year alone."
        )
    if len(named) > 1 and not _fill_the_months(named):
        cell = evidence.months_with_number[named[0]]
        day = re.sub(days.CLOCK, "", cell.text)
        start = re.sub(r"^\w{3}([^\W\d]*)", lambda rest: "%B" if rest[1] else "%b", day.rstrip("0123456789"))
        clock = formats.clock_format(cell.text[len(day) :])
        raise DataError(
            f"{cell} could end with a day (--date-format '{start}%d{clock}') or a year "
            f"(--date-format '{start}%y{clock}'). Say which."
        )


def _fill_the_months(named: list[tuple[int, int]]) -> bool:
    """Whether, with their numbers as years, these skip few months or quarters; fewer than as days."""
    months = [12 * year + month for month, year in named]
    step = math.gcd(*(month - months[0] for month in months))
    places = (max(months) - min(months)) // step + 1
    in_year = [date(2000, month, 1).toordinal() + day for month, day in named]
    return (
        step <= 6 and len(named) > max(2, _LEAST_FILLED * places) and places < max(in_year) - min(in_year) + 1
    )
