"""Tables whose columns have types: polars and pandas frames, and Parquet files."""

import base64
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import polars as pl

from fitline.data.arrays import without_zone
from fitline.data.tables.container.files import File, failures
from fitline.data.tables.container.from_pandas import index_columns, index_in, periods_as_dates, range_index
from fitline.data.tables.table import SAMPLE_ROWS, Batch, Notes, Plain, Table
from fitline.exceptions import DataError

_STREAMED_ROWS = 500_000
_DECIMAL_DIGITS = 38
_SLICED_ROWS = 1_000_000


def frame_table(data: Any) -> Table:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return PolarsTable(data)
    if "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame):
        return PandasTable(data)
    if "pyarrow" in sys.modules and isinstance(data, sys.modules["pyarrow"].Table):
        return ArrowTable(data)
    raise DataError(
        f"data must be a path, or a pandas, polars or Arrow table, but it is a {type(data).__name__}."
    )


class PolarsTable(Table):
    def __init__(self, frame: pl.DataFrame | pl.LazyFrame) -> None:
        self._frame = frame
        self._height: int | None = None
        with self._failures():
            self._head = (
                frame.head(SAMPLE_ROWS).collect() if isinstance(frame, pl.LazyFrame) else frame[:SAMPLE_ROWS]
            )
        self.header = self._head.columns

    def chunks(self, column: int) -> int | None:
        return self._frame.to_series(column).n_chunks() if isinstance(self._frame, pl.DataFrame) else None

    def sample(self, column: int) -> pl.Series:
        cells = self._head.to_series(column).alias("")  # polars takes some names for patterns
        return periods_as_dates(cells)

    def batches(self, columns: Collection[int], plain: Plain, notes: Notes) -> Iterator[Batch]:
        if isinstance(self._frame, pl.DataFrame):
            yield from _sliced([self._frame.to_series(c).alias(str(c)) for c in columns], self.at_once)
            return
        with self._failures():
            chosen = self._scan(self._frame, columns).select(
                pl.nth(column).alias(str(column)) for column in columns
            )
            yield from _numbered(chosen.collect_batches(chunk_size=_STREAMED_ROWS), self._height)

    def _scan(self, frame: pl.LazyFrame, columns: Collection[int]) -> pl.LazyFrame:
        return frame

    def _failures(self) -> AbstractContextManager[None]:
        return failures("The frame", "cannot be computed")


class ParquetTable(PolarsTable):
    def __init__(self, file: File) -> None:
        self.title, self._file = file.title, file
        with self._failures():
            metadata = pl.read_parquet_metadata(file.seekable_source())
            schema = metadata.get("ARROW:schema", "")
            if re.search(rb"[-+][0-9]{2}:[0-9]{2}\0", base64.b64decode(schema)):
                # polars panics at a zone such as +05:30, though the instants are stored in UTC.
                os.environ["POLARS_IGNORE_TIMEZONE_PARSE_ERROR"] = "1"
            frame = self._parquet()
            self._stored, height = frame.collect_schema(), frame.select(pl.len()).collect().item()
            levels = index_in(metadata.get("pandas"))
            self._index = range_index(levels, self._stored, height)
            super().__init__(self._with_index(frame))
        self._height = height
        self.row_names = index_columns(levels, self.header, len(self._stored))

    def batches(self, columns: Collection[int], plain: Plain, notes: Notes) -> Iterator[Batch]:
        for batch in super().batches({*columns, *self.text_columns()}, plain, notes):
            yield replace(batch, texts=batch.cells)

    def wall_clock(self, column: int, times: pl.Series) -> pl.Series:
        zone = getattr(times.dtype, "time_zone", None) or ""
        if not zone.startswith(("+", "-")):
            return super().wall_clock(column, times)
        utc = times.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        return utc.dt.offset_by(zone.replace(":", "h") + "m")  # polars knows no zone such as +05:30

    def _parquet(self, **options: Any) -> pl.LazyFrame:
        return pl.scan_parquet(self._file.seekable_source(), glob=False, hive_partitioning=False, **options)

    def _with_index(self, frame: pl.LazyFrame) -> pl.LazyFrame:
        if not self._index:
            return frame
        name, values = self._index
        index = pl.first().cast(pl.Int64) * values.step + values.start
        return frame.with_row_index(name).select(pl.nth(range(1, len(self._stored) + 1)), index)

    def _scan(self, frame: pl.LazyFrame, columns: Collection[int]) -> pl.LazyFrame:
        """INT96 stamps come as nanoseconds, unless their years are beyond what those can count."""
        schema, coarser = self._stored, pl.ScanCastOptions(datetime_cast="nanosecond-downcast")
        for column in columns:
            name = self.header[column]
            if isinstance(kind := schema.get(name), pl.Datetime) and kind.time_unit == "ns":
                trial = pl.Schema({**schema, name: pl.Datetime("us", kind.time_zone)})
                other = self._parquet(schema=trial, cast_options=coarser)
                farthest = other.select(pl.nth(column).to_physical().abs().max()).collect(engine="streaming")
                if (farthest.item() or 0) >= (1 << 63) // 1000:
                    schema, frame = trial, self._with_index(other)
        return frame

    def _failures(self) -> AbstractContextManager[None]:
        return failures(self.title, "is not a whole Parquet file")


