"""Lists, NumPy arrays, and pandas or polars columns, as a Source."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fitline.core.errors import DataError
from fitline.core.source import Array, Block, Label
from fitline.core.text import counted
from fitline.core.values import as_column, flat, is_dated, is_missing, offsets

_MOST_DIRECT_KEY = 1 << 17  # integer keys below this serve as their own positions


class ArraySource:
    notes: Sequence[str] = ()

    def __init__(self, x: Any, y: Any, weight: Any = None, group: Any = None, *, within: str = "") -> None:
        self.names = _name(x, "x"), _name(y, "y")
        self.group_name = None if group is None else _name(group, "group")
        self._within = within
        given = _paired_by_label({"x": x, "y": y, "the weights": weight, "the groups": group})
        (self._x, x_absent), (self._y, y_absent) = _numbers(given["x"], "x"), _numbers(given["y"], "y")
        self._weight = None if weight is None else floats(given["the weights"], "the weights")
        self._group: Array | None
        self._labels: Sequence[Label]
        self._group, self._labels = (None, ()) if group is None else _positions(given["the groups"])
        for name, column in zip(given, (self._x, self._y, self._weight, self._group), strict=True):
            if column is not None and len(column) != len(self._x):
                lengths = f"x has {counted(len(self._x), 'value')} and {name} {len(column):,}"
                raise DataError(f"The columns must be of equal length, but {lengths}.")
        masks = [mask for mask in (x_absent, y_absent) if mask is not None]
        self._absent = np.logical_or.reduce(masks) if masks else None

    def blocks(self) -> Iterator[Block]:
        if rows := len(self._x):
            yield Block(
                self._x, self._y, range(1, rows + 1), self._weight, self._group, self._labels, self._absent
            )

    def place(self, line: int) -> str:
        return f"{self._within}row {line}"


def library_of(value: object) -> str:
    """The package that a value's type comes from, found without importing any."""
    return type(value).__module__.partition(".")[0]


def floats(values: Any, name: str) -> Array:
    column, absent = _numbers(values, name)
    if is_dated(column):
        raise DataError(f"Expected numbers as {name}, but found dates.")
    column = column if column.dtype.kind == "f" else offsets(column)
    return column if absent is None else np.where(absent, math.nan, column)


def _name(values: Any, role: str) -> str:
    name = getattr(values, "name", None) if library_of(values) in ("pandas", "polars") else None
    return role if name is None or name == "" else str(name)


def _paired_by_label(columns: dict[str, Any]) -> dict[str, Any]:
    """pandas columns belong together by their index, never by their order."""
    indexed = [
        name
        for name, column in columns.items()
        if library_of(column) == "pandas" and hasattr(column, "index")
    ]
    for name in indexed[1:]:
        first, index = columns[indexed[0]].index, columns[name].index
        if index.equals(first):
            continue
        if not (index.is_unique and first.is_unique and len(index) == len(first) and index.isin(first).all()):
            raise DataError(
                f"The pandas labels of {indexed[0]} and {name} differ, so their rows cannot be paired. "
                "Align them first, or pair them by position with .to_numpy()."
            )
        columns[name] = columns[name].reindex(first)
    return columns


def _numbers(values: Any, name: str) -> tuple[Array, Array | None]:
    """A column, and where its integers are missing: turning those into NaN would cost the others digits."""
    library, dtype = library_of(values), getattr(values, "dtype", None)
    absent = None
    if library == "polars" and dtype is not None and dtype.is_integer():
        absent = values.is_null().to_numpy() if values.null_count() else None
        values = values.to_list() if str(dtype).endswith("128") else values.fill_null(0)
    elif library == "pandas" and hasattr(dtype, "numpy_dtype") and dtype.kind in "iub":  # type: ignore[union-attr]
        absent, values = np.asarray(values.isna()), values.to_numpy(dtype.numpy_dtype, na_value=0)  # type: ignore[union-attr]
    elif library == "pandas" and getattr(dtype, "tz", None):
        values = values.to_numpy(dtype.base)  # type: ignore[union-attr]
    elif isinstance(values, np.ma.MaskedArray) and values.dtype.kind in "fiub":
        absent, values = np.ma.getmaskarray(values).reshape(-1), values.data
    return as_column(values, name), absent


def _positions(values: Any) -> tuple[Array, Sequence[Label]]:
    """Each row's place among the distinct labels (-1 if it has none), and those labels."""
    if np.ma.isMaskedArray(values) or (library_of(values) == "polars" and values.null_count()):
        values = values.tolist() if np.ma.isMaskedArray(values) else values.to_list()
    elif hasattr(values, "factorize"):
        positions, distinct = values.factorize()
        return positions, [as_label(label) for label in distinct]
    keys = flat(
        np.asarray(values) if hasattr(values, "__array__") else np.array(values, object), "the groups"
    )
    if keys.dtype == np.int64 and len(keys):
        most = int(keys.view(np.uint64).max())  # a negative key looks huge
        if most < min(_MOST_DIRECT_KEY, max(len(keys), 256)):
            return keys, range(most + 1)
    if keys.dtype.kind in "iub":
        return _integer_positions(keys)
    places: dict[Any, int] = {}
    items = list(keys) if is_dated(keys) else keys.tolist()
    positions = np.array(
        [-1 if is_missing(key) else places.setdefault(key, len(places)) for key in items], np.int64
    )
    return positions, [as_label(label) for label in places]


def _integer_positions(keys: Array) -> tuple[Array, Sequence[Label]]:
    least, most = (int(keys.min()), int(keys.max())) if len(keys) else (0, math.inf)
    if keys.dtype.kind == "i" and most - least < _MOST_DIRECT_KEY:
        return np.subtract(keys, least, dtype=np.int64), range(least, int(most) + 1)
    distinct, positions = np.unique(keys, return_inverse=True)
    return positions, distinct.tolist()


def as_label(value: Any) -> Label:
    """A group's label as JSON can hold it."""
    plain = value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
    return (
        plain
        if type(plain) in (str, int, bool) or (type(plain) is float and math.isfinite(plain))
        else str(plain)
    )
