"""What the mathematics asks of rows that are read again, for what the moments cannot tell."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from fitline.moments.best_lines import BestLines
from fitline.moments.source import Array, Floats, line_numbers_at, usable
from fitline.moments.values import native
from fitline.stats.records import rows_of

T = TypeVar("T")
MOST_TRACED_ROWS = 5_000_000  # that are held in memory, in order of x, to find a part or a break


class Used(NamedTuple):
    """Rows that count towards a line, as floats measured from an origin, with logarithms taken."""

    x: Array
    y: Array
    w: Array
    line_numbers: Array  # as `DataRows.place` takes them
    lines: Array  # of the table

    def members(self) -> Iterator[tuple[int, Array]]:
        """Each line that has rows here, with their positions in order."""
        order = np.argsort(self.lines, kind="stable")
        lines, starts = np.unique(self.lines[order], return_index=True)
        return zip(lines.tolist(), np.split(order, starts[1:]), strict=False)


NO_ROWS = Used(np.empty(0), np.empty(0), np.empty(0), np.empty(0, np.int64), np.empty(0, np.int64))


class Chunk(NamedTuple):
    """Consecutive rows as the kernel takes them: with their missing values, and copied only if need be."""

    x: Array
    y: Array
    w: Array | None
    codes: Array | None  # None if the table has one line
    line_of: Array | None  # each code's line, or -1; and last, a -1 for the code -1
    line_numbers: range | Array
    sigma_x: Array | None = None
    before: Array | None = None  # where work starts amid the rows: how many each line has had by then

    @classmethod
    def of(cls, rows: Used, lines: int) -> "Chunk":
        x, y, w, line_numbers, codes = map(native, rows)
        if lines > 1:
            return cls(x, y, w, codes, np.append(np.arange(lines), -1), line_numbers)
        return cls(x, y, w, None, None, line_numbers)

    def positions(self, chosen: Array | None = None) -> Array:
        """The positions of the usable rows of the chosen lines, or of all lines."""
        if self.codes is None or self.line_of is None:
            return np.flatnonzero(usable(self.x, self.y, self.w) & (chosen is None or chosen[0]))
        wanted = self.line_of >= 0 if chosen is None else np.append(chosen, False)[self.line_of]
        is_wanted = wanted.take(self.codes)
        if 4 * np.count_nonzero(is_wanted) > len(is_wanted):  # too many to pick out first
            return np.flatnonzero(is_wanted & usable(self.x, self.y, self.w))
        rows = np.flatnonzero(is_wanted)
        return rows[usable(self.x[rows], self.y[rows], None if self.w is None else self.w[rows])]

    def counts(self, lines: int, *, all_usable: bool) -> Array:
        """How many usable rows each line has here."""
        if self.codes is None or self.line_of is None:
            return np.array([len(self.x) if all_usable else np.count_nonzero(usable(self.x, self.y, self.w))])
        codes = self.codes if all_usable else self.codes[usable(self.x, self.y, self.w, self.codes)]
        return np.bincount(self.line_of[:-1] + 1, np.bincount(codes, None, len(self.line_of) - 1), lines + 1)[
            1:
        ]

    def used(self, chosen: Array | None = None) -> Used:
        return self.at(self.positions(chosen))

    def at(self, rows: Array) -> Used:
        some = slice(None) if len(rows) == len(self.x) else rows
        x, y, w = (np.ones(len(rows)) if c is None else c[some].astype(float, copy=False) for c in self[:3])
        line_numbers = line_numbers_at(self.line_numbers, rows)
        lines = np.zeros(len(rows), np.int64) if self.line_of is None else self.line_of.take(self.codes[some])  # type: ignore[index]
        return Used(x, y, w, line_numbers, lines)


Passes = Callable[[], Iterator[Used]]  # one line's rows, in order, a part at a time


class Origin(NamedTuple):
    """What is subtracted from x and y, where floats would otherwise lose their digits.

    Each is one float for all the lines of a table, or an array with one for each.
    """

    x: Floats = 0.0
    y: Floats = 0.0

    @classmethod
    def of(cls, best: BestLines) -> "Origin":
        """Each line's means, where its rows lie far from 0; otherwise 0, which costs no digits."""
        return cls(_origin_along(best.mean_x, best.sd_x), _origin_along(best.mean_y, best.sd_y))

    @property
    def is_zero(self) -> bool:
        return not (np.count_nonzero(self.x) or np.count_nonzero(self.y))


