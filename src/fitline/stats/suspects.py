"""Single rows that decide a line, or that lie so far from it that they hide how well the others fit."""

import math
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array, Floats
from fitline.stats.distributions import two_sided_p
from fitline.stats.residuals import ResidualSums

_MOST_TOGETHER = 8
_CLEAR = 0.01  # p, for the most extreme of all the rows
DECIDES = 0.1  # the least change in the slope that counts as deciding it
_GAP = 3  # gross outliers miss by so many times as much as any other row
_MOST_SD_LEFT, _FAR_OFF = 0.7, 20  # and without them the SD falls to this share, or they miss by so many SDs
_ALONE = 0.99  # the leverage of a row that no other can check
_LARGE_COOK = 0.25  # half the Cook's distance at which a row decides, so that none is missed
_KURTOSIS_OF_X, _KURTOSIS_OF_E = 3.2, 3.5  # a little above the normal distribution's 3


class Suspects(NamedTuple):
    deciding: Array  # positions in the subsample
    alone: bool  # no other row is near enough in x to check those
    far_out: bool  # in x
    gross: Array
    guide: Array  # a line that the gross outliers have not pulled: what it adds to e for each of √v and t
    limit: float  # a gross outlier misses that line by more


def may_have_suspects(s: ResidualSums, m: Floats, parameters: int) -> Floats:
    """Whether the sums leave room for a suspect: a large Cook's distance, some x far out, or heavy tails."""
    pulls_hard = ~(np.sqrt(s.cook2) < _LARGE_COOK * parameters)
    far_out = s.v_z4 > np.maximum(_KURTOSIS_OF_X, m / 25)
    return pulls_hard | far_out | (s.e4 * m > _KURTOSIS_OF_E * s.e2**2)


@np.errstate(all="ignore")
def suspects_among(basis: Array, e: Array, even: Array, rows: int, parameters: int, slope: float) -> Suspects:
    """One line's suspects. `basis` holds √v (0 through a fixed point) and t for each row of the subsample.

    `slope` is in units of e per t.
    """
    leverage = np.sum(basis**2, axis=1)
    deciding, alone = np.flatnonzero(leverage > _ALONE), bool(leverage.max() > _ALONE)
    most, greatest = min(_MOST_TOGETHER, max(rows // 4, 1)), 0.0
    for size in () if alone else (leverage, e * e * leverage / (1 - leverage) ** 2):
        extreme = np.argsort(-size, kind="stable")
        for count in range(1, most + 1):  # outliers side by side hide one another
            found, change = _deciding(basis, e, extreme[:count], rows - parameters, parameters)
            # A larger set must earn its place.
            if abs(change) > max(DECIDES * max(abs(slope), abs(slope - change)), (1 + DECIDES) * greatest):
                deciding, greatest = found, abs(change)
    gross, guide, limit = _gross(basis, e, even, rows, parameters)
    return Suspects(deciding, alone, bool(leverage[deciding].sum() > 0.5), gross, guide, limit)


def _deciding(basis: Array, e: Array, chosen: Array, df: int, parameters: int) -> tuple[Array, float]:
    """Those of these rows that miss the line of all the others, and how much they add to its slope."""
    while 0 < len(chosen) < df:
        own = basis[chosen]
        (a, b), (_, d) = (np.eye(2) - own.T @ own).tolist()
        if a * d - b * b < 1e-9:
            break
        inverse = np.array([[d, -b], [-b, a]]) / (a * d - b * b)
        change = inverse @ (own.T @ e[chosen])
        if change @ change < 0.5 * parameters:  # Cook's distance
            break
        misses, left = e[chosen] + own @ change, df - len(chosen)
        variance = max(df - e[chosen] @ misses, 1e-12 * df) / left * (1 + np.sum(own @ inverse * own, axis=1))
        outlying = two_sided_p(misses / np.sqrt(variance), left) * (df + parameters) < _CLEAR
        if outlying.all():
            return chosen, float(change[1])
        chosen = chosen[outlying]
    return chosen[:0], 0.0


def _gross(basis: Array, e: Array, even: Array, rows: int, parameters: int) -> tuple[Array, Array, float]:
    """Fit the nearest three quarters of the rows again and again, then look for a gap among the misses."""
    none = np.empty(0, np.int64), np.zeros(2), math.inf
    misses, guide = abs(e), np.zeros(2)
    for _ in range(4):
        near = np.flatnonzero(even)[np.argsort(misses[even])[: -(even.sum() // 4) or None]]
        guide = -np.linalg.lstsq(basis[near], e[near], rcond=1e-12)[0]
        misses = abs(e + basis @ guide)
    ranked = np.sort(misses)[::-1]
    most = int(np.count_nonzero(misses > np.sort(misses[even])[::-1][even.sum() // 4]))
    gaps = np.flatnonzero(ranked[:most] > _GAP * ranked[1 : most + 1] + 1e-9 * ranked[0])
    if not len(gaps):
        return none
    limit = (ranked[gaps[-1]] + ranked[gaps[-1] + 1]) / 2
    rest = even & (misses <= limit)
    left = int(rest.sum()) - parameters
    sd = math.sqrt(np.sum(misses[rest] ** 2) / max(left, 1))
    hide_little = sd > _MOST_SD_LEFT and limit < _FAR_OFF * sd
    if left < 2 or hide_little or two_sided_p(ranked[gaps[-1]] / (sd or 1e-300), left) * rows > _CLEAR / 2:
        return none
    return np.flatnonzero(misses > limit), guide, limit
