"""`descend`: learning the line by gradient descent."""

import math
from collections.abc import Sequence
from typing import Any, Literal, Unpack, overload

import numpy as np

from fitline.api.call import remembered
from fitline.api.dataset import ReadingOptions, gather
from fitline.api.descend.plan import Plan
from fitline.api.descend.runs import Run, Runs
from fitline.api.examples import cost_named, examples_of, is_squared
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
    cost: str | None


@overload
def descend(
    x: Any = None,
    y: Any = None,
    *,
    learning_rate: float | None = None,
    start: Start = (0, 0),
    batch_size: int | None = None,
    **options: Unpack[_DescendOptions],
) -> Run: ...
@overload
def descend(
    x: Any = None,
    y: Any = None,
    *,
    learning_rate: Sequence[float] | float | None = None,
    start: Sequence[Start] | Start = (0, 0),
    batch_size: Sequence[int] | int | None = None,
    **options: Unpack[_DescendOptions],
) -> Runs: ...
@remembered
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
    batch_size: Any = None,
    cost: str | None = None,
    **reading: Unpack[ReadingOptions],
) -> Run | Runs:
    """Learn h(x) = θ0 + θ1·x by repeating θj := θj − α·∂J/∂θj, for both parameters at once.

    x, y, data      As for `fit`.
    learning_rate   α, on the data as given. Without it, x is scaled and α is 0.5, which always converges.
    steps           Take exactly this many. Without it, go on while the run gets closer, up to a million.
    start           (θ0, θ1) in the data's own units, or "random", which `seed` makes repeatable.
    scale           Work on (x − mean)/SD even with a learning rate. θ is reported in the data's units.
    through         A point (x, y) that the line must pass through, which leaves the slope alone to learn.
    batch_size      Use only this many rows in each step, dealt by `seed` (0 by default). The run then hovers.
    cost            "squared" by default, "absolute" or "huber". With these two options the default rate and
                    steps suit the run: see docs/methods.md.

    A list of learning rates, starts or batch sizes gives Runs: one run for each pairing, to compare.
    A list of batch sizes also gets the run that uses all the rows.
    """
    rates = [DEFAULT_LEARNING_RATE] if learning_rate is None else as_list(learning_rate)
    if not rates:
        raise OptionError("learning_rate is an empty list. Give at least one value.")
    rates = [positive(rate, "The learning rate") for rate in rates]
    several_starts = is_many(start) and any(is_many(each) or isinstance(each, str) for each in start)
    starts = list(start) if several_starts else [start]
    sizes, method = _batch_sizes(batch_size), cost_named(cost)
    if steps is not None:
        steps = whole_number(steps, "steps", STEP_LIMIT // (len(rates) * len(starts) * len(sizes)))
    if learning_rate is None and scale is False:
        raise OptionError(
            "No one learning rate suits all unscaled data, so scale=False needs a learning_rate."
        )
    if seed is not None and batch_size is None and not any(isinstance(each, str) for each in starts):
        raise OptionError(
            "A seed only matters to a random start or a batch size. Add one, or leave the seed out."
        )
    seed = None if seed is None else whole_number(seed, "seed")

    rows_for = "a batch size" if any(sizes) else None if is_squared(method) else method.title
    dataset = gather(x, y, data, reading, rows_for=rows_for)
    point = fixed_point(through, dataset.summary.variables)
    c = dataset.summary.moments.exactly().centred(point)
    dataset.require_line(c.problem, c.pinned)
    scaled = bool(scale) or learning_rate is None
    thetas = _thetas(starts, c, seed, scaled=scaled)
    unit = dataset.summary.variables.x.unit
    if rows_for:
        plan = Plan(None if learning_rate is None else rates, thetas, sizes, steps, seed or 0, scaled)
        descents = plan.carried_out(examples_of(dataset, c, method, through))
    else:
        descents = [learn(c, t, rate, steps, scaled=scaled, x_unit=unit) for rate in rates for t in thetas]
    runs = [Run.of(descent, dataset, c, point) for descent in descents]
    return Runs(runs) if several_starts or is_many(learning_rate) or is_many(batch_size) else runs[0]


def _batch_sizes(given: Any) -> list[int | None]:
    """None stands for all the rows."""
    if given is None:
        return [None]
    sizes = [whole_number(positive(size, "batch_size"), "batch_size") for size in as_list(given)]
    if not sizes:
        raise OptionError("batch_size is an empty list. Give at least one value.")
    return [None, *sizes] if is_many(given) else [sizes[0]]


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
