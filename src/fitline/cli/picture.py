"""The options of a figure, and writing it."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fitline.cli.options import option, packed
from fitline.cli.values import as_numbers
from fitline.exceptions import OptionError
from fitline.text import quoted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_INCHES = 2, 40


@dataclass
class Picture:
    plot: str | None
    panel: str | None
    title: str | None
    x_label: str | None
    y_label: str | None
    size: str | None

    @property
    def format(self) -> str:
        return os.path.splitext(self.plot or "")[1][1:].lower()

    def labels(self, *other_formats: str, styled: bool = False) -> dict[str, Any]:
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
        words = {"title": self.title, "x_label": self.x_label, "y_label": self.y_label}
        return {"panel": self.panel, **words, "size": inches}

    def write(self, figure: "Figure") -> None:
        from fitline.data.output import whole_file
        from fitline.show.figures import write_figure

        with whole_file(str(self.plot)) as file:
            write_figure(figure, file, self.format)


PICTURE = packed(
    Picture,
    option("--plot OUT", "Draw the figure as .png, .svg or .pdf; a descent also as a moving .gif."),
    option("--panel NAME", "Draw one panel alone, such as line, or data for the rows with no line."),
    option("--title TEXT", "The figure's title."),
    option("--x-label TEXT", "The label of its x axis."),
    option("--y-label TEXT", "The label of its y axis."),
    option("--size W,H", "Its size in inches."),
)
