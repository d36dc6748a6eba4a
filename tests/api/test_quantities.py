"""Derived quantities and crossings, against published values, statsmodels and simulation."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import brentq
from support import close

import fitline
from fitline import OptionError

LENGTH, PERIOD = [0.2, 0.4, 0.6, 0.8, 1], np.array([0.90, 1.27, 1.55, 1.80, 2.00])
ADDED, SIGNAL = list(range(0, 35, 5)), [0.32, 0.41, 0.52, 0.60, 0.70, 0.77, 0.89]
G = {"g": "4*pi^2/slope"}


def scattered(seed=0, rows=30):
    random = np.random.default_rng(seed)
    x = random.uniform(10, 20, rows)
    return x, 3 + 2 * x + random.normal(0, 0.1 * x, rows)


def test_g_from_a_pendulum(table, command):
    ran = command(
        "fit", table(L=LENGTH, T=PERIOD), "-x", "L", "-y", "T^2", "--derive", "g=4*pi^2/slope", "--json"
    )
    g = ran.json["derived"]["g"]
    assert [g["value"], *g["ci"]] == close([9.8608529, 9.6383387, 10.093884], 7)
    assert g["se"] == close(0.0715334, 6)


def test_a_standard_addition_leaves_out_a_new_readings_scatter():
    line = fitline.fit(ADDED, SIGNAL, crosses=0)
    (found,) = line.crossings
    assert [found["x"], *found["x_ci"]] == close([-17.260536, -19.293834, -15.436959], 7)
    assert (found["y"], found["unbounded"], found["extrapolated"]) == (0, False, True)
    assert np.diff(line.invert(0).x_ci) > 1.2 * np.diff(found["x_ci"])


def test_the_year_of_one_and_a_half_degrees(shared, command):
    options = "-x", "Year", "-y", "J-D", "--where", "Year>=1970", "--errors", "classical", "--crosses", 1.5
    (found,) = command("fit", shared / "gistemp_GLB.Ts+dSST.csv", *options, "--json").json["crossings"]
    assert [found["x"], *found["x_ci"]] == close([2053.2597, 2047.5596, 2060.2280], 7)


@pytest.mark.parametrize(("errors", "kind"), [("classical", "nonrobust"), ("hc3", "HC3")])
def test_both_coefficients_take_the_delta_method_and_a_crossing_meets_the_band(errors, kind):
    x, y = scattered()
    peer = sm.OLS(y, sm.add_constant(x)).fit(cov_type=kind, use_t=True)
    (a, b), covariance = peer.params, peer.cov_params()
    line = fitline.fit(x, y, errors=errors, derive={"q": "exp(intercept/10)/sqrt(slope)"}, crosses=[10, 33])
    value = math.exp(a / 10) / math.sqrt(b)
    gradient = np.array([value / 10, -value / (2 * b)])
    se, t = math.sqrt(gradient @ covariance @ gradient), (line.slope_ci[1] - line.slope) / line.slope_se
    q = line.derived["q"]
    assert [q["value"], q["se"], *q["ci"]] == close([value, se, value - t * se, value + t * se], 10)

    def band(at, side, height):
        return a + b * at + side * t * math.sqrt([1, at] @ covariance @ [1, at]) - height

    for found in line.crossings:
        ends = [brentq(band, -50, 50, (side, found["y"])) for side in (1, -1)]
        assert found["x_ci"] == close(ends, 9)
    assert [found["extrapolated"] for found in line.crossings] == [True, False]


def test_intervals_cover_and_are_no_wider_than_they_need_be():
    random, x = np.random.default_rng(1), np.arange(8.0)
    y = 2 + 0.5 * x + random.normal(0, 0.2, (4000, 8))
    options = {"derive": {"tau": "1/slope", "c": "intercept/slope"}, "crosses": 0, "errors": "classical"}
    lines = fitline.fit(np.tile(x, 4000), y.ravel(), by=np.repeat(np.arange(4000), 8), **options)
    found = [*(each["ci"] for each in lines.derived.values()), lines.crossings[0]["x_ci"]]
    for (low, high), true in zip((ends.T for ends in found), (2, 4, -4), strict=True):
        assert 0.935 < np.mean((low < true) & (true < high)) < 0.965


@pytest.mark.parametrize("formula", ["1/slope", "slope^2", "abs(slope)", "sqrt(slope)", "1/slope^2"])
def test_a_formula_that_turns_or_breaks_within_the_slopes_interval_has_none(formula):
    line = fitline.fit([1, 2, 3, 4, 5], [2, 1, 4, 2, 4], derive={"q": formula, "cube": "slope^3"}, crosses=3)
    assert line.derived["q"]["ci"] is None
    assert line.derived["cube"]["ci"] == close(np.power(line.slope_ci, 3).tolist(), 12)
    assert (line.crossings[0]["x_ci"], line.crossings[0]["unbounded"]) == (None, True)
    assert "too uncertain" in " ".join(line.report().split())


def test_a_level_line_has_no_crossing_and_no_reciprocal():
    line = fitline.fit([1, 2, 4], [5, 5, 5], derive={"q": "1/slope"}, crosses=3)
    assert line.derived["q"] == {"value": None, "se": None, "ci": None}
    assert line.crossings[0]["x"] is None
    assert "is level" in line.report()


def test_a_quantity_may_use_an_earlier_one_or_the_intercept_alone():
    line = fitline.fit(
        *scattered(), derive={"k (1/s)": "-slope", "tau": "1/`k (1/s)`", "A": "exp(intercept)"}
    )
    assert line.derived["tau"]["ci"] == close([-1 / end for end in line.slope_ci], 12)
    assert line.derived["A"]["ci"] == close(np.exp(line.intercept_ci).tolist(), 12)
    assert line.derived["A"]["se"] == close(math.exp(line.intercept) * line.intercept_se, 12)


def test_with_times_the_slope_is_in_the_unit_that_was_asked_for():
    days, y = np.arange("2024-01-01", "2024-01-06", dtype="M8[D]"), [0, 2, 4, 6, 8]
    with pytest.raises(OptionError, match="--per day"):
        fitline.fit(days, y, derive={"rate": "slope"})
    with pytest.raises(OptionError, match="no natural zero"):
        fitline.fit(days, y, derive={"start": "intercept"}, per="day")
    line = fitline.fit(days, y, derive={"rate": "slope"}, per="week", crosses=20)
    assert (line.derived["rate"]["value"], line.crossings[0]["x"]) == (14, "2024-01-11")
    assert (
        fitline.fit([2000, 2001, 2002], [0, 1, 2], derive={"r": "slope"}, per="decade").derived["r"]["value"]
        == 10
    )
    assert fitline.fit(y, days, crosses="2024-01-11").crossings[0]["x"] == close(20, 12)


def test_a_crossing_is_in_the_datas_own_units_after_logarithms():
    (found,) = fitline.fit([1, 2, 4], [3, 12, 48], log="both", crosses=300).crossings
    assert [found["y"], found["x"]] == close([300, 10], 12)
    with pytest.raises(OptionError, match="never reaches 0"):
        fitline.fit([1, 2, 4], [3, 12, 48], log="y", crosses=0)


def test_ranks_give_the_interval_of_the_slope_and_say_what_they_cannot_give():
    line = fitline.fit(*scattered(), method="theil-sen", derive={"q": "1/slope"}, crosses=0)
    assert line.derived["q"]["ci"] == close([1 / end for end in line.slope_ci[::-1]], 12)
    assert line.crossings[0]["x_ci"] is None
    assert "a crossing has no interval" in " ".join(line.report().split())


def test_each_group_has_its_own_and_a_saved_model_keeps_them(tmp_path):
    options = {"derive": G, "crosses": 0}
    lines = fitline.fit([*LENGTH, *ADDED, 1], [*PERIOD**2, *SIGNAL, 1], by=[*"aaaaabbbbbbbc"], **options)
    alone = fitline.fit(ADDED, SIGNAL, **options)
    assert lines["b"].derived["g"]["ci"] == close(alone.derived["g"]["ci"], 12)
    assert lines["c"].derived["g"]["value"] is None
    assert lines.derived["g"]["value"][0] == close(9.8608529, 7)
    frame = lines.to_frame()
    assert [frame["derived_g_ci_low"][0], frame["x_at_0_ci_high"][1]] == close([9.6383387, -15.436959], 7)
    lines.save(tmp_path / "model.json")
    assert fitline.load(tmp_path / "model.json").to_dict()["groups"] == lines.to_dict()["groups"]
    assert fitline.load(tmp_path / "model.json", level=0.5)["a"].derived["g"]["ci"][0] > 9.8
    assert lines.report().startswith("group   g = 4*pi^2/slope")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"derive": "1/slope"}, "a name and a formula"),
        ({"derive": {"slope": "1/slope"}}, "name of its own"),
        ({"derive": {"g": "slope", "g_se": "slope"}}, "name of its own"),
        ({"derive": {"g": "1/slop"}}, 'has "slop"'),
        ({"derive": {"g": "mean(slope..intercept)"}}, 'has "slope..intercept"'),
        ({"derive": {"g": "4*pi"}}, "neither slope nor intercept"),
        ({"derive": {"g": "__import__('os')"}}, "cannot be read"),
        ({"crosses": math.nan}, "finite"),
        ({"crosses": range(21)}, "at most 20"),
        ({"crosses": 0, "window": 3}, "--crosses is for one line"),
    ],
)
def test_what_cannot_be_honoured_is_refused(options, words):
    with pytest.raises(OptionError, match=words):
        fitline.fit(ADDED, SIGNAL, **options)


@pytest.mark.slow
def test_they_lead_the_page_and_head_the_figure_whose_line_is_drawn_out(table, command, tmp_path):
    path = table(added=ADDED, signal=SIGNAL)
    ran = command("fit", path, "--crosses", 0, "--derive", "<b>=1/slope", "--report", "page.html")
    assert ran.words.startswith("estimate standard error 95% interval <b> = 1/slope 53.6398")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.index("&lt;b&gt; = 1/slope is 53.6 ± 1.2") < page.index("Least squares")
    assert "Fieller, E. C." in page

    ax = fitline.fit(ADDED, SIGNAL, crosses=[0, 1e6]).plot("line").axes[0]
    assert ax.get_title("left").startswith("The line reaches 0 at x = -17.26")
    drawn = {line.get_gid(): line.get_xydata() for line in ax.lines}
    assert drawn["crossing"][0].tolist() == close([-17.260536, 0], 7)
    assert ax.get_xlim()[0] < drawn["line"][0, 0] < -19
    assert ax.get_xlim()[1] < 40

    many = fitline.fit(LENGTH * 9, np.tile(PERIOD**2, 9), by=np.repeat(range(9), 5), derive=G).plot().axes[0]
    dots = next(line for line in many.lines if line.get_gid() == "slopes")
    assert dots.get_xdata().tolist() == close([9.8608529] * 9, 7)
