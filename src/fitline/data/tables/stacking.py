"""Several columns of y as one, with a group for each, so that one table of moments serves them all."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from fitline.exceptions import DataError
from fitline.moments.source import PART_ROWS, Array, Block, Label, line_array, parts_of
from fitline.moments.values import UNIT_NAMES, unit_of
from fitline.text import quoted


class Stacking:
    """A line's label is its column's name, followed by its group's label if the rows have groups."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._labels: list[Label] = []

    def of(self, columns: Sequence[Block]) -> Iterator[Block]:
        """From the same rows with each y in turn. Short columns share a block, which spares Python work."""
        first, count = columns[0], len(self._names)
        if first.group is None:
            self._labels = self._labels or list(self._names)
        for label in first.labels[len(self._labels) // count :]:
            self._labels += [(name, *parts_of(label)) for name in self._names]
        groups = np.zeros(len(first.x), np.int64) if first.group is None else first.group
        ys = self._alike([column.y for column in columns])
        for dtype in dict.fromkeys(y.dtype for y in ys):  # among floats, wide integers would lose digits
            waiting = (at for at, y in enumerate(ys) if y.dtype == dtype)
            while some := list(islice(waiting, max(PART_ROWS // len(groups), 1))):
                masks = [columns[at].absent for at in some]
                filled = [np.zeros(len(groups), bool) if mask is None else mask for mask in masks]
                yield Block(
                    np.tile(first.x, len(some)),
                    np.concatenate([ys[at] for at in some]),
                    np.tile(line_array(first.line_numbers), len(some)),
                    None if first.weight is None else np.tile(first.weight, len(some)),
                    np.maximum(np.add.outer(some, groups * count), -1).ravel(),
                    self._labels,
                    None if all(mask is None for mask in masks) else np.concatenate(filled),
                    None if first.sigma_x is None else np.tile(first.sigma_x, len(some)),
                )

    def _alike(self, ys: list[Array]) -> list[Array]:
        """The columns, if they are of one kind. Times come in the finest of their ticks."""
        kinds = {unit_of(y): name for name, y in zip(self._names[::-1], ys[::-1], strict=True)}
        if len(kinds) > 1:
            first, second, *_ = (f"{quoted(name)} holds {UNIT_NAMES[unit]}" for unit, name in kinds.items())
            raise DataError(f"{first} and {second}, so their slopes have no unit in common. Fit them apart.")
        if None in kinds:
            return ys
        finest = np.result_type(*{y.dtype for y in ys})
        alike = [y.astype(finest, copy=False) for y in ys]
        for name, y, fine in zip(self._names, ys, alike, strict=True):
            if fine is not y and not np.array_equal(fine.astype(y.dtype), y, equal_nan=True):
                raise DataError(
                    f"{quoted(name)} reaches too far for the finer ticks of another y. Fit it apart."
                )
        return alike
