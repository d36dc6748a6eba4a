"""What the mathematics asks of data: blocks of rows that can be read again."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = Any  # a float; or an array, with one for each of many lines
Label = str | int | float | bool | tuple[Any, ...]  # a tuple has a part for each of several columns
Sources = str | tuple[str, ...] | None  # the header that a formula has, or each of several
GroupName = str | tuple[str, ...]
PART_ROWS = 1 << 19  # enough to hide Python's share of the work, and few enough that a copy is cheap


@dataclass(frozen=True)
class Block:
    """Some consecutive rows, as flat NumPy arrays of one length.

    x and y hold floats, or integers where digits would otherwise be lost (Python's own beyond 64 bits).
    Either may hold datetime64 in UTC or timedelta64, in one unit throughout a source.
    NaN and NaT are missing values.
    """

    x: Array
    y: Array
    line_numbers: range | Array  # each row's number, as its user would look it up
    weight: Array | None = None  # floats: the weights or the sigmas, as given
    group: Array | None = None  # int64 positions in `labels`, or -1 where the label is missing
    labels: Sequence[Label] = ()  # may grow from block to block, but a label keeps its position
    absent: Array | None = None  # True where a value is missing from a column of integers
    sigma_x: Array | None = None  # floats: the known errors of x

    @property
    def missing(self) -> Array | None:
        """Rows that lack a value, though x, y and the weight may not show it."""
        if self.sigma_x is None:
            return self.absent
        return np.asarray(np.isnan(self.sigma_x) | (False if self.absent is None else self.absent))

    def take(self, rows: Array | slice) -> "Block":
        """A copy of these rows."""
        columns = self.x, self.y, self.weight, self.group, self.absent, self.sigma_x
        copy: Any = (lambda c: c[rows].copy()) if isinstance(rows, slice) else (lambda c: c.take(rows))
        x, y, weight, group, absent, sigma_x = (None if c is None else copy(c) for c in columns)
        numbers = line_numbers_at(self.line_numbers, rows)
        return Block(x, y, numbers, weight, group, self.labels, absent, sigma_x)  # type: ignore[arg-type]

    def parts(self, most: int = PART_ROWS) -> Iterator["Block"]:
        """Views of the rows, in parts of about equal length."""
        rows = len(self.x)
        if rows <= most:
            yield self
            return
        length = math.ceil(rows / math.ceil(rows / most))
        yield from (self.view(slice(start, start + length)) for start in range(0, rows, length))

    def view(self, rows: slice) -> "Block":
        weight, group, absent, sigma_x = (
            c if c is None else c[rows] for c in (self.weight, self.group, self.absent, self.sigma_x)
        )
        return Block(
            self.x[rows], self.y[rows], self.line_numbers[rows], weight, group, self.labels, absent, sigma_x
        )


def usable(
    x: Array, y: Array, w: Array | None, group: Array | None = None, absent: Array | None = None
) -> Array:
    """The one rule for which rows count: those with no missing value, and a weight that is not 0."""
    used = ~(np.isnan(x) | np.isnan(y))
    if w is not None:
        used &= ~np.isnan(w) & (w != 0)
    if group is not None:
        used &= group >= 0
    return np.asarray(used if absent is None else used & ~absent)


def parts_of(label: Label | None) -> tuple[Any, ...]:
    """The parts of a label, or of a group's name: one for each column."""
    if label is None:
        return ()
    return label if isinstance(label, tuple) else (label,)


def line_array(numbers: range | Array) -> Array:
    return np.arange(numbers.start, numbers.stop) if isinstance(numbers, range) else numbers


def line_numbers_at(numbers: Any, rows: Array | slice) -> Any:
    from_range = isinstance(numbers, range) and not isinstance(rows, slice)
    return numbers.start + rows if from_range else numbers[rows]


class Source(Protocol):
    """Rows that can be read any number of times."""

    @property
    def names(self) -> tuple[str, str]:
        """The names of x and y."""

    @property
    def stated_units(self) -> tuple[str | None, str | None]:
        """The units that x and y say they are in, apart from their names."""

    @property
    def group_name(self) -> GroupName | None:
        """The name of the column of labels, or of each of several, if there is any."""

    @property
    def derived_from(self) -> tuple[Sources, Sources]:
        """The columns that x and y are worked out from, if they are formulas."""

    @property
    def y_columns(self) -> tuple[str, ...]:
        """The names of the columns that y is made of, if several were asked for."""

    @property
    def label_order(self) -> Sequence[Label]:
        """The labels in their own order, if they have one. For tuples, the order of each part."""

    @property
    def notes(self) -> Sequence[str]:
        """What the last whole reading did that its user should know, in sentences."""

    def blocks(self) -> Iterator[Block]:
        """The rows, in order."""

    def place(self, line: int) -> str:
        """Where a row is, for a message: `houses.csv, line 14` or `row 3`."""
