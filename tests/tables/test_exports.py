"""What loggers, stopwatches and spreadsheets write."""

from datetime import date, datetime, time, timedelta

import numpy as np
import polars as pl
import pytest

from fitline.data.request import Columns, Reading
from fitline.data.tables import open_tables, parse_dates, read_rows

STAMPS = [datetime(2024, 1, 30, 22, 30) + timedelta(hours=11 * n) for n in range(6)]
MEANT = [(stamp.isoformat(timespec="minutes"), n) for n, stamp in enumerate(STAMPS)]


def log(header, form):
    return header + "".join(f"\n{stamp.strftime(form)}{n}" for n, stamp in enumerate(STAMPS)) + "\n"


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("day,time,y", "%Y-%m-%d,%H:%M:%S,"),
        ("day;Uhrzeit;y", "%d.%m.%Y;%H:%M;"),
        ("day\ttime\ty", "%m/%d/%y\t%I:%M %p\t"),
        ("day time y", "%m/%d/%Y %I:%M:%S %p "),
        ("day,Time (UTC),y", "%Y-%m-%d,%H%M,"),
        ("day;time;y", "%d.%m.%Y;%H.%M.%S;"),
        ("time,day,y", "%H:%M:%SZ,%d %b %Y,"),
    ],
)
def test_dates_that_repeat_are_joined_with_their_times(read, header, form):
    table = read(log(header, form), "day", "y")
    assert table.pairs == MEANT and "joined with the times" in table.notes


def test_typed_dates_and_times_are_joined(read):
    frame = pl.DataFrame({"day": [date(2024, 1, 1)] * 2, "time": [time(1, 5), time(2, 5)], "y": [1, 2]})
    assert read(frame, "day", "y").pairs == [("2024-01-01T01:05", 1), ("2024-01-01T02:05", 2)]


def test_times_are_joined_however_the_rows_are_split(save):
    header, *rows = log("day,time,y", "%Y-%m-%d,%H:%M,").splitlines()
    files = [save(f"{header}\n{row}\n", f"{n}.csv") for n, row in enumerate(rows)]
    _, settled = open_tables(files, Columns("day", "y"), Reading(), lambda s: [b.x[0] for b in s.blocks()])
    assert [x for part in settled.results for x in part] == STAMPS


@pytest.mark.parametrize(("name", "second"), [("sunrise", "2024-01-02"), ("elapsed", "2024-01-01")])
def test_other_times_stay_apart(read, name, second):
    table = read(f"day,{name},y\n2024-01-01,7:10:00,1\n{second},7:09:00,2\n", "day", "y")
    assert table.pairs == [("2024-01-01", 1), (second, 2)]


def test_a_bad_time_of_day_is_named(read, refusal):
    text = log("day,time,y", "%Y-%m-%d,%H:%M,") + "2024-02-03,late,9\n"
    message = refusal(text, "day", "y")
    assert 'line 8: "late" in column "time"' in message and "--missing late" in message
    assert read(text, "day", "y", missing=("late",)).pairs == MEANT


@pytest.mark.parametrize(
    ("name", "form", "second"),
    [
        ("t", "%Y%m%d%H", "2024-01-31T09:00"),
        ("t", "%Y%m%d%H%M", "2024-01-31T09:30"),
        ("t", "%Y%m%d%H%M%S", "2024-01-31T09:30"),
        ("date", "%y%m%d", "2024-01-31"),
        ("date", "%d%m%Y", "2024-01-31"),
        ("date", "%m%d%Y", "2024-01-31"),
    ],
)
def test_stamps_of_digits_are_asked_about(read, refusal, name, form, second):
    text = log(f"{name},y", f"{form},")
    assert f"--date-format {form} " in refusal(text)
    assert read(text, date_format=form).pairs[1] == (second, 1)


def test_serial_numbers_of_six_digits_are_numbers(read):
    table = read("serial,y\n240131,1\n240201,2\n")
    assert table.pairs == [(240131, 1), (240201, 2)] and not table.notes


def test_two_digit_years_lie_near_the_fitted_data(save):
    meant = [datetime(1966, 1, 1), datetime(2001, 1, 1)]
    assert parse_dates(["01/01/66"], near=0.5)[0] == meant[0]
    assert parse_dates(["01/01/66"], "%d/%m/%y", near=20_000)[0] == datetime(2066, 1, 1)
    rows = read_rows(save("day\n01/01/66\n"), None, Reading(), likely="day", unit="day", near=0)
    assert rows.values[0] == meant[0]
    assert parse_dates(["01/01/01"], near=0)[0] == meant[1]


