"""Theil–Sen and Passing–Bablok, beside listing every pair, SciPy and published figures."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.datasets import nile

import fitline
from fitline.methods.theil_sen import TheilSen

PLAIN = {"method": "theil-sen", "errors": "classical"}
X = [7, 8.3, 10.5, 9, 5.1, 8.2, 10.2, 10.3, 7.1, 5.9]
Y = [7.9, 8.2, 9.6, 9, 6.5, 7.3, 10.2, 10.6, 6.3, 5.2]


def awkward(seed):
    random = np.random.default_rng(seed)
    n = int(random.choice([12, 40, 150, 400]))
    steps, few = np.arange(n), random.integers(0, 4, n)
    x = [random.normal(size=n), few * 3, 1.7e9 + steps / 8, 1.7e18 + 256 * steps, steps / 10][seed % 5] * 1.0
    rise = (x - x.min()) / np.ptp(x)
    y = [
        rise + random.standard_cauchy(n),
        random.integers(0, 3, n),
        (x - x[0]) / 3,
        np.round(rise + few / 10, 1),
    ]
    return x, y[seed // 5 % 4] * 1.0, random.integers(0, 3, n)


def differences(x, y):
    i, j = np.triu_indices(len(x), 1)
    return x[j] - x[i], y[j] - y[i]


@pytest.mark.parametrize("seasonal", [False, True])
def test_theil_sen_equals_listing_all_pairs(kernel, seasonal):
    for seed in range(20):
        x, y, cell = awkward(seed)
        parts = [differences(x[own], y[own]) for own in (cell * seasonal == c for c in range(3))]
        dx, dy = map(np.concatenate, zip(*parts, strict=True))
        slopes = np.sort(dy[dx != 0] / dx[dx != 0])
        found = fitline.fit(x, y, within=cell if seasonal else None, **PLAIN)
        assert found.slope == approx(np.median(slopes), rel=2e-15, abs=0)
        assert found.kendall_s == np.sum(np.sign(dx) * np.sign(dy))
        reach = stats.norm.ppf(0.975) * found.kendall_variance**0.5
        low, high = round((len(slopes) - reach) / 2) - 1, round((len(slopes) + reach) / 2)
        assert found.slope_ci == (approx(slopes[[low, high]], rel=2e-15, abs=0) if low >= 0 else None)
        if not seasonal:
            peer = stats.kendalltau(x, y, method="asymptotic")
            assert found.kendall_tau == approx(peer.statistic)
            assert 2 * stats.norm.sf(abs(found.kendall_s) / found.kendall_variance**0.5) == approx(
                peer.pvalue
            )


def test_passing_bablok_equals_listing_all_pairs(kernel):
    for seed in range(10):
        random = np.random.default_rng(seed)
        truth = random.integers(10, 40, 30 + 25 * seed)
        x, y = truth + random.integers(-4, 5, (2, len(truth)))
        dx, dy = differences(x, y)
        with np.errstate(divide="ignore"):
            slopes = np.sort(dy[dy != -dx] / dx[dy != -dx])
        n, count, shift = len(x), len(slopes), np.sum(slopes < -1)
        outside = round((count - 1.959964 * (n * (n - 1) * (2 * n + 5) / 18) ** 0.5) / 2)
        ends = slopes[[shift + outside - 1, shift + count - outside]]
        found = fitline.fit(x / 10, y / 10, method="passing-bablok", errors="classical")
        assert found.slope == approx(slopes[[shift + (count - 1) // 2, shift + count // 2]].mean(), rel=1e-12)
        assert found.slope_ci == approx(ends, rel=1e-12)
        assert found.intercept_ci == approx([np.median(y - end * x) / 10 for end in ends[::-1]])


def test_published_figures():
    found = fitline.fit("year", "volume", data=nile.load_pandas().data, **PLAIN)
    assert [found.slope, *found.slope_ci, found.slope_p] == approx([-2.6, -3.627907, -1.4285714, 3.658263e-5])
    found = fitline.fit(X, Y, method="passing-bablok")  # R's mcr
    assert [found.slope, *found.slope_ci, found.intercept] == approx([1, 0.71875, 1.421052632, -0.05])


def test_the_epas_examples(shared):
    found = fitline.fit(data=shared / "epa_sulfate.csv", **PLAIN)
    assert [found.slope, *found.slope_ci, found.intercept] == approx([26.666667, 20, 35.849057, -1909.3333])
    assert [found.kendall_s, found.kendall_variance, found.slope_p] == approx([194, 1428, 3.267574e-7])
    found = fitline.fit("year", "value", data=shared / "epa_seasonal.csv", within="month", **PLAIN)
    figures = [found.slope, found.kendall_s, found.kendall_variance, found.slope_p]
    assert figures == approx([0.06, 35, 43, 2.160712e-7])


def following(rows, rho, count=2000):
    e = np.random.default_rng(1).normal(size=(rows + 50, count))
    for row in range(1, len(e)):
        e[row] += rho * e[row - 1]
    return e[50:]


def covered(ends, truth):
    return np.mean((ends[:, 0] <= truth) & (truth <= ends[:, 1]))


@pytest.mark.long
def test_intervals_cover_and_false_alarms_are_few():
    x = np.arange(50.0)
    assert 0.92 < covered(fitline.fit(x, following(50, 0), axis=0, method="theil-sen").slope_ci, 0) < 0.98
    assert np.mean(fitline.fit(x, following(50, 0.6), axis=0, method="theil-sen").slope_p < 0.05) <= 0.1
    assert np.mean(fitline.fit(x, following(50, 0.6), axis=0, **PLAIN).slope_p < 0.05) > 0.2
    for start in (20, -25):
        errors = np.random.default_rng(2).normal(0, 3, (2, 50, 1000))
        found = fitline.fit(*(x[:, None] + start + errors), axis=0, method="passing-bablok")
        assert 0.92 < covered(found.slope_ci, 1) < 0.98
        assert covered(found.intercept_ci, 0) > 0.92


@pytest.mark.parametrize("by_year", [False, True])
@pytest.mark.long
def test_the_seasonal_test_allows_for_months_that_follow_one_another(by_year):
    months, by = np.tile(np.arange(120), 500), np.repeat(np.arange(500), 120)
    y = following(120, 0.6, 500).T.ravel() + 5 * np.sin(months * np.pi / 6)
    x = months // 12 if by_year else months
    assert np.mean(fitline.fit(x, y, by=by, within=months % 12, method="theil-sen").slope_p < 0.05) <= 0.1


def test_a_plain_trend_stays_plain_though_its_residuals_wander():
    x = np.arange(200.0)
    found = fitline.fit(x, x + np.sin(x / 9), method="theil-sen")
    assert found.errors == "ar1+blocks"
    assert found.slope_p < 0.01
    assert 0.5 < found.slope_ci[0] < 1
    assert fitline.fit(x, 0.1 * x + 0.3, method="theil-sen").errors == "classical"


def test_groups_grids_and_windows_agree_with_single_fits():
    x, y = np.arange(30.0), following(30, 0.5, 4)
    y[3, 1] = y[1:, 2] = np.nan
    grid = fitline.fit(x, y, axis=0, method="theil-sen")
    groups = fitline.fit(np.tile(x, 4), y.T.ravel(), by=np.repeat(range(4), 30), method="theil-sen")
    for line in (0, 1, 3):
        alone = fitline.fit(x, y[:, line], method="theil-sen")
        for key in ("slope", "intercept", "slope_ci", "slope_p", "kendall_tau"):
            assert getattr(grid, key)[line] == approx(getattr(alone, key))
            assert getattr(groups, key)[line] == approx(getattr(alone, key))
    assert np.isnan(grid.slope[2])
    assert 0 < groups.equal_slopes_p <= 1
    assert "undefined" not in groups.report()
    windows = fitline.fit(x, y[:, 0], window=12, **PLAIN)
    assert windows.slope_ci[-1] == approx(stats.theilslopes(y[-12:, 0], x[-12:])[2:])


def test_timestamps_predict_and_a_saved_model_keeps_its_level(tmp_path):
    steps = np.arange(40)
    found = fitline.fit(
        1_700_000_000_000_000_001 + steps, 3.0 * steps + (steps == 39) * 900, method="theil-sen"
    )
    assert found.predict(1_700_000_000_000_000_101).y == approx(300, rel=1e-14)
    assert (found.slope_se, found.checks) == (None, [])
    assert "undefined" not in found.report()
    found.save(tmp_path / "model.json")
    assert fitline.load(tmp_path / "model.json", level=0.95).to_dict() == found.to_dict()
    with pytest.raises(fitline.OptionError, match="Fit again"):
        fitline.load(tmp_path / "model.json", level=0.9)


def test_refusals(monkeypatch):
    with pytest.raises(fitline.NoLineError, match="rise with x"):
        fitline.fit(X, np.negative(Y), method="passing-bablok")
    assert fitline.fit(X[:4], Y[:4], method="theil-sen").slope_ci is None
    monkeypatch.setattr(TheilSen, "most_rows", 9)
    for options in ({}, {"within": [0, 1] * 5}):
        with pytest.raises(fitline.DataError, match="at most 9, but there are 10"):
            fitline.fit(X, Y, method="theil-sen", **options)


def test_a_curved_rise_is_a_trend_and_a_curved_comparison_is_biased():
    x = np.arange(1, 51.0)
    y = np.exp(x / 10) * np.random.default_rng(0).normal(1, 0.03, 50)
    found = fitline.fit(x, y, method="theil-sen")
    assert found.slope_p < 1e-3
    assert found.slope_ci[0] > 0
    assert fitline.fit(x, x + 10, log="both", method="passing-bablok").slope_ci[1] < 0.8


def test_an_allowance_never_makes_p_smaller():
    x = np.arange(1, 31.0)
    y = x + np.random.default_rng(0).normal(size=30)
    allowed, ordinary = (fitline.fit(x, y, method="theil-sen", errors=each) for each in ("ar1", "classical"))
    assert allowed.slope_p >= ordinary.slope_p


def lopsided_years(years=3):
    """One year of daily values that climb slowly and fall fast, repeated exactly."""
    days = np.arange("2021-01-01", f"{2021 + years}-01-01", dtype="M8[D]")
    return days, np.tile(np.interp(np.arange(365), [0, 300, 364], [0, 10, 0.1]), years)


@pytest.mark.parametrize("seasons", ["months", "quarters from December", "decimal years"])
def test_the_seasonal_test_pairs_only_rows_of_different_years(seasons):
    days, y = lopsided_years()
    months = days.astype("M8[M]").astype(int)
    if seasons == "months":
        found = fitline.fit(days, y, season=True, method="theil-sen")
    elif seasons == "decimal years":
        found = fitline.fit(2021 + (np.arange(len(y)) + 0.5) / 365, y, season=True, method="theil-sen")
    else:  # two whole years, from December to November
        found = fitline.fit(
            days[334:-31], y[334:-31], within=(months[334:-31] + 1) // 3 % 4, method="theil-sen"
        )
    assert (found.kendall_s, found.slope, found.slope_p) == (0, 0, 1)


def test_the_seasonal_test_equals_listing_the_pairs_of_different_years():
    days, cycle = lopsided_years()
    random = np.random.default_rng(0)
    kept = np.sort(random.choice(len(days), 200, replace=False))
    days, y = days[kept], (cycle + 0.002 * np.arange(len(cycle)))[kept] + random.normal(0, 0.3, 200)
    year, month = np.divmod(days.astype("M8[M]").astype(int), 12)
    parts = [differences(year[month == each], y[month == each]) for each in range(12)]
    years_apart, rise = map(np.concatenate, zip(*parts, strict=True))
    found = fitline.fit(days, y, season=True, **PLAIN)
    assert found.kendall_s == np.sum(np.sign(years_apart) * np.sign(rise))
    assert found.slope_ci[0] < 0.002 < found.slope_ci[1] < 0.003


def test_sites_are_not_taken_for_seasons_and_one_year_has_no_seasonal_trend():
    days, y = lopsided_years(1)
    sites = np.random.default_rng(0).integers(0, 3, 365)
    dated, plain = (fitline.fit(x, y, within=sites, **PLAIN) for x in (days, np.arange(365)))
    assert dated.kendall_s == plain.kendall_s
    with pytest.raises(fitline.NoLineError, match="two years"):
        fitline.fit(days, y, season=True, method="theil-sen")
