"""The same rows give the same line, interval and p: in other units, from another origin, in another order."""

import json

import numpy as np
import pytest
from pytest import approx

import fitline

METHODS = {
    "squared": {},
    "huber": {"cost": "huber"},
    "median": {"cost": "absolute"},
    "quantile": {"quantile": 0.75},
    "theil-sen": {"method": "theil-sen"},
    "passing-bablok": {"method": "passing-bablok"},
    "deming": {"method": "deming"},
    "york": {"method": "york"},
}
every_method = pytest.mark.parametrize("method", METHODS)
START, DAY = np.datetime64("2001-03-04"), np.timedelta64(1, "D")


def rows(seed):
    """Whole steps of x, some repeated; errors that are sound, drift or spread; y that may be rounded."""
    random = np.random.default_rng(seed)
    count = int(random.integers(25, 90))
    x = np.arange(count) // (3 if seed % 4 == 3 else 1)
    errors = random.normal(size=count)
    if seed % 3 == 1:
        for row in range(1, count):
            errors[row] += 0.7 * errors[row - 1]
    if seed % 3 == 2:
        errors *= np.linspace(0.2, 3, count)
    y = 10 + 0.5 * x + errors
    return x, np.round(y, 1) if seed % 2 else y


def fit(method, x, y, x_unit=1.0, y_unit=1.0, **options):
    """Known errors are in the units of the rows."""
    if method == "deming":
        options["sigma_ratio"] = x_unit / y_unit
    if method == "york":
        options |= {"sigma_x": np.full(len(x), x_unit), "sigma": np.full(len(x), y_unit)}
    return fitline.fit(x, y, **METHODS[method], **options)


def figures(found, times=1.0):
    return [found.slope * times, *np.multiply(found.slope_ci, times), found.slope_p]


def same(values):
    return approx(values, rel=1e-7, abs=1e-12)


@every_method
@pytest.mark.long
def test_other_units_and_another_origin(method):
    x_unit = 1.8 if method == "passing-bablok" else 24.0  # it takes x and y to share their units
    for seed in range(24):
        x, y = rows(seed)
        first = fit(method, x, y)
        second = fit(method, x_unit * x - 77.7, 1.8 * y + 32, x_unit, 1.8)
        assert figures(second, x_unit / 1.8) == same(figures(first)), seed
        assert second.predict(x_unit * 5 - 77.7).y == approx(1.8 * first.predict(5).y + 32), seed


@every_method
@pytest.mark.parametrize("kind", ["dates", "durations", "years"])
@pytest.mark.long
def test_dated_rows_in_any_order(method, kind):
    for seed in range(12):
        steps, y = rows(seed)
        x = {"dates": START + DAY * steps, "durations": steps.astype("m8[s]"), "years": 1900 + steps}[kind]
        first = fit(method, x, y)
        swapped = np.r_[:7, 20, 8:20, 7, 21 : len(x)]
        for order in (slice(None, None, -1), swapped, np.random.default_rng(seed).permutation(len(x))):
            second = fit(method, x[order], y[order])
            assert figures(second) == same(figures(first)), seed
            assert second.predict(x[3]).y == approx(first.predict(x[3]).y), seed


@every_method
@pytest.mark.long
def test_dated_files_in_any_order(method, table):
    steps, y = rows(1)
    thirds = np.array_split(np.arange(len(y)), 3)
    paths = [
        table(f"{n}.csv", day=START + DAY * steps[own], y=y[own], s=[1] * len(own))
        for n, own in enumerate(thirds)
    ]
    options = METHODS[method] | ({"sigma": "s", "sigma_x": "s"} if method == "york" else {})
    expected = figures(fit(method, START + DAY * steps, y))
    for order in ([0, 1, 2], [2, 1, 0], [1, 2, 0]):
        assert figures(fitline.fit("day", "y", data=[paths[n] for n in order], **options)) == same(expected)


@pytest.mark.parametrize("method", [*METHODS, "hc3"])
@pytest.mark.parametrize("far_y", [False, True])
@pytest.mark.long
def test_a_group_far_from_the_others_keeps_its_digits(method, far_y):
    options = {"errors": "hc3"} if method == "hc3" else {}
    method = "squared" if options else method
    steps, y = np.arange(30), np.round(100 * rows(2)[1][:30]).astype(int)
    far = 1_700_000_000_000_000_000
    x, both = np.r_[steps, far + 3 * steps], np.r_[y, y + far * far_y]
    groups = fit(method, x, both, by=np.repeat(["near", "far"], 30), **options)
    assert figures(groups["near"]) == same(figures(fit(method, steps, y, **options)))
    alone = fit(method, 3 * steps, y, **options)
    assert figures(groups["far"]) == same(figures(alone))
    if not far_y:
        assert groups["far"].predict(far + 7).y == approx(alone.predict(7).y)
        assert groups["far"].residuals()["residual"].to_list() == approx(
            alone.residuals()["residual"].to_list()
        )
    if method != "york":
        grid = fit(method, x.reshape(2, -1), both.reshape(2, -1), axis=1, **options)
        assert [grid.slope[1], *grid.slope_ci[1]] == same(figures(alone)[:3])


@pytest.mark.parametrize("options", [{}, {"errors": "hc3"}, {"method": "theil-sen"}])
def test_a_shared_slope_of_groups_that_are_far_apart(options):
    steps, y, labels = np.tile(np.arange(30), 2), rows(0)[1][:60], np.repeat([0, 1], 30)
    near, far = (
        fitline.fit(steps + gap * labels, y, within=labels, **options) for gap in (5000, 17 * 10**17)
    )
    assert figures(far) == same(figures(near))
    assert far.line_for(1).predict(17 * 10**17 + 4).y == approx(near.line_for(1).predict(5004).y)


@pytest.mark.parametrize("method", ["median", "quantile", "theil-sen"])
@pytest.mark.parametrize("start", [0, 10**6])
def test_a_saved_model_holds_no_row(method, start, tmp_path):
    random = np.random.default_rng(0)
    x = start + np.sort(random.uniform(0, 50, 41))
    y = 3 * x + random.uniform(0, 0.1, 41)
    for options in [{}, {"within": np.arange(41) % 3}][: 1 + (method == "theil-sen")]:
        found = fit(method, x, y, **options)
        found.save(tmp_path / "model.json")
        numbers = []
        json.loads(
            (tmp_path / "model.json").read_text(), parse_float=lambda s, into=numbers: into.append(float(s))
        )
        assert not np.isclose(np.array(numbers)[:, None], y, rtol=1e-12, atol=0).any()
    assert fit(method, x, y).predict(x[5]).y == approx(y[5], abs=0.1)
