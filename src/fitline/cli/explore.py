"""fitline explore"""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import fitline
from fitline.cli.options import Files, Scale, Scheduler, Table, as_numbers, in_groups, text
from fitline.cli.output import check_outputs, progress_bar
from fitline.core.text import printable


@in_groups
def explore(
    files: Files,
    *,
    output: Annotated[str, text("-o", "--output", value="PAGE.html", help="The page to write.")],
    learning_rate: Annotated[
        float | None, text("-a", "--learning-rate", value="A", help="The learning rate that it opens with.")
    ] = None,
    start: Annotated[str, text(value="T0,T1", help="The start that it opens with: 0,0 by default.")] = "0,0",
    scale: Scale = False,
    no_open: Annotated[bool, Option("--no-open", help="Do not open the page, even from a terminal.")] = False,
    table: Table,
    scheduler: Scheduler = None,
) -> None:
    """Write a page on which to watch the descent.

    The page is one file that works offline. It holds up to 3,000 rows of the two columns.

    \b
    Example:
      fitline explore houses.csv -o page.html
    """
    check_outputs([output], files)
    opening: Any = {"learning_rate": learning_rate, "start": as_numbers(start, "--start"), "scale": scale}
    with progress_bar() as progress:
        options = table.reading() | {"scheduler": scheduler, "progress": progress}
        notes = fitline.explore(table.x, table.y, data=files, output=output, **opening, **options)
    print(*notes, f"Wrote {printable(output)}.", sep="\n")
    if sys.stdout.isatty() and not no_open:
        import webbrowser

        webbrowser.open(Path(output).resolve().as_uri())
