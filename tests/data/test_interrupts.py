"""Ctrl-C stops the work on other threads. These count the work that is done, and time nothing."""

import os
import signal
import threading

import dask.array as da
import numpy as np
import pytest

import fitline
from fitline.api.fit import grid
from fitline.data import interrupts
from fitline.methods import huber

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a signal to the main thread")


@pytest.mark.parametrize(
    "make",
    [np.asarray, lambda y: da.from_array(y, (-1, 3000))],
    ids=["array", "dask"],
)
@pytest.mark.long
def test_ctrl_c_stops_a_huber_grid_at_the_next_line(make, monkeypatch):
    """Each thread waits in a line until the main thread has left, and must then solve no more."""
    left, first, solved, ended = threading.Event(), threading.Lock(), [], threading.Semaphore(0)
    solution, solve, begun = huber._Search.solution, grid._figures, []

    class Job(interrupts._Job):
        def __setattr__(self, name, abandoned):
            super().__setattr__(name, abandoned)
            if abandoned:
                left.set()

    def interrupted(search):
        if first.acquire(blocking=False):
            for _ in range(5):  # Python misses a signal that comes just as it starts to wait for a lock
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
                if left.wait(10):
                    break
        if not left.wait(60):
            left.set()
        solved.append(solution(search))
        return solved[-1]

    def counted(*arguments):
        begun.append(None)
        try:
            return solve(*arguments)
        finally:
            ended.release()

    monkeypatch.setattr(interrupts, "_Job", Job)
    monkeypatch.setattr(huber._Search, "solution", interrupted)
    monkeypatch.setattr(grid, "_figures", counted)
    monkeypatch.setattr(grid, "thread_count", lambda: 2)
    y = make(np.random.default_rng(0).normal(size=(10, 9000)))
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            fitline.fit(np.arange(10.0), y, axis=0, cost="huber")
    finally:
        signal.signal(signal.SIGINT, earlier)
    for _ in begun:  # Dask does not wait for its threads
        ended.acquire()
    assert begun
    assert not solved
