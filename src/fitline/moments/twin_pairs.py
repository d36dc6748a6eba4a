"""The twin of c/pairs.c, in O(n log² n)."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from fitline.moments.source import Array

_EPSILON = float(np.finfo(float).eps)
_Cut = tuple[float, bool]  # a slope, and whether those equal to it have been passed
_FIRST, _LAST = (-math.inf, False), (math.inf, True)


class _Line:
    def __init__(self, x: Array, y: Array, edges: Array) -> None:
        self.x, self.y = x[edges[0] : edges[-1]], y[edges[0] : edges[-1]]
        self.strata = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
        self.random = np.random.default_rng(0)

    def order(self, cut: _Cut) -> Array:
        """The rows' order by y − slope·x, held as two floats."""
        from fitline.moments.twin import multiply, two_sum

        (slope, closed), keys = cut, list[Array]()
        if math.isfinite(slope):
            rise, rise_low = multiply((self.x, np.zeros(1)), (np.array([-slope]), np.zeros(1)))
            high, low = two_sum(self.y, rise)
            keys = [*two_sum(high, low + rise_low)[::-1]]
        return np.lexsort([self.y, -self.x if closed else self.x, *keys, self.strata])

    def crossings(self, low: _Cut, high: _Cut) -> Iterator[tuple[Array, Array, Array, Array]]:
        """For each level of a merge sort: `rows` each overtake so many `counts` of `others`, up to `ends`."""
        goal, count = self.order(high), len(self.x)
        positions = np.argsort(goal)[self.order(low)]
        for level in range((count - 1).bit_length()):
            runs = np.arange(count) >> level
            keys, right = (runs >> 1) * count + positions, runs % 2 == 1
            ends = ((runs[right] >> 1) + 1) << level
            counts = ends - np.searchsorted(keys[~right], keys[right])
            yield goal[positions[right]], counts, goal[positions[~right]], ends
            positions = np.sort(keys) % count

    def count(self, low: _Cut, high: _Cut) -> int:
        return sum(int(counts.sum()) for _, counts, _, _ in self.crossings(low, high))

    def sample(self, low: _Cut, high: _Cut, share: float) -> Array:
        """A sorted sample of the slopes between the cuts; all of them if `share` is 1."""
        slopes = []
        for rows, counts, others, ends in self.crossings(low, high):
            passed, total = np.cumsum(counts), int(counts.sum())
            some = math.ceil(total * share)
            picks = np.arange(total) if share == 1 else np.sort(self.random.integers(total or 1, size=some))
            at = np.searchsorted(passed, picks, side="right")
            one, other = rows[at], others[ends[at] - (passed[at] - picks)]
            slopes.append((self.y[one] - self.y[other]) / (self.x[one] - self.x[other]) + 0.0)
        return np.sort(np.concatenate(slopes))

    def select(self, ranks: Array, low: _Cut, high: _Cut, inside: int, outer: float) -> list[float]:
        """`ranks` count from `low`. So many slopes lie `inside` the cuts, and `outer` inside the last."""
        share = min((8 * len(self.x) + 512) / inside, 1)
        sample = self.sample(low, high, share)
        positions = ranks if share == 1 else (ranks / inside * len(sample)).astype(int)
        margin = 0 if inside > outer / 2 else int(1.5 * math.sqrt(len(sample)))
        starts, ends = (sample.take(positions + side, mode="clip").tolist() for side in (-margin, margin))
        cuts = {(each - 2 * _EPSILON * abs(each), False) for each in starts}
        cuts |= {(each + 2 * _EPSILON * abs(each), True) for each in ends}
        cuts = {cut for cut in cuts if low < cut < high}
        if share == 1 or not (cuts or margin):
            return list(sample[positions])
        found, passed = [], 0
        for start, end in pairwise([low, *sorted(cuts), high]):
            count = inside - passed if end == high else self.count(start, end)
            if len(own := ranks[(ranks >= passed) & (ranks < passed + count)]):
                found += self.select(own - passed, start, end, count, inside)
            passed += count
        return found


def _lines(x: Array, y: Array, edges: Array, firsts: Array) -> Iterator[_Line]:
    return (_Line(x, y, edges[first : end + 1]) for first, end in pairwise(firsts))


@np.errstate(all="ignore")
def count_slopes(
    counts: Array, x: Array, y: Array, edges: Array, firsts: Array, slope: float, closed: bool, /
) -> None:
    counts[:] = [line.count(_FIRST, (slope, closed)) for line in _lines(x, y, edges, firsts)]


@np.errstate(all="ignore")
def select_slopes(
    found: Array, ranks: Array, each: int, x: Array, y: Array, edges: Array, firsts: Array, /
) -> None:
    for line, own, wanted in zip(_lines(x, y, edges, firsts), found, ranks, strict=True):
        if pairs := line.count(_FIRST, _LAST):
            own[wanted < pairs] = line.select(wanted[wanted < pairs], _FIRST, _LAST, pairs, math.inf)
