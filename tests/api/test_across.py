"""Wide tables: `across`. The same numbers in long form, or exact arithmetic, give what is expected."""

import csv
import re
import shlex
from functools import partial

import numpy as np
import polars as pl
import pytest
import support

import fitline
from fitline.exceptions import DataError, OptionError

close = partial(support.close, digits=9)
YEARS = [2015, 2016, 2017, 2018, 2019, 2020]
NORTH, SOUTH = [10, 12, 13, 17, 18, 21], [5, np.nan, 6, 6, 8, 9]
ROWS = "North,a,10,12,13,17,18,21\nSouth,a,5,,6,6,8,9\n"
WIDE = "name,zone,2015,2016,2017,2018,2019,2020\n" + ROWS


@pytest.fixture
def saved(tmp_path):
    def save(text, name="wide.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "options", [{}, {"log": "y"}, {"weights": "1/y^2"}, {"method": "theil-sen"}, {"cost": "huber"}], ids=str
)
def test_each_row_gets_the_line_of_its_long_form(saved, options):
    groups = fitline.fit(data=saved(WIDE), across="2015..2020", **options)
    long = fitline.fit(YEARS * 2, NORTH + SOUTH, by=["North"] * 6 + ["South"] * 6, **options)
    assert (groups.labels, groups.by, groups.rows, groups.skipped) == (["North", "South"], "name", 11, 1)
    assert [*groups.slope, *groups.slope_ci.ravel()] == close([*long.slope, *long.slope_ci.ravel()])


def test_one_row_is_a_fit_unless_groups_were_asked_for(saved):
    one = fitline.fit(data=saved(WIDE), across="2015..2020", where="name=North")
    assert (type(one), one.slope, one.x_name, one.y_name) == (fitline.Fit, close(2.2), "year", "value")
    zones = fitline.fit(data=saved(WIDE), across="2015..2020", by="zone")
    assert (zones.labels, zones["a"].rows) == (["a"], 11)


def test_rows_that_share_a_label_are_one_line_across_files(saved):
    files = [saved(WIDE), saved(WIDE.replace("South", "West"), "more.csv")]
    groups = fitline.fit(data=files, across="2015..2020")
    assert {label: groups[label].rows for label in groups.labels} == {"North": 12, "South": 5, "West": 5}


def test_within_and_cluster_take_the_place_of_the_labels(saved):
    shared = fitline.fit(data=saved(WIDE), across="2015..2020", within="name")
    long = fitline.fit(YEARS * 2, NORTH + SOUTH, within=["North"] * 6 + ["South"] * 6)
    assert (shared.slope, shared.slope_se) == close((long.slope, long.slope_se))


def test_where_chooses_cells_by_their_x_or_their_value(saved):
    where = ["name=North", "year>=2016", "value<21"]
    line = fitline.fit(data=saved(WIDE), across="2015..2020", where=where)
    assert (line.rows, line.slope) == (4, close(2.2))


def test_rows_without_text_are_labelled_by_their_lines(saved):
    groups = fitline.fit(data=saved("2015,2016,2017\n1,2,3\n2,4,6\n"), across="2015..2017")
    assert (groups.by, groups.labels, list(groups.slope)) == ("line", [2, 3], close([1, 2]))


@pytest.mark.parametrize(
    ("header", "step", "name", "unit"),
    [
        ("id,X1960,X1962,X1964", 2, "year", None),
        ("id,1960 [YR1960],1965 [YR1965],1970 [YR1970]", 5, "year", None),
        ("id,2020-01-01,2020-01-08,2020-01-15", 7, "date", "day"),
        ("id,Jul 2020,Aug 2020,Sep 2020", 31, "date", "day"),
        ("id,0:00:00,0:05:00,0:10:00", 300, "time", "second"),
        ("id,30 s,1 min,1 min 30 s", 30, "time", "second"),
        ("Time [min],0,2,4", 120, "Time", "second"),
        ("id,Day 0,Day 7,Day 14", 7, "Day", None),
        ("id,400 nm,450 nm,500 nm", 50, "x", None),
        ("id,1,2,3", 1, "x", None),
    ],
)
def test_the_offered_range_reads_each_kind_of_header(saved, command, header, step, name, unit):
    path = saved(f"{header}\nA1,0.5,1.5,2.5\nA2,0.5,2.5,4.5\n")
    refused = command("fit", path)
    offered = shlex.split(re.search("give (--across .*) for a line", refused.words)[1])
    result = command("fit", path, *offered, "--json").json
    assert [group["slope"] for group in result["groups"]] == close([1 / step, 2 / step])
    assert (refused.status, result["x_name"], result["x_unit"]) == (2, name, unit)


def test_a_plate_is_offered_its_times_and_not_its_cycles(saved, command):
    path = saved("Cycle,1,2,3\nTime [s],0,2,4\nA1,0.1,0.2,0.3\n")
    assert "give --across 0..4 for" in command("fit", path).words
    assert command("fit", path, "--across", "0..4", "--json").json["slope"] == close(0.05)


@pytest.mark.parametrize(
    ("verb", "text"), [("descend", WIDE), ("fit", "t,1,2,4\ns,V,V,V\n0,1,2,3\n1,2,3,5\n")]
)
def test_no_offer_where_it_would_not_help(saved, command, verb, text):
    refused = command(verb, saved(text))
    assert (refused.status, "--across" in refused.words) == (2, False)


