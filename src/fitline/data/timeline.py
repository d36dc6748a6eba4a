"""The time of each row, and how far the rows are from being in order of it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array, Block, line_array
from fitline.moments.values import offsets
from fitline.stats.seasons import YEARS
from fitline.stats.variables import Axis

_MILLISECONDS_IN_YEAR = 365.25 * 86_400_000
_PART_ROWS = 1 << 16  # few enough to stay in the cache


class Timeline(NamedTuple):
    """Dates, durations, or calendar years, which have no unit."""

    axis: Axis
    of_index: Array | None = None  # by each row's number from 1, where the time is not x

    def numbers(self, rows: Block) -> Array:
        """Each row's time in days, seconds or years; NaN where it has none."""
        values = offsets(self._values(rows))
        if self.axis.unit:
            return values
        return np.where((values >= YEARS[0]) & (values <= YEARS[1]), values, math.nan)

    def times(self, rows: Block) -> Array:
        """Each row's time as datetime64 or timedelta64; NaT where it has none."""
        if self.axis.unit:
            return self._values(rows)
        return np.asarray(np.round(self.numbers(rows) * _MILLISECONDS_IN_YEAR).astype("m8[ms]"))

    def _values(self, rows: Block) -> Array:
        if self.of_index is None:
            return rows.x
        if isinstance(rows.line_numbers, range):
            return self.of_index[rows.line_numbers.start - 1 : rows.line_numbers.stop - 1]
        return np.asarray(self.of_index[line_array(rows.line_numbers) - 1])


class TimeOrder:
    """What one pass over the rows shows of their order in time, within each group."""

    def __init__(self, timeline: Timeline, groups: int) -> None:
        self.timeline = timeline
        self.rises = self.falls = False  # whether a row is ever later, or earlier, than the one before it
        self.longest_tie = 0  # the most rows from the first at some time to the last at that time
        self.rows = 0
        self.timed = np.zeros(groups, np.int64)  # how many rows of each group have a time
        self._latest = np.full(
            groups, "NaT", "M8[D]" if timeline.axis.dated else "m8[s]"
        )  # each group's last time so far
        self._since = np.zeros(groups, np.int64)  # and the first row at that time

    @property
    def is_strict(self) -> bool:
        """Whether each row has a time, which is later than the last. The rows' own order then serves."""
        return not self.falls and not self.longest_tie and self.timed.sum() == self.rows

    @property
    def ahead(self) -> int:
        """How many rows past a row its window may reach."""
        return self.rows if self.falls else self.longest_tie

    def read(self, blocks: Iterable[Block], *, until_it_falls: bool) -> None:
        for block in blocks:
            for part in block.parts(_PART_ROWS):
                self._add(part)
                if self.falls and until_it_falls:
                    return

    def _add(self, rows: Block) -> None:
        times, start = self.timeline.times(rows), self.rows
        self.rows += len(times)
        if not len(times):
            return
        unit = np.result_type(times, self._latest)  # files may differ in theirs
        times, self._latest = times.astype(unit, copy=False), self._latest.astype(unit, copy=False)
        ticks = times.view(np.int64)  # NaT is the least of these
        goes_on = rows.group is None and ticks[0] > self._latest.view(np.int64)[0]
        if goes_on and (ticks[1:] > ticks[:-1]).all():
            self.rises = self.rises or len(times) > 1  # the usual case, which needs no more work
            self.timed[0] += len(times)
            self._latest[0], self._since[0] = times[-1], self.rows - 1
            return

        group = np.zeros(len(times), np.int8) if rows.group is None else rows.group
        at = np.flatnonzero(~np.isnat(times) & (group >= 0))
        if not len(at):
            return
        at = at[by_group(group[at])]
        times, firsts = times[at], np.flatnonzero(np.diff(group[at], prepend=-1))
        groups, lasts = group[at[firsts]], np.append(firsts[1:], len(at)) - 1
        self.timed[groups] += lasts + 1 - firsts
        before = np.roll(times, 1)
        before[firsts] = self._latest[groups]
        self.rises = self.rises or bool((times > before).any())
        self.falls = self.falls or bool((times < before).any())

        since = at + start
        if (tied := times == before).any():
            since[firsts] = np.where(tied[firsts], self._since[groups], since[firsts])
            tied[firsts] = False
            since = since[first_of_ties(tied)]
            self.longest_tie = max(self.longest_tie, int((at + start - since).max()))
        self._latest[groups], self._since[groups] = times[lasts], since[lasts]


def by_group(group: Array) -> Array:
    """The order that puts the rows group by group. Narrow integers are much quicker to sort."""
    return np.argsort(group.astype(np.min_scalar_type(-int(group.max()) - 2)), kind="stable")


def first_of_ties(tied: Array) -> Array:
    """For each row, the first at its time. `tied` says which rows have the time of the row before."""
    return np.maximum.accumulate(np.arange(len(tied)) * ~tied)


def last_of_ties(tied: Array) -> Array:
    return len(tied) - 1 - first_of_ties(np.roll(tied, -1)[::-1])[::-1]
