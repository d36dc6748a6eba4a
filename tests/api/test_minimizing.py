import numpy as np
import pytest
from support import close, textbook_path

import fitline


def test_any_number_of_parameters():
    centre = np.arange(5.0)
    found = fitline.minimize(lambda t: np.sum((t - centre) ** 2), lambda t: 2 * (t - centre), np.ones(5), 0.1)
    assert found.outcome == "converged"
    assert found.theta == pytest.approx(centre, abs=1e-8)
    assert found.path.shape == (len(found.costs), 5)


def test_two_starts_reach_two_minima():
    found = fitline.minimize(lambda t: (t**2 - 1) ** 2, lambda t: 4 * t * (t**2 - 1), [[-0.3], [2]], 0.05)
    assert [run.theta[0] for run in found] == close([-1, 1], 8)


def test_on_a_lines_cost_it_is_the_textbook_loop():
    x, y = [1.0, 2, 4], [2.0, 3, 9]
    J = fitline.cost(x, y)
    found = fitline.minimize(J, J.gradient, (0, 0), 0.05, steps=40)
    assert found.outcome == "unfinished"
    assert found.path == pytest.approx(textbook_path(x, y, 0.05, 40), abs=1e-13)


@pytest.mark.parametrize("rate", [1.1, 1e200])
def test_divergence_leaves_no_nan(rate):
    found = fitline.minimize(lambda t: t[0] ** 2, lambda t: 2 * t, 1, rate)
    assert (found.outcome, found.theta) == ("diverged", None)
    assert np.isfinite(found.costs).all()


def test_a_few_growing_steps_are_enough_to_diverge():
    assert fitline.minimize(lambda t: t @ t, lambda t: 2 * t, (1, 1), 1.5, steps=10).outcome == "diverged"


def test_a_tiny_rate_is_not_mistaken_for_convergence():
    assert fitline.minimize(lambda t: t[0] ** 2, lambda t: 2 * t, 1, 1e-20).outcome == "unfinished"


def test_bad_functions_are_named():
    with pytest.raises(fitline.OptionError, match="gradient must return 2 numbers"):
        fitline.minimize(np.sum, lambda t: 1.0, (0, 0), 0.1)
    with pytest.raises(fitline.OptionError, match="not finite"):
        fitline.minimize(np.log, np.reciprocal, 0, 0.1)


@pytest.mark.parametrize("gradient", [lambda t: 2 * (t - 1), lambda t: t - 3, lambda t: 0 * t])
def test_a_wrong_gradient_never_converges(gradient):
    found = fitline.minimize(lambda t: (t[0] - 3) ** 2, gradient, 0, 0.1)
    assert found.outcome == "unfinished"
    assert "f's slope is -6" in found.report()


@pytest.mark.parametrize(
    ("f", "gradient", "start"),
    [
        (lambda t: abs(t[0]), np.sign, 1),
        (lambda t: 1e12 + (t[0] - 3) ** 2, lambda t: 2 * (t - 3), 0),
        (lambda t: (np.float32(t[0]) - 3) ** 2, lambda t: 2 * (t - 3), 0.7),
        (lambda t: t[0] - np.log(t[0]), lambda t: 1 - 1 / t, 0.2),
    ],
)
def test_corners_and_rounding_are_no_mismatch(f, gradient, start):
    assert fitline.minimize(f, gradient, start, 0.25).outcome == "converged"


@pytest.mark.parametrize("y", [np.array([1.0, 3, 5]), np.array([[1.0], [3], [5]])])
def test_a_column_is_one_theta_where_f_takes_two(y):
    X = np.array([[1.0, 0], [1, 1], [1, 2]])
    found = fitline.minimize(
        lambda t: np.sum((X @ t - y) ** 2) / 2, lambda t: X.T @ (X @ t - y), np.zeros((2, 1)), 0.1
    )
    assert found.outcome == "converged"
    assert found.theta == pytest.approx([1, 2])
