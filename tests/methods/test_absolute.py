import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.signal import lfilter
from scipy.stats import norm
from statsmodels.datasets import engel

import fitline
from fitline.stats.quantile_line import weighted_quantile


def programmed_cost(x, y, tau, a, pinned=False):
    """By the dual linear program."""
    design = [x] if pinned else [np.ones(len(x)), x]
    bounds = np.column_stack([(tau - 1) * a, tau * a])
    return -linprog(-y, A_eq=design, b_eq=[0] * len(design), bounds=bounds).fun / a.sum()


def awkward(rng, kind, rows):
    x = rng.integers(0, rng.choice([2, 4, 12]), rows).astype(float)
    x[:2] = 0, 1
    if kind == "smooth":
        x = rng.lognormal(size=rows)
        return x, x + rng.standard_t(2, rows)
    if kind == "collinear":
        return x / 10, 0.3 * x + 0.1 * rng.integers(-2, 3, rows) * (rng.random(rows) < 0.5)
    if kind == "duplicated":
        return np.tile(x, 3), np.tile(rng.normal(size=rows), 3)
    return x, rng.poisson(1 + x / 3).astype(float)


def wandering(rng, rows, rho=0.6):
    return lfilter([1], [1, -rho], rng.normal(size=rows + 50))[50:]


@pytest.mark.parametrize(
    ("quantile", "figures"),
    [
        (0.1, [110.1415742, 0.4017657593, 29.2965434, 0.0398968802]),
        (0.5, [81.48224742, 0.5601805512, 30.21531585, 0.03731703545]),
        (0.9, [67.35087208, 0.6862994804, 22.5691951, 0.02796023283]),
    ],
)
def test_engels_households_have_the_figures_of_quantreg(quantile, figures):
    f = fitline.fit("income", "foodexp", data=engel.load().data, quantile=quantile, errors="classical")
    assert [f.intercept, f.slope, f.intercept_se, f.slope_se] == pytest.approx(figures, rel=1e-8)


@pytest.mark.parametrize("kind", ["smooth", "collinear", "duplicated", "counts"])
@pytest.mark.long
def test_the_cost_is_a_linear_programs(kind):
    rng = np.random.default_rng(1)
    for trial in range(48):
        x, y = awkward(rng, kind, rng.choice([3, 8, 30, 120]))
        tau, pinned = rng.choice([0.02, 0.25, 0.5, 0.5, 0.9]), trial % 4 == 0
        a = rng.integers(1, 4, len(x)) if trial % 3 == 0 else np.ones(len(x))
        f = fitline.fit(x, y, weights=a * a, quantile=tau, through=(0, 0) if pinned else None)
        r = y - f.intercept - f.slope * x
        least = pytest.approx(programmed_cost(x, y, tau, a, pinned), rel=1e-10, abs=1e-13)
        assert np.average(r * (tau - (r < 0)), weights=a) == least
        assert f.cost == least


@pytest.mark.parametrize("start", [1.7e9, 1_700_000_000_000_000_000])
def test_timestamps_cost_no_digits(start):
    rng = np.random.default_rng(2)
    for _ in range(15):
        x, y = awkward(rng, "counts", 40)
        f = fitline.fit(start + x.astype(int), y, quantile=0.7)
        assert f.cost == pytest.approx(programmed_cost(x, y, 0.7, np.ones(40)), rel=1e-12)
        r = y - np.array(f.predict(start + x.astype(int)).y)
        assert np.mean(r * (0.7 - (r < 0))) == pytest.approx(f.cost, rel=1e-12)


@pytest.mark.parametrize("kind", ["smooth", "collinear", "counts"])
def test_many_copies_of_the_rows_have_the_same_cost(kind):
    x, y = awkward(np.random.default_rng(3), kind, 201)
    f = fitline.fit(np.tile(x, 200), np.tile(y, 200), quantile=0.8)
    assert f.cost == pytest.approx(programmed_cost(x, y, 0.8, np.ones(201)), rel=1e-11)


def test_a_weighted_quantile_is_numpys():
    rng = np.random.default_rng(4)
    for share in (1e-9, 0.1, 0.5, 0.999):
        for values in (rng.normal(size=30_000), rng.integers(0, 3, 30_000).astype(float)):
            for weights in (rng.random(30_000), rng.lognormal(0, 5, 30_000)):
                right = np.quantile(values, share, weights=weights, method="inverted_cdf")
                assert weighted_quantile(values, weights, share * weights.sum()) == right


