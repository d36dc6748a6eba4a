"""One pass over a source, and all that it learns."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from fitline.core.errors import DataError, RowError
from fitline.core.sample import Sample
from fitline.core.source import PART_ROWS, Block, Label, Source, label_key, until_settled
from fitline.core.sums import Tally, Totals, needs_no_copy, tally
from fitline.core.values import UNIT_NAMES, unit_of
from fitline.core.variables import Variables

T = TypeVar("T")
_MOST_THREADS = 8  # more only queue for memory
_MOST_PART_ROWS = 1 << 25  # so that Ctrl-C never waits long
_MOST_GROUP_CANCELLATION = 2**16  # looser than a block's, because passing it costs a second reading


@dataclass(frozen=True)
class Summary:
    """All that lines, descent and classical inference need of the data. Summaries add."""

    variables: Variables
    tallies: dict[Label | None, Tally]  # by group; None holds the rows that have no group
    sample: Sample = field(default_factory=Sample)
    notes: tuple[str, ...] = ()

    @cached_property
    def whole(self) -> Tally:
        first, *others = self.tallies.values() or [Tally()]
        return sum(others, first)

    def __add__(self, other: "Summary") -> "Summary":
        filled = [part for part in (self, other) if any(t.moments.rows for t in part.tallies.values())]
        for axis in "xy":
            kinds = sorted({UNIT_NAMES[getattr(part.variables, f"{axis}_unit")] for part in filled})
            if len(kinds) > 1:
                raise DataError(f"{axis} holds {kinds[0]} in one part of the data and {kinds[1]} in another.")
        tallies = dict(self.tallies)
        known = {label_key(label): label for label in tallies}
        _add_into(tallies, ((known.get(label_key(name), name), part) for name, part in other.tallies.items()))
        variables = filled[0].variables if filled else self.variables
        return Summary(variables, tallies, self.sample + other.sample, self.notes + other.notes)


def summarise(source: Source, variables: Variables) -> Summary:
    """Read a source once, summing its blocks on several threads."""
    with placing_rows(source):
        return until_settled(lambda: _summarise(source, variables))


@contextmanager
def placing_rows(source: Source) -> Iterator[None]:
    """Say where in the source a bad row is."""
    try:
        yield
    except RowError as error:
        raise DataError(f"{source.place(error.line)}: {error.problem}") from None


def _summarise(source: Source, variables: Variables) -> Summary:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = min(cores, _MOST_THREADS)
    totals = [Totals() for _ in range(threads)] if variables.group_name is not None else []
    sample = Sample()
    labels: Sequence[Label] = ()

    def parts() -> Iterator[Block]:
        nonlocal sample, variables, labels
        sample = Sample()
        for block in source.blocks():
            # Rows that need no copy go in one large part for each thread, which costs Python least.
            share = (
                math.ceil(len(block.x) / threads) if needs_no_copy(block) and not variables.prepares else 0
            )
            yield from block.parts(min(max(share, PART_ROWS), _MOST_PART_ROWS))
            sample, labels = sample + Sample.of(block), block.labels
            variables = replace(variables, x_unit=unit_of(block.x), y_unit=unit_of(block.y))

    def work(block: Block, thread: int) -> Tally:
        if block.group is None:
            return tally(variables.prepare(block))
        totals[thread].add(variables.prepare(block))
        return Tally(skipped=int(np.count_nonzero(block.group < 0)))

    def read() -> Tally:
        results = _on_threads(work, parts(), threads)
        return sum(results, next(results, Tally()))

    ungrouped = read()
    if any(each.cancelling(_MOST_GROUP_CANCELLATION) for each in totals):
        for each in totals:
            each.start_again()
        read()
    tallies: dict[Label | None, Tally] = {None: ungrouped}
    for each in totals:
        _add_into(tallies, ((labels[group], part) for group, part in each.tallies()))
    x_name, y_name = source.names
    return Summary(replace(variables, x_name=x_name, y_name=y_name), tallies, sample, tuple(source.notes))


def _add_into(tallies: dict[Label | None, Tally], more: Iterable[tuple[Label | None, Tally]]) -> None:
    for label, part in more:
        tallies[label] = tallies[label] + part if label in tallies else part


def _on_threads(work: Callable[[Block, int], T], blocks: Iterator[Block], threads: int) -> Iterator[T]:
    """work(block, turn) for each block, in order. No two blocks with the same turn run at once."""
    first = list(islice(blocks, 2))
    if len(first) < 2:
        yield from (work(block, 0) for block in first)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    running: deque[Future[T]] = deque()
    with ExitStack() as stack:
        workers = [stack.enter_context(ThreadPoolExecutor(1)) for _ in range(threads)]
        for number, block in enumerate(chain(first, blocks)):
            if len(running) == 2 * threads:  # each thread has its next block waiting, and so never idles
                yield running.popleft().result()
            running.append(workers[number % threads].submit(work, block, number % threads))
        while running:
            yield running.popleft().result()
