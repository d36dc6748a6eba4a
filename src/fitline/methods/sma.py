"""The standardised major axis of allometry: the slope is sign(r)·sd(y)/sd(x) (Warton and others 2006)."""

import math
from collections.abc import Callable

import numpy as np

from fitline.methods.method import Method, SolvedLine
from fitline.methods.task import Solution, Task
from fitline.moments.exact import ROUNDING
from fitline.moments.source import Array, Floats
from fitline.stats.distributions import critical_value, two_sided_p
from fitline.stats.estimate import Estimate, least_squares
from fitline.stats.records import either
from fitline.stats.variables import Variables
from fitline.text import number

_NO_SIGN = (
    "x and y are uncorrelated, so the standardised major axis could as well rise as fall. "
    "Least squares gives a level line."
)


class StandardisedMajorAxis(Method):
    title = "Standardised major axis"
    line_name = "standardised major axis"
    needs_rows, errs_in_x = False, True
    accepts = ("through",)
    refusals = {
        name: f"The standardised major axis counts every row alike, so it takes no {name}. "
        "For errors that differ by row, give sigma and sigma_x alone."
        for name in ("weights", "sigma", "sigma_x")
    }

    def for_a_paper(self) -> str:
        return "the standardised major axis (Warton and others 2006)"

    def errors_for_a_paper(self, errors: str, variables: Variables) -> str:
        return (
            "The slope's interval is Pitman's (Pitman 1939), and p tests for no correlation. "
            "Both assume independent rows with normal scatter."
        )

    @np.errstate(all="ignore")
    def solve(self, task: Task) -> Solution:
        """The line of least squares, turned about its centre. The slope's standard error is the same."""
        best = task.best
        sd_y = np.hypot(best.slope * best.sd_x, best.scatter)
        slope = np.sign(best.slope) * sd_y / best.sd_x
        r = best.slope * best.sd_x / sd_y
        # Σ(residual)² grows from (1 − r²)·Syy to 2(1 − |r|)·Syy.
        scatter = best.scatter * np.sqrt(2 / (1 + np.nan_to_num(abs(r))))
        intercept = best.intercept - (slope - best.slope) * best.mean_x
        turned = least_squares(best._replace(slope=slope, intercept=intercept, scatter=scatter))
        se = least_squares(best).slope_se
        estimate = turned._replace(slope_se=se, classical_slope_se=se, cost=math.nan)

        no_sign, too_steep = abs(r) <= ROUNDING, np.isinf(slope)
        if not np.any(no_sign | too_steep):
            return Solution(estimate)
        problem = np.full(len(slope), None)
        problem[too_steep] = "The slope is too large for a float. Change the units of x or y."
        problem[no_sign] = _NO_SIGN
        return Solution(either(no_sign | too_steep, Estimate(), estimate), {}, problem)

    @np.errstate(all="ignore")
    def slope_interval(self, estimate: Estimate, level: float) -> Array:
        """Pitman's: b·(√(B + 1) ± √B), where B = t²(1 − r²)/df. So b·√B is t standard errors."""
        half_width = critical_value(level, estimate.df) * estimate.slope_se
        middle = np.sign(estimate.slope) * np.hypot(estimate.slope, half_width)
        return np.array([middle - half_width, middle + half_width]).T

    @np.errstate(all="ignore")
    def slope_p(self, estimate: Estimate) -> Floats:
        """Against r = 0. The slope itself is never near 0, however weak the correlation."""
        t = np.sqrt(estimate.r_squared) * np.divide(estimate.slope, estimate.slope_se)
        return two_sided_p(t, estimate.df)

    def comparable(self, estimate: Estimate, level: float) -> Array:
        """A weak correlation can flip a slope's sign by chance, which its error does not allow for.

        So such a slope is not compared if a surer one has the other sign.
        """
        p, sign = np.nan_to_num(self.slope_p(estimate), nan=1), np.sign(estimate.slope)
        sure = (p < 1 - level) | (p == p.min())
        return np.asarray(super().comparable(estimate, level) & (sure | ~np.isin(-sign, sign[sure])))

    def notes(self, line: SolvedLine, place: Callable[[int], str]) -> list[str]:
        if not line.estimate.slope_se > 0:
            return []
        r = "Uncentred r²" if line.pinned else "r²"
        return [
            f"{r} is {number(line.estimate.r_squared, 4)}, and p tests the correlation, which gives the "
            "slope its sign. The slope's interval is Pitman's, and takes that sign as known."
        ]

    def report_columns(self, line: SolvedLine) -> dict[str, str]:
        r, p = "uncentred r²" if line.pinned else "r²", float(self.slope_p(line.estimate))
        return {r: number(line.estimate.r_squared, 4), "p for r = 0": number(p, 3)}
