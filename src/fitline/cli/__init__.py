"""The command: options in, text out. The library is imported only once a command runs, so help is quick."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module

import click

import fitline
from fitline.cli.output import print_text
from fitline.exceptions import DivergedError, FitlineError
from fitline.text import printable

_VERBS = ("cost", "descend", "diagnose", "explore", "fit", "predict", "segments")  # each has its file here


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Load only this command; or all, so that click can suggest one for a name that is mistyped."""
        for name in [cmd_name] if cmd_name in _VERBS else _VERBS:
            self.add_command(getattr(import_module(f"fitline.cli.{name}"), name))
        return super().get_command(ctx, cmd_name)


def _print_version(context: click.Context, _: object, wanted: bool) -> None:
    if wanted:
        from fitline.moments.kernel import kernel_name

        print_text(f"fitline {fitline.__version__} ({kernel_name()})\n")
        context.exit()


@click.group(
    cls=_Verbs,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 80},
)
@click.option(
    "--version",
    is_flag=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version and its kernel.",
)
def app() -> None:
    """Learn a straight line from two columns of data.

    \b
    Examples:
      fitline descend houses.csv
      fitline fit houses.csv --at 1500 --plot line.png
      fitline explore houses.csv -o page.html

    Exit status: 0 done; 1 a descent diverged, ran out of steps or has a mistake; 2 bad input or usage.
    """


def main() -> None:
    """Run the command as a process of its own."""
    # Looking for cycles among the objects that imports make slows a short run, and finds few.
    gc.set_threshold(1_000_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on cores that reading needs
    os.environ["MPLBACKEND"] = "agg"  # figures go to files, and an inherited backend may be absent
    for name in ("SIGHUP", "SIGQUIT", "SIGTERM"):
        number = getattr(signal, name, None)  # Windows has only the last
        if number and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    if sys.stdout is None:
        _fail("Standard output is closed. To discard the results, redirect it to /dev/null.", 2)
    # Without a buffer, as under PYTHONUNBUFFERED, Python drops the rest of a short write without a word.
    sys.stdout = open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        run(sys.argv[1:])
    finally:
        gc.freeze()


def _stop(number: int, _frame: object) -> None:
    """Leave by way of an exception, so that drafts and copies are removed."""
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # a closing terminal sends it twice
    sys.exit(128 + number)


def run(arguments: list[str]) -> None:
    """Run one command line, and exit with its status. A user never sees a traceback."""
    try:
        sys.exit(app(arguments, prog_name="fitline", standalone_mode=False, obj=arguments))
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort:  # Ctrl-C
        sys.exit(130)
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
    with suppress(FitlineError):  # the status still tells
        print_text(f"fitline: {message}\n", sys.stderr)
    sys.exit(status)
