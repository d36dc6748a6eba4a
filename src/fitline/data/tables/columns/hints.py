"""A column of x that may be meant otherwise than it is written."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from fitline.core.errors import DataError
from fitline.core.source import Array
from fitline.data.tables.columns.cells import Reader, Values, known
from fitline.data.tables.columns.evidence import Evidence
from fitline.data.tables.table import Batch, Table

# For each way to write a date as a number: its least and greatest, and the size of its last field.
_FORMS = {
    "%Y%m%d": (1800_01_01, 2099_12_31, 100),
    "%Y%j": (1800_001, 2099_366, 1000),
    "%Y%m": (1800_01, 2099_12, 100),
    "%m.%Y": (1.18, 12.21, 100),
}
_DATED_NAME = re.compile(r"(?i)(?<![a-z])(?:date|datum|day|month|period|doy)(?![a-z])|yy|ymd")


def watch(reader: Reader, batch: Batch, column: Values) -> None:
    """Note whether all these numbers are valid dates, such as 20200131."""
    evidence = reader.evidence
    if "no date" in evidence:
        return
    values, filled = column.array, known(column)
    if not filled.any():
        return
    first = int(filled.argmax())
    form = next((form for form, (low, high, _) in _FORMS.items() if low <= values[first] <= high), None)
    digits = _as_digits(values[filled].astype(np.float64), form) if form else None
    if digits is None:
        evidence.note("no date")
        return
    evidence.note(("form", form), reader.cell(batch, first))
    evidence.widen("digits", int(digits.min()), int(digits.max()))
    if form != "%m.%Y" or (digits // 100 % 10).any():  # 1.2 is not January 2000
        evidence.note("whole year")
    if _DATED_NAME.search(reader.table.header[reader.column]):
        evidence.note("dated name")


def verdict(evidence: Evidence) -> Iterator[str]:
    if "no date" in evidence or "whole year" not in evidence or len(forms := evidence.about("form")) != 1:
        return
    (form,), (low, high) = forms, evidence.ranges["digits"]
    cell, size = evidence.firsts["form", form], _FORMS[form][2]
    # As numbers, dates jump at the end of a month or a year. A rate such as 1.2010 has one whole part.
    jumps = low // size != high // size and (form != "%m.%Y" or low % size != high % size)
    if jumps or "dated name" in evidence:
        raise DataError(
            f"{cell} could be a date, and so could all the others. Give --date-format {form} if they are "
            "dates, or --date-format none if they are numbers."
        )
    yield f"{cell.text} in {cell.column} is read as a number; --date-format {form} reads it as a date."


def counts_of_days(table: Table, column: int) -> list[str]:
    if not re.search(r"(?i)\b(date|datum|day|month)\b", table.header[column]):
        return []
    cells = table.sample(column)
    if cells.dtype != pl.String and not cells.dtype.is_integer():
        return []
    texts = cells.drop_nulls().cast(pl.String)
    if not _all_match(texts, r"[2-5][0-9]{4}(\.[0-9]+)?"):
        return []
    return [
        f"{texts[0]} in {table.mention(column)} is read as a number. If it is a spreadsheet's count of days, "
        "format the column as dates."
    ]


def times_apart(table: Table, column: int) -> list[str]:
    if column + 1 == len(table.header) or (cells := table.sample(column + 1)).dtype != pl.String:
        return []
    if not _all_match(cells, "[0-9]+:[0-9]{2}.*") or table.sample(column).is_unique().all():
        return []
    return [f"The times in {table.mention(column + 1)} are not used: x is the date alone."]


def _as_digits(numbers: Array, form: str) -> Array | None:
    """The numbers as whole ones that begin with the year, if all are dates in this form."""
    low, high, size = _FORMS[form]
    if form == "%m.%Y":
        month, year = np.divmod(np.round(numbers * 1e4, 6), 1e4)
        return _as_digits(year * 100 + month, "%Y%m") if (year % 1 == 0).all() and month.max() < 13 else None
    if numbers.min() < low or numbers.max() > high or (numbers % 1).any():
        return None
    head, last = np.divmod(numbers, size)
    valid = (last >= 1) & (last <= high % size)
    if form == "%Y%m%d":
        valid &= (head % 100 >= 1) & (head % 100 <= 12)
    return numbers if valid.all() else None


def _all_match(texts: pl.Series, pattern: str) -> bool:
    return bool(texts.count()) and texts.str.contains(f"^{pattern}$").all()
