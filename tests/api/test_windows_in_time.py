"""Windows follow time, whatever the order of the rows."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from fitline import DataError, fit
from fitline.api.fit import window_time
from fitline.data import windows as stretching

DAYS = np.datetime64("2024-01-01") + np.arange(40).astype("m8[D]")
BENT = np.r_[np.arange(10.0), 9 + 5 * np.arange(1, 5), 29 - np.arange(1, 27.0)]  # steepest up to 14 January


@pytest.fixture(autouse=True)
def _short_stretches(monkeypatch):
    monkeypatch.setattr(stretching, "STRETCH_ROWS", 8)


def brute_force(days, x, y, by, window, least):
    """Each row's slope, its classical error and its count of usable rows, from the definition."""
    found = np.full((len(x), 3), np.nan)
    for end in range(len(x)):
        own = (by == by[end]) & (days <= days[end])
        if isinstance(window, str):
            own &= days > days[end] - int(window[:-1])
        elif own.any():
            own &= days >= np.sort(days[own])[-window:][0]
        own &= ~np.isnan(y)
        found[end, 2] = own.sum()
        if own.sum() >= least and np.ptp(x[own]) > 0:
            (slope, _), covariance = np.polyfit(x[own] - x[end], y[own], 1, cov=True)
            found[end, :2] = slope, np.sqrt(covariance[0, 0])
    return found.T


@pytest.mark.parametrize("window", [6, "400d"])
@pytest.mark.parametrize("time", ["dates", "durations", "years", "index"])
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.long
def test_each_window_is_the_fit_of_its_own_rows_in_any_order(seed, time, window):
    rng, rows = np.random.default_rng(seed), 60
    tied, grouped, gapped = seed & 1, seed & 2, seed & 4
    by = rng.integers(0, 2 if grouped else 1, rows).astype(float)
    steps = 30.0 * rng.integers(0 if tied else 1, 3, rows)
    days = np.where(by == 0, np.cumsum(steps * (by == 0)), np.cumsum(steps * by))  # each group's own clock
    y = rng.normal(size=rows).cumsum()
    if gapped:
        days[rng.choice(rows, 3)], y[rng.choice(rows, 3)] = np.nan, np.nan
        by[rng.choice(rows, 2 if grouped else 0)] = np.nan
    x = {"dates": days, "durations": days * 86400, "years": 1990 + days / 365.25}.get(time, rng.random(rows))
    expected = brute_force(days, x, y, by, window, 4)
    assert np.isfinite(expected[0]).sum() > rows / 2

    dates = np.datetime64("1990-01-01") + days.astype("m8[D]")
    frame = pd.DataFrame({"year": {"dates": dates, "durations": days.astype("m8[D]")}.get(time, x), "y": y})
    frame = frame.assign(k=by).set_index(dates if time == "index" else np.arange(rows))
    for order in np.arange(rows), np.arange(rows)[::-1], rng.permutation(rows):
        given = frame.iloc[order]
        options = {"by": given.k if grouped else None, "min_rows": 4, "errors": "classical"}
        found = fit(given.year, given.y, window=window, **options)
        assert found.slope.index.equals(given.index)
        assert_allclose([found.slope, found.slope_se, found.rows], expected[:, order], 1e-7)


def test_default_errors_and_other_methods_take_the_rows_in_order_of_time():
    rng = np.random.default_rng(0)
    y, order = rng.normal(size=40).cumsum(), rng.permutation(40)
    assert_allclose(
        fit(DAYS[order], y[order], window=30).slope_ci[order.argmax()], fit(DAYS[10:], y[10:]).slope_ci
    )
    ranks = fit(DAYS[order], y[order], window=30, method="theil-sen", errors="classical")
    assert_allclose(ranks.slope[order.argmax()], stats.theilslopes(y[10:]).slope)


@pytest.mark.parametrize("window", [5, "5d"])
def test_the_report_and_the_figure_are_those_of_the_sorted_rows(window):
    expected = fit(DAYS, BENT, window=window)
    words = " ".join(expected.report().split())
    assert "The last window ends at 2024-02-09, and the steepest at 2024-01-14." in words
    for order in np.arange(40)[::-1], np.random.default_rng(0).permutation(40):
        found = fit(DAYS[order], BENT[order], window=window)
        assert " ".join(words.split()[:60]) in " ".join(found.report().split())
        assert "ends at 2024-02-09, and the steepest at 2024-01-14." in " ".join(found.report().split())
    (line,) = (line for line in found.plot().axes[0].lines if line.get_gid() == "slope")
    assert (np.diff(line.get_xydata()[:, 0]) > 0).all()
    assert_allclose(line.get_ydata(), expected.slope, atol=1e-12)


def test_the_report_dates_each_group_and_passes_over_rows_with_no_time():
    days = np.r_[DAYS, DAYS[:20], np.full(20, "NaT", "M8[D]")]
    by = ["a"] * 40 + ["b"] * 20 + ["a", "c"] * 10
    words = " ".join(fit(days, np.r_[BENT, -BENT], by=by, window=5).report().split())
    assert "steepest ends at a 2024-02-09 2024-01-14 b 2024-01-20 2024-01-14 c" in words


