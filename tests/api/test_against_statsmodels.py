"""Each statistic beside statsmodels, on the real data sets that it ships."""

from functools import partial

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from statsmodels.stats.oneway import anova_generic
from support import close

import fitline

fit = partial(fitline.fit, errors="classical")
SETS = {
    "engel": ("income", "foodexp"),
    "stackloss": ("AIRFLOW", "STACKLOSS"),
    "longley": ("GNP", "TOTEMP"),
    "statecrime": ("poverty", "murder"),
    "nile": ("year", "volume"),
}


@pytest.fixture(params=SETS)
def xy(request):
    data = getattr(sm.datasets, request.param).load_pandas().data
    return [data[name].to_numpy(float) for name in SETS[request.param]]


def assert_coefficients(found, peer, digits=9):
    assert [found.intercept, found.slope] == close(peer.params, digits)
    assert [found.intercept_se, found.slope_se] == close(peer.bse, digits)


def assert_inference(found, peer):
    assert_coefficients(found, peer)
    assert np.array([found.intercept_ci, found.slope_ci]) == close(peer.conf_int(1 - found.level), 9)
    assert found.slope_p == close(peer.pvalues[1], 9)


@pytest.mark.parametrize("rule", [None, "1/x", "1/x^2", "column"])
def test_least_squares(xy, rule):
    x, y = xy
    at = np.array([x.min(), x.mean(), 1.5 * x.max()])
    w, new = ({None: v**0, "1/x": 1 / v, "1/x^2": v**-2, "column": 2 + np.sin(v)}[rule] for v in (x, at))
    peer = sm.WLS(y, sm.add_constant(x), w).fit()
    found = fit(x, y, weights=w if rule == "column" else rule, level=0.9)
    assert_inference(found, peer)
    assert [found.residual_sd**2, found.r_squared] == close([peer.scale, peer.rsquared], 9)
    assert found.cost == close(peer.ssr / 2 / w.sum(), 9)
    expected = peer.get_prediction(sm.add_constant(at), weights=new)
    predicted = found.predict(at, weights=new if rule == "column" else None)
    assert predicted.y == close(expected.predicted_mean, 9)
    assert predicted.mean_ci == close(expected.conf_int(alpha=0.1), 9)
    assert predicted.prediction_interval == close(expected.conf_int(obs=True, alpha=0.1), 9)


def test_known_errors(xy):
    x, y = xy
    sigma = y.std() * (1 + np.sin(x) / 2)
    peer = sm.WLS(y, sm.add_constant(x), sigma**-2).fit(cov_type="fixed scale")
    found = fit(x, y, sigma=sigma)
    assert_inference(found, peer)
    assert [found.chi_squared, found.chi_squared_p] == close(
        [peer.ssr, stats.chi2.sf(peer.ssr, len(x) - 2)], 9
    )
    at = found.predict(0, sigma=3)
    assert at.prediction_interval[1] - at.y == close(stats.norm.ppf(0.975) * np.hypot(3, peer.bse[0]), 9)


def test_sigma_stays_in_the_units_of_y_under_a_logarithm(xy):
    x, y = xy
    peer = sm.WLS(np.log(y), sm.add_constant(x - x[0]), (y / 0.1) ** 2).fit(cov_type="fixed scale")
    found = fit(x - x[0], y, sigma=np.full(len(x), 0.1), log="y")
    assert_coefficients(found, peer)
    at = found.predict(0, sigma=0.2)
    reach = stats.norm.ppf(0.975) * np.hypot(0.2 / at.y, peer.bse[0])
    assert at.prediction_interval == close(at.y * np.exp([-reach, reach]), 9)


@pytest.mark.parametrize("errors", ["classical", "hc3"])
def test_through_a_point(xy, errors):
    x, y = xy
    peer = sm.OLS(y - 2, x - 1).fit(cov_type="HC3" if errors == "hc3" else "nonrobust")
    found = fit(x, y, through=(1, 2), errors=errors)
    assert [found.slope, found.slope_se, found.r_squared] == close(
        [*peer.params, *peer.bse, peer.rsquared], 9
    )


def test_logarithms(xy):
    x, y = xy
    peer = sm.OLS(np.log(y), sm.add_constant(np.log(x))).fit()
    found = fit(x, y, log="both")
    assert_inference(found, peer)
    expected = np.exp(peer.get_prediction().conf_int(obs=True))
    assert found.predict(x).prediction_interval == close(expected, 9)


