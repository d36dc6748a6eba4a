"""Values of many lines or strata, laid end to end."""

from itertools import pairwise

import numpy as np

from fitline.moments.source import Array


class Slices:
    """Consecutive parts of an array, none empty. `edges` are where each begins, and where the last ends."""

    def __init__(self, edges: Array) -> None:
        self.edges, self.starts, self.sizes = edges, edges[:-1], np.diff(edges)

    def total(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts)

    def each(self, figures: Array) -> Array:
        """Each slice's figure, repeated for each of its values."""
        return figures if len(self.sizes) == self.edges[-1] else np.repeat(figures, self.sizes)

    def order(self, values: Array) -> Array:
        """The positions that sort each slice."""
        parts = [values[start:end].argsort() for start, end in pairwise(self.edges.tolist())]
        return np.asarray(np.concatenate(parts) + self.each(self.starts))

    def sorted(self, values: Array) -> Array:
        values = values.copy()
        for start, end in pairwise(self.edges.tolist()):
            values[start:end].sort()
        return values

    def middle(self, ordered: Array) -> tuple[Array, Array]:
        """Two halves that add up to each slice's median."""
        return ordered[self.starts + (self.sizes - 1) // 2] / 2, ordered[self.starts + self.sizes // 2] / 2

    def median(self, values: Array) -> Array:
        return np.asarray(np.add(*self.middle(self.sorted(values))))

    def ties(self, ordered: Array) -> "Slices":
        """The stretches of equal values within the slices."""
        begins = np.ones(len(ordered) + 1, bool)
        np.not_equal(ordered[1:], ordered[:-1], out=begins[1:-1])
        begins[self.starts] = True
        return Slices(np.flatnonzero(begins))

    def of(self, shorter: "Slices") -> "Slices":
        """The same slices, counted in the shorter slices that make them up."""
        return Slices(np.searchsorted(shorter.edges, self.edges))

    def centred_ranks(self, ties: "Slices") -> Array:
        """The ranks of sorted values, scaled to lie between −1 and 1. Ties share their mean rank."""
        twice = ties.each(2 * ties.starts + ties.sizes) - self.each(2 * self.starts + self.sizes)
        return np.asarray(twice / self.each(self.sizes + 1.0))
