"""From a column's evidence to its style, and to what is said about it."""

from collections.abc import Iterator

from fitline.data.request import Reading
from fitline.data.tables.columns import calendar, clocks, codes, groups, hints, numbers, time_of_day
from fitline.data.tables.columns.cells import Reader, format_of
from fitline.data.tables.columns.clocks import Durations
from fitline.data.tables.columns.cycles import Steps
from fitline.data.tables.columns.dates import Dates
from fitline.data.tables.columns.evidence import Evidence, Kind, Style
from fitline.data.tables.columns.numbers import Numbers
from fitline.text import quoted

READERS: dict[Kind, type[Reader]] = {"numbers": Numbers, "dates": Dates, "durations": Durations}


def decide(evidence: Evidence, reading: Reading) -> Style:
    kind = max(READERS, key=lambda kind: evidence.kinds[kind])
    if kind == "dates":
        order = calendar.orders(evidence)[0]
        return Style(
            kind,
            order=order,
            last_year=calendar.last_year(evidence, order),
            unit="ns" if evidence.has_nanoseconds else "us",
            steps_before=Steps() if evidence.steps.run_on else None,
            adds_times=time_of_day.is_meant(evidence),
            months=calendar.months(evidence),
        )
    return Style(
        kind,
        numbers.decimal_mark(evidence, reading),
        months=calendar.months(evidence),
        short_is_minutes=clocks.short_is_minutes(evidence),
        has_unit=numbers.has_unit(evidence),
        na_is_missing=groups.na_is_missing(evidence),
    )


def problem(text: str, evidence: Evidence, style: Style, reading: Reading) -> str:
    """Why a cell is bad."""
    if evidence.holds_months:
        return "is not a month's number or name"
    if style.kind == "numbers":
        return numbers.problem(text, evidence, style)
    if style.kind == "durations":
        return "is not a duration such as 1:30:00"
    if date_format := format_of(reading):
        return f"does not fit --date-format {quoted(date_format)}"
    return "is not a date like the others"


def on_times(evidence: Evidence, style: Style, reading: Reading) -> Iterator[str]:
    """Notes, or a refusal. These come before any bad cell, as a format may mend that too."""
    if style.kind == "dates":
        yield from calendar.verdict(evidence, style, reading)
        yield from time_of_day.verdict(evidence, reading)
    elif style.kind == "durations":
        yield from clocks.verdict(evidence, reading)
    elif evidence.holds_months:
        calendar.refuse_two_languages(evidence)


def on_values(evidence: Evidence, style: Style) -> Iterator[str]:
    """Notes, or a refusal."""
    yield from numbers.verdict(evidence, style)
    codes.refuse(evidence)
    yield from hints.verdict(evidence)
    yield from groups.verdict(evidence, style)
