"""Checks fire on the faults that they name, and seldom otherwise. Intervals cover as often as they say."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import signal

import fitline
from fitline.stats.median import streamed_median


def kinds(x, y, errors="classical", **options):
    return [check.kind for check in fitline.fit(x, y, errors=errors, **options).checks]


@pytest.fixture
def g():
    return np.random.default_rng(5)


X = np.linspace(1, 10, 120)


def test_curvature(g):
    (check,) = fitline.fit(X, X**2 + g.normal(size=120)).checks
    assert check.kind == "curvature"
    assert "upwards" in check.message


def test_unequal_spread_and_its_remedies(g):
    y = X + X * g.normal(size=120)
    assert kinds(X, y) == ["unequal_spread"]
    assert kinds(X, y, weights="1/x^2") == []
    assert kinds(X, y, errors="hc3") == kinds(X, y, errors="auto") == []


def test_serial_correlation_and_its_remedy(g):
    y = X + signal.lfilter([1], [1, -0.6], g.normal(size=120))
    assert kinds(X, y) == kinds(X[::-1], y[::-1]) == ["serial_correlation"]
    assert kinds(X, y, errors="ar1") == kinds(X, y, errors="auto") == []


@pytest.mark.parametrize("count", [1, 2, 3])
def test_influence_names_the_rows_even_when_they_hide_each_other(g, count):
    x, y = (
        np.append(X[::4], 40 + np.arange(count)),
        np.append(X[::4], np.zeros(count)) + g.normal(size=30 + count) / 4,
    )
    (check,) = fitline.fit(x, y).checks
    assert (check.kind, check.lines) == ("influence", tuple(range(31, 31 + count)))
    assert f"about {np.polyfit(x[:30], y[:30], 1)[0]:.4g}." in check.message


@pytest.mark.parametrize("x", [X, X + 1.7e9, X * 1e160, X * 1e-160])
def test_an_exact_line_raises_nothing(x):
    assert kinds(x, 0.1 * x + 0.3 * x[0]) == []


@pytest.mark.long
def test_over_a_million_rows_are_checked_too(g):
    x = np.arange(1_000_001.0)
    assert "bend upwards" in fitline.fit(x, x**2).report()
    y = x + g.normal(size=len(x))
    assert kinds(x, y) == []
    y[[123_456, 654_321]] = 9e5
    (check,) = fitline.fit(x, y).checks
    assert (check.kind, check.lines) == ("outliers", (123_457, 654_322))


@pytest.mark.parametrize(("value", "kind"), [(65535, "outliers"), (1e30, "influence")])
def test_gross_outliers_amid_the_rows_are_named_and_marked(g, value, kind):
    x = np.arange(40.0)
    y = 2 * x + g.normal(size=40)
    others = np.setdiff1d(np.arange(40), [17, 19, 20, 22])
    y[[17, 19, 20, 22]] = value
    found = fitline.fit(x, y)
    (check,) = found.checks
    assert (check.kind, check.lines) == (kind, (18, 20, 21, 23))
    assert f"about {np.polyfit(x[others], y[others], 1)[0]:.4g}." in check.message
    (rings,) = (line for line in found.plot("line").axes[0].lines if line.get_gid() == "named")
    assert rings.get_xydata().tolist() == [[at, value] for at in (17, 19, 20, 22)]
    assert kinds(x, y, cost="huber") == []


def test_influence_on_the_ames_houses(shared):
    (check,) = fitline.fit(shared / "ames_edwards.csv").checks
    assert (check.kind, check.lines) == ("influence", (95, 139, 140))
    assert "about 78.27" in check.message
    assert "influence" not in [check.kind for check in fitline.fit(shared / "ames_size_price.csv").checks]


@pytest.mark.parametrize("rho", [0.6, 0.8])
def test_errors_that_follow_one_another_are_seldom_taken_for_a_curve(g, rho):
    x, by = np.tile(np.arange(100.0), 500), np.repeat(np.arange(500), 100)
    found = fitline.fit(x, x + signal.lfilter([1], [1, -rho], g.normal(size=len(x))), by=by)
    assert found.to_frame()["checks"].str.contains("curvature").mean() < 0.03


@pytest.mark.parametrize("curve", [np.exp, np.log, np.square])
def test_a_smooth_curve_is_not_taken_for_errors_that_follow_one_another(curve):
    assert "curvature" in kinds(X / 2, curve(X / 2), errors="auto")


def replicated(g, levels, each, shared=0.0, sets=1):
    """x, the errors and the set, of which each has so many rows at each of so many levels."""
    x, by = np.tile(np.repeat(np.arange(1.0, levels + 1), each), sets), np.repeat(range(sets), levels * each)
    return x, shared * np.repeat(g.normal(size=sets * levels), each) + g.normal(size=len(x)), by


def test_lack_of_fit_has_the_p_of_the_f_test_and_is_saved(g, tmp_path):
    x, e, _ = replicated(g, 6, 5, shared=2)
    order = g.permutation(30)
    x, y = x[order], (x + e)[order]
    line, means = (
        smf.ols(formula, pd.DataFrame({"x": x, "y": y})).fit() for formula in ("y ~ x", "y ~ C(x)")
    )
    found = fitline.fit(x, y)
    (check,) = found.checks
    assert check.kind == "lack_of_fit"
    assert f"(p = {means.compare_f_test(line)[1]:.3g})" in check.message
    assert "bend" in check.message and "--cluster" in check.message
    found.save(tmp_path / "m.json")
    assert fitline.load(tmp_path / "m.json").checks == found.checks
    assert "lack_of_fit" not in kinds(x, y, "auto", cluster=x)


def test_a_bend_is_told_from_a_shared_error_only_with_many_levels(g):
    x, e, _ = replicated(g, 5, 20)
    (check,) = fitline.fit(x, x**2 + e).checks
    assert check.kind == "lack_of_fit" and "bend upwards" in check.message
    assert kinds(x, x**2 + e, "auto", cluster=np.arange(100) % 20) == ["curvature"]
    x, e, _ = replicated(g, 15, 20)
    assert kinds(x, x**2 + e, "auto") == ["curvature"]
    x, e, _ = replicated(g, 15, 20, shared=1)
    assert kinds(x, x + e, "auto") == ["lack_of_fit"]


def test_replicates_that_the_errors_allow_for_raise_no_check(g):
    x, e, _ = replicated(g, 20, 3, shared=3)
    assert fitline.fit(x, x + e).errors == "replicates"
    assert (kinds(x, x + e, "auto"), kinds(x, x + e)) == ([], ["lack_of_fit"])


def test_tooth_growth_lacks_fit(shared):
    (check,) = fitline.fit("dose", "len", data=shared / "ToothGrowth.csv").checks
    assert check.kind == "lack_of_fit"


@pytest.mark.parametrize(("levels", "each"), [(3, 2), (6, 3), (6, 30), (20, 4)])
@pytest.mark.long
def test_sound_replicates_seldom_raise_a_check(g, levels, each):
    x, e, by = replicated(g, levels, each, sets=400)
    assert (fitline.fit(x, x + e, by=by).to_frame()["checks"] != "none").mean() < 0.05
    assert fitline.fit(x, x + x * e, by=by).to_frame()["checks"].str.contains("lack_of_fit").mean() < 0.03


def test_each_group_has_the_checks_of_its_own_rows(g):
    ys = np.array([X, X**2, np.where(np.arange(120) == 60, 900, X), X + X * g.normal(size=120)]) + g.normal(
        size=(4, 120)
    )
    found = fitline.fit(np.repeat(X, 4), ys.T.ravel(), by=np.tile(range(4), 120), errors="classical")
    expected = [[], ["curvature"], ["outliers"], ["unequal_spread"]]
    assert [[check.kind for check in each.checks] for each in found] == [kinds(X, y) for y in ys] == expected


@pytest.mark.slow
@pytest.mark.parametrize("rows", [6, 12, 30, 100, 500])
def test_sound_data_seldom_raise_a_check(g, rows):
    xs = [np.sort(g.normal(size=rows)) if trial % 2 else g.uniform(size=rows) for trial in range(600)]
    assert np.mean([bool(kinds(x, 2 * x + g.normal(size=rows))) for x in xs]) < 0.05


@pytest.mark.slow
def test_intervals_cover_the_truth(g):
    x, hits = np.repeat([1.0, 2, 5, 10, 20, 50], 2), []
    for _ in range(2000):
        plain = fitline.fit(x, 1 + 2 * x + g.normal(size=12))
        weighted = fitline.fit(x, 1 + 2 * x + 0.1 * x * g.normal(size=12), weights="1/x^2")
        known = fitline.fit(x, 1 + 2 * x + 0.1 * x * g.normal(size=12), sigma=0.1 * x)
        trials = [
            (plain.slope_ci, 2),
            (plain.intercept_ci, 1),
            (plain.predict(30).mean_ci, 61),
            (plain.predict(30).prediction_interval, 61 + g.normal()),
            (plain.invert(61 + g.normal(size=3).mean(), replicates=3).x_ci, 30),
            (weighted.slope_ci, 2),
            (weighted.predict(30).prediction_interval, 61 + 3 * g.normal()),
            (weighted.invert(61 + 3 * g.normal()).x_ci, 30),
            (known.predict(30, sigma=3).prediction_interval, 61 + 3 * g.normal()),
        ]
        hits.append([low <= truth <= high for (low, high), truth in trials])
    assert np.mean(hits, axis=0) == pytest.approx([0.95] * 9, abs=0.02)


@pytest.mark.long
def test_ar1_intervals_cover_where_ordinary_ones_do_not(g):
    x, hits = np.arange(100.0), []
    for _ in range(2000):
        y = x + signal.lfilter([1], [1, -0.6], g.normal(size=150))[50:]
        intervals = [fitline.fit(x, y, errors=errors).slope_ci for errors in ("ar1", "classical")]
        hits.append([low <= 1 <= high for low, high in intervals])
    ar1, classical = np.mean(hits, axis=0)
    assert 0.93 <= ar1 <= 0.97
    assert classical < 0.8


def test_a_slope_beyond_any_float_is_null_or_refused():
    x, y = np.array([1, 2, 3, 4]) * 1e-200, np.array([1, 3, 2, 5]) * 1e200
    assert fitline.fit(x, y).to_dict()["slope"] is None
    assert fitline.fit(x, y, errors="hc3").slope_se is None
    with pytest.raises(fitline.NoLineError, match="too large for a float"):
        fitline.fit(x, y, cost="huber")


@pytest.mark.parametrize("count", [1000, 1001])
@pytest.mark.parametrize("tied", [False, True])
def test_the_median_in_bounded_memory_is_exact(g, count, tied):
    values = g.integers(0, 3, count) / 2 if tied else g.lognormal(size=count)
    assert streamed_median(lambda: iter(np.array_split(values, 7)), count, most_held=10) == np.median(values)


@pytest.mark.parametrize(
    "noise", [lambda g, m: g.random(m) < 0.1, lambda g, m: g.poisson(0.2, m), lambda g, m: g.standard_t(3, m)]
)
@pytest.mark.long
def test_counts_and_heavy_tails_are_seldom_taken_for_mistakes(g, noise):
    y = noise(g, 20_000)
    found = fitline.fit(g.normal(size=20_000), y, by=np.arange(20_000) // 100)
    assert found.to_frame()["checks"].str.contains("influence|outliers").mean() < 0.1


def test_one_wild_row_among_many_is_not_taken_for_a_curve(g):
    x = g.random(200_000)
    y = x + g.normal(size=len(x))
    x[5], y[5] = 20, -100
    assert [check.lines for check in fitline.fit(x, y).checks] == [(6,)]


def test_a_pickle_keeps_the_doubts():
    assert "bend upwards" in pickle.loads(pickle.dumps(fitline.fit(X, X**2))).predict(1).warnings[0]
