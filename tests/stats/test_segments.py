"""The mathematics of a line that bends, against brute force, statsmodels and simulation."""

from itertools import pairwise, product

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, signal, stats
from support import close

import fitline


def design(x, breaks):
    return np.column_stack([np.ones(len(x)), x, *(np.maximum(x - each, 0) for each in breaks)])


def squares(x, y, breaks, w=1.0):
    root = np.sqrt(w * np.ones(len(x)))
    columns = design(x, breaks) * root[:, None]
    return np.sum((y * root - columns @ np.linalg.lstsq(columns, y * root)[0]) ** 2)


def brute_force(x, y, count):
    """Hudson's enumeration: each break is at an x, or where two separate lines meet within a gap."""
    least = np.inf
    for at in product(range(2, len(x) - 2), repeat=count):
        for free in product([False, True], repeat=count) if (np.diff(at) >= 2).all() else ():
            breaks, free = x[list(at)], np.array(free)
            sizes = np.linalg.lstsq(np.column_stack([design(x, breaks), x[:, None] > breaks[free]]), y)[0]
            breaks[free] -= sizes[2 + count :] / sizes[2 : 2 + count][free]
            knots = [x[0], *breaks, x[-1]]
            if all(((x >= start) & (x <= end)).sum() >= 3 for start, end in pairwise(knots)):
                least = min(least, squares(x, y, breaks))
    return least


def places(result):
    return [each["x"] for each in result.breaks]


def slopes(result):
    return [each["slope"] for each in result.segments]


def weather(random, rows, rho):
    return signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], random.normal(size=rows + 50))[50:]


@pytest.fixture
def gistemp(shared):
    return {"x": "Year", "y": "J-D", "data": shared / "gistemp_GLB.Ts+dSST.csv"}


@pytest.mark.parametrize(
    ("breaks", "expected"),
    [([1974], 1.8593734), ([1908.461, 1976], 1.5375830), ([1917, 1941.433, 1968.224], 1.2769040)],
)
def test_gistemp(gistemp, breaks, expected):
    found = fitline.segments(**gistemp, breaks=len(breaks))
    assert 2 * found.rows * found.cost == close(expected, 7)
    assert places(found) == pytest.approx(breaks, abs=5e-4)


def test_gistemp_has_one_break_and_none_since_1970(gistemp):
    assert slopes(fitline.segments(**gistemp)) == close([0.003567857, 0.019082255], 6)
    recent = fitline.segments(**gistemp, where="Year>=1970")
    assert not recent.breaks
    assert recent.change_p > 0.8
    assert slopes(recent) == close([fitline.fit(**gistemp, where="Year>=1970").slope], 12)


@pytest.mark.parametrize("seed", range(12))
def test_one_break_equals_brute_force_with_ties_weights_and_no_order(seed):
    random = np.random.default_rng(seed)
    x = random.choice(random.lognormal(0, 1 + seed % 3, 14), 30)
    y, w = random.normal(size=30) + seed % 4 * abs(x - np.median(x)), random.uniform(0.2, 5, 30)
    least = min(
        min(
            optimize.minimize_scalar(
                lambda at: squares(x, y, [at], w), bounds=gap, options={"xatol": 1e-10}
            ).fun,
            *(squares(x, y, [end], w) for end in gap),
        )
        for gap in pairwise(np.unique(x)[2:-2])
    )
    found = fitline.segments(x, y, breaks=1, weights=w)
    assert squares(x, y, places(found), w) == close(least, 9)
    assert 2 * w.sum() * found.cost == close(least, 9)


@pytest.mark.long
@pytest.mark.parametrize(("count", "rows"), [(2, 20), (3, 14)])
def test_more_breaks_nearly_always_equal_brute_force(count, rows):
    random, matches = np.random.default_rng(count), 0
    for _ in range(30):
        x = np.sort(random.uniform(0, 1, rows))
        y = design(x, random.uniform(0, 1, count)) @ random.normal(0, 10, count + 2) + random.normal(
            size=rows
        )
        found, least = 2 * rows * fitline.segments(x, y, breaks=count).cost, brute_force(x, y, count)
        assert found > least * (1 - 1e-9)
        matches += found < least * (1 + 1e-6)
    assert matches >= 27


@pytest.mark.parametrize("breaks", [[], [20], [20.25], [12.5, 40], [10, 25.5, 44.75]])
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1950, 1), (1e9, 1), (0, 2.0**-400)])
@pytest.mark.long
def test_an_exact_broken_line_is_recovered(breaks, offset, scale):
    x = np.arange(60.0)
    y = design(x, breaks) @ [5, 1, 2, -4, 3][: len(breaks) + 2]
    found = fitline.segments(x * scale + offset, y + offset)
    assert (np.array(places(found)) - offset) / scale == pytest.approx(breaks, abs=1e-6)
    assert np.array(slopes(found)) * scale == close([1, 3, -1, 2][: len(breaks) + 1], 9)
    assert found.predict(x * scale + offset).y - offset == pytest.approx(y, abs=1e-6)
    assert (found.change_p < 1e-20) if breaks else (found.change_p == 1)
    assert not found.warnings