def _origin_along(mean: Floats, sd: Floats) -> Floats:
    """The origin on one axis: the same for all lines, which is quicker, unless that costs over 3 digits."""
    own = np.where(abs(mean) > 4 * sd, mean, 0.0).reshape(-1)
    middle = float(np.sort(own)[len(own) // 2])
    too_far = (abs(mean - middle) > 1024 * sd) & (own != middle)
    return own if np.any(too_far) else middle


class Readable(Protocol):
    def total(self, work: Callable[[Iterator[Chunk]], T], wanted: Array | None = None) -> T:
        """The total of `work` over the rows, in one pass.

        `work` is given consecutive parts, perhaps at once or on other machines; its results are added in
        order. Rows of lines that are not `wanted` may be left out.
        """

    def sample(self) -> Used:
        """An even share of the rows."""


class Rows(Readable, Protocol):
    @property
    def origin(self) -> Origin: ...

    @property
    def only_sampled(self) -> bool:
        """Whether the sample is all that there is, and lacks some of the rows."""

    def each(self, lines: Array) -> Iterator[tuple[int, Passes]]:
        """These lines of the table in turn, with their rows ready for many passes."""


class Tile(NamedTuple):
    """Consecutive rows of consecutive lines, which share their x and have no weights."""

    lines: slice
    x: Array
    y: Array  # with a column for each line


class Tiled(ABC):
    """Rows that may lie side by side, as a grid's do, so that the kernel can take several lines at once."""

    @abstractmethod
    def tiles(self) -> Iterator[Tile] | None:
        """All the rows, with each line's in order; or None if these cannot be read so."""


@dataclass(frozen=True)
class Altered:
    """The usable rows of some chosen lines, as a function changes them."""

    rows: Readable
    change: Callable[[Used], Used]
    lines: int  # in the table that they then belong to
    chosen: Array | None = None
    owners: Array | None = None  # the line there of each line here, if that is another

    def total(self, work: Callable[[Iterator[Chunk]], T], wanted: Array | None = None) -> T:
        without_rows = replace(self, rows=Held(NO_ROWS))  # which a cluster has already
        return self.rows.total(partial(without_rows._work_on, work))

    def sample(self) -> Used:
        return self._changed(self.rows.sample())

    def _changed(self, rows: Used) -> Used:
        rows = self.change(rows)
        return rows if self.owners is None else rows._replace(lines=self.owners[rows.lines])

    def _work_on(self, work: Callable[[Iterator[Chunk]], T], chunks: Iterator[Chunk]) -> T:
        return work(map(self._chunk, chunks))

    def _chunk(self, chunk: Chunk) -> Chunk:
        before = chunk.before
        if before is not None and self.owners is not None:
            before = np.bincount(self.owners, before, self.lines)
        return Chunk.of(self._changed(chunk.used(self.chosen)), self.lines)._replace(before=before)


class Held(NamedTuple):
    """Rows in memory, as a Readable."""

    rows: Used
    lines: int = 1  # in the table

    def total(self, work: Callable[[Iterator[Chunk]], T], wanted: Array | None = None) -> T:
        return work(iter([Chunk.of(self.rows, self.lines)]))

    def sample(self) -> Used:
        return self.rows


@dataclass(frozen=True)
class LineRows:
    """One line's rows and their least-squares line, all measured from an origin near them."""

    parts: Passes
    best: BestLines
    origin: Origin

    @classmethod
    def of(cls, parts: Passes, best: BestLines, given: Origin) -> "LineRows":
        """The rows measured from their own origin. The parts come measured from the `given` one."""
        x, y = origin = Origin.of(best)

        def measured() -> Iterator[Used]:
            for part in parts():
                yield part._replace(x=part.x - (x - given.x), y=part.y - (y - given.y))

        return cls(measured, best.measured_from(*origin) if x or y else best, origin)

    def all(self) -> Used:
        return Used._make(map(np.concatenate, zip(*self.parts(), strict=True)))

    @property
    def through(self) -> tuple[float, float] | None:
        return (self.best.mean_x, self.best.mean_y) if self.best.pinned else None


class Points(NamedTuple):
    """Some rows to draw, as floats in the data's own units (dates in days), in the order of the data."""

    x: Array
    y: Array
    weight: Array | None  # the weights or the sigmas, as given
    line: Array | None  # each one's line in the table, where there are groups
    sigma_x: Array | None = None  # as given

    def of_line(self, line: int) -> "Points":
        return rows_of(self, np.asarray(self.line == line))._replace(line=None)


class Mark(NamedTuple):
    """A row that a check names, in its line's own terms."""

    line: int
    x: float
    y: float
    w: float
    name: str
