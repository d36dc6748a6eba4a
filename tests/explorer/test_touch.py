"""On a phone, with a finger."""

import pytest
from explorer.reader import theta

pytestmark = pytest.mark.slow

DEVICE = {"has_touch": True, "is_mobile": True}
PHONE = {"width": 390, "height": 664}
STATE = "[explorer.rate, explorer.theta, ...[...document.querySelectorAll('input')].map((i) => i.value)]"


def swipe(tab, control, across, down):
    """From three quarters of the way along the control. Says how far the page scrolled."""
    tab.eval_on_selector(control, "control => control.scrollIntoView({ block: 'center' })")
    box, top = tab.locator(control).bounding_box(), tab.evaluate("scrollY")
    x, y = box["x"] + 0.75 * box["width"], box["y"] + box["height"] / 2
    screen = tab.context.new_cdp_session(tab)
    moves = [("touchMove", share / 8) for share in range(1, 9) if across or down]
    for kind, share in [("touchStart", 0), *moves]:
        finger = {"x": x + share * across, "y": y + share * down}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    tab.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return tab.evaluate("scrollY") - top


@pytest.mark.parametrize("control", ["#theta-slider-0", "#rate-slider", "#step", "#contours"])
def test_a_scroll_that_starts_on_a_control_changes_nothing(explore, control):
    tab = explore("plain", learning_rate=0.001, **PHONE)
    before = tab.evaluate(STATE)
    assert swipe(tab, control, 6, -120) > 0
    assert tab.evaluate(STATE) == before


@pytest.mark.parametrize(("across", "side"), [(0, 1), (-90, -1)])
def test_a_tap_or_a_slide_moves_a_slider(explore, across, side):
    tab = explore("plain", **PHONE)
    swipe(tab, "#theta-slider-0", across, 0)
    assert side * theta(tab)[0] > 2


def test_a_finger_edits_points_only_when_asked_to(explore):
    tab = explore("two rows", **PHONE)
    swipe(tab, "#data", 0, 0)
    assert tab.inner_text("#rows") == "Every step uses all 2 rows."
    tab.tap("#edit-points")
    swipe(tab, "#data", 0, 0)
    x, y = tab.evaluate("views.data.points[2]")
    assert swipe(tab, "#data", 0, -50) == 0
    moved = tab.evaluate("views.data.points[2]")
    assert moved[0] == x and moved[1] > y


def test_the_sliders_are_on_screen_with_the_line(explore):
    tab = explore("plain", **PHONE)
    slider, playback = (tab.locator(part).bounding_box() for part in ("#theta-slider-1", ".transport"))
    assert 0 < tab.locator("#data").bounding_box()["y"] < slider["y"] < playback["y"] - slider["height"]
