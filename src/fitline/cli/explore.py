"""fitline explore"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import fitline
from fitline.cli import options
from fitline.cli.options import TableOptions, Verb, option, under
from fitline.cli.output import check_outputs, print_text, progress_bar
from fitline.cli.values import as_numbers
from fitline.exceptions import OptionError
from fitline.show.document import paragraph
from fitline.show.layout import as_text
from fitline.text import printable

_USUAL_PAGE = "explorer.html"


@click.command(cls=Verb, epilog=options.FILES_HELP)
@click.argument("files", metavar="[FILE]...", nargs=-1)
@under(options.READING, options.TABLE, options.SCHEDULER)
@under(
    "How to descend",
    option("-a --learning-rate A", "The learning rate that it opens with.", type=float),
    option("--start T0,T1", "The start that it opens with: 0,0 by default.", default="0,0"),
    option("--scale", "Open with feature scaling on."),
)
@under(
    options.WRITING,
    option("-o --output PAGE.html", f"The page to write: by default {_USUAL_PAGE}, if that is not taken."),
    option("--no-open", "Do not open the page, even from a terminal."),
)
def explore(
    files: Sequence[str],
    output: str | None,
    learning_rate: float | None,
    start: str,
    scale: bool,
    no_open: bool,
    table: TableOptions,
    scheduler: str | None,
) -> None:
    """Write a page on which to watch the descent.

    The page is one file that works offline. It holds up to 3,000 rows of the two columns.
    With no FILE it opens on sample data. A reader can paste or drop other data on it.

    \b
    Example:
      fitline explore houses.csv -o page.html
    """
    if not files and (table.x or table.y):
        raise OptionError("-x and -y name a file's columns. Give the file, or leave them out for the sample.")
    if output is None:
        output = _USUAL_PAGE
        if os.path.lexists(output):
            raise OptionError(f"{output} already exists. Replace it with -o {output}, or name another page.")
    check_outputs([output], files)
    opening: Any = {"learning_rate": learning_rate, "start": as_numbers(start, "--start"), "scale": scale}
    with progress_bar() as progress:
        reading = table.reading() | {"scheduler": scheduler, "progress": progress}
        notes = fitline.explore(table.x, table.y, data=files or None, output=output, **opening, **reading)
    print_text(as_text([paragraph(*notes, f"Wrote {printable(output)}.")]) + "\n")
    if sys.stdout.isatty() and not no_open:
        import webbrowser

        webbrowser.open(Path(os.path.expanduser(output)).resolve().as_uri())
