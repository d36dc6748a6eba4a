"""What a reader can do, by pointer and by keyboard."""

import pytest
from explorer.datasets import centred
from explorer.reader import enter, step, theta
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def pictures(tab):
    return dict(tab.eval_on_selector_all("canvas", "all => all.map(c => [c.id, c.toDataURL()])"))


def redrawn(tab, before):
    return {name for name, picture in pictures(tab).items() if picture != before[name]}


def test_stepping_moves_every_view_and_reset_undoes_it(explore):
    tab = explore("plain", start=(1.0, 0.5))
    before = pictures(tab)
    tab.click("#forward", click_count=3)
    tab.click("#back")
    assert step(tab) == 2
    assert redrawn(tab, before) == {"data", "contours", "costs", "surface"}
    tab.click("#reset")
    assert (step(tab), theta(tab)) == (0, [1.0, 0.5])


def test_play_pause_and_play_to_the_end(explore):
    tab = explore("plain", learning_rate=1e-4, scale=True)
    tab.click("#play")
    expect(tab.locator("#step")).not_to_have_value("0", timeout=20_000)
    tab.click("#play")
    paused_at = step(tab)
    tab.wait_for_timeout(500)
    assert step(tab) == paused_at
    tab.click("#fastest")
    tab.click("#play")
    expect(tab.locator("#play")).to_have_text("Replay", timeout=20_000)
    assert tab.inner_text("#progress") == f"Step {paused_at + 1} of {paused_at + 1}"


def test_a_click_on_the_contours_starts_there(explore):
    best = centred("plain").best_line()
    tab = explore("plain")
    tab.click("#forward")
    before = pictures(tab)
    x, y = tab.evaluate("theta => views.contours.axes.place(theta)", [best.intercept - 5, best.slope + 1])
    tab.click("#contours", position={"x": x, "y": y})
    assert step(tab) == 0
    assert theta(tab) == pytest.approx([best.intercept - 5, best.slope + 1], abs=0.15)
    assert redrawn(tab, before) == {"data", "contours", "costs", "surface"}


def test_a_click_on_the_costs_goes_to_that_step(explore):
    tab = explore("plain", scale=True)
    x, y = tab.evaluate("views.costs.axes.place([7, views.costs.axes.y.range[1]])")
    tab.click("#costs", position={"x": x, "y": y + 20})
    assert step(tab) == 7


def test_scaling_rounds_the_valley_and_keeps_the_line(explore):
    tab = explore("houses")
    enter(tab, "#theta-0", "−20")
    enter(tab, "#theta-1", "0.25")
    assert "valley" in tab.inner_text("#shape")
    tab.click("#scaling")
    assert "round" in tab.inner_text("#shape")
    assert tab.inner_text("#equation") == "price = −20 + 0.25 × size"
    assert tab.inner_text("#headline").startswith("Will converge")
    tab.click("#scaling")
    assert theta(tab) == [-20, 0.25]


def test_every_notch_of_the_rate_slider_raises_the_rate_until_it_diverges(explore):
    tab = explore("houses")
    tab.locator("#rate-slider").fill("70")
    rates, diverges = [], []
    for _ in range(5):
        tab.press("#rate-slider", "ArrowRight")
        rates.append(float(tab.input_value("#rate")))
        diverges.append(tab.inner_text("#headline") == "Will diverge")
    assert rates == sorted(set(rates))
    assert diverges == [rate >= tab.evaluate("explorer.bowl.limit") for rate in rates]
    assert set(diverges) == {False, True}


def test_bad_numbers_are_refused_with_advice(explore):
    tab = explore("houses", learning_rate=0.25)
    bad = [("#rate", "0"), ("#rate", "-1"), ("#rate", "fast"), ("#theta-0", " "), ("#theta-1", "1e308")]
    for field, text in bad:
        enter(tab, field, text)
        assert tab.inner_text(f"{field}-advice").startswith("Type a number")
        assert [tab.input_value("#rate"), *theta(tab)] == ["0.25", 0, 0]
        assert tab.evaluate("[explorer.rate, ...explorer.theta]") == [0.25, 0, 0]
    enter(tab, "#rate", "1e-8")
    assert tab.inner_text("#rate-advice") == ""


def test_shortcut_keys(explore):
    tab = explore("plain", scale=True)
    keys = tab.keyboard
    keys.type("nnnb")
    assert step(tab) == 2
    keys.type("e")
    assert step(tab) == int(tab.get_attribute("#step", "max"))
    keys.type("r+")
    assert step(tab) == 0
    assert float(tab.input_value("#rate")) > 0.3
    keys.type("--")
    assert float(tab.input_value("#rate")) < 0.3
    keys.type("f")
    assert tab.input_value("#rate") == "1"
    keys.type("sz ")
    assert not tab.is_checked("#scaling")
    assert tab.get_attribute("#close-up", "aria-pressed") == "true"
    assert tab.inner_text("#play") == "Pause"


def test_tab_reaches_every_control_and_arrows_work_there(explore):
    tab = explore("plain", scale=True)
    reached = []
    while reached[-1:] != ["surface"] and len(reached) < 30:
        tab.keyboard.press("Tab")
        reached.append(tab.evaluate("document.activeElement.id"))
    controls = tab.locator("button, input, [tabindex]").filter(visible=True)
    assert reached == controls.evaluate_all("all => all.map(e => e.id)")
    before = pictures(tab)
    tab.keyboard.press("ArrowLeft")
    assert redrawn(tab, before) == {"surface"}
    tab.press("#contours", "ArrowUp")
    assert theta(tab)[0] == 0 < theta(tab)[1]
    tab.press("#theta-slider-0", "ArrowLeft")
    assert theta(tab)[0] < 0
