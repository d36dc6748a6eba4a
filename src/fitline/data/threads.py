"""Work on several blocks at once. The kernel's loops and NumPy's let other threads run."""

import collections
import contextlib
import os
from collections.abc import Callable, Generator, Iterator
from itertools import chain, islice
from typing import TypeVar

from fitline.data.interrupts import stoppable

T = TypeVar("T")
Part = TypeVar("Part")
_MOST_THREADS = 8  # more only queue for memory


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_THREADS)


def on_threads(
    work: Callable[[Part, int], T], blocks: Iterator[Part], threads: int
) -> Generator[T, None, None]:
    """work(block, turn) for each block, in order. No two blocks with the same turn run at once.

    After Ctrl-C or an error, the threads give up their blocks.
    """
    first = list(islice(blocks, threads + 1))
    if len(first) < 2:
        yield from (work(block, 0) for block in first)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    if len(first) <= threads:
        # This thread takes a share too, which is sooner than waiting for another to wake.
        with ThreadPoolExecutor(threads) as pool, stoppable(work) as job:
            others = [pool.submit(job, block, turn) for turn, block in enumerate(first[1:], 1)]
            yield work(first[0], 0)
            yield from (other.result() for other in others)
        return
    running: collections.deque[Future[T]] = collections.deque()
    with contextlib.ExitStack() as stack:
        workers = [stack.enter_context(ThreadPoolExecutor(1)) for _ in range(threads)]
        job = stack.enter_context(stoppable(work))  # left first, before the wait for the workers
        for number, block in enumerate(chain(first, blocks)):
            if len(running) == 2 * threads:  # each thread has its next block waiting, and so never idles
                yield running.popleft().result()
            running.append(workers[number % threads].submit(job, block, number % threads))
        while running:
            yield running.popleft().result()
