"""Dask, on a real cluster of two worker processes on loopback."""

import os
import signal
import socket

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client, LocalCluster
from support import close

import fitline

G = np.random.default_rng(0)
X = 1.7e9 + G.uniform(0, 1000, 12_000)
FRAME = pd.DataFrame(
    {
        "x": X,
        "y": 0.5 * X + G.normal(size=len(X)),
        "w": G.uniform(1, 2, len(X)),
        "g": G.choice(list("abc"), len(X)),
    }
)
FRAME.loc[::100, "y"] = np.nan
KEYS = "rows", "skipped", "slope", "intercept", "slope_se", "intercept_se", "residual_sd"


def assert_same(found, local):
    assert [getattr(found, key) for key in KEYS] == close([getattr(local, key) for key in KEYS], 15)


@pytest.fixture
def parts(tmp_path):
    for number, rows in enumerate(np.array_split(np.arange(len(X)), 12)):
        pl.DataFrame(FRAME.iloc[rows].to_dict("list")).write_parquet(tmp_path / f"part{number}.parquet")
    return str(tmp_path / "*.parquet")


def test_arrays_frames_and_series():
    local = fitline.fit("x", "y", data=FRAME, weights="w")
    frame = dd.from_pandas(FRAME, npartitions=5)
    x, y, w = (
        da.from_array(FRAME[name].to_numpy(), chunks=size)
        for name, size in zip("xyw", (1000, 700, 5000), strict=True)
    )
    assert_same(fitline.fit(x, y, weights=w), local)
    assert_same(fitline.fit("x", "y", data=frame, weights="w"), local)
    assert_same(fitline.fit(frame.x, frame.y, weights=frame.w), local)
    assert fitline.descend(x, y).slope == close(fitline.fit("x", "y", data=FRAME).slope, 10)
    assert fitline.cost("x", "y", data=frame)(0, 0) == close((FRAME.y**2).mean() / 2, 13)


def test_what_needs_the_rows_is_refused():
    x = da.arange(10)
    for use in (lambda: fitline.fit(x, x, cost="huber"), fitline.fit(x, x).residuals):
        with pytest.raises(fitline.OptionError, match="only their sums come back"):
            use()


def test_a_bad_row_names_its_partition():
    with pytest.raises(fitline.DataError, match="partition 2, row 1: y is infinite"):
        fitline.fit(da.arange(4, chunks=2), da.from_array(np.array([1, 2, np.inf, 4])))


@pytest.mark.slow
def test_an_unreachable_scheduler(command, table):
    with socket.socket() as closed:  # bound but not listening, so that nothing else can answer there
        closed.bind(("127.0.0.1", 0))
        ran = command(
            "fit", table(x=[1, 2], y=[1, 2]), "--scheduler", f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        )
    assert ran.status == 2
    assert "Cannot reach" in ran.err


def test_a_scheduler_of_another_version(command, table, monkeypatch):
    def refuse(*_, **__):  # as a scheduler of 2025.1 answers a later client
        raise TypeError("Scheduler.identity() got an unexpected keyword argument 'n_workers'")

    monkeypatch.setattr("distributed.Client", refuse)
    ran = command("fit", table(x=[1, 2], y=[1, 2]), "--scheduler", "tcp://127.0.0.1:0")
    assert ran.status == 2
    assert f"same version of Dask as this machine, which has {dask.__version__}" in ran.words


# Killing a worker leaves its sockets for the garbage collector, which warns of them.
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_cluster_gives_the_local_result_even_if_a_worker_dies(parts, tmp_path, command):
    def kill_one_worker_once(block, block_id=None):
        if block_id == (7,) and not (tmp_path / "killed").exists():
            (tmp_path / "killed").write_text(str(os.getpid()))
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return block

    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with (
        dask.config.set({"temporary-directory": str(tmp_path)}),
        LocalCluster(processes=True, **options) as cluster,
        Client(cluster) as client,
    ):
        given = {"data": parts, "weights": "w", "by": "g"}
        found = fitline.fit("x", "y", scheduler=cluster.scheduler_address, **given)
        for label in "abc":
            assert_same(found[label], fitline.fit("x", "y", **given)[label])

        # One file settles the decimal mark of another, whose total is then found.
        (tmp_path / "a.tsv").write_text("n\tx\ty\na\t1\t1.000\nb\t2\t2.000\nTotal\t3\t3.010\n")
        (tmp_path / "b.tsv").write_text("n\tx\ty\nc\t1000\t1.000.000\n")
        settled = fitline.fit(data=str(tmp_path / "*.tsv"), scheduler=cluster.scheduler_address)
        assert (settled.rows, settled.slope) == (3, 1000)

        workers = set(client.run(os.getpid).values())
        x, y = (da.from_array(FRAME[name].to_numpy(), chunks=1000) for name in "xy")
        survived = fitline.fit(x.map_blocks(kill_one_worker_once, meta=X[:0]), y)
        assert int((tmp_path / "killed").read_text()) in workers
        assert_same(survived, fitline.fit(FRAME.x, FRAME.y))

        pl.DataFrame({"x": [1.0, 2], "y": [1.0, np.inf]}).write_parquet(tmp_path / "part99.parquet")
        ran = command("fit", parts, "-x", "x", "-y", "y", "--scheduler", cluster.scheduler_address)
        assert ran.status == 2
        assert "part99.parquet, row 2" in ran.err
