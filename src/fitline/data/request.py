"""What a user asks of a table: which columns, and how to read them."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass

from fitline.exceptions import OptionError
from fitline.moments.source import parts_of
from fitline.text import quoted

Column = str | int  # a header, or a position from 1; a header wins
Progress = Callable[[str, float | None], None]  # what is being done, and the share done if that is known


@dataclass(frozen=True)
class Columns:
    x: Column | None = None
    y: Column | tuple[Column, ...] | None = None  # each may be a range, such as Jan..Dec
    weight: Column | None = None
    group: Column | tuple[Column, ...] | None = None
    sigma_x: Column | None = None
    several_y: bool = False  # whether those are allowed
    wall_clock: bool = False  # whether the zone of x is dropped, and not applied
    clustered: bool = False  # whether the last of the groups is the cluster, which may repeat another
    across: str | None = None  # a range whose headers are x, and whose cells are y

    @property
    def spreads(self) -> list[Column]:
        return [each for each in (self.weight, self.sigma_x) if each is not None]

    @property
    def named(self) -> list[Column]:
        return [
            each
            for given in (self.x, self.y, self.weight, self.group, self.sigma_x, self.across)
            for each in parts_of(given)
        ]


@dataclass(frozen=True)
class Reading:
    """The reading options; docs/reading.md describes each."""

    where: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    skip: int | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    lines: str | None = None

    @property
    def span(self) -> range:
        """The numbers of the lines, or of a sheet's rows, that --lines or --skip leaves to be read."""
        if self.lines is None:
            return range((self.skip or 0) + 1, sys.maxsize)
        if self.skip is not None:
            raise OptionError("--lines and --skip both say where the table starts. Keep one.")
        ends = isinstance(self.lines, str) and re.fullmatch(
            " *([0-9]{1,18}) *- *([0-9]{1,18})? *", self.lines
        )
        span = range(int(ends[1]), int(ends[2]) + 1 if ends[2] else sys.maxsize) if ends else range(0)
        if not span or not span.start:
            raise OptionError(
                "--lines must be the table's first and last line, counted from 1, as in 6-80, or 6- to read "
                f"to the end, but it is {quoted(self.lines)}."
            )
        return span

    @property
    def span_option(self) -> str:
        """The option that sets the span, as it was given; empty if none does."""
        if self.lines:
            return f"--lines {self.lines}"
        return "" if self.skip is None else f"--skip {self.skip}"
