"""Records of figures for many lines. Each field is an array with an entry for each, or one value for all."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fitline.moments.source import Array

Record = TypeVar("Record", bound=NamedTuple)


def entry_of(values: Any, line: int) -> Any:
    return values.item(line) if isinstance(values, np.ndarray) else values


def entries_of(values: Any, lines: Array | slice) -> Any:
    return values[lines] if isinstance(values, np.ndarray) else values


def row_of(record: Record, line: int) -> Record:
    return record._make([v.item(line) if type(v) is np.ndarray else v for v in record])


def as_scalars(record: Record) -> Record:
    """A record of one line, without the axis of lines: arithmetic is far quicker on NumPy's scalars.

    Unlike Python's floats, they divide by 0 as arrays do, so the same formulas serve.
    """
    return record._make([v.T[0] if type(v) is np.ndarray else v for v in record])


def rows_of(record: Record, lines: Array | slice) -> Record:
    return record._make([entries_of(values, lines) for values in record])


def stacked(rows: Sequence[Record]) -> Record:
    return rows[0]._make([np.array(column, float) for column in zip(*rows, strict=True)])


def either(chosen: Any, record: Record, other: Record) -> Record:
    return record._make([np.where(chosen, *pair) for pair in zip(record, other, strict=True)])


def column_of(values: Sequence[Any]) -> Array:
    """An array with an entry for each value, even if those are lists."""
    numbers = all(isinstance(value, int | float | np.number) for value in values)
    return np.array(values) if numbers else np.fromiter(values, object, len(values))
