import math
import re

import numpy as np
import pytest
from support import close, exact_fit, textbook_path

import fitline

X, Y = [10, 20, 30], [25, 45, 65]


def limit(x):
    return 2 / np.linalg.eigvalsh([[1, np.mean(x)], [np.mean(x), np.mean(np.square(x))]])[1]


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("seed", range(12))
def test_each_step_is_the_textbooks(seed):
    g = np.random.default_rng(seed)
    x = g.normal(g.choice([0, 5, 2000]), g.choice([0.1, 1, 500]), 40)
    y = g.normal() * 10 + g.normal() * x + g.normal(size=40)
    rate, start = limit(x) * g.uniform(0.01, 0.99), tuple(g.normal(size=2).tolist())
    expected = textbook_path(x.tolist(), y.tolist(), rate, 300, start)
    run = fitline.descend(x, y, learning_rate=rate, steps=300, start=start)
    assert (np.abs(run.path - expected) <= 1e-11 * np.abs(expected).max(axis=0)).all()
    assert run.costs == close([fitline.squared_error(theta, x, y) for theta in expected], 9)
    assert run.max_learning_rate == close(limit(x), 12)


def test_scaled_steps_are_the_textbooks_on_standardised_x():
    x, y = np.array([1000.0, 1500, 2100, 2500]), [200, 320, 400, 510]
    scaled = textbook_path((x - x.mean()) / x.std(), y, 0.1, 20)
    run = fitline.descend(x, y, learning_rate=0.1, steps=20, scale=True)
    slopes = scaled[:, 1] / x.std()
    assert run.path == pytest.approx(np.column_stack([scaled[:, 0] - slopes * x.mean(), slopes]), abs=1e-11)
    assert f"θ0 = {scaled[-1, 0]:.7g} and θ1 = {scaled[-1, 1]:.7g}" in run.report()


@pytest.mark.parametrize("seed", range(30))
def test_defaults_converge_at_any_scale(seed):
    g = np.random.default_rng(seed)
    ordinary = seed < 10
    x_unit, y_unit = (1, 1) if ordinary else 10.0 ** g.integers(-140, 140, 2)
    z = g.normal(size=30)
    x = (z + g.choice([0, 3, 100] if ordinary else [0, 1e6, 1e12])) * x_unit
    y = (2 * z + g.normal(size=30) + g.choice([1, 50] if ordinary else [0, 1e6, 1e12])) * y_unit
    run, exact = fitline.descend(x, y), exact_fit(x, y)
    assert run.outcome == "converged"
    assert run.steps < 200
    assert [run.slope, run.intercept] == close([float(exact.slope), float(exact.intercept)], 10)


@pytest.mark.parametrize(
    ("x", "y", "slope", "intercept"),
    [
        ([1000, 1500, 2000, 2500], [200, 300, 400, 500], 0.2, 0),
        ([1, 2, 4], [0.1, 0.1, 0.1], 0, 0.1),
        ([1, 2, 4], [0, 0, 0], 0, 0),
        ([1e160, 2e160, 3e160], [1e160, 2e160, 3e160], 1, 0),
        ([1e-160, 2e-160, 3e-160], [1e-160, 2e-160, 3e-160], 1, 0),
    ],
)
def test_defaults_on_exact_lines(x, y, slope, intercept):
    run = fitline.descend(x, y)
    assert run.outcome == "converged"
    assert run.slope == pytest.approx(slope, abs=1e-14)
    assert abs(run.intercept - intercept) <= 1e-14 * max(y)
    assert "nan" not in run.report().lower()


@pytest.mark.parametrize("steps", [None, 1, 100_000])
@pytest.mark.parametrize("rate", [0.0043, 0.01, 1e300])
def test_too_large_a_rate_diverges_and_says_the_limit(rate, steps):
    run = fitline.descend(X, Y, learning_rate=rate, steps=steps)
    assert (run.outcome, run.slope, run.intercept, run.cost) == ("diverged", None, None, None)
    assert np.isfinite(run.path).all()
    assert np.isfinite(run.costs).all()
    report = " ".join(run.report().split())
    assert "below 0.00427785" in report
    assert "1/m in place of 1/(2m)" in report
    assert "both rates halve: the limit is 0.00213892" in report
    for use in (lambda: run.line, lambda: run.predict(1), lambda: run.save("never.json")):
        with pytest.raises(fitline.DivergedError, match=r"0\.00427785"):
            use()


def test_a_wild_first_step_is_still_shown():
    assert fitline.descend(X, Y, learning_rate=1e6).path == close(textbook_path(X, Y, 1e6, 1), 14)


@pytest.mark.long
def test_too_small_a_rate_says_what_is_left():
    run = fitline.descend(X, Y, learning_rate=0.001, steps=1000)
    assert run.outcome == "unfinished"
    assert [run.intercept, run.slope] == pytest.approx([0.747, 2.182], abs=5e-4)
    assert run.best == (5, 2, 0)
    assert run.distance == close(math.sqrt(np.mean((run.line(X) - Y) ** 2)), 10)
    assert f"needs {run.steps_needed:,} more steps" in run.report()
    assert "Scaling x helps" in run.report()
    enough = 1000 + run.steps_needed
    outcomes = [fitline.descend(X, Y, learning_rate=0.001, steps=n).outcome for n in (enough - 1, enough)]
    assert outcomes == ["unfinished", "converged"]


def test_a_stalled_run_is_not_converged():
    run = fitline.descend(1.7e9 + np.arange(4), [1, 3, 5, 7], learning_rate=1e-19)
    assert run.outcome == "unfinished"
    assert "stalled" in run.report()


def test_a_start_at_the_minimum_has_converged_at_any_rate():
    assert fitline.descend(X, Y, learning_rate=1, start=(5, 2), steps=50).outcome == "converged"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("share", [0.01, 1.5])
