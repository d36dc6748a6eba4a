import numpy as np
import pytest
from support import close

import fitline


@pytest.mark.usefixtures("kernel")
def test_the_moments_give_the_plain_sums():
    g = np.random.default_rng(0)
    x, y = g.normal(5, 2, 50), g.normal(size=50)
    J = fitline.cost(x, y)
    for theta in g.normal(size=(10, 2)):
        assert J(*theta) == J(theta) == close(fitline.squared_error(theta, x, y), 13)
        assert J.gradient(*theta) == close(fitline.squared_error_gradient(theta, x, y), 12)


def test_the_plain_sums_broadcast_nothing():
    x, y = np.array([[1], [2], [3]]), [1, 2, 3]
    assert fitline.squared_error([0, 0.5], x, y) == 3.5 / 6
    assert fitline.squared_error_gradient(np.zeros((2, 1)), x, y).tolist() == [-2, -14 / 3]
    with pytest.raises(fitline.DataError, match="equal length"):
        fitline.squared_error([0, 1], x, [1])


def test_by_hand():
    J = fitline.cost([1, 2, 3], [1, 2, 3])
    assert (J(0, 1), J(0, 0.5), J(0, 0)) == (0, 3.5 / 6, 14 / 6)
    assert J.gradient(0, 0).tolist() == [-2, -14 / 3]
    assert J(0, np.array([0, 0.5])) == close([14 / 6, 3.5 / 6], 14)


def test_timestamps_lose_nothing():
    assert fitline.cost(1.7e9 + np.arange(4), [1, 3, 5, 8])(-3399999999, 2) == 1 / 8


def test_through_a_point_it_has_one_parameter():
    J = fitline.cost([1, 2, 3], [1, 2, 3], through=(0, 0))
    assert J(0.5) == J(0, 0.5) == 3.5 / 6
    assert J([0, 0.5, 2]) == close([14 / 6, 3.5 / 6, 14 / 6], 14)
    assert J.gradient(0).tolist() == [-14 / 3]


def test_an_x_that_never_varies_still_has_a_cost():
    J = fitline.cost([2, 2], [1, 3])
    assert J(0, 1) == 0.5
    assert "never varies" in J.report()


def test_a_cost_too_large_for_a_float_is_null():
    assert fitline.cost([1, 2], [1e200, 0]).at((0, 0)).to_dict()["cost"] is None


def test_a_line_is_callable():
    line = fitline.Line(1, 2)
    assert line(3) == 7
    assert line([[0], [1]]).tolist() == [[1], [3]]
