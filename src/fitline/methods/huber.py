"""Huber's cost: squared for small residuals, absolute for large ones."""

import math
import operator
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from fitline.methods.errors import clustered_scores, scores_of, selection
from fitline.methods.method import Method, SolvedLine
from fitline.methods.task import Solution, Task
from fitline.moments.exact import ROUNDING
from fitline.moments.line import Line
from fitline.moments.source import Array, Block, Floats
from fitline.moments.summing import moments_of
from fitline.moments.table import MomentTable
from fitline.stats.covariance.covariance import Covariance, widest
from fitline.stats.covariance.names import HC3
from fitline.stats.estimate import Estimate, least_squares
from fitline.stats.median import MEDIAN_OF_NORMAL, streamed_median
from fitline.stats.records import row_of
from fitline.stats.rows import LineRows, Used
from fitline.stats.spread import with_spread
from fitline.stats.variables import Variables
from fitline.text import counted, places_named

_MOST_ROUNDS = 200
_COLLAPSED = 1000  # times rounding: a scale this small has fallen to 0
_MOST_LISTED, _MOST_NAMED = 1000, 10


class Huber(Method):
    title, line_name = "Huber's cost", "Huber's line"
    accepts, errors = ("weights", "through", "cluster"), ("ar1", "blocks")
    refusals = {
        "sigma": "sigma says that the errors are known, so there is nothing for Huber's cost to estimate. "
        "Give 1/sigma² as weights instead.",
        "errors": "hc3 errors are for least squares. Huber's allow for unequal spread by default.",
    }
    extras = {"discounted_rows": 0, "discounted": []}
    lists_of_rows = ("discounted",)
    scatter_name = "Robust residual SD"
    score_name = "clipped residuals"
    resists_outliers = True
    clip = 1.345  # 95% as efficient as least squares when the errors are normal

    def for_a_paper(self) -> str:
        return (
            f"M-estimation (Huber 1964), with a tuning constant of {self.clip} and a scale from the median "
            "absolute residual"
        )

    def errors_for_a_paper(self, errors: str, variables: Variables) -> str:
        return "Its ordinary standard errors are asymptotic, with a correction for few rows (Huber 1973)."

    def solve(self, task: Task) -> Solution:
        unsolved = self.extras | dict.fromkeys(_Inside._fields, math.nan)
        found = task.each_line_from_origin(lambda rows: _Search(self, rows).solution(), unsolved)
        estimate, extras = found.estimate, dict(found.extras)
        inside = _Inside._make(map(extras.pop, _Inside._fields))
        if task.errors != "classical" and (estimate.slope_se > 0).any():
            estimate = self._with_errors(estimate, inside, task)
        return Solution(estimate.moved(*task.rows.origin), extras, found.problem)

    @np.errstate(all="ignore")
    def _with_errors(self, estimate: Estimate, inside: "_Inside", task: Task) -> Estimate:
        """A row's score is its residual, cut off at the limit."""
        lines = task.standardiser_for(estimate, estimate.residual_sd)
        scoring = task, lines, lambda e: np.clip(e, -self.clip, self.clip), estimate.slope_se > 0
        if task.clusters:
            return inside.sandwich(clustered_scores(*scoring)).applied_to(estimate)
        scores = scores_of(*scoring)
        covariance, unequal = selection(task.errors, scores)
        if covariance is not None:
            held = inside.sandwich(covariance)._replace(estimators=np.bitwise_or(covariance.estimators, HC3))
            estimate = widest(covariance, held.only(unequal)).applied_to(estimate)
        if task.predicts and unequal.any():
            return with_spread(
                estimate, replace(task.residuals, scale=lines), scores.sums, unequal, self.clip
            )
        return estimate

    def notes(self, line: SolvedLine, place: Callable[[int], str]) -> list[str]:
        count, least = line.extras["discounted_rows"], line.extras["discounted"][:_MOST_NAMED]
        least = sorted(least, key=lambda row: row["line"])
        notes = []
        if line.rows > line.parameters and math.isnan(line.estimate.classical_slope_se):
            notes.append(
                "Over half the rows lie exactly on this line, so Huber's cost has no scatter to judge it by. "
                "For standard errors, use the squared cost."
            )
        if not count:
            return [*notes, "Huber's cost discounted no row."]
        which = "" if len(least) == count else f", most of all these {len(least)}"
        places = places_named([place(row["line"]) for row in least])
        weights = ", ".join(f"{row['weight']:.2g}" for row in least)
        return [
            *notes,
            f"Huber's cost discounted {counted(count, 'row')}{which}: {places} (weight {weights}).",
        ]

    def report_columns(self, line: SolvedLine) -> dict[str, str]:
        return {"discounted": f"{line.extras['discounted_rows']:,}"}


