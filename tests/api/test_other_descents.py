"""Stochastic and mini-batch descent, and the absolute and Huber costs."""

import math
import re

import numpy as np
import pytest
from figures.drawn import clashes, key, panel, parts, places
from numpy.testing import assert_allclose
from support import close

import fitline

G = np.random.default_rng(5)
X = G.uniform(1, 9, 41)
Y = 3 + 2 * X + G.standard_t(3, 41)
DELTA = 1.345 * fitline.fit(X, Y, cost="huber").residual_sd
CHARGES = {
    "squared": lambda e: e * e / 2,
    "absolute": lambda e: abs(e) / 2,
    "huber": lambda e: e * e / 2 if abs(e) <= DELTA else DELTA * (abs(e) - DELTA / 2),
}
PULLS = {
    "squared": lambda e: e,
    "absolute": lambda e: math.copysign(0.5, e),
    "huber": lambda e: max(-DELTA, min(DELTA, e)),
}


def by_hand(cost, theta0, theta1):
    return np.mean([CHARGES[cost](theta0 + theta1 * x - y) for x, y in zip(X, Y, strict=True)])


@pytest.mark.parametrize("cost", CHARGES)
@pytest.mark.parametrize("size", [1, 8, 41])
@pytest.mark.parametrize("scale", [False, True])
def test_each_step_is_a_plain_loops(cost, size, scale):
    generator = np.random.default_rng(7)
    deck = [row for _ in range(60) for row in generator.permutation(41)]
    shift, unit = (X.mean(), X.std()) if scale else (0, 1)
    z, path = (X - shift) / unit, [(0.0, 0.0)]
    for step in range(60):
        (b, w), rows = path[-1], deck[step * size : (step + 1) * size]
        pulls = np.array([PULLS[cost](b + w * z[row] - Y[row]) for row in rows])
        path.append((b - 0.01 * pulls.mean(), w - 0.01 * (pulls * z[rows]).mean()))
    path = [(b - w * shift / unit, w / unit) for b, w in path]
    run = fitline.descend(X, Y, learning_rate=0.01, steps=60, scale=scale, batch_size=size, seed=7, cost=cost)
    assert_allclose(run.path, path, atol=1e-12)
    assert_allclose(run.theta, path[-1], atol=1e-12)
    assert_allclose(run.costs, [by_hand(cost, *theta) for theta in path])


@pytest.mark.long
def test_a_list_of_sizes_is_compared_with_the_batch_run():
    runs = fitline.descend(X, Y, batch_size=[1, 10])
    assert [(run.batch_size, run.outcome) for run in runs] == [
        (None, "converged"),
        (1, "hovering"),
        (10, "hovering"),
    ]
    assert runs.to_dict() == fitline.descend(X, Y, batch_size=[1, 10], seed=0).to_dict()
    assert runs.history()["batch_size"].unique(maintain_order=True).to_list() == [41, 1, 10]
    figure = runs.plot()
    assert len(parts(panel(figure, "path"), "path")) == 3
    assert "10 rows a step: hovering" in key(figure)[2]
    assert clashes(figure) == []


def test_it_says_how_near_it_hovers_and_its_advice_holds():
    run = fitline.descend(X, Y, batch_size=1)
    gaps = (run.path[1000:] - np.polyfit(X, Y, 1)[::-1]) @ [np.ones(41), X]
    assert run.hover == close(np.sqrt(np.mean(gaps**2)), 10)
    assert f"hovers about {run.hover:.3g} from the best line" in run.report()
    for size, rate in [(4, run.learning_rate), (1, run.learning_rate / 4)]:
        assert fitline.descend(X, Y, batch_size=size, learning_rate=rate, scale=True).hover < run.hover / 1.5


def test_jitter_far_from_the_minimum_is_not_hovering():
    assert fitline.descend(300 * X, Y, batch_size=1, learning_rate=2e-8).outcome == "unfinished"


def test_on_an_exact_line_stochastic_descent_settles():
    assert fitline.descend(X, 3 + 2 * X, batch_size=1).outcome == "converged"


def test_spikes_are_reported_wherever_the_run_stops():
    x, y = np.append(X, 40), np.append(Y, 60)
    run = fitline.descend(x, y, batch_size=1, learning_rate=0.02, steps=200)
    costs = [np.mean((b + w * x - y) ** 2) / 2 for b, w in run.history().select("theta0", "theta1").rows()]
    report = " ".join(run.report().split())
    assert f"at step {np.argmax(costs):,}, its greatest" in report
    assert "hovers" not in report
    safe = float(re.search(r"(\S+) is safe", report)[1])
    assert "leapt" not in fitline.descend(x, y, batch_size=1, learning_rate=safe, steps=2000).report()


def test_the_rate_advised_after_a_divergence_works():
    run = fitline.descend(X, Y, batch_size=1, learning_rate=0.2)
    assert (run.outcome, run.slope) == ("diverged", None)
    with pytest.raises(fitline.DivergedError, match="must be smaller"):
        _ = run.theta
    safe = float(re.search(r"(\S+) is safe", run.report())[1])
    assert fitline.descend(X, Y, batch_size=1, learning_rate=safe, steps=5000).outcome == "hovering"


