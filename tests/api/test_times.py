"""Dates and durations on either axis, exact decimals, and labels that come in two spellings."""

from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from support import close

import fitline

HOURS = np.array([0, 12, 24, 36], "m8[h]")
ANALYSED = [date(2022, 1, 3), date(2022, 1, 14), date(2022, 1, 25)]


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("unit", ["h", "m", "s", "ms", "ns", "python"])
def test_durations_count_in_seconds(unit):
    elapsed = HOURS.tolist() if unit == "python" else HOURS.astype(f"m8[{unit}]")
    found = fitline.fit(elapsed, [10, 9, 8, 7])
    assert (found.slope, found.x_unit, found.y_unit) == (-1 / 43200, "second", None)
    assert found.predict(timedelta(hours=48)).y == found.predict(48 * 3600).y == close(6, 15)
    assert "× (x in seconds)" in found.report()
    back = fitline.fit([10, 9, 8, 7], elapsed)
    assert (back.slope, back.y_unit, back.invert(timedelta(hours=48)).x) == (-43200, "second", 6)
    assert back.residuals()["y"].to_list() == [0, 43200, 86400, 129600]


def test_a_missing_duration_leaves_its_row_out():
    found = fitline.fit([timedelta(seconds=1), None, timedelta(seconds=3)], [2, 9, 6])
    assert (found.rows, found.skipped, found.slope) == (2, 1, 2)


def test_dates_as_y_count_in_days_and_come_back_as_dates(tmp_path):
    fitline.fit([0, 10, 20], ANALYSED).save(tmp_path / "model.json")
    found = fitline.load(tmp_path / "model.json")
    assert (found.slope, found.y_unit, found.predict(30).y) == (1.1, "day", "2022-02-05")
    assert found.invert("2022-01-14").x == close(10, 12)
    assert found.report().startswith("y = 2022-01-03 + 1.1 days × x")
    assert "2022-02-05" in found.predict(30).report()
    assert fitline.fit([10, 20], ANALYSED[1:], through=(0, "2022-01-03")).to_dict()["through"] == [
        0,
        "2022-01-03",
    ]


@pytest.mark.parametrize("verb", [fitline.fit, fitline.descend])
def test_a_figure_of_dates_has_dates_on_its_axis(verb):
    figure = verb([0, 10, 20], ANALYSED).plot("line")
    figure.draw_without_rendering()
    assert "2022" in figure.axes[0].yaxis.get_offset_text().get_text()


def test_kinds_of_value_do_not_mix():
    with pytest.raises(fitline.DataError, match="mixes durations and numbers"):
        fitline.fit([timedelta(1), 2], [1, 2])
    with pytest.raises(fitline.DataError, match="needs numbers as x, not durations"):
        fitline.fit([1, 2], [1, 2]).predict(timedelta(1))
    with pytest.raises(fitline.OptionError, match="no natural zero"):
        fitline.fit([1, 2, 3], ANALYSED, log="y")
    with pytest.raises(fitline.DataError, match="x holds durations in one part of the data and numbers"):
        fitline.Moments.of(HOURS, range(4)) + fitline.Moments.of([1], [1])


@pytest.mark.parametrize("exact", [Decimal, Fraction])
@pytest.mark.parametrize(("start", "slope"), [("1700000000000000", 0.01), ("1700000000.000000", 1e7)])
def test_exact_numbers_keep_their_digits(exact, start, slope):
    x = [exact(f"{start}{step:03}") for step in (0, 100, 200, 300)]
    found = fitline.fit([*x, None], range(5))
    assert found.slope == close(slope, 12)
    assert found.predict(x[2]).y == close(2, 12)


def test_a_label_is_one_group_whatever_its_container(table, tmp_path):
    pl.DataFrame({"x": [3, 4], "y": [6, 8], "g": [1, 1]}).write_parquet(tmp_path / "b.parquet")
    found = fitline.fit("x", "y", data=[table(x=[1, 2], y=[2, 4], g=[1, 1]), tmp_path / "b.parquet"], by="g")
    assert (len(found), found[1].rows) == (1, 4)
    assert 1 in found and "1" in found and 2 not in found


def test_a_year_of_two_digits_takes_the_century_of_the_data(command, table):
    data = table(day=["1965-01-01", "1965-01-11", "1965-01-21"], y=[0, 10, 20])
    assert (
        command("fit", data, "--at", "31/01/65", "--json", "--save", "m.json").json["predictions"][0]["y"]
        == 30
    )
    ran = command("predict", "m.json", "--from", table("new.csv", day=["31/01/65"]), "--json")
    assert ran.json["predictions"][0]["y"] == 30
