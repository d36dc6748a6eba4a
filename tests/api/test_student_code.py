"""A student's functions are called as they stand, and judged."""

import builtins
import json
import sys

import numpy as np
import pandas as pd
import pytest
from student_programs import (
    PROGRAMS,
    Regression,
    exercise,
    exercise_cost,
    lab,
    lab_cost,
    lab_gradient,
    over_points,
)

import fitline

RANDOM = np.random.default_rng(4)
x = RANDOM.uniform(5, 22, 20)
y = 1.2 * x - 4 + RANDOM.normal(0, 2, 20)
X = np.column_stack([np.ones_like(x), x])
LIMIT = 2 / np.linalg.eigvalsh(X.T @ X / len(x)).max()


def handed_in(arrays, x=x, y=y):
    X = np.column_stack([np.ones_like(x), x])
    if arrays == "frame":
        return {"x": "hours", "y": "score", "data": pd.DataFrame({"hours": x, "score": y})}
    pair = {
        "flat": (x, y),
        "upright": (x[:, None], y),
        "ones": (X, y),
        "column": (X, y[:, None]),
        "matrix": (X.view(np.matrix), y[:, None].view(np.matrix)),
        "series": (pd.Series(x), pd.Series(y)),
        "lists": (x.tolist(), y.tolist()),
    }[arrays]
    return dict(zip("xy", pair, strict=True))


@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.long
def test_a_program_gets_its_verdict(name):
    mistake, arrays, work = PROGRAMS[name]
    found = fitline.diagnose(**handed_in(arrays), **work)
    assert (found.mistake, bool(found)) == (mistake, mistake is None), found.message


@pytest.mark.slow
@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.parametrize(("centre", "spread", "slope"), [(0, 1, -3), (1500, 500, 130), (0.02, 0.01, 0.5)])
def test_the_verdict_holds_in_other_units(name, centre, spread, slope):
    mistake, arrays, work = PROGRAMS[name]
    random = np.random.default_rng(1)
    x = random.normal(centre, spread, 47)
    found = fitline.diagnose(**handed_in(arrays, x, slope * (x + spread * random.normal(1, 0.5, 47))), **work)
    assert found.mistake == mistake, found.message


def test_the_students_own_arrays_are_not_reshaped():
    found = fitline.diagnose(X, y, cost=exercise_cost, start=np.zeros((2, 1)))
    assert found.mistake == "broadcast"
    assert "θ flat it would be right" in found.message
    assert fitline.diagnose(X, y, cost=exercise_cost, start=np.zeros(2))
    assert "your x, your y, θ a column" in fitline.diagnose(X, y[:, None], cost=exercise_cost).message
    raising = fitline.diagnose(X, y, cost=exercise_cost, start=np.zeros((1, 2)))
    assert raising.mistake == "not_callable"
    assert "raised ValueError" in raising.message


def test_a_start_of_integers_is_passed_as_it_is():
    def descent(X, y, theta, alpha, num_iters):
        for _ in range(num_iters):
            theta[:] = theta - alpha * X.T @ (X @ theta - y) / len(y)
        return theta

    assert fitline.diagnose(X, y, descent=descent, start=np.array([0, 0])).mistake == "integer_theta"
    assert fitline.diagnose(X, y, descent=descent, start=np.zeros(2))


def test_the_mean_squared_error_needs_its_own_gradient():
    def mse(x, y, w, b):
        return 2 * lab_cost(x, y, w, b)

    def doubled(x, y, w, b):
        return 2 * np.array(lab_gradient(x, y, w, b))

    found = fitline.diagnose(x, y, cost=mse, gradient=doubled, descent=lab)
    assert found.parts == {"cost": None, "gradient": None, "descent": None}
    assert "mean squared error" in found.message
    for work, parts in [
        ({"cost": mse}, ["factor_of_two"]),
        ({"cost": mse, "gradient": lab_gradient}, ["factor_of_two", None]),
        ({"cost": lab_cost, "gradient": doubled}, [None, "factor_of_two"]),
        ({"cost": lab_cost, "step": over_points}, [None, "factor_of_two"]),
    ]:
        assert list(fitline.diagnose(x, y, **work).parts.values()) == parts


def test_the_numbers_of_a_mean_squared_error_are_right_beside_its_code():
    b = m = 0
    for _ in range(20):
        b, m = over_points(b, m, np.column_stack([x, y]), 0.001)
    assert fitline.diagnose(x, y, step=over_points, theta=(b, m), learning_rate=0.001, steps=20)


def test_exit_ends_only_the_submission():
    def cost(X, y, theta):
        print("giving up")
        builtins.exit()

    stdin = sys.stdin
    found = fitline.diagnose(x, y, cost=cost, gradient=lab_gradient)
    assert found.parts == {"cost": "not_callable", "gradient": None}
    assert all(words in found.message for words in ("called exit()", "giving up"))
    assert sys.stdin is stdin


