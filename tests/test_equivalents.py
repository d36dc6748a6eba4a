"""What docs/equivalents.md says holds: of Python's tools with pandas inputs, and of R if it is there."""

import re
import shutil
import subprocess
import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy import signal, stats
from statsmodels.regression.rolling import RollingOLS
from support import ROOT

import fitline

PAGE = (ROOT / "docs" / "equivalents.md").read_text(encoding="utf-8")
rng = np.random.default_rng(5)
x = pd.Series(np.sort(rng.uniform(1, 10, 30)), name="x")
y = (5 + 0.4 * x + rng.normal(0, 0.7, 30)).rename("y")
w, g = pd.Series(rng.uniform(0.5, 2, 30)), pd.Series(np.arange(30) % 3, name="g")
X, DATA = sm.add_constant(x), pd.concat([x, y, g], axis=1)


def fit(x=x, y=y, **options):
    return fitline.fit(x, y, **{"errors": "classical"} | options)


def agree(ours, theirs, rel=1e-6):
    assert [ours.intercept, ours.slope] == approx(list(theirs.params), rel=rel)
    assert [ours.intercept_se, ours.slope_se] == approx(list(theirs.bse), rel=rel)


def test_the_cells_of_the_table_as_they_are_written():
    peers = stats.linregress(x, y), np.polyfit(x, y, 1), sm.OLS(y, X).fit()
    arrays, compared = sm.OLS(y.to_numpy(), X.to_numpy()).fit(), 0
    for key, row in re.findall(r"^\| `f\.(\w+)` \|(.*)", PAGE, re.M):
        for peer, cell in zip(peers, row.split("|"), strict=False):
            if code := re.fullmatch(r" `([.\[].*)` ", cell):
                assert np.array(eval("peer" + code[1], {"peer": peer})) == approx(getattr(fit(), key)), cell
                compared += 1
                if peer is peers[2]:
                    by_position = re.sub(r'(\.loc)?\["x"]', "[1]", code[1]).replace('["const"]', "[0]")
                    assert eval("peer" + by_position, {"peer": arrays}) == approx(getattr(fit(), key))
    assert compared == 16
    assert np.diag(np.polyfit(x, y, 1, cov=True)[1]) ** 0.5 == approx([fit().slope_se, fit().intercept_se])
    assert fitline.fit(x, y).classical_slope_se == approx(peers[0].stderr)


def test_predictions_and_residuals():
    ours, theirs = fit().predict(x), sm.OLS(y, X).fit()
    assert np.array(ours.y) == approx(np.polyval(np.polyfit(x, y, 1), x))
    assert np.array(ours.y) == approx(theirs.predict(X).to_numpy())
    assert np.array(ours.mean_ci) == approx(theirs.get_prediction().conf_int())
    assert np.array(ours.prediction_interval) == approx(theirs.get_prediction().conf_int(obs=True))
    residuals, influence = fit().residuals(), theirs.get_influence()
    assert residuals["leverage"].to_numpy() == approx(influence.hat_matrix_diag)
    assert residuals["cooks_distance"].to_numpy() == approx(np.array(influence.cooks_distance[0]))


def test_options():
    assert fit(through=(0, 0)).slope_se == approx(sm.OLS(y, x).fit().bse["x"])
    agree(fit(weights=w), sm.WLS(y, X, weights=w).fit())
    assert fit(weights=w).slope == approx(np.polyfit(x, y, 1, w=np.sqrt(w))[0])
    agree(fit(sigma=w), sm.WLS(y, X, weights=1 / w**2).fit(cov_type="fixed scale"))
    assert fit(sigma=w).slope_se ** 2 == approx(np.polyfit(x, y, 1, w=1 / w, cov="unscaled")[1][0, 0])
    agree(fit(log="y"), sm.OLS(np.log(y), X).fit())
    assert fit(log="y").slope == approx(stats.linregress(x, np.log(y)).slope)
    assert fit(log="y").slope == approx(np.polyfit(x, np.log(y), 1)[0])
    robust = sm.OLS(y, X).fit(cov_type="HC3", use_t=True)
    agree(fit(errors="hc3"), robust)
    assert fit(errors="hc3").slope_ci == approx(list(robust.conf_int().loc["x"]))


