"""The lack-of-fit F test: whether the means at each x miss the line by more than their rows explain."""

import math

import numpy as np

from fitline.moments.source import Array
from fitline.stats.covariance import thresholds
from fitline.stats.covariance.evidence import Parabola, has_unequal_spread, z_for, z_of_f
from fitline.stats.covariance.replicates import split_df
from fitline.stats.distributions import f_test_p
from fitline.stats.second_pass import Residuals

_FEWEST_AT_EACH_X = 1.5  # rows, on average. A few chance ties say little, and rounding may make them agree
_NORMAL_KURTOSIS = 3
_P_WORTH_FINDING = 0.05  # by an approximation, since the exact p needs SciPy, which is slow to load


@np.errstate(all="ignore")
def lack_of_fit(residuals: Residuals, chosen: Array) -> tuple[Array, Array]:
    """For each line: the share of the variance that the rows at one x have in common, and its p.

    p is NaN where x does not repeat, and may be where it is plainly large. With values of x enough to tell
    a bend, that is taken out first.
    """
    s, parameters = residuals.sums, residuals.best.parameters
    ties = s.rows - 1 - s.x_rises - s.x_falls
    chosen = chosen & ((s.at_ends > 2) | (ties > thresholds.MOST_TIES * s.rows))
    undefined = np.full(len(chosen), math.nan)
    if not chosen.any():
        return undefined, undefined

    means = residuals.means_at_each_x(chosen).sums
    between_df, pure_df = split_df(s, means, residuals.df, parameters)
    tells_a_bend = means.rows >= thresholds.FEWEST_LEVELS
    between = np.where(tells_a_bend, Parabola.of(means).left, means.e2)
    between_df = between_df - tells_a_bend * (3 - parameters)
    pure = np.maximum(s.e2 - means.e2, 0)
    share = 1 - (pure / pure_df) / ((between + pure) / (between_df + pure_df))

    # Under unequal spread the noisiest levels make up most of both sums, which costs degrees of freedom.
    kurtosis = s.e4 * s.rows / s.e2**2
    fewer = np.where(has_unequal_spread(s), np.maximum(kurtosis / _NORMAL_KURTOSIS, 1), 1)
    tested = chosen & (between_df > 0) & (s.rows >= _FEWEST_AT_EACH_X * means.rows)
    f = np.where(tested, (between / between_df) / (pure / pure_df), math.nan)
    between_df, pure_df = between_df / fewer, pure_df / fewer
    if not (z_of_f(f, between_df, pure_df) > z_for(_P_WORTH_FINDING)).any():
        return undefined, undefined
    return share, f_test_p(f, between_df, pure_df)
