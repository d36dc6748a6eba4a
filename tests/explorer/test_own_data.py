"""Data that a reader pastes, drops or edits on the page."""

import json

import numpy as np
import pytest
from explorer.datasets import DATASETS, centred
from explorer.reader import enter, labels, number, theta
from playwright.sync_api import expect
from support import HOUSES

import fitline
from fitline.learn.bowl import Bowl
from fitline.learn.descent import learn

pytestmark = pytest.mark.slow

X, Y = DATASETS["plain"]


def paste(tab, text):
    tab.evaluate(
        """(text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }""",
        text,
    )


def rows(tab):
    return tab.evaluate("views.data.points")


def path(tab):
    return json.loads(tab.evaluate("JSON.stringify(explorer.run.path)"), parse_int=float)


def pixel(tab, point):
    box, (x, y) = tab.locator("#data").bounding_box(), tab.evaluate("(p) => views.data.axes.place(p)", point)
    return box["x"] + x, box["y"] + y


@pytest.mark.parametrize(
    ("dataset", "scaled"),
    [
        ("plain", False),
        ("negative", False),
        ("timestamps", False),
        ("houses", True),
        ("flat", True),
        ("tiny", True),
    ],
)
def test_pasted_data_give_the_librarys_steps(explore, dataset, scaled):
    tab = explore("two rows")
    paste(tab, "\n".join(f"{x}\t{y}" for x, y in zip(*DATASETS[dataset], strict=True)))
    tab.set_checked("#scaling", scaled)
    rate = Bowl.of(centred(dataset), scaled=scaled).max_learning_rate / 5
    assert tab.evaluate("explorer.bowl.limit") == pytest.approx(5 * rate, rel=1e-14, abs=0)
    enter(tab, "#rate", str(rate))
    shown = path(tab)
    assert len(shown) > 10
    assert shown == learn(centred(dataset), (0, 0), rate, len(shown) - 1, scaled=scaled).working_path.tolist()


def test_a_dropped_file_gives_the_librarys_steps(explore):
    tab = explore("plain")
    files = tab.evaluate_handle(
        "(text) => { const d = new DataTransfer(); d.items.add(new File([text], 'a.csv')); return d; }",
        HOUSES.read_text(),
    )
    tab.dispatch_event("#contours", "drop", {"dataTransfer": files})
    expect(tab.locator("#rows")).to_have_text("Every step uses all 50 rows.")
    enter(tab, "#rate", "1e-7")
    assert path(tab)[:21] == fitline.descend(data=HOUSES, learning_rate=1e-7, steps=20).path.tolist()


def test_a_chosen_file_is_read_and_its_rows_are_paged(explore, tmp_path):
    file = tmp_path / "long.csv"
    file.write_text("".join(f"{i},{i % 7}\n" for i in range(60)), encoding="utf-8-sig")
    tab = explore("plain")
    tab.click("#bring")
    tab.set_input_files("#entry-file", file)
    tab.click("#show-rows")
    tab.click("#later-rows", click_count=2)
    assert tab.locator("#row-cells td:first-child").all_inner_texts() == list(map(str, range(50, 60)))


def test_tables_are_read_as_people_save_them(explore):
    tab = explore("plain")
    for text in [
        "1.5,2\n-3,4000\n",
        '\ufeff"a, b","c ""d"""\r\n1.5,2\r\n\r\n-3,"4,000"\r\n',
        "# A comment\na;b\n1,5;2\n−3;4.000",
        "floor area\tprice\n1,5\t2\n7\t\nNA\t1\n-3\t4e3",
        "  1.5   2\n -3  4000 ",
        "1,5 2\n-3,0 4000,0",
        "1.5, 2\n-3, 4000",
    ]:
        paste(tab, text)
        assert rows(tab) == [[1.5, 2], [-3, 4000]], text
        assert ("Left out 2 rows" in tab.inner_text("#data-note")) == ("NA" in text)
        tab.click("#undo")
        assert len(rows(tab)) == len(X)


def test_bad_text_is_explained_and_nothing_is_lost(explore):
    tab = explore("plain")
    tab.click("#forward")
    before = rows(tab), theta(tab)
    for text, words in {
        "a,b\n1,2\n12o0,3": "Line 3: “12o0” is not a number",
        "12o0,3\n1,2\n2,3": "Line 1: “12o0” is not a number",
        "$5,10%\n1,2\n2,3": "Line 1: “$5” is not a number",
        "a,b\n1,2\n0x10,1e999": "Line 3: “0x10”",
        "1,2\n3,4,5\n": "Line 2 has 3 cells, but line 1 has 2",
        "1\t2.5\n2\t3.5\n3\t4,5": "Line 3: “4,5” does not use a decimal point",
        "a,1,2\nb,2,5\nc,3": "Line 3 has 2 cells",
        "1,2\n2,3\nTotal,5": "Line 3 looks like a total",
        '1,"2\n3,4': "Line 1 opens a quotation mark",
        "1\n2\n3": "only one column",
        "a,b\n1,2": "at least two rows",
        "1,2\n1,3": "two different values of x",
        "PK\0\0": "not plain text",
        " \n": "no rows",
        "".join(f"{i},1\n" for i in range(3001)): "up to 3,000 rows",
    }.items():
        paste(tab, text)
        assert words in tab.inner_text("#entry-advice")
        assert (tab.input_value("#entry-text"), rows(tab), theta(tab)) == (text, *before)
        tab.keyboard.press("Escape")


