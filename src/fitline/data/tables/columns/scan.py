"""One reading of a table under a plan: its rows without totals, chosen by --where, and turned into values."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from fitline.data.request import Progress, Reading
from fitline.data.tables.columns import choice, codes, hints, numbers, time_of_day
from fitline.data.tables.columns.cells import Reader, Values, guesses_missing, is_text
from fitline.data.tables.columns.clocks import Durations
from fitline.data.tables.columns.dates import Dates
from fitline.data.tables.columns.decision import READERS, decide
from fitline.data.tables.columns.evidence import Evidence, Kind, Style
from fitline.data.tables.columns.faults import Faults
from fitline.data.tables.columns.labels import Labels
from fitline.data.tables.columns.numbers import Numbers
from fitline.data.tables.columns.where import Comparison
from fitline.data.tables.table import Batch, Notes, Plain, Table
from fitline.data.tables.totals import labelled
from fitline.data.tables.totals.unlabelled import LastRows
from fitline.exceptions import DataError
from fitline.moments.source import Array
from fitline.text import counted, quoted

_OTHER_COLUMNS = 100  # of numbers, that have a say on the decimal mark and on totals


class Slot(NamedTuple):
    """A column in use, and how it is to be read."""

    column: int
    kind: Kind | type[Reader] | None = None  # None for whatever its cells show
    near: float | None = None  # the day, since 1970, to which years of two digits lie nearest
    wall_clock: bool = False  # whether a time's zone is dropped, and not applied


@dataclass(frozen=True)
class ReadingPlan:
    """How to read one part of a data set."""

    styles: tuple[Style, ...]  # one for each slot
    witnesses: bool = False  # whether to see how the other columns spell their numbers
    as_text: bool = False  # whether to see the text of cells that a program would read as numbers
    totals: tuple[int, ...] = ()  # lines to leave out
    settled: bool = False


@dataclass
class Findings:
    """What one whole reading of a part has shown."""

    plan: ReadingPlan
    faults: Faults
    evidence: list[Evidence] = field(default_factory=list)  # one for each slot
    witnessed: bool = True  # whether every column that has a say was read
    labelled: bool = False  # whether a row may be a total
    summary: tuple[str, str, int] | None = None  # a "sum" or "mean" with no label, its place, the line above
    notes: list[str] = field(default_factory=list)


class Scan:
    def __init__(
        self,
        table: Table,
        slots: Sequence[Slot],
        reading: Reading,
        progress: Progress | None = None,
        remarks: Sequence[str] = (),
        fitted: int = 2,
    ) -> None:
        """The first slots, `fitted` in number, are those of x and then of y."""
        self._fitted = fitted
        self.table, self.reading, self._progress, self._remarks = table, reading, progress, remarks
        self._comparisons = [Comparison(table, test, reading) for test in reading.where]
        self.slots = [*slots, *(Slot(c.column, c.kind or Labels) for c in self._comparisons)]
        self._given = len(slots)
        self._value_columns = {slot.column for slot in self.slots if not isinstance(slot.kind, type)}
        self.plan: ReadingPlan | None = None  # until there is one, the first rows suggest it
        self.findings: Findings  # of the last reading
        self.readers: list[Reader] = []
        self.notes = Notes()  # of the reading in hand; whoever takes its batches may add some

    def batches(self, *, every_column: bool = False) -> Iterator[tuple[Batch, list[Values]]]:
        """Each batch, with the values of the slots that were given."""
        table, plan = self.table, self.plan or self._provisional()
        self.notes = notes = Notes()
        has_others = bool(table.title) and len(self._value_columns) < len(table.header)
        found = Findings(plan, Faults(table.top), witnessed=plan.witnesses or not has_others)
        self.readers = readers = [self._reader(n, style) for n, style in enumerate(plan.styles)]
        witnesses = self._witnesses() if plan.witnesses and not plan.settled else []
        columns, plain = self._columns(plan, witnesses)
        if every_column:
            columns, plain = set(range(len(table.header))), {}
        asks_for_totals = any(c.selects and re.search(labelled.LABEL, c.text) for c in self._comparisons)
        searches = not (asks_for_totals or plan.settled)
        last, seen, kept = LastRows(), 0, 0
        for batch in table.batches(columns, plain, notes):
            if self._progress:
                self._progress(f"Reading {table.title or 'the table'}", batch.share)
            found.labelled = found.labelled or (searches and labelled.has_label(batch))
            keep = ~np.isin(batch.line_array, plan.totals) if plan.totals else None
            seen += batch.height if keep is None else int(keep.sum())
            for witness in witnesses:
                witness.read(batch)
            batch, values = self._read(batch, keep)
            kept += batch.height
            if not batch.height:
                continue
            found.faults.watch(batch, readers, values)
            if not plan.settled:
                self._watch(batch, values, last)
            elif found.faults.first:
                raise DataError(f"{found.faults.first} has changed since it was first read. Fit it again.")
            yield batch, values[: self._given]
        if self._comparisons:
            notes["where"] = self._describe_choice(kept, seen)
        found.notes = [*table.notes, *notes.values(), *self._remarks]
        with np.errstate(all="ignore"):
            if summary := last.summary():
                statistic, line, above = summary
                found.summary = statistic, table.place(line), above
        found.evidence = [] if plan.settled else self._evidence(witnesses)
        self.findings = found

    def labelled_rows(self) -> labelled.LabelledRows | None:
        """One more reading, of every column of numbers, to weigh the rows that are labelled as totals."""
        assert self.plan
        used = (self._reader(n, style) for n, style in enumerate(self.plan.styles))
        readers = list(
            {r.column: r for r in [*self._witnesses(), *used] if isinstance(r, Numbers | Durations)}.values()
        )
        columns = [] if self.table.gives_all else [reader.column for reader in readers]
        batches = self.table.batches(
            columns,
            {r.column: pl.Float64 for r in readers if isinstance(r, Numbers) and r.style.mark == "."},
            {},
        )
        with np.errstate(all="ignore"):
            return labelled.gather(self.table, batches, readers)

    def _reader(self, slot: int, style: Style) -> Reader:
        column, kind, near, wall_clock = self.slots[slot]
        given = slot < self._given  # --where takes labels and times as they are written
        if isinstance(kind, type):
            return kind(
                self.table, column, self.reading if given else replace(self.reading, missing=()), style
            )
        style = style._replace(kind=kind or style.kind)
        reader = READERS[style.kind](self.table, column, self.reading, style)
        reader.follows_order, reader.wall_clock = given, wall_clock
        reader.evidence.near = near
        if given and isinstance(reader, Dates):
            fitted = [slot.column for slot in self.slots[: self._given]]
            reader.beside = time_of_day.column_beside(self.table, column, fitted, self.reading)
        return reader

    def _read(self, batch: Batch, keep: Array | None) -> tuple[Batch, list[Values]]:
        """The rows that are kept, and the values of every slot."""
        compared = []
        for comparison, reader in zip(self._comparisons, self.readers[self._given :], strict=True):
            values = reader.read(batch)
            passed, undecided = comparison.passes(reader, values)
            keep = passed if keep is None else keep & passed
            compared.append(replace(values, bad=undecided))
        columns = [*(reader.read(batch, keep) for reader in self.readers[: self._given]), *compared]
        for slot, reader in zip(self.slots, self.readers, strict=True):
            if slot.kind is None and not reader.evidence.kinds:
                kind = choice.kind_at_start(self.table, slot.column, self.reading)
                kind = kind or choice.kind_among(batch[slot.column], self.reading)
                if kind:
                    reader.evidence.kinds[kind] = 1
        if keep is None:
            return batch, columns
        return batch.only(keep), [values.only(keep) for values in columns]

    def _watch(self, batch: Batch, columns: Sequence[Values], last: LastRows) -> None:
        """Look among the rows that are kept for numbers that may be meant as something else."""
        numeric = [isinstance(reader, Numbers) for reader in self.readers[: self._given]]
        for reader, values, is_numeric in zip(self.readers, columns, numeric, strict=False):
            if is_numeric and guesses_missing(self.table, self.reading):
                codes.watch(reader, batch, values)
        if numeric[0] and not self.reading.date_format and self.slots[0].kind is None:
            hints.watch(self.readers[0], batch, columns[0])
        chosen = self.reading.lines or self.reading.where or self.table.top is None
        if numeric[: self._fitted] == [True] * self._fitted and not chosen:
            with np.errstate(all="ignore"):
                last.watch(batch, columns[: self._fitted])

    @cached_property
    def _preview(self) -> list[Evidence]:
        """What the first rows show."""
        found = []
        for n, (column, kind, *_) in enumerate(self.slots):
            vote = kind or choice.kind_at_start(self.table, column, self.reading)
            evidence = self._sampled(self._reader(n, Style(vote if vote in READERS else "numbers")))
            if isinstance(vote, str):
                evidence.kinds[vote] = 1
            found.append(evidence)
        numeric = [e for e, s in zip(found, self.slots, strict=True) if not isinstance(s.kind, type)]
        self._share(numeric, numeric)
        if any(map(numbers.needs_witnesses, numeric)):
            self._share(numeric, self._others.values())
        return found

    @cached_property
    def _others(self) -> dict[int, Evidence]:
        """What the first rows show of the columns of numbers that are not read as such."""
        table, used = self.table, self._value_columns
        free = (column for column in range(len(table.header) if table.title else 0) if column not in used)
        numeric = (column for column in free if choice.kind_of(table, column, self.reading) == "numbers")
        return {
            c: self._sampled(Numbers(table, c, self.reading, Style()))
            for c in islice(numeric, _OTHER_COLUMNS)
        }

    def _sampled(self, reader: Reader) -> Evidence:
        if is_text(self.table.sample(reader.column)) or reader.beside is not None:
            columns = {reader.column, reader.beside}
            cells = pl.DataFrame({str(c): self.table.sample(c) for c in columns if c is not None})
            reader.read(Batch(cells, range(len(cells))))
        return reader.evidence

    def _share(self, columns: Sequence[Evidence], witnesses: Iterable[Evidence]) -> None:
        """Tell each column which decimal marks the table shows."""
        marks = {mark for each in witnesses for mark in (*each.proofs, *each.table_marks)}
        for evidence in columns:
            evidence.separators.add(self.table.separator)
            evidence.table_marks |= marks

    def _provisional(self) -> ReadingPlan:
        styles = tuple(decide(evidence, self.reading) for evidence in self._preview)
        return ReadingPlan(styles, witnesses=any(map(numbers.needs_witnesses, self._preview)))

    def _witnesses(self) -> list[Reader]:
        """Readers of the columns of numbers that are not in use, but may show the decimal mark."""
        for evidence in self._others.values():
            self._share([evidence], self._preview)
        return [
            Numbers(self.table, c, self.reading, decide(e, self.reading)) for c, e in self._others.items()
        ]

    def _columns(self, plan: ReadingPlan, witnesses: Sequence[Reader]) -> tuple[set[int], Plain]:
        """The columns to read, and those of them whose text need not be seen if it is plain numbers."""

        def plain_type(reader: Reader, preview: Evidence | None) -> type[pl.DataType] | None:
            if not isinstance(reader, Numbers):
                return None
            if (
                preview is None
                or "." in preview.proofs
                or (not plan.as_text and numbers.needs_no_text(preview, self.reading))
            ):
                return pl.Float64 if reader.style.mark == "." else None
            cells = self.table.sample(reader.column)
            return (
                pl.Int64
                if is_text(cells) and cells.cast(pl.String).cast(pl.Int64, strict=False).count() == len(cells)
                else None
            )

        previews = [None] * len(self.readers) if plan.settled else self._preview
        pairs = [*zip(self.readers, previews, strict=True), *((w, self._others[w.column]) for w in witnesses)]
        types: dict[int, type[pl.DataType] | None] = {}
        for reader, preview in pairs[: len(self.readers)] if self.table.gives_all else pairs:
            wanted = plain_type(reader, preview)
            types[reader.column] = wanted if types.get(reader.column, wanted) == wanted else None
        types |= {reader.beside: None for reader in self.readers if reader.beside is not None}
        return set(types), {column: dtype for column, dtype in types.items() if dtype}

    def _evidence(self, witnesses: Sequence[Reader]) -> list[Evidence]:
        """Each slot's evidence, with what the first rows showed of cells that then came as floats."""
        for reader, preview in zip(self.readers, self._preview, strict=True):
            evidence, dtype = reader.evidence, self.table.sample(reader.column).dtype
            evidence.kinds |= preview.kinds
            if isinstance(reader, Numbers) and "." in preview.proofs:
                evidence.proofs.setdefault(".", preview.proofs["."]._replace(place=self.table.subject))
            if isinstance(reader, Numbers) and not dtype.is_numeric():
                evidence.heeds_decimal = True
            dated = reader.style.kind == "dates" or self.reading.date_format == "none"
            if dated and dtype not in (pl.Date, pl.Datetime, pl.Duration):
                evidence.heeds_date_format = True
        numeric = [reader.evidence for reader in self.readers if isinstance(reader, Numbers)]
        self._share(numeric, [*numeric, *self._preview, *(witness.evidence for witness in witnesses)])
        return [reader.evidence for reader in self.readers]

    def _describe_choice(self, kept: int, seen: int) -> str:
        tests = " and ".join(quoted(test, len(test)) for test in self.reading.where)
        if seen and not kept:
            compared = self.readers[self._given :]
            labels = [label for reader in compared if isinstance(reader, Labels) for label in reader.labels]
            hint = f" Its values include {', '.join(map(quoted, labels[:10]))}." if labels else ""
            # No error: another part of the data may have such rows. If none has, the fit quotes this.
            return f"--where {tests} keeps none of the {counted(seen, 'row')}.{hint}"
        return f"Kept {kept:,} of {counted(seen, 'row')}, where {tests}."
