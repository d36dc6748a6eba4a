"""Lists, NumPy arrays, and pandas, polars, Arrow or xarray columns, as a Source."""

import datetime
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, Sized
from contextlib import suppress
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from fitline.data.crossing import Crossing, crossed_name, crossed_order
from fitline.data.distinct import categories_in, distinct_cells, distinct_integers
from fitline.data.label_order import declared_order
from fitline.data.labels import are_labels, as_label, values_of
from fitline.data.pairing import is_indexed, is_xarray, paired_by_label, shared_index
from fitline.exceptions import DataError
from fitline.moments.source import Array, Block, Label
from fitline.moments.values import as_column, flat, is_dated, offsets
from fitline.text import counted

_LIBRARIES = "pandas", "polars", "pyarrow", "dask"
_MOST_DIRECT_KEY = 1 << 17  # integer keys below this serve as their own positions


class ArraySource:
    notes: Sequence[str] = ()
    y_columns: tuple[str, ...] = ()
    derived_from = None, None

    def __init__(
        self,
        x: Any,
        y: Any,
        weight: Any = None,
        group: Any = None,
        *,
        sigma_x: Any = None,
        within: str = "",
        wall_clock: bool = False,
    ) -> None:
        self.names = name_of(x, "x"), name_of(y, "y")
        self.stated_units = stated_unit_of(x), stated_unit_of(y)
        by = label_columns(group, x)
        suffixes = [""] if len(by) == 1 else [f"_{number + 1}" for number in range(len(by))]
        self.group_name = crossed_name([name_of(c, f"group{s}") for c, s in zip(by, suffixes, strict=True)])
        self.label_order = crossed_order([declared_order(_column(column)) for column in by])
        self._within = within
        roles = ["the groups"] if len(by) == 1 else [f"column {n + 1} of the groups" for n in range(len(by))]
        given = paired_by_label(
            {"x": x, "y": y, "the weights": weight, "sigma_x": sigma_x, **dict(zip(roles, by, strict=True))}
        )
        if wall_clock:
            given["x"] = without_zone(given["x"])
        (self._x, x_absent), (self._y, y_absent) = _numbers(given["x"], "x"), _numbers(given["y"], "y")
        for role in ("the weights", "sigma_x"):
            if isinstance(given[role], Real):
                given[role] = np.full(len(self._x), given[role])
        self._weight = None if weight is None else floats(given["the weights"], "the weights")
        self._sigma_x = None if sigma_x is None else _errors_of(self._x, given["sigma_x"])
        coded = [label_positions(given[role]) for role in roles]
        columns = self._x, self._y, self._weight, self._sigma_x, *(codes for codes, _ in coded)
        for name, column in zip(given, columns, strict=True):
            if column is not None and len(column) != len(self._x):
                lengths = f"x has {counted(len(self._x), 'value')} and {name} {len(column):,}"
                raise DataError(f"The columns must be of equal length, but {lengths}.")
        self._group: Array | None
        self._labels: Sequence[Label]
        self._group, self._labels = Crossing().of(coded) if coded else (None, ())
        masks = [mask for mask in (x_absent, y_absent) if mask is not None]
        self._absent = np.logical_or.reduce(masks) if masks else None

    def blocks(self) -> Iterator[Block]:
        if rows := len(self._x):
            yield Block(
                self._x,
                self._y,
                range(1, rows + 1),
                self._weight,
                self._group,
                self._labels,
                self._absent,
                self._sigma_x,
            )

    def place(self, line: int) -> str:
        return f"{self._within}row {line}"


def label_columns(by: Any, x: Any) -> list[Any]:
    """The columns in `by`: itself, unless it is a frame or a list of columns."""
    library = library_of(by)
    if library and len(names := getattr(by, "column_names" if library == "pyarrow" else "columns", ())) > 1:
        return [by.iloc[:, at] if hasattr(by, "iloc") else by[name] for at, name in enumerate(names)]
    if isinstance(by, list | tuple) and by:
        first = by[0]
        if library_of(first) == "dask":
            return list(by)
        if isinstance(first, list | tuple | range) or (hasattr(first, "__array__") and np.ndim(first)):
            # As many plain lists as there are rows may each be a row.
            may_be_rows = library_of(x) != "dask" and isinstance(x, Sized) and len(by) == len(x)
            if not may_be_rows or (hasattr(first, "__array__") and len(first) == len(by) > 1):
                return list(by)
    return [] if by is None else [by]


def library_of(value: object) -> str | None:
    """The library of columns that a value's type is or descends from, found without importing any."""
    return _library_of_type(type(value))  # type: ignore[arg-type]


@lru_cache(maxsize=64)
def _library_of_type(of: type) -> str | None:
    packages = (kind.__module__.partition(".")[0] for kind in of.__mro__)
    return next((package for package in packages if package in _LIBRARIES), None)


