"""fitline descend"""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

import fitline
from fitline.cli import options
from fitline.cli.options import Printing, TableOptions, Verb, option, under
from fitline.cli.output import check_outputs, print_asides, print_result, progress_bar, write_csv
from fitline.cli.picture import MOVING_PICTURE_AND_REPORT, Picture
from fitline.cli.values import as_numbers, as_point, as_values
from fitline.exceptions import OptionError
from fitline.text import counted


@click.command(cls=Verb, epilog=options.FILES_HELP)
@options.FILES
@under(options.READING, options.TABLE, options.SCHEDULER)
@under(
    "How to descend",
    option("-a --learning-rate A...", "α. Without it, x is scaled and α is 0.5.", type=float),
    option("--steps N", "Take this many steps. Default: while it gets closer, up to a million.", type=int),
    option("--start T0,T1|random...", "Where to start: 0,0 by default."),
    option("--batch-size N...", "Use N rows in each step. Several are compared with all rows.", type=int),
    option("--seed N", "Make a random start repeatable, or deal other batches.", type=int),
    options.COST,
    options.SCALE,
    options.THROUGH,
)
@under(
    options.WRITING,
    options.PRINTING,
    options.AT,
    options.SAVE,
    option("--history OUT.csv", "Write θ0, θ1, J and the length of every step."),
)
@under("What to draw or hand in", MOVING_PICTURE_AND_REPORT)
def descend(
    files: Sequence[str],
    learning_rate: Sequence[float],
    steps: int | None,
    start: Sequence[str],
    batch_size: Sequence[int],
    scale: bool,
    through: str | None,
    history: str | None,
    at: Sequence[str],
    save: str | None,
    printing: Printing,
    picture: Picture,
    table: TableOptions,
    **method: Any,
) -> None:
    """Learn the line by gradient descent.

    \b
    Examples:
      fitline descend houses.csv
      fitline descend profits.txt -a 0.01 --steps 1500 --at 3.5
      fitline descend houses.csv --scale -a 0.03 -a 0.5 -a 2.1 --steps 40 --plot rates.png
      fitline descend houses.csv --batch-size 1 --batch-size 10 --plot batches.png
      fitline descend houses.csv --start random --seed 1 --plot run.gif
    """
    labels = picture.labels("gif")
    check_outputs([save, history, *picture.outputs], files)
    starts = [each if each == "random" else as_numbers(each, "--start") for each in start or ["0,0"]]
    rates: Any = learning_rate or [None]
    sizes: Any = batch_size or [None]
    if save and len(rates) * len(starts) * len(sizes) > 1:
        raise OptionError(
            "--save keeps one line, but there are several runs. Give one rate, start and batch size."
        )
    method |= {"steps": steps, "scale": scale or None, "through": as_point(through)}
    method |= {"learning_rate": _one_or_many(rates), "start": _one_or_many(starts)}
    method["batch_size"] = _one_or_many(sizes)
    with progress_bar() as progress:
        result: fitline.Run | fitline.Runs = fitline.descend(
            table.x, table.y, data=files, progress=progress, **method, **table.reading()
        )
        runs = result.runs if isinstance(result, fitline.Runs) else [result]
        has_line = any(run.outcome != "diverged" for run in runs)
        values = as_values(at, "--at", runs[0], table.date_format) if at else None
        answers = result.predict(values) if at and has_line else None
        progress("Writing", None)
        if picture.format == "gif":
            result.animate(str(picture.plot), at=values, **labels)
        elif picture.plot:
            picture.write(result.plot(at=values, **labels))
        picture.hand_in(result, at=values if has_line else None, **labels)
        if history:
            write_csv(history, result.history().iter_slices(1_000_000))
        if save and has_line:
            runs[0].save(save)
    # A table of runs has their outcomes, but a table of predictions does not.
    asides = [*runs[0].notes, *([] if answers is None else _warnings(runs))]
    print_result(result, printing, answers=answers, sketches=result.sketches, asides=lambda: asides)
    if (save or at) and not has_line:
        print_asides(["fitline: The descent diverged, so there is no line to save or to predict with."])
    if len(runs) == 1 and (not has_line or (runs[0].outcome == "unfinished" and steps is None)):
        sys.exit(1)


def _warnings(runs: Sequence["fitline.Run"]) -> Iterator[str]:
    for position, run in enumerate(runs, 1):
        name = f"Run {position}" if len(runs) > 1 else "The descent"
        if run.outcome == "diverged":
            yield f"Warning: {name} diverged, so it has no predictions."
        elif run.outcome != "converged":
            yield (
                f"Warning: {name} had not converged after {counted(run.steps, 'step')} ({run.outcome}), "
                "so its predictions are not those of the best line."
            )


def _one_or_many(values: Sequence[Any]) -> Any:
    return values[0] if len(values) == 1 else values
