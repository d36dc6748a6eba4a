"""York's line: the least χ² where each row's errors in x and in y are known, and independent."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fitline.exceptions import DataError
from fitline.methods.method import Method, SolvedLine
from fitline.methods.task import Solution, Task
from fitline.moments.source import Array, Floats
from fitline.stats.estimate import Estimate
from fitline.stats.records import column_of, row_of, rows_of, stacked
from fitline.stats.rows import Chunk, Held, Used
from fitline.stats.second_pass import Residuals
from fitline.stats.variables import Variables, with_errors_in_x
from fitline.text import Audience

_STEP = 0.2  # in ln|slope|, between those that are tried. No row's weight changes by more than half in one
_MARGIN = 30  # times the slopes at which weights change, beyond which they have settled
_STEEPEST = 1e12  # in ranges of y for each of x
_CACHED_VALUES = 1 << 15
_UPRIGHT = "With these errors in x, no sloping line fits better than an upright one."


class York(Method):
    title, line_name = "York's line", "York's line"
    accepts = ("sigma", "sigma_x")
    needs = {
        "sigma_x": "York's line needs the known errors of x and of y. Give sigma_x and sigma.",
        "sigma": (
            "sigma_x needs sigma too, the known errors of y. If y has none, swap x and y, and give sigma."
        ),
    }
    refusals = {"weights": "York's line needs known errors, not relative weights. Give sigma instead."}
    errs_in_x = True
    most_rows = 5_000_000

    def for_a_paper(self) -> str:
        return "York's method for independent errors in both variables (York and others 2004)"

    def errors_for_a_paper(self, errors: str, variables: Variables) -> str:
        return "Standard errors follow from those, and are not rescaled by the scatter."

    def require_room(self, rows: Array) -> None:
        if rows.sum() > self.most_rows:
            raise DataError(
                f"York's line holds the rows of all its groups in memory, so it takes at most "
                f"{self.most_rows:,}, but there are {rows.sum():,}. Fit fewer at a time (--where)."
            )

    @np.errstate(all="ignore")
    def solve(self, task: Task) -> Solution:
        rows, sigma_x = _held(task)
        estimates, problems = [Estimate()] * len(task.best.rows), [_UPRIGHT] * len(task.best.rows)
        for line, own in rows.members():
            if np.isfinite(task.best.slope[line]) and (found := _line(rows_of(rows, own), sigma_x[own])):
                estimates[line], problems[line] = found.moved(*row_of(task.rows.origin, line)), None  # type: ignore[call-overload]
        return Solution(stacked(estimates), {}, column_of(problems))

    @np.errstate(all="ignore")
    def to_check(self, task: Task, estimate: Estimate) -> Residuals:
        rows, sigma_x = _held(task)
        slope, lines = np.nan_to_num(estimate.slope)[rows.lines], len(task.best.rows)
        rows = rows._replace(w=with_errors_in_x(np.sqrt(rows.w), slope, sigma_x) ** 2)
        return Residuals.of(Held(rows, lines), lines, None, task.is_time)

    def notes(self, line: SolvedLine, place: Callable[[int], str]) -> list[Callable[[Audience], str]]:
        unit = line.variables.x.unit
        if not unit:
            return []
        return [lambda audience: f"The errors of x{audience.aside('sigma_x')} are taken to be in {unit}s."]


def _held(task: Task) -> tuple[Used, Array]:
    def usable(chunks: Iterator[Chunk]) -> list[tuple[Array, ...]]:
        pairs = ((chunk, chunk.positions()) for chunk in chunks)
        return [(*chunk.at(rows), np.asarray(chunk.sigma_x)[rows]) for chunk, rows in pairs]

    *columns, sigma_x = map(np.concatenate, zip(*task.rows.total(usable), strict=True))
    return Used(*columns), sigma_x


def _line(rows: Used, sigma_x: Array) -> Estimate | None:
    x, y, sigma_y = float(rows.x.mean()), float(rows.y.mean()), rows.w**-0.5
    unit_x, unit_y = np.ptp(rows.x), np.ptp(rows.y) or sigma_y.max()
    scaled = _Rows(
        (rows.x - x) / unit_x, (rows.y - y) / unit_y, (sigma_x / unit_x) ** 2, (sigma_y / unit_y) ** 2
    )
    if (b := scaled.best_slope()) is None:
        return None
    w, height, residuals, true_x = scaled.about(b)
    centre = np.average(true_x, weights=w)
    slope, slope_se = np.array([b, (w @ (true_x - centre) ** 2) ** -0.5]) * (unit_y / unit_x)
    y, df = y + height.item() * unit_y, len(w) - 2
    return Estimate(
        intercept=y - slope * x,
        slope=slope,
        anchor_x=x,
        anchor_y=y,
        centre=centre * unit_x,
        centre_se=unit_y / np.sqrt(w.sum()),
        slope_se=slope_se,
        classical_slope_se=slope_se,
        df=math.inf,
        residual_sd=np.sqrt(w @ residuals**2 / df) if df else math.nan,
    )


class _Rows(NamedTuple):
    """Centred, and scaled to a range of 1."""

    x: Array
    y: Array
    variance_x: Array
    variance_y: Array

    def about(self, slope: Floats) -> tuple[Array, Array, Array, Array]:
        """At a slope, or a column of them: weights, the best intercept, residuals, and the likeliest x."""
        w, rises = 1 / (self.variance_y + slope * slope * self.variance_x), self.y - slope * self.x
        height = (w * rises).sum(-1, keepdims=True) / w.sum(-1, keepdims=True)
        residuals = rises - height
        return w, height, residuals, self.x + slope * self.variance_x * w * residuals

    def chi_squared(self, slope: float) -> float:
        w, _, residuals, _ = self.about(slope)
        return float(w @ residuals**2)

    def gradient(self, slope: Floats) -> Floats:
        """Half that of χ²."""
        w, _, residuals, true_x = self.about(slope)
        centre = (w * true_x).sum(-1, keepdims=True) / w.sum(-1, keepdims=True)
        return -(w * residuals * (true_x - centre)).sum(-1)

    def best_slope(self) -> float | None:
        """χ² may have several valleys, so each is bracketed and the deepest is taken."""
        from scipy.optimize import brentq

        turns = np.sqrt(self.variance_y / self.variance_x)[self.variance_x > 0]  # where x's error takes over
        least, most = np.clip([turns.min(initial=1), turns.max(initial=1)], 1 / _STEEPEST, _STEEPEST / 1e3)
        sizes = np.exp(np.arange(math.log(least / _MARGIN), math.log(most * _MARGIN), _STEP))
        slopes = np.concatenate([[-_STEEPEST], -sizes[::-1], [0], sizes, [_STEEPEST]])
        batches = np.array_split(slopes, min(len(slopes) * len(self.x) // _CACHED_VALUES + 1, len(slopes)))
        falls = np.concatenate([self.gradient(batch[:, None]) for batch in batches]) < 0
        bottoms = [
            float(brentq(self.gradient, slopes[at], slopes[at + 1], xtol=1e-30, maxiter=500, disp=False))
            for at in np.flatnonzero(falls[:-1] & ~falls[1:])
        ]
        best = min(bottoms, key=self.chi_squared, default=None)
        upright = self.chi_squared(_STEEPEST) * (1 - 1e-12)
        return best if best is not None and self.chi_squared(best) < upright else None
