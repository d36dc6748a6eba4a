"""The cells of an N-d array as lines' rows. They are read a tile at a time, so the array is never copied."""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import product
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fitline.data.interrupts import stoppable_passes
from fitline.data.origin import measured, origin_of
from fitline.exceptions import DataError, RowError
from fitline.moments.source import Array, Block
from fitline.moments.summing import moments_of, moments_of_cells
from fitline.moments.table import MomentTable
from fitline.moments.values import native, offsets, split, ticks_per_unit
from fitline.stats.records import rows_of
from fitline.stats.rows import Chunk, Origin, Passes, Tile, Tiled, Used
from fitline.stats.variables import Variables

T = TypeVar("T")
Box = tuple[slice, ...]
_TILE_VALUES = 1 << 17  # they stay in the processor's cache
_PLAIN_TIMES = 4  # plain tiles are larger, since the kernel can mostly read them where they lie
_LEAST_TILE_CELLS = 16  # a cache line of them
_SAMPLE_ROWS, _STRETCH = 100_000, 64


class CellArrays(NamedTuple):
    """Arrays with the rows along their first axis. x and the weights have a length of 1 where they repeat."""

    x: Array
    y: Array
    weight: Array | None
    numbers: Array  # of each cell, in the C order of the whole grid

    def box(self, box: Box, rows: slice = slice(None)) -> "CellArrays":
        def part(values: Array) -> Array:
            cuts = zip((rows, *box), values.shape, strict=True)
            return values[tuple(cut if length > 1 else slice(None) for cut, length in cuts)]

        weight = None if self.weight is None else part(self.weight)
        return CellArrays(part(self.x), self.y[rows, *box], weight, self.numbers[None][:, *box][0, ...])

    def as_stored(self) -> "CellArrays":
        """With the cells' axes in the order in which they lie in memory."""
        order = np.argsort([-abs(stride) for stride in self.y.strides[1:]], kind="stable")
        x, y, weight = (v if v is None else v.transpose(0, *(order + 1)) for v in self[:3])
        return CellArrays(x, y, weight, self.numbers.transpose(order))  # type: ignore[arg-type]

    @property
    def share_x(self) -> bool:
        return self.x.shape == (len(self.y), *[1] * self.numbers.ndim) and not np.ma.isMaskedArray(self.x)

    @property
    def are_in_order(self) -> bool:
        """Whether the cells share an x that always rises, or always falls."""
        later, earlier = self.x[1:], self.x[:-1]
        return self.share_x and bool((later > earlier).all() or (later < earlier).all())

    @property
    def is_plain(self) -> bool:
        """Whether unweighted floats share one column of x."""
        return self.share_x and self.weight is None and self.y.dtype.kind == "f" and self.y.itemsize <= 8

    def block(self) -> Block:
        """The cells one after another, as the groups of one block."""

        def flat(values: Array) -> Array:
            return np.moveaxis(np.broadcast_to(values, self.y.shape), 0, -1).reshape(-1)

        masks = [flat(np.ma.getmaskarray(v)) for v in self[:3] if v is not None and np.ma.isMaskedArray(v)]
        return Block(
            flat(self.x),
            flat(self.y),
            range(self.y.size),
            None if self.weight is None else offsets(flat(self.weight)),
            np.repeat(np.arange(self.numbers.size), len(self.y)),
            range(self.numbers.size),
            np.logical_or.reduce(masks) if masks else None,
        )


