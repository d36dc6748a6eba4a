"""What a student tries, against the course's own loop over the rows."""

import re

import numpy as np
import pytest
from explorer.datasets import DATASETS
from explorer.reader import enter, labels, number, step, theta

pytestmark = pytest.mark.slow

X, Y = DATASETS["plain"]


def after(rates, *, slope_only=False):
    theta0 = theta1 = 0.0
    for rate in rates:
        errors = theta0 + theta1 * X - Y
        theta0, theta1 = (
            0 if slope_only else theta0 - rate * errors.mean(),
            theta1 - rate * np.mean(errors * X),
        )
    return pytest.approx([theta0, theta1], rel=1e-5)


def test_it_opens_on_the_data_as_given(explore):
    tab = explore("plain")
    enter(tab, "#rate", "0.01")
    tab.click("#forward")
    assert theta(tab) == after([0.01])


def test_a_typed_rate_survives_scaling_and_any_other_change_is_announced(explore):
    tab = explore("plain")
    opening = tab.input_value("#rate")
    tab.click("#scaling")
    assert tab.input_value("#rate") != opening
    assert f"changed from {opening}" in tab.inner_text("#rate-note")
    enter(tab, "#rate", "0.01")
    for switch in ("#scaling", "#slope-only", "#scaling"):
        tab.click(switch)
        assert (tab.input_value("#rate"), tab.inner_text("#rate-note")) == ("0.01", "")


@pytest.mark.parametrize(
    ("rate", "headlines"),
    [
        (0.02, ["Will converge", "Will converge", "Converged in"]),
        (1e-5, ["Will not arrive", "Will not arrive", "Unfinished"]),
        (0.1, ["Will diverge", "Diverging", "Diverged"]),
    ],
)
def test_the_verdict_tells_a_forecast_from_an_arrival(explore, rate, headlines):
    tab = explore("plain", learning_rate=rate)
    for key, headline in zip("rne", headlines, strict=True):
        tab.keyboard.type(key)
        assert tab.inner_text("#headline").startswith(headline)


def test_editing_one_parameter_of_a_diverging_run_leaves_the_other(explore):
    tab = explore("plain", learning_rate=0.1)
    tab.click("#forward", click_count=3)
    slope = theta(tab)[1]
    assert theta(tab) == after([0.1] * 3)
    enter(tab, "#theta-0", "2")
    assert theta(tab) == [2, slope]
    tab.click("#forward", click_count=2)
    intercept = theta(tab)[0]
    tab.press("#theta-slider-1", "ArrowLeft")
    assert theta(tab)[0] == intercept != 2


def test_start_over_restores_the_page_as_it_opened(explore):
    tab = explore("plain", learning_rate=0.01, start=(1, 0.5))

    def seen():
        values = tab.eval_on_selector_all("input", "all => all.map((i) => [i.value, i.checked])")
        return tab.inner_text("main"), values, labels(tab, "#contours")

    opening = seen()
    tab.keyboard.type("nzs+np")
    enter(tab, "#theta-1", "7")
    assert seen() != opening
    tab.click("#start-over")
    assert seen() == opening


def test_a_new_rate_leaves_the_steps_already_taken(explore):
    tab = explore("plain", learning_rate=0.01)
    tab.click("#forward", click_count=3)
    enter(tab, "#rate", "0.001")
    assert (step(tab), theta(tab), tab.inner_text("#rate-0")) == (3, after([0.01] * 3), "0.01")
    tab.click("#forward")
    enter(tab, "#rate", "0.1")
    tab.click("#forward", click_count=2)
    assert theta(tab) == after([0.01] * 3 + [0.001] + [0.1] * 2)
    assert tab.inner_text("#headline") == "Diverging"
    assert tab.inner_text("#cost-change").startswith("J rose")
    tab.click("#reset")
    tab.click("#forward")
    assert theta(tab) == after([0.1])


def test_it_says_that_the_cost_grows_only_once_it_does(explore):
    tab = explore("plain", learning_rate=0.01)
    tab.locator("#step").fill("100")
    rate = 1.01 * 2 / np.linalg.eigvalsh([[1, X.mean()], [X.mean(), np.mean(X**2)]])[1]
    enter(tab, "#rate", str(rate))
    turn = int(number(re.search(r"J still falls until step (\S+),", tab.inner_text("#reason"))[1]))
    assert turn > 200
    for at, change, headline in [(101, "J fell", "Will diverge"), (turn + 400, "J rose", "Diverging")]:
        tab.locator("#step").fill(str(at))
        assert tab.inner_text("#cost-change").startswith(change)
        assert tab.inner_text("#headline") == headline
        assert ("keeps growing" in tab.inner_text("#reason")) == (change == "J rose")


