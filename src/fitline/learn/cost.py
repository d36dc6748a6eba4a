"""The cost of a line on m examples (x, y), and its gradient, as the course writes them."""

import numpy as np

from fitline.learn.hypothesis import h
from fitline.moments.source import Array


def cost(theta: Array, x: Array, y: Array) -> float:
    """J = 1/(2m) · Σ (h(x) − y)²"""
    m = len(x)
    return float(np.sum((h(theta, x) - y) ** 2) / (2 * m))


def gradient(theta: Array, x: Array, y: Array) -> Array:
    """∂J/∂θ0 = 1/m · Σ (h(x) − y)   and   ∂J/∂θ1 = 1/m · Σ (h(x) − y)·x"""
    m = len(x)
    error = h(theta, x) - y
    return np.array([np.sum(error) / m, np.sum(error * x) / m])
