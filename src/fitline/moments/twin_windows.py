"""The twin of c/windows.c. It sums each window afresh, so its time grows with the window."""

import math

import numpy as np

from fitline.moments.fields import is_ordinary
from fitline.moments.source import Array, usable

_VALUES_AT_A_TIME = 1 << 16


@np.errstate(all="ignore")
def slide_windows(
    slopes: Array,
    intercepts: Array | None,
    rows: Array | None,
    room: Array,
    x: Array,
    y: Array,
    w: Array | None,
    x_low: Array | None,
    y_low: Array | None,
    floors: Array | None,
    through: Array | None,
    length: int,
    least: int,
    /,
) -> None:
    used, back = usable(x, y, w), np.arange(min(length, len(room)))
    for ends in np.array_split(np.arange(len(x)), len(x) * len(back) // _VALUES_AT_A_TIME + 1):
        at = ends[:, None] - back
        held = (at >= (0 if floors is None else floors[ends, None])) & used[at]
        weight = np.where(held, 1.0 if w is None else w[at], 0)
        pivot = np.take_along_axis(at, weight.argmax(1, keepdims=True), 1)
        sound, centres, spreads = is_ordinary(weight).all(1), [], []
        for axis, (high, low) in enumerate([(x, x_low), (y, y_low)]):
            low = np.broadcast_to(0.0, len(x)) if low is None else low
            origin = (high[pivot], low[pivot]) if through is None else through[axis]
            apart = np.where(held, (high[at] - origin[0]) + (low[at] - origin[1]), 0)
            mean = (weight * apart).sum(1, keepdims=True) / weight.sum(1, keepdims=True) * (through is None)
            sound &= is_ordinary(apart).all(1)
            centres.append((origin[0] + (origin[1] + mean))[:, 0])
            spreads.append(apart - mean)
        slope = (weight * spreads[0] * spreads[1]).sum(1) / (weight * spreads[0] ** 2).sum(1)
        slopes[ends] = np.where(held.sum(1) < least, math.nan, np.where(sound, slope, math.inf))
        if intercepts is not None:
            intercepts[ends] = centres[1] - slopes[ends] * centres[0]
        if rows is not None:
            rows[ends] = held.sum(1)
