"""The rows that a picture must not leave out, though a sample nearly always would."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fitline.moments.exact_moments import Centred
from fitline.moments.source import Array
from fitline.stats.rows import Chunk, Points, Rows

_AT_EACH_END = 5


def with_extremes(points: Points, rows: Rows, c: Centred) -> Points:
    """The points, with some replaced by the rows furthest out in x, in y and from the line. One pass."""
    if len(points.x) == c.rows or rows.only_sampled:
        return points
    slope = c.rise / c.sd_x
    found = _furthest(np.concatenate(rows.total(partial(_candidates, slope))), slope) + rows.origin
    sample = np.column_stack([points.x, points.y])
    same = (found[:, None] == sample).all(2)
    missing = found[~same.any(1)]
    ordinary = np.flatnonzero(~same.any(0))
    displaced = ordinary[np.linspace(0, len(ordinary) - 1, len(missing)).astype(int)] if len(ordinary) else []
    x, y = np.concatenate([np.delete(sample, displaced, 0), missing]).T
    return Points(x, y, None, None)


def _candidates(slope: float, chunks: Iterator[Chunk]) -> list[Array]:
    found = np.empty((0, 2))
    for chunk in chunks:
        found = _furthest(np.concatenate([found, np.column_stack(chunk.used()[:2])]), slope)
    return [found]


def _furthest(pairs: Array, slope: float) -> Array:
    if len(pairs) <= 2 * _AT_EACH_END:
        return pairs
    x, y = pairs.T
    with np.errstate(over="ignore", invalid="ignore"):
        measures = np.array([x, y, y - slope * x])
    order = np.argpartition(measures, [_AT_EACH_END, -_AT_EACH_END])
    return np.asarray(pairs[np.union1d(order[:, :_AT_EACH_END], order[:, -_AT_EACH_END:])])
