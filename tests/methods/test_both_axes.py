"""Deming's and York's lines, against published figures, ODRPACK and brute force."""

import math
from decimal import Decimal

import numpy as np
import odrpack
import polars as pl
import pytest

import fitline

# Pearson (1901), with York's weights (1966).
X = np.array([0, 0.9, 1.8, 2.6, 3.3, 4.4, 5.2, 6.1, 6.5, 7.4])
Y = np.array([5.9, 5.4, 4.4, 4.6, 3.5, 3.7, 2.8, 2.8, 2.4, 1.5])
SX = np.array([1000, 1000, 500, 800, 200, 80, 60, 20, 1.8, 1]) ** -0.5
SY = np.array([1, 1.8, 4, 8, 20, 20, 70, 70, 100, 500]) ** -0.5
KNOWN = {"sigma": SY, "sigma_x": SX}
YORK = -0.480533407, 0.057985009, 5.479910224, 0.294970735
OLD = [7, 8.3, 10.5, 9, 5.1, 8.2, 10.2, 10.3, 7.1, 5.9]
NEW = [7.9, 8.2, 9.6, 9, 6.5, 7.3, 10.2, 10.6, 6.3, 5.2]


def figures(found):
    return found.slope, found.slope_se, found.intercept, found.intercept_se


def drawn(found, name):
    return [each for ax in found.plot().axes for each in ax.get_children() if each.get_gid() == name]


def test_published_values():
    york, deming = fitline.fit(X, Y, **KNOWN), fitline.fit(X, Y, method="deming")
    assert (*figures(york), york.chi_squared) == pytest.approx((*YORK, 11.86635319), abs=1e-8)
    assert "χ² 11.8664 on 8 degrees" in york.report()
    assert (york.method, york.r_squared, york.checks) == ("york", None, [])
    assert (deming.slope, deming.intercept) == pytest.approx((-0.5455611975, 5.784043775), abs=1e-9)
    mcr = 1.001194228, 0.187177053, -0.089744899, 1.721987413
    assert figures(fitline.fit(OLD, NEW, sigma_ratio=2)) == pytest.approx(mcr, abs=1e-8)


def exact_deming(rows, ratio):
    mean_x, mean_y = (sum(column) / len(rows) for column in zip(*rows, strict=True))
    xx, xy, yy = (sum((x - mean_x) ** p * (y - mean_y) ** (2 - p) for x, y in rows) for p in (2, 1, 0))
    gap = yy - xx / ratio**2
    slope = (gap + (gap**2 + 4 * xy**2 / ratio**2).sqrt()) / (2 * xy)
    return slope, mean_y - slope * mean_x


@pytest.mark.parametrize(
    ("offset", "noise", "ratio"), [(0, 1, 0.01), (0, 9, 50), (1.7e9, 1, 1), (0, 1e-8, 2)]
)
def test_the_jackknife_equals_refitting_without_each_row(offset, noise, ratio):
    x, error = np.random.default_rng(1).normal(size=(2, 12))
    x, y = x + offset, -3 * x + noise * error
    rows = [(Decimal(a), Decimal(b)) for a, b in zip(x, y, strict=True)]
    without = np.array([exact_deming(rows[:at] + rows[at + 1 :], Decimal(ratio)) for at in range(12)])
    errors = np.sqrt(11 * ((without - without.mean(0)) ** 2).mean(0).astype(float))
    found = fitline.fit(x, y, sigma_ratio=ratio)
    assert found.slope == pytest.approx(float(exact_deming(rows, Decimal(ratio))[0]), rel=1e-12)
    assert [found.slope_se, found.intercept_se] == pytest.approx(errors, rel=1e-6, abs=0)


def test_deming_in_groups_grids_windows_and_dask():
    import dask.array as da

    ys = Y[:, None] + np.random.default_rng(2).normal(size=(10, 3))
    ys[4, 1] = np.nan
    alone = [fitline.fit(X, y, method="deming").slope_se for y in ys.T]
    assert fitline.fit(X, ys, axis=0, method="deming").slope_se == pytest.approx(alone)
    groups = fitline.fit(X.repeat(3), ys.ravel(), by=[0, 1, 2] * 10, method="deming")
    assert groups.slope_se == pytest.approx(alone)
    assert "holds slope 1" in groups.report()
    assert fitline.fit(X, ys[:, 0], window=10, method="deming").slope_se[-1] == pytest.approx(alone[0])
    lazy = fitline.fit(da.from_array(X, 4), da.from_array(ys[:, 0], 4), method="deming")
    assert lazy.slope_se == pytest.approx(alone[0])


