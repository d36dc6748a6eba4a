"""What the methods that rank the slopes of all pairs have in common."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fitline.methods.method import Method, SolvedLine
from fitline.methods.task import Solution, Task
from fitline.moments.exact import ROUNDING
from fitline.moments.source import Array, Floats
from fitline.stats.covariance.thresholds import FEWEST_IN_A_WALK, WALK_TAIL
from fitline.stats.distributions import critical_value, two_sided_p
from fitline.stats.estimate import Estimate
from fitline.stats.median import MEDIAN_OF_NORMAL
from fitline.stats.pairs import Pairs
from fitline.stats.rank_scores import clustered_ranks, rank_covariance
from fitline.stats.records import either, rows_of
from fitline.text import number, p_value

_TIED = 1e-9  # of the scatter: a close pair's slope carries its rounding far along the line


class Ranking(NamedTuple):
    """For each line: the slopes whose median is taken."""

    size: Array
    variance: Array  # of how many more lie above the true slope than below it
    slopes: Callable[[Array], Array]  # of a row of ranks, from 0

    def around(self, *reaches: Floats) -> Array:
        """The median, then the two ends of an interval for each reach, in standard deviations."""
        ranks = [(self.size - 1) // 2, self.size // 2]
        for reach in reaches:
            width = reach * np.sqrt(self.variance)
            ranks += [np.rint((self.size - width) / 2) - 1, np.rint((self.size + width) / 2)]
        low, high, *ends = self.slopes(np.minimum(np.column_stack(ranks), self.size[:, None])).T
        return np.array([low / 2 + high / 2, *ends])


class RankMethod(Method):
    has_standard_errors, resists_outliers, resists_leverage = False, True, True
    height_name, scatter_name = "median", "Robust residual SD"
    most_rows = 5_000_000
    errors = ("ar1", "blocks")
    score_name = "ranks of the residuals"
    extras = {"kendall_tau": math.nan, "kendall_s": math.nan, "kendall_variance": math.nan}
    why_no_slope = "The slope is too large for a float. Change the units of x or y."

    @abstractmethod
    def ranking(self, pairs: Pairs) -> Ranking: ...

    def paired(self, pairs: Pairs, task: Task) -> Pairs:
        """With only those pairs that the method compares."""
        return pairs

    def heights(self, pairs: Pairs, across: Array, slope: Array) -> Array:
        """Of each stratum's line at its median x, from which its rows lie so far `across`."""
        return pairs.strata.median(pairs.y - pairs.strata.each(slope) * across)

    def completed(self, estimate: Estimate, pairs: Pairs, task: Task) -> Estimate:
        """With whatever else the method can say of these lines."""
        return estimate

    def solve(self, task: Task) -> Solution:
        return self.solve_strata(task, task.best.sd_x > 0, np.arange(len(task.best.rows)))[0]

    @np.errstate(all="ignore")
    def solve_strata(self, task: Task, chosen: Array, owners: Array) -> tuple[Solution, Estimate]:
        """As `solve_shared` does, from the chosen strata. `owners` has the line of each."""
        lines = np.full((len(Estimate._fields) + len(self.extras), owners[-1] + 1), math.nan)
        anchors = np.full((3, len(owners)), math.nan)
        for batch, pairs in Pairs.batches(task.rows, np.flatnonzero(chosen), owners):
            pairs = self.paired(pairs, task)
            own_lines = owners[batch[pairs.owners.starts]]
            estimate, anchors[:, batch] = self._estimate(pairs, task, task.is_time[own_lines])
            lines[:, own_lines] = np.broadcast_arrays(*estimate, *pairs.kendall)
        estimate, extras = Estimate(*lines[: -len(self.extras)]), lines[-len(self.extras) :]
        lineless, (x, y, sd_x) = ~np.isfinite(estimate.slope), anchors
        estimate = either(lineless, Estimate(), estimate)
        own = rows_of(estimate, owners)
        parts = own._replace(intercept=y - own.slope * x, anchor_x=x, anchor_y=y)
        problem = np.where(lineless, np.array(self.why_no_slope, object), np.array(None))
        widest = np.fmax.reduceat(sd_x, np.flatnonzero(np.diff(owners, prepend=-1)))
        estimate = estimate.moved(*task.line_origin).anchored_off_the_rows(widest)
        parts = parts.moved(*task.rows.origin).anchored_off_the_rows(widest[owners])
        return Solution(estimate, dict(zip(self.extras, extras, strict=True)), problem), parts

    def _estimate(
        self, pairs: Pairs, task: Task, is_time: Array
    ) -> tuple[Estimate, tuple[Array, Array, Array]]:
        """The lines, each from its first stratum's origin; and each stratum's own point, and its SD of x."""
        strata, lines, owners = pairs.strata, pairs.lines, pairs.owners
        ranking, usual = self.ranking(pairs), critical_value(0.95, math.inf)
        found = ranking.around(critical_value(task.level, math.inf), usual)
        slope, ends, sides = found[0], found[1:3], (found[3:] - found[0]) / usual

        x = np.add(*strata.middle(pairs.x))
        across = pairs.x - strata.each(x)
        y = self.heights(pairs, across, owners.each(slope))
        residuals = (pairs.y - strata.each(y)) - lines.each(slope) * across
        scatter = lines.median(abs(residuals)) / MEDIAN_OF_NORMAL
        errors = self.default_errors if task.errors == "auto" else task.errors
        size = lines.median(abs(pairs.y) + abs(lines.each(slope) * pairs.x))
        rounding = lines.each(4 * ROUNDING * size + _TIED * scatter)
        season = task.variables.season
        if task.clusters:
            covariance = clustered_ranks(pairs, residuals, rounding, task.clusters.at(pairs.line_numbers))
        else:
            covariance = rank_covariance(pairs, residuals, rounding, errors, is_time=is_time, season=season)

        # Ranks run out where rows follow one another closely, even on a plain trend, so the interval is
        # stretched instead. Only one that ties have closed up must be found by rank.
        z, half_width = pairs.kendall.z, covariance.slope * critical_value(task.level, covariance.df)
        changed = covariance.estimators > 0
        stretched = changed & (abs(sides) > 1e-9 * abs(slope)).all(axis=0)
        wider = np.where(stretched, slope + sides * half_width, ends)
        if (by_rank := changed & ~stretched).any():
            wider = np.where(by_rank, ranking.around(half_width)[1:], wider)
        if errors == "auto":  # stretching starts from the 95% interval, which may be the narrower
            wider = np.array([np.minimum(wider[0], ends[0]), np.maximum(wider[1], ends[1])])
        ends = np.where(np.isnan(wider).any(axis=0), math.nan, wider)
        z = np.where(stretched, slope / np.where(slope > 0, *sides), z)
        p = two_sided_p(z / covariance.slope, covariance.df)
        long = (owners.sizes == 1) & (lines.of(pairs.x_ties).sizes >= FEWEST_IN_A_WALK)
        if errors == "auto" and (walks := long & (covariance.rho > 0)).any():
            ends, p = _at_worst_a_walk(ends, p, walks, ranking, pairs.kendall.s, task.level)

        first_x = x[owners.starts]
        apart_x, apart_y = (each - owners.each(each[owners.starts]) for each in pairs.origin)
        heights = (y + apart_y) - owners.each(slope) * ((x - owners.each(first_x)) + apart_x)
        height = owners.total(heights * (strata.sizes / owners.each(lines.sizes)))
        estimate = Estimate(
            intercept=height - slope * first_x,
            slope=slope,
            anchor_x=first_x,
            anchor_y=height,
            df=covariance.df,
            residual_sd=np.where(lines.sizes > owners.sizes + 1, scatter, math.nan),
            estimators=covariance.estimators,
            rho=covariance.rho,
            cluster_count=covariance.cluster_count,
            slope_from=ends[0],
            slope_to=ends[1],
            own_p=p if task.clusters else np.maximum(p, two_sided_p(pairs.kendall.z, math.inf)),
        )
        half_range = pairs.x[strata.edges[1:] - 1] / 2 - pairs.x[strata.starts] / 2
        typical = strata.median(abs(across))  # 0 if most rows share one x
        sd_x = np.where(typical > 0, typical, half_range) / MEDIAN_OF_NORMAL
        return self.completed(estimate, pairs, task), (x, y, sd_x)

    def notes(self, line: SolvedLine, place: Callable[[int], str]) -> list[str]:
        tau, s, variance = (line.extras[key] for key in self.extras)
        ordinary = float(two_sided_p(max(abs(s) - 1, 0) / math.sqrt(variance or 1), math.inf))
        notes = [
            f"Kendall's τ {number(tau, 4)}; S {s:,.0f}, with an ordinary variance of {number(variance)}."
        ]
        if line.estimate.estimators:
            notes.append(
                f"The ordinary test, which takes the rows as independent, gives {p_value(ordinary)}."
            )
        if math.isnan(line.estimate.slope_from):
            notes.append("These rows say too little to bound the slope at this level.")
        return notes

    def report_columns(self, line: SolvedLine) -> dict[str, str]:
        return {"τ": number(line.extras["kendall_tau"], 3), "p": number(line.estimate.own_p, 2)}


def _at_worst_a_walk(
    ends: Array, p: Floats, chosen: Array, ranking: Ranking, s: Array, level: float
) -> tuple[Array, Array]:
    """The chosen intervals and p, cut to those that a random walk could need."""
    tau = 1 - (1 - level) ** (1 / 3) / WALK_TAIL
    _, low, high = ranking.around(tau * ranking.size / np.sqrt(ranking.variance))
    bound = (WALK_TAIL * np.maximum(ranking.size - abs(s), 2) / ranking.size) ** 3
    inside = np.array([np.fmax(ends[0], low), np.fmin(ends[1], high)])
    return np.where(chosen, inside, ends), np.where(chosen, np.minimum(p, bound), p)
