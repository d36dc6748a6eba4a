"""Rows that sum up the others: labelled so, and borne out by their numbers."""

import numpy as np
import polars as pl

from fitline.core.source import Array, StartOver
from fitline.core.text import quoted
from fitline.data.request import Reading
from fitline.data.tables.choice import kind_of
from fitline.data.tables.numbers import Numbers, as_floats
from fitline.data.tables.table import Batch, Notes, Table

LABEL = (
    r"(?i)\b(?:(?:sub)?tota(?:l|ls|le|les|al|ux)|sum|summe|summa|somme|suma|gesamt\w*|insgesamt|razem"
    r"|итого|всего|overall|average|avg|mean)\b|合计|总计|合計|總計|합계"
)
_MEAN_LABEL = r"(?i)average|avg|mean"
_TOLERANCE = 0.02  # published totals differ a little from their rounded or withheld parts
_MOST_LABELLED = 100_000


class Totals:
    """Costs nothing until a label is seen; then one more reading weighs every labelled row."""

    def __init__(self, table: Table, reading: Reading) -> None:
        self.table, self.reading = table, reading
        self._readers: list[Numbers] = []
        self._verdicts: dict[int, tuple[str, bool]] | None = None  # by line: the label, and if it is a total

    def removed_from(self, batch: Batch) -> Batch:
        if self._verdicts is None and batch.may_hold_totals and _labels(batch, LABEL).count():
            self._verdicts = self._weigh()
            raise StartOver
        lines = [line for line, (_, total) in (self._verdicts or {}).items() if total]
        return batch.only(~np.isin(batch.lines, lines)) if lines else batch

    def finish(self, notes: Notes) -> None:
        verdicts = self._verdicts or {}
        rows = {
            line: f"{quoted(label)} in {self.table.row_word} {line}" for line, (label, _) in verdicts.items()
        }
        totals = [line for line, (_, total) in verdicts.items() if total]
        if len(totals) == 1:
            notes["totals"] = f"Left out a totals row: {rows[totals[0]]}."
        elif totals:
            notes["totals"] = f"Left out {len(totals):,} totals rows, the first being {rows[totals[0]]}."
        elif len(rows) == 1:
            notes["totals"] = f"{rows[min(rows)]} does not sum up the other rows, so it is read as data."

    def _weigh(self) -> dict[int, tuple[str, bool]]:
        table, columns = self.table, range(len(self.table.header))
        self._readers = self._readers or [
            Numbers(table, c, self.reading) for c in columns if kind_of(table, c, self.reading) == "numbers"
        ]
        # Each tally has two rows: the sums of the unlabelled rows in each column, and their counts.
        whole = section = np.zeros((2, len(self._readers)))
        labelled: list[tuple[int, str, bool, Array, Array]] = []
        for batch in table.batches(columns, (), {}) if self._readers else ():
            values = np.column_stack([as_floats(reader.read(batch)) for reader in self._readers])
            labels, means = _labels(batch, LABEL), _labels(batch, _MEAN_LABEL).is_not_null()
            start = 0
            for row in labels.is_not_null().arg_true():
                section = section + _tally(values[start:row])
                labelled.append(
                    (int(batch.lines[row]), labels[row].strip(), means[row], values[row].copy(), section)
                )
                whole, section, start = whole + section, np.zeros_like(section), row + 1
            section = section + _tally(values[start:])
            if len(labelled) > _MOST_LABELLED:
                return {}
        whole = whole + section
        return {
            line: (label, _sums_up(row, whole, mean) or _sums_up(row, above, mean))
            for line, label, mean, row, above in labelled
        }


def _labels(batch: Batch, pattern: str) -> pl.Series:
    """For each row, its first cell that matches."""
    found = [pl.when(pl.col(name).str.contains(pattern)).then(pl.col(name)) for name in batch.cells.columns]
    return batch.cells.select(pl.coalesce(found)).to_series()


def _tally(values: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.array([np.nansum(values, axis=0), np.sum(~np.isnan(values), axis=0)])


def _sums_up(row: Array, tally: Array, mean: bool) -> bool:
    sums, counts = tally
    with np.errstate(all="ignore"):
        expected = sums / counts if mean else sums
        return bool(np.any((abs(row - expected) < _TOLERANCE * abs(expected)) & (counts > 1)))
