"""Tables whose columns have types."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fitline.data.request import Reading
from fitline.data.tables.container import frames
from fitline.data.tables.container.opening import opened
from fitline.data.tables.table import Wanted


@pytest.fixture(params=["eager", "lazy", "parquet"])
def frame(request, tmp_path):
    def frame(**columns):
        table = pl.DataFrame(columns)
        if request.param == "parquet":
            table.write_parquet(tmp_path / "table")
            return tmp_path / "table"
        return table.lazy() if request.param == "lazy" else table

    return frame


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        ([1.5, None, 2.5], [1.5, 2.5]),
        ([2**60 + 1, None, 2**60 + 2], [2**60 + 1, 2**60 + 2]),
        (pl.Series([2**63 + 1, None, 5], dtype=pl.UInt64), [2**63 + 1, 5]),
        ([Decimal("0.10"), None, Decimal("2.70")], [0.1, 2.7]),
        ([True, None, False], [1, 0]),
        (["1,5", "NA", "2,5"], [1.5, 2.5]),
        ([date(2020, 1, 2), None, date(2020, 3, 4)], ["2020-01-02", "2020-03-04"]),
        (
            pl.Series([datetime(2020, 1, 2, 9), None, datetime(2020, 1, 3, 9)]).dt.replace_time_zone(
                "Asia/Tokyo"
            ),
            ["2020-01-02", "2020-01-03"],
        ),
    ],
)
def test_types(read, frame, cells, meant):
    table = read(frame(x=cells, y=[1, 2, 3]))
    assert (table.pairs, table.skipped) == (list(zip(meant, [1, 3], strict=True)), 1)


@pytest.mark.parametrize("cells", [[[1], [2]], [{"a": 1}, {"a": 2}], [b"1", b"2"]])
@pytest.mark.parametrize("date_format", [None, "%Y"])
def test_other_types_are_refused(refusal, frame, cells, date_format):
    message = refusal(frame(x=cells, y=[1, 2]), "x", "y", date_format=date_format)
    assert 'column "x" holds' in message or "--date-format is for dates written as text" in message


def test_names_are_not_patterns(read, frame):
    assert read(frame(**{"^x.*$": ["1", "2"], "*": [3, 5]})).pairs == [(1, 3), (2, 5)]


def test_pandas_types(read):
    days = pd.date_range("2020-01-01 01:00", periods=3, tz="Europe/Paris", name="day")
    columns = {"y": pd.array([2**60 + 1, None, 3]), "kind": pd.Categorical(["a", "b", None])}
    table = read(pd.DataFrame(columns, index=days), "day", "y", group="kind")
    assert (table.pairs, table.groups) == ([("2020-01-01", 2**60 + 1), ("2020-01-03", 3)], ["a", None])


def test_pandas_columns_of_mixed_objects(read, refusal):
    assert read(pd.DataFrame({"x": [1, "2.5", None], "y": [1, 2, 3]})).pairs == [(1, 1), (2.5, 2)]
    assert 'row 2: "two"' in refusal(pd.DataFrame({"x": [1, "two", 3], "y": [1, 2, 3]}))


def test_options_for_files_are_refused(refusal, frame):
    assert "--skip does not apply" in refusal(frame(x=[1, 2], y=[3, 5]), skip=1)


def test_anything_else_is_refused(refusal):
    assert "but it is a set" in refusal({1, 2})


BIG = [2**60 + 1, None, 2**60 + 2]
INDIA = timezone(timedelta(hours=5, minutes=30))
DAWNS = [datetime(2020, 1, 2, 5, 30, tzinfo=INDIA), None, datetime(2020, 1, 3, 5, 30, tzinfo=INDIA)]


def arrow(cells):
    return pd.arrays.ArrowExtensionArray(cells if isinstance(cells, pa.ChunkedArray) else pa.array(cells))


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (pd.arrays.SparseArray([1.5, None, 2.5], dtype=float), [1.5, 2.5]),
        (pd.arrays.SparseArray([0.0, None, 2.5], fill_value=0.0, dtype=float), [0, 2.5]),
        (arrow([True, None, False]), [1, 0]),
        (arrow(BIG), BIG[::2]),
        (arrow(DAWNS), ["2020-01-02", "2020-01-03"]),
        (arrow([date(1500, 1, 2), None, date(2020, 1, 3)]), ["1500-01-02", "2020-01-03"]),
        (arrow([Decimal(BIG[0]), None, Decimal(BIG[2])]), BIG[::2]),
        ([Decimal(f"{BIG[0]}.00"), None, Decimal(BIG[2])], BIG[::2]),
        ([Decimal("1.250"), Decimal("NaN"), Decimal("9E+2")], [1.25, 900]),
        (pd.PeriodIndex(["2020-01", None, "2020-03"], freq="M"), ["2020-01-01", "2020-03-01"]),
    ],
)
def test_more_pandas_types(read, cells, meant):
    assert read(pd.DataFrame({"x": cells, "y": [1, 2, 3]})).pairs == list(zip(meant, [1, 3], strict=True))


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (pd.to_timedelta([1, 2], unit="ns"), pl.Series([1, 2], dtype=pl.Duration("ns"))),
        (pd.to_timedelta([1, 2], unit="s").as_unit("s"), pl.Series([1000, 2000], dtype=pl.Duration("ms"))),
        (pd.Series([timedelta(1), None], dtype=object), pl.Series([timedelta(1), None])),
        ([time(1, 2), None], pl.Series([time(1, 2), None])),
    ],
)
def test_pandas_times_keep_their_type_and_resolution(cells, meant):
    (batch,) = opened(pd.DataFrame({"x": cells}), Wanted([], 1), Reading(), None).batches([0], [], {})
    assert batch[0].dtype.base_type() == meant.dtype.base_type() and batch[0].equals(meant)


@pytest.mark.parametrize("make", [pa.table, lambda c: pd.DataFrame({k: arrow(v) for k, v in c.items()})])
def test_nulls_in_a_chunked_dictionary_join_no_group(read, make):
    labels = pa.chunked_array([pa.array(part).dictionary_encode() for part in (["a", None], [None, "b"])])
    table = make({"x": [1, 2, 3, 4], "y": [2, 4, 7, 9], "kind": labels})
    assert read(table, "x", "y", group="kind").groups == ["a", None, None, "b"]


@pytest.mark.parametrize("base", [pd.DataFrame, pl.DataFrame])
def test_a_subclass_is_a_frame(read, base):
    assert read(type("Own", (base,), {})({"x": [1, 2], "y": [3, 5]})).pairs == [(1, 3), (2, 5)]


def test_a_name_and_a_position_never_fit_a_column_against_itself(read, refusal):
    frame = pd.DataFrame([[1, 3], [2, 5]])
    assert '1 and 2 are the same column. Choose by name: "0", "1"' in refusal(frame, 1, 2)
    assert read(frame, 0, 1).pairs == read(frame, "0", "1").pairs == [(1, 3), (2, 5)]


def test_a_parquet_zone_may_be_an_offset(read, tmp_path):
    pq.write_table(pa.table({"when": DAWNS, "x": [1, 2, 3], "y": [4, 5, 7]}), tmp_path / "t")
    assert read(tmp_path / "t", "x", "y").pairs == [(1, 4), (2, 5), (3, 7)]
    assert read(tmp_path / "t", "when", "y").pairs == [("2020-01-02", 4), ("2020-01-03", 7)]


@pytest.mark.parametrize("far", ["1500-03-04", "9999-12-31", "2020-01-01T00:00:00.000000001"])
def test_int96_dates_of_any_year(read, tmp_path, far):
    stamps = pd.Series([pd.Timestamp("2000-01-01")] * 1200 + [pd.Timestamp(far)])
    table = pa.table({"when": stamps, "y": range(1201)})
    pq.write_table(table, tmp_path / "t", use_deprecated_int96_timestamps=True, store_schema=False)
    assert read(tmp_path / "t").pairs[-2:] == [("2000-01-01", 1199), (far, 1200)]


@pytest.fixture(params=["parquet", "arrow"])
def stored(request, tmp_path):
    """A pandas frame as a Parquet file or an Arrow table."""

    def stored(frame, rows=None):
        table = pa.Table.from_pandas(frame)[:rows]
        pq.write_table(table, tmp_path / "t")
        return tmp_path / "t" if request.param == "parquet" else table

    return stored


@pytest.mark.parametrize("years", [range(2000, 2003), range(2010, 1995, -5), range(3)], ids=str)
def test_a_regular_index_is_a_column(read, stored, years):
    frame = pd.DataFrame({"y": [3, 5, 9]}, index=pd.RangeIndex(years, name="year"))
    assert read(stored(frame), "year", "y").pairs == list(zip(years, [3, 5, 9], strict=True))


@pytest.mark.parametrize("years", [range(2000, 2003), [2000, 2001, 2005]], ids=str)
def test_an_index_is_x_only_beside_a_single_column(read, stored, years):
    frame = pd.DataFrame({"y": [3, 5, 9]}, index=pd.Index(years, name="year"))
    assert read(stored(frame)).names == read(frame).names == ("year", "y")
    wider = frame.assign(z=[1, 2, 4])
    assert read(stored(wider)).names == read(wider).names == ("y", "z")


def test_a_regular_index_goes_on_through_a_long_table(read, stored, monkeypatch):
    monkeypatch.setattr(frames, "_STREAMED_ROWS", 500)
    frame = pd.DataFrame({"y": range(1200)}, index=pd.RangeIndex(7, 2407, 2, name="n"))
    assert read(stored(frame), "n", "y").pairs == [(7 + 2 * y, y) for y in range(1200)]


def test_an_index_that_only_counts_or_no_longer_fits_is_no_column(refusal, stored):
    frame = pd.DataFrame({"y": [3, 5, 9]})
    assert 'It has 1 column: "y"' in refusal(stored(frame))
    assert 'no column "year"' in refusal(stored(frame.rename_axis("year"), rows=2), "year", "y")


@pytest.mark.filterwarnings("ignore:.*(BDay|PeriodDtype.B.)")
@pytest.mark.parametrize(
    "frequency", ["Y", "Y-JUN", "Q", "Q-MAR", "M", "2M", "W", "W-SAT", "B", "D", "h", "min", "s", "ms", "ns"]
)
def test_stored_periods_are_their_starts(read, stored, frequency):
    periods = pd.PeriodIndex(["1965-03-05 06:07:08", None, "2020-11-30 23:59:59"], freq=frequency, name="t")
    frame = pd.DataFrame({"y": [1, 2, 3]}, index=periods)
    meant = [(periods[0].start_time, 1), (periods[2].start_time, 3)]
    assert [(pd.Timestamp(x), y) for x, y in read(stored(frame), "t", "y").pairs] == meant
