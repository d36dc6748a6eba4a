"""A column of dates and times, whose order of day and month is decided for the column as a whole."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Literal

import numpy as np
import polars as pl

from fitline.core.errors import DataError, OptionError
from fitline.core.source import Array, StartOver, until_settled
from fitline.core.text import printable, quoted
from fitline.data.request import Reading
from fitline.data.tables.columns import days
from fitline.data.tables.columns.cells import Values, cell_error, correction, present, wrong_kind
from fitline.data.tables.table import Batch, Notes, Table

Unit = Literal["us", "ns"]
_ISO_FORMATS = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f%#z")
_NANOSECOND_YEARS = (1678, 2261)  # beyond these, polars wraps around
# What stands in for a field that a format leaves out, unless the format has one of these.
_DEFAULTS = {"%Y": ("1970", "YyGgFDxvcs+"), "%m": ("1", "mbBhjUWVFDxvcs+"), "%d": ("1", "dejUWVFDxvcs+")}


class _Calendar:
    """Reads texts as instants, and remembers which orders have fitted them all."""

    def __init__(self, date_format: str | None) -> None:
        self.date_format = date_format
        self.unit: Unit = "us"
        self.orders = list(days.ORDERS)  # the first is in use
        self.short_year = ""  # the first text that has one
        self._not_months: str | None = None
        self._ranges: dict[str, tuple[date, date]] = {}
        self._two_ways: dict[str, str] = {}  # for an order, the first text that it reads differently

    def read(self, texts: pl.Series) -> pl.Series:
        """Null where a text is no date."""
        if self.unit == "us" and texts.str.contains(r":[0-9]{2}[.,][0-9]{6}0*[1-9]").any():
            self.unit = "ns"
            raise StartOver
        if self.date_format:
            instants = formatted(texts, self.date_format, self.unit)
            # A workbook's own dates come as ISO text, whatever the format of those that were typed in.
            for iso in _ISO_FORMATS if not self.date_format.startswith("%Y") else ():
                if instants.null_count() > texts.null_count():
                    instants = instants.fill_null(formatted(texts, iso, self.unit))
            return instants
        for iso in _ISO_FORMATS if texts.str.contains("^[0-9]{4}-").all() else ():
            if not formatted(texts.drop_nulls()[:1], iso, self.unit).has_nulls():
                instants = formatted(texts, iso, self.unit)
                if instants.null_count() == texts.null_count():
                    return instants
        midnights = self._days(texts.str.replace(days.CLOCK, ""))
        if self.unit == "ns":
            midnights = midnights.set(~midnights.dt.year().is_between(*_NANOSECOND_YEARS), None)
        return midnights.cast(pl.Datetime(self.unit)) + self._clock(texts)

    def doubt(self) -> str:
        """What is ambiguous in all that was read, if anything."""
        spans = {order: last - first for order, (first, last) in self._ranges.items()}
        for rival in self.orders[1:]:
            # Years come first in few files, so that reading counts only if it packs the dates closer.
            if rival in self._two_ways and (rival != days.YEAR_FIRST or spans[rival] < spans[self.orders[0]]):
                text = self._two_ways[rival]
                meant, _ = days.meanings(text)
                ways = [f"{meant[o]} (--date-format '{_format(text, o)}')" for o in (self.orders[0], rival)]
                return (
                    f"{quoted(text)} could be {ways[0]} or {ways[1]}. Say which; add any time, as in %H:%M."
                )
        if self.short_year and spans[self.orders[0]].days > 90 * 365:
            return f"{quoted(self.short_year)} does not say its century. Write the years in full."
        return self._not_months or ""

    def _days(self, texts: pl.Series) -> pl.Series:
        distinct = texts.drop_nulls().unique(maintain_order=True)
        meant = {text: days.meanings(text)[0] for text in distinct}
        if self._not_months is None:
            self._not_months = days.not_months(list(meant))
        in_use = self.orders[0]
        for text, ways in meant.items():
            # A text that fits no order still standing is a bad cell, and decides nothing.
            self.orders = [order for order in self.orders if order in ways] or self.orders
            if in_use in ways and not self.short_year and days.meanings(text)[1]:
                self.short_year = text
            for order in ways.keys() & self.orders:
                first, last = self._ranges.get(order, (ways[order], ways[order]))
                self._ranges[order] = min(first, ways[order]), max(last, ways[order])
                if ways[order] != ways.get(in_use):
                    self._two_ways.setdefault(order, text)
        if self.orders[0] != in_use:
            self._two_ways.clear()
            raise StartOver
        found = pl.Series([ways.get(in_use) for ways in meant.values()], dtype=pl.Date)
        return texts.replace_strict(distinct, found, default=None, return_dtype=pl.Date)

    def _clock(self, texts: pl.Series) -> pl.Series:
        def number(name: str) -> pl.Expr:
            return pl.col(name).cast(pl.Int64).fill_null(0)

        half = pl.col("half").str.to_lowercase()
        hour = (
            pl.when(half.is_null()).then(number("hour")).otherwise(number("hour") % 12 + 12 * (half == "pm"))
        )
        zone = (60 * number("zone_hour") + number("zone_minute")) * pl.when(pl.col("sign") == "-").then(
            -1
        ).otherwise(1)
        nanoseconds = pl.col("fraction").str.pad_end(9, "0").str.head(9).cast(pl.Int64).fill_null(0)
        since_midnight = pl.duration(
            hours=hour,
            minutes=number("minute") - zone,
            seconds=number("second"),
            nanoseconds=nanoseconds,
            time_unit=self.unit,
        )
        valid = (number("hour") <= 24) & (number("minute") < 60) & (number("second") <= 60)
        return (
            texts.str.extract_groups(days.CLOCK)
            .struct.unnest()
            .select(pl.when(valid).then(since_midnight))
            .to_series()
        )


class Dates:
    plain = False

    def __init__(self, table: Table, column: int, reading: Reading) -> None:
        self.table, self.column, self.reading = table, column, reading
        self._calendar = _Calendar(reading.date_format)

    def read(self, batch: Batch) -> Values:
        cells = batch[self.column]
        if cells.dtype == pl.Date:
            return Values(cells.to_numpy())
        if cells.dtype == pl.Datetime:
            return Values(cells.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy())
        if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
            raise wrong_kind(self.table, self.column, cells.dtype, "dates")
        texts = present(cells, self.reading)
        instants = self._calendar.read(texts)
        return Values(instants.to_numpy(), bad=(instants.is_null() & texts.is_not_null()).to_numpy())

    def error(self, batch: Batch, row: int) -> DataError:
        date_format = self.reading.date_format
        problem = (
            f"does not fit --date-format {quoted(date_format)}"
            if date_format
            else "is not a date like the others"
        )
        return cell_error(
            self.table, batch, self.column, row, f"{problem}. {correction(batch[self.column][row])}"
        )

    def finish(self, notes: Notes) -> None:
        column = self.table.mention(self.column)
        if doubt := self._calendar.doubt():
            raise DataError(f"{self.table.subject}, {column}: {doubt}")
        if text := self._calendar.short_year:
            day = days.meanings(text)[0].get(self._calendar.orders[0])
            notes[f"century {column}"] = (
                f"Years in {column} have two digits: {quoted(text)} is read as {day}."
            )


def formatted(texts: pl.Series, date_format: str, unit: Unit = "us") -> pl.Series:
    """Texts read by a strftime format, in UTC; null where they do not fit."""
    pattern = date_format.replace(".%f", "%.f")  # Python's way to write a fraction of a second
    used = set(re.findall(r"%[-_0]?(.)", pattern))
    defaults = _DEFAULTS | ({"%M": ("0", "MRTXr")} if used & set("HI") else {})
    for field, (default, givers) in defaults.items():
        if not used & set(givers):
            pattern, texts = f"{pattern} {field}", texts + f" {default}"
    try:
        instants = texts.str.to_datetime(pattern, time_unit=unit, strict=False).dt.replace_time_zone(None)
    except pl.exceptions.PolarsError:
        raise OptionError(
            f"--date-format {quoted(date_format)} is not a format like '%d/%m/%Y %H:%M'."
        ) from None
    if unit == "ns":
        years = formatted(texts, pattern).dt.year()
        return instants.set(~years.is_between(*_NANOSECOND_YEARS).fill_null(False), None)
    return instants.set(instants.dt.year() < 100, None)  # %Y would take 24 for the year 24


def parse_dates(texts: Sequence[str], date_format: str | None = None) -> Array:
    """Dates typed by a user, as datetime64 in UTC. ISO dates are read whatever the format."""
    cells = pl.Series([printable(text.strip()) for text in texts], dtype=pl.String)
    fitting = date_format and not formatted(cells, date_format).has_nulls()
    iso = cells.str.contains("^[0-9]{4}-").all()
    calendar = _Calendar(None if iso and not fitting else date_format)
    instants = until_settled(lambda: calendar.read(cells))
    if instants.has_nulls():
        expected = f"in the format {quoted(date_format)}" if date_format else "such as 2030-01-31"
        raise OptionError(f"{quoted(cells.filter(instants.is_null())[0])} is not a date {expected}.")
    if doubt := calendar.doubt():
        raise OptionError(doubt)
    array: Array = np.asarray(instants.to_numpy())
    return array


def _format(text: str, order: str) -> str:
    """The --date-format that reads this text in this order."""
    fields = iter(order)
    return re.sub(
        "[0-9]+", lambda digits: f"%{next(fields).upper() if len(digits[0]) == 4 else next(fields)}", text
    )