@pytest.mark.parametrize("weighted", [False, True])
def test_hc3(xy, weighted):
    x, y = xy
    peer = sm.WLS(y, sm.add_constant(x), 1 / x if weighted else 1).fit(cov_type="HC3", use_t=True)
    found = fit(x, y, errors="hc3", weights="1/x" if weighted else None)
    assert_inference(found, peer)
    assert found.predict(x).mean_ci == close(peer.get_prediction(sm.add_constant(x), weights=1).conf_int(), 9)


def test_ar1_widens_by_the_effective_sample_size():
    data = sm.datasets.nile.load_pandas().data
    x, y = data.year.to_numpy(), data.volume.to_numpy()
    peer, m = sm.OLS(y, sm.add_constant(x)).fit(), len(x)
    seen = sm.tsa.acf(peer.resid, nlags=1)[1]
    rho = seen + (2 + 5 * seen) / m
    df = m * (1 - rho) / (1 + rho) - 2
    shuffled = np.random.default_rng(0).permutation(m)
    found = fit(x[shuffled], y[shuffled], errors="ar1")
    assert [found.rho, found.df, found.slope_se] == close([rho, df, peer.bse[1] * np.sqrt((m - 2) / df)], 9)
    assert found.slope_ci == close(stats.t.interval(0.95, df, found.slope, found.slope_se), 9)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.long
def test_huber(xy, weighted):
    x, y = xy
    root_w = x**-0.5 if weighted else np.ones_like(x)
    model = sm.RLM(y * root_w, sm.add_constant(x) * root_w[:, None], M=sm.robust.norms.HuberT(1.345))
    peer = model.fit(maxiter=5000, tol=1e-13, conv="coefs")
    found = fit(x, y, cost="huber", weights="1/x" if weighted else None)
    assert_coefficients(found, peer, digits=7)
    assert found.residual_sd == close(peer.scale, 7)
    expected = {row + 1: weight for row, weight in enumerate(peer.weights) if weight < 1}
    assert {row["line"]: row["weight"] for row in found.discounted} == close(expected, 7)
    assert found.residuals()["huber_weight"].to_numpy() == close(peer.weights, 7)


@pytest.mark.parametrize("weighted", [False, True])
def test_residuals(xy, weighted):
    x, y = xy
    root_w = x**-0.5 if weighted else np.ones_like(x)
    peer = sm.OLS(y * root_w, sm.add_constant(x) * root_w[:, None]).fit()
    influence = peer.get_influence()
    expected = {
        "line": np.arange(len(x)) + 1,
        "x": x,
        "y": y,
        "fitted": peer.fittedvalues / root_w,
        "residual": peer.resid / root_w,
        "leverage": influence.hat_matrix_diag,
        "cooks_distance": influence.cooks_distance[0],
        "x_from_y": (y - peer.params[0]) / peer.params[1],
    }
    found = fit(x, y, weights="1/x" if weighted else None).residuals()
    assert found.columns == [*expected, "position"]
    for name, column in expected.items():
        assert found[name].to_numpy() == close(column, 9), name


@pytest.mark.parametrize("replicates", [1, 3])
def test_an_inversion_ends_where_the_prediction_interval_meets_y(replicates):
    data = sm.datasets.engel.load_pandas().data
    peer = sm.OLS(data.foodexp.to_numpy(), sm.add_constant(data.income.to_numpy())).fit()

    def miss(x, side):
        return peer.get_prediction([[1, x]], weights=replicates).conf_int(obs=True)[0, side] - 900

    expected = [optimize.brentq(miss, 0, 5000, (side,), xtol=1e-10) for side in (1, 0)]
    assert fit(data.income, data.foodexp).invert(900, replicates=replicates).x_ci == close(expected, 9)


def test_groups():
    data = sm.datasets.grunfeld.load_pandas().data
    data = data[data.firm.isin(["IBM", "Chrysler", "Westinghouse", "Goodyear"])]
    found = fit("value", "invest", data=data, by="firm")
    for firm, rows in data.groupby("firm"):
        assert_inference(
            found[firm], sm.OLS(rows.invest.to_numpy(), sm.add_constant(rows.value.to_numpy())).fit()
        )
    apart, together = (sm.formula.ols(f"invest ~ value {sign} firm", data).fit() for sign in "*+")
    assert found.equal_slopes_p == close(apart.compare_f_test(together)[1], 9)

    robust = fit("value", "invest", data=data, by="firm", errors="hc3")
    slopes, errors, counts = np.array([(each.slope, each.slope_se, each.df + 1) for each in robust]).T
    assert robust.equal_slopes_p == close(anova_generic(slopes, errors**2 * counts, counts).pvalue, 9)
