"""Each window's line is the one that `fit` gives for its rows."""

import datetime
import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fitline
from fitline import DataError, OptionError, fit
from fitline.data import windows as stretching
from fitline.moments.kernel import is_compiled

START = 1_700_000_000
XS = {
    "returns": lambda steps, rng: rng.normal(size=len(steps)),
    "seconds": lambda steps, _: START + steps.astype(float),
    "nanoseconds": lambda steps, _: START * 10**9 + steps,
    "datetime": lambda steps, _: (START * 10**9 + steps * 1001).astype("M8[ns]"),
}


@pytest.fixture(autouse=True)
def _short_stretches(monkeypatch):
    monkeypatch.setattr(stretching, "STRETCH_ROWS", 32)


def series(kind, rows=120, seed=0):
    rng = np.random.default_rng(seed)
    x = XS[kind](np.cumsum(rng.integers(0, 5, rows)), rng)
    y = 1000 + np.cumsum(rng.normal(size=rows)) + rng.normal(size=rows) * np.linspace(0.1, 2, rows)
    y[rng.random(rows) < 0.1] = np.nan
    return x, y, rng


def assert_each_is_fit(found, x, y, members, least, keys=(), **options):
    compared = 0
    for end in range(len(x)):
        rows = members(end)
        own = {key: value[rows] if np.shape(value) == x.shape else value for key, value in options.items()}
        try:
            alone = fit(x[rows], y[rows], **own)
        except fitline.NoLineError:
            alone = None
        if alone is None or alone.rows < least:
            assert np.isnan(found.slope[end])
            continue
        compared += 1
        scale = abs(alone.slope) / np.sqrt(alone.r_squared) if alone.r_squared else abs(alone.slope)
        assert abs(found.slope[end] - alone.slope) <= (1e-8 if "cost" in options else 1e-12) * scale
        assert (found.rows[end], found.skipped[end]) == (alone.rows, alone.skipped)
        for key in keys:
            if key == "errors":
                assert found.errors[end] == alone.errors
            else:
                assert_allclose(getattr(found, key)[end], np.array(getattr(alone, key), float), 1e-7)
    assert compared > len(x) / 2


def last(length, times=None):
    """With `times`, rows at one time go together."""
    if times is not None:
        reach = lambda end: times[times <= times[end]][-length:][0]  # noqa: E731
        return lambda end: np.flatnonzero((times >= reach(end)) & (times <= times[end]))
    return lambda end: np.arange(max(end + 1 - length, 0), end + 1)


@pytest.mark.parametrize("kind", XS)
@pytest.mark.long
def test_rows(kernel, kind):
    x, y, _ = series(kind, 70)
    found = fit(x, y, window=30, min_rows=5)
    members = last(30, x if kind == "datetime" else None)
    assert_each_is_fit(found, x, y, members, 5, ["intercept", "slope_se", "slope_ci", "slope_p", "errors"])
    assert kind == "returns" or len(set(found.errors) - {None}) > 1


@pytest.mark.parametrize("option", ["weights", "sigma", "log", "through", "level", "errors", "cost"])
@pytest.mark.long
def test_options(kernel, option):
    x, y, rng = series("seconds", 26, seed=1)
    w = 10.0 ** rng.uniform(-3, 3, len(x))
    given = {"weights": np.where(w > 300, 0, w), "sigma": w, "log": "y", "through": (START, 990)}
    options = {option: (given | {"level": 0.8, "errors": "hc3", "cost": "huber"})[option]}
    found = fit(x, y, window=12, min_rows=6, **options)
    assert_each_is_fit(found, x, y, last(12), 6, ["intercept", "slope_ci"], **options)


@pytest.mark.parametrize("window", [9, np.timedelta64(40040, "ns")])
@pytest.mark.long
def test_groups_that_take_turns(kernel, window):
    x, y, rng = series("datetime", 70, seed=2)
    x[[0, 50, 51]] = np.datetime64("NaT", "ns")
    by = rng.choice([0.0, 1.0, 2.0, np.nan], len(x), p=[0.4, 0.3, 0.25, 0.05])

    def members(end):
        own = np.flatnonzero((by == by[end]) & (x <= x[end]))
        if isinstance(window, int):
            return own[x[own] >= x[own[-9:][0]]] if len(own) else own
        return own[x[own] > x[end] - np.timedelta64(40040, "ns")]

    assert_each_is_fit(fit(x, y, by=by, window=window, min_rows=3), x, y, members, 3, ["slope_se"])


@pytest.mark.parametrize("wild", [np.nan, 1e15, 1e300])
@pytest.mark.parametrize("column", [0, 1])
@pytest.mark.long
def test_a_wild_value_affects_only_its_own_windows(kernel, wild, column):
    x, y, _ = series("seconds", 45, seed=3)
    y[[20, 29]] = 1000
    (x, y)[column][[20, 29]] = wild
    assert_each_is_fit(fit(x, y, window=10, min_rows=4), x, y, last(10), 4, ["slope_se"])


def test_a_far_row_of_no_weight_costs_no_digits(kernel):
    x, y, _ = series("returns", 40, seed=4)
    w = np.ones(40)
    x[::5], y[::5], w[::5] = 1e12, -1e14, 1e-40
    assert_each_is_fit(fit(x, y, weights=w, window=10, min_rows=4), x, y, last(10), 4, weights=w)


