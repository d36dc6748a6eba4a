"""The one owner of rows that are read again: kept in memory when few, and otherwise spooled or re-read."""

import math
import operator
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import accumulate, chain, islice
from typing import Any, TypeVar

import numpy as np

from fitline.data.arrays import ArraySource
from fitline.data.cluster import Parts
from fitline.data.clustering import Clustering, as_lines
from fitline.data.files import MOST_KEPT_ROWS, Kept
from fitline.data.interrupts import stoppable_passes
from fitline.data.label_order import LabelIndex
from fitline.data.months import labelled
from fitline.data.origin import as_floats, measured, origin_of
from fitline.data.places import SOURCE_SHIFT
from fitline.data.sample import SAMPLE_ROWS
from fitline.data.summary import Summary, summarise
from fitline.data.threads import on_threads, thread_count
from fitline.exceptions import DataError, OptionError
from fitline.moments.powers import Powers
from fitline.moments.sorting import part_rows
from fitline.moments.source import PART_ROWS, Array, Block, Label, Source
from fitline.moments.table import MomentTable
from fitline.moments.values import native
from fitline.stats.clusters import Clusters
from fitline.stats.rows import Chunk, Origin, Passes, Points, Used
from fitline.stats.variables import Variables
from fitline.text import printable

T = TypeVar("T")
ON_A_CLUSTER = "with Dask only their sums come back"
_CHANGED = "The data changed while they were being read. Fit a copy of them."
_PART_ROWS = 1 << 16
_ROW_BYTES = 32  # x, y, w and the place
_MOST_SPOOLED_IN_MEMORY = 64 << 20


@dataclass(frozen=True)
class _Chunker:
    """Turns a source's blocks into the rows that the lines were fitted to. It can be sent to a cluster."""

    variables: Variables
    origin: Origin
    index: LabelIndex | Clustering | None

    def chunks(self, blocks: Iterable[Block], number: int) -> Iterator[tuple[Block, Chunk]]:
        known, line_of = None, None
        for given in (part for block in blocks for part in block.parts(part_rows(block))):
            block = self.variables.prepare(given)
            if self.index and known != (known := (id(block.labels), len(block.labels))):
                line_of = np.append(self.index.positions(block.labels), -1)
            codes = None if block.group is None else native(block.group, np.int64)
            x, y = measured(block, self.origin, line_of)
            w = None if block.weight is None else as_floats(block.weight)
            yield given, Chunk(x, y, w, codes, line_of, _places(block.line_numbers, number), block.sigma_x)

    def work_on(
        self, work: Callable[[Iterator[Chunk]], T], number: int, before: Array, blocks: Iterable[Block]
    ) -> T:
        """For one part of the rows. Each line has so many rows `before` it."""
        chunks = (chunk for _, chunk in self.chunks(blocks, number))
        return work(chain((first._replace(before=before) for first in islice(chunks, 1)), chunks))

    def work_on_source(
        self, work: Callable[[Iterator[Chunk]], T], number: int, before: Array, source: Source
    ) -> T:
        return self.work_on(work, number, before, labelled(source, self.variables).blocks())


