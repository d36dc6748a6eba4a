import subprocess
import sys

import numpy as np
import pytest
from figures.drawn import X, Y, cost

from fitline.data.arrays import ArraySource
from fitline.data.summary import summarise
from fitline.learn.descent import learn
from fitline.moments.line import Line
from fitline.show.terminal_plots import cost_plot, data_plot
from fitline.stats.rows import Points
from fitline.stats.variables import Axis, Variables


def points(x, y, group=None):
    return Points(np.array(x, float), np.array(y, float), None, group)


def runs(*rates, steps=20):
    c = summarise(ArraySource(X, Y), Variables()).moments.exactly().centred()
    return [learn(c, (0, 0), rate, steps, scaled=False) for rate in rates]


def test_rows_and_line_are_where_they_belong():
    text = data_plot(
        [(None, Line(0, 2))], Variables(Axis("size"), Axis("price")), points([0, 5, 10], [0, 20, 20]), 25
    )
    name, *rows, _, ticks, x_name = text.split("\n")
    assert (name, x_name.strip(), ticks.split()) == ("price", "size", ["0", "5", "10"])
    assert [rows[place][:4] for place in (0, 5, 10)] == ["20 ┤", "10 ┤", " 0 ┤"]
    dots = [(row, column) for row, cells in enumerate(rows) for column, c in enumerate(cells[4:]) if c == "•"]
    assert dots == [(0, 10), (0, 20), (10, 0)]
    assert "⠁" <= rows[5][4 + 10] <= "⣿"


def test_rows_are_shown_even_without_a_line():
    assert data_plot([], Variables(), points(X, Y), 80).count("•") == 6


def test_dates_and_logarithms_are_labelled_in_their_own_units():
    variables = Variables(Axis("x", "day"), Axis("y", log=True))
    text = data_plot([(None, Line(0, np.log(10) / 10))], variables, points([0, 20], [1, 100]), 80)
    assert text.split("\n")[-2].split() == ["1970-01-01", "1970-01-11", "1970-01-21"]
    assert "y (log scale)" in text and " 10 ┤" in text


def test_groups_have_symbols_and_safe_names():
    labels = ["a\x1b[2J", *"bcdefgh"]
    text = data_plot(
        [(label, Line(0, 1)) for label in labels], Variables(), points(range(8), range(8), np.arange(8)), 80
    )
    assert "• a\\x1b[2J   x b" in text and "2 more groups not shown" in text


def test_the_cost_runs_from_its_first_value_to_its_last():
    (run,) = runs(0.001)
    rows = cost_plot([run], 80).split("\n")
    assert float(rows[1].split()[0]) == pytest.approx(cost(0, 0), rel=0.01)
    assert float(rows[11].split()[0]) == pytest.approx(cost(*run.path[-1]), rel=0.01)
    assert rows[-2].split() == ["0", "10", "20"]


def test_a_diverging_run_leaves_the_others_their_scale():
    rows = cost_plot(runs(0.01, 0.12), 80).split("\n")
    assert float(rows[1].split()[0]) < 5 * cost(0, 0)
    assert rows[-1].strip() == "• α = 0.01   x α = 0.12"


@pytest.mark.parametrize("width", [5, 30, 200])
@pytest.mark.parametrize(("x", "y"), [([1], [1]), (X, 0 * Y), ([-1e308, 1e308], [1e-320, 0]), ([], [])])
def test_odd_data_stay_within_the_width(x, y, width):
    text = data_plot([(None, Line(0, 1e300))], Variables(Axis("x" * 300)), points(x, y), width)
    assert max(map(len, text.split("\n"))) <= width


def test_nothing_to_draw_is_no_text():
    assert cost_plot(runs(0.01, steps=0), 80) == data_plot([], Variables(), points([], []), 80) == ""


def test_matplotlib_is_not_imported():
    script = "import sys, uniplot, fitline.show.terminal_plots; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
