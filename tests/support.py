"""References that owe nothing to fitline: exact rational arithmetic, and the textbook's loop."""

import math
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
HOUSES = ROOT / "examples" / "houses.csv"


def close(expected, digits):
    return pytest.approx(expected, rel=10.0**-digits, abs=0)


def square_root(fraction):
    bits = 2400
    return Fraction(math.isqrt(fraction.numerator * 4**bits // fraction.denominator), 2**bits)


def _whole(values):
    ratios = [value.as_integer_ratio() for value in np.asarray(values).tolist()]
    unit = max(denominator for _, denominator in ratios)
    return np.array([numerator * (unit // denominator) for numerator, denominator in ratios], object), unit


def exact_fit(x, y, weights=None):
    """Weighted least squares in fractions."""
    m = len(x)
    (x, x_unit), (y, y_unit), (w, w_unit) = map(_whole, (x, y, np.ones(m) if weights is None else weights))
    total = w.sum()
    mean_x, mean_y = Fraction(w @ x, total * x_unit), Fraction(w @ y, total * y_unit)
    var_x = Fraction((w * x) @ x, total * x_unit**2) - mean_x**2
    var_y = Fraction((w * y) @ y, total * y_unit**2) - mean_y**2
    cov = Fraction((w * x) @ y, total * x_unit * y_unit) - mean_x * mean_y
    slope, unexplained = cov / var_x, var_y - cov**2 / var_x
    return SimpleNamespace(
        slope=slope,
        intercept=mean_y - slope * mean_x,
        slope_se=square_root(unexplained / (m - 2) / var_x),
        intercept_se=square_root(unexplained / (m - 2) * (1 + mean_x**2 / var_x)),
        residual_sd=square_root(unexplained * Fraction(total, w_unit) / (m - 2)),
        root_weight=square_root(Fraction(total, w_unit * m)),
        mean_x=mean_x,
        mean_y=mean_y,
        sd_x=square_root(var_x),
        sd_y=square_root(var_y),
    )


def textbook_path(x, y, learning_rate, steps, start=(0.0, 0.0)):
    """Sum over every example, then update both parameters at once."""
    theta0, theta1 = start
    path = [(theta0, theta1)]
    for _ in range(steps):
        errors = [theta0 + theta1 * xi - yi for xi, yi in zip(x, y, strict=True)]
        gradient0 = math.fsum(errors) / len(x)
        gradient1 = math.fsum(error * xi for error, xi in zip(errors, x, strict=True)) / len(x)
        theta0, theta1 = theta0 - learning_rate * gradient0, theta1 - learning_rate * gradient1
        path.append((theta0, theta1))
    return np.array(path)
