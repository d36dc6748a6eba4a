"""Where results go: the terminal, a pipe, and the files that were asked for."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TextIO

import click

from fitline.cli.options import Printing
from fitline.exceptions import FitlineError, OptionError, is_closed_pipe
from fitline.show.layout import page_width
from fitline.show.wrapping import width_of
from fitline.text import printable

if TYPE_CHECKING:
    import polars as pl

    from fitline.api.predict import Answers
    from fitline.api.result import Tabular
    from fitline.data.request import Progress

_MOMENT, _REDRAW = 0.7, 0.1  # seconds before the progress bar shows, and between its drawings


def check_outputs(outputs: Iterable[str | None], files: Sequence[str]) -> None:
    """Before any work: refuse outputs that cannot be written, or that would replace an input."""
    from fitline.data.files import paths_in
    from fitline.data.output import refuse_overwriting, refuse_printing_into

    named = [path for path in outputs if path is not None]
    if "-" in named:
        raise OptionError("- is for standard input only. Name a file to write.")
    inputs = paths_in(files) or []
    refuse_overwriting(named, inputs)
    refuse_printing_into(inputs)


def write_csv(path: str, frames: Iterable["pl.DataFrame"]) -> None:
    from fitline.data.output import csv_text, whole_file

    with whole_file(path) as file:
        for position, frame in enumerate(frames):
            file.write(csv_text(frame, header=not position).encode())


def print_result(
    result: "Tabular",
    printing: Printing,
    *,
    answers: "Answers | None" = None,
    sketches: Callable[[int], list[str]] = lambda _: [],
    asides: Callable[[], Iterable[str]] = list,
    **options: Any,
) -> None:
    """Print JSON, CSV or the report. With CSV, the notes in `asides` go to standard error."""
    if printing.json:
        more = {} if answers is None else {"predictions": [vars(each) for each in answers.predictions]}
        indent = 2 if sys.stdout.isatty() else None  # indenting is slow, and only people need it
        print_text(json.dumps(result.to_dict(**options) | more, indent=indent, allow_nan=False) + "\n")
    elif printing.csv:
        from fitline.data.output import csv_text

        frame = result.to_frame(**options) if answers is None else answers.to_frame()
        print_text(csv_text(frame))
        print_asides(asides())
    else:
        from fitline.api.result import command_report

        drawn = sketches(page_width()) if sys.stdout.isatty() else []
        parts = [*drawn, command_report(result, **options)]
        if answers is not None:
            parts.append(command_report(answers, warnings=False))
        print_text("\n\n".join(part.rstrip("\n") for part in parts if part) + "\n")


def unit_of_keys(x_unit: str | None) -> str:
    """An aside for --per beside --json or --csv."""
    return f"These slopes are per {x_unit or 'year'}: --per sets the unit of reports and figures."


def print_asides(asides: Iterable[str]) -> None:
    for aside in asides:
        print_text(aside + "\n", sys.stderr)


def print_text(text: str, stream: TextIO | None = None) -> bool:
    """Print all of the text, or fail. A closed pipe gives False: its reader, such as head, has enough."""
    stream = stream or sys.stdout
    try:
        print(text, end="", file=stream, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python tries again as it exits
        if not is_closed_pipe(error):
            name = "standard output" if stream is sys.stdout else "standard error"
            raise FitlineError(f"Cannot write {name}: {error.strerror or error}.") from None
        return False
    return True


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """On a terminal, a bar that shows once work has taken a moment, and leaves no trace."""
    if not sys.stderr.isatty():
        yield lambda _doing, _share: None
        return
    import threading

    terminal, done = sys.stderr, threading.Event()
    latest: tuple[str, float | None] = ("Working", None)

    def show(doing: str, share: float | None) -> None:
        nonlocal latest
        latest = doing, share

    def draw() -> None:
        began, width = time.monotonic(), 0
        with suppress(OSError):  # the terminal may close
            while not done.wait(_REDRAW if width else _MOMENT):
                # A line that reached the last column could wrap, and then could not be erased.
                width = (os.get_terminal_size(terminal.fileno()).columns or 80) - 1
                line = _progress_line(*latest, time.monotonic() - began, width)
                print(f"\r{line}\r", end="", file=terminal, flush=True)
            if width:
                print(f"\r{' ' * width}\r", end="", file=terminal, flush=True)

    drawing = threading.Thread(target=draw, daemon=True)
    drawing.start()
    try:
        yield show
    finally:
        done.set()
        drawing.join()


def _progress_line(doing: str, share: float | None, seconds: float, width: int) -> str:
    """What is being done, a bar if its share is known, and the time so far, in just `width` columns."""
    figures = f"  {seconds // 60:.0f}:{int(seconds % 60):02}"
    if share is not None:
        bar = click.progressbar(length=100, width=width // 4)
        bar.pos = round(100 * share)
        figures = bar.format_progress_line() + figures
    label = printable(doing)
    while label and width_of(label + figures) > width:
        label = label[:-2] + "…" if len(label) > 1 else ""
    line = label + figures if label else ""
    return line + " " * (width - width_of(line))
