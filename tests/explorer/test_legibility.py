"""What the page says and draws, for awkward data, awkward names and narrow screens."""

import re
from itertools import combinations, product

import pytest

pytestmark = pytest.mark.slow

LOOK = """() => ({
    text: [document.body.innerText, ...[...document.querySelectorAll("input")].map((i) => i.value)].join(" "),
    canvases: [...document.querySelectorAll("canvas")].map((canvas) => (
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


def labels(tab, canvas):
    return tab.eval_on_selector(canvas, "canvas => [...canvas.labels.values()].map((label) => label.text)")


AWKWARD = ["dates", "hours", "timestamps", "nanoseconds", "flat", "zero", "two rows", "far y", "huge", "tiny"]


@pytest.mark.parametrize(
    ("dataset", "width"), [*product(AWKWARD, [340]), *product(["houses", "tiny"], [1200])]
)
def test_awkward_data_stay_legible_scaled_unscaled_zoomed_and_diverging(explore, dataset, width):
    tab = explore(dataset, width=width)
    assert_legible(tab)
    for keys in ("se", "z"):
        tab.keyboard.type(keys)
        assert_legible(tab)
    tab.locator("#rate-slider").fill("100")
    tab.keyboard.type("e")
    assert_legible(tab)


@pytest.mark.parametrize(("start", "rate"), [((1e300, -1e300), 0.5), ((0, 0), 1e308), ((0, 0), 5e-324)])
def test_absurd_openings_stay_legible(explore, start, rate):
    tab = explore("plain", start=start, learning_rate=rate, scaled=False)
    for key in "ezs":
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
    tab = explore("plain", names=names)
    assert tab.title() == f"Gradient descent: {y} against {x}"
    assert tab.inner_text("h1") == f"Learning {y} from {x}"
    assert tab.inner_text("#equation") == f"{y} = 0 + 0 × {x}"
    assert x in tab.inner_text("#scaling-note")
    assert {x, y} <= set(labels(tab, "#data"))


def test_long_names_are_cut_short_only_on_the_axes(explore):
    name = "floor_area_" * 12
    tab = explore("plain", names=(name, name), width=340)
    assert_legible(tab)
    assert name in tab.inner_text("h1")
    assert sum(label.endswith("…") for label in labels(tab, "#data")) == 2


def test_dates_show_as_dates(explore):
    tab = explore("dates")
    assert {"2020", "2021", "2022"} <= {label[-4:] for label in labels(tab, "#data")}
    assert tab.inner_text("#equation").endswith("days since 2019-03-01")
    assert {"10:00", "12:00", "size (on 2024-03-01)"} <= set(labels(explore("hours"), "#data"))


def test_it_says_which_rows_are_drawn(explore):
    assert explore("plain").inner_text("#rows") == "Every step uses all 40 rows."
    assert re.match(r"A sample of [\d,]+ is drawn.*all 20,000 rows", explore("many").inner_text("#rows"))
    tab = explore("plain", with_points=False)
    assert "No points are drawn" in tab.inner_text("#rows")
    assert_legible(tab)


def test_a_run_out_of_sight_is_pointed_out(explore):
    tab = explore("plain", learning_rate=3.0)
    tab.keyboard.type("e")
    assert "The run has left the chart" in labels(tab, "#contours")
    assert "The run has left the bowl" in labels(tab, "#surface")
    assert any("The line is" in label for label in labels(tab, "#data"))