@pytest.mark.long
def test_groups_grids_and_windows_match_single_fits():
    rng = np.random.default_rng(5)
    x, y = np.arange(80.0), np.array([wandering(rng, 80, rho) for rho in (0, 0.9, 0.9)])
    alone = [fitline.fit(x, each, quantile=0.75) for each in y]
    assert [each.errors for each in alone] == ["local", "local+ar1", "local+ar1+blocks"]
    groups = fitline.fit(np.tile(x, 3), y.ravel(), by=np.repeat([0, 1, 2], 80), quantile=0.75)
    grid = fitline.fit(x, y, axis=1, quantile=0.75)
    windows = fitline.fit(np.arange(240.0), y.ravel(), window=80, quantile=0.75)
    for key in ("slope", "slope_se"):
        right = pytest.approx([getattr(each, key) for each in alone])
        assert getattr(groups, key) == right
        assert getattr(grid, key) == right
        assert getattr(windows, key)[79::80] == right
    for result in (groups, grid, windows):
        assert "Quantile regression at 0.75" in str(result)


def test_a_saved_line_keeps_its_quantile_and_has_no_interval_for_a_new_point(tmp_path):
    f = fitline.fit("income", "foodexp", data=engel.load().data, quantile=0.9, log="both")
    f.save(tmp_path / "model.json")
    loaded = fitline.load(tmp_path / "model.json")
    assert (loaded.quantile, loaded.cost_function) == (0.9, "absolute")
    assert "Quantile regression at 0.9" in str(loaded)
    assert loaded.rows_below <= 0.9 * 235 <= 235 - loaded.rows_above
    answer = loaded.predict(1000)
    assert answer.mean_ci == f.predict(1000).mean_ci
    assert answer.prediction_interval is None
    assert "interval of the 0.9 quantile" in str(answer)
    assert "geometric mean" not in str(answer)


def test_checks_are_silent_on_what_it_allows_for():
    rng = np.random.default_rng(6)
    x = rng.uniform(1, 10, 300)
    y = x + x * rng.normal(size=300)
    y[7] = 500
    kinds = {check.kind for check in fitline.fit(x, y, errors="classical").checks}
    assert "unequal_spread" in kinds and kinds & {"outliers", "influence"}
    assert fitline.fit(x, y, cost="absolute").checks == []


def test_the_advice_for_rows_that_follow_one_another_ends_the_warning():
    x, y = np.arange(200.0), wandering(np.random.default_rng(9), 200)
    (check,) = fitline.fit(x, y, cost="absolute", errors="classical").checks
    assert "without --errors classical" in check.message
    for errors in ("auto", "ar1"):
        f = fitline.fit(x, y, cost="absolute", errors=errors)
        assert f.checks == [] and f.errors in ("local+ar1", "local+blocks")


def test_rows_sorted_by_y_do_not_seem_to_follow_one_another():
    x, y = np.random.default_rng(7).normal(size=(2, 300))
    order = np.argsort(x + y)
    assert fitline.fit(x[order], (x + y)[order], cost="absolute").errors == "local"


def test_errors_that_would_not_hold_are_undefined():
    x = np.arange(100.0)
    far = fitline.fit(x, np.sin(x * x), quantile=0.99)
    assert far.slope_ci is None and "at least 400 rows" in str(far)
    assert fitline.fit(x, wandering(np.random.default_rng(9), 100), quantile=0.99).checks == []
    tied = fitline.fit(x, 2 * x + (x % 10 == 0), cost="absolute")
    assert (tied.slope, tied.slope_ci) == (2, None) and "exactly on one line" in str(tied)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"quantile": 90}, "between 0 and 1"),
        ({"quantile": 0}, "between 0 and 1"),
        ({"quantile": float("nan")}, "between 0 and 1"),
        ({"quantile": 0.9, "cost": "huber"}, "cannot honour quantile"),
        ({"cost": "absolute", "sigma": [1, 1, 1]}, "as weights"),
        ({"cost": "absolute", "errors": "hc3"}, "always allow"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(fitline.OptionError, match=words):
        fitline.fit([1, 2, 3], [1, 3, 2], **options)


def test_too_many_rows_are_refused():
    x = np.arange(10_000_001, dtype=np.float32)
    with pytest.raises(fitline.DataError, match="at most 10,000,000"):
        fitline.fit(x, x, quantile=0.9)


@pytest.mark.slow
@pytest.mark.parametrize("quantile", [0.5, 0.9])
@pytest.mark.parametrize("kind", ["even", "unequal", "following"])
def test_the_interval_covers(kind, quantile):
    rng, x = np.random.default_rng(8), np.linspace(1, 5, 200)
    noise = np.array([wandering(rng, 200, 0.6 * (kind == "following")) for _ in range(2000)])
    truth = norm.ppf(quantile) if kind == "unequal" else 0
    low, high = fitline.fit(x, noise * (x if kind == "unequal" else 1), axis=1, quantile=quantile).slope_ci.T
    assert 0.92 <= np.mean((low < truth) & (truth < high)) <= 0.98
