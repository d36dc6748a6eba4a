import numpy as np
import pytest
from figures.drawn import X, Y, clashes, cost, in_view, key, panel, parts, places
from numpy.testing import assert_allclose
from PIL import Image, ImageSequence

import fitline


def textbook_path(rate, steps, x=X):
    path = [np.zeros(2)]
    for _ in range(steps):
        errors = path[-1][0] + path[-1][1] * x - Y
        path.append(path[-1] - rate * np.array([errors.mean(), (errors * x).mean()]))
    return np.array(path)


def test_the_panels_show_the_textbook_run():
    figure, path = fitline.descend(X, Y, learning_rate=0.01, steps=40).plot(), textbook_path(0.01, 40)
    assert_allclose(places(panel(figure, "path"), "path"), path)
    assert_allclose(
        places(panel(figure, "cost"), "cost"), [[n, cost(*theta)] for n, theta in enumerate(path)]
    )
    lines = panel(figure, "line")
    steps = [int(label.get_text().removeprefix("step ")) for label in parts(lines, "step")]
    assert steps[:2] == [0, 1] and steps[-1] == 40
    for step, line in zip(steps, parts(lines, "line"), strict=True):
        assert_allclose(line.get_ydata(), path[step, 0] + path[step, 1] * line.get_xdata())
    assert clashes(figure) == []


def test_a_scaled_run_is_drawn_over_round_contours():
    ax = panel(fitline.descend(X, Y, learning_rate=0.3, scale=True, steps=9).plot(), "path")
    assert_allclose(places(ax, "path"), textbook_path(0.3, 9, (X - X.mean()) / X.std()))
    assert ax.viewLim.width == pytest.approx(ax.viewLim.height)
    assert ax.get_box_aspect() == 1


@pytest.mark.long
def test_a_diverging_run_leaves_the_picture_without_squashing_the_others():
    figure = fitline.descend(X, Y, learning_rate=[0.001, 0.03, 0.12], steps=200).plot()
    assert [words.partition(",")[0] for words in key(figure)[:3]] == [
        "α = 0.001: 200 steps",
        "α = 0.03: 200 steps",
        "α = 0.12: diverged",
    ]
    for name in ("path", "cost"):
        ax = panel(figure, name)
        slow, quick, wild = (line.get_xydata() for line in parts(ax, name))
        assert in_view(ax, [*slow, *quick, *wild[:-1]]) and not in_view(ax, wild[-1:])
        assert len(parts(ax, "exit")) == 1
    assert panel(figure, "cost").get_ylim()[1] < 10 * cost(0, 0)
    assert clashes(figure) == []


def test_a_first_step_that_is_far_too_long_still_shows():
    figure = fitline.descend(X, Y, learning_rate=1e9).plot()
    assert_allclose(places(panel(figure, "path"), "path"), textbook_path(1e9, 1))
    assert "α = 1e+09: diverged at once" in key(figure)


@pytest.mark.long
def test_a_path_lost_in_a_long_valley_gets_a_close_up():
    years = X + 2000
    figure = fitline.descend(years, Y, learning_rate=1e-7, steps=50).plot()
    ax, path = panel(figure, "path"), textbook_path(1e-7, 50, years)
    (inset,) = parts(ax, "close-up")
    assert in_view(inset, path) and np.ptp(path[:, 1]) > inset.viewLim.height / 2
    assert in_view(ax, [np.polyfit(years, Y, 1)[::-1]])
    length = np.linalg.cond(np.column_stack([np.ones(6), years]))
    assert f"{float(f'{length:.2g}'):,.0f} times as long" in ax.get_title("left")
    assert clashes(figure) == []


def test_a_long_run_is_thinned_but_keeps_its_ends_and_its_zigzag():
    run = fitline.descend(X, Y, learning_rate=0.0891, steps=20_000)
    steps, costs = places(run.plot("cost").axes[0], "cost").T
    assert len(steps) < 700 and (steps[0], steps[-1]) == (0, 20_000)
    assert_allclose(costs, run.costs[steps.astype(int)])
    assert (np.diff(steps[:-1]) % 2 == 1).all()


def test_through_a_point_the_path_is_on_the_parabola():
    (ax,) = fitline.descend(X, Y, through=(0, 0), learning_rate=0.08, steps=5).plot("path").axes
    slopes = (X @ Y) / (X @ X) * (1 - (1 - 0.08 * np.mean(X**2)) ** np.arange(6))
    assert_allclose(places(ax, "path"), [[slope, cost(0, slope)] for slope in slopes])


@pytest.mark.long
def test_the_animation_has_a_frame_for_each_step_and_the_line_rises(tmp_path):
    fitline.descend(X, Y, learning_rate=0.01, steps=4).animate(tmp_path / "run.gif")
    heights = []
    with Image.open(tmp_path / "run.gif") as gif:
        for frame in ImageSequence.Iterator(gif):
            red, _, blue = np.asarray(frame.convert("RGB"), int)[: gif.height // 2, : gif.width // 3].T
            heights.append(-np.nonzero(red - blue > 120)[1].mean())
    assert len(heights) == 5 and heights == sorted(set(heights))