def estimator_cases():
    """For each name that the page gives a pair: x, y, and the options that lead to it."""
    g = np.random.default_rng(8)
    drift = signal.lfilter([1], [1, -0.6], g.normal(size=101))  # which 8 runs do not divide
    series, other = np.sort(g.uniform(1, 10, 101)), g.uniform(1, 10, 101) + np.arange(101) / 10
    level = np.repeat(np.arange(12), 3)[1:]
    cases = {
        "classical": (series, drift, {"errors": "classical"}),
        "hc3": (series, drift, {"errors": "hc3"}),
        "ar1_series": (series, drift, {"errors": "ar1"}),
        "ar1_other_order": (other, drift, {"errors": "ar1"}),
        "ar1_series_by_default": (series, drift, {}),
        "blocks_series": (series, drift, {"errors": "blocks"}),
        "blocks_other_order": (other, drift, {"errors": "blocks"}),
        "replicates": (level * 1.0, 3 * g.normal(size=12)[level] + g.normal(size=35), {}),
        "cluster": (series, drift, {"cluster": np.arange(101) % 7}),
    }
    return {name: (pd.Series(x, name="x"), pd.Series(x + e), own) for name, (x, e, own) in cases.items()}


CASES = estimator_cases()


def block_of(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.S)[1]


def by_fitline(name):
    x, y, options = CASES[name]
    found = fitline.fit(x, y, **options)
    assert found.errors == name.split("_")[0]
    return [found.slope_se, found.df]


@pytest.mark.parametrize("name", [name for name in CASES if name != "cluster"])
def test_each_estimator_in_statsmodels_as_it_is_written(name):
    names = {"x": CASES[name][0], "y": CASES[name][1]}
    exec(block_of("python"), names)
    assert by_fitline(name) == approx(names[name])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
@pytest.mark.parametrize("name", CASES)
def test_each_estimator_in_r_as_it_is_written(name, tmp_path):
    x, y, _ = CASES[name]
    pd.DataFrame({"x": x, "y": y, "g": x.index % 7}).to_csv(tmp_path / "d.csv")
    start = 'd <- read.csv("d.csv"); x <- d$x; y <- d$y; g <- d$g'
    (tmp_path / "run.R").write_text(f'{start}\n{block_of("r")}cat(sprintf("%.12g", {name}))')
    ran = subprocess.run(["Rscript", "run.R"], cwd=tmp_path, capture_output=True, text=True, check=False)
    if "there is no package called" in ran.stderr:
        pytest.skip("needs R's sandwich and clubSandwich")
    assert by_fitline(name) == approx([float(each) for each in ran.stdout.split()]), ran.stderr


def test_other_costs():
    huber = sm.RLM(y, X, M=sm.robust.norms.HuberT()).fit(maxiter=5000, tol=1e-13, conv="coefs")
    agree(fit(cost="huber"), huber)
    assert fit(quantile=0.75).slope == approx(sm.QuantReg(y, X).fit(0.75).params["x"], rel=1e-3)


def test_missing_values_and_weights_of_zero():
    gapped, zeroed = y.where(x.index != 3), w.where(x.index != 3, 0)
    assert fit(y=gapped).skipped == 1
    assert np.isnan(stats.linregress(x, gapped).slope)
    ours, theirs = fit(weights=zeroed), sm.WLS(y, X, weights=zeroed).fit()
    assert (ours.df, theirs.df_resid) == (27, 28)
    assert theirs.bse["x"] < ours.slope_se
    agree(ours, sm.WLS(y.drop(3), X.drop(3), weights=w.drop(3)).fit())


