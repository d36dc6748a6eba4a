"""A line in logarithms, said in the data's own units."""

import math

import numpy as np

from fitline.core.model import Model

Quantity = tuple[float, float, float]  # a value and the ends of its interval


def law(model: Model) -> dict[str, Quantity]:
    """Named quantities of y = factor·x^exponent, or of y = factor·e^(growth_rate·x). Otherwise empty."""
    if not model.variables.log_y:
        return {}
    slope, intercept = np.array(model.slope_with_interval), np.array(model.intercept_with_interval)
    with np.errstate(over="ignore", divide="ignore"):
        factor = np.exp(intercept)
        quantities = {
            "factor": np.where(factor > 0, factor, math.nan),  # too small for a float is not 0
            "exponent" if model.variables.log_x else "growth_rate": slope,
        }
        if not model.variables.log_x and slope[0]:
            time = math.log(2) / np.abs(slope)
            # If the rate may be 0, the time may be any.
            ends = sorted(time[1:]) if slope[1] * slope[2] > 0 else [math.nan, math.nan]
            quantities["doubling_time" if slope[0] > 0 else "half_life"] = np.array([time[0], *ends])
    return {name: (float(value), float(low), float(high)) for name, (value, low, high) in quantities.items()}
