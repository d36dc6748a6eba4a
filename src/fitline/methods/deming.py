"""Deming's line: x has errors too, in a known ratio to those of y. At a ratio of 1 it is orthogonal."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from fitline.exceptions import OptionError
from fitline.methods.method import Method, SolvedLine
from fitline.methods.task import Solution, Task
from fitline.moments.exact import ROUNDING
from fitline.moments.source import Array, Floats
from fitline.stats.estimate import Estimate
from fitline.stats.records import either, row_of, rows_of
from fitline.stats.rows import Chunk
from fitline.stats.variables import Variables
from fitline.text import Audience, number

_CACHED_ROWS = 1 << 14
_UPRIGHT = (
    "x and y are uncorrelated, and at this sigma_ratio no sloping line fits better than an upright one."
)


class Deming(Method):
    title, line_name = "Deming regression", "Deming's line"
    options = {"sigma_ratio": 1.0}
    refusals = {
        name: f"Deming regression gives every row the same errors, so it takes no {name}. "
        "For errors that differ by row, give sigma and sigma_x alone."
        for name in ("weights", "sigma", "sigma_x")
    }
    compares = errs_in_x = by_passes = True

    def for_a_paper(self) -> str:
        ratio = f"σx/σy = {self.values['sigma_ratio']:.15g}"
        return f"Deming regression (Deming 1943), with the errors' standard deviations in the ratio {ratio}"

    def errors_for_a_paper(self, errors: str, variables: Variables) -> str:
        return "Standard errors are the jackknife's (Linnet 1990), and assume independent rows."

    def __init__(self, keyword: str, name: str, given: Mapping[str, Any]) -> None:
        super().__init__(keyword, name, given)
        if not 0 < (ratio := self.values["sigma_ratio"]) < math.inf:
            raise OptionError(f"sigma_ratio is σx/σy, so it must be finite and above 0, but it is {ratio:g}.")

    @np.errstate(all="ignore")
    def solve(self, task: Task) -> Solution:
        best, (x, y), m = task.best, task.rows.origin, task.best.rows
        unit_y = np.where(best.sd_y > 0, best.sd_y, best.sd_x)
        unit = unit_y / best.sd_x  # of the slope
        r, ratio = best.slope / unit, self.values["sigma_ratio"] * unit
        of_y, of_x = (1 / np.hypot(1, each) ** 2 for each in (ratio, 1 / ratio))
        gap = of_y - of_x * (best.sd_y > 0)
        root = np.hypot(gap, 2 * np.sqrt(of_x * of_y) * r)
        b = np.where(gap > 0, 2 * of_y * r / (gap + root), (root - gap) / (2 * of_x * r))

        means = (best.mean_x - x) + best.mean_x_low, (best.mean_y - y) + best.mean_y_low
        jackknife = _Jackknife(*means, best.sd_x, unit_y, b, r, root, of_x, of_y + of_x * b * b, 1 / (m - 1))
        t, h, tt, hh, th = task.rows.total(jackknife.sums)
        tt, hh, th = np.maximum(tt - t * t / m, 0), np.maximum(hh - h * h / m, 0), th - t * h / m
        df = m - 2.0
        share = np.where((df > 0) & np.isfinite(tt), (m - 1) / m, math.nan)

        slope, slope_se = b * unit, np.sqrt(share * tt) * unit
        height = best.mean_y + (best.mean_y_low - slope * best.mean_x_low)
        scatter = np.hypot(best.scatter, (b - r) * unit_y)
        estimate = Estimate(
            intercept=height - slope * best.mean_x,
            slope=slope,
            anchor_x=best.mean_x,
            anchor_y=height,
            centre=best.mean_x_low,
            centre_se=np.sqrt(share * hh) * unit_y,
            slope_se=slope_se,
            classical_slope_se=slope_se,
            correlation=np.clip(np.nan_to_num(th / np.sqrt(tt) / np.sqrt(hh)), -1, 1),
            df=df,
            residual_sd=np.where(df > 0, scatter * np.sqrt(m / df), math.nan),
        )
        upright = (gap <= ROUNDING) & (abs(r) <= ROUNDING) | np.isinf(slope)
        if not upright.any():
            return Solution(estimate)
        return Solution(either(upright, Estimate(), estimate), {}, np.where(upright, _UPRIGHT, None))  # type: ignore[call-overload]

    def notes(self, line: SolvedLine, place: Callable[[int], str]) -> list[Callable[[Audience], str]]:
        x, y = line.variables[:2]
        units = ", with dates in days" if x.dated or y.dated else ""
        units += ", after logarithms" if x.log or y.log else ""
        undefined = line.rows > 2 and math.isnan(line.estimate.slope_se)
        why = ", and undefined: one row alone sets the slope" if undefined else ""
        return [
            lambda audience: (
                f"The errors of x and y are taken to be in the ratio σx/σy = "
                f"{number(self.values['sigma_ratio'])}{units}{audience.aside('sigma_ratio')}. "
                f"Standard errors are the jackknife's{why}."
            )
        ]


class _Jackknife(NamedTuple):
    """For each line, where x and y have a mean of 0 and an SD of 1.

    The slope is a root of a quadratic in the moments. Taking a row out of those moves the root by an amount
    that is found directly, since a difference of two slopes would lose its digits.
    """

    mean_x: Floats
    mean_y: Floats
    unit_x: Floats
    unit_y: Floats
    slope: Floats
    correlation: Floats
    rise: Floats  # of the quadratic, at its root
    of_x: Floats  # x's share of the two errors' variance
    of_residual: Floats  # a residual's variance, on that scale
    per_row: Floats  # 1/(m − 1)

    @np.errstate(all="ignore")
    def sums(self, chunks: Iterator[Chunk]) -> Array:
        """Of t, h, t², h² and t·h: leaving a row out moves the slope by t, and the central height by h."""
        lines = len(self.slope)
        totals, step = np.zeros((5, lines)), max(_CACHED_ROWS, lines)
        for used in (chunk.used() for chunk in chunks):
            for start in range(0, len(used.x), step):
                rows = rows_of(used, slice(start, start + step))
                t, h = (rows_of(self, rows.lines) if lines > 1 else row_of(self, 0)).moves(rows.x, rows.y)
                for total, each in zip(totals, (t, h, t * t, h * h, t * h), strict=True):
                    total += np.bincount(rows.lines, each, lines) if lines > 1 else each.sum()
        return totals

    def moves(self, x: Array, y: Array) -> tuple[Array, Array]:
        u, v = (x - self.mean_x) / self.unit_x, (y - self.mean_y) / self.unit_y
        e = v - self.slope * u
        along, across = self.per_row * self.of_residual * u, self.per_row * self.of_x * e
        a = self.of_x * (self.correlation - self.per_row * u * v)
        b = self.rise - along * u + across * e
        c = e * (along + self.slope * across)
        t = -2 * c / (b + np.sqrt(b * b - 4 * a * c))
        t[self.per_row * u * u > 1 - 1e-12] = math.nan  # without this row, x never varies
        return t, self.per_row * (t * u - e)