@pytest.mark.skipif(not is_compiled(), reason="the twin's time grows with the window")
@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.long
def test_a_very_long_window_keeps_its_digits(gaps):
    rows, length = 2_500_000, 1_000_000
    x, y = START + 0.1 * np.arange(rows), np.cumsum(np.random.default_rng(0).normal(size=rows))
    for start in range(0, rows, 50_000) if gaps else ():
        y[start - 3000 : start + 3000] = np.nan
    slopes = fit(x, y, window=length, min_rows=9).slope
    for end in range(length - 1, rows, 99_999):
        own = slice(end + 1 - length, end + 1)
        alone = fit(x[own], y[own], errors="classical")
        assert abs(slopes[end] / alone.slope - 1) * np.sqrt(alone.r_squared) < 1e-12


def test_x_that_stops_varying_gives_no_line(kernel):
    found = fit([0.1, 0.2, 0.3, 0.3, 0.3, 0.4], [1, 2, 3, 4, 5, 6], window=3)
    assert np.isnan(found.slope).tolist() == [True, True, False, False, True, False]
    assert "fewer than 3" in found.problem[0]
    assert "never varies" in found.problem[4]


@pytest.mark.parametrize("window", [10, "20D", pd.Timedelta(days=20)])
def test_a_rolling_beta_is_that_of_pandas(window):
    x, y, _ = series("returns")
    days = pd.bdate_range("2020-01-01", periods=len(x), name="day", tz="UTC")
    frame = pd.DataFrame({"market": x, "stock": y}, days)
    both = frame.mask(frame.stock.isna(), axis=0)
    beta = both.stock.rolling(window).cov(both.market) / both.market.rolling(window).var()
    for found in (
        fit(frame.market, frame.stock, window=window),
        fit("market", "stock", data=frame, window=window),
    ):
        pd.testing.assert_series_equal(found.slope, beta.rename("slope"), rtol=1e-7)
    assert found.slope_ci.index.equals(days)
    assert_array_equal(found.to_frame()["day"], days.tz_convert(None))
    assert found.plot().axes[0].get_xlabel() == "day"
    assert_array_equal(found.to_xarray().slope.sel(day="2020-03-02"), found.slope["2020-03-02"])


def test_the_index_follows_where_and_empty_rows():
    frame = pd.DataFrame({"x": [1, 2, None, 4, 5, 6], "y": [1, 4, None, 16, 25, 36]}, list("abcdef"))
    assert fit("x", "y", data=frame, window=2).slope.fillna(0).tolist() == [0, 3, 0, 0, 9, 11]
    assert fit("x", "y", data=frame, window=2, where="x>2").slope.dropna().to_dict() == {"e": 9, "f": 11}


def test_errors_are_not_found_from_changed_data():
    x, y, _ = series("seconds")
    y[5] = 1e300
    found = fit(x, y, window=10, min_rows=3)
    slopes = found.slope.copy()
    y[100:110] = np.arange(10) + 0 * y[100:110]
    assert_array_equal(found.slope, slopes)
    with pytest.raises(DataError, match="changed"):
        found.slope_se  # noqa: B018
    with pytest.raises(OptionError, match="pickled"):
        pickle.loads(pickle.dumps(found)).slope_se  # noqa: B018


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 1}, "at least 2 rows"),
        ({"window": 2.5}, "whole number"),
        ({"window": 3, "min_rows": 4}, "only 3 rows"),
        ({"min_rows": 4}, "no window"),
        ({"window": "3m"}, "no fixed length"),
        ({"window": datetime.timedelta(-1)}, "above 0"),
        ({"window": "3d"}, "holds numbers"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(OptionError, match=message):
        fit([1, 2, 3], [1, 2, 4], **options)


def test_moments_have_no_windows():
    with pytest.raises(OptionError, match="needed for windows"):
        fit(fitline.Moments.of([1, 2, 3], [1, 2, 4]), window=2)


def test_the_command_streams_several_files(command, table):
    x, y, rng = series("seconds")
    by = rng.choice(["a", "b"], len(x))
    paths = [
        table(f"{n}.csv", t=x[own], y=y[own], k=by[own]) for n, own in enumerate(np.split(np.arange(120), 2))
    ]
    expected = fit(x, y, by=by, window=8, min_rows=4)
    arguments = "fit", *paths, "-x", "t", "-y", "y", "--by", "k", "--window", 8, "--min-rows", 4
    brief = pl.read_csv(io.StringIO(command(*arguments, "--csv").out))
    assert brief.columns == ["line", "x", "group", "file", "rows", "skipped", "intercept", "slope"]
    assert brief["group"].to_list() == by.tolist()
    assert_allclose(brief["slope"], expected.slope, 1e-12)
    full = pl.read_csv(io.StringIO(command(*arguments, "--csv", "--errors", "auto").out))
    assert_allclose(full["slope_ci_low"], expected.slope_ci[:, 0], 1e-9)
    assert_allclose(np.array(command(*arguments, "--json").json["slope"], float), expected.slope, 1e-12)
    assert f"{np.isfinite(expected.slope).sum()} of 120 windows" in command(*arguments).words
    for option in ("--at", 1), ("--save", "m.json"), ("--residuals", "r.csv"), ("--checks",):
        assert "--window gives one for each row" in command(*arguments, *option).words


def test_the_figure_draws_each_groups_slopes():
    x, y, rng = series("seconds")
    by = rng.choice(["a", "b"], len(x))
    found = fit(x, y, by=by, window=8, min_rows=4)
    ax = found.plot().axes[0]
    lines = [line for line in ax.lines if line.get_gid() == "slope"]
    for line, label in zip(lines, "ab", strict=True):
        assert_array_equal(line.get_xydata(), np.column_stack([x, found.slope])[by == label])
    assert [each.get_gid() for each in ax.collections] == ["confidence"] * 2