class PandasTable(Table):
    """Converts only the columns in use. A named index counts as a column, after the others."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self._levels = [
            i for i, name in enumerate(frame.index.names) if name is not None and name not in frame
        ]
        labels = [*frame.columns, *(frame.index.names[level] for level in self._levels)]
        self.header = [
            " ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in labels
        ]
        self.row_names = range(frame.shape[1], len(labels))
        self._samples: dict[int, pl.Series] = {}
        self._converted: dict[int, pl.Series] = {}

    def chunks(self, column: int) -> int | None:
        return 1

    def sample(self, column: int) -> pl.Series:
        if column in self._converted:
            return self._converted[column][:SAMPLE_ROWS]
        if column not in self._samples:
            self._samples[column] = _from_pandas(self.as_given(column)[:SAMPLE_ROWS])
        return self._samples[column]

    def batches(self, columns: Collection[int], plain: Plain, notes: Notes) -> Iterator[Batch]:
        for column in set(columns) - self._converted.keys():
            cells = _from_pandas(self.as_given(column), coded=self.at_once)
            self._converted[column] = cells.alias(str(column))
        return _sliced([self._converted[column] for column in columns], self.at_once)

    def as_given(self, column: int) -> Any:
        if column in self.row_names:
            return self._frame.index.get_level_values(self._levels[column - self._frame.shape[1]]).array
        return self._frame.iloc[:, column].array

    def wall_clock(self, column: int, times: pl.Series) -> pl.Series:
        import pandas as pd

        cells = self.as_given(column)
        dtype = getattr(cells, "categories", cells).dtype
        if isinstance(dtype, pd.ArrowDtype):
            return _in_arrow_zone(times, dtype.pyarrow_dtype)
        zone = getattr(dtype, "tz", None)
        return _from_pandas(
            pd.DatetimeIndex(times.to_numpy(), tz="UTC").tz_convert(zone).tz_localize(None).array
        )


class ArrowTable(Table):
    def __init__(self, table: Any) -> None:
        levels, stored = index_in((table.schema.metadata or {}).get(b"pandas")), table.num_columns
        if index := range_index(levels, table.column_names, table.num_rows):
            name, values = index
            table = table.append_column(name, [np.arange(values.start, values.stop, values.step)])
        self._table, self.header = table, table.column_names
        self.row_names = index_columns(levels, self.header, stored)

    def sample(self, column: int) -> pl.Series:
        return _from_arrow(self._table.column(column)[:SAMPLE_ROWS])

    def chunks(self, column: int) -> int | None:
        return int(self._table.column(column).num_chunks)

    def as_given(self, column: int) -> Any:
        return self._table.column(column)

    def wall_clock(self, column: int, times: pl.Series) -> pl.Series:
        return _in_arrow_zone(times, self._table.column(column).type)

    def batches(self, columns: Collection[int], plain: Plain, notes: Notes) -> Iterator[Batch]:
        return _sliced([_from_arrow(self._table.column(c)).alias(str(c)) for c in columns], self.at_once)


def levels_of(index: Any) -> Iterator[pl.Series]:
    """The levels of a pandas index. Times keep their zone, or are in UTC if polars does not know it."""
    for level in map(index.get_level_values, range(index.nlevels)):
        cells = _from_pandas(level.array)
        if zone := getattr(level, "tz", None):
            cells = cells.dt.replace_time_zone("UTC")
            with suppress(ZoneInfoNotFoundError, ValueError, pl.exceptions.ComputeError):
                cells = cells.dt.convert_time_zone(ZoneInfo(str(zone)).key)  # polars may not check a name
        yield cells


def _in_arrow_zone(times: pl.Series, kind: Any) -> pl.Series:
    """Times in UTC, as the clocks in the zone of this Arrow type show them."""
    import pyarrow as pa

    cells, zone = times.to_arrow(), getattr(getattr(kind, "value_type", kind), "tz", None)
    return _from_arrow(without_zone(cells.cast(pa.timestamp(cells.type.unit, zone))))


def _from_arrow(cells: Any) -> pl.Series:
    arrow = sys.modules["pyarrow"]
    with failures("A column of the table", "cannot be read"):
        if arrow.types.is_dictionary(cells.type):
            cells = cells.cast(cells.type.value_type)
        if getattr(cells.type, "tz", None):
            cells = cells.cast(arrow.timestamp(cells.type.unit, "UTC"))  # polars knows no zone such as +05:30
        return periods_as_dates(pl.Series("", cells))


def _from_pandas(cells: Any, *, coded: bool = False) -> pl.Series:
    """A pandas array, by way of NumPy: polars' own conversion needs pyarrow.

    Categories of text may stay `coded`, which spares finding them again.
    """
    import pandas as pd

    dtype = cells.dtype
    if isinstance(cells, pd.arrays.ArrowExtensionArray):
        return _from_arrow(cells.__arrow_array__())
    if isinstance(dtype, pd.SparseDtype):
        return _from_pandas(pd.Series(np.asarray(cells)).array)
    if isinstance(dtype, pd.CategoricalDtype):
        known, codes = _from_pandas(cells.categories.array), pl.Series(cells.codes)
        if coded and known.dtype == pl.String and known.n_unique() == len(known):
            enum = pl.Enum(known)
            return codes.cast(pl.Series(dtype=enum).to_physical().dtype, strict=False).cat.to(enum)
        return known.gather(codes.cast(pl.UInt32, strict=False))  # -1, for a missing value, becomes null
    if isinstance(dtype, pd.PeriodDtype):
        return _from_pandas(cells.to_timestamp())
    if dtype.kind == "M":
        instants = pd.DatetimeIndex(cells)
        utc = (instants.tz_convert(None) if instants.tz else instants).to_numpy()
        return pl.Series(utc.astype("datetime64[ms]") if instants.unit == "s" else utc)
    if dtype.kind == "m":
        spans = np.asarray(cells)
        return pl.Series(spans.astype("timedelta64[ms]") if spans.dtype == "timedelta64[s]" else spans)
    if dtype.kind == "f":
        single = dtype.itemsize == 4
        native = isinstance(cells, pd.arrays.NumpyExtensionArray)
        floats = np.asarray(cells) if native else cells.to_numpy(dtype=dtype.numpy_dtype, na_value=np.nan)
        return pl.Series(floats.astype(np.float32 if single else np.float64, copy=False))
    missing = np.asarray(cells.isna())
    if dtype.kind in "iub":
        whole = pl.Series(
            np.asarray(cells.fillna(dtype.type(0)) if missing.any() else cells, dtype=dtype.numpy_dtype)
        )
        return whole.set(pl.Series(missing), None) if missing.any() else whole
    objects = np.where(missing, np.array(None), np.asarray(cells, dtype=object)).tolist()
    kind = pd.api.types.infer_dtype(objects, skipna=True)
    if kind == "string":
        return pl.Series(objects, dtype=pl.String)
    if kind in ("boolean", "floating", "mixed-integer-float"):
        return pl.Series(objects, dtype=pl.Boolean if kind == "boolean" else pl.Float64, strict=False)
    if kind in ("timedelta", "timedelta64"):
        return _from_pandas(pd.to_timedelta(objects).array)
    if kind == "time":
        return pl.Series(objects, dtype=pl.Time)
    if kind == "decimal":
        given = [cell for cell in objects if cell is not None]
        if all(cell.is_finite() for cell in given):
            scale = max(0, *(-cell.as_tuple().exponent for cell in given))
            if max(0, *(cell.adjusted() + 1 for cell in given)) + scale <= _DECIMAL_DIGITS:
                return pl.Series([c if c is None else f"{c:f}" for c in objects]).cast(
                    pl.Decimal(scale=scale)
                )
        # Text holds those that polars cannot. With an exponent, 1.250 cannot pass for a thousand and more.
        objects = [c if c is None else format(c, "e" if c != c.to_integral() else ".0f") for c in objects]
    texts = pl.Series([None if cell is None else str(cell) for cell in objects], dtype=pl.String)
    whole = texts.cast(pl.Int64, strict=False) if kind == "integer" else texts
    return whole if whole.null_count() == texts.null_count() else texts


def _sliced(columns: list[pl.Series], at_once: bool) -> Iterator[Batch]:
    frame = pl.DataFrame(columns)
    return _numbered([frame] if at_once and frame.height else frame.iter_slices(_SLICED_ROWS), frame.height)


def _numbered(parts: Iterable[pl.DataFrame], height: int | None) -> Iterator[Batch]:
    done = 0
    for part in parts:
        lines = range(done + 1, done + 1 + part.height)
        done += part.height
        yield Batch(pl.DataFrame(list(map(periods_as_dates, part))), lines, done / height if height else None)
