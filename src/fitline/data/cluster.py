"""Dask: each part is read where it lives, and only what is made of it travels."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any, TypeVar

from fitline.data.arrays import ArraySource, label_columns, library_of
from fitline.data.files import add_up
from fitline.data.pairing import paired_by_label
from fitline.data.partitions import partitions_of
from fitline.data.request import Columns, Reading
from fitline.data.sample import SAMPLE_ROWS
from fitline.data.summary import Summary, summarise
from fitline.exceptions import DataError, FitlineError, OptionError
from fitline.moments.source import Array, Block, Label, Source
from fitline.stats.variables import Variables
from fitline.text import printable

T = TypeVar("T")
_CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Parts:
    """The parts of a data set, each of which a worker can open as a Source."""

    names: Sequence[str]
    contents: Sequence[Any]  # for each part its path, its delayed frame, or a delayed list of its columns
    request: tuple[Columns, Reading] | None = None  # for tables
    plans: Sequence[Any] = ()  # how each table is read, once that is settled
    scheduler: str | None = None
    wall_clock: bool = False  # as in Columns, for parts that are no tables
    weighted: bool = False  # whether their third column is the weights
    counts: Sequence[tuple[Sequence[Label] | None, Array]] = ()  # each part's labels, and their rows in it
    held: Sequence[
        Sequence[Block]
    ] = ()  # each part's rows, if they are so few that they came back as its sample

    def map(self, functions: Sequence[Callable[[Source], T]]) -> list[T]:
        """The result of each part's function, in order. A part is read the same way every time."""
        with _connected(self.scheduler) as client:
            return self._run(client, functions, dict(enumerate(self.plans or [None] * len(self.names))))

    def summarised(self, variables: Variables, *, carry: bool = False) -> tuple["Parts", Summary]:
        """These parts with their reading settled, and their summary."""
        use = partial(summarise, variables=variables, carry=carry)
        if self.request is None:
            summaries = self.map([use] * len(self.names))
            summary = add_up(self.names, summaries, [part.notes for part in summaries], ())
            return self._knowing(summaries), summary
        from fitline.data.tables import settle

        with _connected(self.scheduler) as client:
            settled = settle(partial(self._each, client), len(self.names), self.request[1], use)
        summary = add_up(self.names, settled.results, settled.notes_of_parts, settled.notes)
        return replace(self, plans=settled.plans)._knowing(settled.results), summary

    def _knowing(self, parts: Sequence[Summary]) -> "Parts":
        few = sum(part.rows + part.skipped for part in parts) <= SAMPLE_ROWS
        held = [list(part.sample.blocks()) for part in parts] if few else ()
        return replace(self, counts=[(part.labels, part.moments.rows) for part in parts], held=held)

    def _each(self, client: Any, function: Callable[..., T], plans: Mapping[int, Any]) -> list[T]:
        return self._run(client, [function] * len(self.names), plans)

    def _run(self, client: Any, functions: Sequence[Callable[..., T]], plans: Mapping[int, Any]) -> list[T]:
        import dask

        # Bound to the function, the request and the plan are not searched for Dask's own objects.
        tasks = (
            dask.delayed(
                partial(
                    _apply,
                    functions[part],
                    self.names[part],
                    self.request,
                    self.wall_clock,
                    self.weighted,
                    plan,
                )
            )(self.contents[part])
            for part, plan in plans.items()
        )
        return list(dask.compute(*tasks, scheduler=client))


def is_dask(value: object) -> bool:
    return library_of(value) == "dask"


def of_files(address: str, paths: Sequence[str], columns: Columns, reading: Reading) -> Parts:
    """A part for each file. The workers must see the files at the same paths as this machine does."""
    if "-" in paths:
        raise OptionError(
            "Standard input cannot be sent to a cluster. Save it as a file that the workers can read."
        )
    located = [os.path.abspath(os.path.expanduser(path)) for path in paths]
    return Parts(located, located, (columns, reading), scheduler=address)


def of_frame(frame: Any, columns: Columns, reading: Reading) -> Parts:
    named = list(dict.fromkeys(columns.named))
    only_named = None not in (columns.x, columns.y) and not reading.where
    if only_named and all(name in frame.columns for name in named):
        frame = frame[named]  # so that the other columns are never read
    return _partitions(frame.to_delayed(), (columns, reading))


def of_columns(given: Sequence[Any]) -> Parts:
    """x, y, the weights and the groups, as Dask arrays or series; the last two may be None."""
    x, y, weight, by = given
    if x is None or y is None:
        raise DataError("Give both x and y, or a table as data=.")
    is_constant = isinstance(weight, Real)
    columns = {"x": x, "y": y} if weight is None or is_constant else {"x": x, "y": y, "the weights": weight}
    columns |= {f"column {n + 1} of the groups": labels for n, labels in enumerate(label_columns(by, x))}
    contents = partitions_of(list(paired_by_label(columns).values()))
    if is_constant:
        import dask

        contents = [dask.delayed(_with_weight)(content, weight) for content in contents]
    return replace(_partitions(contents, None), weighted=weight is not None)


def _with_weight(columns: Sequence[Any], weight: float) -> list[Any]:
    return [*columns[:2], weight, *columns[2:]]


def _partitions(contents: Sequence[Any], request: tuple[Columns, Reading] | None) -> Parts:
    return Parts([f"partition {number + 1}" for number in range(len(contents))], contents, request)


def _apply(
    function: Callable[[Any], T],
    name: str,
    request: tuple[Columns, Reading] | None,
    wall_clock: bool,
    weighted: bool,
    plan: Any,
    content: Any,
) -> T:
    if request is None:
        x, y, *by = content
        weight = by.pop(0) if weighted else None
        return function(
            ArraySource(
                x,
                y,
                weight,
                by if len(by) > 1 else next(iter(by), None),
                within=f"{name}, ",
                wall_clock=wall_clock,
            )
        )
    from fitline.data.tables import TableSource

    source = TableSource(content, *request, part=name)
    source.scan.plan = plan
    return function(source)


@contextmanager
def _connected(address: str | None) -> Iterator[Any]:
    """A client of this scheduler, or None for Dask's own choice."""
    if address is None:
        yield None
        return
    try:
        import distributed
    except ImportError:
        raise OptionError(
            'A scheduler needs Dask. Install fitline with its extra: pip install "fitline[dask]"'
        ) from None
    logging.getLogger("distributed").setLevel(
        logging.CRITICAL
    )  # its tracebacks would repeat the errors below
    cluster = f"the Dask scheduler at {printable(address)}"
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise OptionError(f"Cannot reach {cluster}. Check the address, and that it is running.") from None
    except Exception as error:  # Dask's messages change between its versions
        raise FitlineError(
            f"Cannot work with {cluster}: {printable(error)}. Check that it and its workers run the same "
            f"version of Dask as this machine, which has {distributed.__version__}."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise FitlineError(f"No worker has joined {cluster}. Start one, and try again.") from None
        try:
            yield client
        except FitlineError:
            raise
        except Exception as error:
            raise FitlineError(f"The work failed on {cluster}: {printable(error)}") from error
