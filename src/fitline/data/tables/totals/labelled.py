"""Rows that sum up the others: labelled so, and borne out by their numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from fitline.data.tables.columns.cells import Reader
from fitline.data.tables.columns.choice import folded
from fitline.data.tables.columns.numbers import as_floats
from fitline.data.tables.table import Batch, Table
from fitline.data.tables.totals.ledger import Ledger, SectionSums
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
_FAR_FROM_SUM = 0.25  # as a share of it; such a column speaks against a total
_NEAR_MEAN = 0.05  # as a share of the column's range
_MOST_LABELLED = 100_000


class _Labelled(NamedTuple):
    line_number: int
    label: str
    mention: str  # for a message
    is_mean: bool
    statistics: list[int]  # the lines beside it that hold a median, a deviation and the like


class LabelledRows(NamedTuple):
    """Those of one part of a data set."""

    labels: list[_Labelled]
    columns: list[str]
    ledger: Ledger

    def over(self, columns: Sequence[str]) -> Ledger:
        return self.ledger.select([self.columns.index(c) if c in self.columns else -1 for c in columns])


class Removal(NamedTuple):
    line_numbers: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()


def may_have_label(cells: bytes) -> bool:
    """One search of many cells, each on a line of its own. It is quick only for ASCII."""
    return bool(pl.Series([cells]).cast(pl.String).str.contains(f"(?m){LABEL}").item())


def has_label(batch: Batch) -> bool:
    texts = _stacked(batch)
    return bool(len(texts)) and texts.str.contains(LABEL).any()


def gather(table: Table, batches: Iterable[Batch], readers: Sequence[Reader]) -> LabelledRows | None:
    """None if so many rows have a label that it must be a category."""
    labels: list[_Labelled] = []

    def numbers() -> Iterator[tuple[Array, Array]]:
        for batch in batches if readers else ():
            found = _labelled_rows(batch, table.row_word)
            labels.extend(found)
            if len(labels) > _MOST_LABELLED:
                return
            values = np.column_stack([as_floats(reader.read(batch)) for reader in readers])
            values[np.isin(batch.line_array, [line for row in found for line in row.statistics])] = np.nan
            yield values, np.searchsorted(batch.line_array, [row.line_number for row in found])

    ledger = Ledger.of(numbers(), len(readers))
    names = [folded(table.header[reader.column]) for reader in readers]
    names = [n if names.count(n) == 1 else f"{n} {r.column}" for n, r in zip(names, readers, strict=True)]
    return LabelledRows(labels, names, ledger) if len(labels) <= _MOST_LABELLED else None


def removals(found: Sequence[LabelledRows | None]) -> list[Removal]:
    """The totals rows of each part. A total may cover its own part, or run on from others."""
    parts = [part for part in found if part]
    labelled = [row for part in parts for row in part.labels]
    if len(parts) < len(found) or not labelled:
        return [Removal()] * len(found)
    columns = list(dict.fromkeys(name for part in parts for name in part.columns))
    verdicts = _judged(labelled, [part.over(columns) for part in parts])
    # A label that many rows bear is a category.
    bearers = Counter(row.label for row, total in zip(labelled, verdicts, strict=True) if not total)
    few, remaining, result = max(sum(verdicts), 2), iter(verdicts), []
    for part in parts:
        judged = list(zip(part.labels, remaining, strict=False))
        doubted = [row for row, total in judged if not total and bearers[row.label] <= few]
        result.append(_removal([row for row, total in judged if total], doubted))
    return result


def _removal(totals: Sequence[_Labelled], doubted: Sequence[_Labelled]) -> Removal:
    lines = [line for row in totals for line in (row.line_number, *row.statistics)]
    notes = []
    if len(lines) == 1:
        notes.append(f"Left out a totals row: {totals[0].mention}.")
    elif lines:
        notes.append(f"Left out {len(lines):,} totals rows, such as {totals[0].mention}.")
    if doubted:
        more = f", like {counted(len(doubted) - 1, 'other such row')}" if len(doubted) > 1 else ""
        notes.append(f"{doubted[-1].mention} is not a total of other rows, so it is read as data{more}.")
    return Removal(tuple(lines), tuple(notes))


def _labelled_rows(batch: Batch, row_word: str) -> list[_Labelled]:
    texts, height = _stacked(batch), batch.height
    matched = texts.str.contains(LABEL)
    labels: dict[int, str] = {}
    for place, text in zip(matched.arg_true(), texts.filter(matched), strict=True):
        labels.setdefault(place % height, text.strip())
    if not labels:
        return []
    beside = {place % height for place in texts.str.contains(_STATISTIC).arg_true()} - labels.keys()
    found = []
    for row, label in sorted(labels.items()):
        statistics, is_mean, line = [], bool(re.search(_MEAN, label)), batch.line_number(row)
        for step in (1, -1) if is_mean else (1,):
            near = row + step
            while near in beside:
                statistics.append(batch.line_number(near))
                beside.remove(near)
                near += step
        found.append(_Labelled(line, label, f"{quoted(label)} in {row_word} {line}", is_mean, statistics))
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
    owner = np.repeat(np.arange(len(ledgers)), [len(ledger.rows) for ledger in ledgers])
    within = SectionSums.stacked([ledger.sections for ledger in ledgers])
    after = np.arange(len(labelled)) + owner + 1  # where the section under each labelled row starts
    across = within.joined([0, *after])
    sections = [within.take(after - 1), within.take(after), across.take(np.s_[:-1]), across.take(np.s_[1:])]
    own = SectionSums.stacked([ledger.sections.joined([0]) for ledger in ledgers]).take(owner)
    wholes = [own, across.joined([0])]
    # A grade such as "average" lies near the mean of the rows around it. Their mean stands at an end.
    before = np.cumsum(within.counts.sum(axis=1))
    first = np.searchsorted(owner, owner) + owner
    above = before[after - 1] - before[first] + within.counts[first].sum(axis=1)
    amid = (above > 0) & (above < own.counts.sum(axis=1))
    grade = amid & np.array([bool(re.fullmatch(_GRADE, row.label)) for row in labelled])

    def sum_up(sets: Iterable[SectionSums]) -> Array:
        return np.asarray(np.logical_or.reduce([_sum_up(rows, means, parts) for parts in sets]))

    agrees = sum_up(sections) | (sum_up(wholes) & ~grade)
    # A firm that is called Total belongs in the real total.
    data = SectionSums.of(np.where(agrees[:, None], np.nan, rows))
    whole = wholes[1]
    with_data = whole._replace(
        sums=whole.sums + data.sums.sum(axis=0) - data.sums,
        counts=whole.counts + data.counts.sum(axis=0) - data.counts,
    )
    agrees |= sum_up([with_data]) & ~grade
    # Among many rows of one category, a few agree by chance.
    balance = Counter[str]()
    for row, agreed in zip(labelled, agrees, strict=True):
        balance[row.label] += 1 if agreed else -1
    return [bool(agreed) and balance[row.label] >= 0 for row, agreed in zip(labelled, agrees, strict=True)]


def _sum_up(rows: Array, means: Array, parts: SectionSums) -> Array:
    filled = ~np.isnan(rows) & (parts.counts > 0)
    within = (parts.lows <= rows) & (rows <= parts.highs)  # as a rate or a year would be
    miss = abs(rows - parts.sums)
    near = filled & (miss <= _TOLERANCE * abs(parts.sums) * (parts.counts > 1))
    far = filled & ~within & (miss > _FAR_FROM_SUM * abs(parts.sums))
    every = (near == filled).all(axis=1) & (near.sum(axis=1) > 1)
    is_sum = every | ((near & ~within).sum(axis=1) > far.sum(axis=1))
    mean = parts.sums / parts.counts
    central = abs(rows - mean) <= np.minimum(_TOLERANCE * abs(mean), _NEAR_MEAN * (parts.highs - parts.lows))
    is_mean = (central & (parts.counts > 1)).sum(axis=1) > filled.sum(axis=1) / 2
    return np.asarray(np.where(means, is_mean, is_sum))
