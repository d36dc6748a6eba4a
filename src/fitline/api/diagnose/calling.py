"""The ways in which a student's function may expect to be called."""

import inspect
import re
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from fitline.exceptions import OptionError
from fitline.moments.source import Array
from fitline.text import quoted

_THETA = re.compile(r"theta|θ|th$|t$|w$|weight|param|beta|coef", re.I)
_INTERCEPT = re.compile(r"(b|c|bias|intercept|.*0)$", re.I)
_SHAPES = {"flat": (-1,), "a column": (-1, 1), "a row": (1, -1)}


class Given(NamedTuple):
    """The data as floats, and what the student passed, whose shapes say how their code is called."""

    x: Array
    y: Array
    own_y: Any
    own_start: Any


class Call(NamedTuple):
    arguments: Callable[[Array], list[Any]]  # fresh each time, since the function may change them
    shapes: str = ""
    own: bool = True  # no array has another shape than the student gave it
    slope_first: bool = False


def calls(function: Any, name: str, given: Given) -> Iterator[Call]:
    """The likeliest first."""
    if not callable(function):
        raise OptionError(
            f"{name} must be your function itself, without brackets, but it is {quoted(function)}."
        )
    parameters = inspect.signature(function).parameters.values()
    placed = [each for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    names = [each.name for each in placed if each.default is each.empty]
    if [name.lower() for name in names] == ["x", "y"]:  # θ has a default
        names = [each.name for each in placed[:4]]
    if len(names) > 4 or not parameters:
        raise OptionError(
            f"{name} must take (theta), (X, y, theta) or (x, y, w, b), but takes ({', '.join(names)})."
        )
    return _with_two_numbers(names, given) if len(names) in (2, 4) else _with_an_array(names, given)


def _with_two_numbers(names: list[str], given: Given) -> Iterator[Call]:
    data_last = len(names) == 4 and names[3].lower().startswith("y")
    pair = names[:2] if data_last else names[-2:]
    first, second = (bool(_INTERCEPT.match(name)) for name in pair)
    orders = [True, False] if first == second or pair == ["a", "b"] else [second]
    for slope_first, shape in product(orders, ["flat", "a column"] if len(names) == 4 else ["flat"]):

        def arguments(theta: Array, slope_first: bool = slope_first, shape: str = shape) -> list[Any]:
            numbers = list(theta[::-1] if slope_first else theta)
            data = [_shaped(column, shape) for column in given[: len(names) - 2]]
            return numbers + data if data_last else data + numbers

        yield Call(arguments, f"x and y {shape}", _is_own(given.own_y, shape), slope_first)
    if len(names) == 4 and hasattr(given.own_y, "iloc") and not data_last:
        import pandas as pd

        x, y, slope_first = pd.Series(given.x), pd.Series(given.y), orders[0]
        yield Call(
            lambda theta: [x.copy(), y.copy(), *theta[:: -1 if slope_first else 1]], slope_first=slope_first
        )


def _with_an_array(names: list[str], given: Given) -> Iterator[Call]:
    if len(names) < 3:
        for shape in _SHAPES:

            def alone(theta: Array, shape: str = shape) -> list[Any]:
                return [_shaped(theta, shape)]

            yield Call(alone, f"θ {shape}", _is_own(given.own_start, shape))
        return
    place = next((place for place, name in enumerate(names) if _THETA.match(name)), 2)
    design = np.column_stack([np.ones_like(given.x), given.x])
    shapes = [
        ("flat", "flat"),
        ("a column", "a column"),
        ("flat", "a column"),
        ("a column", "flat"),
        ("a column", "a row"),
    ]
    kinds: list[Callable[[Array], Any]] = [np.array, lambda array: array.copy().view(np.matrix)]
    if hasattr(given.own_y, "iloc"):
        import pandas as pd

        kinds.append(lambda array: (pd.Series if array.ndim == 1 else pd.DataFrame)(array.copy()))
    for kind, ones, (y_shape, shape) in product(kinds, (True, False), shapes):

        def arguments(theta: Array, form: tuple[Any, ...] = (kind, ones, y_shape, shape)) -> list[Any]:
            kind, ones, y_shape, shape = form
            data = [kind(design if ones else _shaped(given.x, y_shape)), kind(_shaped(given.y, y_shape))]
            return [*data[:place], _shaped(theta, shape), *data[place:]]

        own = _is_own(given.own_y, y_shape) and _is_own(given.own_start, shape)
        yield Call(arguments, f"y {y_shape} and θ {shape}", own)


def _shaped(array: Array, shape: str) -> Array:
    return array.reshape(_SHAPES[shape]).copy()


def _is_own(array: Any, shape: str) -> bool:
    if not isinstance(array, np.ndarray):
        return True
    return shape == ("flat" if array.ndim == 1 else "a column" if array.shape[1] == 1 else "a row")
