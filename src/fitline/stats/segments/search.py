"""The breaks of least squares. One is found exactly; two or three from a grid, and then polished."""

import math
from itertools import combinations

import numpy as np

from fitline.moments.source import Array
from fitline.stats.segments.one_break import Profile
from fitline.stats.segments.series import Polyline, Series, hinges, line_and, orthonormal, polyline, without

MOST_BREAKS = 3
_GRID, _STARTS, _MOST_ROUNDS = 32, 5, 30
_SETTLED = 1e-4  # of one mean's variance: a fall in the sum of squares at which polishing stops


def shortest(count: int) -> int:
    """The fewest of so many distinct x that a segment may hold. One at a break counts on both sides."""
    return max(3, math.ceil(count / 20))


def with_one_break(series: Series, profile: Profile) -> Polyline:
    return polyline(series, _added(series.x, np.empty(0), 0, profile))


def with_breaks(series: Series, count: int) -> Polyline:
    runs = series.in_runs()
    lines = [_polished(runs, start) for start in _starts(runs, count)]
    best = min(lines, key=lambda line: line.residuals.squares)
    return best if runs is series else _polished(series, best.breaks)


def spread_out(x: Array, count: int) -> Array:
    """The positions of up to so many x at which a break may lie, evenly spaced."""
    least = shortest(len(x))
    return np.unique(np.linspace(least - 1, len(x) - least, count).round().astype(int))


def _starts(series: Series, count: int) -> list[Array]:
    """The best few sets of breaks on a grid, no two of them neighbours."""
    x, root_w = series.x, np.sqrt(series.w)
    grid = spread_out(x, _GRID)
    sets = np.array(list(combinations(range(len(grid)), count)))
    sets = sets[(np.diff(grid[sets]) >= shortest(len(x)) - 1).all(axis=1)]
    columns = without(orthonormal(line_and(x) * root_w), hinges(x, x[grid]) * root_w)
    columns /= np.linalg.norm(columns, axis=1)[:, None]
    gram = columns @ columns.T + 1e-12 * np.eye(len(grid))  # never singular, however close two x lie
    moments = (columns @ series.scaled)[sets]
    solved = np.linalg.solve(gram[sets[:, :, None], sets[:, None, :]], moments[..., None])[..., 0]
    sets = sets[np.argsort(-(solved * moments).sum(axis=1))]
    starts: list[Array] = []
    while len(sets) and len(starts) < _STARTS:
        starts.append(x[grid[sets[0]]])
        sets = sets[abs(sets - sets[0]).max(axis=1) > 1]
    return starts


def _polished(series: Series, breaks: Array) -> Polyline:
    before = math.inf
    for _ in range(_MOST_ROUNDS):
        for which in range(len(breaks)):
            others = np.delete(breaks, which)
            breaks = _added(series.x, others, which, Profile.of(series, hinges(series.x, others)))
        line = polyline(series, breaks)
        if _allowed(series.x, together := _moved_together(series, breaks)):
            line = min(line, polyline(series, together), key=lambda each: each.residuals.squares)
        if line.residuals.squares >= before * (1 - _SETTLED / len(series.x)):
            break
        breaks, before = line.breaks, line.residuals.squares
    return line


def _added(x: Array, others: Array, which: int, profile: Profile) -> Array:
    """The other breaks, with one more at its best place in this position among them."""
    first, last = room(x, others, which, shortest(len(x)))
    place = profile.places[first + profile.falls[first:last].argmax()] if first < last else x[first]
    return np.insert(others, which, place)


def room(x: Array, others: Array, which: int, least: int) -> tuple[int, int]:
    """The positions of the first and last x at which a break leaves so many x on each side of it."""
    before, after = np.concatenate([x[:1], others, x[-1:]])[which : which + 2]
    return int(np.searchsorted(x, before)) + least - 1, int(np.searchsorted(x, after, "right")) - least


@np.errstate(all="ignore")
def _moved_together(series: Series, breaks: Array) -> Array:
    """A Gauss–Newton step, which is exact if each break stays in its gap. One that is at an x stays there."""
    x, free = series.x, ~np.isin(breaks, series.x)
    columns = line_and(x, hinges(x, breaks), x > breaks[free, None]) * np.sqrt(series.w)
    sizes = np.linalg.lstsq(columns.T, series.scaled)[0][2:]
    moved = breaks.copy()
    moved[free] -= sizes[len(breaks) :] / sizes[: len(breaks)][free]
    return moved


def held(x: Array, breaks: Array) -> Array:
    """How many of x each segment holds, with those at its ends."""
    knots = np.concatenate([x[:1], breaks, x[-1:]])
    return np.asarray(np.searchsorted(x, knots[1:], "right") - np.searchsorted(x, knots[:-1]))


def _allowed(x: Array, breaks: Array) -> bool:
    return bool((held(x, breaks) >= shortest(len(x))).all())
