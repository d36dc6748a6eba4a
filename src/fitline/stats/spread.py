"""How a row's SD changes along x, so that an interval for a new point can follow it."""

import math

import numpy as np

from fitline.moments.source import Array
from fitline.stats.covariance.evidence import Spread
from fitline.stats.estimate import Estimate
from fitline.stats.records import rows_of
from fitline.stats.residuals import ResidualSums
from fitline.stats.second_pass import Residuals
from fitline.stats.subsample import subsample_of

_ROUNDS = 5
_FLOOR = 0.2  # of the mean |residual|
_MEAN_SIZE = math.sqrt(2 / math.pi)  # of a normal error, in SDs


@np.errstate(all="ignore")
def with_spread(
    estimate: Estimate, residuals: Residuals, sums: ResidualSums, chosen: Array, clip: float = math.inf
) -> Estimate:
    """Fit SD = a + b·z to |residual|; with c·|z| too, if there are rows enough or it plainly bends.

    The `sums` say whether it does. Residuals beyond `clip` may be outliers.
    """
    standard, spread = residuals.scale, Spread.of(sums)
    rows = subsample_of(residuals, chosen, with_extremes=False)[0]
    rows = rows_of(rows, np.argsort(rows.lines, kind="stable"))
    lines, starts, counts = np.unique(rows.lines, return_index=True, return_counts=True)
    z, sizes = standard.z(rows), abs(standard.e(rows))
    bends = (abs(spread.ends) > abs(spread.along))[lines] | (counts >= 100)
    terms = np.array([np.ones(len(z)), z, abs(z) * np.repeat(bends, counts)][: 2 + bends.any()])

    def total(values: Array) -> Array:
        return np.add.reduceat(values, starts, axis=-1)

    robust = clip < math.inf
    floor = _FLOOR * total(np.minimum(sizes, clip)) / counts
    floors = np.repeat(floor, counts)
    sd, ridge = floors / _FLOOR, np.eye(len(terms)) * 1e-12
    for _ in range(_ROUNDS):
        seen = np.minimum(sizes, 4 * sd) if robust else sizes  # an outlier says little about the spread
        weighted = terms / (sd * sd)
        normal = np.array([total(each * terms) for each in weighted]).T
        normal += ridge * normal[:, :1, :1]
        found = np.linalg.solve(normal, total(weighted * seen).T[..., None])[..., 0].T
        sd = np.maximum((found.repeat(counts, axis=1) * terms).sum(axis=0), floors)
    df = counts - (residuals.count - residuals.df)[lines]
    scale = 1 / _MEAN_SIZE if robust else np.sqrt(total((sizes / sd) ** 2) / df)
    scale, per_x = scale / standard.per_unit[lines], standard.per_sd[lines]
    figures = np.full((4, len(chosen)), math.nan)
    figures[:, lines] = scale * np.array([found[0], found[1] * per_x, found[-1] * bends * per_x, floor])
    return estimate._replace(
        spread=figures[0], spread_slope=figures[1], spread_bend=figures[2], spread_floor=figures[3]
    )
