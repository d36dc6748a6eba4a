"""Bringing each group's rows side by side, where the kernel sums them a vector at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from fitline.moments import kernel
from fitline.moments.source import PART_ROWS, Array, Block

_FEWEST_ROWS, _MOST_ROWS = 1 << 17, 1 << 22  # to sort at a time: the copy should stay in the cache
_ROWS_OF_A_GROUP = 32  # that repay fetching its sums
_ROWS_LOOKED_AT = 1024


def part_rows(block: Block) -> int:
    """How many of a block's rows to take at a time: more, where they have many groups."""
    return max(_rows_to_sort(len(block.labels)), PART_ROWS)


def _rows_to_sort(groups: int) -> int:
    return min(max(_ROWS_OF_A_GROUP * groups, _FEWEST_ROWS), _MOST_ROWS)


class GroupSorter:
    """It keeps its room from part to part, since fresh memory costs as much as the sort."""

    def __init__(self) -> None:
        self._room = np.empty((0, 0))

    def parts(self, groups: int, group: Array | None, *columns: Array | None) -> Iterator[list[Any]]:
        """The columns and then `group`, in parts that each last until the next is asked for.

        Each group's rows keep their order. Those without a group may be left out.
        """
        if group is None or not _is_mixed(group):
            yield [*columns, group]
            return
        count = -(-len(group) // _rows_to_sort(groups))
        length = -(-len(group) // count)
        given = [column for column in columns if column is not None]
        if self._room.shape[0] <= len(given) or self._room.shape[1] < length:
            self._room = np.empty((len(given) + 1, length))
        for start in range(0, len(group), length):
            rows = slice(start, start + length)
            codes, *rooms = self._room[: len(given) + 1, : len(group[rows])]
            codes = codes.view(np.int64)
            kept = _sort(groups, codes, group[rows], rooms, [column[rows] for column in given])
            yield [*(None if column is None else rooms.pop(0)[:kept] for column in columns), codes[:kept]]


def in_order_of_group(groups: int, group: Array, *columns: Array) -> Sequence[Array]:
    """The whole columns, sorted stably. Every row has a group."""
    if groups == 1:
        return columns
    rooms = [np.empty(len(group)) for _ in columns]
    _sort(groups, np.empty(len(group), np.int64), group, rooms, columns)
    return rooms


def _sort(groups: int, codes: Array, group: Array, rooms: Sequence[Array], columns: Sequence[Array]) -> int:
    pairs = chain.from_iterable(zip(rooms, columns, strict=True))
    return int(kernel.loops.sort_by_group(np.empty(groups + 1, np.int64), codes, group, *pairs))


def _is_mixed(group: Array) -> bool:
    """Whether the group often changes from one row to the next, going by some rows in the middle."""
    some = group[len(group) // 2 :][:_ROWS_LOOKED_AT]
    return bool(np.count_nonzero(some[1:] != some[:-1]) > _ROWS_LOOKED_AT // 4)
