"""The rule that finds the straight part: on curves whose slope is known, and on awkward rows."""

import numpy as np
import pandas as pd
import pytest

import fitline
from benchmarks.curves import CURVES, detector, traces
from benchmarks.part import accuracy, kept_whole
from fitline.stats.straight_part import WHICH, straight_part

X = np.arange(100.0)
NOISE = np.random.default_rng(0).normal(size=100)
KNEE = np.minimum(X, 60)


def found(x, y, which, w=None):
    return straight_part(x, y, np.ones(len(x)) if w is None else w, which)


def moved(y, row, by):
    return y + by * (np.arange(len(y)) == row)


@pytest.mark.slow
@pytest.mark.parametrize("name", CURVES)
def test_the_slope_is_near_the_truth(name):
    curve, which = CURVES[name]
    rmse, coverage, half_width = accuracy(curve, which, sets=60)
    never_straight = {"enzyme": 5, "growth": 3}
    assert rmse <= never_straight.get(curve.__name__, 1.5)
    assert coverage >= 90 or curve.__name__ in never_straight
    assert half_width < 7


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "rho"), [(10, 0), (50, 0), (100, 0.6), (1000, 0.9)])
def test_straight_data_keep_their_rows(rows, rho):
    assert kept_whole(rows, rho, sets=100) >= 95


def best_fit_slope(time, level):
    """Minus λz: from the most points after the peak whose adjusted R² is within 0.0001 of the best."""
    counts = np.arange(3, len(time) - np.argmax(level))
    unexplained = np.array([1 - np.corrcoef(time[-k:], level[-k:])[0, 1] ** 2 for k in counts])
    unexplained *= (counts - 1) / (counts - 2)
    k = counts[unexplained < unexplained.min() + 1e-4].max()
    return np.polyfit(time[-k:], level[-k:], 1)[0]


def test_theophylline_is_near_the_fields_rate(shared, command):
    path = shared / "Theoph.csv"
    subjects = pd.read_csv(path).query("conc > 0").groupby("Subject")
    rates = {
        str(n): best_fit_slope(each.Time.to_numpy(), np.log(each.conc.to_numpy())) for n, each in subjects
    }
    published = [-0.048457, -0.104086, -0.087796]
    assert [rates[n] for n in "126"] == pytest.approx(published, abs=1e-6)
    ran = command("fit", path, "-x", "Time", "-y", "conc", "--log=y", "--by=Subject", "--part=last", "--json")
    assert {each["group"]: each["slope"] for each in ran.json["groups"]} == pytest.approx(rates, rel=0.1)


@pytest.mark.parametrize(
    ("name", "x", "y", "which", "slope", "within"),
    [
        ("respr_sardine.csv", "Time", "Oxygen", "longest", -0.000661, 0.02),  # respR's auto_rate
        ("tensile_7075.csv", "Strain 1", "Load/38.1553", "steepest", 74_040, 0.04),
    ],
)
def test_real_traces_are_near_the_fields_values(shared, command, name, x, y, which, slope, within):
    ran = command("fit", shared / name, "-x", x, "-y", y, "--part", which, "--json")
    assert ran.json["slope"] == pytest.approx(slope, rel=within)


@pytest.mark.parametrize("which", WHICH)
@pytest.mark.parametrize(
    ("x", "y"),
    [
        *((X[:rows], NOISE[:rows]) for rows in range(4)),
        (X, 0 * X),
        (0 * X, NOISE),
        (X, 1e12 + X / 10),
        (X, np.round(X / 30)),
        (X, X + NOISE * X / 10),
        (X, moved(X + NOISE, 30, 20)),
        (X // 50 + X * 1e-9, X // 50 + NOISE / 100),
    ],
    ids=[*"0123", "level", "one x", "exact", "rounded", "spreading", "a wild point", "two clusters"],
)
def test_rows_without_a_bend_are_all_kept(x, y, which):
    assert found(x, y, which) == (0, len(x) - 1, True, 0)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("which", "start", "end"), [("first", 0, 15), ("steepest", 15, 30), ("longest", 30, 80), ("last", 80, 99)]
)
def test_each_word_finds_its_own_segment(which, start, end, sign):
    y = np.interp(X, [0, 15, 30, 80, 99], [0, 15, 90, 115, 80])
    first, last, is_straight, doubt = found(X, sign * y, which)
    assert start <= first < last <= end
    assert last - first >= 0.6 * (end - start)
    assert is_straight
    assert doubt < 1e-9


