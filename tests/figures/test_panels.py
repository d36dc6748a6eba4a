import numpy as np
import pytest
from figures.drawn import X, Y, clashes, in_view, key, parts, places
from numpy.testing import assert_allclose

import fitline


@pytest.mark.parametrize("verb", [fitline.fit, fitline.descend, fitline.cost])
def test_the_data_alone(verb):
    (ax,) = verb(X, Y).plot("data").axes
    assert_allclose(places(ax, "data"), np.column_stack([X, Y]))
    assert not ax.lines


@pytest.mark.parametrize("verb", [fitline.fit, fitline.descend])
def test_predictions_are_marked_and_in_view(verb):
    figure, at = verb(X, Y).plot("line", at=[3.5, 20]), [3.5, 20]
    expected = np.column_stack([at, np.polyval(np.polyfit(X, Y, 1), at)])
    assert_allclose(places(figure.axes[0], "predictions"), expected)
    assert in_view(figure.axes[0], expected)
    assert f"at 3.5: {expected[0, 1]:.6g}" in key(figure)
    assert clashes(figure) == []


def test_a_prediction_is_marked_in_the_datas_own_units():
    (ax,) = fitline.fit(X, 3 * X**2, log="both").plot("line", at=10).axes
    assert_allclose(places(ax, "predictions"), [[10, 300]])
    days = np.datetime64("2024-01-01") + X.astype(int).astype("m8[D]")
    figure = fitline.fit(days, 2 * X).plot(at="2024-01-11")
    assert "at 2024-01-11: 20" in key(figure)


def test_groups_alone_keep_their_names():
    figure = fitline.fit(X, Y, by=list("aaabbb")).plot("data")
    assert key(figure)[:2] == ["a", "b"]
    assert len(parts(figure.axes[0], "data")) == 2


@pytest.mark.long
def test_the_command_draws_one_panel(command, tmp_path):
    table, out = tmp_path / "t.csv", tmp_path / "out.svg"
    table.write_text("x,y,g\n" + "".join(f"{x},{x * g + x % 2},{g}\n" for g in range(9) for x in range(4)))
    columns = table, "-x", "x", "-y", "y", "--plot", out
    for verb, options, shown, absent in [
        ("fit", ["--by", "g", "--panel", "line"], "2 other groups", "The slope for each"),
        ("fit", ["--panel", "line", "--at", 7], "at 7: ", "residual"),
        ("descend", ["--panel", "line", "--at", 7], "at 7: ", "The cost at each step"),
        ("cost", ["--panel", "data"], "The data", "best line"),
    ]:
        assert command(verb, *columns, *options).status == 0
        assert shown in out.read_text("utf-8")
        assert absent not in out.read_text("utf-8")
    assert "Choose one of" in command("cost", *columns, "--panel", "path").err