def boxes(shape: tuple[int, ...], most: int) -> Iterator[Box]:
    """Parts of an array with at most so many cells, which follow one another in C order."""
    cuts = []
    for axis, length in enumerate(shape):
        parts = math.ceil(length / max(most // math.prod(shape[axis + 1 :]), 1))
        cuts.append([slice(length * part // parts, length * (part + 1) // parts) for part in range(parts)])
    return product(*cuts)


@dataclass(frozen=True, eq=False)
class CellRows(Tiled):
    """Some cells as a table of lines. `place` names a value, from its row and its cell's number."""

    cells: CellArrays
    variables: Variables
    place: Callable[[int, int], str]
    only_sampled = False
    labels = powers = clusters = None

    @cached_property
    def moments(self) -> MomentTable:
        if self._is_plain:
            return _by_tiles(self._plain_moments, self.cells, _PLAIN_TIMES * _TILE_VALUES)
        return _by_tiles(self._moments_of, self.cells, _TILE_VALUES)

    @cached_property
    def origin(self) -> Origin:
        return origin_of(self.moments, self.variables, self.cells.x, self.cells.y)

    def total(self, work: Callable[[Iterator[Chunk]], T], wanted: Array | None = None) -> T:
        return work(self._plain_chunks(wanted) if self._has_one_x else self._chunks())

    def tiles(self) -> Iterator[Tile] | None:
        if not self._has_one_x:
            return None
        x = offsets(self.cells.x.reshape(-1), self.origin.x)
        return (
            Tile(slice(line, line + tile.numbers.size), x[row : row + len(tile.y)], _columns(tile.y))
            for line, tiles in _strips(self.cells, _PLAIN_TIMES * _TILE_VALUES)
            for row, tile in tiles
        )

    def sample(self) -> Used:
        step = math.ceil(len(self.cells.y) / _SAMPLE_ROWS)
        parts = (chunk.used() for chunk in self._chunks())
        kept = [rows_of(part, part.line_numbers // _STRETCH % step == 0) for part in parts]
        return Used._make(map(np.concatenate, zip(*kept, strict=True)))

    def each(self, lines: Array) -> Iterator[tuple[int, Passes]]:
        wanted, first = np.isin(np.arange(self.cells.numbers.size), lines), 0
        for box in boxes(self.cells.numbers.shape, max(_TILE_VALUES // 4 // len(self.cells.y), 1)):
            some = self.cells.box(box)
            if len(own := first + np.flatnonzero(wanted[first : first + some.numbers.size])):
                used = self._chunk(some, first, 0).used()
                starts, ends = (np.searchsorted(used.lines, own, side).tolist() for side in ("left", "right"))
                for line, start, end in zip(own.tolist(), starts, ends, strict=True):
                    yield line, stoppable_passes(partial(iter, [rows_of(used, slice(start, end))]))
            first += some.numbers.size

    @cached_property
    def _is_plain(self) -> bool:
        return self.cells.is_plain and not self.variables.prepares

    @property
    def _has_one_x(self) -> bool:
        """Whether plain cells still share their x when it is measured from the origin."""
        return self._is_plain and np.ndim(self.origin.x) == 0

    @cached_property
    def _split_x(self) -> tuple[Array, Array | None]:
        x, x_low = split(self.cells.x.reshape(-1))
        return x, x_low if x_low is not None and x_low.any() else None

    def _plain_moments(self, tile: CellArrays, first_row: int) -> MomentTable:
        x, x_low = (v if v is None else v[first_row : first_row + len(tile.y)] for v in self._split_x)
        quick = moments_of_cells(x, x_low, ticks_per_unit(tile.x), _columns(tile.y))  # type: ignore[arg-type]
        return quick or _by_tiles(self._moments_of, tile, _TILE_VALUES, first_row)

    def _moments_of(self, tile: CellArrays, first_row: int) -> MomentTable:
        try:
            return moments_of(self.variables.prepare(tile.block()))
        except RowError as error:
            cell, row = divmod(error.line, len(tile.y))
            raise DataError(
                f"{self.place(first_row + row, tile.numbers.item(cell))}: {error.problem}"
            ) from None

    def _chunks(self) -> Iterator[Chunk]:
        strips = _strips(self.cells, _TILE_VALUES)
        return (self._chunk(tile, line, row) for line, tiles in strips for row, tile in tiles)

    def _chunk(self, tile: CellArrays, line: int, row: int) -> Chunk:
        line_numbers = np.tile(np.arange(len(tile.y)) + row + 1, tile.numbers.size)
        block = self.variables.prepare(replace(tile.block(), line_numbers=line_numbers))
        line_of = np.append(np.arange(line, line + tile.numbers.size), -1)
        x, y = measured(block, self.origin, line_of)
        return Chunk(x, y, block.weight, block.group, line_of, line_numbers)

    def _plain_chunks(self, wanted: Array | None) -> Iterator[Chunk]:
        """Tiles of the wanted cells alone, one cell after another. They share their x and their codes."""
        lines = np.flatnonzero(self.moments.rows if wanted is None else wanted)
        values: Any = np.moveaxis(self.cells.y[..., None], 0, -1)
        size = _TILE_VALUES if wanted is None else _TILE_VALUES // 4  # the rarer passes need more room
        most = max(size // len(self.cells.y), _LEAST_TILE_CELLS)
        count = min(most, len(lines))
        for (rows,) in boxes((len(self.cells.y),), size // most):
            x = np.tile(offsets(self.cells.x.reshape(-1)[rows], self.origin.x), count)
            codes = np.repeat(np.arange(count), rows.stop - rows.start)
            for first in range(0, len(lines), most):
                own = lines[first : first + most]
                y = _as_floats(values[*np.unravel_index(own, values.shape[:-1]), rows]).reshape(-1)
                yield Chunk(x[: len(y)], y, None, codes[: len(y)], np.append(own, -1), range(len(y)))


def _strips(cells: CellArrays, values: int) -> Iterator[tuple[int, list[tuple[int, CellArrays]]]]:
    """The first line of each strip of cells, and its tiles of so many values, each with its first row."""
    rows, line = len(cells.y), 0
    for box in boxes(cells.numbers.shape, max(values // rows, _LEAST_TILE_CELLS)):
        count = math.prod(cut.stop - cut.start for cut in box)
        yield line, [(part.start, cells.box(box, part)) for (part,) in boxes((rows,), values // count)]
        line += count


def _by_tiles(
    moments: Callable[[CellArrays, int], MomentTable], cells: CellArrays, values: int, first_row: int = 0
) -> MomentTable:
    return MomentTable.stacked(
        [
            reduce(operator.add, (moments(tile, first_row + row) for row, tile in tiles))
            for _, tiles in _strips(cells, values)
        ]
    )


def _columns(y: Array) -> Array:
    """A column of floats for each cell, copied only if need be."""
    is_ready = y.dtype in ("f4", "f8") and y.dtype.byteorder == "=" and y.flags.aligned
    return (y if is_ready and not np.ma.isMaskedArray(y) else _as_floats(y)).reshape(len(y), -1)


def _as_floats(y: Array) -> Array:
    return native(np.ma.filled(y, math.nan), "f4" if y.itemsize <= 4 else "f8")
