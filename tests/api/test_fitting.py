"""Worked figures, refusals and options in combination."""

import itertools
import json
import math
import pickle
import re

import numpy as np
import polars as pl
import pytest
from support import close

import fitline
from fitline import DataError, OptionError

X, Y = [1, 2, 3, 4, 5], [2, 4, 5, 8, 11]


def six(expected):
    return pytest.approx(expected, abs=5e-7)


def test_worked_example():
    found = fitline.fit(X, Y)
    assert [found.slope, found.slope_se, found.intercept, found.intercept_se] == six(
        [2.2, 0.230940, -0.6, 0.765942]
    )
    assert found.residual_sd == six(0.730297)
    at = found.predict(6)
    assert (at.y, at.extrapolated) == (six(12.6), True)
    assert (at.mean_ci, at.prediction_interval) == (six([10.162432, 15.037568]), six([9.232015, 15.967985]))
    back = found.invert(7)
    assert (back.x, back.x_ci, back.extrapolated) == (six(3.454545), six([2.272014, 4.751279]), False)


def test_too_uncertain_a_slope_has_no_inversion_interval():
    back = fitline.fit(X, [2, 1, 4, 2, 4]).invert(3)
    assert (back.x_ci, back.unbounded) == (None, True)
    assert "too uncertain" in back.report()


def test_sigma_and_weights_are_kept_apart():
    x, y = [0, 1, 2, 3], [0, 1, 2, 6]
    known, relative = fitline.fit(x, y, sigma=[1, 1, 1, 2]), fitline.fit(x, y, weights=[1, 1, 1, 0.25])
    assert (known.slope, known.intercept) == (relative.slope, relative.intercept) == (28 / 19, -6 / 19)
    assert (known.slope_se, relative.slope_se) == (six(0.584898), six(0.493026))
    assert known.slope_ci == pytest.approx([0.327, 2.620], abs=5e-4)
    assert known.chi_squared == close((6**2 + 3**2 + 12**2 + 18**2) / 19**2, 14)
    assert known.chi_squared_p == close(math.exp(-known.chi_squared / 2), 12)
    assert known.predict(1).prediction_interval is relative.predict(1).prediction_interval is None
    with pytest.raises(OptionError, match="sigma, not its weight"):
        known.predict(1, weights=1)
    with pytest.raises(OptionError, match="no sigma"):
        relative.predict(1, sigma=1)


def test_through_the_origin():
    found = fitline.fit([1, 2, 3], [11, 10, 12], through=(0, 0))
    assert (found.slope, found.slope_se, found.intercept, found.intercept_se) == (
        67 / 14,
        six(1.258644),
        0,
        None,
    )
    assert "uncentred R² 0.8785" in found.report()


def test_groups():
    found = fitline.fit([1, 2, 3, 4] * 2, [1, 2, 4, 4, 2, 5, 7, 10], by=list("AAAABBBB"))
    assert [(each.group, each.slope) for each in found.groups] == [("A", 1.1), ("B", 2.6)]
    assert found.equal_slopes_p == pytest.approx(0.00749, abs=5e-6)
    assert found.predict(5).to_frame().select("group", "y").rows() == [("A", 5.5), ("B", 12.5)]


def test_a_group_without_a_line_spoils_no_other():
    by = ["g10"] * 3 + ["g2"] * 3 + ["lone", None]
    found = fitline.fit([0.1, 0.1, 0.1, 1, 2, 3, 1, 1], [1, 2, 4, 2, 4, 6, 1, 1], by=by)
    assert found.to_frame().select("group", "slope").rows() == [("g2", 2), ("g10", None), ("lone", None)]
    assert (found.rows, found.skipped, found.equal_slopes_p) == (7, 1, None)
    assert "g10 has no line. x never varies" in found.report()
    with pytest.raises(fitline.NoLineError, match="never varies"):
        found["g10"].predict(1)


