"""Times and integers as floats. Each line's rows are measured from a point near them, to keep digits."""

import math

import numpy as np

from fitline.moments.source import Array, Block
from fitline.moments.table import MomentTable
from fitline.moments.values import native, offsets, offsets_from_each
from fitline.stats.rows import Origin
from fitline.stats.variables import Variables


def origin_of(moments: MomentTable, variables: Variables, x: Array, y: Array) -> Origin:
    """The origin for values such as `x` and `y`, as they came. Floats and logarithms need none."""
    for_x = x.dtype.kind != "f" and not variables.x.log
    for_y = y.dtype.kind != "f" and not variables.y.log
    if not (for_x or for_y):
        return Origin()
    near = Origin.of(moments.solve())
    return Origin(near.x if for_x else 0.0, near.y if for_y else 0.0)


def measured(block: Block, origin: Origin, line_of: Array | None) -> tuple[Array, Array]:
    """A block's x and y, less their origins. `line_of` gives the line of each of its groups."""

    def less(column: Array, own: float | Array) -> Array:
        if not isinstance(own, np.ndarray):
            return as_floats(column, own)
        assert line_of is not None
        return offsets_from_each(column, own[line_of[block.group]])

    x, y = less(block.x, origin.x), less(block.y, origin.y)
    return x, y if block.absent is None else np.where(block.absent, math.nan, y)


def as_floats(column: Array, origin: float = 0.0) -> Array:
    """The values as floats that the kernel takes, not copied if they need not be."""
    return native(column) if not origin and column.dtype in ("f4", "f8") else offsets(column, origin)
