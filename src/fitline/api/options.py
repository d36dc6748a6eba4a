"""Checking the options that users give."""

import math
import numbers
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np

from fitline.exceptions import OptionError
from fitline.moments.exact import rounded
from fitline.moments.exact_moments import Centred, Point
from fitline.moments.values import as_inputs, offsets
from fitline.stats.variables import Variables
from fitline.text import quoted

T = TypeVar("T")


def one_of(value: T, name: str, choices: Iterable[object]) -> T:
    if not isinstance(value, str | None) or value not in choices:
        listed = " or ".join(str(choice) for choice in choices if choice is not None)
        raise OptionError(f"{name} must be {listed}, but it is {quoted(value)}.")
    return value


def finite(value: Any, name: str) -> float:
    """Require a finite number. An integer stays an integer, and so keeps its digits."""
    if isinstance(value, numbers.Integral) and math.isfinite(rounded(int(value))):
        return int(value)
    if isinstance(value, numbers.Real) and not isinstance(value, int) and math.isfinite(value):
        return float(value)
    raise OptionError(f"{name} must be a finite number, but it is {quoted(value)}.")


def positive(value: Any, name: str) -> float:
    if finite(value, name) <= 0:
        raise OptionError(f"{name} must be above 0, but it is {value}.")
    return float(value)


def whole_number(value: Any, name: str, most: float = math.inf) -> int:
    if finite(value, name) != int(value) or not 0 <= value <= most:
        allowed = "0 or more" if most == math.inf else f"from 0 to {most:,}"
        raise OptionError(f"{name} must be a whole number, {allowed}, but it is {value}.")
    return int(value)


def confidence_level(value: Any) -> float:
    if not 0 < finite(value, "level") < 1:
        raise OptionError(f"level must lie between 0 and 1, such as 0.95 for 95%, but it is {value}.")
    return float(value)


def is_many(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim > 0)


def as_list(value: Any) -> list[Any]:
    return list(value) if is_many(value) else [value]


def fixed_point(through: Any, variables: Variables) -> tuple[float, float] | None:
    """The point in the data's own units, with a date in days."""
    if through is None:
        return None
    if not is_many(through) or len(through) != 2:
        raise OptionError(f"through must be a point (x, y), such as (0, 0), but it is {quoted(through)}.")
    x, y = (
        float(offsets(as_inputs(value, unit, name)[0])[0]) if unit else value
        for value, unit, name in zip(through, (variables.x.unit, variables.y.unit), "xy", strict=True)
    )
    point = finite(x, "The x of the fixed point"), finite(y, "The y of the fixed point")
    for value, log, name in zip(point, (variables.x.log, variables.y.log), "xy", strict=True):
        if log and value <= 0:
            raise OptionError(f"The fixed point's {name} is {value}, but a logarithm needs a value above 0.")
    return point


def straightened(point: tuple[float, float] | None, variables: Variables) -> Point | None:
    """The point on the scale of the fit: in logarithms, if those were taken."""
    if point is None:
        return None
    x, y = point
    return math.log(x) if variables.x.log else x, math.log(y) if variables.y.log else y


def as_theta(given: Any, name: str, c: Centred) -> tuple[float, float]:
    """(θ0, θ1). Through a fixed point θ1 alone will do, since it decides θ0."""
    values = [finite(value, name) for value in as_list(given)]
    if len(values) != 2 and not (c.pinned and len(values) == 1):
        raise OptionError(f"{name} must be two numbers, θ0 and θ1, but has {len(values)}.")
    if not c.pinned:
        return values[0], values[1]
    intercept = c.mean_y - values[-1] * c.mean_x
    if len(values) == 2 and values[0] and not math.isclose(values[0], intercept):
        raise OptionError(
            f"{name} has θ0 = {values[0]}, but that line misses the fixed point. Give the slope alone."
        )
    return intercept, values[-1]
