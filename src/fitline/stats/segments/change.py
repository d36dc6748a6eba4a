"""Whether the slope changes at all, and how many breaks the rows call for."""

import math

import numpy as np

from fitline.moments.source import Array
from fitline.stats.covariance.ar1 import whitened
from fitline.stats.distributions import f_test_p
from fitline.stats.segments.noise import correlation, pooled
from fitline.stats.segments.search import MOST_BREAKS, spread_out, with_breaks
from fitline.stats.segments.series import Polyline, Series, hinges, line_and, orthonormal, without

CHANGE_P = 0.05
_TRIED_BREAKS = 25
_FIXED_KNOTS, _THEIR_SHARE = 4, 1 / 20  # of the test's level
_LEAST_PENALTY = 11
_X_FOR_EACH_SEGMENT = 4  # with fewer, a second or third break is not chosen unasked


class ChangeTest:
    """The whitened residuals about one straight line, to hold against breaks."""

    def __init__(self, straight: Polyline, bent: Polyline, parameters: int) -> None:
        """The errors' correlation is judged about the `bent` line, which has so many parameters."""
        self.runs, about_bent = straight.residuals.in_runs(), bent.residuals.in_runs()
        self.pure_error, self.pure_df = pooled(about_bent, parameters)
        self.rho = 0.0 if self.pure_df else correlation(about_bent, parameters, cautious=True)
        self.line = orthonormal(self._whitened(line_and(self.runs.x)))
        self.e = without(self.line, self._whitened(self.runs.y))

    def at(self, breaks: Array) -> float:
        """The F test of breaks that were not searched for."""
        falls = (orthonormal(self._columns(breaks)) @ self.e) ** 2
        f, df = self._f(float(falls.sum()), len(breaks))
        return float(f_test_p(f, len(breaks), df))

    def anywhere(self, found: Array) -> float:
        """One break cannot follow a Z, so a small share of the level goes to a few fixed knots."""
        x = self.runs.x
        p = self._davies_bound(np.union1d(x[spread_out(x, _TRIED_BREAKS)], found))
        if len(x) >= 2 * (_FIXED_KNOTS + 1):
            knots = np.quantile(x, np.linspace(0, 1, _FIXED_KNOTS + 2)[1:-1])
            p = min(p / (1 - _THEIR_SHARE), self.at(knots) / _THEIR_SHARE)
        return min(p, 1.0)

    def _davies_bound(self, breaks: Array) -> float:
        """The p of the largest F, plus the expected number of times that F rises so high (Davies 1987)."""
        columns = self._columns(breaks)
        columns /= np.linalg.norm(columns, axis=1)[:, None]
        f, df = self._f(float(((columns @ self.e) ** 2).max()), 1)
        turning = np.arccos(np.minimum((columns[1:] * columns[:-1]).sum(axis=1), 1)).sum()
        return float(f_test_p(f, 1, df) + turning / math.pi * (1 + f / df) ** ((1 - df) / 2))

    def _f(self, fall: float, added: int) -> tuple[float, int]:
        df, rounding = len(self.e) - 2 - added + self.pure_df, self.runs.rounding
        if self.runs.squares <= rounding:
            return 0.0, df
        return (fall / added) / (max(self.e @ self.e - fall + self.pure_error, rounding) / df), df

    def _columns(self, breaks: Array) -> Array:
        x = self.runs.x
        return without(self.line, self._whitened(hinges(x, np.clip(breaks, x[1], x[-2]))))

    def _whitened(self, values: Array) -> Array:
        return whitened(values * np.sqrt(self.runs.w), self.rho)


def likeliest_line(series: Series, straight: Polyline, single: Polyline) -> Polyline:
    """Of those with a break or more: the least of m·ln(whitened RSS), plus a penalty for each break."""
    most = min(len(series.x) // _X_FOR_EACH_SEGMENT - 1, MOST_BREAKS)
    lines = [straight, single, *(with_breaks(series, count) for count in range(2, most + 1))]
    # One correlation serves all: about too few breaks, the bends that remain would pass for it.
    rho = correlation(lines[-1].residuals.in_runs(), 2 * len(lines), cautious=True)
    best = min(lines, key=lambda line: _criterion(line, rho))
    return single if best is straight else best


def _criterion(line: Polyline, rho: float) -> float:
    runs = line.residuals.in_runs()
    e, count = whitened(runs.scaled, rho), len(runs.x)
    penalty = max(_LEAST_PENALTY, 2 * math.log(count))
    return count * math.log(max(float(e @ e), runs.rounding)) + len(line.breaks) * penalty
