"""Under a season, a time in a zone has the month that it is written with."""

import json
import subprocess
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fitline

WRITTEN = pd.date_range("2018-01-01", periods=36, freq="MS")
Y = 10.0 * WRITTEN.month.to_numpy() + np.arange(36) / 10 + np.random.default_rng(1).normal(0, 0.1, 36)
ZONES = ["Europe/Berlin", "Europe/London", "+01:00", "+05:30"]
COLUMNS = {
    "series": lambda t: t,
    "index": pd.DatetimeIndex,
    "categories": lambda t: t.astype("category"),
    "objects": lambda t: t.astype(object),
    "timestamps": list,
    "datetimes": lambda t: [each.to_pydatetime() for each in t],
    "arrow": pa.array,
    "arrow dictionary": lambda t: pa.array(t).dictionary_encode(),
    "arrow in pandas": lambda t: t.astype(pd.ArrowDtype(pa.array(t).type)),
    "xarray": lambda t: t.to_xarray(),
}
FRAMES = {
    "pandas": lambda f: f,
    "index": lambda f: f.set_index("t"),
    **{
        kind: lambda f, kind=kind: f.assign(t=COLUMNS[kind](f.t))
        for kind in ("categories", "objects", "arrow in pandas")
    },
    "arrow": pa.table,
}


def frame(zone):
    return pd.DataFrame({"t": WRITTEN.tz_localize(zone), "y": Y})


@pytest.fixture(scope="module")
def plain():
    return fitline.fit(WRITTEN, Y, season=True)


def assert_alike(fit, plain):
    assert fit.slope == pytest.approx(plain.slope, rel=1e-12)
    assert fit.intercepts == pytest.approx(plain.intercepts, rel=1e-12)


def assert_reads(data, plain, **reading):
    assert_alike(fitline.fit("t", "y", data=data, season=True, **reading), plain)
    assert plain.predict_table(data, "t", **reading).y == pytest.approx(plain.predict(WRITTEN).y, rel=1e-12)


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("kind", COLUMNS)
def test_columns(kind, zone, plain):
    x = COLUMNS[kind](frame(zone).t)
    assert_alike(fitline.fit(x, Y, season=True), plain)
    assert plain.predict(x).y == pytest.approx(Y, abs=0.5)


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("kind", FRAMES)
@pytest.mark.long
def test_frames(kind, zone, plain):
    assert_reads(FRAMES[kind](frame(zone)), plain)


def test_polars(plain):
    data = pl.from_pandas(frame("Europe/Berlin"))
    assert_reads(data.lazy(), plain)
    assert_alike(fitline.fit(data["t"], data["y"], season=True), plain)


def test_dask(plain):
    data = dd.from_pandas(frame("Europe/Berlin"), npartitions=2)
    assert_alike(fitline.fit("t", "y", data=data, season=True), plain)
    assert_alike(fitline.fit(data.t, data.y, season=True), plain)


@pytest.mark.parametrize("zone", [*ZONES, "-03:30"])
def test_parquet(zone, plain, tmp_path):
    frame(zone).to_parquet(path := tmp_path / "a.parquet")
    assert_reads(path, plain)


@pytest.mark.parametrize(
    ("form", "given"),
    [
        ("%Y-%m-%dT%H:%M:%S%z", False),
        ("%Y-%m-%dT%H:%M+01:00", False),
        ("%d %b %Y %I:%M %p GMT%z", False),
        ("%b %d %H:%M:%S %z %Y", True),
    ],
)
def test_text(form, given, plain, tmp_path):
    data = frame("Europe/Berlin")
    data.assign(t=data.t.dt.strftime(form)).to_csv(path := tmp_path / "a.csv", index=False)
    assert_reads(path, plain, date_format=form if given else None)


def test_a_format_that_can_only_apply_the_zone_is_refused():
    with pytest.raises(fitline.OptionError, match="as it is written"):
        fitline.fit("t", "y", data=frame("+01:00").astype({"t": str}), season=True, date_format="%F %T%:z")


def test_times_of_day_in_their_own_column(plain):
    data = pd.DataFrame({"t": WRITTEN.strftime("%Y-%m-%d"), "time": "00:00+01:00", "y": Y})
    assert_alike(fitline.fit("t", "y", data=pd.concat([data, data]), season=True), plain)


@pytest.mark.long
def test_one_time_to_predict_at(plain, tmp_path):
    text, expected = "2021-02-01T00:00+01:00", plain.predict("2021-02-01").y
    assert plain.predict(text).y == plain.predict(pd.Timestamp(text)).y == expected
    assert plain.line_for("Feb").predict(text).y == expected
    plain.save(path := tmp_path / "model.json")
    printed = subprocess.check_output([sys.executable, "-m", "fitline", "predict", path, text, "--json"])
    assert json.loads(printed)["predictions"][0]["y"] == pytest.approx(expected)


@pytest.mark.parametrize("kind", ["datetime64[us, Europe/Berlin]", str])
def test_where_and_lines_without_a_season_still_apply_the_zone(kind):
    data = frame("Europe/Berlin").astype({"t": kind})
    assert fitline.fit("t", "y", data=data, season=True, where="t>=2018-02-01").rows == 34
    utc = fitline.fit(frame("Europe/Berlin").t.dt.tz_convert(None), Y)
    assert fitline.fit("t", "y", data=data).intercept == pytest.approx(utc.intercept, rel=1e-12)
