"""Columns that are worked out from another, such as 1/T. The list is fixed, and nothing is evaluated."""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from fitline.data.request import Column
from fitline.data.tables.columns.cells import Values
from fitline.data.tables.columns.numbers import as_floats
from fitline.data.tables.table import Batch, Table
from fitline.exceptions import DataError, OptionError
from fitline.moments.source import Array
from fitline.text import quoted


class Formula(NamedTuple):
    form: str
    pattern: str
    function: Callable[[Array], Array]
    needs: str


_FORMULAS = [
    Formula("1/{}", r"1 ?/(.+)", np.reciprocal, "a finite value other than 0"),
    Formula("log10({})", r"log10 ?\((.+)\)", np.log10, "a finite value above 0"),
    Formula("sqrt({})", r"sqrt ?\((.+)\)", np.sqrt, "a finite value of 0 or more"),
    Formula("{}^2", r"(.+)\^ ?2", np.square, "a value whose square is finite"),
]


class Derived(NamedTuple):
    formula: Formula
    source: str

    @property
    def name(self) -> str:
        return self.formula.form.format(self.source)

    def of(self, values: Values, counts: Array | bool, place: Callable[[int], str]) -> Values:
        """Rows that do not count may hold anything. `place` says where a row of the batch is."""
        if values.array.dtype.kind == "M":
            raise OptionError(f"Dates have no natural zero, so {quoted(self.name)} has no meaning.")
        given = as_floats(values)
        with np.errstate(all="ignore"):
            found = self.formula.function(given)
        outside = ~np.isnan(given) & ~(np.isfinite(given) & np.isfinite(found))
        if (bad := outside & counts).any():
            row = int(bad.argmax())
            raise DataError(
                f"{place(row)}: {quoted(self.source)} is {given[row]:g}, but {quoted(self.name)} needs "
                f"{self.formula.needs}. Correct it, or leave such rows out with --where."
            )
        return Values(np.where(outside, np.nan, found))


def worked_out(
    formulas: Sequence[Derived | None],
    table: Table,
    batch: Batch,
    columns: Sequence[Values],
    counts: Array | bool = True,
) -> list[Values]:
    """The columns of a batch, each put through its formula if it has one."""
    return [
        derived.of(values, counts, lambda row: table.place(batch.line_number(row))) if derived else values
        for derived, values in zip_longest(formulas, columns)
    ]


def parse(wanted: Column | None) -> Derived | None:
    """What this name would mean if no header had it."""
    for formula in _FORMULAS:
        if found := re.fullmatch(formula.pattern, str(wanted).strip(), re.IGNORECASE):
            return Derived(formula, found[1].strip())
    return None
