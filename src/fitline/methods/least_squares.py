"""Least squares: the bottom of the bowl. The line needs only the moments."""

import math
from collections.abc import Callable

from fitline.methods.allowances import with_allowances
from fitline.methods.method import Method, Solution, Task
from fitline.methods.model import Model
from fitline.stats.estimate import least_squares


class LeastSquares(Method):
    title, line_name = "Least squares", "best line"
    needs_rows, has_r_squared = False, True
    accepts = ("weights", "sigma", "through")
    errors = ("hc3", "ar1")

    def solve(self, task: Task) -> Solution:
        known_errors = task.variables.weighting == "sigma"
        estimate = least_squares(task.best, known_errors=known_errors)
        if known_errors or task.settings.errors == "classical":
            return Solution(estimate)
        return Solution(
            with_allowances(
                estimate, task.residuals, task.settings.errors, only_sampled=task.rows.only_sampled
            )
        )

    def notes(self, model: Model, place: Callable[[int], str]) -> list[str]:
        notes = []
        if model.rows > model.parameters and math.isnan(model.estimate.slope_se):
            notes.append("hc3 errors are undefined: one row alone sets the slope, so its scatter is unknown.")
        if model.settings.through is not None:
            notes.append(
                "Uncentred R² is measured from the fixed point: do not compare it with an ordinary R²."
            )
        return notes
