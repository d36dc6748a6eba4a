"""Rows that share an x, as one unit at their mean y.

The units have the same least-squares line as the rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from fitline.moments import kernel
from fitline.moments.source import Array
from fitline.stats.residuals import Gauge
from fitline.stats.rows import Chunk, Readable, Used

MOST_SORTED = 1 << 14  # a line of more rows is gathered into equal bins of x, in one pass and little memory
BINS, BLOCKS = 4096, 24


@dataclass(frozen=True)
class _Gathered:
    """Parts add. A unit holds Σw, Σw·(x − x_min) and Σw·(y − height)."""

    keys: Array  # of the short lines' units: line + x·i, which sorts by line and then by x
    sums: Array
    bins: dict[int, Array]  # of each long line

    def __add__(self, other: "_Gathered") -> "_Gathered":
        bins = {line: own + other.bins[line] for line, own in self.bins.items()}
        return _Gathered(*_joined([self.keys, other.keys], [self.sums, other.sums]), bins)


def units_of(rows: Readable, gauge: Gauge, counts: Array, chosen: Array) -> Used:
    """The units of the chosen lines, by line and then in order of x. `counts` are the lines' rows."""
    long = np.flatnonzero(chosen & (counts > MOST_SORTED)).tolist()
    found = rows.total(partial(_gather, gauge, chosen & (counts <= MOST_SORTED), long), chosen)
    lines = np.concatenate([found.keys.real.astype(np.int64), np.repeat(np.array(long, np.int64), BINS)])
    sums = np.concatenate([found.sums, *(found.bins[line][:, :3] for line in long)])
    return _as_rows(sums, lines, gauge)


@np.errstate(all="ignore")
def _gather(gauge: Gauge, short: Array, long: list[int], chunks: Iterator[Chunk]) -> _Gathered:
    keys, sums, bins = [np.empty(0)], [np.empty((0, 3))], {line: np.zeros((BINS, 4)) for line in long}
    is_long = np.isin(np.arange(len(short)), long)
    for chunk in chunks:
        if short.any():
            x, y, w, _, lines = chunk.used(short)
            dx = x - gauge.x_min[lines]
            key = lines + 1j * x
            part = _joined([key], [np.column_stack([w, w * dx, w * (y - gauge.height[lines])])])
            keys.append(part[0])
            sums.append(part[1])
        parts = [(0, chunk)] if chunk.codes is None else chunk.used(is_long).by_line() if long else []
        for line, rows in parts if long else ():
            ends = float(gauge.x_min[line]), float(gauge.x_max[line])
            kernel.loops.sum_bins(bins[line], rows.x, rows.y, rows.w, *ends, float(gauge.height[line]))
    return _Gathered(*_joined(keys, sums), bins)


def _joined(keys: list[Array], sums: list[Array]) -> tuple[Array, Array]:
    distinct, home = np.unique(np.concatenate(keys), return_inverse=True)
    return distinct, np.column_stack(
        [np.bincount(home, part, len(distinct)) for part in np.concatenate(sums).T]
    )


def blocks_of(rows: Readable, gauge: Gauge, chosen: Array) -> Used:
    """The chosen lines' rows, gathered into a few long stretches of x."""
    sums = rows.total(partial(_gather_blocks, gauge, chosen), chosen)
    lines = np.repeat(np.flatnonzero(chosen), BLOCKS)
    return _as_rows(sums, lines, gauge)


@np.errstate(all="ignore")
def _gather_blocks(gauge: Gauge, chosen: Array, chunks: Iterator[Chunk]) -> Array:
    bins, first = np.zeros((int(chosen.sum()) * BLOCKS, 4)), (np.cumsum(chosen) - 1) * BLOCKS
    for chunk in chunks:
        if chunk.codes is None:
            kernel.loops.sum_bins(bins, *chunk[:3], gauge.x_min[0], gauge.x_max[0], gauge.height[0])
            continue
        x, y, w, _, lines = chunk.used(chosen)
        dx = x - gauge.x_min[lines]
        place = np.clip(dx * ((BLOCKS - 1) / (gauge.x_max - gauge.x_min))[lines] + 0.5, 0, BLOCKS - 1)
        home = first[lines] + place.astype(np.int64)
        for field, terms in enumerate([w, w * dx, w * (y - gauge.height[lines])]):
            bins[:, field] += np.bincount(home, terms, len(bins))
    return bins[:, :3]


def _as_rows(sums: Array, lines: Array, gauge: Gauge) -> Used:
    (w, dx, dy), lines = sums[sums[:, 0] > 0].T, lines[sums[:, 0] > 0]
    return Used(gauge.x_min[lines] + dx / w, gauge.height[lines] + dy / w, w, np.arange(len(w)), lines)
