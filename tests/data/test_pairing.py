"""Labelled and lazy columns are paired row with row, or refused. In all these data, y is 2x."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xarray as xr
from support import close, exact_fit

import fitline
from fitline import DataError, OptionError, fit
from fitline.data.index import index_times

RANDOM = np.random.default_rng(0)
ROWS = 300
X = RANDOM.permutation(ROWS) + 1.0
TABLE = pd.DataFrame({"key": range(ROWS), "tied": RANDOM.integers(0, 9, ROWS), "x": X, "y": 2 * X})
TABLE = TABLE.assign(noisy=2 * X + RANDOM.normal(0, 50, ROWS), w=1 / X, g=X % 2, h=X % 3)


def lazy(table=TABLE):
    return dd.from_pandas(table, npartitions=3)


def merged():
    return lazy(TABLE[["key", "x", "g"]]).merge(lazy(TABLE.drop(columns=["x", "g"])), on="key")


SHUFFLES = {
    "merge": merged,
    "set_index": lambda: lazy().set_index("tied"),
    "sort": lambda: lazy().sort_values("tied"),
}


@pytest.fixture(autouse=True)
def restless_shuffles(monkeypatch):
    """Dask's shuffle on disk leaves rows in the order in which threads finish. Here no two orders agree."""
    from dask.dataframe.dask_expr import _shuffle

    collect, random = _shuffle.collect, np.random.default_rng(0)
    monkeypatch.setattr(
        _shuffle, "collect", lambda *given: collect(*given).sample(frac=1, random_state=random)
    )
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.mark.parametrize("shuffle", SHUFFLES)
def test_series_of_a_shuffled_frame(shuffle):
    frame = SHUFFLES[shuffle]()
    assert fitline.descend(frame.x, frame.y).slope == close(2, 6)
    found = fit(frame.x, frame.noisy, weights=frame.w, by=frame.g, errors="classical")
    for label, rows in TABLE.groupby("g"):
        assert found[label].slope == close(float(exact_fit(rows.x, rows.noisy, rows.w).slope), 13)
    assert (found.x_name, found.y_name) == ("x", "noisy")


def test_columns_derived_from_a_shuffled_frame():
    frame = merged()
    assert fit(frame[["x"]], frame.rename(columns={"y": "twice"}).twice).slope == 2
    assert fit(frame.x, frame.y + 100 * frame.h, sigma=frame.w, within=frame.h).slope == close(2, 12)
    by_x = lazy().set_index("x")
    assert fit(by_x.index, by_x.y).slope == 2


def test_series_of_different_frames_need_an_index_that_pairs_them():
    assert fit(lazy(TABLE.x), lazy(TABLE.y[::-1])).slope == 2
    with pytest.raises(DataError, match="different frames, and have no index"):
        fit(merged().x.persist(), merged().y.persist())
    by_tied = lazy().set_index("tied")
    with pytest.raises(DataError, match="their index repeats"):
        fit(by_tied.x.persist(), by_tied.y.persist())
    with pytest.raises(DataError, match="partitioned differently"):
        fit(lazy(TABLE.x), lazy(TABLE.y.set_axis(TABLE.index + 1)))


@pytest.mark.parametrize("method", ["disk", pytest.param("tasks", marks=pytest.mark.slow)])
@pytest.mark.long
def test_arrays_of_a_shuffled_frame_are_refused_with_advice_that_works(method):
    with dask.config.set({"dataframe.shuffle.method": method}):
        frame = merged()
        for x, y in [(frame.x.values, frame.y.values), (X, frame.y.to_dask_array(lengths=True))]:
            with pytest.raises(DataError, match=r"frame\.persist\(\)"):
                fit(x, y)
        with pytest.raises(DataError, match=r"frame\.persist\(\)"):
            fit(frame.x, frame[["y", "noisy"]], axis=0)
        with pytest.raises(DataError, match=r"frame\.persist\(\)"):
            fit(*(xr.DataArray(frame[name].to_dask_array(lengths=True)) for name in "xy"))
        both = frame[["x", "y"]].to_dask_array(lengths=True)
        assert fit(both[:, 0], both[:, 1]).slope == 2
        assert fit(both[:, 0], both, axis=0).slope.tolist() == [1, 2]
        frame = frame.persist()
        assert fit(frame.x.values, frame.y.values).slope == 2
        assert fit(frame.x, frame[["x", "y"]], axis=0).slope.tolist() == [1, 2]


def test_dask_beside_columns_in_memory():
    order = RANDOM.permutation(ROWS)
    assert fit(da.from_array(X, 50)[order], 2 * X[order]).slope == 2
    found = fit(da.from_array(X, 50), TABLE.noisy, weights=TABLE.w[::-1])
    assert found.slope == close(float(exact_fit(X, TABLE.noisy, TABLE.w).slope), 13)
    frame = merged()
    for given in ({"weights": frame.w}, {"by": [TABLE.g, frame.h]}, {"by": TABLE.g, "within": frame.h}):
        with pytest.raises(DataError, match="only be paired with other Dask series"):
            fit(TABLE.x, TABLE.y, **given)
    with pytest.raises(OptionError, match="with Dask"):
        fit(TABLE.x, TABLE.y, sigma=TABLE.w, sigma_x=frame.w)
    with pytest.raises(DataError, match="from one frame"):
        fit(TABLE.x[::-1], lazy()[["x", "y"]], axis=0)


def labelled(name):
    """A column of the table, in an order of its own."""
    return xr.DataArray(TABLE[name].sample(frac=1, random_state=list(TABLE).index(name)), dims="row")