class _Inside(NamedTuple):
    """Σv, Σv·z and Σv·z² of the rows inside the limit, over their share of the rows.

    Only those hold the line. The ordinary errors take them to lie along x as all the rows do: 1, 0 and 1.
    """

    v: Floats
    v_z: Floats
    v_z2: Floats

    def sandwich(self, scores: Covariance) -> Covariance:
        """The scores' covariance between two inverses of this matrix (Huber 1967)."""
        heights, slopes = scores.centre**2, scores.slope**2
        both = scores.correlation * scores.centre * scores.slope
        a, b, c = np.array([self.v_z2, -self.v_z, self.v]) / (self.v * self.v_z2 - self.v_z**2)
        centre = np.sqrt(a * a * heights + 2 * a * b * both + b * b * slopes)
        slope = np.sqrt(b * b * heights + 2 * b * c * both + c * c * slopes)
        together = a * b * heights + (a * c + b * b) * both + b * c * slopes
        correlation = np.clip(together / (centre * slope), -1, 1)
        return scores._replace(centre=centre, slope=slope, correlation=correlation)


class _Search:
    """The line of least cost depends on a scale, and the scale is that line's median|residual|/Φ⁻¹(¾)."""

    def __init__(self, method: Huber, rows: LineRows) -> None:
        self.method, self.rows, self.best = method, rows, rows.best
        self.ends = self.best.mean_x + self.best.sd_x * np.array([-1.0, 1.0])
        self.root_weight = self.best.root_weight / math.sqrt(self.best.rows)  # of a typical row
        # A line that closes in on y = 0 has no size of its own to measure rounding by.
        self.least_y = min(np.abs(p.y).min(where=p.y != 0, initial=self.best.sd_y) for p in rows.parts())

    def solution(self) -> Solution:
        """Reweighting nearly always settles soon. Where it crawls, the scale is bracketed instead."""
        line = least_squares(self.best).line()
        for _ in range(_MOST_ROUNDS):
            scale, before = self._scale_of(line), line
            line = self._reweighted(line, scale)
            moved = np.abs(line.heights(self.ends) - before.heights(self.ends)).max()
            if moved * self.root_weight <= max(1e-13 * scale, self._noise(before)):
                return self._described(line, scale)
        floor = _COLLAPSED * self._noise(line) / 2

        def excess(log_scale: float) -> float:
            """How far a scale is from that of its own line. It is taken to be right at the floor."""
            trial = max(math.exp(log_scale), floor)
            found = math.log(trial / self._scale_of(self._least_cost(line, trial)))
            return min(found, 0.0) if trial == floor else found

        scale = max(math.exp(_root(excess, math.log(scale), 0.01)), floor)
        return self._described(self._least_cost(line, scale), scale)

    def _noise(self, line: Line) -> float:
        """The size of √w·residual that rounding alone would leave."""
        size = np.abs(line.heights(self.ends)).max() + abs(line.slope) * np.abs(self.ends).max()
        return float(max(ROUNDING * (size + self.least_y) * self.root_weight, 1e-300))

    def _scale_of(self, line: Line) -> float:
        median = streamed_median(lambda: (_sizes(part, line) for part in self.rows.parts()), self.best.rows)
        return max(median / MEDIAN_OF_NORMAL, self._noise(line))

    def _reweighted(self, line: Line, scale: float) -> Line:
        def moments(part: Used) -> MomentTable:
            weights = part.w * self.method.row_weights(_sizes(part, line), scale)
            return moments_of(Block(part.x, part.y, part.line_numbers, weights))

        table = reduce(operator.add, map(moments, self.rows.parts()))
        return least_squares(row_of(table.solve(self.rows.through), 0)).line()

    def _least_cost(self, near: Line, scale: float) -> Line:
        """At one scale the cost is convex, so each of its two derivatives rises through 0 once."""
        best, limit, step = self.best, self.method.clip * scale, scale / self.root_weight
        height = best.mean_y if best.pinned else float(near.heights(np.array([best.mean_x]))[0])

        def line(lift: float, tilt: float) -> Line:
            at, slope = height + lift * step, near.slope + tilt * step / best.sd_x
            return Line(at - slope * best.mean_x, slope, (best.mean_x, at))

        def derivative(line: Line, power: int) -> float:
            total = 0.0
            for x, y, w, *_ in self.rows.parts():
                pulls = np.sqrt(w) * np.clip(np.sqrt(w) * line.residuals(x, y), -limit, limit)
                total -= float(pulls @ ((x - best.mean_x) / best.sd_x) ** power)
            return total / limit

        def levelled(tilt: float) -> Line:
            return line(
                0.0 if best.pinned else _root(lambda lift: derivative(line(lift, tilt), 0), 0, 1), tilt
            )

        return levelled(_root(lambda tilt: derivative(levelled(tilt), 1), 0, 1))

    def _described(self, line: Line, scale: float) -> Solution:
        best, limit = self.best, self.method.clip * scale
        outside, pull, cost, holding = 0, 0.0, 0.0, np.zeros(3)
        places, weights = np.empty(0, np.int64), np.empty(0)
        for part in self.rows.parts():
            sizes = _sizes(part, line)
            clipped, weight = np.minimum(sizes, limit), self.method.row_weights(sizes, scale)
            outside += int((weight < 1).sum())
            v = (np.sqrt(part.w) / best.root_weight * (weight == 1)) ** 2
            z = (part.x - best.mean_x) / best.sd_x
            holding += [v.sum(), v @ z * (not best.pinned), v @ (z * z)]
            pull += float(np.sum((clipped / scale) ** 2))
            with np.errstate(over="ignore"):
                cost += float(clipped @ (sizes - clipped / 2))
            places, weights = (
                np.append(places, part.line_numbers[weight < 1]),
                np.append(weights, weight[weight < 1]),
            )
            least = np.argsort(weights, kind="stable")[:_MOST_LISTED]
            places, weights = places[least], weights[least]

        # Huber's H1 stands for s. A scale of 0 would claim certainty, though other rows may lie anywhere.
        df, inside = best.rows - best.parameters, 1 - outside / best.rows
        sd = math.nan
        if df and inside and scale > _COLLAPSED * self._noise(line):
            sd = (
                (1 + best.parameters / best.rows * (1 - inside) / inside)
                * scale
                * math.sqrt(pull / df)
                / inside
            )
        estimate = Estimate.of(
            line,
            centre=(best.mean_x - line.origin[0]) + best.mean_x_low,
            centre_se=(not best.pinned) * sd / best.root_weight,
            slope_se=sd / best.root_weight / best.sd_x,
            classical_slope_se=sd / best.root_weight / best.sd_x,
            df=df,
            residual_sd=scale if df else math.nan,
            cost=cost / best.root_weight / best.root_weight,
        )
        listed = [{"line": p, "weight": w} for p, w in zip(places.tolist(), weights.tolist(), strict=True)]
        held = _Inside._make(holding / (inside or math.nan))._asdict()
        return Solution(estimate, {"discounted_rows": outside, "discounted": listed, **held})


def _sizes(part: Used, line: Line) -> Array:
    return np.asarray(np.sqrt(part.w) * np.abs(line.residuals(part.x, part.y)))


def _root(rising: Callable[[float], float], start: float, step: float) -> float:
    """Where a function rises through 0: growing steps bracket that, and Brent's method closes in."""
    from scipy.optimize import brentq

    first = rising(start)
    if not first:
        return start
    step = -math.copysign(step, first)
    while rising(start + step) * first > 0:
        start, step = start + step, 2 * step
    return float(brentq(rising, start, start + step, xtol=1e-14, maxiter=2000, disp=False))