def test_a_comparison_is_held_against_the_identity():
    found = fitline.fit(OLD, np.add(NEW, 10), method="deming")
    assert "interval holds 1" in found.report()
    assert "interval excludes 0: y has a constant bias" in found.report()
    (line,) = drawn(found, "identity")
    assert list(line.get_xdata()) == list(line.get_ydata())
    assert "bias" not in fitline.fit(OLD, NEW, method="deming", log="y").report()


@pytest.mark.parametrize("method", ["deming", "passing-bablok"])
def test_a_rate_per_unit_of_time_is_not_held_against_the_identity(method):
    years, y = np.add(OLD, 2000), np.add(NEW, 2000)
    assert "interval holds 1" in fitline.fit(years, y, method=method).report()
    rate = fitline.fit(years, y, method=method, per="decade")
    assert "slope per decade" in rate.report()
    assert "bias" not in rate.report()
    assert not drawn(rate, "identity")
    assert "holds" not in fitline.fit(years, y, method=method, per="decade", by=["a", "b"] * 5).report()


def test_what_belongs_to_least_squares_is_undefined(tmp_path):
    fitline.fit(OLD, NEW, method="deming").save(tmp_path / "model.json")
    loaded = fitline.load(tmp_path / "model.json")
    assert loaded.predict(0).mean_ci == pytest.approx(loaded.intercept_ci)
    assert loaded.predict(8).to_frame()["prediction_interval_low"].to_list() == [None]
    assert "A new point has no interval" in str(loaded.invert(8))
    assert fitline.fit(X, Y, **KNOWN).residuals()["leverage"].null_count() == 10


def test_advice_gives_no_least_squares_slope():
    true, across, up = np.random.default_rng(3).normal(size=(3, 60)) * [[10], [1], [1]]
    up[7] = 60
    for options in ({"method": "deming"}, {"sigma": np.ones(60), "sigma_x": np.ones(60)}):
        (check,) = fitline.fit(true + across, true + up, **options).checks
        assert check.lines == (8,)
        assert "slope would" not in check.message


def test_yorks_checks_allow_for_a_rows_error_in_x():
    true, across, up = np.random.default_rng(4).normal(size=(3, 60)) * [[10], [1], [1]]
    sigma_x, across[7] = np.where(np.arange(60) == 7, 30, 1), 30
    assert fitline.fit(true + across, true + up, sigma=np.ones(60)).checks
    assert not fitline.fit(true + across, true + up, sigma=np.ones(60), sigma_x=sigma_x).checks


def test_york_equals_odrpack():
    peer = odrpack.odr_fit(
        lambda x, b: b[0] + b[1] * x, X, Y, [5, -0.5], weight_x=SX**-2, weight_y=SY**-2, sstol=1e-15
    )
    errors = np.sqrt(np.diag(peer.cov_beta))
    expected = peer.beta[1], errors[1], peer.beta[0], errors[0]
    assert figures(fitline.fit(X, Y, **KNOWN)) == pytest.approx(expected, rel=1e-4)


@pytest.mark.long
def test_york_finds_the_deepest_valley():
    random, several = np.random.default_rng(5), 0
    slopes = np.tan(np.linspace(-1.57, 1.57, 10_001))[:, None]
    for _ in range(100):
        (x, y), (sx, sy) = random.normal(size=(2, 6)), 10 ** random.uniform(-2, 1, (2, 6))
        w, rises = 1 / (sy**2 + slopes**2 * sx**2), y - slopes * x
        costs = (w * (rises - np.average(rises, 1, w)[:, None]) ** 2).sum(1)
        several += np.sum(np.diff(np.sign(np.diff(costs))) > 0) > 1
        assert fitline.fit(x, y, sigma=sy, sigma_x=sx).chi_squared <= costs.min() * (1 + 1e-9)
    assert several > 20


def test_york_with_exact_x_logarithms_and_dates():
    assert figures(fitline.fit(X, Y, sigma=SY, sigma_x=0 * SX)) == pytest.approx(
        figures(fitline.fit(X, Y, sigma=SY))
    )
    x, y = np.exp(X), np.exp(Y)
    assert figures(fitline.fit(x, y, sigma=SY * y, sigma_x=SX * x, log="both")) == pytest.approx(YORK)
    after, errors = (np.round(days * 86400e6).astype("m8[us]") for days in (X, SX))
    for sigma_x in (SX, errors):
        found = fitline.fit(np.datetime64("2024-01-01") + after, Y, sigma=SY, sigma_x=sigma_x)
        assert figures(found)[:2] == pytest.approx(YORK[:2])