def test_what_is_ambiguous_is_asked(explore):
    tab = explore("plain")
    tab.click("#bring")
    tab.keyboard.type("town;rooms;price\nOsn;2;1,250\nBer;3;2,500")
    tab.click("#entry-use")
    assert tab.inner_text("#entry-advice") == "There are 3 columns. Choose x and y."
    tab.select_option("#column-x", "1")
    tab.select_option("#column-y", "2")
    tab.click("#entry-use")
    assert "“1,250” can be read in two ways" in tab.inner_text("#entry-advice")
    for mark, prices in {"point": [1250, 2500], "comma": [1.25, 2.5]}.items():
        tab.select_option("#mark", mark)
        tab.click("#entry-use")
        assert rows(tab) == [[2, prices[0]], [3, prices[1]]]
        assert tab.inner_text("h1") == "Learning price from rooms"
        tab.click("#bring")


def test_pasted_text_stays_text(explore):
    tab = explore("plain")
    x, y = "<img src=x onerror=alert(1)>", "</script><u>&amp;</u>"
    paste(tab, f"{x}\t{y}\n1\t2\n2\t5")
    assert tab.inner_text("h1") == f"Learning {y} from {x}"
    paste(tab, f"a\tb\n1\t2\n{x}\t5")
    assert x in tab.inner_text("#entry-advice")
    tab.keyboard.press("Escape")
    paste(tab, f"{x}\t{y}\tc\n1\t2\t3")
    assert y in tab.inner_text("#column-x")
    assert tab.locator("img, u").count() == 0


def test_points_are_added_dragged_removed_and_put_back(explore):
    tab = explore("plain")
    paste(tab, "1,2\n3,7\n5,6")
    enter(tab, "#theta-1", "1.5")
    tab.mouse.click(*pixel(tab, [2, 5]))
    assert len(rows(tab)) == 3
    tab.click("#edit-points")
    tab.mouse.click(*pixel(tab, [2, 5]))
    tab.mouse.move(*pixel(tab, [3, 7]))
    tab.mouse.down()
    tab.mouse.move(*pixel(tab, [4, 3]), steps=3)
    tab.mouse.up()
    tab.mouse.click(*pixel(tab, [1, 2]))
    edited = np.array(rows(tab))
    assert edited == pytest.approx(np.array([[4, 3], [5, 6], [2, 5]]), abs=0.06)
    assert theta(tab) == [0, 1.5]
    enter(tab, "#rate", "0.01")
    assert (
        path(tab)[:6] == fitline.descend(*edited.T, learning_rate=0.01, start=(0, 1.5), steps=5).path.tolist()
    )
    tab.click("#start-over")
    assert rows(tab) == edited.tolist()
    tab.click("#undo", click_count=3)
    assert rows(tab) == [[1, 2], [3, 7], [5, 6]]


def test_edits_that_would_leave_no_line_or_lose_rows_are_refused(explore):
    tab = explore("two rows")
    tab.click("#edit-points")
    tab.mouse.click(*pixel(tab, [1, 3]))
    assert (len(rows(tab)), tab.inner_text("#data-note")) == (2, "A line needs at least two rows.")
    explore("many").click("#edit-points")
    assert "cannot be edited" in tab.inner_text("#data-note")


@pytest.mark.parametrize("key", ["", "s", "p"])
def test_each_rows_squared_error_is_shown(explore, key):
    tab = explore("plain", start=(0, 0.5))
    tab.keyboard.type(key)
    tab.click("#show-rows")
    shown = [
        list(map(number, line.split("\t"))) for line in tab.inner_text("#row-cells").strip().splitlines()
    ]
    errors = 0.5 * X - Y
    assert shown == pytest.approx(np.column_stack([X, Y, 0.5 * X, errors, errors**2]), rel=1e-4)
    assert f"add up to {errors @ errors:.5g}," in tab.inner_text("#row-sum")
    tab.mouse.move(*pixel(tab, [X[0], Y[0]]))
    assert any(label.endswith(f"squared {errors[0] ** 2:.4g}") for label in labels(tab, "#data"))
