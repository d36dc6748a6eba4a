"""Rows that sum up the others: labelled so, and borne out by their numbers."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from fitline.core.source import Array, StartOver
from fitline.core.text import counted, quoted
from fitline.data.request import Reading
from fitline.data.tables.columns.choice import kind_of
from fitline.data.tables.columns.numbers import Numbers, as_floats
from fitline.data.tables.table import Batch, Notes, Table

_MEAN = r"(?i)\b(?:average|avg|mean|mittelwert|moyenne)\W*$"
LABEL = (
    r"(?i)\b(?:(?:sub)?tota(?:l|ls|le|les|al|ux)|sum|summe|summa|somme|suma|gesamt\w*|insgesamt|razem"
    rf"|итого|всего|overall)\b|合计|总计|合計|總計|합계|^\s*all(?: \w+)?\s*$|{_MEAN.removeprefix('(?i)')}"
)
# These are also names and abbreviations, so they count only beside a total or a mean.
_STATISTIC = (
    r"(?i)^\W*(?:median|mode|min(?:imum)?|max(?:imum)?|range|count|n|var(?:iance)?|r?sd|sem?|cv|std"
    r"|st(?:d|andard)?\W*(?:dev|err)[\w.]*)\W*$"
)
_TOLERANCE = 0.02  # published totals differ a little from their rounded or withheld parts
_MOST_LABELLED = 100_000


class _Labelled(NamedTuple):
    line: int
    label: str
    is_mean: bool
    statistics: list[int]  # the lines beside it that hold a median, a deviation and the like


class _Parts(NamedTuple):
    """Sets of rows, with a row for each set and a column for each column of numbers."""

    sums: Array
    counts: Array
    lows: Array
    highs: Array

    @classmethod
    def of(cls, values: Array) -> "_Parts":
        known = ~np.isnan(values)
        return cls(np.where(known, values, 0), known.astype(np.int64), values, values)

    def joined(self, starts: Sequence[int] | Array) -> "_Parts":
        """The sets from each start up to the next, as one."""
        joins = (np.add, np.add, np.fmin, np.fmax)
        return _Parts(*(join.reduceat(field, starts) for join, field in zip(joins, self, strict=True)))


class Totals:
    """Costs nothing until a label is seen; then one more reading weighs every labelled row."""

    def __init__(self, table: Table, reading: Reading) -> None:
        self.table, self.reading = table, reading
        self._readers: list[Numbers] = []
        self._weighed = False
        self._totals: list[_Labelled] = []
        self._others: list[_Labelled] = []
        self._lines: list[int] = []

    def removed_from(self, batch: Batch) -> Batch:
        if not self._weighed and batch.texts is not None and _first_matches(batch.texts, LABEL).count():
            with np.errstate(all="ignore"):
                self._weigh()
            self._weighed = True
            self._lines = _lines_of(self._totals)
            raise StartOver
        return batch.only(~np.isin(batch.line_array, self._lines)) if self._lines else batch

    def finish(self, notes: Notes) -> None:
        def mention(row: _Labelled) -> str:
            return f"{quoted(row.label)} in {self.table.row_word} {row.line}"

        if len(self._lines) == 1:
            notes["totals"] = f"Left out a totals row: {mention(self._totals[0])}."
        elif self._lines:
            notes["totals"] = (
                f"Left out {len(self._lines):,} totals rows, such as {mention(self._totals[0])}."
            )
        # A label that many rows bear is a category.
        bearers = Counter(row.label for row in self._others)
        doubted = [row for row in self._others if bearers[row.label] <= max(len(self._totals), 2)]
        if doubted:
            more = f", like {counted(len(doubted) - 1, 'other such row')}" if len(doubted) > 1 else ""
            notes["no totals"] = (
                f"{mention(doubted[-1])} does not sum up the other rows, so it is read as data{more}."
            )

    def _weigh(self) -> None:
        table, columns = self.table, range(len(self.table.header))
        self._readers = self._readers or [
            Numbers(table, c, self.reading) for c in columns if kind_of(table, c, self.reading) == "numbers"
        ]
        labelled: list[_Labelled] = []
        parts: list[_Parts] = []
        rows, starts = [], [0]
        for batch in table.batches(columns, (), {}) if self._readers else ():
            values = np.column_stack([as_floats(reader.read(batch)) for reader in self._readers])
            found = _labelled_rows(batch)
            if len(labelled) + len(found) > _MOST_LABELLED:
                return
            places = np.searchsorted(batch.line_array, [row.line for row in found])
            rows.append(values[places])
            values[np.isin(batch.line_array, _lines_of(found))] = np.nan
            # The batch's first stretch carries on the section that the batch before it left open.
            opened = sum(len(part.sums) for part in parts)
            starts += range(opened + 1, opened + 1 + len(found))
            padded = np.vstack([np.full(len(self._readers), np.nan), values])
            parts.append(_Parts.of(padded).joined([0, *(places + 1)]))
            labelled += found
        if labelled:
            sections = _Parts(*map(np.vstack, zip(*parts, strict=True))).joined(starts)
            for row, total in zip(labelled, _judged(labelled, np.vstack(rows), sections), strict=True):
                (self._totals if total else self._others).append(row)


def unlabelled_total(columns: Sequence[Array]) -> bool:
    """Whether these columns all end with the sum of several values above."""
    with np.errstate(all="ignore"):
        return len(columns[0]) > 4 and all(
            abs(np.nansum(column[:-1]) - column[-1]) < 1e-6 * abs(column[-1]) for column in columns
        )


def _lines_of(rows: Sequence[_Labelled]) -> list[int]:
    return [line for row in rows for line in (row.line, *row.statistics)]


def _labelled_rows(batch: Batch) -> list[_Labelled]:
    labels = _first_matches(batch.cells, LABEL)
    if not labels.count():
        return []
    means = labels.str.contains(_MEAN).to_list()
    beside = (_first_matches(batch.cells, _STATISTIC).is_not_null() & labels.is_null()).to_list()
    found = []
    for row, label in zip(labels.is_not_null().arg_true(), labels.drop_nulls(), strict=True):
        statistics = []
        for step in (1, -1) if means[row] else (1,):
            near = row + step
            while 0 <= near < len(beside) and beside[near]:
                statistics.append(int(batch.lines[near]))
                beside[near] = False
                near += step
        found.append(_Labelled(int(batch.lines[row]), label.strip(), means[row], statistics))
    return found


def _first_matches(cells: pl.DataFrame, pattern: str) -> pl.Series:
    """For each row, its first text that matches."""
    texts = [pl.col(name) for name, dtype in cells.schema.items() if dtype == pl.String]
    found = [pl.when(text.str.contains(pattern)).then(text) for text in texts]
    return cells.select(pl.coalesce(found)).to_series() if found else pl.Series(dtype=pl.String)


def _judged(labelled: Sequence[_Labelled], rows: Array, sections: _Parts) -> list[bool]:
    """Whether each labelled row sums up the whole table, or the section above or below it."""
    means = np.array([row.is_mean for row in labelled])
    whole = sections.joined([0])
    above, below = (_Parts(*(field[side] for field in sections)) for side in (slice(-1), slice(1, None)))
    agrees = np.logical_or.reduce([_sum_up(rows, means, parts) for parts in (whole, above, below)])
    # A firm that is called Total belongs in the real total.
    data = _Parts.of(np.where(agrees[:, None], np.nan, rows))
    with_data = whole._replace(
        sums=whole.sums + data.sums.sum(axis=0) - data.sums,
        counts=whole.counts + data.counts.sum(axis=0) - data.counts,
    )
    agrees |= _sum_up(rows, means, with_data)
    # Among many rows of one category, a few agree by chance.
    balance = Counter[str]()
    for row, agreed in zip(labelled, agrees, strict=True):
        balance[row.label] += 1 if agreed else -1
    return [agreed and balance[row.label] >= 0 for row, agreed in zip(labelled, agrees, strict=True)]


def _sum_up(rows: Array, means: Array, parts: _Parts) -> Array:
    filled = ~np.isnan(rows) & (parts.counts > 0)
    within = (parts.lows <= rows) & (rows <= parts.highs)  # as a rate or a year would be
    miss = abs(rows - parts.sums)
    near = filled & (miss <= _TOLERANCE * abs(parts.sums) * (parts.counts > 1))
    far = filled & ~within & (miss > abs(parts.sums) / 4)
    every = (near == filled).all(axis=1) & (near.sum(axis=1) > 1)
    is_sum = every | ((near & ~within).sum(axis=1) > far.sum(axis=1))
    mean = parts.sums / parts.counts
    central = abs(rows - mean) <= np.minimum(_TOLERANCE * abs(mean), (parts.highs - parts.lows) / 20)
    is_mean = (central & (parts.counts > 1)).sum(axis=1) > filled.sum(axis=1) / 2
    return np.asarray(np.where(means, is_mean, is_sum))
