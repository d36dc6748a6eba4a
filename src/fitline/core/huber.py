"""Huber's cost: squared for small residuals, absolute for large ones. Minimised by reweighting."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fitline.core.descent import ROUNDING
from fitline.core.errors import NoLineError
from fitline.core.exact import ratio
from fitline.core.line import Line, best_line
from fitline.core.moments import Moments, Point
from fitline.core.residuals import Chunk, Design
from fitline.core.source import Array, Block
from fitline.core.sums import tally

HUBER_C = 1.345  # 95% as efficient as least squares when the errors are normal
_MEDIAN_OF_NORMAL = 0.6744897501960817  # Φ⁻¹(¾)
_MOST_ROUNDS = 5000
_COLLAPSED = 1000  # times rounding: a scale that falls slowly to 0 stops this far above it
_MOST_LISTED = 1000
_MOST_HELD = 1 << 22


class HuberFit(NamedTuple):
    moments: Moments  # under the final weights, so their best line is Huber's
    scale: float
    error_sd: float  # stands for s in the classical standard errors (Huber's H1)
    cost: float
    discounted_rows: int
    discounted: tuple[tuple[int, float], ...]


def huber_weights(sizes: Array, scale: float) -> Array:
    """1 for residuals within c·scale; beyond, just enough less that they pull no harder."""
    return np.divide(HUBER_C * scale, sizes, out=np.ones_like(sizes), where=sizes > HUBER_C * scale)


def huber(design: Design, through: Point | None) -> HuberFit:
    c, line = design.centred, design.line
    ends = ratio(c.x, c.scale) + c.sd_x * np.array([-1.0, 1.0])
    root_weight = math.sqrt(ratio(c.weight, c.unit * c.rows))
    # A line that closes in on y = 0 has no size of its own to measure rounding by.
    least_y = min(np.abs(chunk.y).min(where=chunk.y != 0, initial=c.sd_y) for chunk in design.rows())
    for _ in range(_MOST_ROUNDS):
        before = line.heights(ends)
        noise = ROUNDING * (np.abs(before).max() + abs(line.slope) * np.abs(ends).max() + least_y)
        # Where most rows lie on one line the scale falls to nothing: rounding is its floor.
        scale = max(_median_size(design, line) / _MEDIAN_OF_NORMAL, noise * root_weight, 1e-300)
        moments = Moments()
        for chunk in design.rows():
            weight = chunk.w * huber_weights(_sizes(chunk, line), scale)
            moments += tally(Block(chunk.x, chunk.y, chunk.lines, weight)).moments
        line = best_line(moments.centred(through))
        if np.abs(line.heights(ends) - before).max() <= max(1e-13 * scale / root_weight, noise):
            found = _describe(design, moments, line, scale)
            # A scale of nothing would claim certainty, though the other rows may lie anywhere.
            return found._replace(error_sd=math.nan) if scale <= _COLLAPSED * noise * root_weight else found
    raise NoLineError(
        f"Huber's line had not settled after {_MOST_ROUNDS:,} rounds, as can happen when about half the rows "
        "lie exactly on one line. Use the squared cost."
    )


def _sizes(chunk: Chunk, line: Line) -> Array:
    return np.asarray(np.sqrt(chunk.w) * np.abs(line.residuals(chunk.x, chunk.y)))


def _median_size(design: Design, line: Line) -> float:
    return streamed_median(lambda: (_sizes(chunk, line) for chunk in design.rows()), design.centred.rows)


def streamed_median(values: Callable[[], Iterator[Array]], count: int, most_held: int = _MOST_HELD) -> float:
    """The exact median of non-negative floats, in bounded memory."""
    if count <= most_held:
        return float(np.median(np.concatenate(list(values()))))
    middle = [_select(values, rank, most_held) for rank in {(count - 1) // 2, count // 2}]
    return sum(middle) / len(middle)


def _select(values: Callable[[], Iterator[Array]], rank: int, most_held: int) -> float:
    """Such floats sort as their bits do: each pass settles 16 more, until few enough candidates remain."""
    prefix = 0
    for unknown in (48, 32, 16, 0):
        counts = np.zeros(1 << 16, np.int64)
        for part in values():
            leading = part.view(np.int64) >> unknown
            counts += np.bincount(leading[leading >> 16 == prefix] & 0xFFFF, minlength=1 << 16)
        digit = int(np.searchsorted(counts.cumsum(), rank, side="right"))
        rank, prefix = rank - int(counts[:digit].sum()), prefix << 16 | digit
        if counts[digit] <= most_held:
            held = np.concatenate([part[part.view(np.int64) >> unknown == prefix] for part in values()])
            return float(np.partition(held, rank)[rank])
    return float(np.int64(prefix).view(np.float64))


def _describe(design: Design, moments: Moments, line: Line, scale: float) -> HuberFit:
    c = design.centred
    outside, pull, cost = 0, 0.0, 0.0
    lines, weights = np.empty(0, np.int64), np.empty(0)
    for chunk in design.rows():
        sizes = _sizes(chunk, line)
        clipped, weight = np.minimum(sizes, HUBER_C * scale), huber_weights(sizes, scale)
        outside += int((weight < 1).sum())
        pull += float(np.sum((clipped / scale) ** 2))
        with np.errstate(over="ignore"):
            cost += float(clipped @ (sizes - clipped / 2))
        lines, weights = np.append(lines, chunk.lines[weight < 1]), np.append(weights, weight[weight < 1])
        least = np.argsort(weights, kind="stable")[:_MOST_LISTED]
        lines, weights = lines[least], weights[least]
    inside = 1 - outside / c.rows
    correction = 1 + c.parameters / c.rows * (1 - inside) / inside
    df = c.rows - c.parameters
    error_sd = correction * scale * math.sqrt(pull / df) / inside if df else math.nan
    listed = tuple(zip(lines.tolist(), weights.tolist(), strict=True))
    return HuberFit(
        moments, scale if df else math.nan, error_sd, cost / ratio(c.weight, c.unit), outside, listed
    )
