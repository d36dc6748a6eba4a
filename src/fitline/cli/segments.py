"""fitline segments"""

from collections.abc import Sequence
from typing import Any

import click

import fitline
from fitline.cli import options
from fitline.cli.options import Printing, TableOptions, Verb, option, under
from fitline.cli.output import check_outputs, print_asides, print_result, progress_bar, unit_of_keys
from fitline.cli.picture import PICTURE_AND_REPORT, Picture
from fitline.cli.values import as_values, number_or_date
from fitline.exceptions import OptionError


@click.command(cls=Verb, epilog=options.FILES_HELP)
@options.FILES
@under(options.READING, options.WIDE_TABLE, options.ACROSS)
@under(
    "Which line",
    option("--breaks N", "How many breaks to find: 1, 2, 3, or auto, the default, which may find none."),
    option("--break X...", "A break that is known to lie at this x.", name="known"),
    options.WEIGHTS,
    options.LOG,
    options.BY,
    options.LEVEL,
    options.AT,
)
@under(options.WRITING, options.PRINTING, options.PER, options.SAVE)
@under(
    "What to draw or hand in",
    PICTURE_AND_REPORT,
    option("--no-residuals", "Leave the residuals out of the figure."),
    option("--no-bands", "Leave the band out of the figure."),
)
def segments(
    files: Sequence[str],
    breaks: str | None,
    known: Sequence[str],
    by: Sequence[str],
    at: Sequence[str],
    save: str | None,
    printing: Printing,
    picture: Picture,
    no_residuals: bool,
    no_bands: bool,
    table: TableOptions,
    **others: Any,
) -> None:
    """Find whether the slope changes, where, and to what.

    \b
    Examples:
      fitline segments climate.csv --per decade --plot trend.png
      fitline segments sales.csv --break 2020-03-01 --at 2027-01-01
      fitline segments runners.csv -x speed -y lactate --by name --breaks 1
    """
    if breaks is not None and known:
        raise OptionError(
            "--breaks says how many to find, and --break where they are known to lie. Keep one."
        )
    labels = picture.labels(styled=no_residuals or no_bands)
    labels |= {"residuals": not no_residuals, "bands": not no_bands}
    check_outputs([save, *picture.outputs], files)
    y = table.one_or_several_y()
    asked = list(map(number_or_date, known)) or number_or_date("auto" if breaks is None else breaks)
    with progress_bar() as progress:
        result = fitline.segments(
            table.x,
            y,
            breaks=asked,
            data=files,
            by=by or None,
            progress=progress,
            **others,
            **table.reading(),
        )
        result.require_line()
        values = as_values(at, "--at", result, table.date_format) if at else None
        answers = result.predict(values) if at else None
        progress("Writing", None)
        if picture.plot:
            picture.write(result.plot(at=values, **labels))
        picture.hand_in(result, at=values, **labels)
        if save:
            result.save(save)

    if others["per"] and (printing.csv or printing.json):
        print_asides([unit_of_keys(result.x_unit)])
    print_result(
        result,
        printing,
        answers=answers,
        asides=lambda: [*result.notes, *(f"Warning: {warning}" for warning in result.warnings)],
    )
