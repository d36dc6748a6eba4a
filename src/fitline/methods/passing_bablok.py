"""Passing–Bablok: a median of the pairs' slopes that treats x and y alike, for comparing two methods."""

import math

import numpy as np

from fitline.methods.ranks import Ranking, RankMethod
from fitline.methods.task import Task
from fitline.moments.source import Array
from fitline.stats.distributions import critical_value
from fitline.stats.estimate import Estimate
from fitline.stats.pairs import Pairs
from fitline.stats.variables import Variables

_NEAR = 1e-9  # a slope that is −1 in decimals is only near it in floats


class PassingBablok(RankMethod):
    title, line_name = "Passing–Bablok", "Passing–Bablok line"
    compares = errs_in_x = True
    default_errors = "classical"  # specimens have no order, and the published interval is what is expected
    refusals = {
        "cluster": "Passing–Bablok's interval for the intercept has no room for an error that a cluster "
        "shares. Fit one row for each cluster, such as its mean."
    }
    why_no_slope = (
        "Passing–Bablok compares two measures of one thing, so it needs y to rise with x, and most rows to "
        "differ in x. For other data, use --method theil-sen."
    )

    def for_a_paper(self) -> str:
        return "Passing–Bablok regression (Passing and Bablok 1983)"

    def errors_for_a_paper(self, errors: str, variables: Variables) -> str:
        return "Its ordinary intervals come from the ranks of the slopes, and assume independent rows."

    def ranking(self, pairs: Pairs) -> Ranking:
        """Slopes of −1 are dropped, and those below it count as steeper than upright ones."""
        steep, skipped = pairs.below(-1 - _NEAR), pairs.below(-1 + _NEAR, or_equal=True)
        count, n = pairs.count + pairs.upright - (skipped - steep), pairs.lines.sizes

        def slopes(ranks: Array) -> Array:
            return pairs.slopes(
                np.where((ranks >= 0) & (pairs.kendall.s > 0)[:, None], ranks + skipped[:, None], -1)
            )

        return Ranking(count, n * (n - 1.0) * (2 * n + 5) / 18, slopes)

    def completed(self, estimate: Estimate, pairs: Pairs, task: Task) -> Estimate:
        """The intercept's interval joins the intercepts of the steepest line and the flattest."""
        lines, (x0, y0) = pairs.lines, pairs.origin
        x, slopes = pairs.x + lines.each(x0), (estimate.slope_to, estimate.slope_from)
        ends = np.sort([self.heights(pairs, x, slope) for slope in slopes], axis=0)
        # That leaves out the doubt in the line's height, which is all that there is if x lies about 0.
        if (about_0 := (x[lines.starts] < 0) & (x[lines.edges[1:] - 1] > 0)).any():
            heights = lines.sorted(pairs.y - lines.each(estimate.slope) * x)
            middle = np.add(*lines.middle(heights))
            outside = (lines.sizes - critical_value(task.level, math.inf) * np.sqrt(lines.sizes)) / 2
            outside = np.maximum(np.rint(outside) - 1, 0).astype(int)
            own = heights[[lines.starts + outside, lines.edges[1:] - 1 - outside]]
            ends = np.where(about_0, middle + np.hypot(ends - middle, own - middle) * [[-1], [1]], ends)
        return estimate._replace(intercept_from=ends[0] + y0, intercept_to=ends[1] + y0)