def test_the_advised_rate_converges_with_room_to_spare(seed, share):
    x, y, start = towns(seed)
    report = fitline.descend(x, y, learning_rate=share * limit(x), steps=5, start=start).report()
    advised = float(re.search(r"a comfortable one is (\S+)\.", " ".join(report.split()))[1])
    assert limit(x) / 4 < advised <= limit(x) / 2
    for rate in (advised, 1.9 * advised):
        assert fitline.descend(x, y, learning_rate=rate, start=start).outcome == "converged"
    strides = np.diff(fitline.descend(x, y, learning_rate=advised, start=start, steps=30).path, axis=0)
    assert ((strides[1:] * strides[:-1]).sum(axis=1) > 0).all()  # no step turns back


def test_through_the_origin_has_one_parameter():
    x, y = np.array([1.0, 2, 3]), np.array([11.0, 10, 12])
    slopes = [0.0]
    for _ in range(5):
        slopes.append(slopes[-1] - 0.1 * np.mean((slopes[-1] * x - y) * x))
    run = fitline.descend(x, y, through=(0, 0), learning_rate=0.1, steps=5)
    assert run.path[:, 1] == close(slopes, 14)
    assert not run.path[:, 0].any()
    assert run.max_learning_rate == close(2 / np.mean(x**2), 14)
    assert fitline.descend(x, y, through=(1, 9), start=3).line(1) == close(9, 14)


def test_random_starts_repeat_with_a_seed_and_all_reach_one_minimum():
    first, again = (fitline.descend(X, Y, start=["random"] * 4, seed=3) for _ in range(2))
    assert first.to_dict() == again.to_dict()
    assert len({tuple(run.start) for run in first}) == 4
    assert all([run.intercept, run.slope] == close([5, 2], 12) for run in first)


def test_several_rates_give_a_row_each():
    runs = fitline.descend(X, Y, learning_rate=[0.01, 0.5, 2.5], scale=True, steps=60)
    assert runs.to_frame()["outcome"].to_list() == ["unfinished", "converged", "diverged"]
    assert runs.predict(40).to_frame()["run"].to_list() == [1, 2]
    assert runs.history()["run"].unique().to_list() == [1, 2, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learning_rate": 0}, "above 0"),
        ({"learning_rate": math.nan}, "finite"),
        ({"learning_rate": []}, "empty"),
        ({"steps": -1}, "whole number"),
        ({"steps": 1.5}, "whole number"),
        ({"steps": 10**12}, "10,000,000"),
        ({"start": (1, 2, 3)}, "two numbers"),
        ({"start": "randm"}, "random"),
        ({"start": (1e308, 1e308)}, "too far"),
        ({"seed": 1}, "random start"),
        ({"scale": False}, "needs a learning_rate"),
        ({"through": (0, 0), "start": (1, 1)}, "misses the fixed point"),
        ({"where": "x>1"}, "data="),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(fitline.OptionError, match=message):
        fitline.descend(X, Y, **options)


def towns(seed):
    g = np.random.default_rng(seed)
    x = g.uniform(0, 3) + g.exponential(g.uniform(0.5, 2), 30)
    return x, 1.2 * x - 4 + g.normal(size=30), tuple(g.normal(0, 5, 2).tolist())


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.long
def test_every_promised_count_is_what_a_new_run_takes(seed):
    x, y, start = towns(seed)
    own = 0.1 * limit(x)
    report = " ".join(fitline.descend(x, y, learning_rate=own, steps=10, start=start).report().split())
    advised, count = re.search(r"Run again at learning rate (\S+), it needs (\S+) steps", report).groups()
    promises = {
        float(advised): count,
        own: re.search(r"(\S+) in all", report)[1],
        None: re.search(r"scaled x at learning rate 0.5, it needs (\S+) steps", report)[1],
    }
    for rate, count in promises.items():
        steps = int(count.replace(",", ""))
        runs = [fitline.descend(x, y, learning_rate=rate, start=start, steps=n) for n in (steps - 1, steps)]
        assert [run.outcome for run in runs] == ["unfinished", "converged"]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.long
def test_no_rate_beats_the_fastest(seed):
    x, y, start = towns(seed)
    fastest = fitline.descend(x, y, learning_rate=1e-4, steps=0, start=start).fastest_learning_rate
    rates = np.append(fastest, limit(x) * (1 - np.geomspace(1e-5, 0.9, 400)))
    design = np.column_stack([np.ones(30), x])
    thetas, best = np.tile(start, (len(rates), 1)), design @ np.polyfit(x, y, 1)[::-1]
    while not (arrived := np.mean((thetas @ design.T - best) ** 2, axis=1) <= 1e-12 * y.var()).any():
        thetas -= rates[:, None] * (thetas @ design.T - y) @ design / 30
    assert arrived[0]


def test_a_run_that_took_its_steps_leads_with_how_near_it_is():
    x, y, _ = towns(0)
    run = fitline.descend(x, y, learning_rate=0.01, steps=1500)
    excess = fitline.squared_error(run.theta, x, y) / fitline.squared_error(np.polyfit(x, y, 1)[::-1], x, y)
    assert run.outcome == "unfinished"
    assert run.report().splitlines()[1].startswith("Took 1,500 steps")
    assert f"Its cost is {100 * (excess - 1):.2g}% above the least" in run.report()


@pytest.mark.parametrize("verb", [fitline.descend, fitline.cost, fitline.fit])
def test_a_column_of_ones_is_named(verb):
    with pytest.raises(fitline.DataError, match=r"column of ones: np.asarray\(X\)\[:, 1\]"):
        verb(np.column_stack([np.ones(3), X]), Y)
