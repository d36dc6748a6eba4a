"""What the page says and draws, for awkward data, awkward names and narrow screens."""

import io
import re
from itertools import combinations, product

import numpy as np
import pytest
from explorer.datasets import DATASETS
from explorer.reader import labels, number, theta
from PIL import Image

from fitline.data.summary import Summary

pytestmark = pytest.mark.slow

LOOK = """() => ({
    text: [document.body.innerText, ...[...document.querySelectorAll("input")].map((i) => i.value)].join(" "),
    canvases: [...document.querySelectorAll("canvas")].filter((c) => c.offsetParent).map((canvas) => (
        { size: [canvas.width, canvas.height], labels: [...canvas.labels.values()] }
    )),
    spilling: [...document.querySelectorAll("html, .card, td, th, #progress")]
        .filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => part.id || part.className),
})"""


def assert_legible(tab):
    seen = tab.evaluate(LOOK)
    assert seen["spilling"] == []
    words = [label["text"] for canvas in seen["canvases"] for label in canvas["labels"]]
    assert not re.search("NaN|Infinity|∞|undefined|null", " ".join([seen["text"], *words]))
    for canvas in seen["canvases"]:
        width, height = canvas["size"]
        for label in canvas["labels"]:
            left, top, right, bottom = label["box"]
            assert left >= 0 and top >= 0 and right <= width and bottom <= height, label
        for one, other in combinations(canvas["labels"], 2):
            a, b = one["box"], other["box"]
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1], (one, other)


AWKWARD = ["dates", "hours", "timestamps", "nanoseconds", "flat", "zero", "two rows", "far y", "huge", "tiny"]


@pytest.mark.parametrize(
    ("dataset", "width"), [*product(AWKWARD, [340]), *product(["houses", "tiny"], [1200])]
)
def test_awkward_data_stay_legible_scaled_unscaled_zoomed_and_diverging(explore, dataset, width):
    tab = explore(dataset, width=width, scale=True)
    assert_legible(tab)
    for keys in ("se", "z"):
        tab.keyboard.type(keys)
        assert_legible(tab)
    tab.locator("#rate-slider").fill("100")
    for keys in ("e", "pn"):
        tab.keyboard.type(keys)
        assert_legible(tab)


@pytest.mark.parametrize(("start", "rate"), [((1e300, -1e300), 0.5), ((0, 0), 1e308), ((0, 0), 5e-324)])
def test_absurd_openings_stay_legible(explore, start, rate):
    tab = explore("plain", start=start, learning_rate=rate)
    for key in "ezsp":
        tab.keyboard.type(key)
        assert_legible(tab)


@pytest.mark.parametrize(
    "names",
    [
        ("</script><b>x", "<!-- <script>"),
        ("$script ${facts} $$", "&amp; \"a\" 'b' \\n"),
        ("{{x}} %s $& `y`", "</title> 価格 🏠"),
    ],
)
def test_column_names_appear_literally(explore, names):
    x, y = names
    tab = explore("plain", names=names, scale=True)
    assert tab.title() == f"Gradient descent: {y} against {x}"
    assert tab.inner_text("h1") == f"Learning {y} from {x}"
    assert tab.inner_text("#equation") == f"{y} = 0 + 0 × {x}"
    assert x in tab.inner_text("#scaling-note")
    assert {x, y} <= set(labels(tab, "#data"))


def test_long_names_are_cut_short_only_on_the_axes(explore):
    name = "floor_area_" * 12
    tab = explore("plain", names=(name, name), width=340, scale=True)
    assert_legible(tab)
    assert name in tab.inner_text("h1")
    assert sum(label.endswith("…") for label in labels(tab, "#data")) == 2


def test_dates_show_as_dates(explore):
    tab = explore("dates", scale=True)
    assert {"2020", "2021", "2022"} <= {label[-4:] for label in labels(tab, "#data")}
    assert tab.inner_text("#equation").endswith("years since 2019-03-01")
    assert {"10:00", "12:00", "size (on 2024-03-01)"} <= set(labels(explore("hours", scale=True), "#data"))


def test_it_says_which_rows_are_drawn(explore):
    assert explore("plain", scale=True).inner_text("#rows") == "Every step uses all 40 rows."
    assert re.match(
        r"A sample of [\d,]+ is drawn.*all 20,000 rows", explore("many", scale=True).inner_text("#rows")
    )


