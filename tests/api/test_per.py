"""`per` sets the unit of reports and figures, and leaves the keys alone."""

import numpy as np
import pytest

import fitline

STEPS = np.arange(40)
YEARS, DATES = 1980 + STEPS, np.datetime64("2020-01-01") + STEPS.astype("m8[D]")
Y = 3 + 0.5 * STEPS  # a half for each year, day or second


@pytest.mark.parametrize(
    ("x", "per", "equation"),
    [
        (YEARS, "decade", "y = 3 + 5 × (decades since 1980)"),
        (YEARS, "century", "y = 3 + 50 × (centuries since 1980)"),
        (DATES, "week", "y = 3 + 3.5 × (weeks since 2020-01-01)"),
        (DATES, "year", "y = 3 + 182.625 × (years since 2020-01-01)"),
        (STEPS.astype("m8[s]"), "minute", "y = 3 + 30 × (x in minutes)"),
    ],
)
def test_one_line_and_its_saved_model(x, per, equation, tmp_path):
    fit = fitline.fit(x, Y, per=per)
    fit.save(tmp_path / "model.json")
    for each in (fit, fitline.load(tmp_path / "model.json")):
        assert each.slope == 0.5
        assert equation in each.report()
        assert f"slope per {per}" in each.report()


def test_many_lines():
    groups = fitline.fit(DATES, Y, by=STEPS % 2, per="week")
    windows = fitline.fit(DATES, Y, window=5, per="week")
    grid = fitline.fit(DATES, np.column_stack([Y, Y]), axis=0, per="week")
    for result in (groups, windows, grid):
        assert "week" in result.report()
        assert "3.5" in result.report().split()
        assert result.to_frame().select("slope", "x_unit").row(-1) == (0.5, "day")
    assert next(windows.frames())["x_unit"][0] == "day"


def test_growth_is_in_that_unit():
    report = fitline.fit(YEARS, 2 ** (STEPS / 20), log="y", per="decade").report()
    assert "Growth rate per decade: 41.42%" in report
    assert "Doubling time in decades: 2 " in report


@pytest.mark.parametrize(
    ("x", "options", "reason"),
    [
        (STEPS, {"per": "day"}, "numbers from 0 to 39"),
        (YEARS, {"per": "day", "log": "x"}, "logarithm"),
        (YEARS, {"per": "fortnight"}, "per must be second or"),
    ],
)
def test_refusals(x, options, reason):
    with pytest.raises(fitline.OptionError, match=reason):
        fitline.fit(x, Y, **options)
