"""A whole table in memory, for making a prediction beside each of its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import polars as pl

from fitline.data.request import Column, Reading
from fitline.data.tables.columns import choice
from fitline.data.tables.columns.cells import Values
from fitline.data.tables.columns.derived import parse, worked_out
from fitline.data.tables.columns.evidence import Kind
from fitline.data.tables.columns.labels import Labels
from fitline.data.tables.columns.numbers import as_floats
from fitline.data.tables.columns.scan import Scan, Slot
from fitline.data.tables.columns.settle import settle_here
from fitline.data.tables.container.opening import opened
from fitline.data.tables.table import Table, Wanted
from fitline.exceptions import DataError
from fitline.moments.source import Array, Label
from fitline.moments.values import WHOLE_FLOATS
from fitline.text import quoted

_KIND_OF_UNIT: dict[str | None, Kind] = {"day": "dates", "second": "durations", None: "numbers"}


@dataclass(frozen=True)
class WholeTable:
    cells: pl.DataFrame  # every column as the file has it, under unique names
    name: str
    values: Array  # NaN or NaT where missing; integers where floats would lose digits
    also: list[Array]
    also_names: list[str]
    labels: list[tuple[str, list[Label | None]]]
    lines: Array
    notes: Sequence[str]
    place: Callable[[int], str]


def read_rows(
    path: object,
    column: Column | None,
    reading: Reading,
    *,
    likely: str,
    derived_from: str | None = None,
    unit: str | None,
    also: Sequence[Column] = (),
    labels: Sequence[Column] = (),
    near: float | None = None,
    wall_clock: bool = False,
) -> WholeTable:
    """Read `column`, or else the one named `likely`, or else the only usable one.

    Where `likely` is a name such as 1/T, a column T serves too.
    `unit` is "day" for dates, and "second" for durations, which may also be numbers of seconds.
    Years of two digits take the century nearest to `near`, in days since 1970.
    """
    named = [*also, *labels] if column is None else [column, *also, *labels]
    table = opened(path, Wanted(named, usable=1, likely=likely if column is None else None), reading, None)
    spreads = [choice.find_values(table, wanted) for wanted in also]
    others = [Slot(each.column, "numbers") for each in spreads]
    others += [Slot(choice.find(table, wanted), Labels) for wanted in labels]
    kind: Kind = _KIND_OF_UNIT[unit]
    asked = _choose(table, column, likely, reading, [slot.column for slot in others], kind)
    chosen = asked.column
    shown = choice.kind_of(table, chosen, reading)
    if asked.derived:
        kind = "durations" if shown == "durations" else "numbers"
    elif derived_from and (meant := parse(likely)) and chosen not in choice.matches(table, likely):
        raise DataError(
            f"It is not clear whether {table.mention(chosen)} holds "
            f"{quoted(derived_from)} or {quoted(likely)}. "
            f"Give it one of those headers; or, if it is {quoted(derived_from)}, ask for the column "
            f"{quoted(meant.formula.form.format(table.header[chosen] or chosen + 1))}."
        )
    elif kind == "durations" and shown == "numbers":
        kind = "numbers"
    scan = Scan(table, [Slot(chosen, kind, near, wall_clock), *others], reading)
    settled = settle_here(
        [SimpleNamespace(scan=scan)], reading, lambda _: list(scan.batches(every_column=True))
    )
    (read,), notes = settled.results, [*settled.notes_of_parts[0], *settled.notes]
    if not read:
        raise DataError(" ".join([f"{table.subject} has no rows to use.", *notes]))
    batches = [batch for batch, _ in read]
    formulas = [each.derived for each in (asked, *spreads)]
    first, *rest = zip(*(worked_out(formulas, table, *each) for each in read), strict=True)
    names = _unique_names(table) if list(table.header) != [""] else [likely]
    return WholeTable(
        cells=pl.concat(b.cells.select(b[i].alias(name) for i, name in enumerate(names)) for b in batches),
        name=asked.name if asked.derived else names[chosen],
        values=_exact(first) if kind == "numbers" else np.concatenate([part.array for part in first]),
        also=[np.concatenate([as_floats(part) for part in parts]) for parts in rest[: len(also)]],
        also_names=[names[slot.column] for slot in others[: len(also)]],
        labels=[
            (
                table.name(reader.column),
                [reader.labels[i] if i >= 0 else None for part in parts for i in part.array],
            )
            for reader, parts in zip(scan.readers[1:], rest, strict=False)
            if isinstance(reader, Labels)
        ],
        lines=np.concatenate([batch.line_numbers for batch in batches]),
        notes=notes,
        place=table.place,
    )


def _choose(
    table: Table, column: Column | None, likely: str, reading: Reading, taken: list[int], kind: Kind
) -> choice.Chosen:
    derived = parse(likely)
    sources = choice.matches(table, derived.source) if derived else []
    if column is not None:
        chosen = choice.find_values(table, column)
        if derived and not chosen.derived and chosen.column in sources:
            return choice.Chosen(chosen.column, likely, derived)
        return chosen
    if sources or choice.matches(table, likely):
        return choice.find_values(table, likely)
    found = choice.candidates(table, reading, taken, 1, [kind])
    if len(found) != 1:
        raise choice.no_choice(table, found, 1, "-x")
    return choice.as_it_is(table, found[0])


def _unique_names(table: Table) -> list[str]:
    names: dict[str, None] = {}
    for column in range(len(table.header)):
        name = table.name(column)
        while name in names:
            name += f" ({column + 1})"
        names[name] = None
    return list(names)


def _exact(parts: Sequence[Values]) -> Array:
    floats = np.concatenate([as_floats(part) for part in parts])
    if all(part.array.dtype.kind == "f" for part in parts) or not (abs(floats) >= WHOLE_FLOATS).any():
        return floats
    if all(part.array.dtype == np.int64 for part in parts) and not np.isnan(floats).any():
        return np.concatenate([part.array for part in parts])
    return np.where(np.isnan(floats), np.nan, np.concatenate([part.array.astype(object) for part in parts]))
