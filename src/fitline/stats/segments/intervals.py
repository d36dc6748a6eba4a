"""How well each segment and each break is known."""

import math

import numpy as np

from fitline.moments.source import Array
from fitline.stats.distributions import critical_value
from fitline.stats.estimate import Estimate
from fitline.stats.records import row_of
from fitline.stats.segments.noise import Noise
from fitline.stats.segments.one_break import Gaps, Profile
from fitline.stats.segments.search import room
from fitline.stats.segments.series import Polyline, Series, hinges, slices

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


def profile_beside(series: Series, breaks: Array, which: int) -> Profile:
    """Of one break. Each other has a step beside its hinge, which to first order lets it move too."""
    x, before, after = series.x, breaks[:which, None], breaks[which + 1 :, None]
    return Profile.of(series, hinges(x, np.delete(breaks, which)), x >= before, x > after)


def break_interval(line: Polyline, which: int, profile: Profile, noise: Noise, level: float) -> list[float]:
    """From the first to the last place that an F test would not reject (Hinkley 1971)."""
    x, (before, place, after) = line.residuals.x, line.knots[which : which + 3]
    first, last = room(x, np.delete(line.breaks, which), which, 2)
    home = min(int(np.searchsorted(x, place, "right")) - 1, last - 1)
    allowed = critical_value(level, noise.df) ** 2 * noise.variance
    needed = float(row_of(profile.gaps, home).fall_at(place) - allowed)
    reaching = [home, *(first + np.flatnonzero(profile.falls[first:last] >= needed))]
    low, high = (
        _edge(row_of(profile.gaps, gap), place if gap == home else profile.places[gap], x[gap + side], needed)
        for side, gap in enumerate((min(reaching), max(reaching)))
    )
    # Beyond the last gap the fit changes no more, so a break that could be there could be at the very end.
    return [before if low == x[first] else low, after if high == x[last] else high]


def _edge(gap: Gaps, inside: float, outside: float, needed: float) -> float:
    """Where the fall first reaches what is needed, coming from outside."""
    for _ in range(_REFINEMENTS):
        places = np.linspace(outside, inside, _PLACES)
        at = int(np.append(gap.fall_at(places[:-1]) >= needed, True).argmax())
        outside, inside = places[max(at - 1, 0)], places[at]
    return inside
