"""Mixed groups are sorted before they are summed, and rows are gathered by x: neither may change a result."""

import pickle

import numpy as np
import pandas as pd
import pytest
from support import exact_fit

import fitline
from fitline.data import rows as data_rows
from fitline.moments import kernel as chosen
from fitline.moments import sorting, twin


def mixed(rows, groups, *, holes=False):
    """Groups of very unequal sizes. Some have unequal spread, and some drift."""
    random = np.random.default_rng(rows)
    group = (groups * random.random(rows) ** 3).astype(int)
    x = 1e6 + np.sort(random.random(rows))
    noise = random.normal(size=rows) * np.where(group % 3 == 1, x - 1e6, 1)
    y = x * group + noise + np.sin(20 * x) * (group % 3 == 2)
    if holes:
        y[random.random(rows) < 0.05] = np.nan
    return x, y, group


@pytest.mark.parametrize("holes", [False, True])
@pytest.mark.parametrize("kind", ["plain", "weighted", "float32", "long integers"])
def test_each_of_mixed_groups_is_as_if_fitted_alone(kernel, monkeypatch, kind, holes):
    monkeypatch.setattr(sorting, "_FEWEST_ROWS", 1500)
    monkeypatch.setattr(data_rows, "PART_ROWS", 1000)  # so that threads share the second pass
    x, y, group = mixed(4001, 9, holes=holes)
    weights = np.resize([1.0, 2.5, 0.0, 0.3, 7.0], len(x)) if kind == "weighted" else None
    if kind == "float32":
        x, y = (x - 1e6).astype("f4"), (y - 1e6 * group).astype("f4")
    elif kind == "long integers":
        x = 2**60 + ((x - 1e6) * 1e9).astype(int)
    found = fitline.fit(x, y, by=np.ma.masked_equal(group, 8) if holes else group, weights=weights)
    assert len(set(found.to_frame(checks=False)["errors"])) > 1
    for label in found.labels:
        own, line = group == label, found[label]
        alone = fitline.fit(x[own], y[own], weights=None if weights is None else weights[own])
        assert (line.rows, line.skipped, line.errors) == (alone.rows, alone.skipped, alone.errors)
        assert line.slope == pytest.approx(alone.slope, rel=1e-15)
        assert line.slope_ci == pytest.approx(alone.slope_ci, rel=1e-7)


def test_sorted_groups_of_every_short_length_are_exact():
    random = np.random.default_rng(0)
    group = np.repeat(np.arange(30), np.arange(3, 33))
    x = 1e9 + random.random(len(group))
    y = 3 * x + random.normal(size=len(x))
    found = fitline.fit(x, y, by=group, errors="classical")
    exact = [float(exact_fit(x[group == own], y[group == own]).slope) for own in range(30)]
    np.testing.assert_allclose(found.slope, exact, rtol=3e-16)


def test_a_bad_row_among_mixed_groups_is_named_where_it_was(kernel):
    x, y, group = mixed(4000, 9)
    y[2345] = np.inf
    with pytest.raises(fitline.DataError, match="row 2346: y is infinite"):
        fitline.fit(x, y, by=group)


@pytest.mark.parametrize("lines", [1, 7, 3000])
@pytest.mark.parametrize("values", ["few", "rounded", "of every size", "in order"])
def test_levels_are_those_of_a_group_by(kernel, lines, values):
    random, rows = np.random.default_rng(0), 5000
    line, w = random.integers(0, lines, rows), random.random(rows)
    x = {
        "few": random.choice([-1.0, -0.0, 0.0, 5e-324, 2.0], rows),
        "rounded": random.normal(size=rows).round(2),
        "of every size": random.normal(size=rows) * 10 ** random.uniform(-300, 300, rows),
        "in order": np.arange(rows) // 3 * 1.0,
    }[values]
    frame = pd.DataFrame({"line": line, "x": x + 0.0, "rows": 1, "w": w, "w_r": -w})
    expected = frame.groupby(["line", "x"], as_index=False).sum()
    columns = line, x, np.ones(rows, np.int64), w, -w
    count = int(chosen.loops.join_levels(np.empty(10 * rows), *columns))
    np.testing.assert_allclose(np.column_stack(columns)[:count], expected, rtol=1e-13)


@pytest.mark.parametrize("options", [{}, {"cost": "huber"}])
def test_the_twin_fits_the_same_spread(monkeypatch, options):
    random = np.random.default_rng(0)
    group = random.permutation(np.repeat([0, 1, 2], [70, 300, 201]))
    x = random.uniform(-1, 1, len(group))
    y = x + random.normal(size=len(x)) * np.where(group == 1, 0.1 + abs(x), (1.1 + x) ** 2)

    def spreads():
        estimate = fitline.fit(x, y, by=group, **options)._table.estimate
        return np.array([estimate.spread, estimate.spread_slope, estimate.spread_bend, estimate.spread_floor])

    compiled = spreads()
    monkeypatch.setattr(chosen.loops, "fit_spread", twin.fit_spread)
    np.testing.assert_allclose(compiled, spreads(), rtol=1e-9, equal_nan=False)


@pytest.mark.parametrize("errors", ["auto", "classical", "hc3"])
def test_the_comparison_of_many_rows_is_the_same_whenever_it_is_read(errors):
    random = np.random.default_rng(1)
    x, group = random.integers(1990, 2020, 100_100) * 1.0, random.integers(0, 5, 100_100)
    y = x + random.normal(size=len(x))
    early, late, pickled = (fitline.fit(x, y, by=group, errors=errors) for _ in range(3))
    expected = early.equal_slopes_p, early.shared_slope
    assert None not in expected
    x[:], y[:] = y * group, 0
    for found in late, pickle.loads(pickle.dumps(pickled)):
        assert (found.equal_slopes_p, found.shared_slope) == expected
