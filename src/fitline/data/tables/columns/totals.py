"""Rows that sum up the others: labelled so, and borne out by their numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from fitline.data.tables.columns.cells import Reader, Values
from fitline.data.tables.columns.choice import folded
from fitline.data.tables.columns.numbers import as_floats
from fitline.data.tables.table import Batch, Table
from fitline.moments.source import Array
from fitline.text import counted, quoted

_MEAN = r"(?i)\b(?:average|avg|mean|mittelwert|moyenne)\W*$"
LABEL = (
    r"(?i)\b(?:(?:sub)?tota(?:l|ls|le|les|al|ux)|sum|summe|summa|somme|suma|gesamt\w*|insgesamt|razem"
    rf"|итого|всего|overall)\b|合计|总计|合計|總計|합계|^\s*all(?: \w+)?\s*$|{_MEAN.removeprefix('(?i)')}"
)
_GRADE = "(?i)(?:(?:above|below) )?(?:average|avg|mean)"
# These are also names and abbreviations, so they count only beside a total or a mean.
_STATISTIC = (
    r"(?i)^\W*(?:median|mode|min(?:imum)?|max(?:imum)?|range|count|n|var(?:iance)?|r?sd|sem?|cv|std"
    r"|st(?:d|andard)?\W*(?:dev|err)[\w.]*)\W*$"
)
_TOLERANCE = 0.02  # published totals differ a little from their rounded or withheld parts
_MOST_LABELLED = 100_000
_FEWEST_ABOVE, _MOST_STATISTICS = 4, 3  # rows of data, and rows with no label under them


class _Labelled(NamedTuple):
    line: int
    label: str
    row_word: str
    is_mean: bool
    statistics: list[int]  # the lines beside it that hold a median, a deviation and the like

    @property
    def mention(self) -> str:
        return f"{quoted(self.label)} in {self.row_word} {self.line}"


@dataclass(frozen=True)
class _Parts:
    """Sets of rows, with a row for each set and a column for each column of numbers."""

    sums: Array
    counts: Array
    lows: Array
    highs: Array

    @classmethod
    def of(cls, values: Array) -> "_Parts":
        known = ~np.isnan(values)
        return cls(np.where(known, values, 0), known.astype(np.int64), values, values)

    @classmethod
    def stacked(cls, parts: Sequence["_Parts"]) -> "_Parts":
        return cls(*map(np.vstack, zip(*parts, strict=True)))

    def __iter__(self) -> Iterator[Array]:
        return iter((self.sums, self.counts, self.lows, self.highs))

    def __getitem__(self, sets: Array | slice) -> "_Parts":
        return _Parts(*(part[sets] for part in self))

    def joined(self, starts: Sequence[int] | Array) -> "_Parts":
        """The sets from each start up to the next, as one."""
        joins = (np.add, np.add, np.fmin, np.fmax)
        return _Parts(*(join.reduceat(part, starts) for join, part in zip(joins, self, strict=True)))


class Ledger(NamedTuple):
    """One part's labelled rows, and the sections of other rows before, between and after them."""

    columns: list[str]
    labelled: list[_Labelled]
    rows: Array
    sections: _Parts

    def over(self, columns: Sequence[str]) -> "Ledger":
        """With these columns; one that the part lacks is empty."""
        places = [self.columns.index(name) if name in self.columns else -1 for name in columns]
        rows, *parts = (
            np.column_stack([part, np.full(len(part), empty)])[:, places]
            for part, empty in zip((self.rows, *self.sections), (np.nan, 0, 0, np.nan, np.nan), strict=True)
        )
        return Ledger(list(columns), self.labelled, rows, _Parts(*parts))


class Removal(NamedTuple):
    lines: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()


def has_label(batch: Batch) -> bool:
    texts = _stacked(batch)
    return bool(len(texts)) and texts.str.contains(LABEL).any()


