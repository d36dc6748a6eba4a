"""Remarks on a column of x that is read as written, but may be meant otherwise."""

import re

import polars as pl

from fitline.data.tables.columns.dates import formatted
from fitline.data.tables.table import Table

_YEAR = "(19|20)[0-9]{2}"
_NUMBER_LIKE_DATES = {
    "%Y%m%d": f"{_YEAR}[0-9]{{4}}",
    "%Y%m": f"{_YEAR}[0-9]{{2}}",
    "%m.%Y": f"[0-9]+[.]{_YEAR}",
}


def dates_as_numbers(table: Table, column: int) -> list[str]:
    cells = table.sample(column)
    if cells.dtype != pl.String and not cells.dtype.is_integer():
        return []
    texts = cells.drop_nulls().cast(pl.String)
    if re.search(r"(?i)\b(date|datum|day|month)\b", table.header[column]) and _all_match(
        texts, r"[2-5][0-9]{4}(\.[0-9]+)?"
    ):
        return [
            f"{texts[0]} in {table.mention(column)} is read as a number. If it is a spreadsheet's count of "
            "days, format the column as dates."
        ]
    return [
        f"{texts[0]} in {table.mention(column)} is read as a number; --date-format {form} reads it as a date."
        for form, pattern in _NUMBER_LIKE_DATES.items()
        if _all_match(texts, pattern) and not formatted(texts, form).has_nulls()
    ]


def times_apart(table: Table, column: int) -> list[str]:
    if column + 1 == len(table.header) or (cells := table.sample(column + 1)).dtype != pl.String:
        return []
    if not _all_match(cells, "[0-9]+:[0-9]{2}.*") or table.sample(column).is_unique().all():
        return []
    return [f"The times in {table.mention(column + 1)} are not used: x is the date alone."]


def _all_match(texts: pl.Series, pattern: str) -> bool:
    return bool(texts.count()) and texts.str.contains(f"^{pattern}$").all()
