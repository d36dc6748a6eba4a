"""A student's θ, path and history of J: right ones are never accused, and wrong ones never pass."""

import re

import numpy as np
import pytest

import fitline

pytestmark = pytest.mark.filterwarnings("ignore:overflow", "ignore:invalid value")
X, Y = np.array([1.0, 2, 4, 7]), np.array([2.0, 3, 9, 12])
SLIPS = ["not_simultaneous", "sum_not_mean", "factor_of_two", "wrong_sign", "missing_x", "skipped_row"]


def descent(x, y, alpha, steps, slip=None, dtype=float):
    """θ and J, at the start and after each step."""
    x, y, b, w = x.astype(dtype), y.astype(dtype), dtype(0), dtype(0)
    factor = {"sum_not_mean": len(x), "factor_of_two": 2, "wrong_sign": -1}.get(slip, 1)
    rate, first = dtype(factor * alpha / len(x)), int(slip == "skipped_row")
    path, costs = [], []
    for _ in range(steps + 1):
        error = b + w * x - y
        path.append((b, w))
        costs.append(error @ error / (2 * len(x)))
        b = b - rate * error[first:].sum()
        if slip == "not_simultaneous":
            error = b + w * x - y
        w = w - rate * (error if slip == "missing_x" else error * x)[first:].sum()
    return np.array(path), np.array(costs)


def limit(x):
    return 2 / np.linalg.eigvalsh([[1, x.mean()], [x.mean(), np.mean(x * x)]])[1]


def exercise(seed):
    random = np.random.default_rng(seed)
    x = random.normal(random.choice([0, 3, -8, 50]), random.choice([1, 4]), random.integers(5, 60))
    y = random.normal(0, 5) + random.normal(0, 3) * x + random.normal(0, 2, len(x))
    alpha = float(f"{limit(x) * 10 ** random.uniform(-2.5, -0.05):.2g}")
    return x, y, {"learning_rate": alpha, "steps": int(random.choice([1, 2, 10, 100, 400]))}


def to_digits(values, digits):
    return np.vectorize(lambda value: float(f"{value:.{digits}g}"))(values)


def handed_in(path, costs, digits):
    path, costs = to_digits(path, digits), to_digits(costs, digits)
    return {"theta": path[-1], "path": path[1:], "costs": costs[1:]}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(16))
def test_right_numbers_are_never_accused(seed):
    x, y, run = exercise(seed)
    for dtype, digits in (float, 17), (np.float32, 17), (float, 6), (float, 4), (float, 2), (float, 1):
        work = handed_in(*descent(x, y, *run.values(), dtype=dtype), digits)
        found = fitline.diagnose(x, y, **work, **run)
        allowed = {None} if digits == 17 else {None, "too_few_digits"}
        assert set(found.parts.values()) <= allowed, (dtype, digits, found.message)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_wrong_numbers_pass_only_where_they_are_the_right_ones(seed):
    x, y, run = exercise(seed)
    right = handed_in(*descent(x, y, *run.values()), 17)
    for slip in SLIPS:
        path, costs = descent(x, y, *run.values(), slip)
        exact = handed_in(path, costs, 17)
        # A slip that is not replayed can only be seen in the digits that are given.
        for digits in (17,) if slip == "skipped_row" else (17, 4, 2, 1):
            found = fitline.diagnose(x, y, **handed_in(path, costs, digits), **run)
            for part, mistake in found.parts.items():
                near = 1e-4 * np.abs(right[part]).max()
                assert mistake or np.allclose(exact[part], right[part], 0, near), (slip, digits, part)


@pytest.fixture
def marked(command, shared):
    def mark(theta, *options):
        run = "-a", 0.01, "--steps", 1500
        ran = command("diagnose", shared / "ex1data1.txt", "--theta", theta, *run, "--json", *options)
        assert ran.status == (not ran.json["correct"])
        return ran.json

    return mark


def test_the_courses_exercise_is_not_passed_by_a_shortcut(marked, shared):
    x, y = np.loadtxt(shared / "ex1data1.txt", delimiter=",").T
    for theta in np.polyfit(x, y, 1)[::-1], descent(x, y, 0.01, 15_000)[0][-1], (-3.8958, 1.1930):
        found = marked(",".join(map(str, theta)))
        assert found["mistake"] == "step_count"
        assert "closed form" in found["message"]
    assert marked("-3,1")["mistake"] == marked("-4,1")["mistake"] == "too_few_digits"
    assert marked("-3.6303,1.1664")["correct"]
    assert marked("-3.8958,1.1930", "--scale")["correct"]


@pytest.mark.slow
def test_a_guess_is_not_the_best_line():
    assert fitline.diagnose(X, Y, theta=(0.3, 2)).mistake == "too_few_digits"
    assert fitline.diagnose(X, Y, theta=(0.3, 2), learning_rate=0.05, steps=9000).mistake == "too_few_digits"
    assert fitline.diagnose(X, Y, theta=(0.3333, 1.762)).correct
    assert fitline.diagnose(X, 1 + 2 * X, theta=(1, 2), learning_rate=0.05, steps=9000).correct


def test_the_best_line_repeated_is_no_path():
    path = [np.polyfit(X, Y, 1)[::-1]] * 20
    assert fitline.diagnose(X, Y, path=path, learning_rate=0.01, steps=20).mistake == "step_count"


