"""The path on the bowl, the tangent on the parabola, hills, and J against steps."""

import numpy as np
import pytest
from figures.drawn import X, Y, clashes, cost, key, parts
from numpy.testing import assert_allclose
from PIL import Image

import fitline

pytestmark = pytest.mark.slow


def read_off(ax, line):
    """A line in three dimensions, in the numbers that the ticks give."""
    values = []
    for axis, shares in zip((ax.xaxis, ax.yaxis, ax.zaxis), line.get_data_3d(), strict=True):
        ticks = [float(t.get_text().replace("−", "-").replace(",", "")) for t in axis.get_majorticklabels()]
        values.append(np.polyval(np.polyfit(axis.get_majorticklocs(), ticks, 1), shares))
    return values


def test_the_path_lies_on_the_bowl():
    run = fitline.descend(X, Y, learning_rate=0.01, steps=30)
    figure = run.plot("bowl")
    (ax,) = figure.axes
    theta0, theta1, heights = read_off(ax, *parts(ax, "path"))
    assert_allclose(np.column_stack([theta0, theta1]), run.path, atol=1e-9)
    assert_allclose(heights, [cost(*theta) for theta in run.path])
    assert clashes(figure) == []


def test_the_path_on_the_bowl_moves(tmp_path):
    fitline.descend(X, Y, learning_rate=0.01, steps=3).animate(tmp_path / "run.gif", "bowl")
    with Image.open(tmp_path / "run.gif") as film:
        assert film.n_frames == 4


def test_a_line_through_a_point_has_no_bowl():
    with pytest.raises(fitline.OptionError, match="no panel"):
        fitline.descend(X, Y, through=(0, 0)).plot("bowl")


@pytest.mark.parametrize(
    "draw",
    [
        lambda: fitline.cost(X, Y, through=(0, 0)).at(3.4).plot("parabola"),
        lambda: fitline.descend(X, Y, through=(0, 0), start=(0, 3.4), learning_rate=0.01).plot("path"),
        lambda: fitline.descend(X, Y, through=(0, 0), start=(0, 3.4)).plot("path"),
    ],
    ids=["cost", "run", "scaled run"],
)
def test_the_tangent_touches_the_parabola_and_its_slope_is_the_derivative(draw):
    figure, derivative = draw(), np.mean((3.4 * X - Y) * X)
    (tangent,) = parts(figure.axes[0], "tangent")
    assert_allclose(tangent.get_ydata(), cost(0, 3.4) + derivative * (tangent.get_xdata() - 3.4))
    assert f"tangent: dJ/dθ₁ = {derivative:.3g}" in key(figure)


def test_two_descents_on_hills_end_in_their_own_hollows():
    ends = fitline.minimize(lambda t: np.cos(t).sum(), lambda t: -np.sin(t), [(-0.3, 0.3), (0.3, 0.3)], 0.3)
    (ax,) = ends.plot("surface").axes
    for line, side in zip(parts(ax, "path"), (-1, 1), strict=True):
        theta0, theta1, heights = read_off(ax, line)
        assert_allclose(heights, np.cos(theta0) + np.cos(theta1), atol=1e-9)
        assert_allclose([theta0[-1], theta1[-1]], [side * np.pi, np.pi], atol=1e-4)


def test_one_parameter_has_no_surface():
    with pytest.raises(fitline.OptionError, match="no panel"):
        fitline.minimize(lambda t: t[0] ** 2, lambda t: 2 * t, [1.0], 0.1).plot("surface")


@pytest.mark.parametrize(
    ("options", "scales"),
    [
        ({}, ("linear", "linear")),
        ({"learning_rate": 1e-4, "steps": 1500}, ("linear", "linear")),
        ({"learning_rate": [1e-4, 0.03, 0.12], "steps": 500}, ("linear", "linear")),
        ({"learning_rate": 0.03, "steps": 5000}, ("linear", "log")),
        ({"learning_rate": 0.12}, ("linear", "log")),
        ({"learning_rate": [1e-3, 0.9], "scale": True}, ("symlog", "linear")),
    ],
)
def test_the_cost_has_plain_axes_where_those_can_show_it(options, scales):
    (ax,) = fitline.descend(X, Y, **options).plot("cost").axes
    assert (ax.get_xscale(), ax.get_yscale()) == scales
