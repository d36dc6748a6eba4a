"""The accuracy that docs/methods.md promises, against exact arithmetic, on both kernels."""

from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from support import exact_fit

import fitline

pytestmark = pytest.mark.usefixtures("kernel")

fit = partial(fitline.fit, errors="classical")
XS = {
    "ordinary": lambda g, m: g.normal(3, 2, m),
    "seconds": lambda g, m: 1.7e9 + g.uniform(0, 100, m),
    "nanoseconds": lambda g, m: 1_700_000_000_000_000_000 + g.integers(0, 10**6, m),
    "wide integers": lambda g, m: g.integers(-(2**62), 2**62, m),
    "last digits": lambda g, m: 1 + g.permutation(m) % 7 * 2.0**-52,
    "float32": lambda g, m: (2e7 + 2 * g.permutation(m)).astype("f4"),
    "one far out": lambda g, m: np.append(0.0, 1e9 + g.normal(0, 1, m - 1)),
    "many sizes": lambda g, m: g.normal(0, 1, m) * 10.0 ** g.integers(-12, 12, m),
    "huge": lambda g, m: g.normal(5, 1, m) * 1e160,
    "tiny": lambda g, m: g.normal(5, 1, m) * 1e-160,
}


def made(kind, seed):
    g = np.random.default_rng([seed, list(XS).index(kind)])
    m = int([3, 17, 300, 4500, 9001][seed % 5])
    x = XS[kind](g, m)
    z = (x - x.min()).astype(float)
    z /= z.max()
    noise, offset = g.choice([0, 1e-13, 1e-7, 1e-3, 1, 100]), g.choice([0, 0, 1, 1e9])
    scale = {"huge": 1e150, "tiny": 1e-170}.get(kind, g.choice([1, 1, 1e-100, 1e100]))
    y = (offset + g.normal() * z + noise * g.normal(size=m)) * scale
    return g, x, y, (10 ** g.uniform(-3, 3, m) if seed % 3 == 0 else None)


def assert_as_promised(found, exact):
    def error(name):
        return abs(Fraction(getattr(found, name)) - getattr(exact, name))

    slope_scale = exact.sd_y / exact.sd_x
    intercept_scale = abs(exact.mean_y) + exact.sd_y + abs(exact.mean_x) * slope_scale
    assert error("slope") <= abs(exact.slope) / 10**15 + slope_scale / 10**26
    assert error("intercept") <= abs(exact.intercept) / 10**15 + intercept_scale / 10**26
    if exact.residual_sd >= exact.sd_y * exact.root_weight / 10**7:
        for name in ("slope_se", "intercept_se", "residual_sd"):
            assert error(name) <= getattr(exact, name) / 10**12
    else:
        assert error("residual_sd") <= exact.sd_y * exact.root_weight / 10**13


@pytest.mark.parametrize("kind", XS)
@pytest.mark.long
def test_whole_and_split_anywhere(kind):
    for seed in range(15):
        g, x, y, w = made(kind, seed)
        exact = exact_fit(x, y, w)
        assert_as_promised(fit(x, y, weights=w), exact)
        parts = np.split(np.arange(len(x)), np.sort(g.integers(0, len(x), g.integers(1, 9))))
        moments = sum(fitline.Moments.of(x[p], y[p], weights=w if w is None else w[p]) for p in parts)
        assert_as_promised(fit(moments), exact)


@pytest.mark.parametrize("kind", XS)
@pytest.mark.long
def test_with_missing_values_and_in_groups(kind):
    for seed in (2, 3, 4, 8, 9):
        g, x, y, w = made(kind, seed)
        y[g.random(len(y)) < 0.05] = np.nan
        group = g.integers(0, 3, len(y))
        lines = fit(x, y, weights=w, by=group)
        for found, rows in [
            (fit(x, y, weights=w), True),
            *((lines[k], group == k) for k in range(3)),
        ]:
            used = rows & ~np.isnan(y)
            assert (found.rows, found.skipped) == (used.sum(), (rows & np.isnan(y)).sum())
            assert_as_promised(found, exact_fit(x[used], y[used], w if w is None else w[used]))


@pytest.mark.slow
@pytest.mark.parametrize("grouped", [False, True])
def test_rows_enough_for_several_threads(grouped):
    g = np.random.default_rng(1)
    x = 1.7e9 + np.arange(600_000) / 8
    y = 0.25 * (x - 1.7e9) + g.normal(0, 1e-2, len(x))
    found = fit(x, y, by=np.zeros(len(x), int))[0] if grouped else fit(x, y)
    assert_as_promised(found, exact_fit(x, y))


def test_a_line_that_floats_hold_exactly_has_no_scatter():
    x = np.arange(10_000.0) + 1e9
    found = fit(x, 3 * x - 7)
    assert (found.slope, found.intercept, found.residual_sd, found.r_squared) == (3, -7, 0, 1)


@pytest.mark.parametrize("rows", [4, 5000])
@pytest.mark.parametrize("column", ["x", "y", "weights"])
def test_an_infinity_is_found_in_any_loop(rows, column):
    given = {name: np.arange(1.0, rows + 1) for name in ("x", "y", "weights")}
    given[column][-2] = np.inf
    with pytest.raises(fitline.DataError, match=f"row {rows - 1}: .*infinite"):
        fit(**given)


def test_times_stored_in_different_ticks_add_exactly():
    days = np.datetime64("2024-01-01") + np.array([0, 1, 3], "m8[D]")
    finer = np.datetime64("2024-01-05", "ns") + np.array([0, 12], "m8[h]")
    found = fit(fitline.Moments.of(days, [10, 12, 16]) + fitline.Moments.of(finer, [18, 19]))
    assert (found.slope, found.residual_sd) == (2, 0)


def test_every_row_of_a_table_of_all_kinds():
    parts = [made(kind, 1)[1:3] for kind in XS if kind not in ("nanoseconds", "wide integers")]
    x, y = (np.concatenate(column, dtype=float) for column in zip(*parts, strict=True))
    found = fit(x, y, by=np.arange(len(x)) // 17)
    for each, part in zip(found, parts, strict=True):
        assert_as_promised(each, exact_fit(*part))
