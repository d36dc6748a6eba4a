"""The slips of a loop over the examples, each as the wrong code itself. See also mistakes.py."""

from collections.abc import Callable, Iterator

import numpy as np

from fitline.learn.cost import gradient
from fitline.learn.hypothesis import h
from fitline.learn.mistakes import Formula, Mistake
from fitline.moments.source import Array

Total = Callable[[Array, int], float]  # of each example's term, and what their sum is divided by


def divided_in_loop(terms: Array, divisor: int) -> float:
    total = 0.0
    for term in terms.tolist():
        total = (total + term) / divisor
    return total


WRONG_TOTALS: list[tuple[Mistake, Total]] = [
    ("not_accumulated", lambda terms, divisor: terms[-1] / divisor),  # total = term, for total += term
    ("early_return", lambda terms, divisor: terms[0] / divisor),
    ("divided_in_loop", divided_in_loop),
    ("skipped_row", lambda terms, divisor: terms[1:].sum() / divisor),
    ("skipped_row", lambda terms, divisor: terms[:-1].sum() / divisor),
]


def slipped_costs() -> Iterator[tuple[Mistake, Formula]]:
    for halved in (2, 1):  # J, and the mean squared error
        for mistake, total in WRONG_TOTALS:
            yield mistake, _cost(total, halved)
        yield "square_of_sum", _cost(lambda errors, divisor: errors.sum() ** 2 / divisor, halved, power=1)
        yield "not_squared", _cost(_right_total, halved, power=1)


def slipped_gradients() -> Iterator[tuple[Mistake, Formula]]:
    for mistake, total in WRONG_TOTALS:
        for totals in ((total, total), (total, _right_total), (_right_total, total)):
            yield mistake, _gradient(*totals)
    yield "extra_x", lambda theta, x, y: gradient(theta, x, y)[[1, 1]]


def never_reset(theta: Array, x: Array, y: Array, alpha: float, steps: int, kept: float) -> Array:
    """The sums are set to 0 before the first step only. `kept` is 1/m if they are divided in place, or 1."""
    total = np.zeros(2)
    for _ in range(steps):
        total = total * kept + gradient(theta, x, y)
        theta = theta - alpha * total
    return theta


def _right_total(terms: Array, divisor: int) -> float:
    return float(terms.sum() / divisor)


def _cost(total: Total, halved: int, power: int = 2) -> Formula:
    return lambda theta, x, y: total((h(theta, x) - y) ** power, halved * len(x))


def _gradient(total0: Total, total1: Total) -> Formula:
    def formula(theta: Array, x: Array, y: Array) -> Array:
        error = h(theta, x) - y
        return np.array([total0(error, len(x)), total1(error * x, len(x))])

    return formula
