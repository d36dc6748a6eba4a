"""Working out formulas on a batch of rows."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from fitline.data.tables.columns.cells import Values, known
from fitline.data.tables.columns.derived import Chosen
from fitline.data.tables.columns.evidence import Kind
from fitline.data.tables.columns.month_column import Months
from fitline.data.tables.columns.numbers import as_floats
from fitline.data.tables.columns.scan import Scan, Slot
from fitline.data.tables.table import Batch
from fitline.exceptions import DataError, OptionError
from fitline.formula import Name, Operation, Span, Step
from fitline.moments.source import Array
from fitline.moments.values import as_dates
from fitline.text import listed, quoted

_MOST_CELLS = 4  # that a message quotes


class Failure(NamedTuple):
    """A step of a formula that has no result in some rows."""

    rows: Array
    operation: Operation
    arguments: list[Any]


class Worked(NamedTuple):
    """A batch of what was chosen."""

    chosen: Chosen
    values: Values
    sources: Sequence[Array] = ()
    failures: Sequence[Failure] = ()

    @property
    def filled(self) -> Array:
        """The rows that are not missing."""
        return np.asarray(np.logical_or.reduce([known(self.values), *(each.rows for each in self.failures)]))

    def judge(self, scan: Scan, batch: Batch, counts: Array | bool = True) -> None:
        """Refuse a value that has no result, and note blanks. Rows that do not count may hold anything."""
        name, table = quoted(self.chosen.name), scan.table
        failed = [(int(bad.argmax()), each) for each in self.failures if (bad := each.rows & counts).any()]
        if failed:
            row, (rows, operation, arguments) = min(failed, key=lambda pair: pair[0])
            step = operation.form.format(*(f"{np.broadcast_to(a, rows.shape)[row]:g}" for a in arguments))
            problem = f"{name} has no result: {step} needs {operation.needs}."
            if not self.sources:
                raise OptionError(problem)
            cells = [
                f"{quoted(table.name(column))} is {values[row]:g}"
                for column, values in zip(self.chosen.columns, self.sources, strict=True)
            ]
            cause = f"{listed(cells)}, so " if len(cells) <= _MOST_CELLS else ""
            raise DataError(
                f"{table.place(batch.line_number(row))}: {cause}{problem} Correct it, or leave such rows out "
                "with --where."
            )
        if len(self.sources) > 1:  # only a mean or an SD has a value where a cell has none
            gappy = np.isnan(self.sources).any(axis=0) & known(self.values) & counts
            if gappy.any():
                first = f"{table.row_word} {batch.line_number(int(gappy.argmax()))}"
                scan.notes.setdefault(name, f"{name} passes over blank cells, the first in {first}.")


def slots_of(chosen: Chosen, kind: Kind | None = None) -> list[Slot]:
    """How each of its columns is read."""
    if not (chosen.formula and chosen.formula.is_date):
        return [Slot(column, kind) for column in chosen.columns]
    assert isinstance(chosen.formula.root, Step)
    month = chosen.formula.root.arguments[1]
    months = chosen.inputs[month] if isinstance(month, Name) else ()
    return [Slot(column, Months if column in months else "numbers") for column in chosen.columns]


def worked_out(chosen: Chosen, batch: Batch, columns: Iterator[Values]) -> Worked:
    """Takes as many of the batch's `columns` as it has slots."""
    if not chosen.formula:
        return Worked(chosen, next(columns))
    own = list(islice(columns, len(chosen.columns)))
    if any(values.array.dtype.kind == "M" for values in own):
        raise OptionError(f"Dates have no natural zero, so {quoted(chosen.name)} has no meaning.")
    sources = dict(zip(chosen.columns, map(as_floats, own), strict=True))
    inputs = {
        term: [sources[column] for column in some] if isinstance(term, Span) else sources[some[0]]
        for term, some in chosen.inputs.items()
    }
    failures: list[Failure] = []

    def note(rows: Array, operation: Operation, arguments: list[Any]) -> None:
        failures.append(Failure(np.broadcast_to(rows, batch.height), operation, arguments))

    found = chosen.formula.value(inputs, note)
    values = found if sources else np.full(batch.height, found)
    if chosen.is_date:
        values = as_dates(values)
    return Worked(chosen, Values(values), list(sources.values()), failures)
