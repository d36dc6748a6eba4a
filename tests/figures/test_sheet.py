import io
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from figures.drawn import X, Y, clashes, key, lettering, parts
from matplotlib.figure import Figure

import fitline
from fitline.show.figures.scales import labels
from fitline.show.figures.sheet import write_figure


def written(figure, format):
    file = io.BytesIO()
    write_figure(figure, file, format)
    return file.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize(("format", "mark"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_the_same_figure_gives_the_same_file(format, mark):
    first, second = (written(fitline.fit(X, Y).plot("line"), format) for _ in range(2))
    assert first.startswith(mark) and first == second


@pytest.mark.long
def test_names_appear_literally():
    names = ['$\\oops$ <script>"', "_hidden", "价格", "bell\a"]
    groups = fitline.fit(np.tile(X, 4), np.tile(Y, 4), by=np.repeat(names, 6))
    figure = groups.plot(title="$a^$ & b", x_label="$1 to $2")
    texts = [element.text or "" for element in ElementTree.fromstring(written(figure, "svg")).iter()]
    assert {"$a^$ & b", "$1 to $2"} <= set(texts)
    assert {*names[:3], "bell\\x07"} <= {text.partition(":")[0] for text in texts}
    assert written(figure, "pdf").startswith(b"%PDF")


def test_long_names_wrap():
    name = "the concentration of a substance with a very long name, in milligrams for each litre " * 2
    assert clashes(fitline.fit(X, Y).plot(title=name, x_label=name, y_label=name)) == []


def test_a_panel_goes_on_the_axes_given_and_keeps_what_is_there():
    figure = Figure()
    ax = figure.subplots()
    ax.plot([-50, 0], [0, 0])
    assert fitline.fit(X, Y).plot(ax=ax, title="$x^$ ⓐ") is figure  # a bundled font has it, but not the first
    assert len(parts(ax, "line")) == 1 and ax.get_xlim()[0] < -50 and ax.get_xlim()[1] > 8
    assert "6 rows" in key(figure)
    figure.savefig(io.BytesIO())


def test_a_wrong_panel_or_kind_of_axes_is_refused():
    with pytest.raises(fitline.OptionError, match=r'no panel "nope".*"line", "contours", "bowl"'):
        fitline.cost(X, Y).plot("nope")
    with pytest.raises(fitline.OptionError, match='with projection="3d"'):
        fitline.cost(X, Y).plot("bowl", ax=Figure().subplots())


def test_settings_are_neither_changed_nor_needed():
    with matplotlib.rc_context({"text.usetex": True, "font.size": 40}):
        before = dict(matplotlib.rcParams.copy())
        figure = fitline.fit(X, Y).plot()
        assert clashes(figure) == []
        assert dict(matplotlib.rcParams.copy()) == before


@pytest.mark.slow
def test_a_notebook_can_show_a_figure_without_pyplot():
    script = """
import sys, fitline
assert fitline.fit([1, 2, 3], [1, 3, 4]).plot()._repr_png_().startswith(b"\\x89PNG")
sys.exit("matplotlib.pyplot" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-W", "error", "-c", script]).returncode == 0


ODD_DATA = {
    "huge": (X * 1e160, Y * 1e160),
    "tiny": (X * 1e-170, Y * 1e-170),
    "timestamps": (1.7e9 + 60 * X, Y),
    "flat": (X, 0 * Y),
    "the last dates": (np.datetime64("9999-12-31") - X.astype(int) * np.timedelta64(9000, "D"), Y),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ODD_DATA)
def test_odd_data_give_tidy_figures(name):
    x, y = ODD_DATA[name]
    results = (
        fitline.fit(x, y),
        fitline.cost(x, y).at((0, 0)),
        fitline.descend(x, y, learning_rate=[1e-19, 1]),
    )
    assert [clashes(result.plot()) for result in results] == [[], [], []]


def test_ticks_are_complete_numbers():
    shown = {words for words, _ in lettering(fitline.fit(1.7e9 + 100 * X, Y * 1e160).plot("line"))}
    assert {"1,700,000,400", "1e161"} <= shown


def test_a_lone_tick_keeps_its_digits():
    assert labels([1_700_000_500.0]) == ["1.7000005e9"]
