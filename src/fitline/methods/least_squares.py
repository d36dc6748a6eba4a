"""Least squares: the bottom of the bowl. The line needs only the moments."""

import math
from collections.abc import Callable

import numpy as np

from fitline.methods.errors import with_errors, with_shared_errors
from fitline.methods.method import Method, SolvedLine
from fitline.methods.task import Solution, Task
from fitline.stats.estimate import Estimate, least_squares
from fitline.stats.shared_slope import TESTS, Sharing
from fitline.stats.variables import Variables


class LeastSquares(Method):
    title, line_name = "Least squares", "best line"
    needs_rows, is_least_squares = False, True
    accepts = ("weights", "sigma", "through", "within", "season", "cluster")
    errors = ("hc3", "ar1", "blocks")

    def for_a_paper(self) -> str:
        return "least squares"

    def errors_for_a_paper(self, errors: str, variables: Variables) -> str:
        if variables.weighting == "sigma":
            return "Standard errors follow from those, and are not rescaled by the scatter."
        variances = (
            "variances in inverse proportion to their weights" if variables.weighting else "equal variance"
        )
        return f"Its ordinary standard errors assume independent rows with {variances}."

    def solve(self, task: Task) -> Solution:
        known_errors = task.variables.weighting == "sigma"
        estimate = least_squares(task.best, known_errors=known_errors)
        if known_errors or task.errors == "classical":
            return Solution(estimate)
        if task.clusters:
            return Solution(task.clustered.lines.applied_to(estimate))
        return Solution(with_errors(estimate, task))

    @np.errstate(all="ignore")
    def solve_shared(self, strata: Task, sharing: Sharing) -> tuple[Solution, Estimate]:
        from fitline.methods.group_tests import between_strata

        known_errors = strata.variables.weighting == "sigma"
        lines, parts = (
            least_squares(best, known_errors=known_errors) for best in (sharing.lines, sharing.strata)
        )
        if strata.clusters:  # the tests between strata take the rows as independent, so they are not made
            found = strata.clustered
            untested = dict.fromkeys(TESTS, np.full(len(sharing.rows), math.nan))
            return Solution(found.lines.applied_to(lines), untested), found.strata.applied_to(parts)
        if not known_errors and strata.errors != "classical":
            lines, parts = with_shared_errors(lines, parts, strata)
        return Solution(lines, between_strata(strata, sharing)), parts

    def notes(self, line: SolvedLine, place: Callable[[int], str]) -> list[str]:
        if not line.pinned:
            return []
        return ["Uncentred R² is measured from the fixed point: do not compare it with an ordinary R²."]
