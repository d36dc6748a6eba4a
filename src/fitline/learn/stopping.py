"""When to stop the loop of step.py."""

import math
from itertools import islice

import numpy as np

from fitline.learn import judge
from fitline.learn.bowl import Bowl
from fitline.learn.step import loop, step
from fitline.moments.source import Array

PLAINLY_DIVERGED = 1e6  # times the distance at the start
_STEPS_TO_SHOW_DIVERGENCE = 10_000  # just above the limit, the distance grows very slowly


def path_from(bowl: Bowl, start: Array, learning_rate: float, steps: int | None, most: int) -> Array:
    """So many steps; or, with no number given, as many as bring it closer, up to the most."""
    if judge.diverges(bowl, start, learning_rate):
        # Stop once that is plain. The first step is kept however far it goes, if floats can hold its cost.
        leap = step(start, bowl.gradient(start), learning_rate)
        first = float(bowl.distance(*leap)) if np.isfinite(bowl.cost(*leap)) else 0.0
        bound = max(PLAINLY_DIVERGED * float(bowl.distance(*start)), first)
        return _walk(bowl, start, learning_rate, _STEPS_TO_SHOW_DIVERGENCE if steps is None else steps, bound)
    # At too large a rate, even a start at the bottom is thrown out in the end, by rounding.
    bound = judge.tolerance(bowl, start) if learning_rate >= bowl.max_learning_rate else math.inf
    most = most if steps is None else steps
    return _walk(bowl, start, learning_rate, most, bound, while_closer=steps is None)


def _walk(
    bowl: Bowl, start: Array, learning_rate: float, steps: int, bound: float, *, while_closer: bool = False
) -> Array:
    """The path, for as long as it stays within `bound` of the best line, judged in stretches for speed."""
    thetas = loop(start, bowl.gradient, learning_rate)
    stretches = [next(thetas)[None]]
    taken, closest, closest_step = 0, float(bowl.distance(*start)), 0
    while taken < steps:
        stretch = np.array(list(islice(thetas, min(steps - taken, max(64, min(taken, 8192))))))
        distances = bowl.distance(*stretch.T)
        within = np.isfinite(stretch).all(axis=1) & (distances <= bound)
        kept = len(stretch) if within.all() else int(within.argmin())
        stretches.append(stretch[:kept])
        closer = kept > 0 and distances[:kept].min() < closest
        if closer:
            closest, closest_step = distances[:kept].min(), taken + 1 + int(distances[:kept].argmin())
        taken += kept
        if kept < len(stretch) or (while_closer and not closer):
            break
    path = np.concatenate(stretches)
    return path[: closest_step + 1] if while_closer and taken < steps else path
