"""All that the page is told: the bowls, with and without feature scaling and θ0, and the points to draw."""

import math

from fitline.exceptions import OptionError
from fitline.learn.bowl import Bowl
from fitline.learn.judge import CONVERGED
from fitline.moments.exact import ROUNDING
from fitline.moments.exact_moments import Centred
from fitline.moments.scaling import Scaling
from fitline.show.numbers import counting, time_unit
from fitline.stats.rows import Points
from fitline.stats.variables import Axis, Variables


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
    slope = _landscape(c.through_origin(), (0.0, start[1]), scaled=False)
    if standard is None:
        raise OptionError(
            f"The line that starts at {start[0]:g}, {start[1]:g} is too far from these data to draw. "
            "Start nearer to them."
        )
    if raw is None and not scaled:  # only the scaled bowl can be shown, and the rate was not meant for it
        scaled, learning_rate = True, None
    return {
        "xName": counting(variables.x.name, None if variables.x.dated else variables.x.unit),
        "yName": counting(variables.y.name, variables.y.unit),
        "time": _time(c, points) if variables.x.dated else None,
        "rows": c.rows,
        "meanX": float(Scaling.of(c, scaled=True).x_origin),
        "sdX": c.sd_x,
        "x": [] if points is None else points.x.tolist(),
        "y": [] if points is None else points.y.tolist(),
        "bowls": {"raw": raw, "scaled": standard, "slope": slope},
        "opening": {"units": "scaled" if scaled else "raw", "rate": learning_rate},
        "converged": CONVERGED,
        "rounding": ROUNDING,
    }


def _time(c: Centred, points: Points | None) -> dict[str, object]:
    """The moment that the line's equation counts from, and the unit that it counts in."""
    days = [c.mean_x - c.sd_x, c.mean_x + c.sd_x] if points is None else points.x.tolist()
    unit = time_unit(Axis("x", "day"), (min(days), max(days)))
    return {"first": min(days), "unit": unit.name, "days": unit.length}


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
        "leastError": c.scatter,  # √(2J) at the bottom, which is a float even where J is not
        "flattest": flattest,
        "steepest": steepest,
        "limit": bowl.max_learning_rate,
    }
    best_slope = bowl.rise / bowl.sd_x
    derived = best_slope * bowl.mean_x, bowl.sd_y / bowl.sd_x, *bowl.gaps(*theta)
    if not all(map(math.isfinite, [*numbers.values(), *theta, *derived])):
        return None
    return {**numbers, "start": theta}
