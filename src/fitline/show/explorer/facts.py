"""All that the page is told: the bowl with and without feature scaling, and the points to draw."""

import math

from fitline.core.cost import Bowl
from fitline.core.descent import ROUNDING
from fitline.core.errors import OptionError
from fitline.core.exact import root
from fitline.core.learning import CONVERGED, Scaling
from fitline.core.moments import Centred
from fitline.core.sample import Points
from fitline.core.variables import Variables
from fitline.show.numbers import counting


def facts(
    c: Centred,
    variables: Variables,
    points: Points | None,
    start: tuple[float, float],
    learning_rate: float | None,
    *,
    scaled: bool,
) -> dict[str, object]:
    raw, standard = _landscape(c, start, scaled=False), _landscape(c, start, scaled=True)
    if standard is None:
        raise OptionError(
            f"The line that starts at {start[0]:g}, {start[1]:g} is too far from these data to draw. "
            "Start nearer to them."
        )
    if raw is None and not scaled:  # only the scaled bowl can be shown, and the rate was not meant for it
        scaled, learning_rate = True, None
    return {
        "xName": counting(variables.x_name, None if variables.dated else variables.x_unit),
        "yName": counting(variables.y_name, variables.y_unit),
        "dated": variables.dated,
        "rows": c.rows,
        "meanX": float(Scaling.of(c, scaled=True).x_origin),
        "sdX": c.sd_x,
        "x": [] if points is None else points.x.tolist(),
        "y": [] if points is None else points.y.tolist(),
        "bowls": {"raw": raw, "scaled": standard},
        "opening": {"units": "scaled" if scaled else "raw", "rate": learning_rate},
        "converged": CONVERGED,
        "rounding": ROUNDING,
    }


def _landscape(c: Centred, start: tuple[float, float], *, scaled: bool) -> dict[str, object] | None:
    """A bowl and the start on it; None if floats cannot hold them."""
    bowl = Bowl.of(c, scaled=scaled)
    theta = Scaling.of(c, scaled=scaled).working(*start).tolist()
    flattest, steepest = bowl.curvatures
    numbers = {
        "meanX": bowl.mean_x,
        "meanY": bowl.mean_y,
        "varX": bowl.var_x,
        "cov": bowl.cov,
        "sdX": bowl.sd_x,
        "sdY": bowl.sd_y,
        "rise": bowl.rise,
        "leastError": root(*c.unexplained),  # √(2J) at the bottom, which is a float even where J is not
        "flattest": flattest,
        "steepest": steepest,
        "limit": bowl.max_learning_rate,
        "fastest": bowl.fastest_learning_rate,
    }
    best_slope = bowl.rise / bowl.sd_x
    derived = best_slope * bowl.mean_x, bowl.sd_y / bowl.sd_x, *bowl.gaps(*theta)
    if not all(map(math.isfinite, [*numbers.values(), *theta, *derived])):
        return None
    return {**numbers, "start": theta}
