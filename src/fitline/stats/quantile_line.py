"""The line of least Σa·ρ(residual), exactly, where ρ(r) is τ·r above the line and (τ − 1)·r beneath it.

Some best line passes through two rows. So turn a line about one row until its cost is least, which brings it
to another, and go on while some row on the line offers a way down. Where several lines share the least cost,
the one of least slope is taken, so that neither rounding nor the rows' order chooses.
"""

from typing import NamedTuple

import numpy as np

from fitline.moments.exact import ROUNDING
from fitline.moments.line import Line
from fitline.moments.source import Array

_SORTED = 4096  # fewer values are sorted sooner than they are narrowed down
_LEVEL = 1e-12  # a turn that changes the cost by a smaller share leaves it level
_SAMPLED = 64  # a long line starts from the best line of one row in so many
_NEAR = 0.1  # and then only this share of the rows, the nearest to it, are kept apart


class Pinball(NamedTuple):
    """The pinball cost of quantile regression, over rows with weights `a`."""

    x: Array
    y: Array
    a: Array
    tau: float

    def least(self, slope: float) -> Line:
        """The line of least cost. `slope` is a first guess."""
        if len(self.x) > _SAMPLED * 500 and np.ptp(self.x[::_SAMPLED]):
            few = Pinball(self.x[::_SAMPLED], self.y[::_SAMPLED], self.a[::_SAMPLED], self.tau)
            guess = few.least(slope)
            half_width = float(np.quantile(np.abs(few.residuals(guess)), _NEAR))
            line = self._gathered(guess, half_width)._descent(guess.slope)
            on = self.x[self.residuals(line) == 0]
            if len(on) and np.ptp(on):  # it passes through two real rows
                return self._settled(line, set())
            slope = line.slope
        return self._descent(slope)

    def _gathered(self, line: Line, half_width: float) -> "Pinball":
        """The rows near a line, and one for all those above and one for all beneath.

        While none of those changes sides, every line costs the same as it does over all the rows.
        """
        residuals = self.residuals(line)
        near = np.flatnonzero(np.abs(residuals) <= half_width)
        x, y, a = self.x[near], self.y[near], self.a[near]
        for side in (residuals > half_width, residuals < -half_width):
            if total := (weights := self.a * side).sum():
                x, y = (
                    np.append(v, np.sum(weights * every) / total) for v, every in ((x, self.x), (y, self.y))
                )
                a = np.append(a, total)
        return Pinball(x, y, a, self.tau) if np.ptp(x) else self

    def _descent(self, slope: float) -> Line:
        heights = self.y - slope * self.x
        start = np.abs(heights - weighted_quantile(heights, self.a, self.tau * self.a.sum())).argmin()
        pivot = float(self.x[start]), float(self.y[start])
        return self._settled(self.least_through(*pivot), {pivot})

    def _settled(self, line: Line, tried: set[tuple[float, float]]) -> Line:
        """The cost falls at each turn, so no row is a pivot twice. Holding to that ends the search even where
        rounding hides the fall.
        """
        while pivot := next((p for p in self._ways_down(line) if p not in tried), None):
            tried.add(pivot)
            line = self.least_through(*pivot)
        return line

    def least_through(self, x: float, y: float) -> Line:
        """The best line through a point. Its slope is a weighted quantile of the slopes to the rows."""
        run, rise, a = self.x - x, self.y - y, self.a
        apart = run != 0
        slopes, weights = np.divide(rise, run, out=np.zeros_like(run), where=apart), a * np.abs(run)
        beneath = weights.sum() * (0.5 - _LEVEL) + (self.tau - 0.5) * np.sum(a * run)
        slope = weighted_quantile(slopes[apart], weights[apart], beneath) + 0.0
        return Line(y - slope * x, slope, (x, y))

    def residuals(self, line: Line) -> Array:
        """Each row's residual: exactly 0 for a row that is on the line but for rounding."""
        x, y = line.origin
        rise = line.slope * (self.x - x)
        residuals = (self.y - y) - rise
        residuals[np.abs(residuals) <= ROUNDING * (np.abs(rise) + abs(y) + abs(line.slope * x))] = 0
        return np.asarray(residuals)

    def _ways_down(self, line: Line) -> "zip[tuple[float, float]]":
        """The rows on the line about which a turn lowers the cost, the steepest first.

        The cost is convex and bends only along such turns, so a line through two rows that has none is a best
        one.
        """
        residuals, run = self.residuals(line), self.x - line.origin[0]
        on = np.flatnonzero(residuals == 0)
        on = on[np.argsort(run[on])]
        at, a = run[on], self.a[on]
        # Rows on the line cost ρ(r) = |r|/2 + (τ − ½)·r: a part that any turn adds, and a steady pull.
        pulls = self.a * (np.sign(residuals) / 2 + (self.tau - 0.5))
        torque = np.sum(pulls * run) - pulls.sum() * at
        weight, moment = np.cumsum(a), np.cumsum(a * at)
        friction = at * (weight - weight[-1] / 2) - (moment - moment[-1] / 2)
        level = _LEVEL * (np.sum(self.a * np.abs(run)) + self.a.sum() * np.abs(at))
        fall = np.abs(torque - level / 2) - friction  # a level turn counts as down if it lowers the slope
        down = np.flatnonzero(fall > ROUNDING * friction)
        rows = on[down[np.argsort(-fall[down])]]
        return zip(map(float, self.x[rows]), map(float, self.y[rows]), strict=True)


def weighted_quantile(values: Array, weights: Array, beneath: float) -> float:
    """The least value with at least so much weight at or beneath it."""
    while (count := len(values)) > _SORTED:
        step = 2 * count // _SORTED
        sample, reached = _ranked(values[::step], weights[::step])
        at = np.searchsorted(reached, beneath / weights.sum() * reached[-1])
        low, high = sample[np.clip([at - 80, at + 80], 0, len(sample) - 1)]
        under, over = values < low, values > high
        before, through = np.sum(weights * under), np.sum(weights * ~over)
        if beneath <= before and under.any():
            kept = under
        elif beneath > through and over.any():
            kept, beneath = over, beneath - through
        else:
            kept, beneath = ~(under | over), beneath - before
        values, weights = values[kept], weights[kept]
        if len(values) > 0.9 * count:  # ties, or a few heavy rows
            break
    values, reached = _ranked(values, weights)
    return float(values[min(int(np.searchsorted(reached, beneath)), len(values) - 1)])


def _ranked(values: Array, weights: Array) -> tuple[Array, Array]:
    order = np.argsort(values)
    return values[order], np.cumsum(weights[order])