def test_the_ends_may_be_given_as_bare_years(saved):
    assert fitline.fit(data=saved("id,X1960,X1961,X1962\na,1,3,5\n"), across="1960..1962").slope == close(2)


def test_headers_that_may_be_dates_are_asked_about(saved):
    path = saved("id,202011,202012,202101\na,0,30,61\n")
    with pytest.raises(DataError, match="--date-format %Y%m"):
        fitline.fit(data=path, across="202011..202101")
    assert fitline.fit(data=path, across="202011..202101", date_format="%Y%m").slope == close(1)


def test_dates_beside_other_numbers_and_a_label_with_gaps(saved, command):
    path = saved("Province,Country,Lat,1/22/20,1/23/20,1/24/20\n,A,33.5,0,1,2\nEast,B,41.1,0,2,4\n")
    assert "give --across 1/22/20..1/24/20 for" in command("fit", path).words
    groups = fitline.fit(data=path, across="1/22/20..1/24/20")
    assert (groups.labels, list(groups.slope)) == (["A", "B"], close([1, 2]))


@pytest.mark.parametrize("label", ["Total", "Totnes"])
def test_a_row_of_totals_is_pointed_out_in_parquet(tmp_path, label):
    frame = pl.DataFrame({"id": ["a", label], "0": [1, 1], "10": [2, 2], "20": [4, 4]})
    frame.write_parquet(tmp_path / "wide.parquet")
    notes = fitline.fit(tmp_path / "wide.parquet", across="0..20").notes
    assert any("a row of totals" in note for note in notes) == (label == "Total")


def test_a_frame_with_columns_of_several_types():
    frame = pl.DataFrame({"id": ["a", "b"], "0": [1, 2], "10": [1.5, None], "20": [2, 6], "30": [None, None]})
    assert list(fitline.fit(frame, across="0..30").slope) == close([0.05, 0.2])


@pytest.mark.parametrize(
    ("cell", "options", "message"),
    [
        ("1o", {}, 'line 2: "1o" in column "2017" is not a number'),
        ("-9999", {}, 'line 2: -9999 in column "2017" looks like a code'),
        ("0", {"log": "y"}, 'line 2, column "2017": y is 0'),
    ],
)
def test_a_bad_cell_is_named_by_its_line_and_column(saved, cell, options, message):
    with pytest.raises(DataError, match=message):
        fitline.fit(data=saved(WIDE.replace(",13,", f",{cell},")), across="2015..2020", **options)


def test_an_outlier_is_named_by_its_cell_and_a_saved_line_predicts(saved, tmp_path):
    y = [day + (-1) ** day / 10 + 9 * (day in (8, 12)) for day in range(20)]
    path = saved(f"id,{','.join(f'Day {day}' for day in range(20))}\na,{','.join(map(str, y))}\n")
    line = fitline.fit(data=path, across="Day 0..Day 19")
    assert 'line 2, columns "Day 8" and "Day 12"' in line.checks[0].message
    assert (line.checks[0].lines, set(line.residuals()["line"])) == ((2, 2), {2})
    line.save(tmp_path / "line.json")
    expected = np.polyval(np.polyfit(range(20), y, 1), 30)
    assert fitline.load(tmp_path / "line.json").predict(30).y == close(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x": "zone"}, "Leave out -x"),
        ({"y": "2015"}, "Leave out -y"),
        ({"weights": "2015"}, "cannot honour a column of weights"),
        ({"sigma": "2015"}, "cannot honour --sigma"),
        ({"scheduler": "unused"}, "cannot go with --scheduler"),
        ({"across": 2015}, "across is a range"),
        ({"across": "2015"}, "Give --across 2015..2020"),
        ({"across": "2015..2023"}, "Give --across 2015..2020"),
        ({"across": "zone..2020"}, 'column "zone" is not a number, a date or a time'),
    ],
)
def test_what_cannot_be_honoured_is_refused(saved, options, message):
    with pytest.raises((OptionError, DataError), match=message):
        fitline.fit(data=saved(WIDE), **{"across": "2015..2020"} | options)


@pytest.mark.slow
def test_a_dask_frame_is_refused(saved):
    import dask.dataframe

    with pytest.raises(OptionError, match="cannot go with a Dask frame"):
        fitline.fit(dask.dataframe.read_csv(saved(WIDE)), across="2015..2020")


def test_many_groups_without_a_line_share_one_sentence(saved):
    empty = "".join(f"Void {number},a,,,,,,\n" for number in range(9))
    report = str(fitline.fit(data=saved(WIDE + empty), across="2015..2020"))
    assert report.count("A line needs") == 1
    assert "Void 0 and 8 more have no line" in report


@pytest.mark.slow
def test_each_country_of_the_world_bank_has_numpys_slope():
    path = support.SHARED / "worldbank_rail_lines.csv"
    if not path.exists():
        pytest.skip("needs the published data")
    groups, years = fitline.fit(path, across="1960..2018"), np.arange(1960, 2019)
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))[5:]
    for name, *cells in rows:
        y = np.array([cell or "nan" for cell in cells[3:62]], float)
        known = ~np.isnan(y)
        if known.sum() < 2:
            assert groups[name].slope is None
        else:
            expected = np.polyfit(years[known], y[known], 1)[0]
            assert groups[name].slope == pytest.approx(expected, rel=1e-9, abs=1e-9)
    assert len(groups) == len(rows) == 264
