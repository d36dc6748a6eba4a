"""How well a line reads its own standards back, and the least x that it can detect."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from fitline.exceptions import DataError
from fitline.moments.source import Array
from fitline.stats.distributions import f_test_p
from fitline.stats.estimate import Estimate
from fitline.stats.rows import Origin, Used
from fitline.stats.variables import Variables
from fitline.text import quoted

MOST_LEVELS = 1000
DETECTION, QUANTITATION = 3.3, 10  # times σ/slope, as in ICH Q2
# What σ is; or else why there are no limits.
Basis = Literal["residuals", "lowest_level", "logarithms", "negative_x"]


class Level(NamedTuple):
    """The standards at one x. The last three figures are of their x as the line reads it back."""

    x: float
    rows: int
    mean: float
    cv: float
    recovery: float


@dataclass(frozen=True)
class Calibration:
    """A calibration line's levels, lack of fit and limits. What is undefined is NaN."""

    levels: tuple[Level, ...] = ()
    lack_of_fit_p: float = math.nan
    detection_limit: float = math.nan
    quantitation_limit: float = math.nan
    sigma: float = math.nan
    basis: Basis = "residuals"
    uneven: bool = False  # the weighted residuals' spread


@np.errstate(all="ignore")
def calibrate(
    rows: Used,
    origin: Origin,
    line: Estimate,
    variables: Variables,
    *,
    pinned: bool,
    uneven: bool,
) -> Calibration:
    """The calibration figures of one line, from its `rows` as measured from `origin`."""
    along, first, level, counts = np.unique(
        rows.x, return_index=True, return_inverse=True, return_counts=True
    )
    if len(along) > MOST_LEVELS:
        raise DataError(
            f"A calibration has at most {MOST_LEVELS:,} levels, but {quoted(variables.x.name)} has "
            f"{len(along):,} values. Give the standards' stated values as x, or leave out --calibration."
        )

    def sd_of(values: Array) -> Array:
        values = values - values[first][level]  # so that equal values have an SD of exactly 0
        means = np.bincount(level, values) / counts
        return np.asarray(np.sqrt(np.bincount(level, (values - means[level]) ** 2) / (counts - 1)))

    slope = line.slope or math.nan
    residuals = (rows.y - (line.anchor_y - origin.y)) - line.slope * (rows.x - (line.anchor_x - origin.x))
    stated = variables.x.as_numbers(along + origin.x)
    if variables.x.log:  # exp(ln x) is not quite x
        stated = np.array([float(f"{x:.14g}") for x in stated])
    read = variables.x.as_numbers(rows.x + origin.x + residuals / slope)
    mean = np.bincount(level, read) / counts
    cv, recovery = (
        np.where(stated == 0, math.nan, share) for share in (sd_of(read) / abs(mean), mean / stated)
    )
    levels = tuple(map(Level, *(each.tolist() for each in (stated, counts, mean, cv, recovery))))

    basis: Basis = "lowest_level" if uneven or variables.weighting else "residuals"
    if variables.log:
        basis = "logarithms"
    elif stated[0] < 0:
        basis = "negative_x"
    sigmas = {"residuals": float(line.residual_sd), "lowest_level": float(sd_of(rows.y)[0])}
    sigma = sigmas.get(basis) or math.nan
    step = sigma / abs(float(slope))
    p = _lack_of_fit(residuals, rows.w, level, first, parameters=1 if pinned else 2)
    return Calibration(levels, p, DETECTION * step, QUANTITATION * step, sigma, basis, uneven)


def _lack_of_fit(residuals: Array, w: Array, level: Array, first: Array, *, parameters: int) -> float:
    """The F test of the levels' means about the line, against the replicates about those means."""
    between, within = len(first) - parameters, len(level) - len(first)
    from_first, weight = residuals - residuals[first][level], np.bincount(level, w)
    means = np.bincount(level, w * from_first) / weight
    pure_error = w @ (from_first - means[level]) ** 2
    if between < 1 or not pure_error > 0:
        return math.nan
    misfit = weight @ (residuals[first] + means) ** 2
    return float(f_test_p((misfit / between) / (pure_error / within), between, within))