def test_a_page_without_points_says_so(explore, monkeypatch):
    monkeypatch.setattr(Summary, "points", None)
    tab = explore("dates")
    assert "No points are drawn" in tab.inner_text("#rows")
    assert_legible(tab)


def test_a_run_out_of_sight_is_pointed_out(explore):
    tab = explore("plain", learning_rate=3.0, scale=True)
    tab.keyboard.type("e")
    assert "The run has left the chart" in labels(tab, "#contours")
    assert "The run has left the bowl" in labels(tab, "#surface")
    assert any("The line is" in label for label in labels(tab, "#data"))


def test_time_is_counted_in_a_unit_that_suits_it(explore):
    tab = explore("ten minutes")
    tab.keyboard.type("fe")
    assert tab.inner_text("#equation") == "price = 20 + 0.2 × seconds since 2024-03-01 14:20"
    assert tab.inner_text("#scaling-note").endswith(" seconds")


def test_years_have_no_comma_and_their_equation_gives_the_line(explore):
    tab = explore("years", scale=True)
    tab.keyboard.type("fe")
    assert {"1990", "2000"} <= set(labels(tab, "#data"))
    terms = re.fullmatch(r"price = (.+) \+ (.+) × size", tab.inner_text("#equation")).groups()
    line = np.polyfit(*DATASETS["years"], 1)
    assert number(terms[0]) + 2000 * number(terms[1]) == pytest.approx(np.polyval(line, 2000), abs=0.02)


def test_an_exact_zero_shows_as_zero(explore):
    tab = explore("proportional", start=(0, 0.7), scale=True)
    assert tab.inner_text("#equation") == "price = 0 + 0.7 × size"
    tab.keyboard.type("fn")
    assert tab.inner_text("#equation") == "price = 0 + 3 × size"
    assert tab.inner_text("#cost-now") == "J = 0"


def test_a_cost_well_above_the_minimum_is_drawn_above_it(explore):
    tab = explore("houses with a base price")
    last, least = tab.evaluate("[explorer.bowl.error(explorer.run.path.at(-1)), explorer.bowl.leastError]")
    assert 1.5 < (last / least) ** 2 < 3
    tab.keyboard.type("e")
    ball, floor = tab.evaluate(
        """() => {
            const { sheet } = views.costs;
            const seen = {};
            sheet.key = null;
            sheet.ball = (point) => (seen.ball = point[1]);
            sheet.stroke = (lines, _, look) => look?.dash && (seen.floor = lines[0][0][1]);
            show();
            return [seen.ball, seen.floor];
        }"""
    )
    assert floor - ball > 8


def test_the_one_wild_row_is_drawn(explore):
    tab = explore("one wild row")
    assert [31_337, 900] in tab.evaluate("views.data.points")
    assert "A sample of 3,000" in tab.inner_text("#rows")


def test_text_grows_on_a_projector_and_the_page_still_fits(explore):
    tab = explore("plain", width=1920, height=1080)
    assert_legible(tab)
    sizes = "all => all.map((part) => parseFloat(getComputedStyle(part).fontSize))"
    assert min(tab.eval_on_selector_all("main *", sizes)) >= 16
    tick = "views.data.sheet.pen.getTransform().a * parseFloat(views.data.sheet.colour('tick-font'))"
    assert tab.evaluate(tick) >= 16
    assert tab.evaluate("document.documentElement.scrollHeight") <= 1080
    x, y = tab.evaluate("views.contours.axes.place([3, 1]).map((at) => at * views.contours.sheet.zoom)")
    tab.click("#contours", position={"x": x, "y": y})
    assert theta(tab) == pytest.approx([3, 1], abs=0.15)


def test_sliders_and_switches_show_in_forced_colours(explore):
    tab = explore("plain")
    tab.emulate_media(forced_colors="active")
    try:
        for control in ("#step", "#rate-slider", "#theta-slider-0", "#scaling"):
            pixels = np.asarray(Image.open(io.BytesIO(tab.locator(control).screenshot())).convert("L"))
            assert (pixels < 230).any(0).mean() > 0.8, control
    finally:
        tab.emulate_media(forced_colors="none")
