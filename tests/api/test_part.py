"""`part` as an option: which rows it fits, with what else, and what it says. The rule has its own tests."""

import pickle
import re

import numpy as np
import polars as pl
import pytest
from scipy import stats
from support import close

import fitline
from fitline.data import traces

X = np.arange(120) / 7
Y = 1 + 3 * np.minimum(X, 8) + np.random.default_rng(0).normal(0, 0.05, 120)


def inside(line, x=X):
    return (line.part["from"] <= x) & (x <= line.part["to"])


def passed_back(line):
    return re.search(r'part="(.*?)"', "".join(line.report().split()))[1]


def test_a_range_is_the_fit_of_its_rows():
    line, peer = fitline.fit(X, Y, part="2..6", errors="classical"), stats.linregress(X[14:43], Y[14:43])
    assert [line.slope, line.slope_se, line.rows] == close([peer.slope, peer.stderr, 29], 11)
    assert line.to_dict()["part"] == line.part == {"from": 2, "to": 6, "straight": None}
    assert (fitline.fit(X, Y, part="..6").rows, fitline.fit(X, Y, part="16..").rows) == (43, 8)
    assert line.residuals()["position"].to_list() == list(range(14, 43))


@pytest.mark.parametrize(
    "options",
    [{}, {"cost": "huber"}, {"method": "theil-sen"}, {"method": "sma"}, {"sigma": 0.05}, {"weights": "1/y"}],
)
def test_a_found_part_is_fitted_as_its_rows_alone_would_be_but_with_wider_errors(options):
    line = fitline.fit(X, Y, part="first", derive={"k": "2*slope"}, **options)
    assert line.part["from"] == 0 and 4 < line.part["to"] < 8.3
    alone = fitline.fit(X[inside(line)], Y[inside(line)], **options)
    assert [line.slope, line.rows] == close([alone.slope, alone.rows], 10)
    assert 1.5 <= np.diff(line.slope_ci) / np.diff(alone.slope_ci) < 6
    assert line.derived["k"]["ci"] == close([2 * end for end in line.slope_ci], 12)
    assert line.slope_p >= alone.slope_p


def test_straight_data_give_the_plain_fit():
    line, plain = fitline.fit(X[:50], Y[:50], part="longest"), fitline.fit(X[:50], Y[:50])
    assert (line.rows, line.slope_ci, line.part["straight"]) == (50, plain.slope_ci, True)
    assert "all their rows were kept" in line.report()


@pytest.mark.parametrize(
    "x",
    [
        X - 5,
        X * 1e-9,
        np.datetime64("2024-01-01", "ns") + (X * 3.3e12).astype("m8[ns]"),
        np.datetime64("2024-01-01") + np.arange(120).astype("m8[D]"),
        (X * 1e6).astype("m8[ms]"),
    ],
)
def test_the_range_in_the_report_gives_the_same_rows_in_any_order(x):
    order = np.random.default_rng(1).permutation(120)
    found = fitline.fit(x, Y, part="first")
    again = fitline.fit(x[order], Y[order], part=passed_back(found))
    assert [again.rows, again.slope] == close([found.rows, found.slope], 10)
    assert fitline.fit(x[order], Y[order], part="first").part == found.part


def test_values_with_no_logarithm_are_left_out_and_missing_ones_counted():
    y = np.exp(Y / 10)
    y[[0, 5, 110]] = 0, np.nan, np.nan
    line = fitline.fit(X, y, log="y", part="first")
    assert (line.part["from"], line.skipped) == (X[1], 1)
    assert line.slope == pytest.approx(0.3, rel=0.01)
    assert "Left out 1 row with a value of 0 or less" in line.report()
    assert fitline.fit(X, y, log="y", part=passed_back(line)).slope == line.slope


def test_each_group_and_each_y_has_its_own_part(table, command):
    late = 1 + 2 * np.minimum(X, 14) + Y - (1 + 3 * np.minimum(X, 8))
    alone = [fitline.fit(X, y, part="first") for y in (Y, late)]
    wide = command("fit", table(t=X, A1=Y, A2=late), "-x", "t", "-y", "A1..A2", "--part", "first", "--json")
    long = pl.DataFrame({"t": [*X, *X, 1], "y": [*Y, *late, None], "well": ["a"] * 120 + ["b"] * 120 + ["c"]})
    groups = fitline.fit("t", "y", by="well", data=long, part="first")
    for found in (wide.json["groups"], groups.to_dict()["groups"]):
        for group, line in zip(found, alone, strict=False):
            assert group["part"] == line.part
            assert group["slope_ci"] == close(line.slope_ci, 9)
    assert groups["c"].problem
    assert groups.to_frame()["part_to"].to_list() == [*(line.part["to"] for line in alone), None]
    assert groups.equal_slopes_p == close(groups.differences[0]["p"], 6)  # both by the widened errors


