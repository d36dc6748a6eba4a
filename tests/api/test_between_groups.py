"""The tests between groups seldom fire falsely, find what is there, and leave sound data the F test."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, signal, stats
from statsmodels.stats.oneway import anova_generic

import fitline

SETS = 500


def groups(sizes, sds, rho=0.0, sets=SETS):
    """One true line. The groups' x overlap, but are not the same."""
    rng, label = np.random.default_rng(1), np.repeat(np.arange(len(sizes)), sizes)
    x = np.concatenate([np.linspace(0, 1, size) for size in sizes]) + label % 3 / 10
    noise = [signal.lfilter([1], [1, -rho], rng.normal(size=(sets, size + 30)))[:, 30:] for size in sizes]
    return x, x + np.hstack(noise) * np.array(sds)[label], label


def p_values(x, y, within=None, **options):
    """Those of the intercepts and of the slopes, for each row of y."""
    within = None if within is None else np.tile(within, len(y))
    by = np.repeat(np.arange(len(y)), len(x))
    fits = fitline.fit(np.tile(x, len(y)), y.ravel(), by=by, within=within, **options)
    return np.array([(fit.equal_intercepts_p, fit.equal_slopes_p) for fit in fits]).T


def fired(*data, **options):
    return (p_values(*data, **options) < 0.05).mean(axis=1)


@pytest.mark.parametrize(
    ("sizes", "sds", "rho"),
    [
        ([5, 200], [1.5, 1], 0),
        ([10, 50, 50], [5, 1, 1], 0),
        ([5] * 25 + [12] * 25, [2] * 25 + [1] * 25, 0),
        ([15] * 20, [1] * 20, 0.6),
    ],
)
@pytest.mark.long
def test_they_seldom_fire_where_the_f_test_often_does(sizes, sds, rho):
    data = groups(sizes, sds, rho)
    assert fired(*data).max() <= 0.08
    assert fired(*data, errors="classical").min() > 0.14


def test_sound_data_mostly_keep_the_textbooks_p():
    data = groups([30] * 6, [1] * 6)
    assert (p_values(*data) == p_values(*data, errors="classical")).mean(axis=1).min() > 0.85


@pytest.mark.parametrize(("sizes", "sds", "tilt"), [([30] * 6, [1] * 6, 2.5), ([200, 10, 10], [4, 1, 1], 5)])
def test_a_real_difference_is_found(sizes, sds, tilt):
    x, y, label = groups(sizes, sds)
    assert fired(x, y + tilt * x * (label == 0), label).min() > 0.7


@pytest.mark.parametrize("unit", [1, 1e-160, 1e160])
@pytest.mark.parametrize("sizes", [[10, 14, 40], [5] * 12])
def test_unequal_scatter_gives_welchs_test_or_in_many_small_groups_alexander_and_governs(sizes, unit):
    x, (y,), label = groups(sizes, [9, 3] + [1] * (len(sizes) - 2), sets=1)
    found = fitline.fit(x, y * unit, by=label)
    assert {each.errors for each in found} == {"classical"}
    lines = [stats.linregress(x[label == each], y[label == each]) for each in found.labels]
    slopes, se = np.array([(line.slope, line.stderr) for line in lines]).T
    df = np.array(sizes) - 2

    def chi_squared(slope):
        return np.sum(stats.norm.isf(stats.t.sf(abs(slopes - slope) / se, df)) ** 2)

    if len(sizes) == 3:
        wanted = pytest.approx(anova_generic(slopes, se**2 * (df + 1), df + 1).pvalue)
    else:
        wanted = pytest.approx(stats.chi2.sf(optimize.minimize_scalar(chi_squared).fun, 11), rel=0.01)
    assert found.equal_slopes_p == wanted
    assert fitline.fit(x, y * unit, within=label).equal_slopes_p == wanted


def test_intercepts_at_the_same_x_get_welchs_test_of_the_means():
    x, label = np.tile(np.arange(10.0), 3), np.repeat(np.arange(3), 10)
    y = x + np.random.default_rng(0).normal(size=30) * np.array([9, 3, 1])[label]
    rows = y.reshape(3, 10)
    variances = np.array([np.polyfit(x[:10], each, 1, full=True)[1][0] / 8 for each in rows])
    wanted = anova_generic(rows.mean(axis=1), variances * 9 / 10, np.full(3, 9)).pvalue
    assert fitline.fit(x, y, within=label).equal_intercepts_p == pytest.approx(wanted)


@pytest.mark.parametrize(("a_year", "years", "rho"), [(12, 20, 1), (12, 20, 0.6), (52, 6, 0.9)])
@pytest.mark.long
def test_a_drift_is_no_season(a_year, years, rho):
    x = 2000 + (np.arange(a_year * years) + 0.5) / a_year
    y = signal.lfilter([1], [1, -rho], np.random.default_rng(2).normal(size=(300, len(x))))
    assert fired(x, y, season=True).max() <= 0.08


def test_a_drift_does_not_hide_mauna_loas_seasons(shared):
    data = pd.read_csv(shared / "noaa_co2_mm_mlo.csv", comment="#")
    for option in {"season": True}, {"within": "month"}:
        assert fitline.fit("decimal date", "average", data=data, **option).equal_intercepts_p < 1e-10


def test_by_and_within_agree_where_errors_follow_one_another():
    x, sets, label = groups([30] * 6, [1, 2] * 3, 0.7, sets=5)
    by = [fitline.fit(x, y, by=label).equal_slopes_p for y in sets]
    assert by == pytest.approx(p_values(x, sets, label)[1])


def test_a_pickle_keeps_the_test():
    x, (y,), label = groups([15] * 5, [1] * 5, 0.6, sets=1)
    kept = pickle.loads(pickle.dumps(fitline.fit(x, y, by=label)))
    assert kept.equal_slopes_p == fitline.fit(x, y, by=label).equal_slopes_p
