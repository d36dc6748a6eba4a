"""What every container looks like once it is open: named columns, and batches of cells."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from fitline.core.source import Array, line_array
from fitline.core.text import quoted
from fitline.data.request import Column

SAMPLE_ROWS = 1000

Notes = dict[str, str]  # one sentence for each kind of remark


@dataclass(frozen=True)
class Wanted:
    """What the user asked for, which helps to find the header and the sheet."""

    named: Sequence[Column]
    usable: int  # how many columns of numbers or dates are needed
    likely: str | None = None  # a name that may be there


@dataclass(frozen=True)
class Batch:
    """Consecutive rows. Each column of cells is named by its index."""

    cells: pl.DataFrame
    lines: range | Array
    share: float | None = None  # of the table, read so far
    texts: pl.DataFrame | None = None  # cells in which to look for the label of a totals row

    def __getitem__(self, column: int) -> pl.Series:
        return self.cells[str(column)]

    @property
    def line_array(self) -> Array:
        return line_array(self.lines)

    def only(self, keep: Array) -> "Batch":
        if keep.all():
            return self
        return Batch(self.cells.filter(keep), self.line_array[keep], self.share, self.texts)


class Table(ABC):
    title: str = ""  # the file's name, safe to print; empty for a frame in memory
    header: Sequence[str]  # one text for each column, empty where it has no name
    notes: Sequence[str] = ()
    row_names: Collection[int] = ()  # columns that only tell the rows apart
    top: int | None = None  # the line of the header, or else of the first row; None where --lines is refused
    separator: str = ""
    row_word: str = "row"
    habit: set[str] | None = None  # the decimal marks that it uses, once they have been looked for

    @abstractmethod
    def sample(self, column: int) -> pl.Series:
        """A column's first cells."""

    @abstractmethod
    def batches(self, columns: Collection[int], plain: Collection[int], notes: Notes) -> Iterator[Batch]:
        """At least these columns. Those in `plain` may come as floats where their text is plain numbers."""

    def place(self, line: int) -> str:
        return f"{self.title}, {self.row_word} {line}" if self.title else f"{self.row_word} {line}"

    def name(self, column: int) -> str:
        return self.header[column] or f"column {column + 1}"

    def mention(self, column: int) -> str:
        """A column, for a message: `column "size"` or `column 2`."""
        return f"column {quoted(self.header[column]) if self.header[column] else column + 1}"

    @property
    def subject(self) -> str:
        """The table, to begin a sentence."""
        return self.title or "The table"
