"""A column of x that may be meant otherwise than it is written."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from fitline.data.tables.columns.cells import Reader, Values, known
from fitline.data.tables.columns.evidence import Evidence
from fitline.data.tables.table import Batch, Table
from fitline.exceptions import DataError
from fitline.moments.source import Array

# The ways to write a date as a number, and the least and greatest value of each field.
_IF_NAMED = ("%y%m%d", "%d%m%Y", "%m%d%Y")  # many a serial number would pass for these
_FORMS = ("%Y%m%d", "%Y%j", "%Y%m", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S", "%m.%Y", *_IF_NAMED)
_FIELDS = {"Y": (1800, 2099), "y": (10, 99), "m": (1, 12), "d": (1, 31), "j": (1, 366)}
_FIELDS |= {"H": (0, 23), "M": (0, 59), "S": (0, 59)}
_LEAST_WHOLE = 100_101  # 1 January 2010, as %y%m%d
_GLANCE = 64  # rows
_DATED_NAME = re.compile(r"(?i)(?<![a-z])(?:date|datum|day|month|period|doy)(?![a-z])|yy|ymd")


def watch(reader: Reader, batch: Batch, column: Values) -> None:
    """Note the forms in which all these numbers are valid dates, such as 20200131."""
    evidence = reader.evidence
    start = column.only(slice(_GLANCE))
    evidence.failed_formats |= _ruled_out(start.array[known(start)].tolist())
    forms = [form for form in _FORMS if form not in evidence.failed_formats]
    if not forms or not (filled := known(column)).any():
        return
    numbers = column.array[filled]
    evidence.first_number = evidence.first_number or reader.cell(batch, int(filled.argmax()))
    evidence.has_dated_name = bool(_DATED_NAME.search(reader.table.header[reader.column]))
    for form in forms:
        fields = _fields(numbers[:_GLANCE], form) and _fields(numbers, form)
        if not fields:
            evidence.failed_formats.add(form)
            continue
        for letter, field in fields.items():
            evidence.date_fields[form, letter].widen(field.min(), field.max())
        if form != "%m.%Y" or (fields["Y"] % 10).any():  # 1.2 is not January 2000
            evidence.fitting_formats.add(form)


def verdict(evidence: Evidence) -> Iterator[str]:
    named, cell = evidence.has_dated_name, evidence.first_number
    forms = [form for form in _FORMS if form in evidence.fitting_formats - evidence.failed_formats]
    if not (cell and forms) or (forms[0] in _IF_NAMED and not named):
        return
    form = forms[0]
    *larger, last = (len(set(evidence.date_fields[form, letter].ends)) > 1 for letter in _letters(form))
    # As numbers, dates jump at the end of a month or a year. A rate such as 1.2010 has one whole part.
    if named or (any(larger) and (last or form != "%m.%Y")):
        options = " or ".join(f"--date-format {each}" for each in forms)
        whole = " and keep their leading zeros" if form in _IF_NAMED[1:] else ""
        raise DataError(
            f"{cell} could be a date, and so could all the others. Give {options} if they are "
            f"dates{whole}, or --date-format none if they are numbers."
        )
    yield f"{cell.text} in {cell.column} is read as a number; --date-format {form} reads it as a date."


def counts_of_days(table: Table, column: int) -> list[str]:
    if not re.search(r"(?i)\b(date|datum|day|month)\b", table.header[column]):
        return []
    cells = table.sample(column)
    if cells.dtype != pl.String and not cells.dtype.is_integer():
        return []
    texts = cells.drop_nulls().cast(pl.String)
    if not (len(texts) and texts.str.contains(r"^[2-5][0-9]{4}(\.[0-9]+)?$").all()):
        return []
    return [
        f"{texts[0]} in {table.mention(column)} is read as a number. If it is a spreadsheet's count of days, "
        "format the column as dates."
    ]


def _ruled_out(numbers: list[float]) -> set[str]:
    """The forms that a glance shows these numbers not to have. For most columns, that is all of them."""
    whole = all(number >= _LEAST_WHOLE and number % 1 == 0 for number in numbers)
    pointed = all(1 < number < 13 and 0.1799 < number % 1 < 0.21 for number in numbers)
    return {form for form in _FORMS if not (pointed if "." in form else whole)}


def _letters(form: str) -> list[str]:
    return re.findall("%(.)", form)


def _fields(numbers: Array, form: str) -> dict[str, Array]:
    """The year, month and so on of each number; empty unless all are dates in this form."""
    if not (abs(numbers) < 1e14).all():
        return {}
    rest, fields = numbers.astype(np.float64), {}
    rest = np.round(rest * 1e4, 6) if "." in form else rest
    for letter in reversed(_letters(form)):
        low, high = _FIELDS[letter]
        rest, field = np.divmod(rest, 10 ** len(str(high)))
        if field.min() < low or field.max() > high or (field % 1).any():
            return {}
        fields[letter] = field
    return {} if rest.any() else fields
