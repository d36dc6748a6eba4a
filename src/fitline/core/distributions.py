"""Tails of the t, normal, F and χ² distributions.

Every fit needs t, and loading SciPy for it takes longer than reading a million rows, so it is found here.
With a = df/2 and u = ln(1 + t²/df), the two tails of t hold A(u)/A(0), where

    A(u) = ∫ e^(−a·s) / √(1 − e^(−s)) ds,  from u to infinity.
"""

import math
from functools import lru_cache

_LARGE = 20  # an a at which the series in _area_for_large_a has all its digits, for u up to 1


def two_sided_p(t: float, df: float) -> float:
    """The chance of a t at least this far from 0. Infinite df is the normal distribution."""
    if math.isnan(t) or not df > 0:
        return math.nan
    return _tails(abs(t), df)[0]


@lru_cache(maxsize=1024)
def critical_value(level: float, df: float) -> float:
    """How many standard errors reach from an estimate to the end of its interval."""
    t, step = 2.0, 1.0
    for _ in range(2000):  # Newton's method on ln p against ln t, which is concave, and so converges
        p, fall = _tails(t, df)
        if abs(step) < 1e-9 or not fall:
            break
        step = min(math.log(p / (1 - level)) * p / fall, 1.0)
        t *= math.exp(step)
    return t


def f_test_p(f: float, df_between: float, df_within: float) -> float:
    """The upper tail of F; with infinite `df_within`, that of χ²/df."""
    if df_between == 1:
        return two_sided_p(math.sqrt(f) if f >= 0 else math.nan, df_within)
    from scipy import special

    if df_within == math.inf:
        return float(special.chdtrc(df_between, f * df_between))
    return float(special.fdtrc(df_between, df_within, f))


def _tails(t: float, df: float) -> tuple[float, float]:
    """p, and how fast it falls with ln t."""
    if t == math.inf:
        return 0.0, 0.0
    if df == math.inf:
        return math.erfc(t / math.sqrt(2)), t * math.exp(-t * t / 2) * math.sqrt(2 / math.pi)
    u = math.log1p(t * t / df) if t < 1e100 else 2 * math.log(t) - math.log(df)
    whole, edge = _area(df / 2, 0.0), math.exp(-df / 2 * u) * math.sqrt(-math.expm1(-u))
    return min(_area(df / 2, u) / whole, 1.0), 2 * edge / whole


@lru_cache(maxsize=64)
def _area(a: float, u: float) -> float:
    """Integrating by parts raises a by 1 and leaves a positive term, so nothing cancels."""
    total, factor, root = 0.0, 1.0, math.sqrt(-math.expm1(-u))
    while a < _LARGE or u > 1:
        term = factor * math.exp(-a * u) * root / a
        if u > 1 and term <= 1e-17 * total:
            return total
        total, factor, a = total + term, factor * (a + 0.5) / a, a + 1
    return total + factor * _area_for_large_a(a, u)


def _area_for_large_a(a: float, u: float) -> float:
    """The integrand is e^(−(a − ¼)·s)/√s times a series in s², whose terms integrate one from the last."""
    rate, power = a - 0.25, 0.5
    integral = math.sqrt(math.pi / rate) * math.erfc(math.sqrt(rate * u))
    total, boundary = 0.0, math.sqrt(u) * math.exp(-rate * u)
    for coefficient in _SERIES:
        if total + coefficient * integral == total:
            break
        total += coefficient * integral
        for _ in range(2):
            integral, boundary, power = (power * integral + boundary) / rate, boundary * u, power + 1
    return total


def _series(terms: int) -> list[float]:
    """(sinh(s/2)/(s/2))^(−½) in powers of s², by the rule for a power of a series."""
    inner, outer = [1 / (4**k * math.factorial(2 * k + 1)) for k in range(terms)], [1.0]
    for n in range(1, terms):
        outer.append(sum((k / 2 - n) * inner[k] * outer[n - k] for k in range(1, n + 1)) / n)
    return outer


_SERIES = _series(14)
