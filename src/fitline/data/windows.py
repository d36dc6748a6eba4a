"""Rows in stretches that each hold the whole of their windows, so that a table of any length can stream."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fitline.exceptions import DataError
from fitline.moments.source import Array, Block, line_array
from fitline.moments.windows import Extents

STRETCH_ROWS = 1 << 17
_NEW_FOR_EACH_CARRIED = 4  # so the rows that are carried over add only a share to the work
_EARLIEST = np.iinfo(np.int64).min


class Window(NamedTuple):
    """So many rows, or a span of time."""

    length: int | None
    nanoseconds: int | None
    least: int  # usable rows
    name: str  # "250 rows", or "90 days"


class Stretch(NamedTuple):
    new: Block  # the rows at which its windows end, in the order of the data
    held: Block  # those, after the earlier rows that their windows reach; group by group
    ends: Array | slice  # where each new row is among those held
    extents: Extents


def stretches(
    blocks: Iterable[Block], window: Window, times: Array | None, place: Callable[[int], str]
) -> Iterator[Stretch]:
    """A span is one of `times`, by each row's number from 1; or else of x."""
    carried: list[Block] = []
    waiting: list[Block] = []
    length = STRETCH_ROWS
    for block in blocks:
        start = 0
        while start < len(block.x):
            lacking = length - sum(len(each.x) for each in waiting)
            new = block.view(slice(start, start + lacking))
            if block.group is None and window.length and window.length <= start:  # so nothing need be copied
                held = block.view(slice(start - window.length, start + lacking))
                yield Stretch(new, held, slice(window.length, None), Extents(window.length))
                carried = [held.view(slice(-window.length, None))]
            elif len(new.x) < lacking:
                waiting.append(new)
            else:
                stretch, rest = _stretch(carried, [*waiting, new], window, times, place)
                yield stretch
                carried, waiting = [rest] if len(rest.x) else [], []
                length = max(length, _NEW_FOR_EACH_CARRIED * len(rest.x))
            start += lacking
    if waiting:
        yield _stretch(carried, waiting, window, times, place)[0]


def _stretch(
    carried: list[Block],
    waiting: list[Block],
    window: Window,
    times: Array | None,
    place: Callable[[int], str],
) -> tuple[Stretch, Block]:
    """With the rows that later windows may reach."""
    new = _joined(waiting)
    held = _joined([*carried, new])
    count, first = len(held.x), len(held.x) - len(new.x)
    if window.length and held.group is None:
        rest = held.take(slice(max(count - window.length, 0), None))
        return Stretch(new, held, slice(first, None), Extents(window.length)), rest

    group = np.zeros(count, np.int64) if held.group is None else held.group
    if window.nanoseconds:
        when = held.x if times is None else times[line_array(held.lines) - 1]
        group = np.where(np.isnat(when), -1, group)
    order = np.argsort(group.astype(np.min_scalar_type(-int(group.max()) - 2)), kind="stable")
    held, group, positions = held.take(order), group[order], np.arange(count)
    firsts = np.flatnonzero(np.diff(group, prepend=-2))
    sizes = np.diff(firsts, append=count)
    if window.nanoseconds:
        floors = _span_floors(when[order], group, window.nanoseconds, lambda row: place(int(held.lines[row])))
    else:
        floors = np.repeat(firsts, sizes)
    # A row with no group, or no time, is in no window.
    extents = Extents(window.length or count, np.where(group < 0, positions + 1, floors))
    rest = held.take(np.flatnonzero(positions >= np.repeat(extents.starts(firsts + sizes - 1), sizes)))
    ends = np.empty(count, np.int64)
    ends[order] = positions
    return Stretch(new, held, ends[first:], extents), rest


def _span_floors(when: Array, group: Array, nanoseconds: int, place: Callable[[int], str]) -> Array:
    """For each row, the first of its group that is later than its own time less the span."""
    ticks = when.view(np.int64)
    if (back := (ticks[1:] < ticks[:-1]) & (group[1:] == group[:-1]) & (group[1:] >= 0)).any():
        row = int(back.argmax()) + 1
        raise DataError(
            f"{place(row)}: a span needs the rows in order of time, but {when[row]} comes after "
            f"{when[row - 1]}. Sort the rows; or if they are several series, give their labels as --by."
        )
    tick = int(np.timedelta64(1, np.datetime_data(when.dtype)[0]).astype("m8[ns]").astype(int))  # type: ignore[call-overload]
    reach = min(-(-nanoseconds // tick), -_EARLIEST - 1)
    before = np.maximum(ticks, _EARLIEST + reach) - reach
    if group[0] == group[-1]:
        return np.searchsorted(ticks, before, "right")
    known = np.sort(ticks)  # ranks are small enough to share an integer with the group
    own, earlier = (group * (len(ticks) + 1) + np.searchsorted(known, t, "right") for t in (ticks, before))
    return np.asarray(np.searchsorted(np.where(group < 0, -1, own), earlier, "right"))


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
    lines, span = [block.lines for block in blocks], range(blocks[0].lines[0], blocks[-1].lines[-1] + 1)
    unbroken = all(isinstance(each, range) for each in lines) and len(span) == len(columns["x"])
    return replace(
        blocks[-1], lines=span if unbroken else np.concatenate(list(map(line_array, lines))), **columns
    )
