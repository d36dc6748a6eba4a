"""Reading summarised data again, and keeping each group's rows together for passes over them."""

import math
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from fitline.core.errors import DataError
from fitline.core.exact import ratio, root
from fitline.core.moments import Moments
from fitline.core.residuals import Chunk, Rows
from fitline.core.source import Array, Block, Label, Source, StartOver, line_array
from fitline.core.summary import Summary, placing_rows
from fitline.core.sums import tally
from fitline.core.values import offsets

LINE_BITS = 40  # with several sources, the bits above these say which one a line is in
_CHUNK_ROWS = 1 << 16
_ROW_BYTES = 8 * len(Chunk._fields)
_MOST_IN_MEMORY = 64 << 20


class WholeRows(NamedTuple):
    """The rows of one block that were used."""

    source: Source
    x: Array  # as given
    y: Array
    chunk: Chunk  # as fitted
    groups: list[tuple[Label | None, Array | slice]]  # each group's label, and which rows are in it


def read_again(
    sources: Sequence[Source], summary: Summary, origin: tuple[float, float]
) -> Iterator[WholeRows]:
    seen = Moments()
    changed = DataError("The data have changed since the line was fitted. Fit it again.")
    try:
        for number, source in enumerate(sources):
            with placing_rows(source):
                for given in (part for block in source.blocks() for part in block.parts()):
                    block = summary.variables.prepare(given)
                    x, y = offsets(block.x, origin[0]), offsets(block.y, origin[1])
                    w = np.ones(len(x)) if block.weight is None else offsets(block.weight)
                    used = ~(np.isnan(x) | np.isnan(y)) & (w > 0)
                    if block.absent is not None:
                        used &= ~block.absent
                    if block.group is not None:
                        used &= block.group >= 0
                    lines = line_array(block.lines)[used]
                    seen += tally(Block(block.x[used], block.y[used], lines, w[used])).moments
                    chunk = Chunk(x[used], y[used], w[used], lines + (number << LINE_BITS))
                    yield WholeRows(source, given.x[used], given.y[used], chunk, _groups(block, used))
    except StartOver:
        raise changed from None
    if not _alike(seen, summary.whole.moments):
        raise changed


def place(sources: Sequence[Source], line: int) -> str:
    source: Source = sources[source_of(line)]
    return source.place(line_of(line))


def source_of(line: Any) -> Any:
    return line >> LINE_BITS


def line_of(line: Any) -> Any:
    return line % (1 << LINE_BITS)


@contextmanager
def spooled(blocks: Iterator[WholeRows], summary: Summary) -> Iterator[dict[Label | None, Rows]]:
    """Each group's rows, ready for many passes: in memory if few, else in a nameless temporary file."""
    starts, rows = {}, 0
    for label, part in summary.tallies.items():
        starts[label], rows = rows, rows + part.moments.rows
    ends = dict(starts)
    with (
        tempfile.TemporaryFile()
        if rows * _ROW_BYTES > _MOST_IN_MEMORY
        else tempfile.SpooledTemporaryFile() as spool
    ):
        for block in blocks:
            table = np.column_stack([*block.chunk[:3], block.chunk.lines.view(np.float64)])
            for label, members in block.groups:
                if label in ends:  # a new label means that the data changed, which read_again goes on to say
                    spool.seek(ends[label] * _ROW_BYTES)
                    ends[label] += spool.write(table[members].tobytes()) // _ROW_BYTES

        def rows_of(label: Label | None) -> Rows:
            def chunks() -> Iterator[Chunk]:
                for start in range(starts[label], ends[label], _CHUNK_ROWS):
                    spool.seek(start * _ROW_BYTES)
                    stored = spool.read(min(_CHUNK_ROWS, ends[label] - start) * _ROW_BYTES)
                    x, y, w, lines = np.frombuffer(stored).reshape(-1, len(Chunk._fields)).T.copy()
                    yield Chunk(x, y, w, lines.view(np.int64))

            return chunks

        if any(ends[label] - starts[label] != part.moments.rows for label, part in summary.tallies.items()):
            raise DataError("The groups have changed since the lines were fitted. Fit them again.")
        yield {label: rows_of(label) for label in starts}


def _groups(block: Block, used: Array) -> list[tuple[Label | None, Array | slice]]:
    if block.group is None:
        return [(None, slice(None))]
    order = np.argsort(block.group[used], kind="stable")
    present, starts = np.unique(block.group[used][order], return_index=True)
    return [
        (block.labels[g], members)
        for g, members in zip(present.tolist(), np.split(order, starts[1:]), strict=False)
    ]


def _alike(first: Moments, second: Moments) -> bool:
    """Equal but for the rounding that another split into blocks brings."""
    if first.rows != second.rows or not first.rows:
        return first.rows == second.rows
    a, b = (
        [
            ratio(c.x, c.scale),
            ratio(c.y, c.scale),
            c.sd_x,
            c.sd_y,
            root(*c.unexplained),
            ratio(c.weight, c.unit),
        ]
        for c in (first.centred(), second.centred())
    )
    scales = a[2], a[3], a[2], a[3], a[3], 0.0
    return all(
        math.isclose(p, q, rel_tol=1e-12, abs_tol=1e-11 * scale)
        for p, q, scale in zip(a, b, scales, strict=True)
    )
