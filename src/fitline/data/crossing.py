"""Several columns of labels as one, whose labels are tuples."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fitline.moments.source import Array, GroupName, Label

Coded = tuple[Array, Sequence[Label]]  # each row's position among the labels, or -1; and those labels


class Crossing:
    """Gives each combination that occurs a position, which it keeps from block to block."""

    def __init__(self) -> None:
        self._labels: list[Label] = []
        self._positions: dict[Label, int] = {}

    def of(self, columns: Sequence[Coded]) -> Coded:
        """The labels combined. A row that lacks any of them has none. One column stays as it is."""
        if len(columns) == 1:
            return columns[0]
        rows = len(columns[0][0])
        keys, size, unlabelled = np.zeros(rows, np.int64), 1, np.zeros(rows, bool)
        for codes, labels in columns:
            keys *= len(labels)
            keys += np.maximum(codes, 0)
            size *= len(labels)
            unlabelled |= codes < 0
            if size > rows:  # most combinations cannot occur
                distinct, keys = np.unique(keys, return_inverse=True)
                size = len(distinct)
        keys[unlabelled] = size
        example, positions = np.full((2, size + 1), -1)
        example[keys] = np.arange(rows)
        found = np.flatnonzero(example[:size] >= 0)
        parts = ([labels[code] for code in codes[example[found]].tolist()] for codes, labels in columns)
        positions[found] = list(map(self._position, zip(*parts, strict=True)))
        return positions[keys], self._labels

    def _position(self, label: Any) -> int:
        position = self._positions.setdefault(label, len(self._labels))
        if position == len(self._labels):
            self._labels.append(label)
        return position


def crossed_name(names: Sequence[str]) -> GroupName | None:
    return tuple(names) if len(names) > 1 else next(iter(names), None)


def crossed_order(orders: Sequence[Sequence[Label]]) -> Sequence[Label]:
    """The declared order of one column of labels; or of several, a tuple for each."""
    if len(orders) == 1:
        return orders[0]
    return list(map(tuple, orders)) if any(orders) else ()
