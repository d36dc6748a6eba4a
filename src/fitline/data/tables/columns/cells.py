"""What all readers of a column share: their shape, and missing values."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import polars as pl

from fitline.data.labels import PADDING
from fitline.data.request import Reading
from fitline.data.tables.columns.evidence import Cell, Evidence, Style
from fitline.data.tables.table import Batch, Table
from fitline.exceptions import DataError
from fitline.moments.source import Array
from fitline.text import printable

# Patterns in this package are written to mean the same to Python and to polars.
MISSING_MARK = (
    r"(?i)^(?:[-.:*?_–—−…]*|#?n/?a|n\.[ad]\.?|n/?d|[-+]?nan|nat|<na>|\(?null\)?|none|nil|missing|\\n)$"
)


@dataclass(frozen=True)
class Values:
    """A batch of one column. Missing and bad cells are NaN or NaT, or else marked in `absent`."""

    array: Array
    absent: Array | None = None
    bad: Array | None = None  # True for cells that are neither a value nor missing

    def only(self, keep: Array | slice) -> "Values":
        absent, bad = (None if mask is None else mask[keep] for mask in (self.absent, self.bad))
        return Values(self.array[keep], absent, bad)


def known(values: Values) -> Array:
    found: Array = values.array == values.array if values.absent is None else ~values.absent
    return found


def either(first: Array | None, second: Array | None) -> Array | None:
    """The cells that either mask marks. None marks no cell."""
    if first is None:
        return second
    return first if second is None else first | second


class Reader(ABC):
    """One reading of a column: turns its cells into values in one style, and notes what they show."""

    follows_order = True  # whether times may run on from row to row
    wall_clock = False  # whether a time's zone is dropped, and not applied
    beside: int | None = None  # a column that may hold the rest of each value

    def __init__(self, table: Table, column: int, reading: Reading, style: Style) -> None:
        self.table, self.column, self.reading, self.style = table, column, reading, style
        self.evidence = Evidence(table.mention(column))

    @abstractmethod
    def read(self, batch: Batch, keep: Array | None = None) -> Values:
        """The values of all rows. Those that `keep` leaves out still show how the column is spelled."""

    def cell(self, batch: Batch, row: int) -> Cell:
        text = str(batch[self.column][row]).strip(PADDING)
        line = batch.line_number(row)
        return Cell(self.table.place(line), self.table.mention_at(self.column, line), text)

    def first_cell(self, batch: Batch, found: pl.Series, rows: pl.Series | None = None) -> Cell:
        """The first for which `found` is true. That is about these `rows` of the batch, or else all."""
        first = found.arg_max() or 0
        return self.cell(batch, first if rows is None else rows[first])


def is_text(cells: pl.Series) -> bool:
    return cells.dtype in (pl.String, pl.Categorical, pl.Enum)


def format_of(reading: Reading) -> str | None:
    """What --date-format gives. Its word `none` only says that nothing else is to be taken for a date."""
    return None if reading.date_format == "none" else reading.date_format


def named_missing(reading: Reading) -> list[str]:
    """What --missing adds. Its word `none` only says that customary codes are data."""
    return [text.strip() for text in reading.missing if text.strip().lower() != "none"]


def guesses_missing(table: Table, reading: Reading) -> bool:
    """Whether customary codes and marks are looked for: in a file, unless --missing none forbids it."""
    return bool(table.title) and len(named_missing(reading)) == len(reading.missing)


def present(cells: pl.Series, reading: Reading) -> pl.Series:
    """The cells as text without padding, and null where they are missing."""
    texts = cells.cast(pl.String).str.strip_chars(PADDING)
    missing = texts.str.contains(MISSING_MARK)
    if named := named_missing(reading):
        missing |= texts.is_in(named)
    return texts.set(missing, None) if missing.any() else texts


def wrong_kind(table: Table, column: int, found: object, wanted: str) -> DataError:
    return DataError(
        f"{table.subject}: {table.mention(column)} holds {printable(found)}. Choose a column of {wanted}."
    )
