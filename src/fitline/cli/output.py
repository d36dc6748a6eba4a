"""Where results go: the terminal, a pipe, and the files that were asked for."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from fitline.cli.options import Printing, as_numbers, text
from fitline.core.errors import OptionError
from fitline.core.text import printable, quoted

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

    from fitline.api.predictions import Answers
    from fitline.api.result import Labels
    from fitline.data.request import Progress

_INCHES = 2, 40


@dataclass
class Picture:
    plot: Annotated[str | None, text(value="OUT", help="Draw the figure as .png, .svg or .pdf.")] = None
    title: Annotated[str | None, text(value="TEXT", help="The figure's title.")] = None
    x_label: Annotated[str | None, text(value="TEXT", help="The label of its x axis.")] = None
    y_label: Annotated[str | None, text(value="TEXT", help="The label of its y axis.")] = None
    size: Annotated[str | None, text(value="W,H", help="Its size in inches.")] = None

    @property
    def format(self) -> str:
        return os.path.splitext(self.plot or "")[1][1:].lower()

    def labels(self, *other_formats: str, styled: bool = False) -> "Labels":
        """The figure's options, checked. `styled` says that the command was given others of its own."""
        if self.plot is None and (styled or any(value is not None for value in vars(self).values())):
            raise OptionError("An option for the figure was given, but no figure. Add --plot OUT.png.")
        formats = ["png", "svg", "pdf", *other_formats]
        if self.plot is not None and self.format not in formats:
            raise OptionError(f"--plot must end in .{', .'.join(formats)}, but it is {quoted(self.plot)}.")
        size = None if self.size is None else as_numbers(self.size.replace("x", ","), "--size")
        if size and not (len(size) == 2 and all(_INCHES[0] <= side <= _INCHES[1] for side in size)):
            raise OptionError(
                f"--size must be a width and a height, each {_INCHES[0]} to {_INCHES[1]} inches, as in 6,4."
            )
        inches = (size[0], size[1]) if size else None
        return {"title": self.title, "x_label": self.x_label, "y_label": self.y_label, "size": inches}

    def write(self, figure: "Figure") -> None:
        from fitline.data.output import whole_file
        from fitline.show.figures import write_figure

        with whole_file(str(self.plot)) as file:
            write_figure(figure, file, self.format)


def check_outputs(outputs: Iterable[str | None], files: list[str]) -> None:
    """Before any work: refuse outputs that cannot be written, or that would replace an input."""
    from fitline.data.files import paths_in
    from fitline.data.output import refuse_overwriting

    refuse_overwriting([path for path in outputs if path is not None], paths_in(files) or [])


def write_csv(path: str, frames: Iterable["pl.DataFrame"]) -> None:
    from fitline.data.output import csv_text, whole_file

    with whole_file(path) as file:
        for position, frame in enumerate(frames):
            file.write(csv_text(frame, header=not position).encode())


def print_result(
    result: Any,
    printing: Printing,
    *,
    answers: "Answers | None" = None,
    sketches: Callable[[int], list[str]] = lambda _: [],
    asides: Callable[[], Iterable[str]] = list,
    **options: Any,
) -> None:
    """`sketches` draws for a terminal of some width. `asides` are what CSV has no room for."""
    if printing.json:
        more = {} if answers is None else answers.to_dict()
        print(json.dumps(result.to_dict(**options) | more, indent=2, allow_nan=False))
    elif printing.csv:
        from fitline.data.output import csv_text

        frame = result.to_frame(**options) if answers is None else answers.to_frame()
        sys.stdout.buffer.write(csv_text(frame).encode())
        for aside in asides():
            print(aside, file=sys.stderr)
    else:
        drawn = sketches(min(shutil.get_terminal_size().columns, 100)) if sys.stdout.isatty() else []
        parts = [*drawn, result.report(**options), "" if answers is None else answers.report()]
        print("\n\n".join(part.rstrip("\n") for part in parts if part))
    sys.stdout.flush()


@contextmanager
def progress_bar() -> Iterator["Progress | None"]:
    """On a terminal, a bar that shows once work has taken a moment, and leaves no trace."""
    if not sys.stderr.isatty():
        yield None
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
