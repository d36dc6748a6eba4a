"""`segments` as its users meet it: the command, the result, the figure, the page and the saved model."""

import csv
import io

import numpy as np
import pytest
from support import close

import fitline

X = np.arange(40.0)
Y = np.maximum(X - 15.5, 0) * 2 + np.random.default_rng(0).normal(0, 0.5, 40)
DAYS = np.datetime64("2020-01-01") + np.arange(40).astype("m8[D]")


@pytest.fixture
def wells(table):
    """One group bends, one is straight, and one has too few rows."""
    straight = X + np.random.default_rng(1).normal(0, 0.5, 40)
    return table(well=["a"] * 40 + ["b"] * 40 + ["c"] * 3, x=[*X, *X, 1, 2, 3], y=[*Y, *straight, 1, 2, 4])


def test_the_command_prints_the_result_in_each_form(command, table):
    path, result = table(x=X, y=Y), fitline.segments(X, Y)
    assert command("segments", path, "--json").json == result.to_dict()
    assert all(getattr(result, key) == value for key, value in result.to_dict().items())
    first, last = csv.DictReader(io.StringIO(command("segments", path, "--csv").out))
    assert float(first["to"]) == float(last["from"]) == result.breaks[0]["x"] == pytest.approx(15.5, abs=0.4)
    assert [float(first["to_ci_low"]), float(first["to_ci_high"])] == result.breaks[0]["x_ci"]
    assert command("segments", path).words.startswith("The slope of y against x changes (p = ")
    assert command("segments", path, "--where", "x>16").words.startswith("These data do not show")


def test_dates_as_x_and_as_a_break(command, table):
    path, plain = table(day=DAYS, y=Y), fitline.segments(X, Y, breaks=[15])
    dated = command("segments", path, "--break", "2020-01-16", "--at", "2020-03-01", "--json").json
    assert [each["to"] for each in dated["segments"]] == ["2020-01-16", "2020-02-09"]
    assert dated["segments"][1]["slope_ci"] == close(plain.segments[1]["slope_ci"], 10)
    assert dated["predictions"][0]["y"] == close(plain.predict(60).y, 10)
    assert fitline.segments(DAYS, Y, breaks=[DAYS[15]]).cost == close(plain.cost, 10)
    assert "per week, with a break at 2020-01-16" in command("segments", path, "--per", "week").words


def test_a_break_in_durations_says_its_unit(command, table):
    path = table(t=[f"0:{minute:02d}:00" for minute in range(40)], y=Y)
    said = command("segments", path, "--break", "0:15:00", "--per", "minute").words
    assert "per minute, with a break at 900 s" in said


def test_timestamps_keep_their_digits():
    stamps = np.datetime64("2024-05-01T12:00", "ns") + np.arange(40).astype("m8[ms]")
    assert fitline.segments(stamps, Y).cost == close(fitline.segments(X, Y).cost, 9)
    assert fitline.segments(10**18 + np.arange(40), Y).cost == close(fitline.segments(X, Y).cost, 9)


def test_logarithms_give_breaks_in_the_datas_own_units():
    x = np.arange(1.0, 41)
    y = np.where(x < 10, x, x**3 / 100)
    for breaks in ("auto", [10]):
        found = fitline.segments(x, y, log="both", breaks=breaks)
        assert [(each["from"], each["to"]) for each in found.segments] == [(1, 10), (10, 40)]
        assert found.predict([2, 100]).y == close([2, 10_000], 9)


def test_groups_are_fitted_alone_and_one_with_few_rows_is_marked(command, wells):
    groups = fitline.segments("x", "y", data=wells, by="well")
    assert groups["a"].segments == [close_to(each) for each in fitline.segments(X, Y).segments]
    assert [each["group"] for each in groups.segments] == ["a", "a", "b"]
    assert "at least 5 different values" in groups["c"].problem
    assert groups.to_frame()["group"].to_list() == ["a", "a", "b", "c"]
    assert groups.predict(5).group.tolist() == ["a", "b"]
    said = command("segments", wells, "-x", "x", "-y", "y", "--by", "well").words
    assert "in 1 of 2 groups" in said
    assert "c: No line" in said


def close_to(segment):
    return {key: close(value, 9) for key, value in segment.items()}


def test_wide_tables(command, table):
    path = table(site=["a"], **{str(1980 + at): [value] for at, value in enumerate(Y)})
    found = command("segments", path, "--across", "1980..2019", "--json").json
    assert found["cost"] == close(fitline.segments(X, Y).cost, 9)


