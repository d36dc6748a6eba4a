"""Learning a line by descent, and judging the run by its distance from the bottom of the bowl."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

import numpy as np

from fitline.core.cost import Bowl
from fitline.core.descent import MOST_STEPS, ROUNDING, Outcome, descent
from fitline.core.exact import ratio, rounded
from fitline.core.line import Line, best_line
from fitline.core.moments import Centred
from fitline.core.source import Array
from fitline.core.values import Unit

DEFAULT_LEARNING_RATE = 0.5  # on standardised x, each step halves the distance
CONVERGED = 1e-6  # times the SD of y
_PLAINLY_DIVERGED = 1e6  # times the distance at the start
_STEPS_TO_SHOW_DIVERGENCE = 10_000  # just above the limit, the distance grows very slowly


@dataclass(frozen=True)
class Scaling:
    """A descent works on z = (x − x_origin)/x_scale and y − y_origin; this converts its parameters."""

    x_origin: Fraction
    y_origin: Fraction
    x_scale: float

    @classmethod
    def of(cls, c: Centred, *, scaled: bool) -> "Scaling":
        x_origin = Fraction(c.x, c.scale) if scaled or c.pinned else Fraction(0)
        return cls(x_origin, Fraction(c.y if c.pinned else 0, c.scale), c.sd_x if scaled else 1.0)

    def working(self, theta0: float, theta1: float) -> Array:
        height = Fraction(theta0) + Fraction(theta1) * self.x_origin - self.y_origin
        return np.array([rounded(height), theta1 * self.x_scale])

    def in_data_units(self, path: Array) -> Array:
        slopes = path[:, 1] / self.x_scale
        return np.column_stack([path[:, 0] + float(self.y_origin) - slopes * float(self.x_origin), slopes])

    def line(self, theta: Array, near_x: float, x_unit: Unit) -> Line:
        slope = Fraction(theta[1]) / Fraction(self.x_scale)
        at_zero, at_near = (
            rounded(self.y_origin + Fraction(theta[0]) + slope * (Fraction(x) - self.x_origin))
            for x in (0, near_x)
        )
        return Line(at_zero, rounded(slope), (near_x, at_near), x_unit)


@dataclass(frozen=True, eq=False)
class Descent:
    """One run."""

    outcome: Outcome
    learning_rate: float
    path: Array  # (θ0, θ1) in the data's own units, at the start and after each step
    costs: Array
    last: Line  # where the run ended; no line to use if it diverged
    best: Line
    scaled: bool
    scaling: Scaling
    bowl: Bowl  # over the working parameters
    working_path: Array
    distance: float  # from the best line at the end, as an RMS over the data
    tolerance: float  # the distance that counts as converged
    stalled: bool  # rounding swallowed the steps before it converged

    @property
    def steps(self) -> int:
        return len(self.path) - 1

    def steps_needed(self, learning_rate: float | None = None) -> float:
        """Further steps until it converges, at its own rate or another; infinite if it never does."""
        return self.bowl.steps_to_reach(
            self.tolerance, self.working_path[-1], learning_rate or self.learning_rate
        )


def learn(
    c: Centred,
    start: tuple[float, float],
    learning_rate: float,
    steps: int | None,
    *,
    scaled: bool,
    x_unit: Unit = None,
) -> Descent:
    best, bowl, scaling = best_line(c, x_unit), Bowl.of(c, scaled=scaled), Scaling.of(c, scaled=scaled)
    theta = scaling.working(*start)
    if c.pinned:
        theta[0] = 0.0
    with np.errstate(over="ignore", invalid="ignore"):
        first_distance = float(bowl.distance(*theta))
        tolerance = _tolerance(bowl, first_distance)
        unstable = learning_rate >= bowl.max_learning_rate
        diverges = unstable and not first_distance <= tolerance
        if diverges:
            most = _STEPS_TO_SHOW_DIVERGENCE if steps is None else steps
            # The first step is kept however far it goes, if floats can hold its cost.
            _, leap = islice(descent(theta, bowl.gradient, learning_rate), 2)
            shown = float(bowl.distance(*leap)) if np.isfinite(bowl.cost(*leap)) else 0.0
            working = _walk(
                bowl, theta, learning_rate, most, bound=max(_PLAINLY_DIVERGED * first_distance, shown)
            )
        else:
            most, bound = MOST_STEPS if steps is None else steps, tolerance if unstable else math.inf
            working = _walk(bowl, theta, learning_rate, most, bound=bound, while_closer=steps is None)
        path = scaling.in_data_units(working)
        distance = float(bowl.distance(*working[-1]))
        costs = bowl.cost(*working.T)
    last = scaling.line(working[-1], ratio(c.x, c.scale), x_unit)
    path[-1], path[0] = (last.intercept, last.slope), (path[0, 0] if c.pinned else start[0], start[1])
    outcome: Outcome = "diverged" if diverges else "converged" if distance <= tolerance else "unfinished"
    stalled = outcome == "unfinished" and len(path) <= most
    return Descent(
        outcome,
        learning_rate,
        path,
        costs,
        last,
        best,
        scaled,
        scaling,
        bowl,
        working,
        distance,
        tolerance,
        stalled,
    )


def random_start(c: Centred, generator: np.random.Generator) -> tuple[float, float]:
    """A line that is wrong on the scale of these data, whatever their units."""
    height, rise = (2 * (c.sd_y or 1.0) * generator.standard_normal(2)).tolist()
    slope = rise / c.sd_x
    return ratio(c.y, c.scale) + (0 if c.pinned else height) - slope * ratio(c.x, c.scale), slope


def _tolerance(bowl: Bowl, first_distance: float) -> float:
    if not bowl.sd_y:  # a flat y has no spread to measure by
        return 1e-12 * (abs(bowl.mean_y) or first_distance)
    rounding = ROUNDING * abs(bowl.mean_y) + ROUNDING * abs(bowl.rise * (bowl.mean_x / bowl.sd_x))
    return max(CONVERGED * bowl.sd_y, rounding)


def _walk(
    bowl: Bowl, start: Array, learning_rate: float, steps: int, *, bound: float, while_closer: bool = False
) -> Array:
    """The path, for as long as it stays within `bound` of the best line, judged in batches for speed."""
    thetas = descent(start, bowl.gradient, learning_rate)
    batches = [next(thetas)[None]]
    taken, closest, closest_step = 0, float(bowl.distance(*start)), 0
    while taken < steps:
        batch = np.array(list(islice(thetas, min(steps - taken, max(64, min(taken, 8192))))))
        distances = bowl.distance(*batch.T)
        within = np.isfinite(batch).all(axis=1) & (distances <= bound)
        kept = len(batch) if within.all() else int(within.argmin())
        batches.append(batch[:kept])
        closer = kept > 0 and distances[:kept].min() < closest
        if closer:
            closest, closest_step = distances[:kept].min(), taken + 1 + int(distances[:kept].argmin())
        taken += kept
        if kept < len(batch) or (while_closer and not closer):
            break
    path = np.concatenate(batches)
    return path[: closest_step + 1] if while_closer and taken < steps else path
