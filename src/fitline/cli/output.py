"""Where results go: the terminal, a pipe, and the files that were asked for."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

from fitline.cli.options import Printing
from fitline.exceptions import FitlineError, OptionError, is_closed_pipe
from fitline.show.layout import page_width
from fitline.text import printable

if TYPE_CHECKING:
    import polars as pl

    from fitline.api.predict import Answers
    from fitline.api.result import Tabular
    from fitline.data.request import Progress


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

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    tasks = [bar.add_task("Working", total=None)]

    def show(doing: str, share: float | None) -> None:
        if (share is None) != (bar.tasks[0].total is None):  # rich cannot make a task's total unknown again
            bar.remove_task(tasks.pop())
            tasks.append(bar.add_task("", total=None if share is None else 1))
        bar.update(tasks[0], description=printable(doing), completed=share or 0)

    delay = threading.Timer(0.7, bar.start)
    delay.start()
    try:
        yield show
    finally:
        delay.cancel()
        delay.join()
        if bar.live.is_started:
            bar.stop()
