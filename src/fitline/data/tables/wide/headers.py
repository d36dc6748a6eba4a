"""Headers as values of x: 1960, X1960, "1960 [YR1960]", 2020-01, 0:05:00, "30 s" or "Day 7"."""

import re
from collections.abc import Sequence
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import polars as pl

from fitline.data.request import Reading
from fitline.data.tables.columns.cells import format_of
from fitline.data.tables.columns.days import is_day, is_duration
from fitline.data.tables.columns.evidence import Kind
from fitline.data.tables.columns.formats import formatted
from fitline.data.tables.columns.scan import Scan, Slot
from fitline.data.tables.columns.settle import settle_here
from fitline.data.tables.columns.spelling import is_number, without_unit
from fitline.data.tables.container.frames import PolarsTable
from fitline.data.tables.table import Table
from fitline.exceptions import DataError
from fitline.moments.source import Array
from fitline.text import quoted

# R puts an X before a number, and the World Bank's DataBank repeats the year.
_DRESSING = re.compile(r"^X(?=[0-9])| \[YR\w+\]$")
_NAMED = re.compile(r"([^\W\d_]+)[ _.=]*([0-9].*)")  # as in "Day 7"
# A plate reader heads its wells with what the other headers are: "Time [s]", 0, 60, 120.
CORNER = re.compile(r"(?i)(time|zeit|temps|wavelength)(?: ?[\[(](.+)[\])])?")
_SECONDS = {"ms": 0.001, "s": 1, "sec": 1, "min": 60, "h": 3600, "hr": 3600}
_LENGTH = re.compile(rf"([0-9]{{1,6}}(?:\.[0-9]+)?) ?({'|'.join(_SECONDS)})\b ?")  # as in "1 h 30 min"
_YEAR = re.compile("1[89][0-9]{2}|2[01][0-9]{2}")


class Header(NamedTuple):
    """A header in its parts. Those of one range differ only in `value`."""

    kind: Kind | None  # None if it is no value of x
    value: str
    name: str = ""
    unit: str = ""

    @classmethod
    def of(cls, text: str, date_format: str | None = None) -> "Header":
        text = _DRESSING.sub("", text.strip())
        if date_format:
            return cls("dates" if formatted(pl.Series([text]), date_format).count() else None, text)
        if is_number(text):
            return cls("numbers", text)
        if is_duration(text) or (text and not _LENGTH.sub("", text)):
            return cls("durations", text)
        if is_day(text):
            return cls("dates", text)
        if (number := without_unit(text)) != text:
            return cls("numbers", number, unit=text.removeprefix(number).strip())
        if (named := _NAMED.fullmatch(text)) and is_number(named[2]):
            return cls("numbers", named[2], name=named[1])
        return cls(None, text)

    @property
    def form(self) -> tuple[object, ...]:
        return self.kind, self.name.casefold(), self.unit

    @property
    def is_time(self) -> bool:
        return self.kind in ("dates", "durations") or bool(_YEAR.fullmatch(self.value))


class AcrossX(NamedTuple):
    values: Array  # one for each column
    name: str
    unit: str | None
    in_corner: bool  # whether the header of the first column is the name of x
    notes: Sequence[str]


class _HeaderTable(PolarsTable):
    """Headers as a column, so that the rules for cells apply to them."""

    def __init__(self, table: Table, texts: Sequence[str]) -> None:
        super().__init__(pl.DataFrame({"x": texts}))
        self._subject, self.separator = table.subject, table.separator

    def place(self, line: int) -> str:
        return self._subject

    def mention(self, column: int) -> str:
        return "the header"


def read_headers(table: Table, columns: range, reading: Reading) -> AcrossX:
    corner = CORNER.fullmatch(table.header[0]) if columns.start else None
    name, unit = corner.groups("") if corner else ("", "")
    texts = [table.header[column] for column in columns]
    headers = [Header.of(f"{t} {unit}" if is_number(t) else t, format_of(reading)) for t in texts]
    first = headers[0]
    for column, header in zip(columns, headers, strict=True):
        if not header.kind or header.form != first.form:
            expected = f"like {quoted(texts[0])}" if column > columns.start else "a number, a date or a time"
            if date_format := format_of(reading):
                expected = f"a date in the format {quoted(date_format)}"
            raise DataError(
                f"{table.subject}: --across takes the headers for x, but that of {table.mention(column)} is "
                f"not {expected}. Correct it, or give a range without it."
            )
    values, notes = _values(table, [header.value for header in headers], reading)
    usual = {"M": "date", "m": "time"}.get(values.dtype.kind)
    usual = usual or ("year" if all(header.is_time for header in headers) and not first.unit else "x")
    return AcrossX(values, name or first.name or usual, first.unit or None, bool(corner), notes)


def _values(table: Table, texts: Sequence[str], reading: Reading) -> tuple[Array, Sequence[str]]:
    if not format_of(reading) and not any(_LENGTH.sub("", text) for text in texts):
        seconds = [sum(float(n) * _SECONDS[unit] for n, unit in _LENGTH.findall(text)) for text in texts]
        return np.round(np.multiply(seconds, 1e6)).astype("m8[us]"), ()
    numeric = not format_of(reading) and all(map(is_number, texts))
    own = Reading(date_format=reading.date_format, decimal=reading.decimal if numeric else None)
    scan = Scan(_HeaderTable(table, texts), [Slot(0, "dates" if format_of(reading) else None)], own, fitted=1)
    settled = settle_here([SimpleNamespace(scan=scan)], own, lambda _: list(scan.batches()))
    return np.concatenate([values.array for _, (values,) in settled.results[0]]), settled.notes
