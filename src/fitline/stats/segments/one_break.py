"""The fall in the residual sum of squares that one more break gives, wherever it lies (Hudson 1966)."""

from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array
from fitline.stats.segments.series import Series, line_and, orthonormal, without


class Gaps(NamedTuple):
    """An entry for each gap between two x, in order.

    With the break a share t of the way from `start` to `end`, the new column is h − t·g: a hinge at the
    start, less a step. So the fall is (he − t·ge)² / (hh − 2t·hg + t²·gg), where e are the residuals.
    """

    start: Array
    end: Array
    he: Array
    ge: Array
    hh: Array
    hg: Array
    gg: Array

    @np.errstate(all="ignore")
    def fall(self, t: Array | float) -> Array:
        length = self.hh - t * (2 * self.hg - t * self.gg)
        return np.where(length > 0, np.divide((self.he - t * self.ge) ** 2, length), 0.0)

    def fall_at(self, x: Array | float) -> Array:
        return self.fall((x - self.start) / (self.end - self.start))

    @np.errstate(all="ignore")
    def peaks(self) -> tuple[Array, Array]:
        """The best break in each gap, and its fall. It is where the derivative is 0, or at an end."""
        level = (self.he * self.hg - self.ge * self.hh) / (self.he * self.gg - self.ge * self.hg)
        level = np.fmin(np.fmax(level, 0), 1)
        inside, at_start, at_end = self.fall(level), self.fall(0.0), self.fall(1.0)
        at_an_end = np.maximum(at_start, at_end)
        t = np.where(inside > at_an_end, level, at_end > at_start)
        places = np.where(t == 1, self.end, self.start + t * (self.end - self.start))
        return places, np.maximum(inside, at_an_end)


class Profile(NamedTuple):
    """Every gap, with the best break in it and the fall that this gives."""

    gaps: Gaps
    places: Array
    falls: Array

    @classmethod
    def of(cls, series: Series, *others: Array) -> "Profile":
        """`others` are the columns that the model already has, besides the straight line's."""
        x, w, root_w = series.x, series.w, np.sqrt(series.w)
        basis = orthonormal(line_and(x, *others) * root_w)
        vectors = np.vstack([without(basis, series.scaled), basis]) * root_w
        # A hinge may open either way. The sums lose fewest digits if it opens towards the nearer end.
        middle = int(np.searchsorted(x, x.mean()))
        left = _towards_the_end(x[middle::-1], w[middle::-1], vectors[:, middle::-1])
        right = _towards_the_end(x[middle:], w[middle:], vectors[:, middle:])
        gaps = Gaps._make(np.concatenate([one[::-1], other]) for one, other in zip(left, right, strict=True))
        return cls(gaps, *gaps.peaks())


def _towards_the_end(x: Array, w: Array, vectors: Array) -> Gaps:
    """From running sums. `vectors` are the residuals and then the basis, each times √w."""
    width = abs(np.diff(x))
    steps = width * _sums_from(vectors[:, 1:])
    hinges = _sums_from(steps)  # a hinge is the sum of the steps from there on
    weight = _sums_from(w[1:])
    gg, hg = width**2 * weight, width * _sums_from(width * weight)
    hh = _sums_from(2 * hg - gg)
    h, g = hinges[1:], steps[1:]
    explained = (np.einsum("ij,ij->j", *pair) for pair in ((h, h), (h, g), (g, g)))
    return Gaps(x[:-1], x[1:], hinges[0], steps[0], *map(np.subtract, (hh, hg, gg), explained))


def _sums_from(values: Array) -> Array:
    """The sum from each entry to the last."""
    return np.cumsum(values[..., ::-1], axis=-1)[..., ::-1]
