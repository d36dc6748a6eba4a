"""How well each segment and each break is known."""

import math

import numpy as np

from fitline.moments.source import Array
from fitline.stats.distributions import critical_value
from fitline.stats.estimate import Estimate
from fitline.stats.records import row_of, rows_of
from fitline.stats.segments.noise import Noise
from fitline.stats.segments.one_break import Gaps
from fitline.stats.segments.search import room
from fitline.stats.segments.series import Polyline, Series, hinges, line_and, slices

_REFINEMENTS, _PLACES = 4, 256  # which find an interval's end to 9 digits of its gap


def segment_estimates(line: Polyline, noise: Noise, *, searched: bool) -> list[Estimate]:
    """A break that was searched for might lie elsewhere, so a segment then learns nothing from the next."""
    (x, _, w), estimates = line.residuals[:3], []
    covariance = np.linalg.inv(line.gram)
    for at, own in enumerate(slices(x, line.breaks)):
        (start, end), (first, last) = line.knots[at : at + 2], line.heights[at : at + 2]
        centre, slope = np.average(x[own], weights=w[own]), (last - first) / (end - start)
        if searched:
            unscaled = np.diag([1 / w[own].sum(), 1 / (w[own] @ (x[own] - centre) ** 2)])
        else:
            from_heights = np.array([[end - centre, centre - start], [-1, 1]]) / (end - start)
            unscaled = from_heights @ covariance[at : at + 2, at : at + 2] @ from_heights.T
        height, (of_height, of_slope) = first + slope * (centre - start), np.sqrt(np.diag(unscaled))
        estimates.append(
            Estimate(
                intercept=height - slope * centre,
                slope=slope,
                anchor_x=centre,
                anchor_y=height,
                centre_se=math.sqrt(noise.variance) * of_height,
                slope_se=math.sqrt(noise.variance) * of_slope,
                correlation=unscaled[0, 1] / (of_height * of_slope),
                df=noise.df,
                rho=noise.rho,
            )
        )
    return estimates


def break_interval(series: Series, breaks: Array, which: int, noise: Noise, level: float) -> list[float]:
    """From the first to the last place that an F test would not reject (Hinkley 1971).

    Each other break has a step beside its hinge, which to first order lets it move too.
    """
    x, place, others = series.x, breaks[which], np.delete(breaks, which)
    sides = np.arange(len(others)) < which
    steps = np.where(sides[:, None], x >= others[:, None], x > others[:, None])
    first, last = room(x, others, which, 2)
    gaps = rows_of(Gaps.of(series, line_and(x, hinges(x, others), steps)), slice(first, last))
    places, falls = gaps.peaks()
    home = min(int(np.searchsorted(x, place, "right")) - 1, last - 1) - first
    places[home], falls[home] = place, _fall_at(gaps, home, place)
    needed = falls[home] - critical_value(level, noise.df) ** 2 * noise.variance
    low, high = np.flatnonzero(falls >= needed)[[0, -1]]
    # Beyond the last gap the fit changes no more, so a break that could be there could be at the very end.
    before, after = np.concatenate([x[:1], others, x[-1:]])[which : which + 2]
    ends = [
        _edge(gaps, gap, places[gap], x[first + gap + side], needed) for side, gap in enumerate((low, high))
    ]
    return [before if ends[0] == x[first] else ends[0], after if ends[1] == x[last] else ends[1]]


def _fall_at(gaps: Gaps, gap: int, place: float) -> float:
    one = row_of(gaps, gap)
    return float(one.fall((place - one.start) / (one.end - one.start)))


def _edge(gaps: Gaps, gap: int, inside: float, outside: float, needed: float) -> float:
    """Where the fall first reaches what is needed, coming from outside."""
    one = row_of(gaps, gap)
    for _ in range(_REFINEMENTS):
        places = np.linspace(outside, inside, _PLACES)
        reached = one.fall((places - one.start) / (one.end - one.start)) >= needed
        reached[-1] = True
        at = int(reached.argmax())
        outside, inside = places[max(at - 1, 0)], places[at]
    return inside
