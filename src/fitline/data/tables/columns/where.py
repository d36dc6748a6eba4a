"""Choosing rows by comparisons such as Year>=1970."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from fitline.data.labels import tidy
from fitline.data.request import Reading
from fitline.data.tables.columns import choice
from fitline.data.tables.columns.cells import Reader, Values, is_text, known, present
from fitline.data.tables.columns.days import is_day, is_duration
from fitline.data.tables.columns.evidence import Kind, Style
from fitline.data.tables.columns.labels import Labels
from fitline.data.tables.columns.spelling import is_number, typed_number, undressed, units
from fitline.data.tables.columns.typed import parse_dates, parse_durations
from fitline.data.tables.table import Table
from fitline.exceptions import OptionError
from fitline.moments.source import Array
from fitline.text import quoted

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}


class Comparison:
    """One --where. A row whose cell is missing passes no comparison of numbers or dates."""

    def __init__(self, table: Table, test: str, reading: Reading) -> None:
        name, sign, self.text = _split(table, test)
        self.column = choice.find(table, name)
        self._compare = _OPERATORS[sign]
        self._orders = "<" in sign or ">" in sign
        self.selects = self._compare is operator.eq
        cells = table.sample(self.column)
        kind = choice.kind_at_start(table, self.column, reading)
        if kind == "other" and is_text(cells) and (self._orders or is_number(self.text)):
            found = units(undressed(present(cells, reading).drop_nulls()))
            kind = "numbers" if found.count() and found.n_unique() == 1 else kind
        self._is_boolean = cells.dtype == pl.Boolean
        self.kind: Kind | None = None  # if the cells are compared as text
        if self.text and (kind == "dates" or (kind is None and is_day(self.text))):
            self.kind = "dates"
        elif kind in ("durations", None) and is_duration(self.text) and self.text.count(":") == 2:
            self.kind = "durations"
        elif is_number(self.text) and (kind in ("numbers", None) or self._orders):
            self.kind = "numbers"
        elif kind == "numbers" and not self._is_boolean and self.text and not self._is_word():
            raise OptionError(
                f"--where {quoted(test)}: {table.mention(self.column)} holds numbers, but "
                f"{quoted(self.text)} is not one. Give each comparison its own --where."
            )

    def passes(self, reader: Reader, values: Values) -> tuple[Array, Array | None]:
        """The rows that pass, and those whose cell cannot be put in order."""
        if isinstance(reader, Labels):
            text = self.text.capitalize() if self._is_boolean else self.text
            verdicts = [self._compare(str(label), text) for label in reader.labels]
            empty = not self._orders and self._compare("", text)
            return np.array([*verdicts, empty])[values.array], None
        passed = self._compare(values.array, _value(self.text, reader.style, reader.reading.date_format))
        passed &= known(values)
        if values.bad is not None and self._compare is not operator.eq:
            passed |= values.bad
        return passed, values.bad if self._orders else None

    def _is_word(self) -> bool:
        return not self._orders and not re.search(r"[\s<>=&|]", self.text)


@lru_cache(maxsize=64)
def _value(text: str, style: Style, date_format: str | None) -> Any:
    """What is compared with, spelled as its column is."""
    if style.kind == "numbers":
        return typed_number(text, style.mark)
    return (
        parse_dates([text], date_format, style.last_year)
        if style.kind == "dates"
        else parse_durations([text])
    )[0]


def _split(table: Table, test: str) -> tuple[str, str, str]:
    ways = [
        (_unquoted(test[: sign.start()]), sign[0], _unquoted(test[sign.end() :]))
        for sign in re.finditer("|".join(_OPERATORS), test)
    ]
    # A header may hold a sign of its own, as in "Index (2015=100)".
    ways.sort(key=lambda way: not choice.matches(table, way[0]))
    if not ways or not ways[0][0] or re.match("[<>=]", test.partition(ways[0][1])[2]):
        raise OptionError(
            f"--where {quoted(test)} is not a comparison. Write a column, one of = != < <= > >=, and a "
            "value, as in 'Year>=1970'."
        )
    return ways[0]


def _unquoted(text: str) -> str:
    return re.sub(r"""^(["'`])(.*)\1$""", r"\2", tidy(text))
