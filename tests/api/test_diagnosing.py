"""Each mistake is made here in a student's plain code, apart from the product's own."""

import numpy as np
import pandas as pd
import pytest

import fitline

pytestmark = pytest.mark.filterwarnings("ignore:overflow", "ignore:invalid value")
STEPS = 60


@pytest.fixture(params=[(1, 40, 8, 4, 1.2), (2, 15, -1, 2, -30), (3, 97, 1500, 500, 130)], ids=str)
def data(request):
    """x, y and a rate at which descent is well short of the bottom after STEPS."""
    seed, rows, centre, spread, slope = request.param
    random = np.random.default_rng(seed)
    x = random.normal(centre, spread, rows)
    y = slope * (x + spread * (random.normal(0, 0.5, rows) - 1))
    return x, y, float(f"{0.2 / (1 + np.mean(x * x)):.1g}")


def derivatives(x, y, b, w, mistake=None):
    if mistake == "swapped_columns":
        x, y = y, x
    if mistake == "scaled_theta":
        x = (x - x.mean()) / x.std()
    error = b + w * x - (y[:, None] if mistake == "broadcast" else y)
    db, dw = np.sum(error) / len(x), np.sum(error * (1 if mistake == "missing_x" else x)) / len(x)
    factor = {"sum_not_mean": len(x), "factor_of_two": 2, "wrong_sign": -1}.get(mistake, 1)
    return factor * db, factor * dw


def descent(x, y, alpha, mistake=None, steps=STEPS, start=(0, 0), dtype=float):
    theta = np.array(start, int if mistake == "integer_theta" else dtype)
    path = [theta.copy()]
    for _ in range(steps - (mistake == "step_count")):
        db, dw = derivatives(x, y, *theta, mistake)
        theta[0] = theta[0] - alpha * db
        if mistake == "not_simultaneous":
            dw = derivatives(x, y, *theta)[1]
        theta[1] = theta[1] - alpha * dw
        path.append(theta.copy())
    return np.array(path)[:, :: -1 if mistake == "swapped_parameters" else 1]


IN_FORMULAS = [
    "sum_not_mean",
    "factor_of_two",
    "wrong_sign",
    "missing_x",
    "broadcast",
    "swapped_columns",
    "scaled_theta",
]
IN_RUNS = [*IN_FORMULAS, "not_simultaneous", "integer_theta", "swapped_parameters"]


@pytest.mark.parametrize("mistake", IN_RUNS)
@pytest.mark.long
def test_a_mistake_in_a_run_is_named(data, mistake):
    x, y, alpha = data
    path = descent(x, y, alpha, mistake, 12)
    for work in ({"path": path}, {"path": path[1:].tolist()}, {"theta": path[-1]}):
        found = fitline.diagnose(x, y, learning_rate=alpha, steps=12, **work)
        if mistake == "not_simultaneous" and x.mean() > 1000:  # θ0 barely moves: below float32's rounding
            assert mistake in (found.mistake, *found.alternatives)
        else:
            assert (found.correct, found.mistake) == (False, mistake), found.message


def test_a_wrong_number_of_steps(data):
    x, y, alpha = data
    path = descent(x, y, alpha, steps=9)
    for work in ({"path": path[1:]}, {"theta": path[-1]}):
        assert fitline.diagnose(x, y, learning_rate=alpha, steps=10, **work).mistake == "step_count"


@pytest.mark.parametrize("mistake", [*IN_FORMULAS, "swapped_parameters", "integer_theta"])
@pytest.mark.long
def test_a_mistake_in_a_gradient_is_named(data, mistake):
    x, y, _ = data

    def both(x, y, b, w):
        pair = np.array(derivatives(x, y, b, w, mistake), int if mistake == "integer_theta" else float)
        return pair[::-1] if mistake == "swapped_parameters" else pair

    gradients = (
        lambda theta: both(x, y, *theta),
        lambda X, y, theta: both(X[:, 1], y, *theta),
        lambda x, y, w, b: tuple(both(x, y, b, w)[::-1]),
    )
    # With w and b, the derivatives may come in either order.
    for gradient in gradients[: 2 if mistake == "swapped_parameters" else 3]:
        found = fitline.diagnose(x, y, gradient=gradient)
        assert found.mistake == mistake, found.message


