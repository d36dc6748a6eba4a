"""The hypothesis: a straight line."""

import numpy as np

from fitline.moments.source import Array


def h(theta: Array, x: Array) -> Array:
    """h(x) = θ0 + θ1·x"""
    theta0, theta1 = theta
    return np.asarray(theta0 + theta1 * x)
