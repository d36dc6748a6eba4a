import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import fitline
from fitline import DataError, NoLineError, OptionError


def cells(seed=0, rows=90, offset=0.0):
    rng = np.random.default_rng(seed)
    g = rng.integers(0, 4, rows)
    x = offset + 3 * g + rng.uniform(1, 6, rows)
    y = 40 + 0.7 * (x - offset) - 5 * g + rng.normal(size=rows)
    names = np.array(["ash", "beech", "cedar", "elm"])
    return pd.DataFrame(
        {"x": x, "y": y, "tree": names[g], "w": rng.uniform(0.5, 3, rows), "site": rng.integers(0, 2, rows)}
    )


def dummies(x, y, labels, w=1.0, **how):
    design = pd.get_dummies(np.asarray(labels), dtype=float).assign(x=np.asarray(x))
    return sm.WLS(np.asarray(y), design, np.asarray(w) * np.ones(len(design))).fit(**how)


def monthly(seed=0, years=3):
    dates = pd.date_range("2019-01-01", periods=12 * years, freq="MS")
    t = np.arange(len(dates)) / 12
    return dates, 2 * t + 3 * np.sin(2 * np.pi * t) + np.random.default_rng(seed).normal(0, 0.3, len(t))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("log", [None, "x", "both"])
@pytest.mark.parametrize("seed", range(3))
def test_a_shared_slope_is_the_regression_on_dummies(seed, log, weighted):
    d = cells(seed)
    x, y, w = np.log(d.x) if log else d.x, np.log(d.y) if log == "both" else d.y, d.w if weighted else 1.0
    peer = dummies(x, y, d.tree, w)
    fit = fitline.fit(
        "x", "y", data=d, within="tree", log=log, weights="w" if weighted else None, errors="classical"
    )
    assert [fit.slope, fit.slope_se, fit.slope_p, fit.residual_sd**2, fit.r_squared, fit.df] == pytest.approx(
        [peer.params.x, peer.bse.x, peer.pvalues.x, peer.scale, peer.rsquared, peer.df_resid], rel=1e-10
    )
    assert fit.intercepts == pytest.approx(peer.params.drop("x").to_dict(), rel=1e-10)
    one = sm.WLS(np.asarray(y), sm.add_constant(np.asarray(x)), w).fit()
    each = pd.get_dummies(d.tree, dtype=float).to_numpy()
    apart = sm.WLS(np.asarray(y), np.hstack([each, each * np.asarray(x)[:, None]]), w).fit()
    assert fit.equal_intercepts_p == pytest.approx(peer.compare_f_test(one)[1], rel=1e-7)
    assert fit.equal_slopes_p == pytest.approx(apart.compare_f_test(peer)[1], rel=1e-7)


def test_hc3_errors_predictions_and_residuals_match_too():
    d = cells()
    peer, fit = dummies(d.x, d.y, d.tree), fitline.fit(d.x, d.y, within=d.tree, errors="classical")
    robust = fitline.fit(d.x, d.y, within=d.tree, errors="hc3")
    assert robust.slope_se == pytest.approx(peer.HC3_se.x, rel=1e-9)
    wanted, found = peer.get_prediction([[0, 0, 1, 0, 9.0]]), fit.line_for("cedar").predict(9)
    assert found.mean_ci == pytest.approx(wanted.conf_int()[0], rel=1e-9)
    assert found.prediction_interval == pytest.approx(wanted.conf_int(obs=True)[0], rel=1e-9)
    assert fit.predict(9).group.tolist() == ["ash", "beech", "cedar", "elm"]
    assert fit.predict(9).y[2] == found.y
    assert fit.line_for("cedar").invert(found.y).x == pytest.approx(9)
    assert fit.predict_table(d).y == pytest.approx(peer.fittedvalues, rel=1e-10)
    table, influence = fit.residuals(), sm.OLS(peer.model.endog, peer.model.exog).fit().get_influence()
    assert table["residual"].to_numpy() == pytest.approx(peer.resid, abs=1e-10)
    assert table["leverage"].to_numpy() == pytest.approx(influence.hat_matrix_diag)
    assert table["cooks_distance"].to_numpy() == pytest.approx(influence.cooks_distance[0])
    assert table["group"].to_list() == d.tree.tolist()


def test_known_errors_and_a_far_x_lose_nothing():
    d = cells(offset=1.7e9)
    peer = dummies(d.x - 1.7e9, d.y, d.tree, d.w, cov_type="fixed scale")
    fit = fitline.fit(d.x, d.y, within=d.tree, sigma=d.w**-0.5)
    assert [fit.slope, fit.slope_se, fit.chi_squared] == pytest.approx(
        [peer.params.x, peer.bse.x, peer.ssr], rel=1e-11
    )


