"""Rows in stretches that each hold the whole of their windows, so that a table of any length can stream."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fitline.data.timeline import TimeOrder, by_group, first_of_ties, last_of_ties
from fitline.moments.source import Array, Block, line_array
from fitline.moments.windows import Extents

STRETCH_ROWS = 1 << 17
_NEW_FOR_EACH_CARRIED = 4  # so the rows that are carried over add only a share to the work
_EARLIEST = np.iinfo(np.int64).min


class Window(NamedTuple):
    """The size of a window: a number of rows, or a span of time."""

    length: int | None
    nanoseconds: int | None
    least: int  # usable rows
    name: str  # "250 rows", or "90 days"


class Stretch(NamedTuple):
    new: Block  # the rows at which its windows end, in the order of the data
    held: Block  # all the rows that those windows reach; group by group, and in order of time
    ends: Array | slice  # where each new row's window ends among those held
    extents: Extents


def stretches(blocks: Iterable[Block], window: Window, order: TimeOrder | None) -> Iterator[Stretch]:
    """The rows in stretches. Windows follow the `order` in time, if any; unordered rows make one stretch."""
    if order and order.is_strict and window.length:
        order = None
    ahead = order.ahead if order else 0
    carried: list[Block] = []
    waiting: list[Block] = []
    length = max(STRETCH_ROWS, _NEW_FOR_EACH_CARRIED * ahead)
    for block in blocks:
        start = 0
        while start < len(block.x):
            lacking = length + ahead - sum(len(each.x) for each in waiting)
            new = block.view(slice(start, start + lacking))
            if not order and block.group is None and window.length and window.length <= start:
                held = block.view(slice(start - window.length, start + lacking))  # nothing need be copied
                yield Stretch(new, held, slice(window.length, None), Extents(window.length))
                carried = [held.view(slice(-window.length, None))]
            elif len(new.x) < lacking:
                waiting.append(new)
            else:
                rows = _joined([*waiting, new])
                stretch, rest = _stretch(carried, rows, length, window, order)
                yield stretch
                carried = [rest] if len(rest.x) else []
                waiting = [rows.view(slice(length, None))] if ahead else []
                length = max(length, _NEW_FOR_EACH_CARRIED * len(rest.x))
            start += lacking
    if waiting:
        rows = _joined(waiting)
        yield _stretch(carried, rows, len(rows.x), window, order)[0]


def _stretch(
    carried: list[Block], rows: Block, length: int, window: Window, order: TimeOrder | None
) -> tuple[Stretch, Block]:
    """The windows of the first `length` rows, and the rows that must be carried on for later windows."""
    new, held = rows.view(slice(length)), _joined([*carried, rows])
    count, first = len(held.x), len(held.x) - len(rows.x)
    if window.length and held.group is None and not order:
        rest = held.take(slice(max(count - window.length, 0), None))
        return Stretch(new, held, slice(first, None), Extents(window.length)), rest

    group = np.zeros(count, np.int64) if held.group is None else held.group
    if order:
        when = order.timeline.times(held)
        group = np.where(np.isnat(when), -1, group)
    if order and order.falls:
        by_time = np.argsort(when.view(np.int64), kind="stable")
        sorting = by_time[by_group(group[by_time])]
    else:
        sorting = by_group(group)
    held, group, positions = held.take(sorting), group[sorting], np.arange(count)
    firsts = np.flatnonzero(np.diff(group, prepend=-2))
    sizes = np.diff(firsts, append=count)
    floors, ends = np.repeat(firsts, sizes), np.empty(count, np.int64)
    ends[sorting] = positions
    if order and window.nanoseconds:
        floors = _span_floors(when[sorting], group, window.nanoseconds)
    elif order and window.length:
        floors = np.maximum(floors, positions + 1 - window.length)
    if order and order.ahead:  # rows at one time enter a window together, and leave it together
        when = when[sorting]
        tied = np.append(False, (when[1:] == when[:-1]) & (group[1:] == group[:-1]))
        floors, ends = first_of_ties(tied)[floors], last_of_ties(tied)[ends]
    # A row with no group, or no time, is in no window.
    extents = Extents(count if order else window.length or count, np.where(group < 0, positions + 1, floors))

    done = sorting < first + length
    lasts = firsts + np.add.reduceat(done, firsts, dtype=np.int64) - 1
    rest = held.take(np.flatnonzero(done & (positions >= np.repeat(extents.starts(lasts), sizes))))
    return Stretch(new, held, ends[first : first + length], extents), rest


def _span_floors(when: Array, group: Array, nanoseconds: int) -> Array:
    """For each row, the first of its group that is later than its own time less the span."""
    ticks = when.view(np.int64)
    tick = int(np.timedelta64(1, np.datetime_data(when.dtype)[0]).astype("m8[ns]").astype(int))  # type: ignore[call-overload]
    span = min(-(-nanoseconds // tick), -_EARLIEST - 1)
    before = np.maximum(ticks, _EARLIEST + span) - span
    if group[0] == group[-1] >= 0:
        return np.searchsorted(ticks, before, "right")
    known = np.sort(ticks)  # ranks are small enough to share an integer with the group
    own, earlier = (group * (len(ticks) + 1) + np.searchsorted(known, t, "right") for t in (ticks, before))
    return np.where(group < 0, 0, np.searchsorted(np.where(group < 0, -1, own), earlier, "right"))


def _joined(blocks: Sequence[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    if any(block.absent is not None for block in blocks):
        blocks = [replace(b, absent=np.zeros(len(b.x), bool)) if b.absent is None else b for b in blocks]
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(block, name) for block in blocks])
        for name in ("x", "y", "weight", "group", "absent")
        if getattr(blocks[0], name) is not None
    }
    numbers = [block.line_numbers for block in blocks]
    span = range(numbers[0][0], numbers[-1][-1] + 1)
    unbroken = all(isinstance(each, range) for each in numbers) and len(span) == len(columns["x"])
    line_numbers = span if unbroken else np.concatenate(list(map(line_array, numbers)))
    return replace(blocks[-1], line_numbers=line_numbers, **columns)
