"""Dates in one column and their times of day in the next, as loggers write them."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from fitline.data.request import Reading
from fitline.data.tables.columns import clocks, days
from fitline.data.tables.columns.cells import Reader, Values, format_of, is_text, named_missing, present
from fitline.data.tables.columns.evidence import Cell, Evidence
from fitline.data.tables.columns.faults import missing_option
from fitline.data.tables.columns.spelling import is_number
from fitline.data.tables.table import Batch, Table
from fitline.exceptions import DataError
from fitline.moments.source import Array

# The cells cannot tell a time of day from a race's, so the name must: it has no words but these.
_CLOCK_WORDS = re.compile(
    "time|timestamp|hours?|hr|clock|of|day|local|start|sample|obs|gps|utc|gmt|lst|[ecmp][sd]t|ces?t|hh?|mm|ss"
    "|hhmm(?:ss)?|uhrzeit|zeit|heure|hora|ora|tijd|tid|aika|czas|godzina|čas|saat|время|时间|時間|時刻|시간|시각"
)
# Digits that are a time of day only under such a name.
_BY_NAME = {
    "time|hhmm(?:ss)?": (r"^([0-9]{2})(?:([0-9]{2})|\.([0-9]{2})\.)([0-9]{2})?$", "${1}:${2}${3}:${4}"),
    "hour|hr|hh": ("^([0-9]{1,2})$", "${1}:00"),
}


def column_beside(table: Table, dates: int, fitted: Collection[int], reading: Reading) -> int | None:
    """The times of day that follow the dates, or that open the table just before them."""
    for column in [dates + 1, 0] if dates == 1 else [dates + 1]:
        if column < len(table.header) and column not in fitted:
            cells = table.sample(column)
            if is_text(cells) or cells.dtype == pl.Time or cells.dtype.is_integer():
                texts = present(cells, reading).drop_nulls()
                others = np.isnat(_times(texts, table.header[column]))
                # A number that is no time, such as 75, shows that the rest are not times either.
                if others.sum() < len(texts) / 2 and not any(map(is_number, texts.filter(others))):
                    return column
    return None


def added(reader: Reader, column: int, batch: Batch, dates: Values, keep: Array | None) -> Values:
    """The dates, with their times if the style says so. Notes what shows whether that is meant."""
    evidence, table = reader.evidence, reader.table
    if reader.reading.date_format == "none":
        evidence.heeds_date_format = True
        return dates
    is_clock = _names_a_clock(table.header[column])
    dated = ~np.isnat(dates.array)
    midnights = dates.array[dated].astype("M8[D]")
    evidence.time_columns[table.mention(column)] = is_clock
    if (midnights != dates.array[dated]).any():
        evidence.has_own_times = True
    for day, count in zip(*np.unique(midnights.view(np.int64), return_counts=True), strict=True):
        evidence.rows_by_day[int(day)] += int(count)
    if not (is_clock and reader.style.adds_times):
        return dates
    texts = present(batch[column], reader.reading)
    times = _times(clocks.without_offset(texts) if reader.wall_clock else texts, table.header[column])
    written = batch[column].cast(pl.String).fill_null("").str.strip_chars()
    bad = dated & np.isnat(times) & ~written.is_in(named_missing(reader.reading)).to_numpy()
    if keep is not None:
        bad &= keep
    if bad.any() and not evidence.first_bad_time:
        row = int(bad.argmax())
        place = table.place(batch.line_number(row))
        evidence.first_bad_time = Cell(place, table.mention(column), written[row])
    return Values(dates.array + times.astype(f"m8[{reader.style.unit}]"), bad=dates.bad)


def is_meant(evidence: Evidence) -> bool:
    """Whether the dates alone cannot tell the rows apart."""
    return not evidence.has_own_times and any(count > 1 for count in evidence.rows_by_day.values())


def verdict(evidence: Evidence, reading: Reading) -> Iterator[str]:
    if not is_meant(evidence):
        return
    how = "give that column another name" if format_of(reading) else "give --date-format none"
    alone = f"To fit the dates alone, {how}."
    if cell := evidence.first_bad_time:
        raise DataError(
            f"{cell} is not a time of day, which the date in {evidence.column} needs. Correct it, or give "
            f"{missing_option(cell.text)} to leave out such rows. {alone}"
        )
    joined = [column for column, is_clock in evidence.time_columns.items() if is_clock]
    apart = [column for column in evidence.time_columns if column not in joined]
    for column in joined:
        yield (
            f"The dates in {evidence.column} repeat, so they are joined with the times of day in {column}. "
            f"{alone}"
        )
    for column in apart:
        yield (
            f"The dates in {evidence.column} are fitted alone. If {column} holds their times of day, name it "
            '"time" to join them.'
        )


def _names_a_clock(name: str) -> bool:
    """Also where there is no name. A remark in brackets, such as a zone, does not count."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=.)[(\[].*", "", name).lower())
    return all(map(_CLOCK_WORDS.fullmatch, words))


def _times(texts: pl.Series, name: str) -> Array:
    """After midnight in UTC; NaT where a text is no time of day."""
    for names, (pattern, clock) in _BY_NAME.items():
        if re.fullmatch(rf"(?i)(?:{names})(?: *[(\[].*)?", name):
            texts = texts.str.replace(pattern, clock).str.strip_suffix(":")
    texts = " " + texts
    other = texts.str.replace(days.CLOCK, "").ne_missing("")
    return clocks.after_midnight(texts, "ns").set(other, None).to_numpy()