def as_asked(values: Any, name: str) -> Any:
    """Values to put into a line. A library's column becomes an array that keeps its digits and its gaps."""
    values = _from_xarray(values)
    if _library_of_column(values) is None:
        return values
    column, absent = _numbers(values, name)
    return column if absent is None else np.ma.array(column, mask=absent)


def without_zone(values: Any) -> Any:
    """One time or many, as the clocks of their own zone show them. Other values stay as they are."""
    column = _column(values)
    library, dtype = _library_of_column(column), getattr(column, "dtype", None)
    if library == "pyarrow" and getattr((column := _decoded(column)).type, "tz", None):
        import pyarrow.compute as pc

        return pc.local_timestamp(column)
    if getattr(dtype, "time_zone", None):
        return column.dt.replace_time_zone(None)
    if library == "pandas" and getattr(dtype, "tz", None):
        return getattr(column, "array", column).tz_localize(None)
    if hasattr(column, "__array__"):
        objects = np.asanyarray(column)
        return np.frompyfunc(without_zone, 1, 1)(objects) if objects.dtype.kind in "OU" else values
    if isinstance(column, str):
        with suppress(ValueError):
            if (time := datetime.datetime.fromisoformat(column)).tzinfo:
                return time.replace(tzinfo=None).isoformat()
    elif isinstance(column, datetime.datetime) and column.tzinfo:
        return column.replace(tzinfo=None)
    elif isinstance(column, Iterable) and not isinstance(column, bytes | Mapping | Set):
        return list(map(without_zone, column))
    return values


def floats(values: Any, name: str) -> Array:
    column, absent = _numbers(values, name)
    if is_dated(column):
        raise DataError(f"Expected numbers as {name}, but found dates.")
    column = column if column.dtype.kind == "f" else offsets(column)
    return column if absent is None else np.where(absent, math.nan, column)


def _errors_of(x: Array, values: Any) -> Array:
    """The known errors of x, in its own unit, which for dates is the day."""
    in_seconds = _numbers(values, "sigma_x")[0].dtype.kind == "m"
    return floats(values, "sigma_x") / (86_400 if in_seconds and is_dated(x) else 1)


def name_of(values: Any, role: str) -> str:
    named = library_of(values) in ("pandas", "polars") or is_xarray(values)
    name = getattr(values, "name", None) if named else None
    return role if name is None or name == "" else str(name)


def stated_unit_of(values: Any) -> str | None:
    return values.attrs.get("units") if is_xarray(values) else None


def index_of(data: Any, given: Sequence[Any], sigma_x: Any = None) -> Any:
    """The pandas index that the rows follow: a frame's, or the one by which the columns were paired."""
    if data is not None:
        return data.index if is_indexed(data) else None
    return shared_index([*given[:3], sigma_x, *label_columns(given[3], given[0])])


def _from_xarray(values: Any) -> Any:
    """What an xarray array holds: as pandas has it, if NumPy has no such type, as for times in a zone."""
    if not is_xarray(values):
        return values
    # Older xarray says that a coordinate in a zone holds objects, and gives those as integers.
    dtype = values.indexes.get(values.name, values).dtype if values.dtype == object else values.dtype
    if isinstance(dtype, np.dtype) or values.ndim != 1:
        return values.to_numpy()
    return values.variable.to_index()


def _column(values: Any) -> Any:
    """The column within an xarray array, a frame of one column, or pandas' wrapping of Arrow data."""
    values = _from_xarray(values)
    library = library_of(values)
    if library and getattr(values, "shape", ())[1:] == (1,):
        if library == "pandas":
            values = values.iloc[:, 0]
        else:
            values = values[:, 0] if library == "polars" else values[0]
    if library == "pandas" and hasattr(getattr(values, "dtype", None), "pyarrow_dtype"):
        return getattr(values, "array", values).__arrow_array__()
    return values


def _library_of_column(values: Any) -> str | None:
    """As `library_of`, but None for frames, expressions, scalars and a MultiIndex."""
    methods = hasattr(values, "is_null") or hasattr(values, "factorize")
    single = hasattr(values, "__array__") and getattr(values, "nlevels", 1) == 1
    return library_of(values) if methods and single else None


def _numbers(values: Any, name: str) -> tuple[Array, Array | None]:
    """A column, and where its integers are missing: turning those into NaN would cost the others digits."""
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind == "f":
        return values, None
    values, absent = _column(values), None
    library = _library_of_column(values)
    if library == "polars" and values.dtype.is_integer():
        absent = values.is_null().to_numpy() if values.null_count() else None
        values = values.to_list() if str(values.dtype).endswith("128") else values.fill_null(0)
    elif library == "pandas":
        values, absent = _pandas_numbers(getattr(values, "array", values))
    elif library == "pyarrow":
        values, absent = _arrow_numbers(_decoded(values))
    elif isinstance(values, np.ma.MaskedArray) and values.dtype.kind in "fiub":
        absent, values = np.ma.getmaskarray(values).reshape(-1), values.data
    return as_column(values, name), absent