def test_groups_and_a_shared_slope():
    apart, shared = (
        smf.ols(re.search(rf'^\| `{option}=g`.*?`"(.*?)"`', PAGE, re.M)[1], DATA).fit()
        for option in ("by", "within")
    )
    assert fit(by=g).slope == approx(apart.params["x"] + np.array([0, *apart.params.filter(like=":")]))
    assert fit(by=g).equal_slopes_p == approx(apart.compare_f_test(shared)[1])
    ours = fit(within=g)
    assert [ours.slope, ours.slope_se] == approx([shared.params["x"], shared.bse["x"]])
    intercepts = shared.params["Intercept"] + np.array([0, *shared.params.filter(like="C(g)")])
    assert list(ours.intercepts.values()) == approx(intercepts)
    assert ours.intercept == approx(intercepts.mean())


def test_windows():
    gapped = y.where(x.index != 15)
    ours, theirs = fit(y=gapped, window=8, min_rows=7), RollingOLS(gapped, X, window=8).fit(use_t=True)
    assert ours.slope[7:].to_numpy() == approx(theirs.params["x"][7:].to_numpy())
    assert ours.slope_ci[7:].to_numpy() == approx(theirs.conf_int()["x"][7:].to_numpy())
    assert np.isnan(fit(y=gapped, window=8).slope[16])


def test_grids():
    import xarray as xr

    grid = pd.concat([y, w], axis=1)
    assert fit(y=grid, axis=0).slope == approx(np.polyfit(x, grid, 1)[0])
    for along, ticks in ((x.to_numpy(), 1), (pd.date_range("2020", periods=30, unit="ns"), 86400e9)):
        array = xr.DataArray(grid.to_numpy(), {"x": along}, ("x", "cell"))
        slopes = array.polyfit("x", 1).polyfit_coefficients.sel(degree=1).to_numpy()
        assert fit("x", array).slope == approx(slopes * ticks)


def test_ranks():
    ours, sen, tau = fit(method="theil-sen"), stats.theilslopes(y, x), stats.kendalltau(x, y)
    assert [ours.slope, ours.intercept] == approx([sen.slope, sen.intercept])
    assert ours.slope_ci == approx([sen.low_slope, sen.high_slope])
    assert ours.kendall_tau == approx(tau.statistic)
    score = tau.statistic * 30 * 29 / 2
    assert ours.slope_p == approx(2 * stats.norm.sf((score - 1) / (30 * 29 * 65 / 18) ** 0.5))


@pytest.mark.parametrize("package", ["scipy.odr", "odrpack"])
def test_errors_in_x(package):
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        odr = pytest.importorskip(package)

    def theirs(sx, sy):
        if package == "scipy.odr":
            return odr.ODR(odr.RealData(x, y, sx=sx, sy=sy), odr.unilinear).run()
        weights = {"weight_x": np.array(1 / sx**2), "weight_y": np.array(1 / sy**2)}
        return odr.odr_fit(lambda x, b: b[0] * x + b[1], x.to_numpy(), y.to_numpy(), [1.0, 1.0], **weights)

    york, found, ones = fitline.fit(x, y, sigma_x=0.3 / w, sigma=w), theirs(0.3 / w, w), pd.Series([1.0] * 30)
    errors = np.array([york.slope_se, york.intercept_se])
    assert found.beta == approx([york.slope, york.intercept], rel=1e-4)
    assert np.diag(found.cov_beta) ** 0.5 == approx(errors, rel=1e-3)
    assert found.sd_beta == approx(errors * york.residual_sd, rel=1e-3)
    assert [found.sum_square, found.res_var] == approx([york.chi_squared, york.residual_sd**2])
    for ratio in (1, 0.5):
        deming = fitline.fit(x, y, method="deming", sigma_ratio=ratio)
        assert theirs(ratio * ones, ones).beta == approx([deming.slope, deming.intercept], rel=1e-4)
