"""A whole table in memory, for making a prediction beside each of its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import polars as pl

from fitline.data.request import Column, Reading
from fitline.data.tables.columns import choice
from fitline.data.tables.columns.cells import Values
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
    unit: str | None,
    also: Sequence[Column] = (),
    labels: Sequence[Column] = (),
    near: float | None = None,
    wall_clock: bool = False,
) -> WholeTable:
    """Read `column`, or else the one named `likely`, or else the only usable one.

    `unit` is "day" for dates, and "second" for durations, which may also be numbers of seconds.
    Years of two digits take the century nearest to `near`, in days since 1970.
    """
    named = [*also, *labels] if column is None else [column, *also, *labels]
    table = opened(path, Wanted(named, usable=1, likely=likely if column is None else None), reading, None)
    others = [Slot(choice.find(table, wanted), "numbers") for wanted in also]
    others += [Slot(choice.find(table, wanted), Labels) for wanted in labels]
    kind: Kind = "dates" if unit == "day" else "durations" if unit else "numbers"
    chosen = _choose(table, column, likely, reading, [slot.column for slot in others], kind)
    if kind == "durations" and choice.kind_of(table, chosen, reading) == "numbers":
        kind = "numbers"
    scan = Scan(table, [Slot(chosen, kind, near, wall_clock), *others], reading)
    settled = settle_here(
        [SimpleNamespace(scan=scan)], reading, lambda _: list(scan.batches(every_column=True))
    )
    (read,), notes = settled.results, [*settled.notes_of_parts[0], *settled.notes]
    if not read:
        raise DataError(" ".join([f"{table.subject} has no rows to use.", *notes]))
    batches = [batch for batch, _ in read]
    first, *rest = zip(*(values for _, values in read), strict=True)
    names = _unique_names(table) if list(table.header) != [""] else [likely]
    return WholeTable(
        cells=pl.concat(b.cells.select(b[i].alias(name) for i, name in enumerate(names)) for b in batches),
        name=names[chosen],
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
        lines=np.concatenate([batch.lines for batch in batches]),
        notes=notes,
        place=table.place,
    )


def _choose(
    table: Table, column: Column | None, likely: str, reading: Reading, taken: list[int], kind: Kind
) -> int:
    if column is not None or choice.matches(table, likely):
        return choice.find(table, likely if column is None else column)
    found = choice.candidates(table, reading, taken, 1, [kind])
    if len(found) != 1:
        raise choice.no_choice(table, found, 1, "-x")
    return found[0]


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
