"""Habits of real files that must neither change the line nor stop the run."""

import random
import subprocess
import sys
from datetime import date, time

import openpyxl
import polars as pl
import pytest

import fitline


def column(*cells, separator="\t"):
    return f"t{separator}y\n" + "".join(f"{cell}{separator}{row}\n" for row, cell in enumerate(cells))


def xs(table):
    return [x for x, _ in table.pairs]


RACES = "date,{},y\n2024-05-01,3:10:00,1\n2024-05-01,3:55:00,2\n2024-05-02,{},3\n"
DAYS = ["2024-05-01", "2024-05-01", "2024-05-02"]


@pytest.mark.parametrize("name", ["finish", "Finish time", "sleep", "elapsed", "chip_time", "Laufzeit"])
@pytest.mark.parametrize("last", ["", "DNF", "4:20:00"])
@pytest.mark.long
def test_times_that_are_not_named_as_a_clocks_change_nothing(read, name, last):
    table = read(RACES.format(name, last), "date", "y")
    assert xs(table) == DAYS and 'name it "time"' in table.notes


@pytest.mark.parametrize(
    "name", ["Time", "local_time", "Time of day", "Heure", "TIME (EST)", "hh:mm:ss", "UTC"]
)
@pytest.mark.long
def test_a_clock_is_joined_unless_the_user_says_no(read, name):
    text = RACES.format(name, "4:20:00")
    table = read(text, "date", "y")
    assert xs(table)[2] == "2024-05-02T04:20" and "--date-format none" in table.notes
    assert xs(read(text, "date", "y", date_format="none")) == DAYS
    assert xs(read(text, "date", "y", date_format="%Y-%m-%d")) == xs(table)


def test_typed_dates_can_be_kept_apart_from_their_times(read):
    frame = pl.DataFrame({"day": [date(2024, 1, 1)] * 2, "time": [time(1), time(2)], "y": [1, 2]})
    assert xs(read(frame, "day", "y", date_format="none")) == ["2024-01-01"] * 2


def test_a_blank_time_of_day_drops_its_row_only_on_request(command, save):
    arguments = ["fit", save(RACES.format("time", "") + "2024-05-03,1:00:00,5\n"), "-x", "date", "-y", "y"]
    message = command(*arguments).words
    assert "line 4" in message and "--missing ''" in message and "--date-format none" in message
    for options, rows in ((["--missing", ""], 3), (["--where", "y!=3"], 3), (["--date-format", "none"], 4)):
        assert command(*arguments, *options, "--json").json["rows"] == rows


@pytest.mark.parametrize("names", [",a", ",a,b", ",,", ",a,b,c"])
@pytest.mark.parametrize("large", range(1, 7))
@pytest.mark.long
def test_an_unquoted_thousand_is_refused_however_many_rows_have_one(read, refusal, names, large):
    ys, empty = range(400 + 100 * large, 1000 + 100 * large, 100), "," * names.count(",")
    text = f"x,y{names}\n" + "".join(f"{x},<{y:,}>{empty}\n" for x, y in enumerate(ys))
    assert "quotes" in refusal(text.replace("<", "").replace(">", ""), "x", "y")
    assert read(text.replace("<", '"').replace(">", '"'), "x", "y").pairs == list(enumerate(ys))


@pytest.mark.parametrize(
    "text",
    [
        "x,y,a,b\n1,200,,,\n2,300,,,\n",
        "x,y,a,b,\n1,200,5,,\n2,300,7,,\n",
        "x,y,z\n1,200,100,\n2,300,150,\n",
        "x,y,a,b\n1,200\n2,300,,\n",
    ],
)
def test_spare_commas_are_still_harmless(read, text):
    assert read(text, "x", "y").pairs == [(1, 200), (2, 300)]


MEASURED = "x,y\n10,41\n20,79\n30,122\n40,158\n50,203\n70,281\n"