def test_what_cannot_be_called_lists_what_can():
    found = fitline.diagnose(x, y, cost=lambda p, q, r, s, t, u: 0)
    assert found.mistake == "not_callable"
    assert "(X, y, theta)" in found.message
    assert "Your code raised" not in found.message


@pytest.mark.parametrize(
    ("work", "limit"), [({"descent": exercise}, LIMIT), ({"step": over_points}, LIMIT / 2)]
)
def test_right_code_is_told_why_its_run_fails(work, limit):
    def lead(rate, steps):
        found = fitline.diagnose(x, y, learning_rate=rate, steps=steps, **work)
        assert found
        return found.message.splitlines()[0]

    said, _, below = lead(1.01 * limit, 1500).partition(": it must be below ")
    assert said == "Your code is right, but this rate diverges"
    assert float(below.rstrip(".")) == pytest.approx(limit, 1e-5)
    assert lead(limit / 1000, 10) == "Your code is right, but far from converged."
    assert lead(0.9 * limit, 50_000).endswith("is right.")


def test_a_rate_that_overflows_does_not_hide_the_mistake():
    found = fitline.diagnose(X, y, learning_rate=5, steps=1500, **PROGRAMS["one_at_a_time"][2])
    assert found.mistake == "not_simultaneous"


def lopsided(x, y, w, b):
    dj_dw, dj_db = lab_gradient(x, y, w, b)
    return 3 * dj_dw, dj_db


def test_an_unknown_mistake_says_which_derivative_is_out():
    def descent(x, y, w, b, alpha, n):
        return lab(x, y, w, b, alpha, n, lab_cost, lopsided)

    for work in ({"gradient": lopsided}, {"descent": descent}):
        assert "θ0 is right; that for the slope θ1 is 3 times" in fitline.diagnose(x, y, **work).message


def test_hints_leave_out_the_right_values():
    work = {"cost": lambda X, y, theta: 3 * exercise_cost(X, y, theta), "gradient": lopsided}
    right = [f"{value:.6g}" for value in (lab_cost(x, y, 0, 0), *lab_gradient(x, y, 0, 0))]
    assert all(value in fitline.diagnose(x, y, **work).message for value in right)
    found = fitline.diagnose(x, y, hints=True, **work)
    said = found.report() + repr(found) + json.dumps(found.to_dict())
    assert not any(value[:4] in said for value in right)
    assert "θ0 is right" in found.message


def test_what_is_printed_is_shown_unless_it_gives_the_answer_away(capsys):
    assert "Iteration 0: cost" in fitline.diagnose(x, y, descent=lab).message
    assert "Iteration" not in fitline.diagnose(x, y, descent=lab, hints=True).message
    assert not capsys.readouterr().out
    assert "\x1b" not in fitline.diagnose(x, y, cost=lambda theta: print("\x1b[2J" * 10_000)).message


def test_a_methods_object_is_left_as_it_was():
    model = Regression(0.5, 7)
    assert fitline.diagnose(x[:, None], y, descent=model.fit)
    assert vars(model) == vars(Regression(0.5, 7))


def test_the_closed_form_is_not_a_descent():
    assert not fitline.diagnose(x, y, descent=lambda x, y, alpha, num_iters: np.polyfit(x, y, 1))


def test_a_descent_on_scaled_x_is_right_only_if_that_is_said():
    def descent(x, y, alpha, num_iters):
        w, b, *_ = lab((x - x.mean()) / x.std(), y, 0, 0, alpha, num_iters, lab_cost, lab_gradient)
        return w / x.std(), b - w * x.mean() / x.std()

    found = fitline.diagnose(x, y, descent=descent)
    assert not found
    assert "scale=True" in found.message
    assert fitline.diagnose(x, y, descent=descent, scale=True)


class Tensor:
    """Like a tensor that tracks its gradient, it is no array, and does not mix with one."""

    __array_ufunc__ = None
    requires_grad = True

    def __init__(self, values, requires_grad=False):
        self.values = np.array(values, "f4")
        self.shape = self.values.shape

    def new_tensor(self, values, requires_grad=False):
        return Tensor(values)

    def detach(self):
        return Tensor(self.values)

    cpu = clone = detach

    def numpy(self):
        return self.values

    def __mul__(self, other):
        return Tensor(self.values * other.values)

    def __add__(self, other):
        return Tensor(self.values + other.values)

    def __sub__(self, other):
        return Tensor(self.values - other.values)

    def mean(self):
        return Tensor(self.values.mean())


@pytest.mark.parametrize(("mistake", "column"), [(None, lambda x, one: x), ("missing_x", lambda x, one: one)])
def test_tensors_are_passed_as_tensors(mistake, column):
    def gradient(x, y, w, b):
        miss = w * x + b - y
        return (miss * column(x, Tensor(1))).mean(), miss.mean()

    assert fitline.diagnose(Tensor(x), Tensor(y), gradient=gradient).mistake == mistake
