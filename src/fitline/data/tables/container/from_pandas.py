"""What pandas keeps in Parquet and Arrow in its own way: a regular index, and periods."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

import polars as pl

_MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
_WEEKDAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"]
# The length of each period, under its name and the one that it had before pandas 2.2.
_IN_MONTHS = {"Y": 12, "A": 12, "Q": 3, "M": 1}
_IN_MICROSECONDS = {"h": 3600 * 10**6, "H": 3600 * 10**6, "min": 60 * 10**6, "T": 60 * 10**6}
_IN_MICROSECONDS |= {"s": 10**6, "S": 10**6, "ms": 1000, "L": 1000, "us": 1, "U": 1}


def index_in(metadata: str | bytes | None) -> list[Any]:
    """Each level of the index: the name of its column, or else a range."""
    try:
        return list(json.loads(metadata or "")["index_columns"])
    except (ValueError, LookupError, TypeError):
        return []


def range_index(levels: Sequence[Any], header: Collection[str], rows: int) -> tuple[str, range] | None:
    """The name and values of an index that is only in the metadata, unless it just counts the rows."""
    if len(levels) != 1 or not isinstance(level := levels[0], dict):
        return None
    name, values = level["name"], range(level["start"], level["stop"], level["step"])
    if name is None and values == range(rows):
        return None
    name = "__index_level_0__" if name is None else str(name)  # as pandas stores any other index
    # Another program may have dropped rows and kept the metadata.
    return (name, values) if len(values) == rows and name not in header else None


def index_columns(levels: Sequence[Any], header: Sequence[str], stored: int) -> list[int]:
    """The places of the index, among so many stored columns or after them."""
    return [column for column, name in enumerate(header) if name in levels or column >= stored]


def periods_as_dates(cells: pl.Series) -> pl.Series:
    """The start of each period, which pandas stores as a count from 1970. Other cells stay as they are."""
    kind = cells.dtype
    if not isinstance(kind, pl.Extension) or kind.ext_name() != "pandas.period":
        return cells
    frequency = re.search(r'"freq": *"[0-9]*([A-Za-z]+)-?([A-Z]*)"', kind.ext_metadata() or "")
    unit, end = frequency.groups() if frequency else ("", "")
    counts = cells.ext.storage()
    if unit in _IN_MONTHS:
        shift = _MONTHS.index(end or "DEC") - 11  # a year may end in any month
        months = pl.lit(counts) * _IN_MONTHS[unit] + shift
        return pl.select(pl.date(1970 + months // 12, months % 12 + 1, 1).alias(cells.name)).to_series()
    if unit == "W":  # week 0 ends between 28 December 1969 and 3 January 1970
        return (7 * counts + _WEEKDAYS.index(end or "SUN") - 10).cast(pl.Date)
    if unit == "B":  # weekdays, from a Thursday
        return (counts + (counts + 3) // 5 * 2).cast(pl.Date)
    if unit == "D":
        return counts.cast(pl.Date)
    if unit in _IN_MICROSECONDS:
        return (counts * _IN_MICROSECONDS[unit]).cast(pl.Datetime("us"))
    return counts.cast(pl.Datetime("ns")) if unit in ("ns", "N") else cells