@pytest.mark.parametrize(
    "below", ["36.67,147.33", f"{220 / 6},{884 / 6}", "36.7,147.3\n21.6,86.9", "220,884\n36.7,147.3"]
)
def test_means_with_no_label_are_asked_about(read, refusal, below):
    message = refusal(f"{MEASURED}{below}\n")
    assert "line 8" in message and "--lines 1-7" in message
    assert read(f"{MEASURED}{below}\n", lines="1-7").pairs == read(MEASURED).pairs
    assert len(read(f"{MEASURED}{below}\n", lines="1-").pairs) > 6


def test_a_workbooks_row_of_whole_means_is_asked_about(refusal, tmp_path):
    book = openpyxl.Workbook()
    for row in [("x", "y"), (10, 41), (20, 79), (30, None), (30, 122), (40, 158), (50, 200), (30, 120)]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert "row 8: this row is the mean" in refusal(tmp_path / "book.xlsx")


@pytest.mark.parametrize(
    "rows",
    [
        [(1, 2), (2, 4), (4, 8), (5, 10), (3, 6)],
        [(1, 0.101), (2, 0.203), (4, 0.398), (5, 0.502), (3, 0.302)],
        [(1, 2), (5, 4), (2, 1), (4, 5), (4, 4), (3, 3)],
        [(x, 2 * x) for x in (1, 2, 3, 4, 10, 50)],
    ],
)
def test_a_last_measurement_near_the_middle_is_data(read, rows):
    assert read("x,y\n" + "".join(f"{x},{y}\n" for x, y in rows)).pairs == rows


@pytest.mark.parametrize("blank", ["#\n", "# \n#\n", "# -----\n", "#\n\n"])
@pytest.mark.parametrize("separator", ", \t")
def test_a_commented_header_may_stand_above_an_empty_comment(read, blank, separator):
    table = read(f"# Source: ours\n#\n# a|b\n{blank}1|2\n2|5\n".replace("|", separator), "a", "b")
    assert table.pairs == [(1, 2), (2, 5)]


@pytest.mark.parametrize("seed", range(2))
def test_minutes_may_go_on_as_hours(read, small_pieces, seed):
    seconds = list(range(0, 9000, 10))
    if seed:
        random.Random(seed).shuffle(seconds)
    cells = (
        f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}" if s >= 3600 else f"{s // 60}:{s % 60:02}"
        for s in seconds
    )
    table = read(column(*cells))
    assert [x / 1e9 for x in xs(table)] == seconds and "minutes and seconds" in table.notes


@pytest.mark.parametrize(
    "cells", [("22:00", "23:00", "1:00:15"), ("0:30", "1:00", "1:30:20"), ("25:00", "30:00", "36:00:30")]
)
def test_short_times_that_could_be_hours_are_asked_about(read, refusal, cells):
    assert "--date-format '%M:%S'" in refusal(column(*cells))
    assert [len(read(column(*cells), date_format=form).pairs) for form in ("%M:%S", "%H:%M")] == [3, 3]


@pytest.mark.parametrize("unit", ["C", " °C", " kg", "µg/m³", " m/s2", "\xa0мм"])
@pytest.mark.parametrize(("separator", "mark"), [",.", ";,", "\t."])
def test_one_unit_after_every_value_is_set_aside(read, unit, separator, mark):
    table = read(column(f"-1{mark}5{unit}", "NA", f"20{unit}", f"3{mark}25{unit}", separator=separator))
    assert xs(table) == [-1.5, 20, 3.25] and f'"{unit.strip()}"' in table.notes


@pytest.mark.parametrize(("header", "names"), [("t,m\n", ()), ("Trial\nt,m\n", ("t", "m")), ("", (1, 2))])
@pytest.mark.parametrize("rows", ["1 s,2.5 g\n2 s,4 g\n3 s,7 g\n", "1s,2.5g\n2s,4g\n3s,7g\nSource: ours\n"])
def test_both_columns_may_have_units(read, header, names, rows):
    assert read(header + rows, *names).pairs == [(1, 2.5), (2, 4), (3, 7)]