def test_a_stopwatch_gives_minutes_and_seconds(save):
    path = save("t\n1:30.5\n12:00.25\n-0:01.5\n0:10:00\n")
    rows = read_rows(path, None, Reading(), likely="t", unit="second")
    assert list(rows.values / np.timedelta64(1, "s")) == [90.5, 720.25, -1.5, 600]


@pytest.mark.parametrize("cells", [("$5.50", " $-   ", "($2.00)"), ("5,50 €", "- €", "-2,00 €")])
def test_an_accountants_dash_is_zero(read, cells):
    text = "x;y\n" + "".join(f"{n};{cell}\n" for n, cell in enumerate(cells))
    assert read(text).pairs == [(0, 5.5), (1, 0), (2, -2)]


def test_references_in_brackets_are_footnotes(read):
    table = read("x,y\n1,2.5[1]\n2,3.5\n3,4.5[a][12]\n")
    assert table.pairs == [(1, 2.5), (2, 3.5), (3, 4.5)] and "on 2 numbers" in table.notes


@pytest.mark.parametrize("header", ["", "lat\tx\ty\n", "lat deg\tx\ty\n"])
def test_a_cell_between_tabs_may_hold_two_numbers(read, header):
    text = header + "".join(f"{29 + n} 10\t{n}\t{2 * n}.5\n" for n in range(4))
    assert read(text, 2, 3).pairs == [(n, 2 * n + 0.5) for n in range(4)]


def test_minutes_that_pass_the_hour_are_asked_about(read, refusal):
    text = "t,y\n58:00.5,1\n59:00.5,2\n00:00.5,3\n01:00.5,4\n"
    assert "--date-format '%M:%S.%f'" in refusal(text)
    assert read(text, date_format="%M:%S.%f").pairs[-1] == ("1970-01-01T01:01:00.500", 4)
    assert len(read(text.replace("\n0", "\n1:0")).pairs) == 4


@pytest.mark.parametrize(
    ("name", "cells", "meant"),
    [
        ("hour", ("1", "24"), ["2024-01-01T01:00", "2024-01-02"]),
        ("clock", ("10:00+01:00", "10:00-02:30"), ["2024-01-01T09:00", "2024-01-01T12:30"]),
        ("hours", ("1", "8"), ["2024-01-01"] * 2),
        ("time", ("1010", "1020", "1075"), ["2024-01-01"] * 3),
        ("time", ("10.15", "11.25"), ["2024-01-01"] * 2),
    ],
)
def test_what_counts_as_a_time_of_day(read, name, cells, meant):
    text = f"day,{name},y\n" + "".join(f"2024-01-01,{cell},1\n" for cell in cells)
    assert [x for x, _ in read(text, "day", "y").pairs] == meant


def test_a_printed_frame_with_one_space_before_its_dates(read):
    text = "   x     y                   d\n" + "".join(
        f"{n}  {n + 1}  {3 * n + 0.5:4} {stamp}\n" for n, stamp in enumerate(STAMPS)
    )
    assert read(text, "x", "y").pairs == [(n + 1, 3 * n + 0.5) for n in range(6)]


@pytest.mark.parametrize("seed", range(20))
def test_a_printed_frame_whose_cells_hold_spaces(read, seed):
    pd = pytest.importorskip("pandas")
    random = np.random.default_rng(seed)
    x, y = random.integers(-20, 300, 12), random.normal(0, 50, 12).round(2)
    city = random.choice(["New York", "Rome", "San Luis Obispo"], 12)
    frame = pd.DataFrame({"x": x, "y": y, "city": city, "z": -1.5 * x, "t": pd.to_timedelta(abs(x), "h")})
    text = frame[random.permutation(frame.columns)].to_string(index=seed % 2 == 0) + "\n"
    assert read(text, "x", "y").pairs == list(zip(x, y, strict=True))


def test_a_printed_frame_with_one_space_after_a_word(read):
    text = "   k      y    x\n0  b   8.25  122\n1  a -89.75   78\n2  b -96.25  209\n"
    assert read(text, "x", "y").pairs == [(122, 8.25), (78, -89.75), (209, -96.25)]
