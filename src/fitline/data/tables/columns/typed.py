"""Dates and durations that a user types."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fitline.data.request import Reading
from fitline.data.tables.columns import calendar, clocks, decision
from fitline.data.tables.columns.cells import format_of
from fitline.data.tables.columns.cycles import Steps
from fitline.data.tables.columns.dates import Dates
from fitline.data.tables.columns.evidence import Style
from fitline.data.tables.columns.formats import formatted
from fitline.data.tables.container.frames import PolarsTable
from fitline.data.tables.table import Batch
from fitline.exceptions import DataError, OptionError
from fitline.moments.source import Array
from fitline.text import printable, quoted


class _TypedTexts(PolarsTable):
    def place(self, line: int) -> str:
        return ""


def parse_dates(
    texts: Sequence[str],
    date_format: str | None = None,
    last_year: int | None = None,
    *,
    near: float | None = None,
    wall_clock: bool = False,
) -> Array:
    """As datetime64 in UTC, or by their `wall_clock`. ISO dates are read whatever the format.

    Years of two digits end by `last_year`, or else lie nearest to `near`, in days since 1970.
    """
    cells = _cells(texts)
    date_format = format_of(Reading(date_format=date_format))
    fitting = date_format and not formatted(cells, date_format).has_nulls()
    iso = cells.str.contains("^[0-9]{4}-").all()
    reading = Reading(date_format=None if iso and not fitting else date_format)
    frame = cells.to_frame("0")
    table, batch = _TypedTexts(frame), Batch(frame, range(len(cells)))
    trial = Dates(table, 0, reading, Style("dates"))
    trial.read(batch)
    evidence = trial.evidence
    evidence.kinds["dates"] = 1
    evidence.near = near
    evidence.steps = Steps()  # typed times are in no order
    style = decision.decide(evidence, reading)
    style = style._replace(last_year=last_year or style.last_year)
    reader = Dates(table, 0, reading, style)
    reader.wall_clock = wall_clock
    instants = reader.read(batch).array
    if (bad := np.isnat(instants)).any():
        expected = f"in the format {quoted(date_format)}" if date_format else "such as 2030-01-31"
        raise OptionError(f"{quoted(cells[int(bad.argmax())])} is not a date {expected}.")
    try:
        list(calendar.verdict(evidence, style, reading))
    except DataError as doubt:
        raise OptionError(str(doubt)) from None
    return instants


def parse_durations(texts: Sequence[str]) -> Array:
    """As timedelta64."""
    cells = _cells(texts)
    lengths = clocks.durations(cells)
    if lengths.has_nulls():
        raise OptionError(f"{quoted(cells.filter(lengths.is_null())[0])} is not a duration such as 1:30:00.")
    return np.asarray(lengths.to_numpy())


def _cells(texts: Sequence[str]) -> pl.Series:
    return pl.Series([printable(text.strip()) for text in texts], dtype=pl.String)