@pytest.mark.long
def test_two_units_are_refused_however_far_apart(read, refusal, save, small_pieces):
    text = column(*(f"{n} g" for n in range(3000)), "3 kg")
    assert 'mixes "g" and "kg"' in refusal(text)
    assert len(read(text, where=["y<3000"]).pairs) == 3000
    paths = [save(column(f"1 {unit}", f"2 {unit}"), unit) for unit in ("mV", "MV")]
    with pytest.raises(fitline.DataError, match='mixes "MV" and "mV"'):
        fitline.fit("t", "y", data=paths)


def test_what_is_not_one_unit_is_refused(refusal):
    assert 'line 4: "3" in column "t" has no unit' in refusal(column("1 g", "2 g", "3"))
    assert "is not a number" in refusal(column("12 PM", "1 PM", "2 PM"))


def test_where_compares_numbers_that_have_a_unit(read, refusal):
    text = column("9 g", "10 g", "11 g")
    assert [xs(read(text, where=[test])) for test in ("t>9", "t!=10", "t=9 g")] == [[10, 11], [9, 11], [9]]
    assert "holds numbers" in refusal(text, where=["t>9 g"])


def test_labels_that_look_like_values_are_still_no_candidates(read):
    assert read("well,set,x,y\n1A,Set 10,1,2\n2A,Set 11,2,5\n").names == ("x", "y")


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["março 2022", "maio 2022", "Outubro 2022"], ["03-01", "05-01", "10-01"]),
        (["1 мая 2022 г.", "15 ОКТЯБРЯ 2022"], ["05-01", "10-15"]),
        (["1er févr. 2022", "14 juillet 2022", "3 juin 2022 10:30"], ["02-01", "07-14", "06-03T10:30"]),
        (["2 de enero de 2022", "15-dic-22"], ["01-02", "12-15"]),
        (["ene-22", "feb-22", "mar-22", "abr-22"], ["01-01", "02-01", "03-01", "04-01"]),
        (["3. Jan. 2022", "3. März 2022"], ["01-03", "03-03"]),
        (["मार्च 2022", "जुलाई 2022"], ["03-01", "07-01"]),
        (["listopad 2022", "grudzień 2022"], ["11-01", "12-01"]),  # Polish
        (["listopad 2022", "studeni 2022"], ["10-01", "11-01"]),  # Croatian
    ],
)
def test_months_in_other_languages(read, cells, meant):
    assert xs(read(column(*cells))) == [f"2022-{day}" for day in meant]


@pytest.mark.parametrize("others", [(), ("grudzień 2022", "studeni 2022")])
def test_a_name_of_two_months_is_refused_unless_one_language_fits(refusal, others):
    assert "October or November" in refusal(column("listopad 2021", "listopad 2022", *others))


@pytest.mark.parametrize("date_format", ["%d %b %Y", "%d %B %Y"])
def test_a_format_and_where_take_other_languages(read, date_format):
    text = column("3 Mai 2022", "4 Oktober 2022", "5 Dez 2022")
    assert xs(read(text, date_format=date_format, where=["t>2022-06-01"])) == ["2022-10-04", "2022-12-05"]


def test_a_foreign_month_with_no_value_does_not_end_the_table(read):
    table = read("t,y\nJan 2022,1\nApr 2022,2\nMai 2022,\nJun 2022,4\n")
    assert (len(table.pairs), table.skipped) == (3, 1)


@pytest.mark.long
def test_english_dates_and_titles_load_no_other_language(save):
    path = save("Survey 2021\nrun,t,y\nRun 1,Mon 3 Jan 2022 10:00 UTC,1\nRun 2,4 March 2022,2\n")
    code = "import sys, fitline; fitline.fit('t', 'y', data=sys.argv[1]); print('babel' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True).strip() == "False"
