"""The textbook's test of whether several lines share one slope."""

import math

import numpy as np

from fitline.moments.best_lines import BestLines
from fitline.moments.source import Array, Floats
from fitline.stats.distributions import f_test_p


@np.errstate(all="ignore")
def pooled_test(best: BestLines, *, known_errors: bool) -> float:
    """p from the F test of one slope against one each, with separate intercepts and a pooled variance.

    With known errors there is no variance to pool, and the test is χ².
    """
    df_between, df_within = len(best.rows) - 1, int(np.sum(best.rows - best.parameters))
    if df_between < 1 or not (df_within or known_errors):
        return math.nan
    slopes = (best.slope - best.slope[0]) + (best.slope_low - best.slope_low[0])  # near-equal ones cancel
    spans = best.sd_x * best.root_weight  # √Σw·(x − mean)²
    shared = np.average(slopes, weights=(spans / spans.max()) ** 2)
    between = _length((slopes - shared) * spans)
    if known_errors:
        return float(f_test_p(between**2 / df_between, df_between, math.inf))
    ratio = between / _length(best.scatter * best.root_weight)
    return float(f_test_p(ratio**2 * df_within / df_between, df_between, df_within))


def _length(values: Array) -> Floats:
    """√Σ values², even where the squares are beyond a float."""
    most = np.abs(values).max()
    return most and most * np.sqrt(np.sum((values / most) ** 2))