WRONG_COSTS = [
    ("factor_of_two", lambda x, y, w, b: np.mean((w * x + b - y) ** 2)),
    ("sum_not_mean", lambda x, y, w, b: np.sum((w * x + b - y) ** 2) / 2),
    ("sum_not_mean", lambda x, y, w, b: 1 / 2 * len(x) * np.sum((w * x + b - y) ** 2)),
    ("wrong_sign", lambda x, y, w, b: np.mean((w * x + b + y) ** 2) / 2),
    ("missing_x", lambda x, y, w, b: np.mean((w + b - y) ** 2) / 2),
    ("swapped_parameters", lambda x, y, w, b: np.mean((b * x + w - y) ** 2) / 2),
    ("swapped_columns", lambda x, y, w, b: np.mean((w * y + b - x) ** 2) / 2),
    ("broadcast", lambda X, y, theta: np.sum((X @ theta.reshape(2, 1) - y) ** 2) / (2 * len(y))),
    ("unknown", lambda x, y, w, b: np.mean(abs(w * x + b - y))),
    ("unknown", lambda X, y, theta: np.sum((X @ theta - y) ** 2) / (2 * (len(y) - 1))),
]


@pytest.mark.parametrize(("mistake", "cost"), WRONG_COSTS)
@pytest.mark.long
def test_a_mistake_in_a_cost_is_named(data, mistake, cost):
    assert fitline.diagnose(*data[:2], cost=cost).mistake == mistake


def test_a_gradient_as_wide_as_the_data(data):
    found = fitline.diagnose(
        *data[:2], gradient=lambda X, y, theta: X.T @ (X @ theta.reshape(2, 1) - y) / len(y)
    )
    assert found.mistake == "broadcast"


def looped(x, y, w, b):
    total = 0
    for i in range(len(x)):
        total += (w * x[i] + b - y[i]) ** 2
    return total / (2 * len(x))


def spoils_its_arguments(X, y, theta):
    y -= X @ theta
    theta[:] = -X.T @ y / len(y)
    return theta


def with_matrices(X, y, theta):
    return np.sum(np.power(X * theta.T - y, 2)) / (2 * len(X))


def single(X, y, theta):
    X, y, theta = (each.astype(np.float32) for each in (X, y, theta))
    return X.T @ (X @ theta - y) / len(y)


RIGHT = [
    {"cost": looped},
    {"cost": with_matrices},
    {"cost": lambda X, y, theta: (X @ theta - y).T @ (X @ theta - y) / (2 * len(y))},
    {
        "cost": lambda X, y, theta: (
            ((X @ theta - y.reshape(-1, 1)) ** 2).sum(axis=0, keepdims=True) / (2 * len(y))
        )
    },
    {"cost": lambda x, y, theta0, theta1: np.mean((theta0 + theta1 * x - y) ** 2) / 2},
    {"cost": lambda m, c, x, y: np.mean((m * x + c - y) ** 2) / 2},
    {"cost": lambda X, y, theta=((0,), (0,)): np.mean((X.dot(theta) - y) ** 2) / 2},
    {"cost": lambda x, y, w, b, penalty=0: round(looped(x, y, w, b), 2)},
    {"cost": fitline.squared_error, "gradient": fitline.squared_error_gradient},
    {"gradient": spoils_its_arguments},
    {"gradient": single},
    {"gradient": lambda theta, X, y: [np.mean((X @ theta - y).ravel() * column) for column in X.T]},
    {"gradient": lambda X, y, theta: X.T @ (X @ theta[:, [0]] - y) / len(y)},
    {"gradient": lambda x, y, w, b: derivatives(x, y, b, w)[::-1]},
    {"gradient": lambda x, y, b, w: derivatives(x, y, b, w)},
]


# By place in RIGHT, the student's own arrays on which that function fails.
FAILS_ON = {1: "flat series column", 3: "series", 7: "column", 8: "column", 12: "flat series"}
if not hasattr(pd.Series, "ravel"):  # pandas 3 removed it
    FAILS_ON[11] = "series"


@pytest.mark.parametrize("place", range(len(RIGHT)))
@pytest.mark.long
def test_functions_are_right_unless_they_fail_on_the_students_arrays(data, place):
    x, y, _ = data
    X = np.column_stack([np.ones_like(x), x])
    forms = {
        "flat": (x, y),
        "lists": (x.tolist(), y.tolist()),
        "series": (pd.Series(x), pd.Series(y)),
        "column": (X, y[:, None]),
    }
    for form, columns in forms.items():
        found = fitline.diagnose(*columns, **RIGHT[place])
        assert found.correct == (form not in FAILS_ON.get(place, "")), (form, found.message)
        assert found.correct or "it would be right" in found.message


