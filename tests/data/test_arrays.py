"""Awkward values, in each of the containers that people keep them in."""

import datetime
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import close

import fitline
from fitline import DataError

pytestmark = pytest.mark.usefixtures("kernel")


@pytest.mark.parametrize(
    "y",
    [
        [3, np.nan, 7, 9],
        [3, None, 7, 9],
        [3, pd.NA, 7, 9],
        [Decimal(3), Decimal("NaN"), 7, 9.0],
        pl.Series([3, None, 7, 9]),
        pl.Series([3.0, None, 7, 9]),
        pd.Series([3, None, 7, 9], dtype="Int64"),
        pd.Series([3, None, 7, 9], dtype="Float64"),
        np.ma.array([3, 100, 7, 9], mask=[0, 1, 0, 0]),
    ],
)
def test_a_missing_value_leaves_its_pair_out(y):
    found = fitline.fit([1, 2, 3, 4], y)
    assert (found.slope, found.intercept, found.rows, found.skipped) == (2, 1, 3, 1)


@pytest.mark.parametrize("verb", [fitline.fit, fitline.descend])
@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1, 2, 3, 4], [3, np.inf, 7, 9], "row 2: y is infinite"),
        ([0.1, 0.1, 0.1], [1, 2, 4], "x never varies"),
        ([], [], "no rows"),
        ([1], [2], "only 1 row"),
        ([1, 2], [None, None], "no rows.*missing: 2 rows"),
        ([1, 2, 3], [1, 2], "equal length"),
        ([1, "two", 3], [1, 2, 3], 'row 2: "two" in x is text'),
        (np.array(["1", "2"]), [1, 2], "text"),
        ([1, 2, 3], np.array([1, 2j, 3]), "complex"),
        (np.ones((3, 2)), [1, 2, 3], "one column"),
        ([[1, 2], [3, 4]], [1, 2], "one column"),
        (3, 4, "sequence of numbers"),
        ({1, 2}, [1, 2], "sequence of numbers"),
        ("size", "price", "data="),
        ([1, 2], None, "both x and y"),
        (np.array([1, 2], "m8[M]"), [1, 2], "no fixed length"),
    ],
)
def test_bad_input_is_named(verb, x, y, message):
    with pytest.raises(DataError, match=message):
        verb(x, y)


def test_flat_y():
    found = fitline.fit([1, 2, 4], [0.1, 0.1, 0.1])
    assert (found.slope, found.intercept, found.r_squared, found.slope_p) == (0, 0.1, None, None)


def test_two_rows():
    found = fitline.fit([1, 3], [2, 8]).to_dict()
    assert (found["slope"], found["intercept"]) == (3, -1)
    for key in ("slope_se", "intercept_se", "slope_ci", "intercept_ci", "slope_p", "residual_sd"):
        assert found[key] is None


@pytest.mark.parametrize(
    "x",
    [
        np.array([[1], [2], [3]]),
        [[1], [2], [3]],
        range(1, 4),
        np.array([1, 0, 2, 0, 3.0])[::2],
        np.array([1, 2, 3], ">f8"),
        np.array([1, 2, 3], "f2"),
        np.array([1, 2, 3], "u1"),
        pd.DataFrame({"a": [1, 2, 3]}),
        pl.DataFrame({"a": [1, 2, 3]}),
    ],
)
def test_any_single_column(x):
    found = fitline.fit(x, np.array([2, 4, 6]))
    assert (found.slope, found.intercept, found.rows) == (2, 0, 3)


def test_pandas_series_pair_by_label():
    x = pd.Series([1, 2, 4], index=list("abc"), name="dose")
    found = fitline.fit(x, pd.Series([9, 3, 5], index=list("cab"), name="effect"))
    assert (found.slope, found.intercept, found.x_name, found.y_name) == (2, 1, "dose", "effect")
    with pytest.raises(DataError, match="labels"):
        fitline.fit(x, pd.Series([3, 5, 9]))


@pytest.mark.parametrize(
    ("x", "y", "slope", "intercept"),
    [
        (np.array([20000000, 20000002, 20000006], "f4"), [1, 2, 4], 0.5, -9999999),
        (1.7e9 + np.arange(4), [1, 3, 5, 7], 2, -3399999999),
        ([1e160, 2e160, 3e160], [1e160, 2e160, 3e160], 1, 0),
        ([1e-160, 2e-160, 3e-160], [1e-160, 2e-160, 3e-160], 1, 0),
        ([10**30, 10**30 + 2], [0, 1], 0.5, -5e29),
    ],
)
def test_exact_lines(x, y, slope, intercept):
    found = fitline.fit(x, y)
    assert (found.slope, found.intercept) == (slope, intercept)


@pytest.mark.parametrize("verb", [fitline.fit, fitline.descend])
def test_nanosecond_integers_keep_their_digits(verb):
    x = 1700000000000000000 + np.array([0, 100, 200, 300])
    found = verb(x, [0, 1, 2, 3])
    assert found.slope == close(0.01, 15)
    assert found.predict(x).y == pytest.approx([0, 1, 2, 3], abs=1e-14)
    assert found.line(int(x[1])) == close(1, 14)
    assert fitline.fit(x, [0, 1, 2, 3]).r_squared == 1


def test_tiny_scatter_is_not_lost():
    assert fitline.fit([0, 1, 2, 3], [0, 1 + 1e-9, 2 - 1e-9, 3]).slope_se == close(4.2426e-10, 4)


DAYS = np.array(["2024-01-01", "2024-01-02", "2024-01-04"], "M8[D]")


@pytest.mark.parametrize(
    "x",
    [
        *(DAYS.astype(f"M8[{unit}]") for unit in ("D", "h", "s", "ms", "us", "ns")),
        DAYS.tolist(),
        pd.Series(DAYS),
        pd.DatetimeIndex(DAYS),
        pd.Series(DAYS).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        pl.Series(DAYS),
        pl.Series(DAYS).cast(pl.Datetime("ns", "UTC")).dt.convert_time_zone("Asia/Tokyo"),
    ],
)
def test_dates_count_in_days(x):
    found = fitline.fit(x, [10, 12, 16])
    assert (found.slope, found.intercept) == (2, 10 - 2 * 19723)
    assert found.line(datetime.date(2024, 1, 11)) == found.predict("2024-01-11").y == close(30, 14)
    with pytest.raises(DataError, match="needs a date"):
        found.predict(2030)


@pytest.mark.parametrize(
    "x", [[*DAYS.tolist(), None], np.ma.array(np.append(DAYS, DAYS[0]), mask=[0, 0, 0, 1])]
)
def test_a_missing_date_leaves_its_pair_out(x):
    found = fitline.fit(x, [10, 12, 16, 99])
    assert (found.slope, found.skipped) == (2, 1)
    assert found.predict(x).to_dict()["predictions"][3]["y"] is None


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_frames(frame):
    data = frame({"size": [1, 2, 3, 4], "price": [3.0, 5, 7, 100], "town": list("aaab")})
    found = fitline.fit("size", "price", data=data, where="town=a")
    assert (found.slope, found.intercept, found.x_name) == (2, 1, "size")


@pytest.mark.slow
def test_large_arrays_are_not_copied():
    x = np.arange(4_000_000.0)
    y = np.sqrt(x)
    fitline.fit(x[:99], y[:99])  # enough rows to import all that the errors need
    tracemalloc.start()
    fitline.fit(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 4
