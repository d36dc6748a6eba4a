"""Whole processes, from a file to a line. This writes about 1.5 GB of temporary files."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import HEADING, agree, race, row

POLARS = """
import sys, polars as pl
slope = pl.cov("x", sys.argv[2]) / pl.var("x")
rows = (pl.scan_csv if sys.argv[1].endswith("csv") else pl.scan_parquet)(sys.argv[1])
print(*rows.select(a=slope, b=pl.mean(sys.argv[2]) - slope * pl.mean("x")).collect().row(0))
"""
DUCKDB = """
import sys, duckdb
duckdb.sql("set enable_progress_bar = false")
path, y = sys.argv[1:]
print(*duckdb.sql(f"select regr_slope({y}, x), regr_intercept({y}, x) from '{path}'").fetchall()[0])
"""
PANDAS = """
import sys, pandas as pd
from scipy.stats import linregress
rows = pd.read_csv(sys.argv[1])
print(*linregress(rows.x, rows.y))
"""
# With the settings that the command makes, so that this is the least that it could take.
IMPORTS = """
import gc, os
gc.disable()
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
import click, numpy, polars
gc.freeze()
"""
# A child inherits its parent's peak memory, so a small parent of its own starts the one that is measured.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def output(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout


def ours(*arguments):
    return lambda: json.loads(output("-m", "fitline", "fit", *arguments, "--json"))["slope"]


def script(code, *arguments):
    return lambda: float(output("-c", code, *arguments).split()[0])


def peak_mb(path):
    return int(output("-c", PEAK, sys.executable, "-m", "fitline", "fit", path, "-x", "x", "-y", "y")) / 1e6


def start_up(small):
    rivals = {"fitline": ours(small), "peer": script(PANDAS, small), "imports": lambda: output("-c", IMPORTS)}
    times = race(rivals, rounds=9)
    row("`fitline fit`, 100 rows", times["fitline"], "pandas and `linregress`", times["peer"], at_most=0.2)
    row("The same", times["fitline"], "only importing click, NumPy and polars", times["imports"])


def wide_and_many(folder, frame, small):
    cells = np.random.default_rng(1).uniform(0, 1000, (200, 10_000)).round(4)
    pl.DataFrame(cells).write_csv(folder / "wide.csv")
    for number in range(1000):
        frame.slice(100 * number, 100).write_csv(folder / f"part{number}.csv")
    works = {
        "200 rows of 10,000 columns": (ours(folder / "wide.csv", "-x", "column_5", "-y", "column_9000"), 5),
        "1,000 files of 100 rows": (ours(folder / "part*.csv"), 10),
    }
    times = race({name: work for name, (work, _) in works.items()} | {"small": ours(small)}, rounds=5)
    for name, (_, target) in works.items():
        row(f"`fitline fit`, {name}", times[name], "one file of 100 rows", times["small"], at_most=target)


def large(path, kind, cases):
    """Each case is a column of y, beside the faster of the two scripts."""
    for y, case in cases.items():
        rivals = {
            "fitline": ours(path, "-x", "x", "-y", y),
            "polars": script(POLARS, path, y),
            "DuckDB": script(DUCKDB, path, y),
        }
        agree({name: work() for name, work in rivals.items()})
        times = race(rivals, rounds=3)
        peer = min(("polars", "DuckDB"), key=times.get)
        work = f"`fitline fit`, {kind}, 30M rows of 3 columns, {path.stat().st_size / 1e6:.0f} MB: {case}"
        row(work, times["fitline"], f"a {peer} script", times[peer], at_most=1.4)


def run():
    random = np.random.default_rng(0)
    x = random.uniform(0, 1000, 30_000_000)
    line, noise = 3 + 2 * x, random.normal(size=len(x))
    columns = {"x": x.round(6), "y": (line + noise).round(4), "z": (line + noise * (1 + x / 500)).round(4)}
    frame = pl.DataFrame(columns)
    print(HEADING)
    peaks = []
    with tempfile.TemporaryDirectory() as folder:
        for kind, write, cases in (
            ("CSV", pl.DataFrame.write_csv, {"y": "sound", "z": "unequal spread"}),
            ("Parquet", pl.DataFrame.write_parquet, {"y": "sound"}),
        ):
            whole, tenth = (Path(folder, f"{name}.{kind.lower()}") for name in ("whole", "tenth"))
            write(frame, whole)
            write(frame.head(3_000_000), tenth)
            large(whole, kind, cases)
            peak = peak_mb(whole)
            verdict = "met" if peak < 600 else "**missed**"
            peaks.append(f"{kind} {peak:.0f} MB ({peak_mb(tenth):.0f} MB for a tenth; under 600: {verdict})")
        frame.with_columns(pl.col("x").round(2)).write_parquet(rounded := Path(folder, "rounded.parquet"))
        large(rounded, "Parquet", {"y": "x rounded, so that it repeats"})
        frame = frame.select("x", "y")
        small = Path(folder, "small.csv")
        frame.head(100).write_csv(small)
        start_up(small)
        wide_and_many(Path(folder), frame, small)
    print(f"\nPeak memory: {'; '.join(peaks)}.")
