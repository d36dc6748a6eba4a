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
        cells, bad, evidence = batch[self.column], None, self.evidence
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
            if short.any():
                evidence.short_times += int(short.sum())
                evidence.first_short_time = evidence.first_short_time or self.first_cell(batch, short)
            if (with_hours := lengths.filter(~hourless).dt.total_seconds()).count():
                evidence.long_seconds.widen(with_hours.min(), with_hours.max())
            if (minutes := texts.filter(short).str.extract(_MINUTES).cast(pl.Int64)).count():
                evidence.short_minutes.widen(minutes.min(), minutes.max())
            if self.style.short_is_minutes:
                lengths = durations(texts.str.replace(_MINUTES, "${0}.0"))
                hourless = hourless | short.fill_null(False).to_numpy()
            bad = (lengths.is_null() & texts.is_not_null()).to_numpy()
        else:
            raise wrong_kind(self.table, self.column, cells.dtype, "durations")
        array = lengths.to_numpy()
        if (known := ~np.isnat(array)).any():
            evidence.first_time = evidence.first_time or self.cell(batch, int(known.argmax()))
        if self.follows_order:
            cycles = np.where(hourless[known], HOUR.seconds, DAY.seconds)
            evidence.cycles.update(np.unique(cycles).tolist())
            shares = array[known] / cycles.astype("m8[s]")
            evidence.steps = evidence.steps.then(Steps.of(shares))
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
    _, most_minutes = evidence.short_minutes.ends or (0, 0)
    least_seconds, _ = evidence.long_seconds.ends or (0, 0)
    return bool(most_minutes > 24 and HOUR.seconds <= least_seconds < 2 * HOUR.seconds)


def verdict(evidence: Evidence, reading: Reading) -> Iterator[str]:
    """Notes on how the column was read. Refuses it if that is still in doubt."""
    short, cell = evidence.first_short_time, evidence.first_time
    if short and short_is_minutes(evidence):
        yield f"Times such as {quoted(short.text)} in {evidence.column} are read as minutes and seconds."
    elif evidence.short_times > 1 or (short and not cell):
        raise DataError(
            f"{short} could be hours and minutes (--date-format '%H:%M') or minutes "
            "and seconds (--date-format '%M:%S'). Say which."
        )
    if cell and evidence.steps.may_run_on and len(evidence.cycles) == 1 and reading.date_format != "none":
        hourless = HOUR.seconds in evidence.cycles
        end, form = DAY.end, clock_format(cell.text)
        if hourless:
            end, form = HOUR.end, "%M:%S,%f" if "," in cell.text else "%M:%S.%f"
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
