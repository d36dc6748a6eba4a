"""Ctrl-C reaches only the main thread, so work on other threads has to look whether it is still wanted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from fitline.stats.rows import Passes, Used

T = TypeVar("T")


@dataclass
class _Job:
    """Whether some work is still wanted. It is a plain flag, since Dask cannot pickle an Event."""

    abandoned: bool = False


class _AbandonedError(Exception):
    """Ends a thread's work when nobody waits for the result."""


_job: ContextVar[_Job | None] = ContextVar("job", default=None)


@contextmanager
def stoppable(work: Callable[..., T]) -> Iterator[Callable[..., T]]:
    """The work, for other threads to run. After the `with` block, they give it up at their next check."""
    job = _Job()
    try:
        yield partial(_run, job, work)
    finally:
        job.abandoned = True


def stoppable_passes(passes: Passes) -> Passes:
    """A line's rows, with a check before each pass that the work is still wanted."""

    def one_pass() -> Iterator[Used]:
        _stop_if_abandoned()
        return passes()

    return one_pass


def _run(job: _Job, work: Callable[..., T], *arguments: Any) -> T:
    earlier = _job.set(job)
    try:
        _stop_if_abandoned()
        return work(*arguments)
    finally:
        _job.reset(earlier)


def _stop_if_abandoned() -> None:
    if (job := _job.get()) and job.abandoned:
        raise _AbandonedError