def test_laws_come_back_in_original_units():
    x = np.array([1.0, 2, 3, 5])
    growth = fitline.fit(x, 3 * 2 ** (x / 4), log="y")
    assert [growth.law["factor"], growth.law["doubling_time"]] == close([3, 4], 13)
    assert [growth.predict(8).y, growth.invert(24).x] == close([12, 12], 13)
    assert fitline.fit(x, 0.5**x, log="y").law["half_life"] == close(1, 13)
    assert fitline.fit(x + 20_000, 2**x, log="y").law["factor"] is None
    power = fitline.fit(x, 2 * x**1.5, log="both")
    assert "y = 2 × x^1.5" in power.report()
    assert [power.predict(4).y, power.invert(54).x] == close([16, 9], 13)
    assert fitline.fit(x, 2 * x**1.5, log="both", through=(1, 2)).slope == close(1.5, 14)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, 1, -1, 1, 1]}, "row 3: the weight is negative"),
        ({"weights": [1, math.inf, 1, 1, 1]}, "row 2: the weight is infinite"),
        ({"sigma": [1, 1, 1, 0, 1]}, "row 4: sigma is 0"),
        ({"log": "x"}, "row 1: x is 0, but a logarithm"),
        ({"log": "y"}, "row 2: y is -4"),
        ({"weights": "1/x"}, "row 1: x is 0, but the rule 1/x"),
        ({"weights": "1/z"}, "rules for weights are"),
    ],
)
def test_a_bad_value_names_its_row(options, message):
    with pytest.raises(DataError, match=message):
        fitline.fit([0, 1, 2, 3, 4], [2, -4, 5, 8, 11], **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": X, "sigma": X}, "not both"),
        ({"sigma": X, "errors": "hc3"}, "errors are known"),
        ({"sigma": X, "cost": "huber"}, "errors are known"),
        ({"cost": "huber", "errors": "hc3"}, "for least squares"),
        ({"level": 95}, "between 0 and 1"),
        ({"log": True}, "x or y or both"),
        ({"errors": "hc1"}, "classical or hc3 or ar1"),
        ({"through": 0}, "must be a point"),
        ({"through": (0, 0), "log": "y"}, "logarithm"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    with pytest.raises(OptionError, match=message):
        fitline.fit(X, Y, **options)


def test_a_misspelt_keyword_is_not_ignored():
    with pytest.raises(TypeError, match="weight"):
        fitline.fit(X, Y, weight=X)


def test_bare_moments_refuse_what_needs_rows():
    moments = fitline.Moments.of(X[:2], Y[:2]) + fitline.Moments.of(X[2:], Y[2:])
    found = fitline.fit(moments)
    assert found.to_dict() == fitline.fit(X, Y).to_dict() | {"checks": None}
    for use in (lambda: found.checks, found.residuals, lambda: fitline.fit(moments, cost="huber")):
        with pytest.raises(OptionError, match="bare moments"):
            use()
    with pytest.raises(OptionError, match="already summed"):
        fitline.fit(moments, log="y")
    with pytest.raises(OptionError, match="weighted in different ways"):
        moments + fitline.Moments.of(X, Y, sigma=X)


def test_checks_refuse_data_that_changed_after_the_fit():
    y = np.array(Y, float)
    found = fitline.fit(X, y)
    y[2] = 50
    with pytest.raises(DataError, match="changed"):
        _ = found.checks
    assert "data have changed" in found.report()


def test_a_result_can_be_pickled(table):
    found = fitline.fit(table(x=X, y=Y))
    assert pickle.loads(pickle.dumps(found)).predict(6).to_dict() == found.predict(6).to_dict()


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([2020, 2021, 2022], [10, 10.126, 10.252]),
        (1.7e9 + np.arange(4), [1.1, 3.3, 5.2, 7.9]),
        (X, [9, 7, 6, 2, 1]),
    ],
)
def test_the_printed_equation_gives_back_the_fitted_values(x, y):
    found = fitline.fit(x, y)
    intercept, sign, slope = re.match(r"y = (\S+) (.) (\S+) × x", found.report()).groups()
    printed = float(intercept) + float(sign + slope) * np.array(x)
    assert printed == pytest.approx(np.polyval(np.polyfit(x - np.mean(x), y, 1), x - np.mean(x)), abs=1e-3)


def test_a_dated_report_speaks_of_years_and_the_first_date():
    x = np.datetime64("2000-01-01") + np.timedelta64(1461, "D") * np.arange(4)
    assert fitline.fit(x, [5, 13, 21, 29]).report().startswith("y = 5 + 2 × (years since 2000-01-01)")


def test_a_notebook_shows_names_as_text():
    page = fitline.fit(pl.Series("<script>", X), Y)._repr_html_()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert "data:image/png" in page


WEIGHTINGS = [{}, {"weights": "1/x"}, {"weights": np.linspace(1, 2, 80)}, {"sigma": np.linspace(1, 2, 80)}]
METHODS = [{}, {"errors": "hc3"}, {"errors": "ar1"}, {"cost": "huber"}]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("weighting", "method"),
    [(w, m) for w, m in itertools.product(WEIGHTINGS, METHODS) if not (m and "sigma" in w)],
)
def test_options_combine_and_survive_saving(weighting, method, tmp_path):
    g = np.random.default_rng(0)
    x, group = g.uniform(1, 9, 80), np.arange(80) % 2
    y = 10 + 2 * x + 3 * g.normal(size=80)
    for log, through in itertools.product([None, "x", "y", "both"], [None, (1, 12)]):
        options = weighting | method | {"log": log, "through": through}
        lines = fitline.fit(x, y, by=group, **options)
        own = {name: v[1::2] if isinstance(v, np.ndarray) else v for name, v in options.items()}
        alone = fitline.fit(x[1::2], y[1::2], **own)
        assert [lines[1].slope, lines[1].slope_se] == close([alone.slope, alone.slope_se], 10)
        for found in (lines, alone):
            figures = json.loads(json.dumps(found.to_dict(), allow_nan=False))
            assert all(hasattr(found, key) for key in figures)
            assert not re.search(r"\b(nan|inf)\b", found.report() + found.predict(4).report())
            assert not any(dtype.is_nested() for dtype in found.to_frame().dtypes)
            assert len(found.residuals()) == found.rows
            found.save(tmp_path / "model.json")
            loaded = fitline.load(tmp_path / "model.json")
            assert loaded.to_dict() == found.to_dict()
            assert loaded.predict([2, 20]).to_dict() == found.predict([2, 20]).to_dict()
            assert loaded.invert([8, 12]).to_dict() == found.invert([8, 12]).to_dict()


def test_a_small_file_is_read_once(table):
    path = table(x=X, y=Y)
    found = fitline.fit(path, cost="huber")
    path.unlink()
    assert (found.checks, len(found.residuals())) == ([], 5)


def test_predicting_keeps_a_columns_gaps_and_digits():
    import pyarrow as pa

    start = 1_700_000_000_000_000_000
    found = fitline.fit(start + np.arange(3), [0, 1, 2])
    cells = pa.chunked_array([pa.array([start + 1, None]), pa.array([start + 2])])
    for asked in (cells, cells.dictionary_encode(), pl.Series([start + 1, None, start + 2])):
        assert found.predict(asked).to_frame()["y"].to_list() == [1, None, 2]
