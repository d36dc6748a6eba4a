"""How a row's SD changes along x, so that an interval for a new point can follow it."""

import math

import numpy as np

from fitline.moments import kernel
from fitline.moments.sorting import in_order_of_group
from fitline.moments.source import Array
from fitline.stats.covariance.evidence import Spread
from fitline.stats.estimate import Estimate
from fitline.stats.residuals import ResidualSums
from fitline.stats.second_pass import Residuals
from fitline.stats.subsample import sizes_of

_ROUNDS = 5
_FLOOR = 0.2  # of the mean |residual|
_MOST_SDS = 4  # that a residual counts as, if it may be an outlier: those say little about the spread
_MEAN_SIZE = math.sqrt(2 / math.pi)  # of a normal error, in SDs


@np.errstate(all="ignore")
def with_spread(
    estimate: Estimate, residuals: Residuals, sums: ResidualSums, chosen: Array, clip: float = math.inf
) -> Estimate:
    """Fit SD = a + b·z to |residual|; with c·|z| too, if there are rows enough or it plainly bends.

    The `sums` say whether it does. Residuals beyond `clip` may be outliers.
    """
    standard, spread = residuals.scale, Spread.of(sums)
    owners, *columns = sizes_of(residuals, chosen)
    z, sizes = in_order_of_group(len(chosen), owners, *columns)
    counts = np.bincount(owners)
    counts = counts[lines := np.flatnonzero(counts)]

    robust = clip < math.inf
    mean_size = (
        np.add.reduceat(np.minimum(sizes, clip) if robust else sizes, np.cumsum(counts) - counts) / counts
    )
    shapes = np.zeros((len(lines), 7))
    level, tilt, bend, floor, bends, most_sds, squares = shapes.T
    level[:], floor[:], most_sds[:] = mean_size, _FLOOR * mean_size, _MOST_SDS if robust else math.inf
    bends[:] = (abs(spread.ends) > abs(spread.along))[lines] | (counts >= 100)
    kernel.loops.fit_spread(shapes, counts, z, sizes, _ROUNDS)

    df = counts - (residuals.count - residuals.df)[lines]
    scale = 1 / _MEAN_SIZE if robust else np.sqrt(squares / df)
    scale, per_x = scale / standard.per_unit[lines], standard.per_sd[lines]
    figures = np.full((4, len(chosen)), math.nan)
    figures[:, lines] = scale * np.array([level, tilt * per_x, bend * per_x, floor])
    return estimate._replace(
        spread=figures[0], spread_slope=figures[1], spread_bend=figures[2], spread_floor=figures[3]
    )
