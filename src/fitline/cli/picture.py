"""The options of a figure, and writing it."""

import os
import shlex
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from fitline.cli.options import option, packed
from fitline.cli.values import as_numbers
from fitline.exceptions import OptionError
from fitline.text import quoted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from fitline.api.export import Reportable

_LEAST_INCHES, _MOST_INCHES = 2, 40
_PATH_OPTIONS = ("report", "plot", "save", "residuals", "history", "scheduler", "model", "file")


@dataclass
class Picture:
    plot: str | None = None
    panel: str | None = None
    title: str | None = None
    x_label: str | None = None
    y_label: str | None = None
    size: str | None = None
    dpi: int | None = None
    report: str | None = None

    @property
    def format(self) -> str:
        return os.path.splitext(self.plot or "")[1][1:].lower()

    def labels(self, *other_formats: str, styled: bool = False) -> dict[str, Any]:
        """The figure's options, checked. `styled` says that the command was given others of its own."""
        any_given = styled or any(value is not None for value in vars(self).values())
        if any_given and self.plot is None and self.report is None:
            raise OptionError("An option for the figure was given, but no figure. Add --plot OUT.png.")
        formats = ["png", "svg", "pdf", *other_formats]
        if self.plot is not None and self.format not in formats:
            raise OptionError(f"--plot must end in .{', .'.join(formats)}, but it is {quoted(self.plot)}.")
        size = None if self.size is None else as_numbers(self.size.replace("x", ","), "--size")
        if size and not (len(size) == 2 and all(_LEAST_INCHES <= side <= _MOST_INCHES for side in size)):
            raise OptionError(
                f"--size must be a width and a height, "
                f"each {_LEAST_INCHES} to {_MOST_INCHES} inches, as in 6,4."
            )
        words = {"title": self.title, "x_label": self.x_label, "y_label": self.y_label}
        return {"panel": self.panel, **words, "size": size, "dpi": self.dpi}

    @property
    def outputs(self) -> list[str | None]:
        from fitline.api.export import report_files

        return [self.plot, *([] if self.report is None else map(str, report_files(self.report)))]

    def hand_in(self, result: "Reportable", **options: Any) -> None:
        """Write the report, if one was asked for."""
        if self.report is not None:
            result.report(self.report, call=_command_line(), **options)

    def write(self, figure: "Figure") -> None:
        from fitline.data.output import whole_file
        from fitline.show.figures.sheet import write_figure

        with whole_file(str(self.plot)) as file:
            write_figure(figure, file, self.format)


def _command_line() -> str:
    """The command as it was typed, without the folders of whole paths, which may be private."""
    from fitline.api.call import short_path

    context, words = click.get_current_context(), ["fitline"]
    paths = {*context.params.get("files", ()), *(context.params.get(name) for name in _PATH_OPTIONS)}
    for word in context.obj or ():
        flag, _, value = word.partition("=")
        if flag.startswith("--") and value in paths:
            words.append(f"{flag}={short_path(value)}")
        else:
            words.append(short_path(word) if word in paths else word)
    return shlex.join(words)


_PLOT = option("--plot OUT", "Draw the figure as .png, .svg or .pdf.")
_MOVING_PLOT = option("--plot OUT", "Draw the figure as .png, .svg or .pdf, or as a moving .gif.")
_PANEL = option("--panel NAME", "Draw one panel alone, such as line.")
_OPTIONS = (
    option("--title TEXT", "The title of the figure or the report."),
    option("--x-label TEXT", "The label of its x axis."),
    option("--y-label TEXT", "The label of its y axis."),
    option("--size W,H", "Its size in inches."),
    option("--dpi N", "Its dots per inch: 160 by default.", type=int),
)
_REPORT = option("--report OUT", "Write a report to hand in, with the figure: .html, .md or .tex.")
REPORT = packed(Picture, _REPORT, *_OPTIONS)
PICTURE = packed(Picture, _PLOT, _PANEL, *_OPTIONS)
PICTURE_AND_REPORT = packed(Picture, _REPORT, _PLOT, _PANEL, *_OPTIONS)
MOVING_PICTURE_AND_REPORT = packed(Picture, _REPORT, _MOVING_PLOT, _PANEL, *_OPTIONS)
