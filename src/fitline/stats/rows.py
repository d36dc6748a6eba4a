"""What the mathematics asks of rows that are read again, for what the moments cannot tell."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from fitline.moments.best_lines import BestLines
from fitline.moments.source import Array
from fitline.stats.records import rows_of

T = TypeVar("T")


class Used(NamedTuple):
    """Rows that count towards a line, as floats measured from an origin, with logarithms taken."""

    x: Array
    y: Array
    w: Array
    places: Array  # as `Rows.place` takes them


Parts = Callable[[], Iterator[Used]]  # one line's rows, in order, a part at a time


class Rows(Protocol):
    @property
    def origin(self) -> tuple[float, float]:
        """What is subtracted from x and y, where floats would otherwise lose their digits."""

    def each(self, lines: Array) -> Iterator[tuple[int, Parts]]:
        """These lines of the table in turn, with their rows ready for many passes."""


@dataclass(frozen=True)
class LineRows:
    """One line's rows and their least-squares line, all measured from an origin near them."""

    parts: Parts
    best: BestLines
    origin: tuple[float, float]

    @classmethod
    def of(cls, parts: Parts, best: BestLines, given: tuple[float, float]) -> "LineRows":
        """`given` is the origin that the parts come measured from."""
        x, y = origin = origin_for(best)

        def measured() -> Iterator[Used]:
            for part in parts():
                yield part._replace(x=part.x - (x - given[0]), y=part.y - (y - given[1]))

        return cls(measured, best.measured_from(*origin) if x or y else best, origin)

    def all(self) -> Used:
        return Used._make(map(np.concatenate, zip(*self.parts(), strict=True)))

    @property
    def through(self) -> tuple[float, float] | None:
        return (self.best.mean_x, self.best.mean_y) if self.best.pinned else None


def origin_for(best: BestLines) -> tuple[float, float]:
    """The means, where the rows lie far from 0; otherwise 0, which costs no digits."""
    x, y = (
        mean if abs(mean) > 4 * sd else 0.0
        for mean, sd in ((best.mean_x, best.sd_x), (best.mean_y, best.sd_y))
    )
    return x, y


class Points(NamedTuple):
    """Some rows to draw, as floats in the data's own units (dates in days), in the order of the data."""

    x: Array
    y: Array
    weight: Array | None  # the weights or the sigmas, as given
    line: Array | None  # each one's line in the table, where there are groups

    def of_line(self, line: int) -> "Points":
        return rows_of(self, np.asarray(self.line == line))._replace(line=None)
