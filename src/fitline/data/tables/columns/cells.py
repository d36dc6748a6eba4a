"""What all readers of a column share: missing values, and how a cell is blamed."""

import shlex
from dataclasses import dataclass

import polars as pl

from fitline.core.errors import DataError
from fitline.core.source import Array
from fitline.core.text import printable, quoted
from fitline.data.labels import PADDING as PADDING
from fitline.data.labels import tidy as tidy
from fitline.data.request import Reading
from fitline.data.tables.table import Batch, Table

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


def named_missing(reading: Reading) -> list[str]:
    """What --missing adds. Its word `none` only says that customary codes are data."""
    return [text.strip() for text in reading.missing if text.strip().lower() != "none"]


def guesses_missing(table: Table, reading: Reading) -> bool:
    """Whether customary codes and marks are looked for: in a file, unless --missing none forbids it."""
    return bool(table.title) and len(named_missing(reading)) == len(reading.missing)


def present(cells: pl.Series, reading: Reading) -> pl.Series:
    """The cells as text without padding, and null where they are missing."""
    texts = cells.cast(pl.String).str.strip_chars(PADDING)
    return texts.set(texts.str.contains(MISSING_MARK) | texts.is_in(named_missing(reading)), None)


def cell_error(table: Table, batch: Batch, column: int, row: int, problem: str) -> DataError:
    text = quoted(str(batch[column][row]).strip(PADDING))
    return DataError(f"{table.place(batch.lines[row])}: {text} in {table.mention(column)} {problem}")


def wrong_kind(table: Table, column: int, found: object, wanted: str) -> DataError:
    return DataError(
        f"{table.subject}: {table.mention(column)} holds {printable(found)}. Choose a column of {wanted}."
    )


def correction(cell: object) -> str:
    text = str(cell).strip(PADDING)
    if "\ufffd" in text:
        return "Name the file's encoding, as in --encoding cp1252."
    option = f"--missing {shlex.quote(printable(text))}" if len(text) <= 60 else "--missing"
    return f"Correct it, or treat it as missing with {option}."


def check_decoded(table: Table, batch: Batch, column: int) -> None:
    """Refuse text whose bytes made no sense, for two different labels could have become one."""
    cells = batch[column]
    if table.separator and (garbled := cells.str.contains("\ufffd", literal=True)).any():
        problem = "has bytes that do not fit the file's encoding. Name it, as in --encoding cp1252."
        raise cell_error(table, batch, column, garbled.arg_true()[0], problem)
