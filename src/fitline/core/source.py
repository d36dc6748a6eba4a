"""What the mathematics asks of data: blocks of rows that can be read again."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Array = NDArray[Any]
Label = str | int | float | bool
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
    lines: range | Array  # each row's number, as its user would look it up
    weight: Array | None = None  # floats: the weights or the sigmas, as given
    group: Array | None = None  # int64 positions in `labels`, or -1 where the label is missing
    labels: Sequence[Label] = ()  # may grow from block to block, but a label keeps its position
    absent: Array | None = None  # True where a value is missing from a column of integers

    def parts(self, most: int = PART_ROWS) -> Iterator["Block"]:
        """Views of the rows, in parts of about equal length."""
        rows = len(self.x)
        if rows <= most:
            yield self
            return
        length = math.ceil(rows / math.ceil(rows / most))
        for part in (slice(start, start + length) for start in range(0, rows, length)):
            weight, group, absent = (
                c if c is None else c[part] for c in (self.weight, self.group, self.absent)
            )
            yield Block(self.x[part], self.y[part], self.lines[part], weight, group, self.labels, absent)


class StartOver(Exception):
    """A late cell changed how a column is read: forget the blocks so far and read the source again.

    Once a source has been read to its end, it never raises this.
    """


def until_settled(read: Callable[[], T]) -> T:
    """What `read` returns, once it gets to the end without having to start over."""
    while True:
        with suppress(StartOver):
            return read()


def label_key(label: Label | None) -> str | None:
    """What tells labels apart: a text file's "1" is a Parquet file's 1, or its 1.0."""
    if label is None:
        return None
    text = str(label)
    return (
        text.lower() if text in ("True", "TRUE", "False", "FALSE") else re.sub(r"^(-?\d+)\.0$", r"\1", text)
    )


def line_array(lines: range | Array) -> Array:
    return np.arange(lines.start, lines.stop) if isinstance(lines, range) else lines


class Source(Protocol):
    """Rows that can be read any number of times."""

    @property
    def names(self) -> tuple[str, str]:
        """The names of x and y."""

    @property
    def notes(self) -> Sequence[str]:
        """What the last whole reading did that its user should know, in sentences."""

    def blocks(self) -> Iterator[Block]:
        """The rows, in order."""

    def place(self, line: int) -> str:
        """Where a row is, for a message: `houses.csv, line 14` or `row 3`."""
