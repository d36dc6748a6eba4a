"""The page's steps and verdicts are the library's."""

import json
import re

import numpy as np
import pytest
from explorer.datasets import centred
from explorer.reader import number

from fitline.learn.bowl import Bowl
from fitline.learn.descent import learn
from fitline.learn.judge import fastest_rate

pytestmark = pytest.mark.slow

PAGE_STEPS = 10_000


def run_on(tab):
    return tab.evaluate(
        """() => ({
            path: JSON.stringify(explorer.run.path),
            outcome: explorer.run.outcome,
            needed: explorer.run.stepsNeeded,
        })"""
    )


@pytest.mark.parametrize(
    ("dataset", "scaled", "share_of_limit", "outcome"),
    [
        ("plain", True, 0.1, "converged"),
        ("plain", False, 0.9, "converged"),
        ("plain", True, 1.0, "diverged"),
        ("plain", False, 1.05, "diverged"),
        ("plain", True, 1e-5, "unfinished"),
        ("houses", False, 0.5, "unfinished"),
        ("dates", True, 0.8, "converged"),
        ("timestamps", False, 0.5, "unfinished"),
        ("flat", True, 0.2, "converged"),
        ("huge", True, 0.2, "converged"),
    ],
)
def test_path_and_verdict_are_the_librarys(explore, dataset, scaled, share_of_limit, outcome):
    c, start = centred(dataset), (1.5, -0.25)
    rate = share_of_limit * Bowl.of(c, scaled=scaled).max_learning_rate
    tab = explore(dataset, start=start, learning_rate=rate, scale=scaled)
    shown = run_on(tab)
    path = json.loads(shown["path"], parse_int=float)

    def library(steps):
        return learn(c, start, rate, steps, scaled=scaled)

    run = library(len(path) - 1 if outcome == "converged" else PAGE_STEPS)
    assert path == run.working_path.tolist()
    assert shown["outcome"] == run.outcome == outcome
    tab.keyboard.type("e")
    assert tab.inner_text("#headline").lower().startswith(outcome[:7])
    if outcome == "converged":
        assert library(run.steps - 1).outcome == "unfinished"
        assert f"{run.steps:,} steps" in tab.inner_text("#headline")
    if outcome == "unfinished":
        assert shown["needed"] == pytest.approx(run.steps_needed(), rel=1e-9)


def test_the_arithmetic_is_that_of_the_step_just_taken(explore):
    run = learn(centred("plain"), (0, 0), 0.01, 3, scaled=False)
    tab = explore("plain", learning_rate=0.01)
    tab.click("#forward", click_count=3)
    gradient = run.bowl.gradient(run.path[2])
    rows = {
        "old": run.path[2],
        "gradient": gradient,
        "rate": [0.01, 0.01],
        "change": 0.01 * gradient,
        "new": run.path[3],
    }
    for row, expected in rows.items():
        assert [number(tab.inner_text(f"#{row}-{j}")) for j in (0, 1)] == pytest.approx(expected, rel=1e-4)
    costs = re.fullmatch(r"J fell from (.+) to (.+)\.", tab.inner_text("#cost-change")).groups()
    assert list(map(number, costs)) == pytest.approx(run.costs[2:], rel=1e-4)


def test_a_scaled_run_gives_its_line_in_the_datas_units(explore):
    run = learn(centred("houses"), (0, 0), 0.5, 1, scaled=True)
    tab = explore("houses", learning_rate=0.5, scale=True)
    tab.click("#forward")
    terms = re.fullmatch(r"price = (.+) \+ (.+) × size", tab.inner_text("#equation")).groups()
    assert list(map(number, terms)) == pytest.approx(run.path[1], rel=1e-3)


@pytest.mark.parametrize("dataset", ["plain", "houses", "timestamps"])
def test_marked_rates_are_rounded_down_and_the_fastest_is_stable(explore, dataset):
    bowl = Bowl.of(centred(dataset))
    tab = explore(dataset)
    for mark, rate in (("limit", bowl.max_learning_rate), ("fastest", fastest_rate(bowl, np.zeros(2)))):
        assert 0.99 * rate < number(tab.inner_text(f"#{mark}-rate")) <= rate
    tab.click("#fastest")
    assert float(tab.input_value("#rate")) == number(tab.inner_text("#fastest-rate"))
    assert run_on(tab)["outcome"] != "diverged"


@pytest.mark.parametrize(("dataset", "scaled"), [("plain", True), ("negative", False), ("dates", False)])
def test_a_contour_joins_lines_of_equal_cost(explore, dataset, scaled):
    bowl = Bowl.of(centred(dataset), scaled=scaled)
    tab = explore(dataset, scale=scaled, learning_rate=bowl.max_learning_rate / 2)
    outline = tab.evaluate("explorer.frame.contour(3).map((point) => explorer.frame.fromUnit(point))")
    costs = bowl.cost(*np.transpose(outline))
    assert len(costs) > 50
    assert costs == pytest.approx(bowl.least_cost + 3**2 / 2)


def test_an_unfinished_run_says_what_it_needs(explore):
    needed = learn(centred("plain"), (0, 0), 1e-4, PAGE_STEPS, scaled=True).steps_needed()
    reason = explore("plain", learning_rate=1e-4, scale=True).inner_text("#reason")
    assert reason.startswith(f"It needs {needed:,} more. α is too small")
    assert "Try feature scaling" in explore("houses").inner_text("#reason")


def test_a_run_that_rounding_stalls_says_so(explore):
    assert learn(centred("far y"), (0, 0), 0.01, None, scaled=True).stalled
    assert "rounding" in explore("far y", learning_rate=0.01, scale=True).inner_text("#reason")
