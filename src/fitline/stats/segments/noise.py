"""What the residuals say of the errors: their size, and how far each follows the one before."""

import math
from typing import NamedTuple

from fitline.stats.covariance.ar1 import effective_rows
from fitline.stats.distributions import f_test_p
from fitline.stats.segments.series import Series

FEWEST_IN_ORDER = 20  # fewer means cannot show their correlation
FEWEST_DF = 2
_POOLING_P = 0.1


class Noise(NamedTuple):
    variance: float  # to use for a row of weight 1, as if the rows were independent
    df: float
    rho: float

    @classmethod
    def of(cls, residuals: Series, parameters: int) -> "Noise":
        """From the effective number of means (Santer and others 2000)."""
        runs = residuals.in_runs()
        count = len(runs.x)
        rho = correlation(runs, parameters) if count >= FEWEST_IN_ORDER else 0.0
        pure_error, pure_df = pooled(runs, parameters)
        df = float(effective_rows(count, rho, parameters + FEWEST_DF)) - parameters + pure_df
        return cls((runs.squares + pure_error) / df, df, rho)


def pooled(residuals: Series, parameters: int) -> tuple[float, int]:
    """The replicates' sum of squares and its df, where the means are few and scatter no more than those."""
    df = len(residuals.x) - parameters
    if len(residuals.x) >= FEWEST_IN_ORDER or residuals.pure_error <= residuals.rounding:
        return 0.0, 0
    ratio = (residuals.squares / df) / (residuals.pure_error / residuals.pure_df)
    agree = f_test_p(ratio, df, residuals.pure_df) > _POOLING_P
    return (residuals.pure_error, residuals.pure_df) if agree else (0.0, 0)


def correlation(residuals: Series, parameters: int, *, cautious: bool = False) -> float:
    """The errors' lag-1 correlation, corrected for the bias of fitting; if cautious, plus its own error."""
    if residuals.squares <= residuals.rounding:
        return 0.0
    e, count = residuals.scaled, len(residuals.x)
    seen = float(e[1:] @ e[:-1]) / residuals.squares
    rho = seen + (parameters + (parameters + 2) * seen) / count
    if cautious:
        rho += math.sqrt((1 - seen**2) / count)
    return min(max(rho, 0.0), 1 - 1 / count)
