"""A line in logarithms, said in the data's own units."""

import math

import numpy as np

from fitline.moments.source import Array
from fitline.stats.variables import Variables


@np.errstate(all="ignore")
def back_transform(variables: Variables, intercept: Array, slope: Array) -> dict[str, Array]:
    """The terms of y = factor·x^exponent, or of y = factor·e^(growth_rate·x); none unless y is in logs.

    Each quantity, given or returned, is a value and the two ends of its interval, along a last axis.
    """
    if not variables.y.log:
        return {}
    factor = np.exp(intercept)
    quantities = {
        "factor": np.where(factor > 0, factor, math.nan),  # too small for a float is not 0
        "exponent" if variables.x.log else "growth_rate": slope,
    }
    time = math.log(2) / np.abs(slope)
    may_be_flat = ~(slope[..., 1:2] * slope[..., 2:] > 0)  # and then the time may be any
    time[..., 1:] = np.where(may_be_flat, math.nan, np.sort(time[..., 1:]))
    for name, applies in (("doubling_time", slope[..., :1] > 0), ("half_life", slope[..., :1] < 0)):
        if applies.any() and not variables.x.log:
            quantities[name] = np.where(applies, time, math.nan)
    return quantities
