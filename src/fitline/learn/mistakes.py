"""The usual mistakes, each as the wrong code itself. Compare with cost.py and step.py."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from fitline.learn.cost import cost, gradient
from fitline.learn.hypothesis import h
from fitline.moments.source import Array

Mistake = Literal[
    "not_simultaneous",
    "sum_not_mean",
    "factor_of_two",
    "wrong_sign",
    "missing_x",
    "broadcast",
    "integer_theta",
    "not_accumulated",
    "early_return",
    "divided_in_loop",
    "not_reset",
    "stale_gradient",
    "skipped_row",
    "extra_x",
    "square_of_sum",
    "not_squared",
    "not_callable",
    "swapped_parameters",
    "swapped_columns",
    "scaled_theta",
    "step_count",
    "never_moved",
    "too_few_digits",
    "unknown",
]
Formula = Callable[[Array, Array, Array], Any]  # of θ, x and y
Update = Callable[[Array, Array, Array, float], Array]  # of θ, x, y and α


def theta0_first(theta: Array, x: Array, y: Array, alpha: float) -> Array:
    theta[0] -= alpha * gradient(theta, x, y)[0]
    theta[1] -= alpha * gradient(theta, x, y)[1]  # θ0 has already moved
    return theta


def theta1_first(theta: Array, x: Array, y: Array, alpha: float) -> Array:
    theta[1] -= alpha * gradient(theta, x, y)[1]
    theta[0] -= alpha * gradient(theta, x, y)[0]  # θ1 has already moved
    return theta


def without_x(theta: Array, x: Array, y: Array) -> Array:
    error = h(theta, x) - y
    return np.array([np.mean(error), np.mean(error)])  # the second needs error * x


# A column less a row is an m × m table, of every h less every y. These are its means, without building it.
def table_cost(theta: Array, x: Array, y: Array) -> float:
    return float(np.mean((h(theta, x) - y.mean()) ** 2) + y.var()) / 2


def table_gradient_along_h(theta: Array, x: Array, y: Array) -> Array:
    error = h(theta, x) - y.mean()
    return np.array([np.mean(error), np.mean(error * x)])


def table_gradient_along_y(theta: Array, x: Array, y: Array) -> Array:
    error = h(theta, x).mean() - y
    return np.array([np.mean(error), np.mean(error * x)])


def times(factor: float, formula: Formula) -> Formula:
    return lambda theta, x, y: factor * formula(theta, x, y)


def summed(formula: Formula) -> Formula:
    return lambda theta, x, y: len(x) * formula(theta, x, y)  # never divided by m


WRONG_COSTS: list[tuple[Mistake, Formula]] = [
    ("factor_of_two", times(2, cost)),
    ("factor_of_two", times(1 / 2, cost)),
    ("sum_not_mean", summed(cost)),
    ("sum_not_mean", summed(times(2, cost))),
    ("sum_not_mean", summed(summed(cost))),  # 1/2*m is m/2
    ("wrong_sign", times(-1, cost)),
    ("wrong_sign", lambda theta, x, y: np.mean((h(theta, x) + y) ** 2) / 2),
    ("missing_x", lambda theta, _, y: np.mean((theta[0] + theta[1] - y) ** 2) / 2),
    ("broadcast", table_cost),
    ("broadcast", summed(table_cost)),
]
WRONG_GRADIENTS: list[tuple[Mistake, Formula]] = [
    ("sum_not_mean", summed(gradient)),
    ("sum_not_mean", summed(times(2, gradient))),
    ("factor_of_two", times(2, gradient)),
    ("factor_of_two", times(1 / 2, gradient)),
    ("wrong_sign", times(-1, gradient)),
    ("missing_x", without_x),
    ("broadcast", table_gradient_along_h),
    ("broadcast", table_gradient_along_y),
    ("broadcast", summed(table_gradient_along_h)),
    ("broadcast", summed(table_gradient_along_y)),
]
# X.T @ table / m, which has a column for each row of the data.
WIDE_GRADIENTS: list[Formula] = [
    lambda theta, x, y: np.array([h(theta, x).mean() - y, np.mean(h(theta, x) * x) - x.mean() * y]),
    lambda theta, x, y: np.array([h(theta, x) - y.mean(), h(theta, x) * x.mean() - np.mean(x * y)]),
]


def scalings(x: Array) -> list[tuple[float, float]]:
    """What courses take from x, and what they then divide it by."""
    spread = np.ptp(x)
    return [
        (x.mean(), x.std()),
        (x.mean(), x.std(ddof=1)),
        (x.mean(), spread),
        (x.min(), spread),
        (0, abs(x).max()),
    ]


def misreadings(x: Array, y: Array) -> list[tuple[Mistake, Array, Array]]:
    """Data on which right code gives a θ that is not the line of y on x."""
    found: list[tuple[Mistake, Array, Array]] = [("swapped_columns", y, x)]
    for (x_shift, x_scale), (y_shift, y_scale) in zip(scalings(x), scalings(y), strict=True):
        scaled = (x - x_shift) / x_scale
        found += [("scaled_theta", scaled, y), ("scaled_theta", scaled, (y - y_shift) / (y_scale or 1))]
    return found
