import math

import numpy as np
import pytest
from scipy import stats
from support import close

from fitline.stats.distributions import critical_value, f_test_p, two_sided_p

DEGREES = [0.3, 1, 2, 3, 7.5, 30, 39, 40, 41, 98, 1000, 1e6, 1e12, math.inf]


def point_with_tail(tail, df):
    """SciPy's, with a step of Newton's method, because older releases stop at ten digits or so."""
    t = stats.t.isf(tail, df)
    return t + (stats.t.sf(t, df) - tail) / stats.t.pdf(t, df)


@pytest.mark.parametrize("df", DEGREES)
def test_p_is_scipys(df):
    ts = np.append(0, np.geomspace(1e-3, 1e6, 300))
    ts = ts[stats.t.sf(ts, df) > 1e-300]
    assert [two_sided_p(-t, df) for t in ts.tolist()] == close(2 * stats.t.sf(ts, df), 12)


@pytest.mark.parametrize("df", DEGREES)
def test_the_critical_value_is_scipys(df):
    levels = np.array([0.01, 0.5, 0.6827, 0.9, 0.95, 0.99, 1 - 1e-6, 1 - 1e-15])
    assert [critical_value(level, df) for level in levels.tolist()] == close(
        point_with_tail((1 - levels) / 2, df), 12
    )


@pytest.mark.parametrize("t", [1e-9, 0.5, 3, 1e8, 1e200])
def test_one_degree_of_freedom_is_cauchys_distribution(t):
    assert two_sided_p(t, 1) == close(2 * math.atan(1 / t) / math.pi, 13)


def test_the_ends():
    assert two_sided_p(math.inf, 5) == two_sided_p(1e300, 50) == f_test_p(math.inf, 1, 5) == 0
    assert critical_value(0.95, 1e-9) == math.inf
    assert math.isnan(two_sided_p(math.nan, 5)) and math.isnan(two_sided_p(1, 0))


@pytest.mark.parametrize("between", [1, 3])
def test_f_and_chi_squared(between):
    assert f_test_p(4, between, 12) == close(stats.f.sf(4, between, 12), 13)
    assert f_test_p(4, between, math.inf) == close(stats.chi2.sf(4 * between, between), 13)


@pytest.mark.usefixtures("kernel")
def test_many_at_once():
    g = np.random.default_rng(0)
    t, df = g.normal(0, 5, 3000), np.append(g.integers(1, 2000, 2000), [*g.uniform(1, 9, 999), math.inf])
    assert two_sided_p(t, df) == close(2 * stats.t.sf(abs(t), df), 11)
    assert critical_value(0.9, df) == close(point_with_tail(0.05, df), 11)
