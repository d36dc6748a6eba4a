"""A fork copies no threads, so polars waits for ever in the child of a process in which it has worked."""

import os
import sys
from contextlib import suppress

from fitline.exceptions import FitlineError

_threads_at_fork = False
_threads_lost = False


def watch_forks() -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_before_fork, after_in_child=_in_child)


def refuse_after_fork() -> None:
    """To be called before polars is put to work."""
    if _threads_lost:
        raise FitlineError(
            "Tables cannot be read or made in this process: it was forked after polars had started its "
            'threads, and would wait for them for ever. Use multiprocessing.get_context("spawn").Pool(), '
            'under if __name__ == "__main__":, or use threads.'
        )


def _before_fork() -> None:
    global _threads_at_fork
    _threads_at_fork = "polars" in sys.modules and _polars_has_threads()


def _in_child() -> None:
    global _threads_lost
    _threads_lost |= _threads_at_fork


def _polars_has_threads() -> bool:
    """Importing polars starts none that matter. Where the system does not list threads, assume the worst."""
    tasks = "/proc/self/task"
    if not os.path.isdir(tasks):
        return True
    for task in os.listdir(tasks):
        with suppress(OSError), open(f"{tasks}/{task}/comm", "rb") as name:  # a thread may end meanwhile
            if name.read().rstrip(b"0123456789\n") in (b"polars-", b"async-executor-"):
                return True
    return False
