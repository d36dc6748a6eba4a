"""A line for each group of a frame, with the default errors, beside DuckDB's slopes alone."""

from functools import partial

import duckdb
import numpy as np
import polars as pl

import fitline
from benchmarks.timing import HEADING, race, row

ROWS = 10_000_000


def slopes(frame):
    return fitline.fit("x", "y", by="g", data=frame).to_frame()["slope"].to_numpy()


def compare(work, frame, at_most=None, *, with_pandas=False):
    db = duckdb.connect()
    db.execute("create table rows as from frame")  # DuckDB at its best: with a table of its own
    query = "select g, regr_slope(y, x) as slope from rows group by g"
    frames = {"polars": frame, "pandas": frame.to_pandas()} if with_pandas else {"polars": frame}
    rivals = {library: partial(slopes, each) for library, each in frames.items()}
    rivals["DuckDB"] = lambda: db.sql(query).fetchnumpy()["slope"]
    first, *others = (np.sort(find()) for find in rivals.values())
    for other in others:
        np.testing.assert_allclose(other, first, rtol=1e-6)
    times = race(rivals, rounds=3)
    for library in frames:
        row(f"{work}, {library}", times[library], "DuckDB `regr_slope`", times["DuckDB"], at_most=at_most)


def run():
    print(HEADING)
    random = np.random.default_rng(0)
    x, noise = random.normal(5, 2, ROWS), random.normal(size=ROWS)
    for count, at_most in (1000, 2), (100_000, 1.5):
        frame = pl.DataFrame({"x": x, "y": 3 + 2 * x + noise, "g": random.integers(0, count, ROWS)})
        named = frame.with_columns(g=pl.format("site {}", "g")).rechunk()
        work = f"10M rows in {count:,} mixed groups"
        compare(f"{work}, numbered", frame, at_most, with_pandas=True)
        compare(f"{work}, named", named, at_most, with_pandas=True)
        compare("The same, numbered and sorted by group", frame.sort("g"), at_most)
        if count == 1000:
            compare("The same, mixed, with unequal spread in all", frame.with_columns(y=2 * x + x * noise))
