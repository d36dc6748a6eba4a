"""Theil–Sen: the median of the slopes of all pairs of rows, with the Mann–Kendall test."""

import math
from collections.abc import Callable

import numpy as np

from fitline.methods.method import SolvedLine
from fitline.methods.ranks import Ranking, RankMethod
from fitline.methods.task import Solution, Task
from fitline.moments.source import Array
from fitline.moments.twin import two_sum
from fitline.stats.estimate import Estimate
from fitline.stats.pairs import Pairs
from fitline.stats.shared_slope import TESTS, Sharing
from fitline.stats.variables import Variables

_ONE_YEAR = (
    "The seasonal Kendall test compares each month with itself in other years, but no month has rows in "
    "two years. Leave out --season."
)


class TheilSen(RankMethod):
    title, line_name = "Theil–Sen", "Theil–Sen line"
    accepts = ("within", "season", "cluster")

    def for_a_paper(self) -> str:
        return (
            "the Theil–Sen estimator, the median of the slopes between pairs of rows (Theil 1950; Sen 1968)"
        )

    def errors_for_a_paper(self, errors: str, variables: Variables) -> str:
        test = "Mann–Kendall test (Mann 1945)"
        if variables.season:
            test = "seasonal Kendall test (Hirsch and others 1982), which pairs only rows of one month"
        elif variables.within:
            test = "regional Kendall test (Helsel and Frans 2006), which pairs only rows with one label"
        return (
            f"The slope was tested by the {test}, with corrections for ties and continuity. Its ordinary "
            "interval comes from the ranks of the slopes, and assumes independent rows."
        )

    def ranking(self, pairs: Pairs) -> Ranking:
        return Ranking(pairs.count, pairs.kendall.variance, pairs.slopes)

    def paired(self, pairs: Pairs, task: Task) -> Pairs:
        year = task.variables.x.year(task.x_range) if task.sharing else None
        return pairs if year is None else pairs.across_years(year, are_seasons=task.variables.season)

    def heights(self, pairs: Pairs, across: Array, slope: Array) -> Array:
        """The line passes through the medians of x and y. A float may not hold that of timestamps."""
        _, lost = two_sum(*pairs.strata.middle(pairs.x))
        heights = np.add(*pairs.strata.middle(pairs.sorted_y)) - slope * lost
        # On a steep trend one row sets that, and its noise would pass for a gap between parallel lines.
        parallel = pairs.owners.each(pairs.owners.sizes > 1)
        return np.where(parallel, super().heights(pairs, across, slope) if parallel.any() else 0, heights)

    def solve_shared(self, strata: Task, sharing: Sharing) -> tuple[Solution, Estimate]:
        lines, parts = self.solve_strata(strata, strata.best.rows > 0, sharing.owners)
        untested = dict.fromkeys(TESTS, np.full(len(sharing.rows), math.nan))
        problem = lines.problem
        if strata.variables.season:
            problem = np.where(lines.extras["kendall_variance"] == 0, np.array(_ONE_YEAR, object), problem)
            problem = np.where(np.isnan(lines.estimate.slope), problem, None)  # type: ignore[call-overload]
        return Solution(lines.estimate, {**lines.extras, **untested}, problem), parts

    def notes(self, line: SolvedLine, place: Callable[[int], str]) -> list[str]:
        test = "seasonal Kendall" if line.variables.within else "Mann–Kendall"
        return [f"p is from the {test} test.", *super().notes(line, place)]
