"""The standardised major axis. The expected figures are those of R's smatr 3.4.8."""

import numpy as np
import pytest
from pytest import approx

import fitline

X, Y = np.array([1, 2, 4, 5, 7, 8, 11, 12.0]), np.array([9.1, 7.2, 8.4, 5.5, 6.3, 2.9, 3.8, 1.2])
SLOPE_CI, P = [-1.047140809769, -0.4541086457822], 0.002143649851034


def sma(*data, **options):
    return fitline.fit(*data, method="sma", **options)


def test_it_agrees_with_smatr():
    line = sma(X, Y)
    assert [line.intercept, line.slope] == approx([9.8598528789931, -0.6895764606389], rel=1e-11)
    assert line.slope_ci == approx(SLOPE_CI, rel=1e-11)
    assert line.intercept_ci == approx([7.686703641439, 12.0330021165468], rel=1e-11)
    assert [line.r_squared, line.slope_p] == approx([0.8147124445805, P], rel=1e-11)
    assert line.residual_sd**2 == approx(np.sum((Y - line.intercept - line.slope * X) ** 2) / 6)


@pytest.mark.parametrize("point", [(0, 0), (100, -7)])
def test_through_a_point_it_agrees_with_smatr_without_an_intercept(point):
    line = sma(X + point[0], Y + point[1], through=point)
    assert [line.slope, *line.slope_ci] == approx([0.8403727834089, 0.4285591517929, 1.647908840914])
    assert line.predict(point[0]).y == approx(point[1])


def test_a_saved_line_has_pitmans_interval_at_any_level(tmp_path):
    sma(X, Y).save(tmp_path / "model.json")
    line = fitline.load(tmp_path / "model.json", level=0.9)
    assert [*line.slope_ci, line.slope_p] == approx([-0.9641466044531, -0.4931985373085, P], rel=1e-11)


def test_the_brains_of_mammals(shared):
    line = sma("body", "brain", data=shared / "mammals.csv", log="both")
    assert line.slope == approx(0.78335318, abs=5e-9)
    assert line.slope_ci == approx([0.7284839492503, 0.8423551427527], rel=1e-11)


def test_x_and_y_may_change_places():
    assert sma(Y, X).slope_ci == approx([1 / end for end in SLOPE_CI[::-1]])


@pytest.mark.parametrize(("offset", "unit"), [(1e15, 1), (0, 1e200), (0, 1e-200)])
def test_neither_offsets_nor_units_matter(offset, unit):
    assert sma(X * unit + offset, Y * unit).slope_ci == approx(SLOPE_CI, rel=1e-11)


def test_groups_grids_and_windows_have_the_same_line():
    groups = sma([*X, *X], [*Y, *X], by=[0] * 8 + [1] * 8)
    grid, windows = sma(X, np.stack([Y, X], 1), axis=0), sma(X, Y, window=8)
    for lines, at in (groups, 0), (grid, 0), (windows, -1):
        assert [*lines.slope_ci[at], lines.slope_p[at]] == approx([*SLOPE_CI, P])


def test_degenerate_data():
    two, level, exact = sma([1, 2], [3, 5]), sma([1, 2, 3], [0.1] * 3), sma([1, 2, 3], [6, 4, 2])
    assert (two.slope, two.slope_ci, two.slope_p) == (2, None, None)
    assert (level.slope, level.slope_ci, level.slope_p) == (0, [0, 0], None)
    assert (exact.slope, exact.slope_ci, exact.slope_p) == (-2, [-2, -2], 0)
    with pytest.raises(fitline.NoLineError, match="could as well rise as fall"):
        sma([0.1, 0.2, 0.3], [1, 2, 1])
    assert sma([1, 2, 3] * 2, [1, 2, 1, 2, 4, 6], by=list("aaabbb")).slope == approx([np.nan, 2], nan_ok=True)


@pytest.mark.parametrize("option", ["weights", "sigma", "within", "cluster"])
def test_what_it_cannot_honour_is_refused(option):
    with pytest.raises(fitline.OptionError, match=option):
        sma(X, Y, **{option: [1, 2] * 4})


def test_the_interval_holds_the_slope_as_often_as_it_says():
    x, noise = np.random.default_rng(0).normal(size=(2, 12, 4000))
    by = np.tile(np.arange(4000), 12)
    low, high = sma(x.ravel(), 3 * (0.8 * x + 0.6 * noise).ravel(), by=by).slope_ci.T
    assert np.mean((low < 3) & (high > 3)) == approx(0.95, abs=0.012)


def test_a_sign_that_may_be_chance_is_no_difference_of_slopes():
    weak = np.array([5, 9, 1, 8, 2, 3, 9, 6.0])  # r is 0.14, and Y falls
    unsure = sma([*X] * 3, [*Y, *(Y + 1), *weak], by=np.repeat(list("abc"), 8))
    assert [pair["p"] for pair in unsure.differences] == [approx(1), None, None]
    assert unsure.equal_slopes_p == approx(1)
    assert '"c" have no interval: the correlation is too weak' in unsure.differences_note

    sure = sma([*X] * 2, [*Y, *-Y], by=np.repeat(list("ab"), 8))
    assert sure.differences[0]["p"] < 0.001 and sure.equal_slopes_p < 0.001
    assert sma([*X] * 2, [*Y, *-weak], by=np.repeat(list("ab"), 8)).differences[0]["p"] > 0.5