def test_without_a_time_the_report_names_rows():
    assert "ends at row 40, and the steepest at row 14" in fit(np.arange(40), BENT, window=5).report()


@pytest.mark.parametrize("step", [1, 0.5, 1 / 12])
def test_unnamed_years_are_told_by_their_steps(step):
    years, order = np.round(1990 + step * np.arange(40), 2), np.random.default_rng(0).permutation(40)
    found = fit(years[order], BENT[order], window=5)
    assert_allclose(found.slope, fit(years - 1990, BENT, window=5).slope[order], atol=1e-9)
    assert "taken for calendar years" in found.notes[0]


def test_prices_in_the_range_of_years_keep_the_order_of_the_rows():
    x = np.round(1900 + 20 * np.random.default_rng(0).normal(size=40).cumsum())
    found = fit(x, BENT, window=5)
    assert_allclose(found.slope, fit(x - 1900, BENT, window=5).slope)
    assert "give --per year" in found.notes[0]
    last = np.argsort(x)[-5:]
    assert_allclose(
        fit(x, BENT, window=5, per="year").slope[x.argmax()], np.polyfit(x[last], BENT[last], 1)[0]
    )


@pytest.mark.parametrize("kind", ["date32[pyarrow]", "timestamp[s][pyarrow]", "year"])
def test_arrow_dates_and_years_serve_as_an_index(kind):
    if kind == "year":
        index, span = pd.Index(1990 + np.arange(40), name="year"), "1800d"
    else:
        index, span = pd.Index(DAYS.astype("M8[s]")).astype(kind), "5d"
    x = np.random.default_rng(0).normal(size=40)
    frame = pd.DataFrame({"x": x, "y": BENT}, index)[::-1]
    for window in 5, span:
        found = fit("x", "y", data=frame, window=window, min_rows=5)
        assert_allclose(found.slope, fit(x, BENT, window=5).slope[::-1])


def test_files_in_any_order(command, table):
    paths = [table(f"{n}.csv", day=DAYS[n : n + 20].astype(str), y=BENT[n : n + 20]) for n in (20, 0)]
    found = pl.read_csv(io.StringIO(command("fit", *paths, "--window", 5, "--csv").out))
    assert_array_equal(found["x"].str.head(10), np.roll(DAYS, 20).astype(str))
    assert_allclose(found["slope"], np.roll(fit(np.arange(40), BENT, window=5).slope, 20), atol=1e-12)


def test_only_rows_out_of_order_have_a_limit(table, monkeypatch):
    days = np.repeat(DAYS[:20], 2).astype(str)
    forwards, backwards = table("a.csv", day=days, y=BENT), table("b.csv", day=days[::-1], y=BENT[::-1])
    monkeypatch.setattr(window_time, "MOST_SORTED_ROWS", 40)
    expected = fit(data=backwards, window=6).slope[::-1]
    monkeypatch.setattr(window_time, "MOST_SORTED_ROWS", 39)
    with pytest.raises(DataError, match="At most 39 can be sorted"):
        fit(data=backwards, window=6)
    monkeypatch.setattr(window_time, "MOST_KEPT_ROWS", 0)  # as for a long file
    streamed = fit(data=forwards, window=6)
    assert_allclose(streamed.slope, expected, atol=1e-12)
    assert len(list(streamed.frames(errors=False))) > 1


def test_files_whose_times_differ_in_unit(tmp_path):
    paths = [tmp_path / f"{unit}.parquet" for unit in ("ns", "ms")]
    for path, own in zip(paths, (slice(20), slice(20, None)), strict=True):
        pl.DataFrame({"day": DAYS[own].astype(f"M8[{path.stem}]"), "y": BENT[own]}).write_parquet(path)
    expected = fit(np.arange(40), BENT, window=5).slope
    assert_allclose(fit(data=paths, window=5).slope, expected, atol=1e-12)
    assert_allclose(fit(data=paths[::-1], window=5).slope, np.roll(expected, 20), atol=1e-12)


@pytest.mark.parametrize("output", [[], ["--csv"], ["--json"]])
def test_a_run_with_no_line_fails(command, table, output):
    path = table(day=DAYS.astype(str), y=BENT)
    run = command("fit", path, "--window", 41, *output)
    assert (run.status, run.out) == (2, "")
    assert "No window of 41 rows has a line" in run.words
    assert command("fit", path, "--window", 40, *output).status == 0


def test_csv_keeps_warnings_and_notes(command, table):
    path = table(t=2030 - np.arange(40), y=np.where(np.arange(40) == 20, np.nan, BENT))
    run = command("fit", path, "--window", 5, "--csv")
    assert len(pl.read_csv(io.StringIO(run.out))) == 40
    assert "Missing values leave 5 windows" in run.err
    assert "taken for calendar years" in run.err