def test_a_saved_model_is_the_result_that_it_was(command, wells, table):
    asked = ("segments", wells, "-x", "x", "-y", "y", "--by", "well", "--json")
    before = command(*asked, "--at", 3, "--at", 50, "--save", "model.json").json
    assert command("predict", "model.json", 3, 50, "--json").json["predictions"] == before.pop("predictions")
    assert fitline.load("model.json").to_dict() == before
    new = table("new.csv", well=["b", "a", "a"], x=[3, 50, 3])
    found = command("predict", "model.json", "--from", new, "--json").json["predictions"]
    assert [each["y"] for each in found] == pytest.approx([3, 69, 0], abs=0.6)
    assert "nor for a break that is yet to come" in command("predict", "model.json", 3, "--group", "a").words
    assert "not inverted" in command("predict", "model.json", 3, "--inverse").err
    assert "level stays 0.95" in command("predict", "model.json", 3, "--level", 0.9).err
    assert 'Group "c": A line with' in command("predict", "model.json", 3, "--group", "c").err


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--breaks", 4], "from 1 to 3"),
        (["--breaks", 1970], "--break X"),
        (["--breaks", 1, "--break", 3], "Keep one"),
        (["--break", 50], "well inside the data"),
        (["--break", 0], "well inside the data"),
        (["--break", 5, "--break", 5], "given twice"),
        (["--break", "soon"], "must be a number"),
        (["--break", -1, "--log", "x", "--where", "x>0"], "above 0"),
        (["--where", "x<4"], "at least 5 different values of x, but these rows have 4"),
        (["--where", "x<8", "--breaks", 3], "Ask for fewer breaks"),
        (["--per", "decade"], "whose unit is unknown"),
    ],
)
def test_refusals(command, table, options, reason):
    ran = command("segments", table(x=X, y=Y), *options)
    assert ran.status == 2
    assert reason in ran.words


def test_rows_that_are_not_in_memory_are_refused(monkeypatch):
    arrays = pytest.importorskip("dask.array")
    with pytest.raises(fitline.FitlineError, match="needed for segments, but with Dask"):
        fitline.segments(arrays.from_array(X), arrays.from_array(Y))
    monkeypatch.setattr("fitline.data.traces.MOST_TRACED_ROWS", 39)
    with pytest.raises(fitline.DataError, match="at most 39"):
        fitline.segments(X, Y)


def test_warnings_speak_only_where_they_apply():
    x = np.arange(200.0)
    noise, bend = np.random.default_rng(3).normal(size=200), np.maximum(x - 120, 0)
    shapes = {
        "none": bend + noise,
        "smooth": x**2 / 200 + noise,
        "short": 20 * (x > 100) + noise,
        "spread": bend + noise * (0.2 + x / 50),
        "wandering": 10 * np.sin(x / 6),
    }
    for kind, y in shapes.items():
        assert kind in fitline.segments(x, y).to_frame()["checks"][0]


def test_mauna_loa_is_said_to_be_smooth_and_seasonal(command, shared):
    said = command("segments", shared / "noaa_co2_mm_mlo.csv", "-x", "decimal date", "-y", "average").words
    assert "though perhaps gradually" in said
    assert "swing with the seasons" in said


@pytest.mark.slow
def test_the_figure_shows_the_break_with_its_interval():
    result = fitline.segments(X, Y)
    drawn = {each.get_gid(): each for each in result.plot(at=50).axes[0].get_children()}
    assert drawn["breaks"].get_xdata() == close([result.breaks[0]["x"]], 12)
    assert drawn["break intervals"].get_segments()[0][:, 0] == close(result.breaks[0]["x_ci"], 12)
    assert drawn["line"].get_ydata() == close(result.predict(drawn["line"].get_xdata()).y, 9)
    assert drawn["predictions"].get_ydata() == close([result.predict(50).y], 12)
    many = fitline.segments(np.tile(X, 9), np.tile(Y, 9), by=np.repeat(range(9), 40), breaks=1)
    (lines,) = (each for each in many.plot().axes[0].collections if each.get_gid() == "line")
    assert [len(corners) for corners in lines.get_segments()] == [3] * 9


@pytest.mark.slow
def test_pages_give_the_method_and_its_references(command, table, tmp_path):
    assert not command("segments", table(x=X, y=Y), "--report", "a.md", "--save", "model.json").status
    assert not command("predict", "model.json", 50, "--report", "b.md").status
    for name in ("a.md", "b.md"):
        page = (tmp_path / name).read_text(encoding="utf-8")
        assert all(author in page for author in ("Davies, R.", "Hudson, D.", "Hinkley, D.", "Prais, S."))