def test_back_the_slider_and_replay_keep_a_run_of_two_rates(explore):
    tab = explore("plain", learning_rate=0.01)
    tab.click("#forward", click_count=3)
    enter(tab, "#rate", "0.1")
    tab.click("#back")
    assert tab.inner_text("#rate-note") == "Now 0.01; this α from step 3."
    tab.click("#forward", click_count=2)
    both = after([0.01] * 3 + [0.1])
    assert theta(tab) == both
    for at in "04":
        tab.locator("#step").fill(at)
    assert theta(tab) == both
    tab.keyboard.type("e")
    tab.get_by_role("button", name="Replay").click()
    tab.locator("#step").fill("4")
    assert theta(tab) == both


def test_the_run_waits_while_a_rate_is_typed(explore):
    tab = explore("plain", learning_rate=0.01)
    tab.click("#forward", click_count=3)
    tab.click("#play")
    tab.click("#rate")
    assert tab.inner_text("#play") == "Play"
    taken = step(tab)
    enter(tab, "#rate", "0.02")
    tab.click("#forward")
    assert theta(tab) == after([0.01] * taken + [0.02])


def test_a_run_goes_on_past_ten_thousand_steps(explore):
    tab = explore("plain", learning_rate=1e-4)
    tab.keyboard.type("e")
    assert tab.inner_text("#play") == "Go on"
    tab.click("#play")
    tab.keyboard.type("e")
    assert (step(tab), theta(tab)) == (20_000, after([1e-4] * 20_000))
    enter(tab, "#rate", "2e-4")
    assert "α is too small" in tab.inner_text("#reason")
    tab.click("#forward")
    tab.keyboard.type("en")
    assert (step(tab), theta(tab)) == (30_001, after([1e-4] * 20_000 + [2e-4] * 10_001))


def test_a_good_rate_chosen_late_does_not_blame_the_valley(explore):
    tab = explore("plain", learning_rate=1e-5)
    tab.locator("#step").fill("9990")
    tab.click("#fastest")
    assert "valley" not in tab.inner_text("#reason") and "Go on" in tab.inner_text("#reason")
    tab.keyboard.type("ene")
    assert tab.inner_text("#headline").startswith("Converged")


def test_a_new_rate_after_the_end_begins_a_new_run(explore):
    tab = explore("plain", learning_rate=0.02)
    tab.keyboard.type("e")
    enter(tab, "#rate", "0.1")
    assert (step(tab), theta(tab), tab.inner_text("#headline")) == (0, [0, 0], "Will diverge")


@pytest.mark.parametrize("clicked", ["#forward", "#reset", "#scaling", "[for=scaling]", "#fastest", "#rate"])
def test_space_plays_after_a_click(explore, clicked):
    tab = explore("plain", learning_rate=1e-4)
    tab.click(clicked, force=True)
    scaled = tab.is_checked("#scaling")
    tab.keyboard.press("Space")
    assert (tab.inner_text("#play"), tab.is_checked("#scaling")) == ("Pause", scaled)


def test_space_presses_a_button_that_tab_has_reached(explore):
    tab = explore("plain")
    tab.click("#forward", click_count=2)
    tab.keyboard.press("Tab")
    tab.keyboard.press("Space")
    assert (step(tab), tab.inner_text("#play")) == (1, "Play")


@pytest.mark.parametrize("width", [800, 1200])
def test_one_parameter_shows_the_line_beside_its_parabola(explore, width):
    tab = explore("plain", learning_rate=0.01, width=width)
    assert not tab.is_visible("#parabola")
    tab.click("#slope-only")
    line, parabola = (tab.locator(view).bounding_box() for view in ("#data", "#parabola"))
    assert line["x"] + line["width"] < parabola["x"]
    assert line["y"] == pytest.approx(parabola["y"], abs=20)
    assert not tab.is_visible("#contours")
    tab.click("#forward", click_count=2)
    assert theta(tab) == after([0.01] * 2, slope_only=True)
    x, y = tab.evaluate("views.parabola.axes.place([1, 0])")
    tab.click("#parabola", position={"x": x, "y": y})
    slope = theta(tab)[1]
    assert slope == pytest.approx(1, abs=0.03)
    assert number(tab.inner_text("#cost-now")[4:]) == pytest.approx(np.mean((slope * X - Y) ** 2) / 2, 1e-4)
    tab.keyboard.type("e")
    assert theta(tab) == pytest.approx([0, X @ Y / (X @ X)], rel=1e-5)
