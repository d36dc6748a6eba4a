"""The mean residual at each x of a line, in order of x."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from fitline.moments import kernel
from fitline.moments.source import Array, Floats
from fitline.stats.records import entries_of
from fitline.stats.residuals import ResidualSums, Standardiser, residual_sums
from fitline.stats.rows import Chunk, Held, Readable, Used

MOST_TIMES = 1 << 22  # the times of a longer line are rounded to so many steps, which bounds the memory


class Means(NamedTuple):
    """The mean residuals at each x, summed up for each line."""

    sums: ResidualSums  # with each mean as one row, that has the weight of all its own
    median_rows: Array  # at one x
    most_rows: Array


class _Levels(NamedTuple):
    """Totals of the rows at each x of each line. Before `_joined`, an x may occur more than once."""

    lines: Array
    x: Array
    rows: Array
    w: Array
    w_r: Array  # Σw·residual


@np.errstate(all="ignore")
def means_at_each_x(
    rows: Readable, scale: Standardiser, chosen: Array, rounded: Floats, *, pinned: bool
) -> Means:
    """The chosen lines' Means, in one pass. Those that are `rounded` have x cut into MOST_TIMES steps."""
    step = np.where(rounded, (scale.x_max - scale.x_min) / MOST_TIMES, 0) * np.ones(len(chosen))
    levels = _joined(rows.total(partial(_gather, scale, chosen, step), chosen))
    count = np.bincount(levels.lines, minlength=len(chosen))
    means = Used(levels.x, levels.w_r / levels.w, levels.w, np.arange(len(levels.x)), levels.lines)
    about_zero = scale._replace(height=0.0, slope=0.0)
    sums = residual_sums(Held(means, len(chosen)), about_zero, count, pinned=pinned)

    span = levels.rows.max(initial=0) + 1
    ranked = np.append(np.sort(levels.lines * span + levels.rows) % span, 0)  # by line, then by rows
    ends = np.cumsum(count)
    return Means(sums, ranked[ends - (count + 1) // 2], ranked[ends - 1])


@np.errstate(all="ignore")
def _gather(scale: Standardiser, chosen: Array, step: Array, chunks: Iterator[Chunk]) -> list[_Levels]:
    none = np.empty(0, np.int64)
    parts = [_Levels(none, np.empty(0), none, np.empty(0), np.empty(0))]
    repeats = True  # so often that joining each chunk pays
    for chunk in chunks:
        rows = chunk.used(chosen)
        x = rows.x
        if step.any():
            start, own = entries_of(scale.x_min, rows.lines), step[rows.lines]
            x = np.where(own > 0, start + np.rint((x - start) / own) * own, x)
        w_r = rows.w * scale.residuals(rows)
        levels = _Levels(rows.lines, x, np.ones(len(x), np.int64), rows.w, w_r)
        parts.append(_joined([levels]) if repeats else levels)
        repeats = 2 * len(parts[-1].x) <= len(x)
        if sum(len(part.x) for part in parts[1:]) > max(len(parts[0].x), MOST_TIMES):
            parts = [_joined(parts)]
    return [_joined(parts)]


def _joined(parts: list[_Levels]) -> _Levels:
    """In order of line and x. The kernel works on a copy."""
    every = _Levels._make(map(np.concatenate, zip(*parts, strict=True)))
    count = int(kernel.loops.join_levels(np.empty(10 * len(every.x)), *every))
    return every if count == len(every.x) else _Levels._make(column[:count].copy() for column in every)
