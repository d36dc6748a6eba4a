"""A billion generated rows through two worker processes on loopback."""

import resource
import sys
import time

import dask.array as da
from distributed import Client, LocalCluster

import fitline

ROWS, SLOPE, INTERCEPT = 1_000_000_000, 2, 3


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def run():
    random = da.random.default_rng(0)
    x = random.uniform(0, 10, ROWS, chunks=4_000_000)
    y = INTERCEPT + SLOPE * x + random.standard_normal(ROWS, chunks=4_000_000)
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(memory_limit="1GB", **options) as cluster, Client(cluster) as client:
        start = time.perf_counter()
        found = fitline.fit(x, y)
        seconds = time.perf_counter() - start
        peak = max(client.run(peak_bytes).values())
    misses = (found.slope - SLOPE) / found.slope_se, (found.intercept - INTERCEPT) / found.intercept_se
    print(
        f"{found.rows:,} rows in {seconds:.0f} s, making them included; no worker passed {peak / 1e6:.0f} MB."
    )
    print(
        f"Slope {found.slope:.7f} and intercept {found.intercept:.7f}; the truth is {SLOPE} and {INTERCEPT}."
    )
    print(f"That is {abs(misses[0]):.1f} and {abs(misses[1]):.1f} standard errors away.")
    if max(map(abs, misses)) > 4:
        raise SystemExit("The true line did not come back.")
