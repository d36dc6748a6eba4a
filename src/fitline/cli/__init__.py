"""The command: options in, text out. The library is imported only once a command runs, so help is quick."""

import io
import os
import signal
import sys
from typing import Annotated

import typer

import fitline
from fitline.cli import cost, descend, explore, fit, predict
from fitline.core.errors import DivergedError, FitlineError
from fitline.core.text import printable

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(descend.descend)
app.command()(fit.fit)
app.command()(cost.cost)
# Unknown options pass through, so that a value may be negative; predict refuses the true ones.
app.command(context_settings={"ignore_unknown_options": True})(predict.predict)
app.command()(explore.explore)


def _print_version(wanted: bool) -> None:
    if wanted:
        from fitline.core.sums import kernel_name

        print(f"fitline {fitline.__version__} ({kernel_name()})")
        raise typer.Exit


@app.callback()
def _fitline(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and its kernel.")
    ] = False,
) -> None:
    """Learn a straight line from two columns of data.

    \b
    Examples:
      fitline descend houses.csv
      fitline fit houses.csv --at 1500 --plot line.png
      fitline explore houses.csv -o page.html

    Exit status: 0 done; 1 the descent diverged or ran out of steps; 2 bad input or usage.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that drafts and copies are removed
    try:
        app(prog_name="fitline")
    except FitlineError as error:
        _fail(str(error), 1 if isinstance(error, DivergedError) else 2)
    except MemoryError:
        _fail("There is not enough memory for this.", 2)
    except OSError as error:
        _fail(printable(error), 2)
    except Exception as error:
        if os.environ.get("FITLINE_TRACEBACK"):
            raise
        _fail(
            f"This is a fault in fitline: {printable(repr(error))}. Set FITLINE_TRACEBACK=1 to see where.", 2
        )


def _fail(message: str, status: int) -> None:
    print(f"fitline: {message}", file=sys.stderr)
    sys.exit(status)
