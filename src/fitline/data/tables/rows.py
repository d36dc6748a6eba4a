"""A whole table in memory, for making a prediction beside each of its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import polars as pl

from fitline.data.request import Column, Reading
from fitline.data.tables.columns import choice, derived
from fitline.data.tables.columns.cells import Values
from fitline.data.tables.columns.derived import Chosen
from fitline.data.tables.columns.evidence import Kind
from fitline.data.tables.columns.labels import Labels
from fitline.data.tables.columns.numbers import as_floats
from fitline.data.tables.columns.scan import Scan, Slot
from fitline.data.tables.columns.settle import settle_here
from fitline.data.tables.columns.spreads import find_spread
from fitline.data.tables.columns.working import slots_of, worked_out
from fitline.data.tables.container.opening import opened
from fitline.data.tables.table import Batch, Table, Wanted
from fitline.exceptions import DataError, OptionError
from fitline.moments.source import Array, Label, Sources, parts_of
from fitline.moments.values import WHOLE_FLOATS
from fitline.text import listed, quoted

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
    derived_from: Sources = None,
    unit: str | None,
    also: Sequence[Column] = (),
    labels: Sequence[Column] = (),
    near: float | None = None,
    wall_clock: bool = False,
) -> WholeTable:
    """Read `column`, or else the one named `likely`, or else the only usable one.

    Where `likely` is a formula, the columns that it was `derived_from` serve too.
    `unit` is "day" for dates, and "second" for durations, which may also be numbers of seconds.
    Years of two digits take the century nearest to `near`, in days since 1970.
    """
    named = [*also, *labels] if column is None else [column, *also, *labels]
    table = opened(path, Wanted(named, usable=1, likely=likely if column is None else None), reading, None)
    spreads = [find_spread(table, wanted) for wanted in also]
    others = [slot for each in spreads for slot in slots_of(each, "numbers")]
    others += [Slot(choice.find(table, wanted), Labels) for wanted in labels]
    kind: Kind = _KIND_OF_UNIT[unit]
    asked = None if column is None else derived.find_values(table, column)
    asked = _as_fitted(table, asked, likely, parts_of(derived_from))
    if asked is None:
        found = choice.candidates(table, reading, [slot.column for slot in others], 1, [kind])
        if len(found) != 1:
            raise _no_sources(table, likely, derived_from) or choice.no_choice(table, found, 1, "-x")
        asked = derived.as_it_is(table, found[0])
    chosen = asked.columns[0]
    if asked.formula:
        if asked.is_date != (kind == "dates"):
            raise OptionError(f"{quoted(asked.name)} does not give {kind}, as {quoted(likely)} needs.")
        kind = "dates" if asked.is_date else "numbers"
        shown = {c: choice.kind_of(table, c, reading) for c in asked.columns}
        slots = [
            slot._replace(kind="durations") if shown[slot.column] == "durations" else slot
            for slot in slots_of(asked, "numbers")
        ]
    else:
        if derived_from and kind != "dates" and chosen not in choice.matches(table, likely):
            raise _unclear(table, chosen, likely, derived_from)
        if kind == "durations" and choice.kind_of(table, chosen, reading) == "numbers":
            kind = "numbers"
        slots = [Slot(chosen, kind, near, wall_clock)]
    scan = Scan(table, [*slots, *others], reading)

    def batches_of(_: object) -> list[tuple[Batch, list[Values]]]:
        read = []
        for batch, columns in scan.batches(every_column=True):
            rest = iter(columns)
            worked = [worked_out(each, batch, rest) for each in (asked, *spreads)]
            for each in worked:
                each.judge(scan, batch)
            read.append((batch, [*(each.values for each in worked), *rest]))
        return read

    settled = settle_here([SimpleNamespace(scan=scan)], reading, batches_of)
    (read,), notes = settled.results, [*settled.notes_of_parts[0], *settled.notes]
    if not read:
        raise DataError(" ".join([f"{table.subject} has no rows to use.", *notes]))
    batches = [batch for batch, _ in read]
    first, *rest = zip(*(columns for _, columns in read), strict=True)
    of_labels = [reader for reader in scan.readers if isinstance(reader, Labels)]
    names = _unique_names(table) if list(table.header) != [""] else [likely]
    return WholeTable(
        cells=pl.concat(b.cells.select(b[i].alias(name) for i, name in enumerate(names)) for b in batches),
        name=asked.name if asked.formula else names[chosen],
        values=_exact(first) if kind == "numbers" else np.concatenate([part.array for part in first]),
        also=[np.concatenate([as_floats(part) for part in parts]) for parts in rest[: len(also)]],
        also_names=[each.name if each.formula else names[each.columns[0]] for each in spreads],
        labels=[
            (
                table.name(reader.column),
                [reader.labels[i] if i >= 0 else None for part in parts for i in part.array],
            )
            for reader, parts in zip(of_labels, rest[len(also) :], strict=False)
        ],
        lines=np.concatenate([batch.line_numbers for batch in batches]),
        notes=notes,
        place=table.place,
    )


def _as_fitted(table: Table, asked: Chosen | None, name: str, sources: Sequence[str]) -> Chosen | None:
    """What has this name, unless other columns were asked for. A formula must find the same sources."""
    if choice.matches(table, name) and not asked:
        return derived.find_values(table, name)
    if asked and asked.formula:
        return asked
    if (source := derived.short_form(name)[1]) and choice.matches(table, source):
        column = asked.columns[0] if asked else choice.find(table, source)
        is_source = column in choice.matches(table, source)
        return derived.in_short_form(table, name, column) if is_source else asked
    if not sources or not all(choice.matches(table, source) for source in sources):
        return asked
    found = derived.find_formula(table, name)
    headers = {choice.folded(table.header[column]) for column in found.columns} if found else None
    if not found or headers != set(map(choice.folded, sources)):
        if asked:
            return asked
        raise DataError(
            f"{quoted(name)} was worked out from {listed(map(quoted, sources))}, but they have other places "
            "in this table. Put them as they were, or give a formula for this table with -x or -y."
        )
    return found if not asked or asked.columns == found.columns else asked


def _no_sources(table: Table, name: str, sources: Sources) -> DataError | None:
    lacking = [source for source in parts_of(sources) if not choice.matches(table, source)]
    if not lacking:
        return None
    advice = f"It is needed to work out {quoted(name)}. For other headers, give a formula with -x or -y."
    return choice.no_column(table, lacking[0], advice)


def _unclear(table: Table, column: int, name: str, sources: str | tuple[str, ...]) -> DataError:
    """A column with some other header may hold the formula's values, or what it is worked out from."""
    if not isinstance(sources, str):
        return DataError(
            f"It is not clear whether {table.mention(column)} holds {quoted(name)}. If it does, give it that "
            f"header; or else give the table the columns {listed(map(quoted, sources))}."
        )
    formula = derived.with_source(name, sources, table.header[column] or str(column + 1))
    return DataError(
        f"It is not clear whether {table.mention(column)} holds {quoted(sources)} or {quoted(name)}. "
        f"Give it one of those headers; or, if it is {quoted(sources)}, ask for the column {formula}."
    )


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
