"""Which column a user means."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from fitline.data.labels import PADDING
from fitline.data.request import Column, Reading
from fitline.data.tables.columns.cells import MISSING_MARK, format_of, is_text, named_missing, present
from fitline.data.tables.columns.days import is_day, is_duration
from fitline.data.tables.columns.evidence import Kind
from fitline.data.tables.columns.formats import formatted, is_clock
from fitline.data.tables.columns.spelling import is_number
from fitline.data.tables.table import Table
from fitline.exceptions import DataError, OptionError
from fitline.formula import LONGEST, Name, parse
from fitline.text import counted, quoted

_MISSING = re.compile(MISSING_MARK)
_KINDS = WeakKeyDictionary[Table, dict[int, Kind | Literal["other"] | None]]()  # each is asked for often
_MOST_LISTED = 40
_CELLS_JUDGED = 30
_INDEX_NAMES = ("", "unnamed:0", "rownames", "__index_level_0__")  # as R and pandas write them


def folded(name: object) -> str:
    """A name without its letter case, its spaces, and the # that makes a header a comment."""
    return "".join(unicodedata.normalize("NFKC", str(name)).casefold().split()).lstrip("#")


def matches(table: Table, wanted: Column) -> list[int]:
    exact = [column for column, name in enumerate(table.header) if name and name == str(wanted)]
    return exact or [
        column for column, name in enumerate(table.header) if name and folded(name) == folded(wanted)
    ]


def has(table: Table, wanted: Column) -> bool:
    return bool(matches(table, wanted)) or _is_position(table, wanted)


def _is_position(table: Table, wanted: Column) -> bool:
    return folded(wanted) in map(str, range(1, len(table.header) + 1))


def find(table: Table, wanted: Column) -> int:
    """The index of the column with this header, or else at this position."""
    found = matches(table, wanted)
    if len(found) == 1:
        return found[0]
    if found:
        positions = " or ".join(str(column + 1) for column in found)
        raise DataError(
            f"{table.subject} has {len(found)} columns named {quoted(wanted)}. Give a position: {positions}."
        )
    if _is_position(table, wanted):
        return int(folded(wanted)) - 1
    with suppress(OptionError):
        formula = parse(str(wanted))
        if isinstance(formula.root, Name) and has(table, formula.root.text):  # in backticks
            return find(table, formula.root.text)
        if formula.names and all(has(table, name) for name in formula.names):
            raise no_column(table, wanted, "A formula can give x, y, weights or sigma, but not this.")
    raise no_column(table, wanted)


def nearest(table: Table, wanted: Column) -> str | None:
    """The header that may have been meant."""
    import difflib

    names = {folded(name): name for name in table.header if name}
    found = difflib.get_close_matches(folded(wanted), names, n=1)
    found += [name for name in names if folded(wanted) in name]
    return names[found[0]] if found else None


def no_column(table: Table, wanted: Column, advice: str = "") -> DataError:
    said, width = [f"{table.subject} has no column {quoted(wanted)}."], len(table.header)
    if meant := nearest(table, wanted):
        said.append(f"Did you mean {quoted(meant)}?")
    if advice:
        said.append(advice)
    if any(table.header):
        said.append(f"Its columns are {listing(table, range(width))}.")
    else:
        said.append(f"It has no header, so give a position from 1 to {width}.")
    if table.goes_on:
        said.append("For a header further down, give --skip N or --lines A-B.")
    if table.guessed_encoding:
        said.append(table.encoding_note)
    return DataError(" ".join(said))


def find_range(table: Table, wanted: Column) -> range | None:
    """The columns from one to another, as in Jan..Dec; None if that is a header, or no range."""
    text = str(wanted)
    if ".." not in text or len(text) > LONGEST or matches(table, wanted):
        return None
    pairs = [
        (text[: dots.start()], text[dots.start() + 2 :]) for dots in re.finditer(r"(?<=.)(?=\.\..)", text)
    ]
    known = {pair: sum(has(table, end) for end in pair) for pair in pairs}
    return between(table, *max(known, key=known.__getitem__)) if any(known.values()) else None


def between(table: Table, first: str, last: str) -> range:
    start, end = find(table, first), find(table, last)
    if end < start:
        raise DataError(
            f"{quoted(f'{first}..{last}')} runs backwards in the table. Give {quoted(f'{last}..{first}')}."
        )
    return range(start, end + 1)


def listing(table: Table, columns: Iterable[int]) -> str:
    names = [quoted(table.header[column]) if table.header[column] else str(column + 1) for column in columns]
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


