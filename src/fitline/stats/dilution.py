"""Samples whose replicates were read at different dilutions."""

from functools import partial
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array
from fitline.stats.estimate import Estimate
from fitline.stats.prediction import scatter_at
from fitline.stats.variables import Variables


class Readings(NamedTuple):
    y: Array  # in the line's own terms
    weight: Array | None
    dilution: Array
    sample: Array  # numbered from 0, with none left out


class Pooled(NamedTuple):
    """For each sample, replicates of one dilution that give the same result, with the same error."""

    y: Array
    weight: Array
    dilution: Array
    own_sd: Array


@np.errstate(all="ignore")
def pooled(estimate: Estimate, variables: Variables, readings: Readings) -> Pooled:
    """The mean of dᵢ(yᵢ − a)/b is D(ȳ − a)/b, where D is the mean dilution and ȳ weights each yᵢ by dᵢ.

    In ln x a dilution adds, so there D is the geometric mean and ȳ the plain one.
    """
    y, weight, dilution, sample = readings
    total, log = partial(np.bincount, sample), variables.x.log

    def shares(sizes: Array) -> Array:
        return np.asarray(sizes / total(sizes)[sample])

    def read_back(y: Array) -> Array:
        return np.asarray(estimate.anchor_x + (y - estimate.anchor_y) / estimate.slope)

    def scatter(x: Array, weight: Array | float | None) -> Array:
        return scatter_at(estimate, variables, x - estimate.anchor_x, estimate.line().heights(x), weight)

    share, count = shares(np.ones(len(y)) if weight is None else weight), total()
    overall = np.exp(total(share * np.log(dilution))) if log else total(share * dilution)
    stretch, shift = (1.0, np.log(dilution / overall[sample])) if log else (dilution / overall[sample], 0.0)
    mean = total(share * stretch * y)
    x = read_back(mean)
    # Each reading's SD is that where the sample's result puts it, brought to the one dilution.
    sd = scatter(x[sample] / stretch - shift, weight) * stretch
    sd_of_each = np.sqrt(count * total((share * sd) ** 2))
    own = (read_back(y) * stretch + shift) * estimate.slope
    chi_squared = total(((own - total(shares(sd**-2) * own)[sample]) / sd) ** 2)
    own_sd = sd_of_each * np.sqrt(chi_squared / (count - 1))
    return Pooled(mean, (scatter(x, 1.0) / sd_of_each) ** 2, overall, own_sd)


def at_each_dilution(readings: Readings) -> tuple[Array, Array]:
    """The mean y of each sample at each of its dilutions, and the sample of each mean."""
    y, weight, dilution, sample = readings
    pairs, pair = np.unique(np.column_stack([sample, dilution]), axis=0, return_inverse=True)
    w = np.ones(len(y)) if weight is None else weight
    return np.bincount(pair.ravel(), w * y) / np.bincount(pair.ravel(), w), pairs[:, 0].astype(int)
