"""Runs that read the rows at each step: their default rate and steps, and the limit on their work."""

from dataclasses import replace
from itertools import product

from fitline.exceptions import OptionError
from fitline.learn.by_examples import HOVERING_STEPS, learn_by_examples, usual_rate
from fitline.learn.descent import MOST_STEPS, Descent, learn
from fitline.learn.examples import Examples
from fitline.learn.losses import SQUARED

_MOST_ROWS_READ = 2_000_000_000  # by one run, over all its steps
_STEPS_TO_SETTLE = 100_000


def descend_on_rows(
    examples: Examples,
    rates: list[float] | None,
    starts: list[tuple[float, float]],
    sizes: list[int | None],
    *,
    steps: int | None,
    seed: int,
    scaled: bool,
) -> list[Descent]:
    """One run for each rate, start and batch size. They share one default rate and number of steps."""
    data, squared = examples.data, examples.loss is SQUARED
    sizes = list(dict.fromkeys(size if size and size < data.rows else None for size in sizes))
    rates = rates or [usual_rate(examples, starts, min(filter(None, sizes), default=None))]
    asked = steps
    if steps is None and (any(sizes) or not examples.loss.smooth):
        steps = HOVERING_STEPS
    # Only the squared J comes from the moments. The others read every row, whatever the batch size.
    rows_per_step = max(size or 1 for size in sizes) if squared else data.rows
    most = min(MOST_STEPS, _MOST_ROWS_READ // rows_per_step)
    if steps is not None and steps > most:
        raise OptionError(
            f"These steps read the rows, so a run can take {most:,} at most, but steps is {steps:,}."
        )
    limit = min(most, _STEPS_TO_SETTLE) if steps is None else steps

    def run(rate: float, start: tuple[float, float], size: int | None) -> Descent:
        if squared and size is None:
            return learn(data, start, rate, steps, scaled=scaled, x_unit=examples.best.x_unit)
        return learn_by_examples(
            examples,
            start,
            rate,
            limit,
            scaled=scaled,
            batch_size=size,
            seed=seed,
            until_converged=steps is None,
        )

    runs = [run(*each) for each in product(rates, starts, sizes)]
    return [replace(each, as_asked=each.steps == asked) for each in runs]
