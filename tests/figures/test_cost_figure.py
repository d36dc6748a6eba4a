import numpy as np
import pytest
from figures.drawn import X, Y, clashes, cost, in_view, key, panel, parts, places
from numpy.testing import assert_allclose

import fitline


def test_each_theta_is_a_line_and_a_point():
    figure = fitline.cost(X, Y).at((1, 0.5), (-4, 4)).plot()
    lines, contours = panel(figure, "line"), panel(figure, "contours")
    (x, first), (_, second) = (line.get_data() for line in parts(lines, "line"))
    assert_allclose([first, second], [1 + 0.5 * x, -4 + 4 * x])
    (residuals,) = parts(lines, "residuals")
    assert_allclose(np.array(residuals.get_segments())[:, :, 1], np.column_stack([Y, 1 + 0.5 * X]))
    marked = [mark.get_xydata()[0] for mark in parts(contours, "theta")]
    assert_allclose(marked, [[1, 0.5], [-4, 4]])
    assert_allclose(places(contours, "minimum"), [np.polyfit(X, Y, 1)[::-1]])
    assert in_view(contours, marked)
    assert f"θ₀ = 1, θ₁ = 0.5:  J = {cost(1, 0.5):.6g}" in key(figure)
    assert clashes(figure) == []


def test_contours_join_equal_costs_and_the_scale_names_them():
    (ax,) = fitline.cost(X, Y).at((0, 0)).plot("contours").axes
    (rings,) = parts(ax, "contours")
    costs = np.array([[cost(*theta) for theta in ring.vertices] for ring in rings.get_paths()])
    assert_allclose(costs.min(axis=1), costs.max(axis=1), rtol=1e-7)
    (scale,) = ax.child_axes
    named = [float(label.get_text()) for label in scale.get_yticklabels()]
    assert_allclose(named, np.sort(costs[:, 0])[scale.get_yticks().astype(int) - 1], rtol=0.05)


def test_a_mark_on_the_bowl_reads_true_against_its_axes():
    (ax,) = fitline.cost(X, Y).at((1, 0.5)).plot("bowl").axes
    (mark,) = parts(ax, "theta")
    read = []
    for axis, (place,) in zip((ax.xaxis, ax.yaxis, ax.zaxis), mark.get_data_3d(), strict=True):
        values = [float(label.get_text().replace("−", "-")) for label in axis.get_ticklabels()]
        read.append(np.polyval(np.polyfit(axis.get_ticklocs(), values, 1), place))
    assert_allclose(read, [1, 0.5, cost(1, 0.5)])


def test_through_a_point_the_cost_is_a_parabola():
    figure = fitline.cost(X, Y, through=(2, 5)).at(3).plot()
    slopes, costs = places(panel(figure, "parabola"), "parabola").T
    assert_allclose(costs, [cost(5 - 2 * slope, slope) for slope in slopes])
    assert_allclose(places(panel(figure, "parabola"), "theta"), [[3, cost(-1, 3)]])
    x, y = places(panel(figure, "line"), "line").T
    assert_allclose(y, 5 + 3 * (x - 2))


@pytest.mark.long
def test_where_x_never_varies_the_bottom_is_a_line():
    figure = fitline.cost([3] * 6, Y).plot()
    intercepts, slopes = places(panel(figure, "contours"), "minimum").T
    assert_allclose(intercepts + 3 * slopes, Y.mean())
    assert clashes(figure) == []


def test_near_the_minimum_the_bowl_and_its_contours_keep_their_depth():
    best = np.polyfit(X, Y, 1)[::-1]
    figure = fitline.cost(X, Y).at(best.round(5)).plot()
    (rings,) = parts(panel(figure, "contours"), "contours")
    assert cost(*rings.get_paths()[0].vertices[0]) > 4 * cost(*best)
    (star,) = parts(panel(figure, "bowl"), "minimum")
    assert star.get_data_3d()[2][0] < 0.3  # of the box's height
