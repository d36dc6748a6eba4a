"""Dates in one column and their times of day in the next, as loggers write them."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from fitline.data.request import Reading
from fitline.data.tables.columns import clocks, days
from fitline.data.tables.columns.cells import Reader, Values, is_text, present
from fitline.data.tables.columns.evidence import Cell, Evidence
from fitline.data.tables.columns.faults import missing_option
from fitline.data.tables.columns.spelling import is_number
from fitline.data.tables.table import Batch, Table
from fitline.exceptions import DataError
from fitline.moments.source import Array

_LENGTH = re.compile(r"(?i)elapsed|duration|length|(?<![a-z])(?:lap|pace|split|total|run)(?![a-z])|runtime")
# Digits that are a time of day only under such a name.
_BY_NAME = {
    "time|hhmm(?:ss)?": (r"^([0-9]{2})(?:([0-9]{2})|\.([0-9]{2})\.)([0-9]{2})?$", "${1}:${2}${3}:${4}"),
    "hour|hr|hh": ("^([0-9]{1,2})$", "${1}:00"),
}


def column_beside(table: Table, dates: int, fitted: Collection[int], reading: Reading) -> int | None:
    """The times of day that follow the dates, or that open the table just before them."""
    for column in [dates + 1, 0] if dates == 1 else [dates + 1]:
        if column < len(table.header) and column not in fitted and not _LENGTH.search(table.header[column]):
            cells = table.sample(column)
            if is_text(cells) or cells.dtype == pl.Time or cells.dtype.is_integer():
                texts = present(cells, reading).drop_nulls()
                others = np.isnat(_times(texts, table.header[column]))
                # A number that is no time, such as 75, shows that the rest are not times either.
                if others.sum() < len(texts) / 2 and not any(map(is_number, texts.filter(others))):
                    return column
    return None


def added(reader: Reader, column: int, batch: Batch, dates: Values) -> Values:
    """The dates, with their times if the style says so. Notes what shows whether that is meant."""
    evidence, table = reader.evidence, reader.table
    dated = ~np.isnat(dates.array)
    midnights = dates.array[dated].astype("M8[D]")
    evidence.note(("times in", table.mention(column)))
    if (midnights != dates.array[dated]).any():
        evidence.note("own times")
    for day, count in zip(*np.unique(midnights.view(np.int64), return_counts=True), strict=True):
        evidence.note(("rows on", int(day)), count=int(count))
    if not reader.style.adds_times:
        return dates
    texts = present(batch[column], reader.reading)
    times = _times(clocks.without_offset(texts) if reader.wall_clock else texts, table.header[column])
    if (bad := dated & np.isnat(times) & texts.is_not_null().to_numpy()).any():
        row = int(bad.argmax())
        evidence.note("bad time", Cell(table.place(int(batch.lines[row])), table.mention(column), texts[row]))
    return Values(dates.array + times.astype(f"m8[{reader.style.unit}]"), bad=dates.bad)


def is_meant(evidence: Evidence) -> bool:
    """Whether the dates alone cannot tell the rows apart."""
    return "own times" not in evidence and any(count > 1 for count in evidence.about("rows on").values())


def verdict(evidence: Evidence) -> Iterator[str]:
    if not is_meant(evidence):
        return
    if cell := evidence.firsts.get("bad time"):
        raise DataError(
            f"{cell} is not a time of day, which the date in {evidence.column} needs. Correct it, or give "
            f"{missing_option(cell.text)} to leave out such rows."
        )
    for column in evidence.about("times in"):
        yield f"The dates in {evidence.column} repeat, so they are joined with the times of day in {column}."


def _times(texts: pl.Series, name: str) -> Array:
    """After midnight in UTC; NaT where a text is no time of day."""
    for names, (pattern, clock) in _BY_NAME.items():
        if re.fullmatch(rf"(?i)(?:{names})(?: *[(\[].*)?", name):
            texts = texts.str.replace(pattern, clock).str.strip_suffix(":")
    texts = " " + texts
    other = texts.str.replace(days.CLOCK, "").ne_missing("")
    return clocks.after_midnight(texts, "ns").set(other, None).to_numpy()