@dataclass(frozen=True, eq=False)
class DataRows:
    """The rows behind a summary: here, or on a cluster; or else the reason why there are none."""

    summary: Summary
    sources: Sequence[Source] = ()
    paths: Sequence[str] = ()
    cluster: Parts | None = None
    why_none: str | None = None
    row_word: str = "row"  # for a row whose source is not at hand
    stamps: Sequence[object] = ()  # of the files, before they were read
    index: Any = None  # that of the pandas frame or columns that held them
    inputs: Sequence[str] = ()  # the files that were read, which no output may replace
    traces: Sequence[Points] = ()  # to draw: the first lines' rows, where these are only a part of them

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle leaves the rows behind: they may be huge, or in a temporary file."""
        why = self.why_none or "a pickled result leaves them behind"
        return DataRows, (self.summary, (), self.paths, None, why, self.place_word, (), None, self.inputs)

    @property
    def variables(self) -> Variables:
        return self.summary.variables

    @property
    def moments(self) -> MomentTable:
        return self.summary.moments

    @property
    def labels(self) -> Sequence[Label] | None:
        return self.summary.labels

    @property
    def clusters(self) -> Clusters | None:
        clustering = self.summary.clustering
        return Clusters(clustering.pieces, self.in_pieces) if clustering else None

    @property
    def only_sampled(self) -> bool:
        return self.why_none is not None and self.summary.rows + self.summary.skipped > SAMPLE_ROWS

    @property
    def powers(self) -> Powers | None:
        """Those of the first pass, unless the rows are here and few enough for a second."""
        are_here = self.why_none is None and self.cluster is None
        is_long = self.summary.rows + self.summary.skipped > (MOST_KEPT_ROWS if are_here else SAMPLE_ROWS)
        return self.summary.powers if is_long else None

    def require(self, purpose: str, *, here: bool = True) -> None:
        """Refuse unless the rows can be read, and are still those that were summed."""
        refuse_without_rows(purpose, ON_A_CLUSTER if here and self.cluster else self.why_none)
        if all(isinstance(s, Kept) and s.kept is not None and not s.is_frame for s in self.sources):
            return
        if self.stamps and self.stamps == stamps_of(self.paths):
            return
        parts = [summarise(source, self.summary.variables) for source in self.sources]
        if not _alike(as_lines(reduce(operator.add, parts)), self.summary):
            raise DataError("The data have changed since the line was fitted. Fit it again.")

    def place(self, place: int) -> str:
        """Where a row is, for a message."""
        number, line = divmod(place, 1 << SOURCE_SHIFT)
        if self.cluster:
            return f"{printable(self.cluster.names[number])}, {self.row_word} {line}"
        return self.sources[number].place(line) if self.sources else f"{self.row_word} {line}"

    @property
    def place_word(self) -> str:
        return self.place(0).split()[-2]

    def file_of(self, places: Any) -> Any:
        """Each row's file, where there are several; otherwise None."""
        return np.array(self.paths, object)[places >> SOURCE_SHIFT] if len(self.paths) > 1 else None

    @cached_property
    def origin(self) -> Origin:
        first = next(self.summary.sample.blocks(), None)
        if first is None:
            return Origin()
        return origin_of(self.summary.moments, self.summary.variables, first.x, first.y)

    def total(self, work: Callable[[Iterator[Chunk]], T], wanted: Array | None = None) -> T:
        if self.cluster and self.cluster.held:
            parts = enumerate(zip(self._rows_before, self.cluster.held, strict=True))
            return reduce(operator.add, (self._chunker.work_on(work, n, *part) for n, part in parts))
        if self.cluster:
            on_parts = [
                partial(self._chunker.work_on_source, work, number, before)
                for number, before in enumerate(self._rows_before)
            ]
            return reduce(operator.add, self.cluster.map(on_parts))
        if len(shares := self._shares) < 2:
            return work(chunk for _, chunk in self._chunks())
        results = on_threads(
            lambda part, _: self._chunker.work_on(work, 0, part[0], [part[1]]),
            zip(self._rows_before, shares, strict=True),
            len(shares),
        )
        return reduce(operator.add, results)

    def sample(self) -> Used:
        parts = [chunk.used() for _, chunk in self._chunker.chunks(self.summary.sample.blocks(), 0)]
        return parts[0] if len(parts) == 1 else Used._make(map(np.concatenate, zip(*parts, strict=True)))

    def read(self) -> Iterator[tuple[Block, Used]]:
        """The usable rows, a block at a time: as given, and as fitted."""
        for given, chunk in self._chunks():
            rows = chunk.positions()
            yield given.take(rows), chunk.at(rows)

    def in_pieces(self) -> Iterator[tuple[Used, Array]]:
        """The usable rows, with the piece of a cluster that each is in."""
        assert self.summary.clustering is not None
        for given, used in self.read():
            yield used, self.summary.clustering.pieces_of(given.labels)[given.group]

    def as_given(self) -> Iterator[Block]:
        """Every row, usable or not.

        Its place stands for its line, and its line of the table for its group.
        """
        for number, source in enumerate(self.sources):
            for block in source.blocks():
                line_of = None if block.group is None else self.summary.lines_of(block.labels)
                for part in [block] if line_of is None else block.parts():
                    group = None if line_of is None else line_of[part.group]
                    yield replace(
                        part, line_numbers=_places(part.line_numbers, number), group=group, labels=()
                    )

    def each(self, lines: Array) -> Iterator[tuple[int, Passes]]:
        """Each line's rows wait side by side, in a nameless temporary file if they are many."""
        counts = np.zeros(len(self.summary.moments), np.int64)
        counts[lines] = self.summary.moments.rows[lines]
        ends = np.cumsum(counts)
        starts, filled = ends - counts, ends - counts
        few = counts.sum() * _ROW_BYTES <= _MOST_SPOOLED_IN_MEMORY
        with tempfile.SpooledTemporaryFile() if few else tempfile.TemporaryFile() as spool:
            for _, chunk in self._chunks():
                used = chunk.used(counts > 0)
                table = np.column_stack([*used[:3], used.line_numbers.view(np.float64)])
                for line, own in used.members():
                    spool.seek(int(filled[line]) * _ROW_BYTES)
                    filled[line] += spool.write(table[own].tobytes()) // _ROW_BYTES
            if (filled != ends).any():
                raise DataError(_CHANGED)

            def parts(line: int) -> Iterator[Used]:
                for first in range(starts[line], ends[line], _PART_ROWS):
                    spool.seek(first * _ROW_BYTES)
                    stored = spool.read(int(min(_PART_ROWS, ends[line] - first)) * _ROW_BYTES)
                    x, y, w, places = np.frombuffer(stored).reshape(-1, 4).T.copy()
                    yield Used(x, y, w, places.view(np.int64), np.full(len(x), line))

            yield from ((line, stoppable_passes(partial(parts, line))) for line in lines.tolist())

    @property
    def _shares(self) -> list[Block]:
        """Long arrays, in a part for each thread."""
        source = next(iter(self.sources), None)
        in_memory = isinstance(source, ArraySource) or (isinstance(source, Kept) and source.is_frame)
        if self.summary.rows <= PART_ROWS or not (source and in_memory):
            return []
        (block,) = labelled(source, self.summary.variables).blocks()
        return list(block.parts(math.ceil(len(block.x) / thread_count())))

    @cached_property
    def _rows_before(self) -> list[Array]:
        """For each share, or each part on a cluster: how many rows each line has in the earlier ones."""
        lines = len(self.summary.moments)
        if self.cluster:
            counts = [self._on_lines(*part) for part in self.cluster.counts[:-1]]
        else:
            counts = list(map(self._rows_of_each_line, self._shares[:-1]))
        return list(accumulate(counts, initial=np.zeros(lines)))

    def _rows_of_each_line(self, share: Block) -> Array:
        chunker, lines, all_usable = self._chunker, len(self.summary.moments), not self.summary.skipped

        def count(part: Block, _thread: int) -> Array:
            chunks = chunker.chunks([part], 0)
            return reduce(operator.add, (chunk.counts(lines, all_usable=all_usable) for _, chunk in chunks))

        threads = thread_count()
        return reduce(
            operator.add, on_threads(count, share.parts(math.ceil(len(share.x) / threads)), threads)
        )

    def _on_lines(self, labels: Sequence[Label] | None, counts: Array) -> Array:
        if labels is None:
            return counts
        return np.bincount(self.summary.lines_of(labels)[:-1] + 1, counts, len(self.summary.moments) + 1)[1:]

    @cached_property
    def _chunker(self) -> _Chunker:
        labels = self.summary.labels
        index = self.summary.clustering or (None if labels is None else LabelIndex(labels))
        return _Chunker(self.summary.variables, self.origin, index)

    def _chunks(self) -> Iterator[tuple[Block, Chunk]]:
        if self.why_none:
            yield from self._chunker.chunks(self.summary.sample.blocks(), 0)
            return
        seen = 0
        for number, source in enumerate(self.sources):
            for given, chunk in self._chunker.chunks(
                labelled(source, self.summary.variables).blocks(), number
            ):
                seen += len(chunk.x)
                yield given, chunk
        if seen != self.summary.rows + self.summary.skipped:
            raise DataError(_CHANGED)