@pytest.mark.parametrize("kind", ["csv", "parquet", "ndjson", "xlsx"])
def test_sigma_x_comes_from_any_table(tmp_path, kind):
    rows = pl.DataFrame({"dx": [*SX, None], "x": [*X, 3], "y": [*Y, 99], "dy": [*SY, 1]}, strict=False)
    getattr(rows, f"write_{'excel' if kind == 'xlsx' else kind}")(path := tmp_path / f"rows.{kind}")
    found = fitline.fit(data=path, sigma="dy", sigma_x="dx")
    assert (*figures(found), found.rows, found.skipped) == pytest.approx((*YORK, 10, 1))
    both = pl.concat([rows.with_columns(g=pl.lit(g), z=pl.col("y") + 1) for g in "ab"])
    groups = fitline.fit("x", ["y", "z"], data=both, by="g", sigma="dy", sigma_x="dx")
    assert groups.slope == pytest.approx([YORK[0]] * 4)


def test_yorks_figure_has_bars_both_ways_and_residuals_that_make_chi_squared():
    found = fitline.fit([*X, 3], [*Y, 9], sigma=[*SY, 1], sigma_x=[*SX, None])
    (bars,) = drawn(found, "error bars of x")
    assert np.array(bars.get_segments())[:, :, 0] == pytest.approx(np.column_stack([X - SX, X + SX]))
    assert np.sum(drawn(found, "data")[1].get_offsets()[:, 1] ** 2) == pytest.approx(11.86635319)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sigma_x": SX}, "needs sigma too"),
        ({"method": "york", "sigma": SY}, "Give sigma_x"),
        ({"sigma": SY, "sigma_x": -SX}, "row 1: sigma_x is -0.03"),
        ({"sigma": SY, "sigma_x": SX[1:]}, "equal length"),
        ({**KNOWN, "cost": "squared"}, "cannot honour sigma_x"),
        ({**KNOWN, "window": 5}, "neither a window nor a grid"),
        ({"sigma_ratio": 0}, "above 0"),
        ({"method": "deming", "weights": SY}, "takes no weights"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(fitline.FitlineError, match=message):
        fitline.fit(X, Y, **options)


@pytest.mark.parametrize("options", [{"method": "deming"}, {"sigma": [1] * 4, "sigma_x": [1] * 4}])
def test_upright_and_flat_lines(options):
    with pytest.raises(fitline.FitlineError, match="upright"):
        fitline.fit([0, 0, 1, 1], [0, 5, 0, 5], **options)
    assert fitline.fit([0, 0, 5, 5], [0, 1, 0, 1], **options).slope == pytest.approx(0)
    assert fitline.fit([0, 1, 2, 3], [2] * 4, **options).slope == 0


def test_a_row_that_alone_sets_the_slope_leaves_no_jackknife():
    assert fitline.fit([1, 1, 1, 2], [1, 1.1, 1.2, 3], method="deming").slope_se is None


def test_yorks_groups_are_compared_and_checked_beside_one_with_no_line():
    x, y, by = [*X, *X, 1], [*Y, *(0.7 * Y), 1], [0] * 10 + [1] * 10 + [2]
    groups = fitline.fit(x, y, by=by, sigma=[*SY, *SY, 1], sigma_x=[*SX, *SX, 1])
    z = (groups[0].slope - groups[1].slope) / math.hypot(groups[0].slope_se, groups[1].slope_se)
    assert groups.equal_slopes_p == pytest.approx(math.erfc(abs(z) / 2**0.5))
    assert "2 has no line" in groups.report()


def test_york_refuses_more_rows_than_it_holds(monkeypatch):
    monkeypatch.setattr("fitline.methods.york.York.most_rows", 9)
    with pytest.raises(fitline.DataError, match="at most 9, but there are 10"):
        fitline.fit(X, Y, by=[0, 1] * 5, **KNOWN)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [20, 200])
def test_intervals_cover(rows):
    from benchmarks.both_axes import coverage

    assert all(0.92 <= share <= 0.98 for share in coverage(rows).values())