@pytest.mark.parametrize("which", WHICH)
def test_a_parabola_is_nowhere_straight(which):
    first, last, is_straight, doubt = found(X, X**2, which)
    assert not is_straight
    between_middles = (last - first + 1) // 2  # of the halves, where the slope is 2x
    assert doubt == pytest.approx(2 * between_middles)


def test_a_smooth_wave_is_not_taken_for_noise():
    assert fitline.fit(X, np.sin(X / 5), part="steepest").rows < 20


@pytest.mark.parametrize("which", WHICH)
@pytest.mark.parametrize(("per_x", "per_y"), [(1e150, 1e150), (1e-150, -1e-150), (1e-150, 1e150), (60, -0.3)])
def test_units_do_not_matter(which, per_x, per_y):
    plain = found(X, KNEE + NOISE, which)
    scaled = found((X + 500) * per_x, (KNEE + NOISE - 70) * per_y, which, np.full(100, per_x))
    assert scaled[:3] == plain[:3]
    assert scaled.doubt == pytest.approx(plain.doubt * abs(per_y / per_x), rel=1e-6, abs=0)


def test_rows_at_one_x_stay_together():
    x = X // 5
    first, last, *_ = found(x, np.clip(x, 5, 15) + NOISE / 20, "longest")
    assert 25 <= first < last < 80
    assert first % 5 == (last + 1) % 5 == 0


def test_weights_say_which_rows_can_show_a_bend():
    y = np.minimum(X, 80) + NOISE / 10
    assert found(X, y, "first").last < 80
    assert found(X, y, "first", np.where(X > 80, 1e-8, 1)).last == 99


def test_a_wild_first_reading_is_passed_over():
    first, last, *_ = found(X, moved(KNEE + NOISE, 0, 1000), "first")
    assert first == 1
    assert 30 < last <= 60


def test_a_short_part_of_many_rows_is_found():
    x = np.arange(20_000.0)
    y = np.minimum(x, 250) + np.random.default_rng(0).normal(size=len(x))
    for which in "first", "steepest":
        assert fitline.fit(x, y, part=which).slope == pytest.approx(1, rel=0.01)


def test_last_is_first_seen_from_the_other_end():
    for x, y, _ in traces(detector, 5, rows=60):
        assert found(-x[::-1], y[::-1], "last").first == 59 - found(x, y, "first").last


def test_any_finite_rows_get_an_answer():
    g = np.random.default_rng(0)
    for which in WHICH * 40:
        rows = g.integers(4, 30)
        x, y, w = g.standard_cauchy((3, rows)) * 10.0 ** g.integers(-70, 70, (3, g.choice([1, rows])))
        first, last, _, doubt = found(np.sort(x), y, which, abs(w))
        assert 0 <= first <= last - 2 < rows - 2
        assert 0 <= doubt < np.inf


def test_noise_that_grows_along_a_series_of_dilutions_is_no_bend():
    x = np.geomspace(1e-3, 1, 100)
    assert found(x, x * (1 + NOISE / 50), "first") == (0, 99, True, 0)


def test_crowded_rows_do_not_make_a_part_the_longest():
    x = np.r_[np.linspace(0, 1, 60), np.linspace(2, 40, 40)]
    assert found(x, np.maximum(10 * (1 - x), 0) + NOISE / 50, "longest").first >= 59


def test_a_series_of_dilutions_keeps_most_of_its_straight_span():
    x = np.geomspace(1e-3, 1, 60)
    y = np.minimum(x, 0.4) + np.random.default_rng(0).normal(0, 0.004, 60)
    assert 0.2 < x[straight_part(x, y, np.ones(60), "first").last] <= 0.4