def test_a_group_with_no_row_in_the_range_is_named():
    groups = fitline.fit(X, Y, by=np.where(X < 9, "early", "late"), part="0..5")
    assert groups.labels == ["early"]
    assert 'No row of "late" lies in the part.' in groups.notes


def test_clusters_are_those_of_the_part():
    line = fitline.fit(X, Y, cluster=np.arange(120) // 5, part="0..7")
    alone = fitline.fit(X[:50], Y[:50], cluster=np.arange(50) // 5)
    assert [line.clusters, line.slope_se] == close([10, alone.slope_se], 10)


def test_a_saved_or_pickled_line_keeps_its_part_and_its_errors(tmp_path):
    line = fitline.fit(X, Y, part="first")
    line.save(tmp_path / "model.json")
    for kept in (fitline.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(line))):
        assert (kept.part, kept.slope_ci, kept.report()) == (line.part, line.slope_ci, line.report())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"part": "middle"}, "first, last, steepest, longest or a range"),
        ({"part": (1, 2)}, "or a range"),
        ({"part": "5..2"}, "from a lower x"),
        ({"part": "nan..2"}, "from a lower x"),
        ({"part": "a..b"}, "no range of"),
        ({"part": "100..200"}, r"spans 0\.\.17"),
        ({"part": "first", "window": 5}, "cannot go with --window"),
        ({"part": "first", "log": "z"}, "log must be"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(fitline.FitlineError, match=words):
        fitline.fit(X, Y, **options)


def test_it_needs_the_rows_and_has_a_limit(monkeypatch):
    with pytest.raises(fitline.OptionError, match="needed for --part"):
        fitline.fit(fitline.Moments.of(X, Y), part="first")
    with pytest.raises(fitline.NoLineError):
        fitline.fit([], [], part="first", log="y")
    monkeypatch.setattr(traces, "MOST_TRACED_ROWS", 119)
    with pytest.raises(fitline.DataError, match="at most 119, but there are 120"):
        fitline.fit(X, Y, part="first")


@pytest.mark.parametrize(
    ("y", "log", "which", "slope"),
    [
        (Y, None, "first", 3),
        (Y[-1] - Y[::-1], None, "steepest", 3),
        (
            (10 * np.exp(-X) + np.exp(-0.2 * X)) * np.random.default_rng(0).normal(1, 0.01, 120),
            "y",
            "last",
            -0.2,
        ),
    ],
)
def test_the_warning_of_a_bend_names_a_part_that_finds_the_slope(y, log, which, slope):
    (message,) = [check.message for check in fitline.fit(X, y, log=log).checks if check.kind == "curvature"]
    assert f"--part {which}" in message
    line = fitline.fit(X, y, log=log, part=which)
    assert line.slope == pytest.approx(slope, rel=0.02)
    assert "curvature" not in [check.kind for check in line.checks]


def test_a_trend_that_bends_is_sent_to_segments_and_a_shared_slope_to_neither():
    assert "fitline segments" in fitline.fit(np.arange(1900, 2020), Y).checks[0].message
    message = fitline.fit(X, Y, within=np.arange(120) % 2).checks[0].message
    assert "bend" in message and "--part" not in message


@pytest.mark.slow
def test_the_figures_show_every_row_and_pick_out_the_part(tmp_path):
    line = fitline.fit(X, Y, part="first")
    drawn = {each.get_gid(): each for each in line.plot("line").axes[0].collections}
    assert drawn["data"].get_offsets()[:, 0].tolist() == X[inside(line)].tolist()
    assert drawn["left out"].get_offsets()[:, 0].tolist() == X[~inside(line)].tolist()
    line.report(tmp_path / "page.md")
    assert f"{line.rows} lie in the first straight part" in (tmp_path / "page.md").read_text(encoding="utf-8")

    wells = [f"{row}{column}" for row in "AB" for column in range(1, 13)]
    plate = fitline.fit(np.tile(X, 24), np.tile(Y, 24), by=np.repeat(wells, 120), part="first")
    ax = plate.plot().axes[0]
    dots = {each.get_gid(): len(each.get_xdata()) for each in ax.lines}
    assert dots == {"data": 24 * line.rows, "left out": 24 * (120 - line.rows)}
    places = {text.get_text(): np.floor(text.get_position()).tolist() for text in ax.texts}
    assert (places["A12"], places["B1"]) == ([11, -1], [0, -2])