def test_rounding_is_no_bend():
    x = 1e9 + 0.1 * np.arange(200)
    for y in (0.3 * x, 0.3 * np.arange(200), np.full(200, 0.1), np.zeros(200)):
        assert not fitline.segments(x, y).breaks
        assert fitline.segments(x, y, breaks=2).change_p == 1


def test_many_rows_are_searched_in_full():
    random = np.random.default_rng(0)
    x = random.uniform(0, 100, 3000)
    found = fitline.segments(x, design(x, [31.234, 70.5]) @ [0, 1, 2, -4] + random.normal(0, 1e-6, 3000))
    assert places(found) == pytest.approx([31.234, 70.5], abs=1e-5)


@pytest.fixture
def few():
    """Too few rows for any allowance for their order, so the errors are the textbook's."""
    x = np.arange(18.0)
    return x, design(x, [8.4]) @ [1, 0.2, 1] + np.random.default_rng(5).normal(0, 0.5, 18)


def test_given_breaks_have_the_errors_of_a_linear_model(few):
    x, y = few
    found, peer = fitline.segments(x, y, breaks=[12, 6]), sm.OLS(y, design(x, [6, 12])).fit()
    sums = peer.t_test(np.tril(np.ones((4, 4)))[1:] * [0, 1, 1, 1])
    assert np.array([each["slope_ci"] for each in found.segments]) == close(sums.conf_int(), 9)
    new = np.array([-3, 6, 9.5, 30])
    expected = peer.get_prediction(design(new, [6, 12]))
    assert found.predict(new).mean_ci == close(expected.conf_int(), 9)
    assert found.predict(new).prediction_interval == close(expected.conf_int(obs=True), 9)
    assert found.r_squared == close(peer.rsquared, 12)
    assert found.breaks == [{"x": 6, "x_ci": None}, {"x": 12, "x_ci": None}]


def test_a_found_break_has_the_profile_interval_and_slopes_allow_for_it(few):
    x, y = few
    found = fitline.segments(x, y, breaks=1, level=0.9)
    (place,), least = places(found), squares(x, y, places(found))
    for end in found.breaks[0]["x_ci"]:
        assert squares(x, y, [end]) == close(least * (1 + stats.f.ppf(0.9, 1, 14) / 14), 7)
    peer = sm.OLS(y, np.column_stack([design(x, [place]), x > place])).fit()
    expected = peer.t_test([[0, 1, 0, 0], [0, 1, 1, 0]]).sd
    assert [each["slope_se"] for each in found.segments] == close(expected, 9)


def test_replicates_that_agree_add_degrees_of_freedom_and_shared_errors_do_not():
    random, x = np.random.default_rng(1), np.repeat(np.arange(8.0), 5)
    y = abs(x - 3.5) + random.normal(0, 0.2, 40)
    assert fitline.segments(x, y, breaks=1).df == 36
    assert fitline.segments(x, y + np.repeat(random.normal(0, 0.7, 8), 5), breaks=1).df == 4


def test_a_z_is_found():
    x = np.arange(120.0)
    found = fitline.segments(x, np.clip(x, 45, 75) / 3 + np.random.default_rng(2).normal(size=120))
    assert places(found) == pytest.approx([45, 75], abs=4)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [50, 100, 200])
def test_false_alarms_power_and_coverage_with_serial_errors(rows):
    random, x, sets = np.random.default_rng(rows), np.arange(rows) / rows, 300
    rise, found = 20 * np.sqrt(50 / rows), []
    for _ in range(sets):
        noise, place = weather(random, rows, 0.6), random.uniform(0.3, 0.7)
        bent = fitline.segments(x, noise + rise * np.maximum(x - place, 0), breaks=1)
        intervals = [bent.breaks[0]["x_ci"], *(each["slope_ci"] for each in bent.segments)]
        covers = [low <= true <= high for (low, high), true in zip(intervals, (place, 0, rise), strict=True)]
        alarm = fitline.segments(x, x + noise, breaks=1).change_p < 0.05
        found.append([alarm, bent.change_p < 0.05, *covers, *np.ptp(intervals, axis=1)])
    alarms, power, *coverage = np.mean(found, axis=0)[:5]
    of_break, *of_slopes = np.median(found, axis=0)[5:]
    assert alarms <= 0.07
    assert power >= 0.75
    assert min(coverage) >= 0.87
    assert of_break < 0.4
    assert max(of_slopes) < 0.9 * rise
