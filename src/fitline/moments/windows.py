"""The least-squares line of the window that ends at each row, without a pass over each."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fitline.moments import kernel
from fitline.moments.exact_moments import Point, in_two_floats
from fitline.moments.source import Array, Block
from fitline.moments.values import native, split, ticks_per_unit

_PART_FIELDS = 7  # of a Part in c/windows.c


@dataclass(frozen=True)
class Extents:
    """Each window holds so many rows at most, and none before its floor. Floors never fall."""

    length: int
    floors: Array | None = None

    def starts(self, ends: Array) -> Array:
        return np.asarray(np.maximum(ends - self.length + 1, 0 if self.floors is None else self.floors[ends]))


def window_lines(
    block: Block, extents: Extents, least: int, through: Point | None, *, only_slopes: bool = False
) -> dict[str, Array]:
    """`slope`, `intercept` and `rows`. A slope is infinite where plain floats cannot vouch for its digits."""
    (x, x_low), (y, y_low) = split(block.x), split(block.y)
    y = y if block.absent is None else np.where(block.absent, np.nan, y)
    w = None if block.weight is None else split(block.weight)[0]
    columns = [None if column is None else native(column, np.float64) for column in (x, y, w, x_low, y_low)]
    ticks = ticks_per_unit(block.x), ticks_per_unit(block.y)
    point = through and np.array(
        [in_two_floats(*(Fraction(v) * by).as_integer_ratio()) for v, by in zip(through, ticks, strict=True)]
    )
    found = {key: np.empty(len(x)) for key in ["slope", "intercept", "rows"][: 1 if only_slopes else 3]}
    longest = min(extents.length, len(x))
    if extents.floors is not None:
        longest = min(longest, int((np.arange(len(x)) - extents.floors).max(initial=0)) + 1)
    outputs = found["slope"], found.get("intercept"), found.get("rows"), np.empty((longest, _PART_FIELDS))
    kernel.loops.slide_windows(*outputs, *columns, extents.floors, point, longest, least)
    if ticks != (1, 1):
        found["slope"] *= ticks[0] / ticks[1]
        if not only_slopes:
            found["intercept"] /= ticks[1]
    return found
