"""A bounded, repeatable sample of the rows, for drawing."""

import zlib
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from fitline.core.source import Array, Block, Label
from fitline.core.values import offsets

SAMPLE_ROWS = 3000


class Points(NamedTuple):
    """Whole rows as floats, in the data's own units (dates in days), in the order of the data."""

    x: Array
    y: Array
    weight: Array | None  # the weights or the sigmas, as given
    group: list[Label] | None

    def of_group(self, label: Label) -> "Points":
        own = np.array([each == label for each in self.group or ()], bool)
        return Points(self.x[own], self.y[own], None if self.weight is None else self.weight[own], None)


class _Piece(NamedTuple):
    """Rows in random order, drawn from `population` rows; `place` gives their order in the data."""

    population: int
    place: Array
    x: Array
    y: Array
    weight: Array | None
    absent: Array | None
    group: list[Label | None] | None


@dataclass(frozen=True)
class Sample:
    """Samples add. Each block keeps a share in proportion to its rows, so every row has an equal chance."""

    pieces: tuple[_Piece, ...] = ()

    @classmethod
    def of(cls, block: Block) -> "Sample":
        rows = len(block.x)
        if not rows:
            return cls()
        # Turning the positions keeps blocks of one length from all showing the same phase of a cycle.
        turn = zlib.crc32(f"{block.lines[0]} {block.y[0]}".encode())
        chosen = (_shuffled(rows) + turn) % rows
        weight, absent = (
            None if column is None else column[chosen] for column in (block.weight, block.absent)
        )
        group = (
            None
            if block.group is None
            else [block.labels[g] if g >= 0 else None for g in block.group[chosen].tolist()]
        )
        return cls((_Piece(rows, chosen, block.x[chosen], block.y[chosen], weight, absent, group),))

    def __add__(self, other: "Sample") -> "Sample":
        pieces = self.pieces + other.pieces
        return Sample(pieces) if len(pieces) % 32 and len(other.pieces) <= 1 else Sample(_thinned(pieces))

    @cached_property
    def points(self) -> Points | None:
        """The sampled rows that have no missing value."""
        parts = []
        for piece in _thinned(self.pieces):
            x, y = offsets(piece.x), offsets(piece.y)
            whole = np.isfinite(x) & np.isfinite(y)
            if piece.absent is not None:
                whole &= ~piece.absent
            if piece.weight is not None:
                whole &= piece.weight > 0
            if piece.group is not None:
                whole &= np.array([label is not None for label in piece.group], bool)
            order = np.argsort(piece.place)
            order = order[whole[order]]
            labels = [] if piece.group is None else [piece.group[row] for row in order]
            parts.append((x[order], y[order], None if piece.weight is None else piece.weight[order], labels))
        if not parts:
            return None
        xs, ys, weights, groups = zip(*parts, strict=True)
        return Points(
            np.concatenate(xs),
            np.concatenate(ys),
            None if any(weight is None for weight in weights) else np.concatenate(weights),
            [label for labels in groups for label in labels] or None,
        )


@lru_cache(maxsize=8)
def _shuffled(rows: int) -> Array:
    """Positions in random order: one from each of equal stretches of the rows."""
    count, (order, within) = min(rows, SAMPLE_ROWS), _dice()
    stretch = order[order < count]
    start, end = stretch * rows // count, (stretch + 1) * rows // count
    return np.asarray(start + (within[:count] * (end - start)).astype(np.int64))


@cache
def _dice() -> tuple[Array, Array]:
    generator = np.random.default_rng(0)
    return generator.permutation(SAMPLE_ROWS), generator.random(SAMPLE_ROWS)


def _thinned(pieces: tuple[_Piece, ...]) -> tuple[_Piece, ...]:
    """Each piece cut to its share. One whose share is no row is folded into the next one's population."""
    everyone = sum(piece.population for piece in pieces)
    kept, seen, taken, unseen = [], 0, 0, 0
    for piece in pieces:
        seen += piece.population
        unseen += piece.population
        share = seen * min(SAMPLE_ROWS, everyone) // everyone - taken
        if share:
            place, x, y, weight, absent, group = (
                None if part is None else part[:share].copy() for part in piece[1:]
            )
            kept.append(_Piece(unseen, place, x, y, weight, absent, group))  # type: ignore[arg-type]
            taken, unseen = taken + share, 0
    return tuple(kept)
