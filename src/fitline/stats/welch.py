"""Whether independent figures agree, where each has a standard error of its own and they share no variance.

`welch_p` makes many such tests at once: `owners` says which one each figure belongs to.
"""

import math
from typing import NamedTuple

import numpy as np

from fitline.moments.source import Array, Floats
from fitline.stats.covariance import thresholds
from fitline.stats.distributions import critical_value, f_test_p, two_sided_p

_REWEIGHTINGS = 12  # towards the common value that fits best; p has settled by then
_AS_INFINITE = 1e9  # degrees of freedom


class Pairwise(NamedTuple):
    """Each figure less each later one. NaN where either lacks a standard error."""

    first: Array  # the positions of the two
    second: Array
    difference: Array
    se: Array
    df: Array
    ci: Array  # for that pair alone
    p: Array  # Holm's, which allows for the number of pairs


@np.errstate(all="ignore")
def welch_pairs(values: Array, se: Array, df: Array, level: float) -> Pairwise:
    """Welch's (1947) t test of each pair of the finite values."""
    known = np.flatnonzero(np.isfinite(values))
    a, b = (known[each] for each in np.triu_indices(len(known), 1))
    difference, pair_se = values[a] - values[b], np.hypot(se[a], se[b])
    pair_df = 1 / ((se[a] / pair_se) ** 4 / df[a] + (se[b] / pair_se) ** 4 / df[b])
    half_width = critical_value(level, pair_df) * pair_se
    ci = np.stack([difference - half_width, difference + half_width], -1)
    p = np.asarray(two_sided_p(difference / pair_se, pair_df))
    return Pairwise(a, b, difference, pair_se, pair_df, ci, holm(p))


def holm(p: Array) -> Array:
    """Holm's (1979) adjustment: of n, the least is multiplied by n, the next by n − 1, and so on."""
    tests = np.isfinite(p).sum()
    order, adjusted = np.argsort(p)[:tests], p.copy()  # NaN sorts last
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(tests, 0, -1)), 1)
    return adjusted


@np.errstate(all="ignore")
def welch_p(
    values: Array, se: Array, df: Array, owners: Array, *, level: Floats = 1.0, along: Floats = 0.0
) -> Array:
    """The p-value against one value for all; or in general, against a·level + b·along for some a and b.

    Welch's (1951) test, in Johansen's (1980) form. It fires far too often where many figures have few degrees
    of freedom each, so there Alexander and Govern's (1994) takes its place.
    A figure without a standard error is passed over.
    """
    used = np.isfinite(values) & (se > 0) & np.isfinite(se) & (df > 0)
    unit = _least(np.where(used, se, math.inf), owners)[owners]  # so that no square is beyond a float
    values, weights = np.where(used, values / unit, 0), np.where(used, (unit / se) ** 2, 0)
    df = np.where(used, df, math.inf)
    level, along = level * used, np.where(used, along, 0)

    misses, leverage = _fit(values, weights, level, along, owners)
    between = np.round(np.bincount(owners, used - leverage))
    doubt = np.bincount(owners, (1 - leverage) ** 2 / df)
    f = np.bincount(owners, weights * misses**2) / (between + 2 * doubt * (between - 1) / (between + 2))
    p = f_test_p(f, between, between * (between + 2) / (3 * doubt))

    too_few = (between > 1) & (_least(df, owners) < thresholds.WELCH_DF_FOR_EACH_GROUP * (between + 1))
    if too_few.any():
        df = np.minimum(df, _AS_INFINITE)
        for _ in range(_REWEIGHTINGS):
            pulls = weights * (df - 0.5) / (df + weights * misses**2)
            misses, _ = _fit(values, pulls, level, along, owners)
        chi_squared = np.bincount(owners, _normal_score(weights * misses**2, df) ** 2)
        p = np.where(too_few, f_test_p(chi_squared / between, between, math.inf), p)
    return np.where(between > 0, p, math.nan)


def _fit(values: Array, weights: Array, level: Floats, along: Floats, owners: Array) -> tuple[Array, Array]:
    """The residuals and the leverages of weighted least squares on those two terms."""

    def share(of: Floats, term: Floats) -> Array:
        times = np.bincount(owners, weights * of * term) / np.bincount(owners, weights * term * term)
        return np.asarray(np.nan_to_num(times)[owners] * term)

    misses, leverage = values, np.zeros(len(values))
    for term in level, along - share(along, level):
        misses = misses - share(misses, term)
        pulls = weights * term * term
        leverage += np.nan_to_num(pulls / np.bincount(owners, pulls)[owners])
    return misses, leverage


def _normal_score(t_squared: Array, df: Array) -> Array:
    """The z that has the same tail as t: the first two terms of Hill's (1970) series."""
    a = df - 0.5
    c = np.sqrt(a * np.log1p(t_squared / df))
    return np.asarray(c + (c**3 + 3 * c) / (48 * a * a))


def _least(values: Array, owners: Array) -> Array:
    least = np.full(owners.max() + 1, math.inf)
    np.minimum.at(least, owners, values)
    return least
