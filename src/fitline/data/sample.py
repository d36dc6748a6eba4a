"""A bounded, repeatable sample of the rows. Up to a size it is all of them; beyond, an even share."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array, Block, Label, usable
from fitline.moments.values import offsets
from fitline.stats.records import rows_of
from fitline.stats.rows import Points

DRAWN_ROWS = 3000
SAMPLE_ROWS = 12_000


class _Drawn(NamedTuple):
    """Some of `population` rows, in the order of the data."""

    population: int
    block: Block
    rank: Array | None = None  # the order in which they are kept; a whole block needs none until it is cut

    def cut(self, share: int, population: int) -> "_Drawn":
        if share >= len(self.block.x):
            return self._replace(population=population)
        rank, rows = self.rank, len(self.block.x)
        if rank is None:
            rank = np.roll(_ranks(rows), int(_phase(self.block) * rows))
        kept = np.flatnonzero(rank < share)
        return _Drawn(population, self.block.take(kept), rank[kept])


@dataclass(frozen=True)
class Sample:
    """Rows drawn from blocks in proportion to their lengths, so each has an equal chance. Samples add."""

    pieces: tuple[_Drawn, ...] = ()

    @classmethod
    def of(cls, block: Block) -> "Sample":
        rows = len(block.x)
        if rows <= SAMPLE_ROWS:
            return cls((_Drawn(rows, block.take(slice(None))),) if rows else ())
        chosen = _spread_over(rows, SAMPLE_ROWS, _phase(block))
        return cls((_Drawn(rows, block.take(chosen), _ranks(SAMPLE_ROWS)),))

    def __add__(self, other: "Sample") -> "Sample":
        both = Sample(self.pieces + other.pieces)
        return both if len(both.pieces) % 32 and len(other.pieces) <= 1 else both.thinned

    @cached_property
    def thinned(self) -> "Sample":
        """Each piece cut to its share. One whose share is no row is folded into the next one's population."""
        everyone = sum(piece.population for piece in self.pieces)
        kept, seen, taken, unseen = [], 0, 0, 0
        for piece in self.pieces:
            seen, unseen = seen + piece.population, unseen + piece.population
            share = seen * min(everyone, SAMPLE_ROWS) // everyone - taken
            if share:
                kept.append(piece.cut(share, unseen))
                taken, unseen = taken + share, 0
        return Sample(tuple(kept))

    def blocks(self) -> Iterator[Block]:
        return (piece.block for piece in (self.thinned if len(self.pieces) > 1 else self).pieces)

    def points(self, lines_of: Callable[[Sequence[Label]], Array]) -> Points | None:
        """As many usable rows as a figure can show. `lines_of` gives the line of the table for each label."""
        parts = []
        for block in self.blocks():
            x, y = offsets(block.x), offsets(block.y)
            line = None if block.group is None else lines_of(block.labels)[block.group]
            used = usable(x, y, block.weight, line, block.missing)
            parts.append(rows_of(Points(x, y, block.weight, line, block.sigma_x), used))
        if not parts:
            return None
        points = Points._make(None if c[0] is None else np.concatenate(c) for c in zip(*parts, strict=True))
        rows = len(points.x)
        return rows_of(points, _spread_over(rows, DRAWN_ROWS, 0)) if rows > DRAWN_ROWS else points


def _phase(block: Block) -> float:
    """A phase from 0 to 1 for the block's draws, so that equal blocks do not all show one part of a cycle."""
    return zlib.crc32(f"{block.line_numbers[0]} {block.y[0]}".encode()) / 2**32


def _spread_over(rows: int, count: int, phase: float) -> Array:
    """A random row in each of so many equal shares of them all."""
    edges = np.arange(count + 1) * rows // count
    room = np.diff(edges)
    return np.asarray(edges[:-1] + ((_draws()[1][:count] + phase) * room).astype(np.int64) % room)


@lru_cache(maxsize=8)
def _ranks(rows: int) -> Array:
    """A random order for these rows."""
    return np.argsort(np.argsort(_draws()[0][:rows]))


@cache
def _draws() -> tuple[Array, Array]:
    generator = np.random.default_rng(0)
    return generator.permutation(SAMPLE_ROWS), generator.random(SAMPLE_ROWS)