def test_lone_rows_and_missing_values_cost_only_themselves():
    d = cells()
    extra = pd.DataFrame({"x": [1, 2, 3], "y": [9, None, 4], "tree": ["oak", "yew", None]})
    fit = fitline.fit("x", "y", data=pd.concat([d, extra]), within="tree", errors="classical")
    peer = dummies(d.x, d.y, d.tree)
    assert [fit.slope, fit.slope_se] == pytest.approx([peer.params.x, peer.bse.x])
    assert (fit.rows, fit.skipped, list(fit.intercepts)) == (91, 2, ["ash", "beech", "cedar", "elm", "oak"])
    assert "with an intercept for each tree" in fit.plot().axes[0].get_title(loc="left")


@pytest.mark.parametrize("option", [{"within": "tree"}, {"season": True}])
@pytest.mark.long
def test_groups_and_columns_equal_their_own_fits(option, tmp_path):
    d = cells(rows=400, offset=2000).assign(z=lambda d: d.y * d.w)
    lines = fitline.fit("x", ["y", "z"], data=d, by="site", **option)
    lines.save(tmp_path / "m.json")
    for column, site in lines.labels:
        own = fitline.fit("x", column, data=d[d.site == site], **option)
        for fit in lines[column, site], fitline.load(tmp_path / "m.json")[column, site]:
            assert (fit.errors, fit.rows) == (own.errors, own.rows)
            assert [fit.slope, fit.slope_se, fit.equal_slopes_p] == pytest.approx(
                [own.slope, own.slope_se, own.equal_slopes_p]
            )
            assert fit.intercepts == pytest.approx(own.intercepts)
            assert fit.predict([2004.3]).prediction_interval == pytest.approx(
                own.predict([2004.3]).prediction_interval
            )
    assert len(json.loads(json.dumps(lines.to_dict()))["groups"][0]["intercepts"]) > 3
    assert lines.plot().axes


def test_a_season_is_the_month_of_x_and_predicts_by_it(tmp_path):
    dates, y = monthly()
    days = (dates - pd.Timestamp("1970")).days
    fit, peer = fitline.fit(dates, y, season=True, errors="classical"), dummies(days, y, dates.month)
    assert [fit.slope, fit.slope_se] == pytest.approx([peer.params.x, peer.bse.x], rel=1e-10)
    fit.save(tmp_path / "m.json")
    for each in fit, fitline.load(tmp_path / "m.json"):
        assert each.predict(dates[::-1]).y == pytest.approx(peer.fittedvalues[::-1], abs=1e-9)
        assert each.predict(dates[3]).y == pytest.approx(peer.fittedvalues[3])
    assert fitline.load(tmp_path / "m.json").to_dict() == fit.to_dict()
    with pytest.raises(OptionError, match="--group Jan"):
        fit.invert(3)


@pytest.mark.parametrize("decimals", [2, 3, 8])
@pytest.mark.parametrize("shift", [0, 0.5])
def test_decimal_years_fall_in_their_months_however_they_are_rounded(shift, decimals):
    x = np.round(2000 + (np.arange(36) + shift) / 12, decimals)
    table = fitline.fit(x, monthly()[1], season=True).residuals()
    assert table["group"].to_list() == monthly()[0].strftime("%b").tolist()


def test_decimal_years_of_days_fall_in_their_months_and_coarse_ones_are_refused():
    days = pd.date_range("2019-01-01", "2021-12-31", freq="12h")
    x = days.year + (days.day_of_year - 1 + days.hour / 24) / (365 + days.is_leap_year)
    whole = days.hour == 0
    found = fitline.fit(x, np.cos(np.arange(len(x))), season=True).residuals()["group"].to_numpy()
    assert found[whole].tolist() == days[whole].strftime("%b").tolist()
    assert np.mean(found == days.strftime("%b")) > 0.998  # a noon may lie on a twelfth exactly
    dates, y = monthly()
    for coarse in np.round(dates.year + (dates.month - 1) / 12, 1), dates.year + dates.month / 100:
        with pytest.raises(OptionError, match="do not tell the month"):
            fitline.fit(coarse, y, season=True)


def test_the_check_for_seasons_gives_advice_that_works():
    dates, y = monthly()
    assert [check.kind for check in fitline.fit(dates, y).checks] == ["seasonality"]
    assert "--season" in fitline.fit(dates, y).checks[0].message
    assert fitline.fit(dates, y, season=True).checks == []
    assert "--by in place of --within" in fitline.fit(dates, y, within=dates.day).checks[0].message
    noise = np.random.default_rng(1).normal(size=(len(dates) * 200))
    many = fitline.fit(np.tile(dates, 200), noise, by=np.repeat(np.arange(200), len(dates)))
    assert sum(any(check.kind == "seasonality" for check in fit.checks) for fit in many) <= 3


