"""A descent whose steps read the examples: a few at a time, or under another loss, or both."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, repeat

import numpy as np

from fitline.learn import judge
from fitline.learn.batches import batches, safe_rate
from fitline.learn.descent import DEFAULT_LEARNING_RATE, Descent, first_theta
from fitline.learn.examples import Examples
from fitline.learn.losses import SQUARED
from fitline.learn.step import loop
from fitline.learn.stopping import PLAINLY_DIVERGED
from fitline.moments.line import Line
from fitline.moments.source import Array

HOVERING_STEPS = 2_000  # for a run that will never settle, and is not told how many to take
_FAR_OUT = 10  # times as far as it began


def learn_by_examples(
    examples: Examples,
    start: tuple[float, float],
    learning_rate: float,
    steps: int,
    *,
    scaled: bool,
    batch_size: int | None,
    seed: int,
    until_converged: bool,
) -> Descent:
    data, loss, bowl = examples.data, examples.loss, examples.bowl(scaled=scaled)
    x, y = examples.working(scaled=scaled)
    hands: Iterator[Array | slice] = batches(len(x), batch_size, seed) if batch_size else repeat(slice(None))

    def gradient(theta: Array) -> Array:
        hand = next(hands)
        slopes = loss.gradient(theta, x[hand], y[hand])
        return np.array([0, slopes[1]]) if data.pinned else slopes

    with np.errstate(over="ignore", invalid="ignore"):
        first = first_theta(data, start, scaled=scaled)
        near = judge.tolerance(bowl, first)
        far = float(bowl.distance(*first)) + max(bowl.sd_y, near)
        thetas, blown_up, before = [first], False, math.inf
        for theta in islice(loop(first, gradient, learning_rate), 1, steps + 1):
            distance = math.hypot(*bowl.gaps(*theta.tolist()))
            if blown_up := not (distance <= PLAINLY_DIVERGED * far and math.isfinite(distance)):
                break
            thetas.append(theta)
            if until_converged and before <= distance <= near:  # it has arrived, and gets no closer
                break
            before = distance
        path = np.array(thetas)
        run = Descent.of(data, bowl, examples.best, start, path, learning_rate, scaled=scaled)
        hover = judge.hover(bowl, path, by_chance=bool(batch_size))
        distances = np.hypot(*bowl.gaps(*path.T))

    safe = safe_rate(x, batch_size, pinned=data.pinned) if batch_size else math.inf
    overshoots = loss.smooth and learning_rate > 2 * safe  # on the steepest batch, by more than it corrects
    thrown = overshoots and (run.leapt or (hover or 0) > distances[0])
    # Where such a run happens to stop is chance, so it is judged by the furthest that it went.
    furthest = distances.max() if overshoots and run.distance > near else run.distance
    far_out = max(furthest, hover or 0) > _FAR_OUT * far
    too_fast = learning_rate >= bowl.max_learning_rate
    outcome: judge.Outcome = "unfinished"
    if blown_up or (loss is SQUARED and (run.outcome == "diverged" or far_out)):
        outcome = "diverged"
    elif run.distance <= near or (not loss.smooth and run.costs[-1] <= bowl.least_cost * (1 + 1e-14)):
        outcome = "converged"  # where J has corners, many lines may share the least cost
    elif hover is not None and (batch_size or not loss.smooth or too_fast):
        outcome = "hovering"
    return replace(
        run,
        outcome=outcome,
        loss=loss,
        batch_size=batch_size,
        seed=seed if batch_size else None,
        hover=hover if outcome == "hovering" else None,
        safe_rate=safe if batch_size and (thrown or outcome == "diverged") else None,
    )


def usual_rate(examples: Examples, starts: list[tuple[float, float]], batch_size: int | None) -> float:
    """The default learning rate on scaled x, rounded to one digit."""
    rate = DEFAULT_LEARNING_RATE
    if not examples.loss.smooth:  # a step moves the line by up to α/2, so α is in the units of y
        furthest = max(float(np.abs(examples.errors(Line(*start))).mean()) for start in starts)
        rate = furthest / 10 or rate
    elif batch_size:
        rate = min(rate, safe_rate(examples.working(scaled=True)[0], batch_size, pinned=examples.data.pinned))
    return float(f"{rate:.1g}")
