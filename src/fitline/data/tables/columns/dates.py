"""A column of dates and times."""

import re
from contextlib import suppress
from datetime import date

import numpy as np
import polars as pl

from fitline.data.tables.columns import clocks, days, formats, month_names, time_of_day
from fitline.data.tables.columns.cells import Reader, Values, format_of, present, wrong_kind
from fitline.data.tables.columns.cycles import Cycle, Steps
from fitline.data.tables.columns.formats import NANOSECOND_YEARS, formatted
from fitline.data.tables.table import Batch
from fitline.moments.source import Array

_ISO_FORMATS = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f%#z")
_MONTH_AND_NUMBER = re.compile(r"([^\W\d]+)\W*([0-9]{1,2})")


class Dates(Reader):
    """Notes all that calendar.py needs to decide the order of day and month, and the century."""

    def read(self, batch: Batch, keep: Array | None = None) -> Values:
        dates = self._alone(batch)
        return dates if self.beside is None else time_of_day.added(self, self.beside, batch, dates, keep)

    def _alone(self, batch: Batch) -> Values:
        cells, bad = batch[self.column], None
        date_format = format_of(self.reading)
        if cells.dtype == pl.Date:
            return Values(cells.to_numpy())
        if cells.dtype == pl.Datetime and self.wall_clock:
            return Values(self.table.wall_clock(self.column, cells).to_numpy())
        if cells.dtype == pl.Datetime:
            return Values(cells.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy())
        if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
            raise wrong_kind(self.table, self.column, cells.dtype, "dates")
        if cells.dtype == pl.Time:
            array = cells.cast(pl.Int64).cast(pl.Datetime("ns")).to_numpy()
        else:
            texts = present(cells, self.reading)
            if cells.dtype.is_float():
                texts = texts.str.strip_suffix(".0")  # pandas makes floats of whole numbers beside a gap
            if texts.str.contains(r":[0-9]{2}[.,][0-9]{6}0*[1-9]").any():
                self.evidence.has_nanoseconds = True
            instants = self._in_format(texts, date_format, batch) if date_format else self._free(texts, batch)
            if instants.null_count() > texts.null_count():
                bad = (instants.is_null() & texts.is_not_null()).to_numpy()
            array = instants.to_numpy()
        cycle = formats.cycle_of(date_format) if date_format and self.follows_order else None
        return Values(self._run_on(array, cycle, batch) if cycle else array, bad=bad)

    def _in_format(self, texts: pl.Series, date_format: str, batch: Batch) -> pl.Series:
        unit = self.style.unit
        if formats.directives(date_format) & set("bB"):
            texts = self._in_english(texts, batch, range(len(texts)))
        instants = formatted(texts, date_format, unit, wall_clock=self.wall_clock)
        texts = clocks.without_offset(texts) if self.wall_clock else texts
        if "y" in formats.directives(date_format):
            instants = self._in_century(instants, batch)
        # A workbook's own dates and times come in ISO form, whatever the format of those typed in.
        for iso in () if date_format.startswith("%Y-%d") else _ISO_FORMATS:
            if instants.null_count() > texts.null_count():
                instants = instants.fill_null(formatted(texts, iso, unit))
        if instants.null_count() > texts.null_count() and formats.is_clock(date_format):
            times = clocks.durations(texts, short=date_format == "%H:%M")
            instants = instants.fill_null(times.cast(pl.Int64).cast(pl.Datetime("ns")).cast(instants.dtype))
        return instants

    def _in_century(self, instants: pl.Series, batch: Batch) -> pl.Series:
        evidence, years, last = self.evidence, instants.dt.year(), self.style.last_year
        distinct = years.drop_nulls().unique()
        if len(distinct) and not evidence.first_short_year:
            evidence.first_short_year = self.first_cell(batch, years.is_not_null())
        evidence.short_years.update((self.style.order, year % 100) for year in distinct)
        if all(days.in_century(year, last) == year for year in distinct):
            return instants
        return instants.dt.offset_by((last - (last - years) % 100 - years).cast(pl.String) + "y")

    def _free(self, texts: pl.Series, batch: Batch) -> pl.Series:
        unit = self.style.unit
        texts = clocks.without_offset(texts) if self.wall_clock else texts
        for iso in _ISO_FORMATS if texts.str.contains("^[0-9]{4}-[0-9]{2}-").all() else ():
            if not formatted(texts.drop_nulls()[:1], iso, unit).has_nulls():
                instants = formatted(texts, iso, unit)
                if instants.null_count() == texts.null_count():
                    for end in (instants.min(), instants.max()) if instants.count() else ():
                        assert isinstance(end, date)
                        self._note_day(f"{end.year:04}-{end.month:02}-{end.day:02}", 1, batch, 0)
                    return instants
        calendar_days = texts.str.replace(days.CLOCK, "")
        timed = (calendar_days != texts).any()
        distinct = (
            calendar_days.to_frame("text")
            .with_row_index()
            .drop_nulls()
            .group_by("text", maintain_order=True)
            .agg(pl.len(), pl.col("index").first())
        )
        english = distinct.with_columns(text=self._in_english(distinct["text"], batch, distinct["index"]))
        found = pl.Series([self._note_day(t, n, batch, row) for t, n, row in english.rows()], dtype=pl.Date)
        midnights = calendar_days.replace_strict(distinct["text"], found, default=None, return_dtype=pl.Date)
        if unit == "ns":
            midnights = midnights.set(~midnights.dt.year().is_between(*NANOSECOND_YEARS), None)
        instants = midnights.cast(pl.Datetime(unit))
        return instants + clocks.after_midnight(texts, unit) if timed else instants

    def _in_english(self, texts: pl.Series, batch: Batch, rows: range | pl.Series) -> pl.Series:
        settled, months = dict(self.style.months), {}
        for written, first in month_names.names_among(texts).items():
            name = written.lower()
            self.evidence.month_names.setdefault(name, self.cell(batch, rows[first]))
            months[written] = settled.get(name, month_names.meanings(name)[0])
        return month_names.translated(texts, months)

    def _note_day(self, text: str, count: int, batch: Batch, row: int) -> date | None:
        """The day that the text means in this style."""
        evidence, (ways, short) = self.evidence, days.meanings(text)
        named = _MONTH_AND_NUMBER.fullmatch(text)
        if named and 1 <= int(named[2]) <= 31 and (month := days.meanings(f"{named[1]} 2000")[0]):
            pair = month[days.DAY_FIRST].month, int(named[2])
            evidence.months_with_number.setdefault(pair, self.cell(batch, row))
        elif re.fullmatch("[0-9]{4}[-/][0-9]{2}", text) and (int(text[:4]) + 1) % 100 == int(text[5:]):
            evidence.year_pairs.setdefault(text, self.cell(batch, row))
        elif ways:
            evidence.has_plain_day = True
        for order, day in ways.items():
            evidence.orders[order] += count
            evidence.days[order].widen(day)
            if short:
                evidence.first_short_year = evidence.first_short_year or self.cell(batch, row)
                evidence.short_years.add((order, day.year % 100))
            else:
                evidence.full_years.widen(day.year)
            for rival in ways:
                if ways[rival] != day and (order, rival) not in evidence.disagreements:
                    evidence.disagreements[order, rival] = self.cell(batch, row)
        meant = ways.get(self.style.order)
        if not (meant and short):
            return meant
        with suppress(ValueError):  # 1900 had no leap day
            return meant.replace(year=days.in_century(meant.year, self.style.last_year))
        return None

    def _run_on(self, instants: Array, cycle: Cycle, batch: Batch) -> Array:
        known, length = ~np.isnat(instants), np.timedelta64(cycle.seconds, "s")
        if not known.any():
            return instants
        shares = (instants[known] - np.datetime64(0, "s")) / length
        self.evidence.first_time = self.evidence.first_time or self.cell(batch, int(known.argmax()))
        if self.style.steps_before is not None:
            instants = instants.copy()
            instants[known] += (
                self.style.steps_before.then(self.evidence.steps).cycles_passed(shares) * length
            )
        self.evidence.steps = self.evidence.steps.then(Steps.of(shares))
        return instants
