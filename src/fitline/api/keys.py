"""The values of a result's keys: as JSON has them, and as the columns of a frame."""

import math
from collections.abc import Container, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from fitline.forks import refuse_after_fork
from fitline.moments.exact import defined
from fitline.moments.source import Array, GroupName, Label
from fitline.moments.values import is_dated, iso, offsets
from fitline.stats.variables import Variables

if TYPE_CHECKING:
    import polars as pl


def plain(value: Any) -> Any:
    """As JSON has it: None for what is undefined, and dates as ISO text. A row of two is an interval."""
    if not isinstance(value, np.ndarray):
        return defined(value) if isinstance(value, float) else list(value) if type(value) is tuple else value
    if value.ndim == 2:
        pairs = map(list, zip(*map(plain, value.T), strict=True))
        return [None if pair == [None, None] else pair for pair in pairs]
    if is_dated(value):
        return [None if np.isnat(moment) else iso(moment) for moment in value]
    return list(map(plain, value.tolist()))


def plain_interval(ends: Array) -> list[float | None] | None:
    ends_or_none: list[float | None] | None = plain(ends[None])[0]
    return ends_or_none


def records_of(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A record for each row of these columns."""
    rows = zip(*(plain(column) for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def series_of(name: str, values: Array) -> list["pl.Series"]:
    """A column with nulls for what is undefined; for intervals two, ending in _low and _high."""
    import polars as pl

    refuse_after_fork()
    if values.ndim == 2:
        return [*series_of(f"{name}_low", values[:, 0]), *series_of(f"{name}_high", values[:, 1])]
    if values.dtype.kind in "fm":
        floats = offsets(values) if values.dtype.kind == "m" else values.astype(float, copy=False)
        infinite = np.isinf(floats)
        floats = np.where(infinite, math.nan, floats) if infinite.any() else floats
        return [pl.Series(name, floats, nan_to_null=True)]
    if is_dated(values) and np.datetime_data(values.dtype)[0] in ("h", "m", "s"):
        values = values.astype("M8[ms]")
    cells: Any = values.tolist() if values.dtype == object else values
    if values.dtype == object and not set(map(type, cells)) <= {str, int, type(None)}:
        cells = [plain(float(cell) if isinstance(cell, Fraction) else cell) for cell in cells]
    return [pl.Series(name, cells, strict=False)]


def label_array(labels: Sequence[Label | None]) -> Array:
    """An entry for each label, even if those are tuples."""
    if isinstance(labels, range):
        return np.arange(labels.start, labels.stop)
    return np.fromiter(labels, object, len(labels))


def with_parts_apart(columns: Mapping[str, Any], names: GroupName | None) -> dict[str, Any]:
    """Where labels are tuples, a column for each part in place of "group", named as in the data."""
    apart: dict[str, Any] = {}
    for key, values in columns.items():
        if key == "group" and isinstance(names, tuple):
            taken = {end for key in columns for end in (key, f"{key}_low", f"{key}_high")} - {"group"}
            for at, name in enumerate(names):
                own = free_name(name, "group_", {*taken, *apart})
                apart[own] = np.fromiter((label[at] for label in values), object, len(values))
        else:
            apart[key] = values
    return apart


def free_name(name: str, prefix: str, taken: Container[str]) -> str:
    while name in taken:
        name = prefix + name
    return name


def unit_columns(variables: Variables) -> dict[str, str]:
    """What a table of lines counts in, where x or y is a time or a logarithm."""
    units = {"x_unit": variables.x.unit, "y_unit": variables.y.unit, "log": variables.log}
    return {key: unit for key, unit in units.items() if unit}


def frame_of(columns: Mapping[str, Any]) -> "pl.DataFrame":
    """Arrays as columns. Any other value is the same in every row."""
    import polars as pl

    rows = next(len(values) for values in columns.values() if isinstance(values, np.ndarray))
    series = []
    for name, values in columns.items():
        if isinstance(values, np.ndarray):
            series += series_of(name, values)
        else:
            kind = pl.Float64 if isinstance(values, float) else pl.String
            series.append(pl.repeat(plain(values), rows, dtype=kind, eager=True).alias(name))
    return pl.DataFrame(series)


def flat_frame(rows: Sequence[Mapping[str, Any]]) -> "pl.DataFrame":
    """Records of the same keys as a table. A nested record becomes a column for each of its own."""

    def flattened(row: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        for name, value in row.items():
            nested = isinstance(value, Mapping)
            yield from ((f"{name}_{key}", each) for key, each in value.items()) if nested else [(name, value)]

    import polars as pl

    refuse_after_fork()
    frame = pl.DataFrame([dict(flattened(row)) for row in rows], strict=False, infer_schema_length=None)
    return frame.with_columns(pl.col(pl.Null).cast(pl.Float64))
