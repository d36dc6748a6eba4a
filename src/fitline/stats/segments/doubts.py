"""Reasons to doubt that the rows are straight segments with even scatter."""

import numpy as np

from fitline.stats.distributions import f_test_p
from fitline.stats.segments.noise import FEWEST_DF, FEWEST_IN_ORDER, Noise
from fitline.stats.segments.search import held, shortest
from fitline.stats.segments.series import Polyline, Series, line_and, orthonormal, without

_CLEARLY_BETTER = 4  # variances by which corners must beat a smooth curve
_SPREAD_RATIO, _SPREAD_P = 4, 0.001  # of the variances in the first and last thirds
_SEASONS_SHARE = 0.3  # of the residuals' sum of squares


def doubts_of(
    series: Series, line: Polyline, noise: Noise, year: float | None, *, searched: bool
) -> list[str]:
    """The kind of each. `year` is the length of one, if x is a time."""
    residuals, x = line.residuals, series.x
    has_corners = searched and len(line.breaks) > 0
    has_scatter = residuals.squares > residuals.rounding and len(x) >= FEWEST_IN_ORDER
    found = {
        "smooth": has_corners and _is_smooth(series, line, noise),
        "short": has_corners and has_scatter and held(x, line.breaks).min() <= shortest(len(x)),
        "season": has_scatter and year is not None and _has_seasons(residuals, year),
        "wandering": has_scatter and noise.df <= FEWEST_DF,
        "spread": has_scatter and _is_uneven(residuals),
    }
    return [kind for kind, is_found in found.items() if is_found]


def _is_smooth(series: Series, line: Polyline, noise: Noise) -> bool:
    """Whether a polynomial with a term for each break fits about as well."""
    runs = series.in_runs()
    z = (runs.x - runs.x.mean()) / np.ptp(runs.x)
    powers = z ** np.arange(len(line.knots))[:, None]
    e = without(orthonormal(powers * np.sqrt(runs.w)), runs.scaled)
    return bool(e @ e < line.residuals.in_runs().squares + _CLEARLY_BETTER * noise.variance)


def _has_seasons(residuals: Series, year: float) -> bool:
    years = np.ptp(residuals.x) / year
    if years < 2 or len(residuals.x) < 3 * years:
        return False
    angle = 2 * np.pi * residuals.x / year
    basis = orthonormal(line_and(angle, np.sin(angle), np.cos(angle)) * np.sqrt(residuals.w))
    return bool(((basis @ residuals.scaled) ** 2).sum() > _SEASONS_SHARE * residuals.squares)


def _is_uneven(residuals: Series) -> bool:
    """From the steps between neighbours, which a drift hardly moves."""
    steps = np.diff(residuals.scaled)
    third = len(steps) // 3
    less, more = sorted(float(part @ part) for part in (steps[:third], steps[-third:]))
    ratio = more / max(less, residuals.rounding)
    df = third * 2 / 3  # neighbouring steps share a row
    return ratio > _SPREAD_RATIO and bool(f_test_p(ratio, df, df) < _SPREAD_P)