def kind_of(table: Table, column: int, reading: Reading) -> Kind | Literal["other"]:
    """What most of a column's first cells are."""
    kind = kind_at_start(table, column, reading)
    return kind or ("numbers" if table.sample(column).dtype.is_numeric() else "other")


def kind_at_start(table: Table, column: int, reading: Reading) -> Kind | Literal["other"] | None:
    kinds = _KINDS.setdefault(table, {})
    if column not in kinds:
        kinds[column] = kind_among(table.sample(column), reading)
    return kinds[column]


def kind_among(cells: pl.Series, reading: Reading) -> Kind | Literal["other"] | None:
    """What most of the first of these cells are; None if all are missing."""
    date_format, dtype = format_of(reading), cells.dtype
    if not is_text(cells):
        if cells.null_count() == len(cells) or (dtype.is_float() and np.isnan(cells.to_numpy()).all()):
            return None
        if dtype in (pl.Date, pl.Datetime) or (dtype == pl.Time and date_format):
            return "dates"
        if dtype in (pl.Duration, pl.Time):
            return "durations"
        return "numbers" if dtype.is_numeric() or dtype == pl.Boolean else "other"
    named = named_missing(reading)
    texts = [text.strip(PADDING) for text in cells[:_CELLS_JUDGED].to_list() if text]
    texts = [text for text in texts if not _MISSING.match(text) and text not in named]
    if len(texts) < _CELLS_JUDGED / 2 < len(cells):
        texts = present(cells, reading).drop_nulls()[:_CELLS_JUDGED].to_list()
    if not texts:
        return None
    half = len(texts) / 2
    if sum(map(is_number, texts)) >= half:
        return "numbers"
    if sum(map(is_day, texts)) >= half or (date_format and fits(pl.Series(texts), date_format)):
        return "dates"
    if sum(map(is_duration, texts)) >= half:
        return "dates" if date_format and is_clock(date_format) else "durations"
    return "other"


def fits(cells: pl.Series, date_format: str) -> bool:
    """Whether the format reads most of the first of these cells."""
    texts = cells.drop_nulls()[:_CELLS_JUDGED].cast(pl.String)
    return formatted(texts, date_format).count() >= max(len(texts) / 2, 1)


def candidates(
    table: Table, reading: Reading, taken: Collection[int], needed: int, kinds: Collection[Kind]
) -> list[int]:
    """The columns that could be meant where none is named: of these kinds, or of any if those are too few."""
    free = {c: kind_of(table, c, reading) for c in range(len(table.header)) if c not in taken}
    usable = [column for column, kind in free.items() if kind in kinds]
    if sum(not _counts_rows(table, column) for column in usable[: needed + len(_INDEX_NAMES)]) < needed:
        usable = [column for column, kind in free.items() if kind != "other"]
    if len(usable) > needed:
        return [column for column in usable if not _counts_rows(table, column)]
    # With no choice left, reading the column gives the more exact complaint.
    return list(free) if len(usable) < needed == len(free) else usable


def choose_xy(
    table: Table, reading: Reading, x: int | None, y: int | None, taken: Collection[int]
) -> tuple[int, int]:
    if x is not None and y is not None:
        return x, y
    named = [column for column in (x, y) if column is not None]
    needed = 2 - len(named)
    found = candidates(
        table, reading, [*taken, *named], needed, ["numbers", "dates"] if x is None else ["numbers"]
    )
    if len(found) != needed:
        options = " and ".join(option for option, column in (("-x", x), ("-y", y)) if column is None)
        raise no_choice(table, found, needed, options)
    found.sort(key=lambda c: (kind_of(table, c, reading) != "dates", c not in table.row_names))
    x = found[0] if x is None else x
    y = found[-1] if y is None else y
    return x, y


def no_choice(table: Table, found: list[int], needed: int, options: str) -> DataError:
    if len(found) > needed:
        return DataError(
            f"{table.subject} has {len(found):,} columns that could be used: {listing(table, found)}. "
            f"Choose with {options}."
        )
    width = len(table.header)
    return DataError(
        f"{table.subject} has too few columns of numbers to choose from. It has "
        f"{counted(width, 'column')}: {listing(table, range(width))}. Choose with {options}."
    )


def _counts_rows(table: Table, column: int) -> bool:
    if column in table.row_names:
        return True
    if folded(table.header[column]) not in _INDEX_NAMES or (column and not table.header[column]):
        return False
    if not any(table.header):
        return False
    numbers = table.sample(column).cast(pl.Int64, strict=False)
    return numbers.drop_nulls().n_unique() == len(numbers)
