"""One reading of a table: its rows without totals, chosen by --where, and turned into values."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from fitline.core.errors import OptionError
from fitline.core.source import Array, StartOver
from fitline.core.text import counted, quoted
from fitline.data.request import Progress, Reading
from fitline.data.tables.columns.cells import Values, guesses_missing
from fitline.data.tables.columns.codes import Codes
from fitline.data.tables.columns.dates import Dates
from fitline.data.tables.columns.labels import Labels
from fitline.data.tables.columns.numbers import Numbers, as_floats
from fitline.data.tables.columns.totals import LABEL, Totals, unlabelled_total
from fitline.data.tables.columns.where import Comparison
from fitline.data.tables.table import Batch, Notes, Table

Reader = Numbers | Dates | Labels


class Scan:
    def __init__(
        self,
        table: Table,
        readers: Sequence[Reader],
        comparisons: Sequence[Comparison],
        reading: Reading,
        progress: Progress | None = None,
    ) -> None:
        self.table, self.reading, self.notes = table, reading, list(table.notes)
        self._readers, self._comparisons, self._progress = readers, comparisons, progress
        self._everyone = [*readers, *(comparison.reader for comparison in comparisons)]
        asks_for_totals = any(re.search(LABEL, c.text) and c.selects for c in comparisons)
        self._totals = None if asks_for_totals else Totals(table, reading)
        self._check_options()

    def batches(self, *, every_column: bool = False) -> Iterator[tuple[Batch, list[Values]]]:
        """Each batch with the values of each reader. StartOver is raised only once one has been given."""
        given = False
        while True:
            try:
                for item in self._read(every_column):
                    given = True
                    yield item
                return
            except StartOver:
                if given:
                    raise

    def _read(self, every_column: bool) -> Iterator[tuple[Batch, list[Values]]]:
        table, notes = self.table, Notes()
        columns = set(range(len(table.header))) if every_column else {r.column for r in self._everyone}
        plain = set() if every_column else columns - {r.column for r in self._everyone if not r.plain}
        watches_codes = guesses_missing(table, self.reading)
        codes = {r: Codes(table, r.column) for r in self._readers if isinstance(r, Numbers) and watches_codes}
        seen = kept = 0
        for batch in table.batches(columns, plain, notes):
            if self._progress:
                self._progress(f"Reading {table.title or 'the table'}", batch.share)
            if self._totals:
                batch = self._totals.removed_from(batch)
            keep = self._chosen(batch)
            # Rows that are not kept still have their say in how a column is spelled.
            columns_read = [_only(reader.read(batch), keep) for reader in self._readers]
            seen += len(batch.lines)
            batch = batch if keep is None else batch.only(keep)
            kept += len(batch.lines)
            _refuse_bad_cells(batch, [(r, v.bad) for r, v in zip(self._readers, columns_read, strict=True)])
            for reader, values in zip(self._readers, columns_read, strict=True):
                if reader in codes:
                    codes[reader].watch(values, batch.lines)
            if table.title and batch.share == 1 and seen == len(batch.lines):
                self._note_unlabelled_total(batch, columns_read, notes)
            if len(batch.lines):
                yield batch, columns_read
        for reader in self._everyone:
            if not isinstance(reader, Labels):
                reader.finish(notes)
        for watcher in codes.values():
            watcher.finish()
        if self._totals:
            self._totals.finish(notes)
        if self._comparisons:
            notes["where"] = self._describe_choice(kept, seen)
        self.notes = [*table.notes, *notes.values()]

    def _chosen(self, batch: Batch) -> Array | None:
        if not self._comparisons:
            return None
        verdicts = [comparison.passes(batch) for comparison in self._comparisons]
        keep: Array = np.logical_and.reduce([passed for passed, _ in verdicts])
        undecided = [
            (comparison.reader, bad & keep)
            for comparison, (_, bad) in zip(self._comparisons, verdicts, strict=True)
            if bad is not None
        ]
        _refuse_bad_cells(batch, undecided)
        return keep

    def _note_unlabelled_total(self, batch: Batch, columns: Sequence[Values], notes: Notes) -> None:
        pair = [
            as_floats(v) for r, v in zip(self._readers, columns[:2], strict=False) if isinstance(r, Numbers)
        ]
        if len(pair) == 2 and unlabelled_total(pair):
            notes["last"] = (
                f"The last row, {self.table.row_word} {batch.lines[-1]}, is the sum of the others but has no "
                "label, so it is read as data. Remove it if it is a total."
            )

    def _describe_choice(self, kept: int, seen: int) -> str:
        tests = " and ".join(map(quoted, self.reading.where))
        if seen and not kept:
            known = [
                label for c in self._comparisons if isinstance(c.reader, Labels) for label in c.reader.labels
            ]
            hint = f" Its values include {', '.join(map(quoted, known[:10]))}." if known else ""
            # No error: another part of the data may have such rows. If none has, the fit quotes this.
            return f"--where {tests} keeps none of the {counted(seen, 'row')}.{hint}"
        return f"Kept {kept:,} of {counted(seen, 'row')}, where {tests}."

    def _check_options(self) -> None:
        def spelled(kind: type[Reader]) -> bool:
            dtypes = [self.table.sample(r.column).dtype for r in self._everyone if isinstance(r, kind)]
            return any(
                not dtype.is_temporal() if kind is Dates else not dtype.is_numeric() for dtype in dtypes
            )

        if self.reading.date_format and not spelled(Dates):
            raise OptionError("--date-format is for dates written as text, and no column in use holds those.")
        if self.reading.decimal and not spelled(Numbers):
            raise OptionError("--decimal is for numbers written as text, and no column in use holds those.")


def _only(values: Values, keep: Array | None) -> Values:
    if keep is None:
        return values
    absent, bad = (None if mask is None else mask[keep] for mask in (values.absent, values.bad))
    return Values(values.array[keep], absent, bad)


def _refuse_bad_cells(batch: Batch, found: Sequence[tuple[Reader, Array | None]]) -> None:
    firsts = [(int(bad.argmax()), reader) for reader, bad in found if bad is not None and bad.any()]
    if firsts:
        row, reader = min(firsts, key=lambda first: first[0])
        assert not isinstance(reader, Labels)  # any text is a label
        raise reader.error(batch, row)
