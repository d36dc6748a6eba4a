"""Rows that are already in memory."""

import time
import tracemalloc
from functools import partial
from unittest import mock

import duckdb
import numpy as np
import pandas as pd
import polars as pl
from scipy import signal
from scipy.stats import linregress
from sklearn.linear_model import LinearRegression

import fitline
from benchmarks.timing import HEADING, agree, race, row
from fitline.moments import kernel, twin

POLARS_SLOPE = pl.cov("x", "y") / pl.var("x")


def run():
    random = np.random.default_rng(0)
    x = random.normal(5, 2, 20_000_000)
    y = 3 + 2 * x + random.normal(size=len(x))
    print(HEADING)
    clean(x, y)
    frames(x, y)
    copied = awkward(x, y, random)
    default_errors(x, random)
    descent(x[:10_000_000], y[:10_000_000])
    small(x[:100], y[:100])
    print(
        f"\nThe most that any of those 20M-row fits allocated: {copied / 1e6:.1f} MB, beside 320 MB of data."
    )


def database(**columns):
    """DuckDB at its best: with the rows in a table of its own."""
    connection = duckdb.connect()
    connection.register("given", columns)
    connection.execute("create table rows as from given")
    return connection


def clean(x, y):
    frame, db = pl.DataFrame({"x": x, "y": y}), database(x=x, y=y)
    peers = {
        "polars cov/var": lambda: frame.select(POLARS_SLOPE).item(),
        "DuckDB `regr_slope`": lambda: db.sql("select regr_slope(y, x) from rows").fetchall()[0][0],
        "`linregress`": lambda: linregress(x, y).slope,
        "scikit-learn": lambda: LinearRegression().fit(x[:, None], y).coef_[0],
    }
    rivals = {"fitline": lambda: fitline.fit(x, y).slope, **peers}
    agree({name: work() for name, work in rivals.items()})
    classical = partial(fitline.fit, x, y, errors="classical")
    times = race({"fitline": classical, "dot": lambda: x @ y}, rounds=15, calls=3)
    row("`fit`, 20M rows, classical errors", times["fitline"], "`x @ y`", times["dot"], at_most=1.5)
    times = race(rivals, rounds=9, calls=3)
    for peer in peers:
        row("`fit`, 20M rows", times["fitline"], peer, times[peer], faster=10 if "linregress" in peer else 3)
    with mock.patch.object(kernel, "loops", twin):
        slow = race({"twin": rivals["fitline"]}, rounds=1)["twin"]
    row("The same, on the NumPy twin", slow, "the compiled kernel", times["fitline"])


def frames(x, y):
    holders = {"polars": pl.DataFrame({"x": x, "y": y}), "pandas": pd.DataFrame({"x": x, "y": y}, copy=False)}
    rivals = {name: partial(fitline.fit, "x", "y", data=frame) for name, frame in holders.items()}
    times = race(rivals | {"arrays": partial(fitline.fit, x, y)}, rounds=9, calls=3)
    for name in holders:
        row(f"`fit`, 20M rows of a {name} frame", times[name], "arrays", times["arrays"], at_most=1.2)


def awkward(x, y, random):
    holes = np.where(random.random(len(y)) < 0.01, np.nan, y)
    x32, y32, weights = x.astype("f4"), y.astype("f4"), random.uniform(0.5, 2, len(x))
    rivals = {
        "clean": lambda: fitline.fit(x, y),
        "1% missing": lambda: fitline.fit(x, holes),
        "as float32": lambda: fitline.fit(x32, y32),
        "weighted": lambda: fitline.fit(x, y, weights=weights),
    }
    times = race(rivals, rounds=9, calls=3)
    for kind in list(rivals)[1:]:
        row(f"The same, {kind}", times[kind], "the clean fit", times["clean"], at_most=2.5)
    tracemalloc.start()
    for work in rivals.values():
        work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def default_errors(x, random):
    rows, noise = np.arange(len(x), dtype=float), random.normal(size=len(x))
    kinds = {
        "sound": (x, x + noise, 1.8),
        "sound, in order of x": (rows, rows + noise, 1.8),
        "unequal spread": (x, x * noise, 2),
        "errors that follow one another": (rows, signal.lfilter([1], [1, -0.6], noise), 2),
        "replicates that share an error": (rows // 4, np.repeat(noise[: len(x) // 4], 4) + noise, None),
    }
    for kind, (*columns, at_most) in kinds.items():
        times = race({"fitline": partial(fitline.fit, *columns), "dot": partial(np.dot, *columns)}, 9, 3)
        row(f"Default errors, 20M rows: {kind}", times["fitline"], "`x @ y`", times["dot"], at_most=at_most)


def descent(x, y):
    start = time.perf_counter()
    theta0 = theta1 = 0.0
    for _ in range(1500):
        errors = theta0 + theta1 * x - y
        theta0, theta1 = theta0 - 0.01 * errors.mean(), theta1 - 0.01 * (errors @ x) / len(x)
    textbook = time.perf_counter() - start

    def ours():
        return fitline.descend(x, y, learning_rate=0.01, steps=1500).slope

    agree({"fitline": ours(), "textbook": theta1}, 1e-11)
    row(
        "`descend`, 1,500 steps, 10M rows",
        race({"": ours})[""],
        "the textbook NumPy loop",
        textbook,
        faster=2000,
    )


def small(x, y):
    def ours(x, y):
        found = fitline.fit(x, y)
        return found.slope_se, found.intercept_se, found.slope_p

    along, noise = np.sort(x), y - 3 - 2 * x
    kinds = {
        "`fit`, 100 rows, with errors and p": (x, y),
        "The same, with unequal spread": (x, 2 * x + noise * x**2),
        "The same, a series that drifts": (along, 2 * along + noise.cumsum()),
    }
    for (work, rows), target in zip(kinds.items(), (1.5, None, None), strict=True):
        times = race({"fitline": partial(ours, *rows), "peer": partial(linregress, *rows)}, calls=300)
        row(work, times["fitline"], "`linregress`", times["peer"], faster=target)
