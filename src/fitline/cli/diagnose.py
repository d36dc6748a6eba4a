"""fitline diagnose"""

import sys
from collections.abc import Sequence

import click

import fitline
from fitline.cli.options import (
    FILES,
    FILES_HELP,
    PRINTING,
    READING,
    TABLE,
    WRITING,
    Printing,
    TableOptions,
    Verb,
    option,
    under,
)
from fitline.cli.output import check_outputs, print_result, progress_bar
from fitline.cli.picture import PICTURE, Picture
from fitline.cli.values import as_numbers


@click.command(cls=Verb, epilog=FILES_HELP)
@FILES
@under(READING, TABLE)
@under(
    "What your code gave",
    option("--theta T0,T1", "Your final θ. It is judged to the digits that you type."),
    option("--path FILE", "Your θ after each step, in columns theta0 and theta1."),
    option("--costs FILE", "Your J after each step, in a column named cost or J, or the last of two."),
)
@under(
    "How you ran it",
    option("-a --learning-rate A", "α.", type=float),
    option("--steps N", "The number of steps.", type=int),
    option("--start T0,T1", "Where you started: 0,0 by default, or a path's first row."),
    option("--scale", "You descended on scaled x, and turned θ back into the data's units."),
)
@under(WRITING, PRINTING, option("--hints", "Name the mistake, but leave out the right values."))
@under("What to draw", PICTURE)
def diagnose(
    files: Sequence[str],
    theta: str | None,
    path: str | None,
    costs: str | None,
    learning_rate: float | None,
    steps: int | None,
    start: str | None,
    scale: bool,
    hints: bool,
    printing: Printing,
    picture: Picture,
    table: TableOptions,
) -> None:
    """Check your own descent, and name its mistake.

    The exit status is 1 if it has one.

    \b
    Examples:
      fitline diagnose profits.txt --theta -3.6361,1.1670 -a 0.01 --steps 1500
      fitline diagnose profits.txt --path history.csv -a 0.01 --plot paths.png
      fitline diagnose profits.txt --costs costs.csv -a 0.01 --hints
    """
    labels = picture.labels()
    check_outputs([picture.plot], [*files, *filter(None, (path, costs))])
    with progress_bar() as progress:
        result = fitline.diagnose(
            table.x,
            table.y,
            data=files,
            theta=None
            if theta is None
            else theta.replace("−", "-").split(","),  # as text, to keep its last zeros
            path=path,
            costs=costs,
            learning_rate=learning_rate,
            steps=steps,
            start=None if start is None else as_numbers(start, "--start"),
            scale=scale,
            hints=hints,
            progress=progress,
            **table.reading(),
        )
        if picture.plot:
            picture.write(result.plot(**labels))
    print_result(result, printing, asides=lambda: result.notes)
    if not result.correct:
        sys.exit(1)