@pytest.mark.parametrize("through", [None, (1, 5)])
@pytest.mark.parametrize("x", [X, 1.7e9 + X], ids=["plain", "timestamps"])
def test_the_other_costs_lead_to_the_lines_of_fit(x, through):
    through = through and (x.min(), through[1])
    smooth, cornered = (fitline.descend(x, Y, cost=c, through=through) for c in ("huber", "absolute"))
    best = fitline.fit(x, Y, cost="huber", through=through)
    assert (smooth.outcome, cornered.outcome) == ("converged", "hovering")
    assert [smooth.slope, smooth.cost] == close([best.slope, best.cost], 6)
    best = fitline.fit(x, Y, cost="absolute", through=through)
    assert cornered.best.cost == close(best.cost, 6)
    assert cornered.slope == pytest.approx(best.slope, rel=0.03)


def test_hubers_cost_at_too_large_a_rate_hovers_and_names_one_that_settles():
    run = fitline.descend(X, Y, cost="huber", learning_rate=4, scale=True, steps=300)
    assert run.outcome == "hovering"
    assert "below 2 it settles" in run.report()
    assert fitline.descend(X, Y, cost="huber", learning_rate=1.99, scale=True).outcome == "converged"


@pytest.mark.parametrize("cost", ["absolute", "huber"])
def test_the_cost_its_gradient_and_its_contours(cost):
    J = fitline.cost(X, Y, cost=cost)
    assert J(2, 2.1) == close(by_hand(cost, 2, 2.1), 12)
    assert J(2, np.array([0, 3])) == close([by_hand(cost, 2, 0), by_hand(cost, 2, 3)], 12)
    slopes = [(J(2 + a, 2.1 + b) - J(2 - a, 2.1 - b)) / 2e-6 for a, b in 1e-6 * np.eye(2)]
    assert J.gradient(2, 2.1) == close(slopes, 6)
    (ax,) = J.at((0, 0)).plot("contours").axes
    best = fitline.fit(X, Y, cost=cost)
    assert_allclose(places(ax, "minimum"), [[best.intercept, best.slope]])
    for ring in parts(ax, "contours")[0].get_paths():
        costs = [by_hand(cost, *theta) for theta in ring.vertices[::10]]
        assert_allclose(costs, costs[0], rtol=0.01)


def test_a_small_table_is_summed_row_by_row():
    lines = [line.split() for line in fitline.cost([1, 2, 3], [1, 2, 3]).at((0, 0.5)).report().splitlines()]
    assert ["3", "3", "1.5", "-1.5", "2.25"] in lines
    assert ["J", "=", "3.5", "/", "6", "=", "0.58333333"] in lines
    assert "J = 3 / 6 = 0.5" in fitline.cost([1, 2, 3], [1, 2, 3], cost="absolute").at((0, 0.5)).report()
    weighted = fitline.Moments.of([1, 2, 3], [1, 2, 3], weights=[1, 1, 5])
    assert "sum" not in fitline.cost(weighted).at((0, 0)).report() + fitline.cost(X, Y).at((0, 0)).report()


@pytest.mark.parametrize("cost", CHARGES)
def test_the_command_saves_such_a_run(cost, command, tmp_path):
    np.savetxt(table := tmp_path / "t.txt", np.column_stack([X, Y]))
    options = "--cost", cost, "--batch-size", 5, "--steps", 500, "--json"
    found = command("descend", table, *options, "--save", tmp_path / "m.json")
    assert (found.status, found.json["cost_function"], found.json["batch_size"]) == (0, cost, 5)
    loaded = fitline.load(tmp_path / "m.json")
    assert loaded.to_dict() | {"notes": []} == found.json | {"notes": []}
    assert loaded.theta.tolist() == [found.json["intercept"], found.json["slope"]]
    assert len(command("descend", table, *options, "--batch-size", 1).json["runs"]) == 3
    assert command("cost", table, "--cost", cost, "--json").json["cost"] == close(by_hand(cost, 0, 0), 12)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ((X, Y), {"batch_size": 0}, "above 0"),
        ((X, Y), {"batch_size": 1.5}, "whole number"),
        ((X, Y), {"batch_size": []}, "empty"),
        ((X, Y), {"batch_size": 1, "steps": 2_000_000}, "1,000,000 at most"),
        ((X, Y), {"cost": "cubic"}, "squared or huber or absolute"),
        ((X, 2 * X), {"cost": "huber"}, "no scatter"),
        ((fitline.Moments.of(X, Y),), {"batch_size": 1}, "rows themselves"),
        ((np.arange(1_000_001.0),) * 2, {"cost": "absolute"}, "up to 1,000,000 rows"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(fitline.FitlineError, match=message):
        fitline.descend(*data, **options)
