"""The pandas index that a user's rows came with."""

from typing import Any

import numpy as np

from fitline.moments.source import Array
from fitline.moments.values import as_column


def index_columns(index: Any) -> dict[str, Array]:
    """A column for each level. Times in a zone are in UTC, and a period counts as its start."""
    columns: dict[str, Array] = {}
    for at, name in enumerate(index.names):
        level = index.get_level_values(at)
        usual = "index" if index.nlevels == 1 else f"level_{at}"
        columns[usual if name is None or str(name) in columns else str(name)] = _values(level)
    return columns


def _values(level: Any) -> Array:
    if hasattr(level.dtype, "pyarrow_dtype") and level.dtype.kind in "Mm":
        return np.asarray(level.array.__arrow_array__())
    if level.inferred_type in ("date", "datetime"):  # Python's own, as pandas reads dates from Parquet
        return as_column(level, "the index")
    level = level.to_timestamp() if hasattr(level, "to_timestamp") else level
    return np.asarray(level.tz_convert(None) if getattr(level, "tz", None) else level)


def index_times(index: Any) -> tuple[str, Array] | None:
    """The name and values of its one level of dates or durations, if it has just one."""
    levels = [(name, values) for name, values in index_columns(index).items() if values.dtype.kind in "Mm"]
    return (levels[0][0], as_column(levels[0][1], "the index")) if len(levels) == 1 else None