def test_right_functions_of_pandas_and_of_theta_alone(data):
    x, y, _ = data
    J, X = fitline.cost(x, y), np.column_stack([np.ones_like(x), x])
    assert fitline.diagnose(x, y, cost=J, gradient=J.gradient).correct
    assert fitline.diagnose(x, y, cost=lambda theta: np.mean((X @ theta - y[:, None]) ** 2) / 2).correct
    for cost in (
        lambda X, y, theta: (X.dot(theta) - y).pow(2).mean() / 2,
        lambda x, y, w, b: (w * x.values + b - y).pow(2).mean() / 2,
    ):
        assert fitline.diagnose(pd.Series(x), pd.Series(y), cost=cost).correct


@pytest.mark.parametrize("steps", [1, STEPS, pytest.param(1500, marks=pytest.mark.slow)])
@pytest.mark.long
def test_right_runs_are_not_accused(data, steps):
    x, y, alpha = data
    path = descent(x, y, alpha, steps=steps)
    narrow = descent(x.astype("f4"), y.astype("f4"), alpha, steps=steps, dtype="f4")
    elsewhere = descent(x, y, alpha, steps=steps, start=(0.123456789, -1.87654321))
    scaled = descent(x, y, alpha, "scaled_theta", steps)[-1] / [1, x.std()]
    for work in (
        *(
            {"path": each}
            for each in (path, path[1:], path[: max(steps, 2)], path[..., None], path.round(4), narrow)
        ),
        *({"path": each} for each in (elsewhere, pd.DataFrame(path), [path[-1]] * steps)),
        {"path": path[:: max(steps // 10, 1)]},
        {"path": elsewhere[1:], "start": elsewhere[0]},
        {"theta": path[-1].round(8)},
        *({"theta": each} for each in (path[-1][:, None], narrow[-1], [float(str(v)) for v in narrow[-1]])),
        {"theta": (scaled[0] - scaled[1] * x.mean(), scaled[1]), "scale": True},
    ):
        found = fitline.diagnose(x, y, learning_rate=alpha, steps=steps, **work)
        assert found.correct, (work, found.message)
    for work in (
        {"path": elsewhere.round(3)},
        *({"theta": path[-1].round(decimals)} for decimals in (1, 2, 4)),
        {"theta": [float(f"{value:.3g}") for value in path[-1]]},
    ):
        found = fitline.diagnose(x, y, learning_rate=alpha, steps=steps, **work)
        assert found.mistake in (None, "too_few_digits"), (work, found.message)
    assert fitline.diagnose(x, y, path=path).correct


@pytest.mark.parametrize("steps", [20, 1500])
def test_right_code_at_too_large_a_rate_is_told_so(data, steps):
    x, y, alpha = data
    path = descent(x, y, 30 * alpha, steps=steps)
    for work in ({"path": path}, {"theta": path[-1]}):
        found = fitline.diagnose(x, y, learning_rate=30 * alpha, steps=steps, **work)
        assert found.correct == ("path" in work or np.isfinite(path[-1]).all()), found.message
        assert "diverges" in found.message


@pytest.mark.parametrize("work", [{"theta": [np.nan] * 2}, {"path": [[0, 0], [np.nan] * 2]}])
def test_an_overflow_passes_nothing_and_names_a_rate_that_tells(work):
    x, y = np.array([1.0, 2, 4]), np.array([2.0, 3, 9])
    found = fitline.diagnose(x, y, learning_rate=1, steps=1500, **work)
    assert not found.correct
    assert "nothing can be told" in found.message
    alpha = float(found.message.split("again at ")[1].split(",")[0])
    assert fitline.diagnose(x, y, theta=descent(x, y, alpha)[-1], learning_rate=alpha, steps=STEPS).correct


@pytest.mark.parametrize("work", [{"theta": [0, 0]}, {"path": np.zeros((61, 2))}])
def test_a_theta_that_never_moved_has_several_causes(work):
    found = fitline.diagnose([1, 2, 4], [2, 3, 9], learning_rate=0.01, steps=60, **work)
    assert found.mistake == "integer_theta"
    assert all(words in found.message for words in ("never moved", "never assigned", "start is returned"))


def test_what_cannot_be_told_apart_is_said():
    x, y = np.array([1.0, 2, 4]), np.array([2.0, 3, 9])
    ended = descent(x, y, 0.05, "not_simultaneous", 3000)[-1]
    found = fitline.diagnose(x, y, theta=ended, learning_rate=0.05, steps=3000)
    assert found.correct
    assert {"not_simultaneous", "factor_of_two"} <= set(found.alternatives)
    doubled = descent(x[:2], y[:2], 0.05, "factor_of_two")  # with two rows, a sum is twice the mean
    found = fitline.diagnose(x[:2], y[:2], path=doubled, learning_rate=0.05)
    assert {found.mistake, *found.alternatives} == {"sum_not_mean", "factor_of_two"}
    assert "cannot tell them apart" in found.message


def test_a_theta_alone_is_held_against_the_best_line(data):
    x, y, _ = data
    best, backwards = np.polyfit(x, y, 1)[::-1], np.polyfit(y, x, 1)[::-1]
    thetas = best.round(2), best[::-1], backwards, (y.mean(), best[1] * x.std()), best * 1.1
    named = [fitline.diagnose(x, y, theta=theta).mistake for theta in thetas]
    assert named == [None, "swapped_parameters", "swapped_columns", "scaled_theta", "unknown"]


def test_an_unknown_mistake_has_its_place_and_the_right_value(data):
    x, y, alpha = data
    path = descent(x, y, alpha)
    right = f"{path[7, 1]:.6g}"
    path[7:, 1] *= 1.01
    found = fitline.diagnose(x, y, path=path, learning_rate=alpha)
    assert found.mistake == "unknown"
    assert "step 7:" in found.message
    assert right in found.message


def test_an_exception_is_shown_as_the_students():
    def cost(X, y, theta):
        return np.sum(X @ theta - y) / (len(y) - len(X)).real.missing

    found = fitline.diagnose([1, 2, 3], [2, 3, 7], cost=cost)
    assert found.mistake == "not_callable"
    assert "it raised AttributeError" in found.message
    assert "return np.sum(X @ theta - y)" in found.message
    assert "return missing" in fitline.diagnose([1, 2, 3], [2, 3, 7], cost=lambda theta: None).message


@pytest.mark.parametrize(
    ("work", "words"),
    [
        ({}, "nothing to diagnose"),
        ({"theta": (1, 2, 3)}, "two numbers"),
        ({"theta": (1, 2), "steps": 5}, "both the learning rate"),
        ({"path": [1, 2, 3]}, "path must have"),
        ({"path": [(0, 0)]}, "only its start"),
        ({"cost": 32.07}, "function itself"),
    ],
)
def test_refusals(work, words):
    with pytest.raises(fitline.OptionError, match=words):
        fitline.diagnose([1, 2, 3], [2, 3, 7], **work)


@pytest.mark.parametrize("mistake", ["factor_of_two", "wrong_sign"])
def test_the_figure_has_both_paths(mistake):
    x, y = np.array([1.0, 2, 4]), np.array([2.0, 3, 9])
    path = descent(x, y, 0.05, mistake)
    figure = fitline.diagnose(x, y, path=path, learning_rate=0.05).plot("path")
    drawn = {line.get_gid(): line.get_xydata() for line in figure.axes[0].lines}
    assert drawn["right"] == pytest.approx(descent(x, y, 0.05))
    assert drawn["theirs"][:4] == pytest.approx(path[:4])


def test_the_command_marks_the_courses_exercise(command, shared):
    def marked(theta):
        ran = command(
            "diagnose", shared / "ex1data1.txt", "--theta", theta, "-a", 0.01, "--steps", 1500, "--json"
        )
        return ran.status, ran.json["mistake"]

    assert marked("-3.6303,1.1664") == marked("-3.63,1.17") == (0, None)
    assert marked("-3.6361,1.1670") == (1, "not_simultaneous")
    assert marked("-3.6303,1.1660") == (1, "unknown")


@pytest.mark.long
def test_the_command_reads_a_path(command, table, tmp_path):
    x, y = np.array([1.0, 2, 4]), np.array([2.0, 3, 9])
    file, path = table(x=x, y=y), descent(x, y, 0.05, "missing_x")
    command("descend", file, "-a", 0.05, "--steps", 30, "--history", "right.csv")
    assert command("diagnose", file, "--path", "right.csv", "--csv").status == 0
    np.savetxt(tmp_path / "wrong.txt", path)
    ran = command("diagnose", file, "--path", "wrong.txt", "-a", 0.05, "--plot", "paths.png")
    assert (ran.status, (tmp_path / "paths.png").exists()) == (1, True)
    assert "leaving out an x" in ran.words
