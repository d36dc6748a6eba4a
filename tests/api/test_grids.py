"""Each cell of a grid is the line that `fit` gives for its own rows."""

import json
import pickle
import tracemalloc
from fractions import Fraction

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import fitline
from fitline import DataError, NoLineError, OptionError, fit
from fitline.api.dataset import variables_for
from fitline.api.fit import grid
from fitline.data import cells
from fitline.data.grids import grid_of
from fitline.stats.residuals import Standardiser, residual_sums
from fitline.stats.rows import Held

KEYS = "rows skipped slope intercept slope_se intercept_se slope_ci slope_p r_squared df rho"
ROWS = 40
STEPS = np.cumsum(np.random.default_rng(0).integers(1, 9, ROWS))
SHUFFLE = np.random.default_rng(1).permutation(ROWS)
XS = {
    "floats": STEPS / 7,
    "gaps": np.where(STEPS % 5 == 0, np.nan, STEPS),
    "seconds": 1.7e9 + STEPS,
    "nanoseconds": 1_700_000_000_000_000_001 + STEPS,
    "dates": np.datetime64("2024-01-01", "ns") + (STEPS * 1001).astype("m8[ns]"),
    "durations": STEPS.astype("m8[h]"),
    "replicates": np.arange(ROWS) // 5,
    "shuffled": (np.datetime64("2024-01-01") + STEPS.astype("m8[D]"))[SHUFFLE],
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    """So that small grids have several blocks, strips and tiles."""
    monkeypatch.setattr(cells, "_TILE_VALUES", 256)
    monkeypatch.setattr(cells, "_PLAIN_TIMES", 2)
    monkeypatch.setattr(cells, "_LEAST_TILE_CELLS", 9)
    monkeypatch.setattr(grid, "_CELLS_AT_ONCE", 24)


def field(seed=0, shape=(2, 9)):
    """Sound cells, and others that fan out, wander, are empty, have one row or two, or never vary."""
    random = np.random.default_rng(seed)
    noise = random.normal(size=(ROWS, np.prod(shape)))
    noise[:, 1::3] *= np.linspace(0.1, 3, ROWS)[:, None] ** 2
    noise[:, 2::3] = noise[:, 2::3].cumsum(0)
    y = 100 + noise + np.outer(STEPS, random.normal(0, 0.05, noise.shape[1]))
    y[random.random(y.shape) < 0.1] = np.nan
    y[:, 0], y[1:, 3], y[2:, 6], y[:, 9] = np.nan, np.nan, np.nan, 7
    return y.reshape(ROWS, *shape)


def assert_each_cell_equals_fit(x, y, **options):
    found = fit(x, y, axis=0, **options)
    for cell in np.ndindex(y.shape[1:]):
        given = {"x": x, "y": y, **options}
        own = {name: v[:, *cell] if np.ndim(v) == y.ndim else v for name, v in given.items()}
        try:
            alone = fit(**own)
        except NoLineError as error:
            assert np.isnan([found.slope[cell], found.slope_se[cell], found.intercept[cell]]).all()
            assert found.errors[cell] is None and str(error).startswith(found.problem[cell])
            continue
        assert found.errors[cell] == alone.errors
        for key in KEYS.split():
            expected = np.array(getattr(alone, key), float)
            np.testing.assert_allclose(getattr(found, key)[cell], expected, 1e-8, err_msg=f"{key} {cell}")
    return found


@pytest.mark.parametrize("kind", XS)
@pytest.mark.long
def test_cells_equal_fit_with_any_kind_of_x(kernel, kind):
    y = field(len(kind))
    found = assert_each_cell_equals_fit(XS[kind], y[SHUFFLE] if kind == "shuffled" else y)
    assert len(set(found.errors.flat)) > 2


@pytest.mark.parametrize("kind", ["floats", "seconds", "nanoseconds"])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_slopes_have_the_promised_accuracy(kernel, kind, dtype):
    x, y = XS[kind], field(5).reshape(ROWS, -1)[:, 10:]
    y = ((y + np.logspace(0, 13 if dtype == "f8" else 4, 8)) * np.logspace(-20, 20, 8)).astype(dtype)
    found = fit(x, y, axis=0)
    for column, slope, intercept in zip(y.T, found.slope, found.intercept, strict=True):
        a, b = (np.array([Fraction(v) for v in each[~np.isnan(column)].tolist()]) for each in (x, column))
        exact = ((a - a.mean()) * b).sum() / ((a - a.mean()) ** 2).sum()
        assert abs(Fraction(slope) / exact - 1) < 1e-15
        assert abs(Fraction(intercept) / (b.mean() - exact * a.mean()) - 1) < 1e-15


LAYOUTS = {
    "plain": lambda y: y,
    "float32, time last": lambda y: np.asfortranarray(y, "f4"),
    "backwards": lambda y: y[::-1, ::-1],
    "big-endian": lambda y: y.astype(">f8"),
    "unaligned": lambda y: np.frombuffer(b" " + y.tobytes(), offset=1).reshape(y.shape),
    "masked": lambda y: np.ma.array(np.nan_to_num(y), mask=np.isnan(y)),
}


@pytest.mark.parametrize("through", [None, (-3.0, 90.0)])
@pytest.mark.parametrize(("layout", "kind"), list(zip(LAYOUTS, XS, strict=False)))
def test_cells_side_by_side_have_the_residual_sums_of_their_rows(kernel, layout, kind, through):
    """Each cell's rows span several tiles. Some begin late, end early, or are fewer than the runs."""
    x, y = np.tile(XS[kind], 3), np.concatenate([field(seed) for seed in range(3)]).reshape(3 * ROWS, -1)
    y[:70, 1], y[50:, 2], y[:, 3], y[5:, 4], y[:, 6], y[:, 9] = [np.nan] * 6
    given = grid_of(x, LAYOUTS[layout](y), None, 0).cells()
    rows = cells.CellRows(given, variables_for(None, None, None)[0], str)
    best = rows.moments.solve(through and (rows.origin.x + through[0], through[1]))
    scale = Standardiser.of(best, rows.moments.x_range, rows.origin)
    assert rows.tiles() is not None
    found, expected = (
        residual_sums(each, scale, best.rows, pinned=best.pinned) for each in (rows, Held(rows.sample(), 18))
    )
    for name, one, other in zip(found._fields, found, expected, strict=True):
        np.testing.assert_allclose(one, other, 1e-9, 1e-11, err_msg=name)


def test_a_slight_scatter_has_the_promised_digits(kernel):
    """12, while it is at least 1e-7 of y's SD."""
    x = np.arange(100) / 7
    y = np.outer(x, [1, -2]) + 1e-6 * np.random.default_rng(0).normal(size=(100, 2))
    for column, sd in zip(y.T, fit(x, y, axis=0).residual_sd, strict=True):
        a, b = (exact - exact.mean() for exact in (np.array(list(map(Fraction, v))) for v in (x, column)))
        np.testing.assert_allclose(sd**2, float(b @ b - (a @ b) ** 2 / (a @ a)) / 98, 1e-12)


@pytest.mark.parametrize(
    "options",
    [
        {"weights": STEPS % 4},
        {"weights": "1/x"},
        {"weights": abs(field(8)), "errors": "hc3"},
        {"sigma": 1 + STEPS / 50, "log": "y"},
        {"log": "both", "level": 0.8},
        {"through": (0, 100)},
        {"errors": "ar1"},
        {"errors": "classical"},
        {"cost": "huber"},
    ],
    ids=lambda options: "-".join(options),
)
@pytest.mark.long
def test_options_mean_what_they_do_for_one_line(kernel, options):
    assert_each_cell_equals_fit(XS["floats"], field(2), **options)


def test_x_may_have_the_shape_of_y(kernel):
    assert_each_cell_equals_fit(field(3)[:, ::-1], field(4))


def test_integers_and_masks(kernel):
    y = field()
    whole = np.ma.array(np.nan_to_num(y * 10).astype("i2"), mask=np.isnan(y))
    assert_each_cell_equals_fit(np.ma.array(STEPS, mask=STEPS % 7 == 0), whole)
    assert_each_cell_equals_fit(STEPS, whole.astype("i8") + 2**60)
    assert_each_cell_equals_fit(STEPS, np.ma.array(np.nan_to_num(y, nan=np.inf), mask=np.isnan(y)))


def test_an_outsized_cell_spoils_no_other(kernel):
    y = field()
    y[:, 1, 2] *= 1e200
    y[:, 1, 3] *= 1e-200
    assert_each_cell_equals_fit(STEPS, y)


def test_any_axis_and_layout():
    y = field(shape=(3, 2, 5)).astype("f4")
    expected = fit(STEPS, y, axis=0)
    for axis in (0, 1, -2, -1):
        moved = np.moveaxis(y, 0, axis)
        strided = np.repeat(moved[::-1], 2, 1)[::-1, ::2]
        for given in (moved.copy("C"), moved.copy("F"), strided, moved.astype(">f4"), moved.tolist()):
            found = fit(STEPS, given, axis=axis)
            assert found.slope_ci.shape == (3, 2, 5, 2)
            np.testing.assert_allclose(found.slope_ci, expected.slope_ci, 1e-11)


@pytest.mark.parametrize("order", "CF")
def test_the_array_is_not_copied(monkeypatch, order):
    monkeypatch.undo()
    monkeypatch.setattr(grid, "thread_count", lambda: 1)
    y = np.random.default_rng(0).random((4000, 40, 60), "f4").copy(order)[:, :, 5:]
    fit(STEPS, field(), axis=0)
    tracemalloc.start()
    fit(np.arange(4000), y, axis=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < y.nbytes / 3


def test_dates_out_of_order_are_sorted_a_few_cells_at_a_time(monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr(grid, "thread_count", lambda: 1)
    random = np.random.default_rng(0)
    x, y = random.permutation(1000).astype("M8[D]"), random.random((1000, 1000))
    tracemalloc.start()
    fit(x, y, axis=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6  # all at once takes over 100 MB


@pytest.mark.parametrize("lazy", [False, True])
def test_a_bad_value_is_named_by_its_place(kernel, lazy):
    y = np.moveaxis(field(), 0, 1).copy()
    y[1, 33, 7] = np.inf
    with pytest.raises(DataError, match=r"At index \[1, 33, 7\]: y is infinite"):
        fit(STEPS, da.from_array(y, (1, 15, 4)) if lazy else y, axis=1)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({}, DataError, "axis=0"),
        ({"axis": 3}, OptionError, "from -3 to 2"),
        ({"axis": "time"}, OptionError, "whole number"),
        ({"axis": 1}, DataError, "one column of 2 values"),
        ({"axis": 0, "by": STEPS}, OptionError, "Leave out by"),
        ({"axis": 0, "where": "x>1"}, OptionError, "Leave out where"),
        ({"axis": 0, "weights": -STEPS}, DataError, "weight is negative"),
        ({"axis": 0, "sigma": STEPS, "errors": "hc3"}, OptionError, "errors are known"),
    ],
)
def test_refusals(options, error, words):
    with pytest.raises(error, match=words):
        fit(STEPS, field(), **options)


@pytest.mark.parametrize("kind", [list, np.array, pd.DataFrame])
def test_the_hint_names_the_axis_that_x_fits(kind):
    y = kind([[1, 2, 3], [2, 4, 6]])
    with pytest.raises(DataError, match="as in axis=1"):
        fit([1, 2, 3], y)
    assert fit([1, 2, 3], y, axis=1).slope.tolist() == [1, 2]


def labelled():
    coordinates = {"time": np.datetime64("1990-01-01", "ns") + (STEPS * 30).astype("m8[D]"), "lat": [10, -10]}
    data = xr.DataArray(field(), coordinates, ("time", "lat", "lon"), "sst", {"units": "K"})
    return data.assign_coords(lon=np.arange(9) * 40.0, area=(("lon", "lat"), np.arange(18).reshape(9, 2)))


@pytest.mark.parametrize("chunks", [None, {"lon": 4}, {"time": 7, "lat": 1}])
def test_xarray_keeps_coordinates_and_names_the_unit(chunks):
    data = labelled()
    weights = xr.DataArray(1 + STEPS % 3, dims="time")
    given = data.transpose("lat", "time", "lon")
    found = fit("time", given.chunk(chunks) if chunks else given, weights=weights).to_xarray()
    peer = data[:, 1, 1:].polyfit("time", 1, w=weights**0.5).polyfit_coefficients.sel(degree=1)
    np.testing.assert_allclose(found.slope[1, 1:], peer * 86400e9, 1e-8)
    assert found.slope.units == found.slope_ci.units == "K per day"
    assert found.slope_ci.dims == ("lat", "lon", "end")
    assert found.area.equals(given.area.compute())


def test_xarray_refusals():
    data = labelled()
    with pytest.raises(DataError, match='no coordinate "year"'):
        fit("year", data)
    with pytest.raises(DataError, match="Align them"):
        fit(data.time, data.assign_coords(time=data.time + np.timedelta64(1, "D")))
    with pytest.raises(DataError, match='one variable of the Dataset: "sst"'):
        fit("time", data.to_dataset())
    with pytest.raises(OptionError, match="Name the dimension"):
        fit(data, data)
    assert fit(data, 2 * data.transpose(), axis="time").slope[4, 1] == 2


def test_a_model_calendar_is_refused_with_advice_that_works():
    time = xr.date_range("2000", periods=36, freq="MS", calendar="360_day", use_cftime=True)
    data = xr.DataArray(np.outer(np.arange(36), [1, 2]), {"time": time}, ("time", "site"))
    with pytest.raises(DataError, match=r"data\.time\.dt\.decimal_year"):
        fit("time", data)
    np.testing.assert_allclose(fit(data.time.dt.decimal_year, data).slope, [12, 24])


def test_a_pandas_frame_keeps_its_columns_and_is_paired_by_label():
    frame = pd.DataFrame({"a": [1.0, 2, 3], "b": [2.0, 4, 6]})
    assert fit(frame.a, frame, axis=0).to_frame()["dim_1", "slope"].rows() == [("a", 1), ("b", 2)]
    assert fit(frame.a[::-1], frame, axis=0).slope.tolist() == [1, 2]
    with pytest.raises(DataError, match="labels differ"):
        fit(frame.a.set_axis([1, 2, 3]), frame, axis=0)


def test_the_forms_of_the_result():
    found = pickle.loads(pickle.dumps(fit("time", labelled(), cost="huber")))
    assert isinstance(found, fitline.Lines)
    row = found.to_frame().row(13, named=True)
    assert (row["lat"], row["lon"], row["area"]) == (-10, 160, 9)
    assert (row["slope_ci_high"], row["discounted_rows"]) == (
        found.slope_ci[1, 4, 1],
        found.discounted_rows[1, 4],
    )
    keys = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert keys["slope"][0][0] is None and keys["slope_ci"][1][4] == found.slope_ci[1, 4].tolist()
    assert "18 cells (2 × 9)" in found.report() and "slope (K per year)" in found.report()


def test_the_map_is_centred_on_zero_with_longitude_across():
    found = fit("time", labelled().transpose())
    ax, bar = found.plot().axes
    mesh = ax.collections[0]
    assert mesh.norm.vmin == -mesh.norm.vmax < 0
    np.testing.assert_allclose(mesh.get_array().filled(np.nan), found.slope.T * 365.25)
    assert (ax.get_xlabel(), ax.get_ylabel(), bar.get_ylabel()) == ("lon", "lat", "slope (K per year)")
    assert len(ax.collections[1].get_offsets()) == np.sum(found.slope_ci.prod(-1) > 0)


def test_one_axis_of_cells_is_drawn_with_intervals_and_three_are_refused():
    found = fit(STEPS, field()[:, 1, 1:], axis=0)
    bars = found.plot().axes[0].collections[0].get_segments()
    np.testing.assert_allclose([bar[:, 1] for bar in bars], found.slope_ci)
    with pytest.raises(OptionError, match="one axis or two"):
        fit(STEPS, field(shape=(3, 2, 2)), axis=0).plot()