def _pandas_numbers(column: Any) -> tuple[Any, Array | None]:
    import pandas as pd

    if isinstance(column.dtype, pd.CategoricalDtype):
        known = column.categories.array
        nullable = pd.array(np.asarray(known)) if known.dtype.kind in "iub" else known
        column = nullable.take(column.codes, allow_fill=True)
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.to_timestamp(), None
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return column.tz_convert(None), None
    if column.dtype.kind in "iub" and (absent := np.asarray(column.isna())).any():
        return column.fillna(column.dtype.type(0)), absent
    return column, None


def _arrow_numbers(column: Any) -> tuple[Any, Array | None]:
    import pyarrow as pa

    if column.null_count and (pa.types.is_integer(column.type) or pa.types.is_boolean(column.type)):
        return column.fill_null(pa.scalar(0).cast(column.type)), np.asarray(column.is_null())
    return column, None


def _decoded(column: Any) -> Any:
    """Arrow's values in place of a dictionary, whose nulls NumPy would turn into another of its entries."""
    return column.cast(column.type.value_type) if hasattr(column.type, "index_type") else column


def label_positions(values: Any) -> tuple[Array, Sequence[Label]]:
    """Each row's position among the distinct labels (-1 if it has none), and those labels."""
    codes, distinct = _factorised(_column(values))
    if isinstance(distinct, range):
        return codes, distinct
    distinct = list(distinct)
    if are_labels(distinct):
        return codes, distinct
    known: dict[Label, int] = {}
    labels = map(as_label, distinct)
    merged = [-1 if label is None else known.setdefault(label, len(known)) for label in labels]
    return codes if len(known) == len(merged) else np.array([*merged, -1], np.int64)[codes], list(known)


def _factorised(values: Any) -> tuple[Array, Iterable[Any]]:
    """Each row's position among the distinct values, or -1, and those values."""
    library = _library_of_column(values)
    if library == "pandas":
        return values.factorize()  # type: ignore[no-any-return]
    if library == "pyarrow":
        import pyarrow as pa

        if not pa.types.is_nested((values := _decoded(values)).type):
            encoded = pa.chunked_array(values.dictionary_encode()).combine_chunks()
            known = encoded.dictionary
            exact = getattr(known.type, "unit", None) == "ns" and not getattr(known.type, "tz", None)
            codes = np.asarray(encoded.indices.fill_null(-1), np.int64)
            return codes, np.asarray(known) if exact else known.to_pylist()
    if library == "polars" and values.dtype.is_integer() and not values.null_count():
        values = values.to_list() if str(values.dtype).endswith("128") else values
    elif library == "polars" and not (values.dtype.is_nested() or values.dtype.is_object()):
        if coded := categories_in(values):
            return coded
        codes, firsts = distinct_cells(values)
        return codes, values_of(values.gather(firsts))
    if np.ma.isMaskedArray(values):
        codes, known = _factorised(values.data)
        return np.where(np.ma.getmaskarray(values).reshape(-1), -1, codes), known
    keys = flat(
        np.asarray(values) if hasattr(values, "__array__") else np.array(values, object), "the groups"
    )
    if keys.dtype.kind in "iub":
        return _factorised_integers(keys)
    if keys.dtype.kind in "fMm":
        known, codes = np.unique(keys, return_inverse=True)
        return codes, known
    items = keys.tolist()  # hashing text is quicker than sorting it
    try:
        known = {item: at for at, item in enumerate(dict.fromkeys(items))}
    except TypeError:
        raise DataError("the groups must be one column, but a row holds several values.") from None
    return np.fromiter(map(known.__getitem__, items), np.int64, len(items)), known


def _factorised_integers(keys: Array) -> tuple[Array, Iterable[Any]]:
    span, first = min(_MOST_DIRECT_KEY, max(len(keys), 256)), keys[:8].tolist()
    if keys.dtype.kind == "i" and first and max(first) - min(first) < span:
        # A negative key looks huge.
        if keys.dtype == np.int64 and (top := int(keys.view(np.uint64).max())) < span:
            return keys, range(top + 1)
        least, most = int(keys.min()), int(keys.max())
        if most - least < span:
            return np.subtract(keys, least, dtype=np.int64), range(least, most + 1)
    codes, firsts = distinct_integers(keys)
    return codes, keys[firsts].tolist()
