import numpy as np
import pytest
from scipy import optimize
from support import close

import fitline


def test_huber_finds_the_line_that_most_rows_lie_on():
    found = fitline.fit(range(9), [1, 3, 5, 7, 90, 11, 13, 15, 17], cost="huber")
    assert [found.intercept, found.slope] == close([1, 2], 10)
    assert found.discounted[0]["line"] == 5


def test_huber_claims_no_certainty_when_its_scale_collapses():
    found = fitline.fit(range(1, 11), [1, 2, 3, 5, 5, 6, 6, 8, 9, 11], cost="huber")
    assert (found.slope, found.slope_se, found.slope_p) == (close(1, 12), None, None)
    assert "Over half the rows" in found.report()


@pytest.mark.long
def test_huber_settles_on_a_line_of_zeros():
    found = fitline.fit([-0.81, -0.82, -0.57, 1, -1.34], [0, 0, 0, 0, 1.6], cost="huber")
    assert [found.intercept, found.slope] == pytest.approx([0, 0], abs=1e-12)


def test_a_scale_that_falls_slowly_ends_on_the_line_through_most_rows():
    found = fitline.fit([1, 2, 3], [2, 4, 5], cost="huber")
    assert ([found.intercept, found.slope], found.slope_se) == (close([0.5, 1.5], 9), None)
    assert "Over half the rows" in found.report()


@pytest.mark.slow
@pytest.mark.parametrize("through", [None, (0, 0)])
def test_it_always_settles_where_its_two_conditions_hold(through):
    g = np.random.default_rng(0)
    for _ in range(150):
        x = np.arange(1.0, g.integers(4, 10))
        y = np.round(0.7 * x + g.normal(size=len(x)))
        found = fitline.fit(x, y, cost="huber", through=through)
        r = y - found.intercept - found.slope * x
        columns = np.array([x] if through else [x, x**0])
        if found.slope_se is not None:
            assert found.residual_sd == close(np.median(abs(r)) / 0.6744897501960817, 7)
            assert columns @ np.clip(r / found.residual_sd, -1.345, 1.345) == pytest.approx(0, abs=1e-6)
        else:  # the limit is the line of least absolute cost
            free, rows = len(columns), len(x)
            costs, bounds = [0] * free + [1] * 2 * rows, [(None, None)] * free + [(0, None)] * 2 * rows
            equations = np.hstack([columns.T, np.eye(rows), -np.eye(rows)])
            least = optimize.linprog(costs, A_eq=equations, b_eq=y, bounds=bounds).fun
            assert abs(r).sum() == pytest.approx(least, abs=1e-7)
            assert np.median(abs(r)) < 1e-9
