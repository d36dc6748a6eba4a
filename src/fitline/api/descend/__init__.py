"""`descend`: learning the line by gradient descent."""

import math
from collections.abc import Sequence
from typing import Any, Literal, Unpack, overload

import numpy as np

from fitline.api.call import remembered
from fitline.api.dataset import ReadingOptions, gather, require_line
from fitline.api.descend.plan import descend_on_rows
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

    Parameters
    ----------
    x, y, data, through, **reading
        As for `fit`.
    learning_rate : float or list, optional
        α, on the data as given. Without it, x is scaled and α is 0.5, which always converges.
    steps : int, optional
        Take exactly this many. Without it, go on while the run gets closer, up to a million.
    start : (float, float), "random" or list
        (θ0, θ1) in the data's own units. Through a fixed point, θ1 alone will do.
    seed : int, optional
        Makes a random start repeatable, and shuffles the batches, for which it is 0 by default.
    scale : bool, optional
        Work on (x − mean)/SD even with a learning rate. θ is reported in the data's units.
    batch_size : int or list, optional
        Use only this many rows in each step. A list also gets the run that uses all the rows.
    cost : {"squared", "absolute", "huber"}, default "squared"
        Another cost, or a batch size, has its own default rate and steps: see docs/methods.md.

    Returns
    -------
    Run or Runs
        Lists of learning rates, starts or batch sizes give `Runs`: a run for each combination.

    Examples
    --------
    >>> fitline.descend([1, 2, 3], [3, 5, 7]).theta
    array([1., 2.])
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

    rows_for = None if is_squared(method) else method.title
    if any(sizes):
        rows_for = "a batch size"
    dataset = gather(x, y, data, reading, rows_for=rows_for)
    point = fixed_point(through, dataset.summary.variables)
    c = dataset.summary.moments.exactly().centred(point)
    require_line(dataset, c.problem, c.pinned)
    scaled = bool(scale) or learning_rate is None
    thetas = _thetas(starts, c, seed, scaled=scaled)
    unit = dataset.summary.variables.x.unit
    if rows_for:
        examples = examples_of(dataset, c, method, through)
        given = None if learning_rate is None else rates
        descents = descend_on_rows(examples, given, thetas, sizes, steps=steps, seed=seed or 0, scaled=scaled)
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
    generator = None  # numpy.random is imported only if it is needed
    thetas = []
    for start in starts:
        if isinstance(start, str):
            if start != "random":
                raise OptionError(f'start must be two numbers or "random", but it is {quoted(start)}.')
            generator = generator or np.random.default_rng(seed)
            start = random_start(c, generator)
        theta = as_theta(start, "start", c)
        if not all(map(math.isfinite, Scaling.of(c, scaled=scaled).working(*theta))):
            raise OptionError(
                f"The start {theta} is too far from these data to compute with. Choose a nearer one."
            )
        thetas.append(theta)
    return thetas
