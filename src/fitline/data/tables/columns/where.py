"""Choosing rows by comparisons such as Year>=1970."""

import operator
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from fitline.core.errors import OptionError
from fitline.core.source import Array
from fitline.core.text import quoted
from fitline.data.request import Reading
from fitline.data.tables.columns import choice
from fitline.data.tables.columns.cells import present, tidy
from fitline.data.tables.columns.dates import Dates, parse_dates
from fitline.data.tables.columns.labels import Labels
from fitline.data.tables.columns.numbers import Numbers
from fitline.data.tables.columns.spelling import is_number, typed_number
from fitline.data.tables.table import Batch, Table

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
        kind = choice.kind_of(table, self.column, reading)
        dtype = table.sample(self.column).dtype
        unseen = dtype == pl.String and not present(table.sample(self.column), reading).count()
        self.reader: Numbers | Dates | Labels
        self._value: Any = self.text
        if kind == "dates" and self.text:
            self.reader = Dates(table, self.column, reading)
            self._value = parse_dates([self.text], reading.date_format)[0]
        elif is_number(self.text) and (kind == "numbers" or self._orders or unseen):
            self.reader = Numbers(table, self.column, reading)
            self._value = typed_number(self.text, reading.decimal or ".")
        elif (
            kind == "numbers"
            and dtype != pl.Boolean
            and self.text
            and (self._orders or not _is_word(self.text))
        ):
            raise OptionError(
                f"--where {quoted(test)}: {table.mention(self.column)} holds numbers, but "
                f"{quoted(self.text)} is not one. Give each comparison its own --where."
            )
        else:
            self.reader = Labels(table, self.column, replace(reading, missing=()))
            self._value = self.text.capitalize() if dtype == pl.Boolean else self.text

    def passes(self, batch: Batch) -> tuple[Array, Array | None]:
        """The rows that pass, and those whose cell cannot be put in order."""
        values = self.reader.read(batch)
        if isinstance(self.reader, Labels):
            verdicts = [self._compare(str(label), self._value) for label in self.reader.labels]
            empty = not self._orders and self._compare("", self._value)
            return np.array([*verdicts, empty])[values.array], None
        known = values.array == values.array if values.absent is None else ~values.absent
        passed = self._compare(values.array, self._value) & known
        if values.bad is not None and self._compare is not operator.eq:
            passed |= values.bad
        return passed, values.bad if self._orders else None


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


def _is_word(text: str) -> bool:
    return not re.search(r"[\s<>=&|]", text)
