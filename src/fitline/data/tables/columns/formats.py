"""Formats for dates, which mean what they mean to Python's strptime."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import polars as pl

from fitline.data.tables.columns import cycles, days
from fitline.data.tables.columns.evidence import Unit
from fitline.exceptions import OptionError
from fitline.text import quoted

NANOSECOND_YEARS = (1678, 2261)  # beyond these, polars wraps around
_SHORTHANDS = {"%c": "%a %b %d %H:%M:%S %Y", "%x": "%m/%d/%y", "%X": "%H:%M:%S"}
_SHORTHANDS |= {"%F": "%Y-%m-%d", "%D": "%m/%d/%y", "%T": "%H:%M:%S", "%R": "%H:%M"}
_PYTHONS = set("aAwdbBmyYHIpMSfzZjUWGuV%")
_ALIKE = set("YymdbBHIpMSz")  # to polars, which is a hundred times as quick
_DIRECTIVE = re.compile("%(.)")
_TRIES = 1000  # so many misfits in a row show that the format is wrong


def formatted(
    texts: pl.Series, date_format: str, unit: Unit = "us", *, wall_clock: bool = False
) -> pl.Series:
    """Texts read by a format, in UTC or by their `wall_clock`; null where they do not fit.

    The year is 1970 if there is none.
    """
    pattern = _in_full(date_format)
    used = directives(date_format)
    if not used & set("YyGgCvs+"):
        pattern, texts = f"%Y|{pattern}", "1970|" + texts
    instants = pl.Series([None], dtype=pl.Datetime(unit)).new_from_index(0, len(texts))
    with_fraction = re.search("%S[.,]%f", pattern) and pattern.count("%f") == 1
    # polars has no hour without its half of the day, and Python heeds the half only beside %I.
    alike = used - {"f" if with_fraction else ""} <= _ALIKE and ("I" in used) == ("p" in used)
    if wall_clock and re.search(r"%[:#]*z|%\+", pattern):  # polars would apply the zone
        if not used <= _PYTHONS:
            raise OptionError(
                f"A season takes each time as it is written, which --date-format {quoted(date_format)} "
                "cannot give. Use only the directives of Python's strptime, with %z for the zone."
            )
        alike = False
    try:
        if alike or not used <= _PYTHONS:  # polars also knows a few directives that Python lacks
            instants = _by_polars(texts, pattern, used, unit)
        if used <= _PYTHONS and instants.null_count() > texts.null_count():
            instants = instants.fill_null(
                _by_python(texts.set(instants.is_not_null(), None), pattern, unit, wall_clock)
            )
    except (pl.exceptions.PolarsError, re.error):
        raise OptionError(
            f"--date-format {quoted(date_format)} is not a format like '%d/%m/%Y %H:%M'."
        ) from None
    return instants


def directives(date_format: str) -> set[str]:
    return set(re.findall(r"%[-_0]?(.)", _in_full(date_format))) | set(re.findall("%([-_0])", date_format))


def cycle_of(date_format: str) -> cycles.Cycle | None:
    """After how long the times in this format start again."""
    used = directives(date_format)
    fields = {"YyGgCvs+": None, "mbBhjUW": cycles.YEAR, "de": cycles.MONTH, "HIkl": cycles.DAY}
    return next((cycle for letters, cycle in fields.items() if used & set(letters)), cycles.HOUR)


def is_clock(date_format: str) -> bool:
    """Whether the format is for times alone, which may then be written as any duration is."""
    return bool(re.match(r"%[HI]:%M|%T|%M:%S(\.|$)", date_format)) and cycle_of(date_format) is not None


def format_for(text: str, order: str) -> str:
    """The format that reads this text, with its numbers in this order."""
    day, fields = re.sub(days.CLOCK, "", text), iter(order)
    pattern = re.sub("[0-9]+", lambda n: f"%{next(fields).upper() if len(n[0]) == 4 else next(fields)}", day)
    return re.sub(r"(?<![%\w])[A-Za-z]{3}([a-z]*)", _weekday, pattern) + clock_format(text[len(day) :])


def clock_format(text: str) -> str:
    """The format that reads a time of day, with whatever stands before it."""
    half = re.search("(?i)[ap]m", text)
    fields = iter(["%I" if half else "%H", "%M", "%S", "%f"])
    text = re.sub("(?i)[ap]m", "%p", re.sub("(?:Z|[-+][0-9]{2}:?[0-9]{2})$", "%z", text))
    return re.sub("[0-9]+", lambda digits: next(fields, digits[0]), text)


def _weekday(name: re.Match[str]) -> str:
    return "%A" if name[1] else "%a"


def _in_full(date_format: str) -> str:
    return _DIRECTIVE.sub(lambda found: _SHORTHANDS.get(found[0], found[0]), date_format)


def _by_polars(texts: pl.Series, pattern: str, used: set[str], unit: Unit) -> pl.Series:
    if "%S,%f" in pattern:
        texts = texts.str.replace(",([0-9]+[^,]*)$", ".${1}")
    pattern = re.sub("[.,]%f", "%.f", pattern)
    for field, givers in {"%m": "mbBhjUWVvs+", "%d": "dejUWVvs+"}.items():
        if not used & set(givers):
            pattern, texts = f"{pattern} {field}", texts + " 1"
    for field, givers in {"%H": "HIkl", "%M": "M"}.items() if used & set("HIklMS") else ():
        if not used & set(givers):
            pattern, texts = f"{pattern} {field}", texts + " 0"

    def read(unit: Unit) -> pl.Series:
        return texts.str.to_datetime(pattern, time_unit=unit, strict=False).dt.replace_time_zone(None)

    instants = read("us")
    # polars would take 24 for the year 24.
    outside = ~instants.dt.year().is_between(*(NANOSECOND_YEARS if unit == "ns" else (1000, 9999)))
    instants = instants if unit == "us" else read(unit)
    return instants.set(outside, None) if outside.any() else instants


def _by_python(texts: pl.Series, pattern: str, unit: Unit, wall_clock: bool) -> pl.Series:
    # Python's %Z also takes the names of the local zone, and then ignores them.
    patterns = {pattern.replace("%Z", zone) for zone in ("UTC", "GMT")}
    first, last = NANOSECOND_YEARS if unit == "ns" else (1, 9999)
    found: dict[str, datetime] = {}
    for tries, text in enumerate(texts.drop_nulls().unique(maintain_order=True)):
        if tries == _TRIES and not found:
            break
        for each in patterns:
            with suppress(ValueError, OverflowError):
                instant = datetime.strptime(text, each)
                if first <= instant.year <= last:
                    applied = instant.astimezone(UTC) if instant.tzinfo and not wall_clock else instant
                    found[text] = applied.replace(tzinfo=None)
    kind = pl.Datetime(unit)
    known = pl.Series(list(found), dtype=pl.String), pl.Series(list(found.values()), dtype=kind)
    return texts.replace_strict(*known, default=None, return_dtype=kind)
