"""`minimize`: the same descent, on any differentiable function."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fitline.api.descend import STEP_LIMIT
from fitline.api.options import as_list, finite, is_many, positive, whole_number
from fitline.api.result import Lettering, Result, Several, look
from fitline.exceptions import OptionError
from fitline.learn.search import Search, search
from fitline.moments.source import Array
from fitline.show.descent_report import search_report
from fitline.show.document import Document, document, paragraph
from fitline.text import Audience, counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Function = Callable[[Array], float]


class _Searches(Result):
    def __init__(self, f: Function, searches: Sequence[Search]) -> None:
        self._f, self._searches = f, searches

    def _document(self, audience: Audience) -> Document:
        return document(paragraph(*map(search_report, self._searches), indent="  "))

    def plot(
        self, panel: str | None = None, *, ax: "Axes | None" = None, **labels: Unpack[Lettering]
    ) -> "Figure":
        """Draw f with each path. Panels: "path" (one or two parameters), "surface" (two), "cost" (any)."""
        from fitline.show.figures.search import search_figure

        return search_figure(self._f, self._searches, look(labels), panel, ax)

    def _headline(self) -> str:
        return ", ".join(
            f"{each.outcome} after {counted(len(each.path) - 1, 'step')}" for each in self._searches
        )

    @property
    def _drawable(self) -> bool:
        return bool(self._searches[0].path.shape[1] <= 2)


class Minimization(_Searches):
    """One descent of `minimize`. `theta` and `cost` are where it ended, or None if it diverged.

    Examples
    --------
    >>> found = fitline.minimize(lambda t: t**2, lambda t: 2 * t, start=8, learning_rate=0.25, steps=3)
    >>> found.path.ravel(), found.cost
    (array([8., 4., 2., 1.]), 1.0)
    """

    def __init__(self, f: Function, found: Search) -> None:
        super().__init__(f, [found])
        self.outcome, self.path, self.costs = found.outcome, found.path, found.costs
        self.steps, self.learning_rate = len(found.path) - 1, found.learning_rate
        self.theta: Array | None = None if found.outcome == "diverged" else found.path[-1]
        self.cost = None if found.outcome == "diverged" else float(found.costs[-1])

    def to_dict(self) -> dict[str, Any]:
        theta = None if self.theta is None else self.theta.tolist()
        return self._attributes("outcome steps learning_rate cost") | {"theta": theta}


class Minimizations(_Searches, Several[Minimization]):
    """A sequence of `Minimization`, one for each start.

    Examples
    --------
    >>> both = fitline.minimize(np.cos, lambda t: -np.sin(t), start=[[-1], [1]], learning_rate=0.5)
    >>> [each.theta.round(2) for each in both]
    [array([-3.14]), array([3.14])]
    """

    def __init__(self, f: Function, searches: Sequence[Search]) -> None:
        super().__init__(f, searches)
        self.runs = [Minimization(f, found) for found in searches]


def minimize(
    f: Callable[[Array], Any],
    gradient: Callable[[Array], Any],
    start: Any,
    learning_rate: float,
    *,
    steps: int | None = None,
    tolerance: float = 1e-8,
) -> Any:
    """Find a local minimum of f by repeating θ := θ − learning_rate·gradient(θ).

    Parameters
    ----------
    f, gradient : callable
        Functions of θ, which is an array.
    start : float, array_like or list of them
        The first θ. One gives a `Minimization`; several, such as [[-2], [2]], give `Minimizations`.
    learning_rate : float
    steps : int, optional
        Take exactly this many.
    tolerance : float
        It has converged when the gradient's length is below this, and below this share of its first
        length, unless the gradient does not match f.

    Examples
    --------
    >>> fitline.minimize(lambda t: (t - 3) ** 2, lambda t: 2 * (t - 3), start=0, learning_rate=0.1).theta
    array([3.])
    """
    learning_rate, tolerance = positive(learning_rate, "The learning rate"), positive(tolerance, "tolerance")
    steps = None if steps is None else whole_number(steps, "steps", STEP_LIMIT)
    several = is_many(start) and len(start) > 0 and all(map(is_many, start))
    shape = _shape_of_one_start(f, gradient, start) if several else None
    if shape:
        start, several = np.ravel(start), False
    thetas = [
        np.array([finite(value, "start") for value in as_list(each)], float)
        for each in (start if several else [start])
    ]
    if len({len(theta) for theta in thetas}) > 1 or not len(thetas[0]):
        raise OptionError("Every start must have the same number of parameters, and at least one.")

    # Each call gets a copy, so that a function that changes its argument cannot change the path.
    def value(theta: Array) -> float:
        return float(_numbers(f(theta.reshape(shape or -1).copy()), 1, "f")[0])

    def slope(theta: Array) -> Array:
        return _numbers(gradient(theta.reshape(shape or -1).copy()), len(theta), "gradient")

    for theta in thetas:
        with np.errstate(all="ignore"):
            if not math.isfinite(value(theta) + math.hypot(*slope(theta))):
                raise OptionError(
                    f"f or its gradient is not finite at {theta.tolist()}. Choose another start."
                )
    searches = [search(value, slope, theta, learning_rate, steps, tolerance) for theta in thetas]
    return Minimizations(value, searches) if several else Minimization(value, searches[0])


def _shape_of_one_start(f: Function, gradient: Callable[[Array], Any], start: Any) -> tuple[int, ...] | None:
    """Tell one θ written as a column from several starts, by the shape that the functions accept."""

    def takes(theta: Array) -> bool:
        try:
            with np.errstate(all="ignore"):
                return np.size(f(theta.copy())) == 1 and np.size(gradient(theta.copy())) == theta.size
        except (IndexError, TypeError, ValueError):
            return False

    if len(start) < 2 or any(len(each) != 1 for each in start):
        return None
    column = np.array([[finite(each[0], "start")] for each in start], float)
    if takes(column[0]):
        return None
    return next((theta.shape for theta in (column, column.ravel()) if takes(theta)), None)


def _numbers(returned: Any, count: int, name: str) -> Array:
    values = np.array(returned, float).reshape(-1)
    if len(values) != count:
        raise OptionError(f"{name} must return {counted(count, 'number')}, but it returned {len(values)}.")
    return values