def ledger_of(table: Table, batches: Iterable[Batch], readers: Sequence[Reader]) -> Ledger | None:
    """None if so many rows have a label that it must be a category."""
    labelled: list[_Labelled] = []
    blank = np.full((1, len(readers)), np.nan)
    parts, rows, starts, opened = [_Parts.of(blank)], [blank[:0]], [0], 1
    for batch in batches if readers else ():
        values = np.column_stack([as_floats(reader.read(batch)) for reader in readers])
        found = _labelled_rows(batch, table.row_word)
        if len(labelled) + len(found) > _MOST_LABELLED:
            return None
        places = np.searchsorted(batch.line_array, [row.line for row in found])
        rows.append(values[places])
        values[np.isin(batch.line_array, _lines_of(found))] = np.nan
        # The batch's first stretch carries on the section that the batch before it left open.
        starts += range(opened + 1, opened + 1 + len(found))
        opened += 1 + len(found)
        parts.append(_Parts.of(np.vstack([blank, values])).joined([0, *(places + 1)]))
        labelled += found
    names = [folded(table.header[reader.column]) for reader in readers]
    names = [n if names.count(n) == 1 else f"{n} {r.column}" for n, r in zip(names, readers, strict=True)]
    return Ledger(names, labelled, np.vstack(rows), _Parts.stacked(parts).joined(starts))


def removals(found: Sequence[Ledger | None]) -> list[Removal]:
    """The totals rows of each part. A total may cover its own part, or run on from others."""
    columns = list({name: None for ledger in found if ledger for name in ledger.columns})
    ledgers = [ledger.over(columns) for ledger in found if ledger]
    labelled = [row for ledger in ledgers for row in ledger.labelled]
    if len(ledgers) < len(found) or not labelled:
        return [Removal()] * len(found)
    verdicts = _judged(labelled, ledgers)
    # A label that many rows bear is a category.
    bearers = Counter(row.label for row, total in zip(labelled, verdicts, strict=True) if not total)
    few, remaining, result = max(sum(verdicts), 2), iter(verdicts), []
    for ledger in ledgers:
        judged = list(zip(ledger.labelled, remaining, strict=False))
        doubted = [row for row, total in judged if not total and bearers[row.label] <= few]
        result.append(_removal([row for row, total in judged if total], doubted))
    return result


@dataclass
class LastRows:
    """Watches for rows at the end that have no label, but are the sum or mean of the others in x and a y."""

    sums: Array = field(default_factory=lambda: np.zeros(1))
    counts: Array = field(default_factory=lambda: np.zeros(1))
    rows: Sequence[Array] = ()  # the last few
    lines: Sequence[int] = ()

    def watch(self, batch: Batch, columns: Sequence[Values]) -> None:
        floats, kept = [as_floats(values) for values in columns], _FEWEST_ABOVE + _MOST_STATISTICS
        sums = np.array([column.sum() for column in floats])
        counts = np.full(len(floats), len(batch.lines))
        for gappy in np.flatnonzero(np.isnan(sums)):
            sums[gappy], counts[gappy] = np.nansum(floats[gappy]), np.count_nonzero(~np.isnan(floats[gappy]))
        self.sums, self.counts = self.sums + sums, self.counts + counts
        self.rows = [*self.rows, *np.column_stack([column[-kept:] for column in floats])][-kept:]
        self.lines = [*self.lines, *batch.lines[-kept:]][-kept:]

    def summary(self) -> tuple[str, int, int] | None:
        """Whether the first such row is a sum or a mean, its line, and the line above it."""
        rows = np.array(self.rows)
        for start in range(_FEWEST_ABOVE, len(rows)):
            above, (row, *below) = rows[:start], rows[start:]
            sums = self.sums - np.nansum(rows[start:], axis=0)
            means = sums / (self.counts - np.count_nonzero(~np.isnan(rows[start:]), axis=0))
            is_sum = abs(sums - row) < 1e-6 * abs(row)
            # 1, 2, 3, 4, 10, 20 is data, so only a mean may follow a sum.
            if is_sum[0] and is_sum[1:].any() and (not below or _is_mean(below[0], means, above)):
                return "sum", self.lines[start], self.lines[start - 1]
            if _is_mean(row, means, above):
                return "mean", self.lines[start], self.lines[start - 1]
        return None


def _is_mean(row: Array, means: Array, above: Array) -> bool:
    """A measurement may lie near the means, so the row must be exact, or have more decimals than the data."""
    decimals = _decimals(row)
    finer = decimals > np.max([_decimals(each) for each in above], axis=0)
    exact = np.isclose(row, means, rtol=1e-12, atol=0)
    rounded = exact | (abs(row - means) <= 0.501 * 10.0**-decimals)
    # On a perfect line, y follows from x, so neither its value nor its decimals show a mean.
    offsets = above - row
    scattered = ~np.isclose(offsets * offsets[0, 0], offsets[:, :1] * offsets[0], atol=0, equal_nan=True).all(
        axis=0
    )
    agrees = (rounded & rounded[0] & (finer[0] | (finer & scattered))) | (exact & exact[0] & scattered)
    return bool(agrees[1:].any())


