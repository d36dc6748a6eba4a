"""`descend`: learning the line by batch gradient descent."""

import math
from collections.abc import Sequence
from typing import Any, Literal, Unpack, overload

import numpy as np

from fitline.api.dataset import Dataset, ReadingOptions, gather
from fitline.api.descend.runs import Run, Runs
from fitline.api.options import as_list, as_theta, fixed_point, is_many, positive, whole_number
from fitline.exceptions import OptionError
from fitline.learn.descent import DEFAULT_LEARNING_RATE, learn, random_start
from fitline.moments.exact_moments import Centred
from fitline.moments.scaling import Scaling
from fitline.text import quoted

STEP_LIMIT = 10_000_000  # of all runs together, since every step is kept
Start = Sequence[float] | float | Literal["random"]


class _DescendOptions(ReadingOptions, total=False):
    data: Any
    steps: int | None
    seed: int | None
    scale: bool | None
    through: Any


@overload
def descend(
    x: Any = None,
    y: Any = None,
    *,
    learning_rate: float | None = None,
    start: Start = (0, 0),
    **options: Unpack[_DescendOptions],
) -> Run: ...
@overload
def descend(
    x: Any = None,
    y: Any = None,
    *,
    learning_rate: Sequence[float] | float | None = None,
    start: Sequence[Start] | Start = (0, 0),
    **options: Unpack[_DescendOptions],
) -> Runs: ...
def descend(
    x: Any = None,
    y: Any = None,
    *,
    data: Any = None,
    learning_rate: Any = None,
    steps: int | None = None,
    start: Any = (0, 0),
    seed: int | None = None,
    scale: bool | None = None,
    through: Any = None,
    **reading: Unpack[ReadingOptions],
) -> Run | Runs:
    """Learn h(x) = θ0 + θ1·x by repeating θj := θj − α·∂J/∂θj, for both parameters at once.

    x, y, data      As for `fit`.
    learning_rate   α, on the data as given. Without it, x is scaled and α is 0.5, which always converges.
    steps           Take exactly this many. Without it, go on while the run gets closer, up to a million.
    start           (θ0, θ1) in the data's own units, or "random", which `seed` makes repeatable.
    scale           Work on (x − mean)/SD even with a learning rate. θ is reported in the data's units.
    through         A point (x, y) that the line must pass through, which leaves the slope alone to learn.

    A list of learning rates or of starts gives Runs: one run for each pairing, to compare.
    """
    rates = [DEFAULT_LEARNING_RATE] if learning_rate is None else as_list(learning_rate)
    if not rates:
        raise OptionError("learning_rate is an empty list. Give at least one value.")
    rates = [positive(rate, "The learning rate") for rate in rates]
    several_starts = is_many(start) and any(is_many(each) or isinstance(each, str) for each in start)
    starts = list(start) if several_starts else [start]
    if steps is not None:
        steps = whole_number(steps, "steps", STEP_LIMIT // (len(rates) * len(starts)))
    if learning_rate is None and scale is False:
        raise OptionError(
            "No one learning rate suits all unscaled data, so scale=False needs a learning_rate."
        )
    if seed is not None and not any(isinstance(each, str) for each in starts):
        raise OptionError("A seed only matters to a random start. Add --start random, or leave the seed out.")
    seed = None if seed is None else whole_number(seed, "seed")

    dataset = gather(x, y, data, reading)
    point = fixed_point(through, dataset.summary.variables)
    c = dataset.summary.moments.exactly().centred(point)
    dataset.require_line(c.problem, c.pinned)
    scaled = bool(scale) or learning_rate is None
    thetas = _thetas(starts, c, seed, scaled=scaled)
    runs = [_run(dataset, c, point, theta, rate, steps, scaled) for rate in rates for theta in thetas]
    return Runs(runs) if several_starts or is_many(learning_rate) else runs[0]


def _run(
    dataset: Dataset,
    c: Centred,
    through: tuple[float, float] | None,
    start: tuple[float, float],
    learning_rate: float,
    steps: int | None,
    scaled: bool,
) -> Run:
    descent = learn(c, start, learning_rate, steps, scaled=scaled, x_unit=dataset.summary.variables.x.unit)
    return Run.of(descent, dataset, c, through)


def _thetas(starts: list[Any], c: Centred, seed: int | None, *, scaled: bool) -> list[tuple[float, float]]:
    generator = np.random.default_rng(seed) if any(isinstance(start, str) for start in starts) else None
    thetas = []
    for start in starts:
        if isinstance(start, str) and start != "random":
            raise OptionError(f'start must be two numbers or "random", but it is {quoted(start)}.')
        theta = as_theta(
            random_start(c, generator) if generator and isinstance(start, str) else start, "start", c
        )
        if not all(map(math.isfinite, Scaling.of(c, scaled=scaled).working(*theta))):
            raise OptionError(
                f"The start {theta} is too far from these data to compute with. Choose a nearer one."
            )
        thetas.append(theta)
    return thetas
