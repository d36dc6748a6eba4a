"""Whether several lines share one slope."""

import math
from collections.abc import Sequence

from fitline.core.distributions import f_test_p
from fitline.core.exact import ratio, root
from fitline.core.inference import Estimate
from fitline.core.moments import Centred


def equal_slopes_p(groups: Sequence[Centred], *, known_errors: bool) -> float:
    """The F test of one slope against one each, with separate intercepts and a pooled variance.

    With known errors there is no variance to pool, and the test is χ².
    """
    df_between, df_within = len(groups) - 1, sum(c.rows - c.parameters for c in groups)
    if df_between < 1 or not (df_within or known_errors):
        return math.nan
    first = groups[0]
    # Slopes are measured from the first one exactly, since near-equal ones would cancel.
    slopes = [ratio(c.xy * first.xx - first.xy * c.xx, c.xx * first.xx) for c in groups]
    spans = [root(c.xx * c.weight, c.scale**2 * c.unit) for c in groups]  # √Σw·(x − mean)²
    common = _weighted_mean(slopes, spans)
    between = math.hypot(*((slope - common) * span for slope, span in zip(slopes, spans, strict=True)))
    if known_errors:
        return f_test_p(between * between / df_between, df_between, math.inf)
    within = math.hypot(*(root(c.unexplained[0] * c.weight, c.unexplained[1] * c.unit) for c in groups))
    if not within:
        return 0.0 if between else math.nan
    return f_test_p((between / within) * (between / within) * df_within / df_between, df_between, df_within)


def welch_equal_slopes_p(estimates: Sequence[Estimate]) -> float:
    """Welch's test, for standard errors that share no variance: each slope is judged by its own."""
    k = len(estimates)
    if k < 2 or not all(estimate.slope_se > 0 for estimate in estimates):
        return math.nan
    least = min(estimate.slope_se for estimate in estimates)
    precisions = [least / estimate.slope_se for estimate in estimates]
    common = _weighted_mean([estimate.line.slope for estimate in estimates], precisions)
    between = math.hypot(*((estimate.line.slope - common) / estimate.slope_se for estimate in estimates))
    total = sum(precision**2 for precision in precisions)
    doubt = sum(
        (1 - precision**2 / total) ** 2 / each.df
        for precision, each in zip(precisions, estimates, strict=True)
    )
    f = between * between / (k - 1) / (1 + 2 * (k - 2) / (k * k - 1) * doubt)
    return f_test_p(f, k - 1, (k * k - 1) / (3 * doubt))


def _weighted_mean(values: Sequence[float], root_weights: Sequence[float]) -> float:
    most = max(root_weights)
    weights = [(root_weight / most) ** 2 for root_weight in root_weights]
    return sum(weight * value for weight, value in zip(weights, values, strict=True)) / sum(weights)
