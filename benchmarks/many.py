"""Many lines at once, beside the tools that people use for them."""

import tracemalloc

import numpy as np
import polars as pl
import xarray as xr

import fitline
from benchmarks.timing import HEADING, race, row


def field(months=480, latitudes=180, longitudes=360):
    """Noisy trends, with 30% of the cells empty and 5% of the other values missing."""
    random = np.random.default_rng(0)
    shape = latitudes, longitudes
    trend, empty = random.normal(0, 0.002, shape), random.random(shape) < 0.3
    values = np.empty((months, *shape), np.float32)
    for month in range(months):
        values[month] = 288 + trend * month + random.standard_normal(shape, np.float32)
        values[month][empty | (random.random(shape, np.float32) < 0.05)] = np.nan
    time = (np.datetime64("1985-01") + np.arange(months).astype("m8[M]")).astype("M8[ns]")
    return xr.DataArray(values, {"time": time}, ("time", "lat", "lon"))


def trends(data):
    found = fitline.fit("time", data)
    return found.slope, found.slope_se, found.slope_p


def grids():
    data = field()
    rivals = {"ours": lambda: trends(data), "xarray": lambda: data.polyfit("time", 1, skipna=True)}
    per_day = rivals["xarray"]().polyfit_coefficients.sel(degree=1) * 86400e9
    np.testing.assert_allclose(trends(data)[0], per_day, rtol=1e-4, atol=1e-8)
    times = race(rivals, rounds=3)
    work = "480 × 180 × 360 float32: slope, errors and p"
    row(work, times["ours"], "xarray's polyfit, the line alone", times["xarray"], faster=15)

    tracemalloc.start()
    trends(data)
    extra = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    share = extra / data.nbytes
    verdict = "met" if share < 0.2 else "**missed**"
    sizes = f"{extra / 1e6:.0f} MB | the data, {data.nbytes / 1e6:.0f} MB"
    print(f"| Its extra memory | {sizes} | {share:.2f} of it | < 0.2: {verdict} |")

    large = field(latitudes=1800)
    times = race({"large": lambda: trends(large), "usual": lambda: trends(data)}, rounds=3)
    row("Ten times the cells", times["large"], "the grid above", times["usual"], at_most=12)


def readings(rows):
    random = np.random.default_rng(0)
    return 1.7e9 + np.arange(rows), np.cumsum(random.standard_normal(rows))


def windows():
    x, y = readings(10_000_000)
    frame = pl.DataFrame({"x": x, "y": y})
    ratio = pl.rolling_cov("x", "y", window_size=250) / pl.col("x").rolling_var(250)
    rivals = {
        "ours": lambda: fitline.fit(x, y, window=250).slope,
        "polars": lambda: frame.select(ratio).to_series(),
        "long": lambda: fitline.fit(x, y, window=25_000).slope,
        "tenth": lambda: fitline.fit(x[:1_000_000], y[:1_000_000], window=250).slope,
    }
    np.testing.assert_allclose(rivals["ours"](), rivals["polars"](), rtol=1e-4, atol=1e-4)
    times = race(rivals)
    work = "10 million rows, window 250: slopes"
    row(work, times["ours"], "polars' rolling_cov over rolling_var", times["polars"], faster=2)
    row("The same", times["ours"], "a tenth of the rows", times["tenth"], at_most=12)
    row("A window of 25,000", times["long"], "one of 250", times["ours"], at_most=1.3)


def run():
    print(HEADING)
    grids()
    windows()