def test_xarray_columns_are_paired_by_label_and_keep_their_names():
    found = fit(labelled("x"), labelled("noisy"), weights=labelled("w").to_series(), by=labelled("g"))
    for label, rows in TABLE.groupby("g"):
        assert found[label].slope == close(float(exact_fit(rows.x, rows.noisy, rows.w).slope), 13)
    assert (found.x_name, found.y_name, found.by) == ("x", "noisy", "g")
    assert fit(labelled("x").expand_dims("one"), labelled("y")).slope == 2
    assert fit(xr.DataArray(X), xr.DataArray(2 * X[::-1])[::-1]).slope == 2  # no coordinate, so by position


@pytest.mark.parametrize("rows", [TABLE.index + 1, TABLE.tied])
def test_other_labels_are_refused(rows):
    y = xr.DataArray(TABLE.y.set_axis(rows), dims="row")
    for call in (lambda: fit(labelled("x"), y), lambda: fit(TABLE.x, y.expand_dims(site=2), axis="row")):
        with pytest.raises(DataError, match="labels differ"):
            call()


@pytest.mark.parametrize("grid", ["xarray", "lazy xarray", "pandas", "numpy"])
@pytest.mark.parametrize("column", [labelled, lambda name: labelled(name).to_series()])
def test_labelled_columns_beside_a_grid(grid, column):
    x, y = column("x"), TABLE[["y", "noisy"]]
    y = {
        "xarray": xr.DataArray(y, dims=("row", "site")),
        "lazy xarray": xr.DataArray(y, dims=("row", "site")).chunk(site=1),
        "pandas": y,
        "numpy": y.to_numpy()[labelled("x").row],
    }[grid]
    found = fit(x, y, weights=column("w"), axis=0)
    assert found.slope == close([2, float(exact_fit(X, TABLE.noisy, TABLE.w).slope)], 13)
    assert found.x_name == "x"


def test_a_grid_of_x_is_paired_on_both_axes():
    x = xr.DataArray(TABLE[["x", "noisy"]], dims=("row", "site"))
    assert fit(x[::-1, ::-1].T, x * [2, 3], axis="row").slope == close([2, 3], 13)


def test_a_time_coordinate_in_a_zone():
    time = pd.date_range("2024-01-01", periods=90, freq="D", tz="Asia/Tokyo")
    y = xr.DataArray(2.0 * np.arange(90), {"time": time}, name="level")
    found = fit(y.time[::-1], y)
    assert (found.slope, found.x_name, found.predict(y.time[3:5]).y.tolist()) == (2, "time", [6, 8])
    assert fit("time", y.expand_dims(site=2)).slope.tolist() == [2, 2]
    assert fit(y.time, y + 50 * time.month.to_numpy(), season=True).slope == close(2, 12)  # Tokyo's months


def test_windows_and_residuals_follow_the_first_labels():
    x, y = labelled("x"), labelled("noisy").to_series()
    slopes = fit(x, y, window=5).slope
    last = TABLE.loc[x.row[-5:].to_numpy()]
    assert slopes[last.index[-1]] == close(float(exact_fit(last.x, last.noisy).slope), 12)


@pytest.mark.parametrize("kind", ["pandas", "xarray", "dask"])
def test_a_new_point_keeps_its_own_weight(kind):
    line, frame = fit(X, TABLE.noisy, weights=TABLE.w), merged()
    column = {"pandas": lambda n: labelled(n).to_series(), "xarray": labelled, "dask": frame.__getitem__}[
        kind
    ]
    found = line.predict(column("x"), weights=column("w"))
    expected = line.predict(found.x, weights=1 / found.x)
    np.testing.assert_array_equal(found.prediction_interval, expected.prediction_interval)
    found = line.invert(column("y"), weights=column("w"), replicates=column("h") + 1, dilution=column("x"))
    x = found.y / 2
    expected = line.invert(found.y, weights=1 / x, replicates=x % 3 + 1, dilution=x)
    np.testing.assert_array_equal(found.x_ci, expected.x_ci)


def test_a_new_weight_with_other_labels_is_refused_unless_it_is_the_only_one():
    line = fit(X, TABLE.noisy, weights=TABLE.w)
    with pytest.raises(DataError, match="labels differ"):
        line.predict(TABLE.x[:3], weights=TABLE.w[3:6])
    one = line.predict(TABLE.x[:3], weights=pd.Series([2], ["a"]))
    np.testing.assert_array_equal(one.prediction_interval, line.predict(X[:3], weights=2).prediction_interval)


@pytest.mark.parametrize("kind", [pa.date32(), pa.date64(), pa.timestamp("s", "Asia/Tokyo"), None])
def test_arrow_and_python_dates_serve_as_an_index(kind):
    days = np.array(["2024-01-01", "2024-01-02", "2024-01-05", "2024-01-06"], "M8[D]")
    cells = (
        pd.arrays.ArrowExtensionArray(pa.array(days.astype("M8[s]")).cast(kind)) if kind else days.tolist()
    )
    index = pd.Index(cells, name="day")
    name, times = index_times(index)
    assert name == "day" and (times == days).all()
    found = fit(pd.Series([1, 2, 3, 4], index), [0, 1, 5, 8], window="2d")
    np.testing.assert_array_equal(found.slope, [np.nan, 1, np.nan, 3])


def test_the_plain_cost_pairs_by_label():
    x = pd.Series([1.0, 2, 4])
    assert fitline.squared_error([0, 2], x, 2 * x[::-1]) == 0