def stamps_of(paths: Sequence[str]) -> list[object]:
    """What changes if a file does. A pipe was copied, and cannot."""
    found: list[object] = []
    for path in map(os.path.expanduser, paths):
        state = os.stat(path) if os.path.isfile(path) else None
        found.append(state and (state.st_ino, state.st_size, state.st_mtime_ns))
    return found


def _places(lines: range | Array, number: int) -> range | Array:
    shift = number << SOURCE_SHIFT
    return range(lines.start + shift, lines.stop + shift) if isinstance(lines, range) else lines + shift


def refuse_without_rows(purpose: str | None, why_none: str | None) -> None:
    if purpose and why_none:
        raise OptionError(f"The rows themselves are needed for {purpose}, but {why_none}.")


def _alike(first: Summary, second: Summary) -> bool:
    """Equal but for the rounding that another split into blocks brings."""
    if (
        list(first.labels or ()) != list(second.labels or ())
        or (first.moments.rows != second.moments.rows).any()
    ):
        return False
    a, b = first.moments.solve(), second.moments.solve()
    scales = {
        "mean_x": a.sd_x,
        "sd_x": a.sd_x,
        "mean_y": a.sd_y,
        "sd_y": a.sd_y,
        "scatter": a.sd_y,
        "root_weight": 0,
    }
    with np.errstate(all="ignore"):
        return not any(
            (abs(getattr(a, name) - getattr(b, name)) > 1e-12 * abs(getattr(a, name)) + 1e-11 * scale).any()
            for name, scale in scales.items()
        )
