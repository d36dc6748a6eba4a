"""Least squares: the bottom of the bowl, from the moments alone."""

import math
from collections.abc import Callable

from fitline.methods.method import Method, Solution, Task
from fitline.methods.model import Model
from fitline.stats.estimate import least_squares
from fitline.stats.residuals import Design
from fitline.stats.rows import LineRows
from fitline.stats.standard_errors import ar1, hc3


class LeastSquares(Method):
    title, line_name = "Least squares", "best line"
    needs_rows, has_r_squared = False, True
    accepts = ("weights", "sigma", "through")
    errors = ("hc3", "ar1")
    extras = {"rho": math.nan}

    def solve(self, task: Task) -> Solution:
        def with_hc3(rows: LineRows) -> Solution:
            estimate = least_squares(rows.best)
            return Solution(hc3(estimate, Design.of(rows, estimate)))

        def with_ar1(rows: LineRows) -> Solution:
            estimate = least_squares(rows.best)
            estimate, rho = ar1(estimate, Design.of(rows, estimate))
            return Solution(estimate, {"rho": rho})

        if task.settings.errors == "hc3":
            return task.each_line(with_hc3, {})
        if task.settings.errors == "ar1":
            return task.each_line(with_ar1, self.extras)
        return Solution(least_squares(task.best, known_errors=task.variables.weighting == "sigma"))

    def notes(self, model: Model, place: Callable[[int], str]) -> list[str]:
        notes, rho = [], model.extras.get("rho", math.nan)
        if (
            model.settings.errors == "hc3"
            and model.rows > model.parameters
            and math.isnan(model.estimate.slope_se)
        ):
            notes.append("hc3 errors are undefined: one row alone sets the slope, so its scatter is unknown.")
        if model.settings.through is not None:
            notes.append(
                "Uncentred R² is measured from the fixed point: do not compare it with an ordinary R²."
            )
        if model.settings.errors == "hc3":
            notes.append("hc3 mends the intervals of the slope and intercept, but not prediction intervals.")
        if not math.isnan(rho):
            few = "" if model.estimate.df > 0 else ", too few for a standard error"
            notes.append(
                f"Errors follow one another with correlation {rho:.2f}, "
                f"so the rows are worth {model.rows * (1 - rho) / (1 + rho):.1f} independent ones{few}."
            )
        return notes

    def cells(self, model: Model) -> dict[str, str]:
        rho = model.extras.get("rho", math.nan)
        return {} if math.isnan(rho) else {"ρ": f"{rho:.2f}"}
