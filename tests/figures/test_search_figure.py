import math

import numpy as np
import pytest
from figures.drawn import clashes, in_view, key, panel, parts, places
from numpy.testing import assert_allclose

import fitline


def test_one_parameter_is_a_curve_with_a_path_from_each_start():
    found = fitline.minimize(
        lambda t: (t[0] ** 2 - 1) ** 2, lambda t: 4 * t * (t**2 - 1), [[-0.2], [1.5]], 0.05
    )
    figure = found.plot()
    ax = panel(figure, "path")
    along, heights = places(ax, "function").T
    assert_allclose(heights, (along**2 - 1) ** 2)
    assert_allclose([end.get_xydata()[0] for end in parts(ax, "end")], [[-1, 0], [1, 0]], atol=1e-6)
    assert key(figure)[0].startswith("α = 0.05 from −0.2: converged")
    assert clashes(figure) == []


def test_two_parameters_are_a_map():
    figure = fitline.minimize(lambda t: t @ (t * [1, 4]), lambda t: t * [2, 8], (3, 1), 0.1, steps=8).plot()
    ax = panel(figure, "path")
    assert_allclose(places(ax, "path"), [3, 1] * np.array([0.8, 0.2]) ** np.arange(9)[:, None])
    assert in_view(ax, places(ax, "path"))
    (contours,) = parts(ax, "contours")
    assert_allclose(contours.get_paths()[-1].vertices ** 2 @ [1, 4], contours.levels[-1], rtol=0.01)
    assert clashes(figure) == []


def test_the_function_may_be_undefined_beside_the_path():
    found = fitline.minimize(lambda t: t[0] - math.log(t[0]), lambda t: 1 - 1 / t, 0.05, 0.02)
    along, heights = places(found.plot("path").axes[0], "function").T
    assert along[0] < 0 and (np.isnan(heights) == (along <= 0)).all()


def test_more_parameters_have_only_a_cost_panel():
    found = fitline.minimize(lambda t: t @ t, lambda t: 2 * t, (1, 1, 1), 0.25, steps=3)
    assert_allclose(places(found.plot("cost").axes[0], "cost")[:, 1], 3 / 4.0 ** np.arange(4))
    with pytest.raises(fitline.OptionError, match="one or two parameters, but there are 3"):
        found.plot()


@pytest.mark.parametrize(("start", "rate"), [((0, 0), 0.1), ((1, 2), 1.5), ((1,), 1e200)])
@pytest.mark.long
def test_a_search_that_stands_still_or_diverges_has_its_start_in_view(start, rate):
    figure = fitline.minimize(lambda t: t @ t, lambda t: 2 * t, start, rate).plot()
    assert in_view(panel(figure, "path"), places(panel(figure, "path"), "start"))
    assert clashes(figure) == []
