"""Least squares: the bottom of the bowl. The line needs only the moments."""

import math
from collections.abc import Callable

import numpy as np

from fitline.methods.errors import with_errors, with_shared_errors
from fitline.methods.method import Method, Settings, Solution, Task
from fitline.methods.model import Model
from fitline.stats.estimate import Estimate, least_squares
from fitline.stats.shared_slope import Sharing


class LeastSquares(Method):
    title, line_name = "Least squares", "best line"
    needs_rows, has_r_squared = False, True
    accepts = ("weights", "sigma", "through", "within", "season")
    errors = ("hc3", "ar1", "blocks")

    def for_a_paper(self, settings: Settings) -> str:
        return "least squares"

    def solve(self, task: Task) -> Solution:
        known_errors = task.variables.weighting == "sigma"
        estimate = least_squares(task.best, known_errors=known_errors)
        if known_errors or task.settings.errors == "classical":
            return Solution(estimate)
        return Solution(with_errors(estimate, task))

    @np.errstate(all="ignore")
    def solve_shared(self, cells: Task, sharing: Sharing) -> tuple[Solution, Estimate]:
        known_errors = cells.variables.weighting == "sigma"
        lines, parts = (
            least_squares(best, known_errors=known_errors) for best in (sharing.lines, sharing.cells)
        )
        comparing = lines
        if not known_errors and cells.settings.errors != "classical":
            lines, parts, comparing = with_shared_errors(lines, parts, cells)
        return Solution(lines, sharing.tests(comparing, known_errors=known_errors)), parts

    def notes(self, model: Model, place: Callable[[int], str]) -> list[str]:
        notes = []
        if model.rows > model.parameters and math.isnan(model.estimate.slope_se):
            notes.append("hc3 errors are undefined: one row alone sets the slope, so its scatter is unknown.")
        if model.settings.through is not None:
            notes.append(
                "Uncentred R² is measured from the fixed point: do not compare it with an ordinary R²."
            )
        return notes
