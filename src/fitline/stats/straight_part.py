"""Find the part of a curve that is straight.

Every stretch of rows has an interval for its slope. A stretch is straight if the intervals of all the
stretches inside it share a value: the intersection of confidence intervals (Goldenshluger and Nemirovski
1997), each as wide as a search among stretches of its length calls for (Dümbgen and Spokoiny 2001).
"""

from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array

WHICH = ("first", "last", "steepest", "longest")

MOST_POINTS = 200  # more rows than this are averaged in runs, since every stretch is tried
FEWEST_POINTS = 3  # in a part
NOISE_RUNS = 16  # the noise is measured on means of up to this fraction of the points
MARGIN = 0.5  # standard errors in an interval, beyond those that the search calls for
MARGIN_FOR_ALL = 1.5  # and before any row is left out
TOLERANCE = 0.005  # of the slope, added to its interval: a slighter bend does not matter
TRIM = 0.25  # of a straight stretch is dropped where it meets a bend, which starts before it shows
LEAST_RISE = 0.25  # of the range of y, for the steepest part, so that it is no mere jolt
WIDENING = 1.5  # the factor on the default half-width, where rows were left out


class Stretch(NamedTuple):
    """The rows from `first` to `last`, both included."""

    first: int
    last: int
    is_straight: bool  # if not, the slope is only the mean over the part
    doubt: float  # the slope's extra half-width: the difference between the slopes of its halves


class _Points(NamedTuple):
    x: Array
    y: Array
    w: Array


class _Slopes(NamedTuple):
    """Tables whose entry [i, j] is for points i to j. It is NaN where those are too few."""

    slope: Array
    error: Array
    search: Array  # how many standard errors the luckiest stretch of this length is out by
    rounding: Array  # how far the rounding of y can move the slope

    def half_width(self, margin: float) -> Array:
        chance = (self.search + margin) * self.error
        return np.maximum(chance, self.rounding) + TOLERANCE * abs(self.slope)

    def straight(self, margin: float) -> Array:
        """Whether the intervals of all the stretches inside each have a value in common."""
        half_width = self.half_width(margin)
        low, high = _greatest_inside(self.slope - half_width), -_greatest_inside(-self.slope - half_width)
        return np.asarray(low <= high)


@np.errstate(all="ignore")
def straight_part(x: Array, y: Array, w: Array, which: str) -> Stretch:
    """The straight part that `which` names, of rows in order of x. Rows at one x are never parted."""
    everything = Stretch(0, len(x) - 1, True, 0.0)
    starts = np.flatnonzero(np.r_[True, x[1:] != x[:-1]])
    if len(starts) <= FEWEST_POINTS or y.min() == y.max():
        return everything
    count = min(len(starts), MOST_POINTS)
    starts = starts[np.arange(count) * len(starts) // count]
    width, height = x[-1] - x[0], np.ptp(y)
    points = _averaged((x - x[0]) / width, (y - y[0]) / height, w / w.max(), starts)
    slopes = _slopes(points, _noise(points), _resolution(y) / height)
    if slopes.straight(MARGIN_FOR_ALL)[0, -1]:
        return everything

    first, last = _steepest(points, slopes) if which == "steepest" else _longest(points, slopes, which)
    halves = (first, (first + last + 1) // 2), ((first + last) // 2, last)
    doubt = abs(slopes.slope[halves[0]] - slopes.slope[halves[1]])
    end = starts[last + 1] if last + 1 < count else len(x)
    return Stretch(int(starts[first]), int(end) - 1, True, float(np.nan_to_num(doubt) * height / width))


def _averaged(x: Array, y: Array, w: Array, starts: Array) -> _Points:
    weight = np.add.reduceat(w, starts)
    return _Points(np.add.reduceat(w * x, starts) / weight, np.add.reduceat(w * y, starts) / weight, weight)


def _resolution(y: Array) -> float:
    """The least step of readings so coarse that they repeat, and otherwise that of the arithmetic."""
    steps = abs(np.diff(y))
    return float(steps[steps > 0].min() if steps.min() == 0 else 4 * np.spacing(abs(y).max()))


def _noise(points: _Points) -> float:
    """The SD at unit weight, from third divided differences, which a smooth curve hardly moves.

    Errors that follow one another show only in the means of runs, so the largest over 1, 2, 4 … counts.
    """
    found, run = [0.0], 1
    while run == 1 or run * NOISE_RUNS <= len(points.x):
        w, wx, wy = (np.convolve(points.w * v, np.ones(run), "valid") for v in (1, points.x, points.y))
        four = np.arange(len(w) - 3 * run) + run * np.arange(4)[:, None]
        x, y = (wx / w)[four], (wy / w)[four]
        factors = 1 / (x[:, None] - x + np.eye(4)[:, :, None]).prod(axis=1)
        differences = (factors * y).sum(axis=0) / np.sqrt((factors**2 / w[four]).sum(axis=0))
        found.append(1.4826 * np.median(abs(differences)))
        run *= 2
    return float(np.nanmax(found))


def _slopes(points: _Points, noise: float, resolution: float) -> _Slopes:
    """Least squares on every stretch, from sums that start at its first point so that little cancels."""
    count = len(points.x)
    length = np.arange(count) - np.arange(count)[:, None] + 1.0
    w, x, y = (length > 0) * points.w, points.x - points.x[:, None], points.y - points.y[:, None]
    sw, sx, sy, sxx, sxy, syy = np.cumsum([w, w * x, w * y, w * x * x, w * x * y, w * y * y], axis=2)
    sxx, sxy, syy = sxx - sx * sx / sw, sxy - sx * sy / sw, syy - sy * sy / sw
    slope = sxy / sxx
    # A stretch's own scatter counts where it is larger, as it is around a wild point.
    variance = np.maximum(noise**2, (syy - slope * sxy) / (length - 2))
    error = np.where(length >= FEWEST_POINTS, np.sqrt(variance / sxx), np.nan)
    return _Slopes(slope, error, np.sqrt(2 * (1 + np.log(count / length))), resolution / x)


def _greatest_inside(table: Array) -> Array:
    return np.fmax.accumulate(np.fmax.accumulate(table, axis=1)[::-1], axis=0)[::-1]


def _longest(points: _Points, slopes: _Slopes, which: str) -> tuple[int, int]:
    """The longest straight stretch, from the end that `which` names if any, less its trim."""
    end = len(points.x) - 1
    firsts, lasts = np.nonzero(slopes.straight(MARGIN))
    allowed = {"first": firsts == 0, "last": lasts == end, "longest": True}[which]
    best = np.argmax((lasts - firsts) * allowed)
    first, last = int(firsts[best]), int(lasts[best])
    trim = min(TRIM * (last - first + 1), last - first + 1 - FEWEST_POINTS)
    if first > 0 and last < end:
        trim /= 2
    return first + int(trim) * (first > 0), last - int(trim) * (last < end)


def _steepest(points: _Points, slopes: _Slopes) -> tuple[int, int]:
    """The stretch whose interval is furthest from zero."""
    rise = abs(slopes.slope) * (points.x - points.x[:, None])
    surely = abs(slopes.slope) - slopes.half_width(MARGIN)
    surely[np.isnan(surely) | (rise < LEAST_RISE * np.ptp(points.y))] = -np.inf
    first, last = np.unravel_index(np.argmax(surely), surely.shape)
    return int(first), int(last)
