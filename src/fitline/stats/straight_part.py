"""Find the part of a curve that is straight.

Every stretch of rows has an interval for its slope. A stretch is straight if the intervals of all the
stretches inside it share a value: the intersection of confidence intervals (Goldenshluger and Nemirovski
1997), each as wide as a search among stretches of its length calls for (Dümbgen and Spokoiny 2001).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fitline.moments.source import Array
from fitline.stats.covariance.ar1 import whitened
from fitline.stats.distributions import f_test_p

WHICH = ("first", "last", "steepest", "longest")

MOST_POINTS = 200  # more x than this are averaged in runs, since every stretch is tried
FEWEST_POINTS = 3  # in a part
ZOOM_BELOW = 10  # a part of fewer averaged points is sought again among the rows near it
NOISE_RUNS = 16  # the noise is measured on means of up to a sixteenth of the points
LEAST_NOISE = 1e-6  # of the range of y, so that the arithmetic's own errors decide nothing
NEARBY = 10  # third differences, whose median is the noise near a point
NOISIER = 1.5  # times the noise, past which that lowers the point's weight
MARGIN = 1.5  # standard errors in an interval, beyond those that the search calls for
TOLERANCE = 0.005  # of a slope, on each side of it: a slighter bend does not matter
STRAY = 4  # times the noise: how far from its line a straight stretch may end, or wander
BEND_LEVEL = 0.01  # the p below which a cubic shows a bend
CORRELATED_FROM = 20  # fewer points cannot tell errors that follow one another from a bend
FEW_LEVEL = 0.1  # and show a bend so faintly that this p must do
SMOOTH_FROM = 0.95  # residuals with this lag-1 correlation are a shape, and not errors
TRIM = 1 / 3  # of a straight stretch is dropped where it meets a bend, which starts before it shows
LEAST_RISE = 0.25  # of the greatest rise, for the steepest part, so that it is no mere jolt
HALVES_DIFFER = 2  # standard errors, past which a part is not called straight
WIDENING = 1.5  # the factor on the default half-width, where rows were left out


class StraightRows(NamedTuple):
    """The rows from `first` to `last`, both included."""

    first: int
    last: int
    is_straight: bool  # if not, the slope is only the mean over the part
    doubt: float  # the slope's extra half-width: the difference between the slopes of its halves


class _Points(NamedTuple):
    x: Array
    y: Array
    w: Array


class _SlopeTables(NamedTuple):
    """Tables whose entry [i, j] is for points i to j."""

    span: Array  # of x
    slope: Array
    error: Array
    rounding: Array  # how far the rounding of y can move the slope
    half_width: Array  # NaN where the points are too few
    is_straight: NDArray[np.bool_]


@np.errstate(all="ignore")
def straight_part(x: Array, y: Array, w: Array, which: str) -> StraightRows:
    """The straight part that `which` names, of rows in order of x. Rows at one x are never parted."""
    everything = StraightRows(0, len(x) - 1, True, 0.0)
    edges = np.flatnonzero(np.r_[True, x[1:] != x[:-1], True])
    distinct = len(edges) - 1
    if distinct <= FEWEST_POINTS or y.min() == y.max():
        return everything
    count = distinct // math.ceil(distinct / MOST_POINTS)
    edges = edges[np.arange(count + 1) * distinct // count]
    width, height = x[-1] - x[0], np.ptp(y)
    points = _averaged((x - x[0]) / width, (y - y[0]) / height, w / w.max(), edges[:-1])
    noise = _noise(points)
    points = _reweighted(points, noise)
    slopes = _slopes(points, noise, _resolution(y) / height)
    if slopes.is_straight[0, -1] or _only_wanders(points, noise):
        return everything

    first, last = _steepest(slopes) if which == "steepest" else _longest(slopes, which)
    if count < distinct and last - first + 1 < ZOOM_BELOW:
        start, stop = map(int, edges[np.clip([first - ZOOM_BELOW, last + 1 + ZOOM_BELOW], 0, count)])
        near = straight_part(x[start:stop], y[start:stop], w[start:stop], which)
        if near.last - near.first + 1 < stop - start:
            return near._replace(first=start + near.first, last=start + near.last)
    if (first, last) == (0, count - 1):
        return everything._replace(is_straight=False)
    is_straight, doubt = _compare_halves(slopes, first, last)
    return StraightRows(
        int(edges[first]), int(edges[last + 1]) - 1, is_straight, float(doubt * height / width)
    )


def _averaged(x: Array, y: Array, w: Array, starts: NDArray[np.intp]) -> _Points:
    weight = np.add.reduceat(w, starts)
    return _Points(np.add.reduceat(w * x, starts) / weight, np.add.reduceat(w * y, starts) / weight, weight)


def _resolution(y: Array) -> float:
    """The least step of readings so coarse that they repeat, and at least that of the arithmetic."""
    steps = abs(np.diff(y))
    least = steps[steps > 0].min() if steps.min() == 0 else 0
    return float(least + 16 * np.spacing(abs(y).max()))


def _noise(points: _Points) -> float:
    """The SD at unit weight, from third divided differences, which a smooth curve hardly moves.

    Errors that follow one another show only in the means of runs, so the largest over 1, 2, 4 … counts.
    """
    runs = [2**n for n in range(max(1, (len(points.x) // NOISE_RUNS).bit_length()))]
    return float(np.nanmax([LEAST_NOISE, *(np.median(_roughness(points, run)) for run in runs)]))


def _roughness(points: _Points, run: int) -> Array:
    """The sizes of the third differences of means of `run` points, scaled so that their median is an SD."""
    w, wx, wy = (np.convolve(points.w * v, np.ones(run), "valid") for v in (1, points.x, points.y))
    four = np.arange(len(w) - 3 * run) + run * np.arange(4)[:, None]
    x, y = (wx / w)[four], (wy / w)[four]
    factors = 1 / (x[:, None] - x + np.eye(4)[:, :, None]).prod(axis=1)
    differences = (factors * y).sum(axis=0) / np.sqrt((factors**2 / w[four]).sum(axis=0))
    return np.asarray(1.4826 * abs(differences))


def _reweighted(points: _Points, noise: float) -> _Points:
    """Less weight where the noise is plainly greater, as at the top of a series of dilutions."""
    if len(points.x) < 2 * NEARBY:
        return points
    windows = np.lib.stride_tricks.sliding_window_view(_roughness(points, 1), NEARBY)
    nearby = np.pad(np.median(windows, axis=1), (NEARBY + 2) // 2, "edge")
    return points._replace(w=points.w / np.fmax(1, nearby / (NOISIER * noise)) ** 2)


def _slopes(points: _Points, noise: float, resolution: float) -> _SlopeTables:
    """Least squares on every stretch, from sums that start at its first point so that little cancels."""
    count = len(points.x)
    length = np.arange(count) - np.arange(count)[:, None] + 1.0
    w, x, y = (length > 0) * points.w, points.x - points.x[:, None], points.y - points.y[:, None]
    sw, sx, sy, sxx, sxy, syy = (v.cumsum(axis=1) for v in (w, w * x, w * y, w * x * x, w * x * y, w * y * y))
    sxx, sxy, syy = sxx - sx * sx / sw, sxy - sx * sy / sw, syy - sy * sy / sw
    slope = sxy / sxx
    # A stretch's own scatter counts where it is larger, so that a wild point is not taken for a bend.
    error = np.sqrt(np.maximum(noise**2, (syy - slope * sxy) / np.maximum(length - 2, 1)) / sxx)
    rounding = resolution / x
    search = np.sqrt(2 * (1 + np.log(count / length)))  # standard errors, for the luckiest of this length
    half_width = np.maximum((search + MARGIN) * error, rounding) + TOLERANCE * abs(slope)
    half_width[length < FEWEST_POINTS] = np.nan
    agree = _greatest_inside(slope - half_width) <= -_greatest_inside(-slope - half_width)

    # That scatter would also hide a bend in the last point or two, so the ends must be near the line.
    at_first, stray = (slope * sx - sy) / sw, STRAY * noise / np.sqrt(points.w)
    beyond = np.maximum(abs(at_first) - stray[:, None], abs(at_first + y - slope * x) - stray)
    ends_fit = beyond <= resolution + TOLERANCE * abs(slope * x)
    return _SlopeTables(x, slope, error, rounding, half_width, (agree & ends_fit) | (length == FEWEST_POINTS))


def _greatest_inside(table: Array) -> Array:
    """For each stretch, the greatest entry of the stretches that it contains."""
    return np.fmax.accumulate(np.fmax.accumulate(table, axis=1)[::-1], axis=0)[::-1]


def _only_wanders(points: _Points, noise: float) -> bool:
    """Whether the points stay near one line, and a cubic in their order fits no better than by chance."""
    count = len(points.x)
    order = np.linspace(0, 1, count)
    columns = np.sqrt(points.w)[:, None] * np.c_[np.ones(count), points.x, order**2, order**3, points.y]
    q, r = np.linalg.qr(columns)  # r's last column has what each term explains of y, and then the rest
    if count <= 4 or np.sum(r[2:, -1] ** 2) / (count - 2) > (STRAY * noise) ** 2:
        return False
    if count >= CORRELATED_FROM:
        # Prais–Winsten whitening, with the residuals' correlation raised by its bias and its standard error.
        lag = q[1:, -1] @ q[:-1, -1]
        if lag > SMOOTH_FROM:
            return False
        rho = np.clip(lag + (4 + 6 * lag) / count + np.sqrt((1 - lag**2) / count), 0, 0.99)
        r = np.linalg.qr(whitened(columns.T, rho).T)[1]
    square, cube, rest = r[2:, -1] ** 2
    p = f_test_p((square + cube) / 2 / (rest / (count - 4)), 2, count - 4)
    return bool(p > (BEND_LEVEL if count >= CORRELATED_FROM else FEW_LEVEL))


def _steepest(slopes: _SlopeTables) -> tuple[int, int]:
    """The stretch whose interval is furthest from zero."""
    surely = np.fmax(abs(slopes.slope) - slopes.half_width, 0)
    rise = surely * slopes.span
    if not rise.max() > 0:  # no slope is sure
        return 0, len(surely) - 1
    return divmod(int(np.argmax(surely * (rise >= LEAST_RISE * rise.max()))), len(surely))


def _longest(slopes: _SlopeTables, which: str) -> tuple[int, int]:
    """The longest straight stretch, from the end that `which` names if any, less its trim."""
    end = len(slopes.slope) - 1
    firsts, lasts = np.nonzero(slopes.is_straight)
    skipped = {"first": firsts, "last": end - lasts, "longest": 0}[which]
    size = (lasts - firsts) * (slopes.span[firsts, lasts] if which == "longest" else 1)
    # A wild point at that end is passed over, if that doubles the stretch.
    best = np.argmax(size * np.select([skipped == 0, skipped == 1], [2, 1]))
    first, last = int(firsts[best]), int(lasts[best])
    before, after = first > 0 and which != "first", last < end and which != "last"
    length = last - first + 1
    ends = max(before + after, 1)
    trim = int(min(TRIM * length, length - FEWEST_POINTS) / ends)
    # Where x thins out, as in a series of dilutions, a third of the points would be nearly all of the span.
    along = slopes.span[first, first : last + 1] / slopes.span[first, last]
    at_start, at_end = (min(trim, int(np.sum(each < TRIM / ends))) for each in (along, 1 - along))
    return first + at_start * before, last - at_end * after


def _compare_halves(slopes: _SlopeTables, first: int, last: int) -> tuple[bool, float]:
    """Whether the slopes of the two halves agree, and their difference. A middle point is in both."""
    halves = [first, (first + last + 1) // 2], [(first + last) // 2, last]
    slope = slopes.slope[halves]
    difference = float(np.nan_to_num(np.ptp(slope), posinf=0))
    chance = max(HALVES_DIFFER * np.hypot(*slopes.error[halves]), slopes.rounding[halves].sum())
    return bool(difference <= chance + TOLERANCE * abs(slope).sum()), difference
