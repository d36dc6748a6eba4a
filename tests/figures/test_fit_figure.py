import datetime

import numpy as np
import pytest
from figures.drawn import X, Y, clashes, in_view, key, lettering, panel, parts, places
from matplotlib import dates
from numpy.testing import assert_allclose
from scipy import stats

import fitline


def band(ax, name):
    (shape,) = parts(ax, name)
    return shape.get_paths()[0].vertices.T


def test_shows_the_rows_the_line_and_the_residuals():
    figure, best = fitline.fit(X, Y).plot(), np.polyfit(X, Y, 1)
    top = panel(figure, "line")
    assert_allclose(places(top, "data"), np.column_stack([X, Y]))
    assert_allclose(places(top, "line"), [[1, np.polyval(best, 1)], [8, np.polyval(best, 8)]])
    assert_allclose(places(panel(figure, "residuals"), "data")[:, 1], Y - np.polyval(best, X))
    assert figure.legends[0].get_title().get_text() == f"y = {best[1]:.6g} + {best[0]:.6g} × x"
    assert clashes(figure) == []


@pytest.mark.parametrize(("name", "own_scatter"), [("confidence", 0), ("prediction", 1)])
def test_bands_follow_the_textbook_formula(name, own_scatter):
    figure, best = fitline.fit(X, Y, level=0.9).plot(), np.polyfit(X, Y, 1)
    x, y = band(panel(figure, "line"), name)
    variance = np.sum((Y - np.polyval(best, X)) ** 2) / 4
    share = own_scatter + 1 / 6 + (x - X.mean()) ** 2 / np.sum((X - X.mean()) ** 2)
    assert_allclose(np.abs(y - np.polyval(best, x)), stats.t.ppf(0.95, 4) * np.sqrt(variance * share))
    assert f"90% {name} band" in key(figure)


def test_the_look_can_be_chosen():
    labels = {"title": "Title", "x_label": "across", "y_label": "up", "size": (4, 3)}
    figure = fitline.fit(X, Y).plot(residuals=False, bands=False, **labels)
    (ax,) = figure.axes
    assert (figure.get_suptitle(), ax.get_xlabel(), ax.get_ylabel()) == ("Title", "across", "up")
    assert tuple(figure.get_size_inches()) == (4, 3)
    assert parts(ax, "confidence") + parts(ax, "prediction") == []
    assert clashes(figure) == []


def test_two_rows_have_no_bands():
    assert key(fitline.fit([1, 2], [3, 5]).plot()) == ["best line", "2 rows"]


def test_a_loaded_model_has_its_line_and_bands_but_no_rows(tmp_path):
    fitline.fit(X, Y).save(tmp_path / "model.json")
    loaded = fitline.load(tmp_path / "model.json")
    (ax,) = loaded.plot().axes
    assert_allclose(places(ax, "line")[:, 0], [1, 8])
    assert in_view(ax, band(ax, "prediction").T)
    assert parts(ax, "data") == []
    with pytest.raises(fitline.OptionError, match="Residuals need the rows"):
        loaded.plot("residuals")


def test_a_sample_says_so():
    x = np.arange(50_000.0)
    assert "a sample: 3,000 of 50,000 rows" in key(fitline.fit(x, np.sin(x)).plot())


def test_dates_show_as_dates():
    days = [datetime.date(2010 + 2 * step, 3, 1) for step in range(6)]
    figure = fitline.fit(days, Y).plot()
    assert_allclose(places(panel(figure, "line"), "data")[:, 0], dates.date2num(days))
    assert {"2012", "2016"} <= {words for words, _ in lettering(figure)}


def test_logarithms_keep_the_units_of_the_data():
    figure, best = fitline.fit(X, Y, log="both").plot(), np.polyfit(np.log(X), np.log(Y), 1)
    top = panel(figure, "line")
    assert (top.get_xscale(), top.get_yscale()) == ("log", "log")
    assert_allclose(places(top, "data"), np.column_stack([X, Y]))
    assert_allclose(places(top, "line")[:, 1], np.exp(best[1]) * np.array([1, 8]) ** best[0])
    residuals = np.log(Y) - np.polyval(best, np.log(X))
    assert_allclose(places(panel(figure, "residuals"), "data")[:, 1], residuals)


def test_known_errors_are_bars():
    sigma = X / 10
    figure = fitline.fit(X, Y, sigma=sigma).plot()
    (bars,) = parts(panel(figure, "line"), "error bars")
    assert_allclose(np.array(bars.get_segments())[:, :, 1], np.column_stack([Y - sigma, Y + sigma]))
    residuals = Y - np.polyval(np.polyfit(X, Y, 1, w=1 / sigma), X)
    assert_allclose(places(panel(figure, "residuals"), "data")[:, 1], residuals / sigma)


@pytest.mark.parametrize(("weights", "predicts"), [(1 / X**2, False), ("1/x^2", True)])
def test_weights_size_the_dots_and_scale_the_residuals(weights, predicts):
    figure = fitline.fit(X, Y, weights=weights).plot()
    (dots,) = parts(panel(figure, "line"), "data")
    assert (np.diff(dots.get_sizes()) < 0).all()
    residuals = Y - np.polyval(np.polyfit(X, Y, 1, w=1 / X), X)
    assert_allclose(places(panel(figure, "residuals"), "data")[:, 1], residuals / X)
    assert ("95% prediction band" in key(figure)) == predicts


def test_huber_marks_the_rows_that_it_discounts():
    x = np.arange(20.0)
    y = x + 0.1 * (-1) ** x + 30 * (x == 7)
    assert_allclose(places(fitline.fit(x, y, cost="huber").plot("line").axes[0], "discounted"), [[7, 36.9]])


def test_the_line_reaches_its_fixed_point_unless_that_is_far_away():
    ax = fitline.fit(X, Y, through=(0, 0)).plot("line").axes[0]
    assert_allclose(places(ax, "line"), [[0, 0], [8, 8 * (X @ Y) / (X @ X)]])
    assert "fixed point (0, 0), out of view" in key(fitline.fit(X + 2000, Y, through=(0, 0)).plot())


def test_each_group_has_its_own_line_and_rows():
    figure = fitline.fit([*X, *X, 5], [*Y, *-Y, 0], by=["up"] * 6 + ["down"] * 6 + ["alone"]).plot()
    top, heights = panel(figure, "line"), np.polyval(np.polyfit(X, Y, 1), [1, 8])
    named = {words.partition(":")[0]: words for words in key(figure)}
    assert {"up", "down", "12 rows", "in a group with no line"} <= set(named)
    for line, dots in zip(parts(top, "line"), parts(top, "data"), strict=False):
        sign = np.sign(line.get_ydata()[0])
        assert_allclose(line.get_ydata(), sign * heights)
        assert_allclose(dots.get_offsets()[:, 1], sign * Y)
    assert len({line.get_color() for line in parts(top, "line")}) == 2


@pytest.mark.long
def test_many_groups_say_what_is_left_out():
    groups = np.append(np.repeat(np.arange(1000), 3), [999] * 5)
    x = np.arange(len(groups)) % 7
    figure = fitline.fit(x, x + np.sin(groups * x), by=groups).plot("line")
    assert "the largest 193 of 993 other groups" in key(figure)
    assert any(words.startswith("999:") for words in key(figure))
    assert clashes(figure) == []
