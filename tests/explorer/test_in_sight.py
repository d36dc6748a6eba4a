"""What must be seen without scrolling: on a laptop, on a phone and in a notebook."""

import pytest
from explorer.datasets import DATASETS
from explorer.reader import number

import fitline

pytestmark = pytest.mark.slow

X, Y = DATASETS["plain"]
UNCOVERED = """(part) => {
    const { left, right, top, bottom } = part.getBoundingClientRect();
    const x = (left + right) / 2;
    return [top + 2, bottom - 2].every((y) => part.contains(document.elementFromPoint(x, y)));
}"""


@pytest.mark.parametrize("control", ["#theta-slider-0", "#theta-slider-1", "#contours"])
@pytest.mark.parametrize(("width", "height"), [(1280, 800), (390, 664)])
def test_the_cost_is_on_screen_while_theta_is_moved(explore, width, height, control):
    tab = explore("plain", width=width, height=height)
    tab.press(control, "ArrowRight")
    theta0, theta1 = tab.evaluate("explorer.theta")
    seen = [cost.inner_text() for cost in tab.locator(".cost").all() if cost.evaluate(UNCOVERED)]
    assert (theta0, theta1) != (0, 0)
    assert number(seen[0][4:]) == pytest.approx(((theta0 + theta1 * X - Y) ** 2).mean() / 2, rel=1e-4)


def test_the_whole_page_fits_a_laptop(explore):
    assert explore("plain", width=1280, height=800).evaluate("document.documentElement.scrollHeight") <= 800


@pytest.fixture
def notebook(browser):
    tab = browser.new_page()
    tab.set_content(fitline.explore(X, Y)._repr_html_())
    yield tab
    tab.close()


@pytest.mark.parametrize("width", [760, 860, 1100, 1250])
def test_a_notebooks_frame_shows_the_arithmetic(notebook, width):
    notebook.set_viewport_size({"width": width, "height": 900})
    frame = notebook.frame_locator("iframe")
    for part in ("#data", "#theta-1", "#arithmetic-title", "#cost-change", "#forward"):
        assert frame.locator(part).evaluate(UNCOVERED), part


def test_a_notebooks_frame_takes_pasted_data(notebook):
    frame = notebook.frame_locator("iframe")
    frame.locator("#bring").click()
    frame.locator("#entry-text").fill("a,b\n1,2\n3,5")
    for key in ("ControlOrMeta+A", "ControlOrMeta+X", "Escape", "ControlOrMeta+V"):
        notebook.keyboard.press(key)
    assert frame.locator("h1").inner_text() == "Learning b from a"


def test_a_notebook_that_takes_the_frame_out_says_what_to_do(notebook):
    assert notebook.inner_text("body").strip() == ""
    notebook.evaluate("document.querySelector('iframe').remove()")
    assert "trust the notebook" in notebook.inner_text("body")
