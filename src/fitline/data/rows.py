"""The one owner of rows that are read again: kept in memory when few, and otherwise spooled or re-read."""

import operator
import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np

from fitline.data.summary import Summary, placing_rows, summarise
from fitline.exceptions import DataError, OptionError
from fitline.moments.source import Array, Block, Label, Source, line_array, usable
from fitline.moments.values import offsets
from fitline.stats.records import row_of, rows_of
from fitline.stats.rows import Parts, Used, origin_for

_LINE_BITS = 40  # a row's place is its line; the bits above these say which source that is in
MOST_KEPT_ROWS = 1 << 20
_PART_ROWS = 1 << 16
_ROW_BYTES = 8 * len(Used._fields)
_MOST_SPOOLED_IN_MEMORY = 64 << 20


class Kept:
    """A file that is read once if its rows fit in what `room` is left, which several files may share."""

    def __init__(self, source: Source, room: list[int]) -> None:
        self._source, self._room = source, room
        self.names, self.group_name, self.place = source.names, source.group_name, source.place
        self.notes, self.label_order = source.notes, source.label_order
        self.kept: list[Block] | None = None

    def blocks(self) -> Iterator[Block]:
        if self.kept is not None:
            yield from self.kept
            return
        kept: list[Block] = []
        for block in self._source.blocks():
            self._room[0] -= len(block.x)
            kept = [*kept, block] if self._room[0] >= 0 else []
            yield block
        self.kept = kept if self._room[0] >= 0 else None


class DataRows:
    """The rows behind a summary; or, where there are none, the reason."""

    def __init__(
        self,
        summary: Summary,
        sources: Sequence[Source] = (),
        paths: Sequence[str] = (),
        why_none: str | None = None,
    ) -> None:
        self._summary, self._sources, self._paths, self.why_none = summary, sources, paths, why_none

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle leaves the rows behind: they may be huge, or in a temporary file."""
        return DataRows, (
            self._summary,
            (),
            self._paths,
            self.why_none or "a pickled result leaves them behind",
        )

    def require(self, purpose: str) -> None:
        """Refuse unless the rows can be read, and are still those that were summed."""
        refuse_without_rows(purpose, self.why_none)
        if all(isinstance(source, Kept) and source.kept is not None for source in self._sources):
            return
        parts = [summarise(source, self._summary.variables) for source in self._sources]
        if not _alike(reduce(operator.add, parts).in_order(), self._summary):
            raise DataError("The data have changed since the line was fitted. Fit it again.")

    def place(self, place: int) -> str:
        """Where a row is, for a message."""
        line = line_of(place)
        return self._sources[place >> _LINE_BITS].place(line) if self._sources else f"row {line}"

    def file_of(self, places: Any) -> Any:
        """Each row's file, where there are several; otherwise None."""
        return np.array(self._paths, object)[places >> _LINE_BITS] if len(self._paths) > 1 else None

    @cached_property
    def origin(self) -> tuple[float, float]:
        table = self._summary.moments
        if all(block.x.dtype.kind == block.y.dtype.kind == "f" for block in self._summary.sample.blocks()):
            return 0.0, 0.0
        return origin_for(row_of(table.take(table.rows.argmax(0, keepdims=True)).solve(), 0))

    def read(self) -> Iterator[tuple[Block, Used, Array]]:
        """The usable rows, a block at a time: as given, as fitted, and each one's line of the table."""
        labels: Sequence[Label] = ()
        known, lines_of = -1, np.zeros(1, np.int64)
        for number, source in enumerate(self._sources):
            for given in (part for block in source.blocks() for part in block.parts()):
                with placing_rows(source):
                    block = self._summary.variables.prepare(given)
                x, y = offsets(block.x, self.origin[0]), offsets(block.y, self.origin[1])
                w = np.ones(len(x)) if block.weight is None else offsets(block.weight)
                if block.group is not None and (block.labels is not labels or len(labels) != known):
                    labels, known, lines_of = (
                        block.labels,
                        len(block.labels),
                        self._summary.lines_of(block.labels),
                    )
                lines = np.zeros(len(x), np.int64) if block.group is None else lines_of[block.group]
                used = np.flatnonzero(usable(x, y, w, lines, block.absent))
                places = line_array(block.lines) + (number << _LINE_BITS)
                yield given.take(used), rows_of(Used(x, y, w, places), used), lines[used]

    def each(self, lines: Array) -> Iterator[tuple[int, Parts]]:
        """Each line's rows wait side by side, in a nameless temporary file if they are many."""
        counts = np.zeros(len(self._summary.moments), np.int64)
        counts[lines] = self._summary.moments.rows[lines]
        ends = np.cumsum(counts)
        starts, filled = ends - counts, ends - counts
        few = counts.sum() * _ROW_BYTES <= _MOST_SPOOLED_IN_MEMORY
        with tempfile.SpooledTemporaryFile() if few else tempfile.TemporaryFile() as spool:
            for _, used, owners in self.read():
                order = np.flatnonzero(counts[owners])
                order = order[np.argsort(owners[order], kind="stable")]
                table = np.column_stack([*used[:3], used.places.view(np.float64)])[order]
                present, firsts = np.unique(owners[order], return_index=True)
                for line, rows in zip(present.tolist(), np.split(table, firsts[1:]), strict=False):
                    spool.seek(int(filled[line]) * _ROW_BYTES)
                    filled[line] += spool.write(rows.tobytes()) // _ROW_BYTES
            if (filled != ends).any():
                raise DataError("The data changed while they were being read. Fit them again.")

            def parts(start: int, end: int) -> Iterator[Used]:
                for first in range(start, end, _PART_ROWS):
                    spool.seek(first * _ROW_BYTES)
                    stored = spool.read(min(_PART_ROWS, end - first) * _ROW_BYTES)
                    x, y, w, places = np.frombuffer(stored).reshape(-1, len(Used._fields)).T.copy()
                    yield Used(x, y, w, places.view(np.int64))

            for line in lines.tolist():
                yield line, partial(parts, int(starts[line]), int(ends[line]))


def line_of(place: Any) -> Any:
    return place % (1 << _LINE_BITS)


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
