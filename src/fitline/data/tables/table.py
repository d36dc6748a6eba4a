"""What every container looks like once it is open: named columns, and batches of cells."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from fitline.data.request import Column
from fitline.moments.source import Array, line_array
from fitline.text import quoted

SAMPLE_ROWS = 1000

Notes = dict[str, str]  # one sentence for each kind of remark
Plain = Mapping[int, type[pl.DataType]]  # for some columns, a type in which their text may come if it fits


@dataclass(frozen=True)
class Wanted:
    """What the user asked for, which helps to find the header and the sheet."""

    named: Sequence[Column]
    usable: int  # how many columns of numbers or dates are needed
    likely: str | None = None  # a name that may be there
    ranges: Sequence[Column] = ()  # those of `named` that look like a range, such as Jan..Dec
    is_wide: bool = False  # whether the header is to hold values of x, and so may look like data


@dataclass(frozen=True)
class Batch:
    """Consecutive rows. Each column of cells is named by its index."""

    cells: pl.DataFrame
    line_numbers: range | Array
    share: float | None = None  # of the table, read so far
    texts: pl.DataFrame | None = None  # in a file, every column that may hold the label of a totals row

    def __getitem__(self, column: int) -> pl.Series:
        return self.cells[str(column)]

    @property
    def line_array(self) -> Array:
        return line_array(self.line_numbers)

    @property
    def height(self) -> int:
        return len(self.line_numbers)

    def line_number(self, row: int) -> int:
        return int(self.line_numbers[row])

    def only(self, keep: Array) -> "Batch":
        if keep.all():
            return self
        return Batch(self.cells.filter(keep), self.line_array[keep], self.share)


class Table(ABC):
    title: str = ""  # the file's name, safe to print; empty for a frame in memory
    part: str = ""  # what a frame is called, if it is one of several
    header: Sequence[str]  # one text for each column, empty where it has no name
    units: Sequence[str] = ()  # likewise, where a row of units stands under the header
    notes: Sequence[str] = ()
    row_names: Collection[int] = ()  # columns that only tell the rows apart
    top: int | None = None  # the line of the header, or else of the first row; None where --lines is refused
    goes_on: bool = False  # whether there are lines beyond those in which the header was looked for
    separator: str = ""
    guessed_encoding: str = ""  # of a text file, if it is neither named nor sure
    row_word: str = "row"
    stores_points: bool = False  # whether a cell such as 1.250 was stored as a number, and so is in no doubt
    gives_all: bool = False  # whether a batch has every column, whichever are asked for
    at_once: bool = (
        False  # whether all the rows are to come in one batch, which only a table in memory can do
    )

    @abstractmethod
    def sample(self, column: int) -> pl.Series:
        """A column's first cells."""

    @abstractmethod
    def batches(self, columns: Collection[int], plain: Plain, notes: Notes) -> Iterator[Batch]:
        """At least these columns."""

    def chunks(self, column: int) -> int | None:
        """In how many stretches of memory a column lies; None if it is not in memory."""
        return None

    def as_given(self, column: int) -> object:
        """A column, or its first cells, in the type that its container has for it."""
        return self.sample(column)

    def wall_clock(self, column: int, times: pl.Series) -> pl.Series:
        """Some of a column's times, as the clocks of its own zone show them."""
        return times.dt.replace_time_zone(None)

    def text_columns(self) -> list[int]:
        return [column for column in range(len(self.header)) if self.sample(column).dtype == pl.String]

    def place(self, line: int) -> str:
        name = self.title or self.part
        return f"{name}, {self.row_word} {line}" if name else f"{self.row_word} {line}"

    def name(self, column: int) -> str:
        return self.header[column] or f"column {column + 1}"

    def unit(self, column: int) -> str | None:
        return (self.units[column] or None) if self.units else None

    def mention(self, column: int) -> str:
        """A column, for a message: `column "size"` or `column 2`."""
        return f"column {quoted(self.header[column]) if self.header[column] else column + 1}"

    def mention_at(self, column: int, line: int) -> str:
        """The column that one cell came from."""
        return self.mention(column)

    @property
    def encoding_note(self) -> str:
        """What to say of an encoding that was guessed."""
        return (
            f"The encoding was guessed to be {self.guessed_encoding}. If names or labels look wrong, give "
            "the right one with --encoding."
        )

    @property
    def subject(self) -> str:
        """The table, to begin a sentence."""
        return self.title or self.part.capitalize() or "The table"
