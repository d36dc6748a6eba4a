"""fitline cost"""

from collections.abc import Sequence

import click

import fitline
from fitline.cli import options
from fitline.cli.options import Printing, TableOptions, Verb, option, under
from fitline.cli.output import check_outputs, print_result, progress_bar
from fitline.cli.picture import PICTURE, Picture
from fitline.cli.values import as_numbers, as_point


@click.command(cls=Verb, epilog=options.FILES_HELP)
@options.FILES
@under(options.READING, options.TABLE, options.SCHEDULER)
@under(
    "Which line",
    option("--theta T0,T1...", "The line to score: 0,0 by default; with --through, T1 alone."),
    options.THROUGH,
    options.COST,
)
@under(options.WRITING, options.PRINTING)
@under("What to draw", PICTURE)
def cost(
    files: Sequence[str],
    theta: Sequence[str],
    through: str | None,
    cost: str | None,
    printing: Printing,
    picture: Picture,
    table: TableOptions,
    scheduler: str | None,
) -> None:
    """Find the cost J of a line, and its gradient.

    \b
    Examples:
      fitline cost houses.csv --theta 50,0.1
      fitline cost houses.csv --theta 200,0 --theta 50,0.15 --plot bowl.png
      fitline cost houses.csv --through 0,0 --theta 0.1 --plot parabola.png
    """
    labels = picture.labels()
    check_outputs([picture.plot], files)
    thetas = [as_numbers(each, "--theta") for each in theta or ["0,0"]]
    with progress_bar() as progress:
        keywords = table.reading() | {"scheduler": scheduler, "progress": progress, "cost": cost}
        result = fitline.cost(table.x, table.y, data=files, through=as_point(through), **keywords).at(*thetas)
        progress("Writing", None)
        if picture.plot:
            picture.write(result.plot(**labels))
    print_result(result, printing, asides=lambda: result.notes)