def _decimals(row: Array) -> Array:
    return np.array([len(np.format_float_positional(value).partition(".")[2]) for value in row])


def _removal(totals: Sequence[_Labelled], doubted: Sequence[_Labelled]) -> Removal:
    lines, notes = _lines_of(totals), []
    if len(lines) == 1:
        notes.append(f"Left out a totals row: {totals[0].mention}.")
    elif lines:
        notes.append(f"Left out {len(lines):,} totals rows, such as {totals[0].mention}.")
    if doubted:
        more = f", like {counted(len(doubted) - 1, 'other such row')}" if len(doubted) > 1 else ""
        notes.append(f"{doubted[-1].mention} is not a total of other rows, so it is read as data{more}.")
    return Removal(tuple(lines), tuple(notes))


def _lines_of(rows: Sequence[_Labelled]) -> list[int]:
    return [line for row in rows for line in (row.line, *row.statistics)]


def _labelled_rows(batch: Batch, row_word: str) -> list[_Labelled]:
    texts, height = _stacked(batch), len(batch.lines)
    matched = texts.str.contains(LABEL)
    labels: dict[int, str] = {}
    for place, text in zip(matched.arg_true(), texts.filter(matched), strict=True):
        labels.setdefault(place % height, text.strip())
    if not labels:
        return []
    beside = {place % height for place in texts.str.contains(_STATISTIC).arg_true()} - labels.keys()
    found = []
    for row, label in sorted(labels.items()):
        statistics, is_mean, line = [], bool(re.search(_MEAN, label)), int(batch.lines[row])
        for step in (1, -1) if is_mean else (1,):
            near = row + step
            while near in beside:
                statistics.append(int(batch.lines[near]))
                beside.remove(near)
                near += step
        found.append(_Labelled(line, label, row_word, is_mean, statistics))
    return found


def _stacked(batch: Batch) -> pl.Series:
    """The columns of text, one after another, for one search is far quicker than many."""
    texts = pl.Series(dtype=pl.String)
    for column in () if batch.texts is None else batch.texts.get_columns():
        if column.dtype == pl.String:
            texts.append(column)
    return texts


def _judged(labelled: Sequence[_Labelled], ledgers: Sequence[Ledger]) -> list[bool]:
    """Whether each labelled row sums up all the rows, those of its part, or the section above or below it."""
    means = np.array([row.is_mean for row in labelled])
    rows = np.vstack([ledger.rows for ledger in ledgers])
    owner = np.repeat(np.arange(len(ledgers)), [len(ledger.labelled) for ledger in ledgers])
    within = _Parts.stacked([ledger.sections for ledger in ledgers])
    after = np.arange(len(labelled)) + owner + 1  # where the section under each labelled row starts
    across = within.joined([0, *after])
    sections = [within[after - 1], within[after], across[:-1], across[1:]]
    own = _Parts.stacked([ledger.sections.joined([0]) for ledger in ledgers])[owner]
    wholes = [own, across.joined([0])]
    # A grade such as "average" lies near the mean of the rows around it. Their mean stands at an end.
    before = np.cumsum(within.counts.sum(axis=1))
    first = np.searchsorted(owner, owner) + owner
    above = before[after - 1] - before[first] + within.counts[first].sum(axis=1)
    amid = (above > 0) & (above < own.counts.sum(axis=1))
    grade = amid & np.array([bool(re.fullmatch(_GRADE, row.label)) for row in labelled])

    def sum_up(sets: Iterable[_Parts]) -> Array:
        return np.asarray(np.logical_or.reduce([_sum_up(rows, means, parts) for parts in sets]))

    agrees = sum_up(sections) | (sum_up(wholes) & ~grade)
    # A firm that is called Total belongs in the real total.
    data = _Parts.of(np.where(agrees[:, None], np.nan, rows))
    whole = wholes[1]
    with_data = replace(
        whole,
        sums=whole.sums + data.sums.sum(axis=0) - data.sums,
        counts=whole.counts + data.counts.sum(axis=0) - data.counts,
    )
    agrees |= sum_up([with_data]) & ~grade
    # Among many rows of one category, a few agree by chance.
    balance = Counter[str]()
    for row, agreed in zip(labelled, agrees, strict=True):
        balance[row.label] += 1 if agreed else -1
    return [bool(agreed) and balance[row.label] >= 0 for row, agreed in zip(labelled, agrees, strict=True)]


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