def test_groups_whose_slopes_agree_give_the_shared_one():
    d = cells()
    groups = fitline.fit(d.x, d.y, by=d.tree)
    assert groups.shared_slope["slope"] == pytest.approx(dummies(d.x, d.y, d.tree).params.x)
    assert groups.shared_slope["slope_ci"] == pytest.approx(fitline.fit(d.x, d.y, within=d.tree).slope_ci)
    assert "within=" in groups.report()
    assert fitline.fit(d.x, d.y + 9 * d.x * (d.tree == "ash"), by=d.tree).shared_slope is None


def test_dask_gives_the_same():
    import dask.dataframe as dd

    d = cells(rows=300, offset=2000)
    for option in {"within": "tree"}, {"season": True}:
        here, there = (
            fitline.fit("x", "y", data=data, **option) for data in (d, dd.from_pandas(d, npartitions=3))
        )
        assert [there.slope, there.slope_se] == pytest.approx([here.slope, here.slope_se])


@pytest.mark.parametrize("fault", ["none", "spread", "in cells", "across cells"])
@pytest.mark.long
def test_default_intervals_hold(fault):
    rng, lines, count, rows = np.random.default_rng(5), 600, 6, 40
    x, cell = np.broadcast_arrays(np.arange(rows)[:, None] + np.arange(count) / count, np.arange(count))
    e = rng.normal(size=(lines, rows, count))
    if fault == "spread":
        e *= 0.1 + (x / rows) ** 2
    elif fault != "none":
        series = e if fault == "in cells" else e.reshape(lines, -1)
        for at in range(1, series.shape[1]):
            series[:, at] += 0.6 * series[:, at - 1]
    x, cell, line = (each.ravel() for each in np.broadcast_arrays(x, cell, np.arange(lines)[:, None, None]))
    low, high = fitline.fit(x, x + 5 * cell + e.ravel(), by=line, within=cell).slope_ci.T
    assert 0.92 <= np.mean((low < 1) & (high > 1)) <= 0.98


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"within": "tree", "season": True}, OptionError, "Keep one"),
        ({"within": "tree", "through": (0, 0)}, OptionError, "parallel"),
        ({"within": "tree", "window": 5}, OptionError, "one intercept"),
        ({"within": ["tree", "site"]}, OptionError, "one column"),
        ({"within": "tree", "cost": "huber"}, OptionError, "cannot honour within"),
        ({"season": "quarter"}, OptionError, "True or False"),
        ({"season": True}, OptionError, "decimal years"),
        ({"within": "x"}, (NoLineError, OptionError, DataError), "x"),
    ],
)
def test_what_makes_no_sense_is_refused(options, error, words):
    with pytest.raises(error, match=words):
        fitline.fit("x", "y", data=cells(), **options)


def test_more_refusals():
    with pytest.raises(OptionError, match="same month"):
        fitline.fit([2000, 2001, 2002], [1, 2, 4], season=True)
    with pytest.raises(NoLineError, match="never varies within"):
        fitline.fit([1, 1, 2, 2], [1, 2, 4, 5], within=list("aabb"))
    with pytest.raises(OptionError, match="grid"):
        fitline.fit([1, 2, 3], np.eye(3), axis=0, season=True)
    with pytest.raises(OptionError, match="no intercept"):
        fitline.fit("x", "y", data=cells(), within="tree").line_for("oak")


@pytest.mark.parametrize("by", [None, "site"])
def test_a_page_never_states_a_shared_slope_without_its_qualifier(by, tmp_path, monkeypatch):
    monkeypatch.setattr(fitline.Fit, "_picture", lambda *_, **__: b"")
    monkeypatch.setattr(fitline.Groups, "_picture", lambda *_, **__: b"")
    d = cells()
    found = fitline.fit("x", "y", data=d, within="tree", by=by)
    assert np.all(found.slope * fitline.fit(d.x, d.y).slope < 0)
    for each in (found, found[0] if by else found.line_for("ash")):
        each.report(tmp_path / "r.html")
        page = (tmp_path / "r.html").read_text(encoding="utf-8")
        assert "<h1>y against x within each tree" in page
        assert "<strong>The slope of y against x within each tree" in page
    fitline.fit("x", "y", data=d, within="tree", by=by, derive={"k": "2*slope"}).report(tmp_path / "r.html")
    assert "within each tree.</strong>" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_slopes_that_differ_do_not_imply_that_intercepts_do():
    x, noise = np.tile(np.arange(-5.0, 6), 2), np.random.default_rng(0).normal(0, 0.3, 22)
    found = fitline.fit(x, np.repeat([1, 3], 11) * x + noise, within=np.repeat(["a", "b"], 11))
    said = " ".join(found.report().split())
    assert "do not show that the intercepts differ" in said and "The slopes differ (p" in said