@pytest.mark.parametrize("part", ["theta", "path", "costs"])
def test_a_scaled_descent_needs_scale(part):
    def judged(slip, **options):
        path, costs = descent((X - X.mean()) / X.std(), Y, 0.3, 8, slip)
        slopes = path[:, 1] / X.std()
        work = handed_in(np.column_stack([path[:, 0] - slopes * X.mean(), slopes]), costs, 17)
        return fitline.diagnose(X, Y, learning_rate=0.3, steps=8, **{part: work[part]}, **options)

    assert not judged(None)
    assert "--scale, or scale=True" in judged(None).message
    assert judged(None, scale=True)
    assert "diverges" not in judged(None, scale=True).message
    assert judged("factor_of_two", scale=True).mistake == "factor_of_two"


@pytest.mark.parametrize("work", [{"theta": (0, 0)}, {"path": np.zeros((9, 2))}, {"costs": [2975] * 9}])
def test_a_theta_that_never_moved_is_not_a_count_of_steps(work):
    found = fitline.diagnose(X, 10 * Y, learning_rate=0.05, steps=9, **work)
    assert (found.mistake, found.alternatives) == ("never_moved", [])


@pytest.mark.parametrize("part", ["theta", "path", "costs"])
def test_the_first_line_says_why_right_code_does_not_work(part):
    def message(alpha, steps):
        work = handed_in(*descent(X, Y, alpha, steps), 17)
        found = fitline.diagnose(X, Y, learning_rate=alpha, steps=steps, **{part: work[part]})
        assert found
        return found.message

    below = re.match(r"Your .* is right, but this rate diverges: it must be below (.*)\.", message(0.2, 20))
    assert float(below[1]) == pytest.approx(limit(X), rel=1e-5)
    slow = message(0.001, 20)
    assert slow.splitlines()[0].endswith("is right, but far from converged.")
    more = int(re.search(r"about (\d+) more", slow)[1])
    assert message(0.001, 20 + more).splitlines()[0].endswith("is right.")


def test_a_history_of_j_in_each_way_that_it_is_kept():
    _, costs = descent(X, Y, 0.01, 100)
    for kept in costs, costs[1:], costs[:-1], costs[1::10], costs[::10], costs[-1:], costs[1:, None]:
        assert fitline.diagnose(X, Y, costs=kept, learning_rate=0.01, steps=100)
    assert fitline.diagnose(X, Y, costs=costs[:50], learning_rate=0.01, steps=100).mistake == "step_count"


@pytest.mark.slow
def test_a_mistake_in_a_history_of_j_is_named():
    def judged(factor, slip=None):
        return fitline.diagnose(X, Y, costs=factor * descent(X, Y, 0.01, 30, slip)[1], learning_rate=0.01)

    for slip in SLIPS[:-1]:
        assert judged(1, slip).mistake == slip
    assert judged(4).mistake == judged(4, "sum_not_mean").mistake == "sum_not_mean"
    assert judged(2).mistake == "factor_of_two"
    assert judged(2, "factor_of_two")
    assert "mean squared error" in judged(2, "factor_of_two").message


@pytest.mark.parametrize(
    ("work", "words"),
    [
        ({"costs": [3, 2]}, "give the learning rate"),
        ({"costs": [[3, 2], [1, 0]], "learning_rate": 0.1}, "costs must have"),
        ({"theta": (1, 2), "scale": True}, "learning rate too"),
    ],
)
def test_refusals(work, words):
    with pytest.raises(fitline.OptionError, match=words):
        fitline.diagnose(X, Y, **work)


@pytest.mark.parametrize("slip", [None, "factor_of_two", "skipped_row"])
def test_hints_leave_out_the_right_values(slip):
    path, costs = descent(X, Y, 0.01, 9)
    work = handed_in(*descent(X, Y, 0.01, 9, slip), 5)
    plain, hinted = (
        fitline.diagnose(X, Y, learning_rate=0.01, steps=9, hints=hints, **work) for hints in (False, True)
    )
    right = [f"{value:.6g}" for value in (*path[1:].ravel(), *costs[1:])]
    assert any(value in plain.message for value in right)
    assert not any(value in hinted.message for value in right)
    assert hinted.parts == plain.parts


@pytest.mark.slow
@pytest.mark.parametrize("part", ["theta", "path"])
def test_hints_leave_the_right_descent_out_of_the_figure(part):
    work = handed_in(*descent(X, Y, 0.01, 9, "factor_of_two"), 17)
    found = fitline.diagnose(X, Y, learning_rate=0.01, steps=9, hints=True, **{part: work[part]})
    drawn = {line.get_gid() for ax in found.plot().axes for line in ax.lines}
    assert "theirs" in drawn
    assert not drawn & {"right", "gap"}


@pytest.mark.slow
def test_the_command_reads_a_history_of_j(command, table, tmp_path):
    file, costs = table(x=X, y=Y), descent(X, Y, 0.01, 30, "missing_x")[1]
    command("descend", file, "-a", 0.01, "--steps", 30, "--history", "right.csv")
    assert command("diagnose", file, "--costs", "right.csv", "-a", 0.01).status == 0
    np.savetxt(tmp_path / "alone.txt", costs)
    np.savetxt(tmp_path / "counted.txt", list(enumerate(costs)), header="step loss", comments="")
    for name in "alone.txt", "counted.txt":
        ran = command("diagnose", file, "--costs", name, "-a", 0.01, "--hints")
        assert (ran.status, "leaving out an x" in ran.words, "right value" in ran.words) == (1, True, False)
