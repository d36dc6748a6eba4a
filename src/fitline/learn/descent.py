"""Learning a line: the loop of step.py, on the gradient of bowl.py, until there is no point in going on."""

import math
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fitline.learn import judge
from fitline.learn.bowl import Bowl
from fitline.learn.judge import Outcome
from fitline.learn.step import loop, step
from fitline.moments.exact_moments import Centred
from fitline.moments.line import Line
from fitline.moments.scaling import Scaling
from fitline.moments.source import Array
from fitline.moments.values import Unit

DEFAULT_LEARNING_RATE = 0.5  # on scaled x, each step halves the distance
MOST_STEPS = 1_000_000  # for a run that is not told how many to take
_PLAINLY_DIVERGED = 1e6  # times the distance at the start
_STEPS_TO_SHOW_DIVERGENCE = 10_000  # just above the limit, the distance grows very slowly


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
    as_asked: bool  # it took the number of steps that it was told to

    @property
    def steps(self) -> int:
        return len(self.path) - 1

    @property
    def fastest_learning_rate(self) -> float:
        return judge.fastest_rate(self.bowl, self.working_path[0])

    def steps_needed(self) -> float:
        """Further steps until it converges; infinite if it never does."""
        return judge.steps_to_reach(self.bowl, self.tolerance, self.working_path[-1], self.learning_rate)

    def steps_from_start(self, learning_rate: float) -> float:
        """The steps in which a new run at this rate converges."""
        return judge.steps_to_reach(self.bowl, self.tolerance, self.working_path[0], learning_rate)


def learn(
    data: Centred,
    start: tuple[float, float],
    learning_rate: float,
    steps: int | None,
    *,
    scaled: bool,
    x_unit: Unit = None,
) -> Descent:
    bowl, scaling = Bowl.of(data, scaled=scaled), Scaling.of(data, scaled=scaled)
    theta = scaling.working(*start)
    if data.pinned:
        theta[0] = 0.0
    with np.errstate(over="ignore", invalid="ignore"):  # a diverging run may outgrow floats
        working = _path(bowl, theta, learning_rate, steps)
        outcome = judge.outcome(bowl, working, learning_rate)
        path, last = scaling.in_data_units(working), scaling.line(working[-1], data.mean_x, x_unit)
        path[-1], path[0] = (last.intercept, last.slope), (path[0, 0] if data.pinned else start[0], start[1])
        return Descent(
            outcome=outcome,
            learning_rate=learning_rate,
            path=path,
            costs=bowl.cost(*working.T),
            last=last,
            best=data.best_line(x_unit),
            scaled=scaled,
            scaling=scaling,
            bowl=bowl,
            working_path=working,
            distance=float(bowl.distance(*working[-1])),
            tolerance=judge.tolerance(bowl, theta),
            stalled=outcome == "unfinished" and len(path) <= (MOST_STEPS if steps is None else steps),
            as_asked=len(path) - 1 == steps,
        )


def random_start(data: Centred, generator: np.random.Generator) -> tuple[float, float]:
    """A line that is wrong on the scale of these data, whatever their units."""
    height, rise = (2 * (data.sd_y or 1.0) * generator.standard_normal(2)).tolist()
    slope = rise / data.sd_x
    return data.mean_y + (0 if data.pinned else height) - slope * data.mean_x, slope


def _path(bowl: Bowl, start: Array, learning_rate: float, steps: int | None) -> Array:
    """So many steps; or, with no number given, as many as bring it closer."""
    if judge.diverges(bowl, start, learning_rate):
        # Stop once that is plain. The first step is kept however far it goes, if floats can hold its cost.
        leap = step(start, bowl.gradient(start), learning_rate)
        first = float(bowl.distance(*leap)) if np.isfinite(bowl.cost(*leap)) else 0.0
        bound = max(_PLAINLY_DIVERGED * float(bowl.distance(*start)), first)
        return _walk(bowl, start, learning_rate, _STEPS_TO_SHOW_DIVERGENCE if steps is None else steps, bound)
    # At too large a rate, even a start at the bottom is thrown out in the end, by rounding.
    bound = judge.tolerance(bowl, start) if learning_rate >= bowl.max_learning_rate else math.inf
    most = MOST_STEPS if steps is None else steps
    return _walk(bowl, start, learning_rate, most, bound, while_closer=steps is None)


def _walk(
    bowl: Bowl, start: Array, learning_rate: float, steps: int, bound: float, *, while_closer: bool = False
) -> Array:
    """The path, for as long as it stays within `bound` of the best line, judged in batches for speed."""
    thetas = loop(start, bowl.gradient, learning_rate)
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
