"""Hours, minutes and seconds: after a date, as a time of day, or as a duration."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from fitline.data.request import Reading
from fitline.data.tables.columns import days
from fitline.data.tables.columns.cells import Reader, Values, is_text, present, wrong_kind
from fitline.data.tables.columns.cycles import DAY, HOUR, Steps
from fitline.data.tables.columns.evidence import Evidence, Unit
from fitline.data.tables.columns.formats import clock_format
from fitline.data.tables.table import Batch
from fitline.exceptions import DataError
from fitline.moments.source import Array
from fitline.text import quoted

_MINUTES = "^([0-5]?[0-9]):[0-5][0-9]$"


class Durations(Reader):
    def read(self, batch: Batch, keep: Array | None = None) -> Values:
        cells, bad = batch[self.column], None
        hourless = np.zeros(len(cells), dtype=bool)
        if cells.dtype == pl.Duration:
            return Values(cells.to_numpy())
        if cells.dtype == pl.Time:
            lengths = cells.cast(pl.Int64).cast(pl.Duration("ns"))
        elif is_text(cells) or cells.null_count() == len(cells):
            texts = present(cells, self.reading)
            lengths = durations(texts)
            hourless = texts.str.contains(days.STOPWATCH).fill_null(False).to_numpy()
            short = lengths.is_null() & texts.str.contains(days.DURATION)
            self.note_where("short time", short, batch)
            if (with_hours := lengths.filter(~hourless).dt.total_seconds()).count():
                self.evidence.widen("seconds", with_hours.min(), with_hours.max())
            if (minutes := texts.filter(short).str.extract(_MINUTES).cast(pl.Int64)).count():
                self.evidence.widen("minutes", minutes.min(), minutes.max())
            if self.style.short_is_minutes:
                lengths = durations(texts.str.replace(_MINUTES, "${0}.0"))
                hourless = hourless | short.fill_null(False).to_numpy()
            bad = (lengths.is_null() & texts.is_not_null()).to_numpy()
        else:
            raise wrong_kind(self.table, self.column, cells.dtype, "durations")
        array = lengths.to_numpy()
        if (known := ~np.isnat(array)).any():
            self.evidence.note("time", self.cell(batch, int(known.argmax())))
        if self.follows_order:
            cycles = np.where(hourless[known], HOUR.seconds, DAY.seconds)
            for seconds in np.unique(cycles):
                self.evidence.note(("cycle", int(seconds)))
            shares = array[known] / cycles.astype("m8[s]")
            self.evidence.steps = self.evidence.steps.then(Steps.of(shares))
        return Values(array, bad=bad)


def durations(texts: pl.Series, *, short: bool = False) -> pl.Series:
    """Null where a text is no duration. `short` takes 10:30 for hours and minutes."""
    texts = texts.str.replace(days.STOPWATCH, "${1}0:0${2}").str.replace("^([-−]?0:)0([0-9]{2}:)", "${1}${2}")
    fields = texts.str.extract_groups(days.DURATION).struct.unnest()
    whole = pl.col("second").is_not_null() | pl.col("half").is_not_null() | short
    length = _length("ns") + pl.duration(days=_number("days"), time_unit="ns")
    signed = pl.when(pl.col("minus").is_null()).then(length).otherwise(-length)
    return fields.select(pl.when(whole & pl.col("hour").is_not_null()).then(signed)).to_series()


def after_midnight(texts: pl.Series, unit: Unit) -> pl.Series:
    """The time in UTC that follows each date, or zero if none does; null if it is no time of day."""
    zone = (60 * _number("zone_hour") + _number("zone_minute")) * (1 - 2 * pl.col("sign").eq_missing("-"))
    valid = (_number("hour") <= 24) & (_number("minute") < 60) & (_number("second") <= 60)
    time = _length(unit) - pl.duration(minutes=zone, time_unit=unit)
    return texts.str.extract_groups(days.CLOCK).struct.unnest().select(pl.when(valid).then(time)).to_series()


def without_offset(texts: pl.Series) -> pl.Series:
    """The texts without the +01:00 that may follow a time of day."""
    clock = r"(?i)(:[0-9]{2}(?:[.,][0-9]+)?(?:\s*[ap]m)?)"
    return texts.str.replace(clock + r"\s*(?:Z|UTC|GMT)?[-+−][0-9]{2}:?(?:[0-9]{2})?$", "${1}")


def short_is_minutes(evidence: Evidence) -> bool:
    """Whether short times pass any clock's hours, as 50:00 does, and long ones start in the second hour."""
    _, most_minutes = evidence.ranges.get("minutes", (0, 0))
    least_seconds, _ = evidence.ranges.get("seconds", (0, 0))
    return bool(most_minutes > 24 and HOUR.seconds <= least_seconds < 2 * HOUR.seconds)


def verdict(evidence: Evidence, reading: Reading) -> Iterator[str]:
    """Notes on how the column was read. Refuses it if that is still in doubt."""
    if short_is_minutes(evidence):
        short = quoted(evidence.firsts["short time"].text)
        yield f"Times such as {short} in {evidence.column} are read as minutes and seconds."
    elif evidence.counts["short time"] > 1 or ("short time" in evidence and "time" not in evidence):
        raise DataError(
            f"{evidence.firsts['short time']} could be hours and minutes (--date-format '%H:%M') or minutes "
            "and seconds (--date-format '%M:%S'). Say which."
        )
    if evidence.steps.may_run_on and len(evidence.about("cycle")) == 1 and reading.date_format != "none":
        cell, hourless = evidence.firsts["time"], ("cycle", HOUR.seconds) in evidence
        end = HOUR.end if hourless else DAY.end
        form = f"%M:%S{',' if ',' in cell.text else '.'}%f" if hourless else clock_format(cell.text)
        raise DataError(
            f"{cell} and the times after it could be a clock's, which passes {end}. Give --date-format "
            f"'{form}' if they are, or --date-format none if they are durations."
        )


def _number(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64).fill_null(0)


def _length(unit: Unit) -> pl.Expr:
    half, hour = pl.col("half").str.to_lowercase(), _number("hour")
    return pl.duration(
        hours=pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm")),
        minutes=_number("minute"),
        seconds=_number("second"),
        nanoseconds=pl.col("fraction").str.pad_end(9, "0").str.head(9).cast(pl.Int64).fill_null(0),
        time_unit=unit,
    )
