"""The unit of a slope, from those of x and y."""

import re

from fitline.stats.variables import Axis, Variables
from fitline.text import printable


def slope_unit(variables: Variables, per: str | None = None) -> str | None:
    """Such as "K per day". None if neither x nor y has a unit or is a logarithm."""
    x, y = variables.x, variables.y
    if not (per or any(axis.unit or axis.stated_unit or axis.log for axis in (x, y))):
        return None
    return f"{_counted_in(y)} per {per or _counted_in(x)}"


def stated_slope_unit(variables: Variables, per: str | None = None) -> str | None:
    """The same, safe to print, but only where the data state a unit."""
    is_stated = variables.x.stated_unit or variables.y.stated_unit
    return printable(slope_unit(variables, per)) if is_stated else None


def _counted_in(axis: Axis) -> str:
    if axis.log:
        return f"ln({axis.name})"
    if unit := axis.stated_unit:  # "K per m/s" could be read in two ways
        return f"({unit})" if re.search(r"[\s/·⋅*.]", unit) else unit
    return axis.unit or axis.name
