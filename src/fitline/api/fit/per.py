"""`per`: the unit of time that reports and figures speak in."""

import numpy as np

from fitline.exceptions import OptionError
from fitline.moments.source import Array
from fitline.stats.seasons import YEARS
from fitline.stats.variables import Variables
from fitline.text import number, quoted


def spoken_per(per: str | None, variables: Variables, x_range: tuple[Array, Array]) -> Variables:
    """The variables with that unit, if x is a time. `x_range` has the ends of each line."""
    if per is None:
        return variables
    x = variables.x
    if x.log:
        raise OptionError(f"With the logarithm of x, the slope is no rate per {per}. Leave out per, or log.")
    least, most = np.min(x_range[0], initial=np.inf), np.max(x_range[1], initial=-np.inf)
    if x.unit is None and (least < YEARS[0] or most > YEARS[1]):
        raise OptionError(
            f"A slope per {per} needs x to be dates, durations, or years from {YEARS[0]} to {YEARS[1]}, but "
            f"{quoted(x.name)} holds numbers from {number(least)} to {number(most)}, whose unit is unknown. "
            "Leave out per: the slope is then per unit of x."
        )
    return variables._replace(x=x._replace(per=per))
