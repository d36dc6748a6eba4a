import numpy as np
import pytest

from fitline.data.tables import parse_dates
from fitline.exceptions import OptionError


def column(*cells):
    return "day,y\n" + "".join(f'"{cell}",{row}\n' for row, cell in enumerate(cells))


def instants(table):
    return [x for x, _ in table.pairs]


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["2020-01-02", "2020/3/4"], ["2020-01-02", "2020-03-04"]),
        (["2020-01-02T03:04:05.5", "2020-01-02 06:07"], ["2020-01-02T03:04:05.500", "2020-01-02T06:07"]),
        (["2020-01-02T03:00:00+05:30", "2020-01-02T03:00:00Z"], ["2020-01-01T21:30", "2020-01-02T03:00"]),
        (["2020-01-02 00:00:00.000000001", "2020-01-03"], ["2020-01-02T00:00:00.000000001", "2020-01-03"]),
        (["02/01/2020", "13/01/2020"], ["2020-01-02", "2020-01-13"]),
        (["02/01/2020", "01/13/2020"], ["2020-02-01", "2020-01-13"]),
        (["2.1.2020", "13.1.2020"], ["2020-01-02", "2020-01-13"]),
        (["1/2/2020 1:00 PM", "1/13/2020 12:05 AM"], ["2020-01-02T13:00", "2020-01-13T00:05"]),
        (["13/01/99", "14/01/00"], ["1999-01-13", "2000-01-14"]),
        (["January 2nd, 2020", "Fri, 3 Apr 2020", "05-Sept-20"], ["2020-01-02", "2020-04-03", "2020-09-05"]),
        (
            ["Jan 2020", "2020-02", "03/2020", "2020M04"],
            ["2020-01-01", "2020-02-01", "2020-03-01", "2020-04-01"],
        ),
        (["Nov-02", "Dec-02", "Jan-03"], ["2002-11-01", "2002-12-01", "2003-01-01"]),
        (["2020Q1", "2020-Q2", "Q4 2020"], ["2020-01-01", "2020-04-01", "2020-10-01"]),
        (["2020年1月2日", "2020年3月4日"], ["2020-01-02", "2020-03-04"]),
    ],
)
def test_spellings(read, cells, meant):
    assert instants(read(column(*cells))) == meant


@pytest.mark.parametrize(
    ("cells", "date_format", "first"),
    [
        (["01/02/2020", "01/03/2020"], "%d/%m/%Y", "2020-02-01"),
        (["01/02/2020", "01/03/2020"], "%m/%d/%Y", "2020-01-02"),
        (["20/01/13", "20/01/14"], "%y/%m/%d", "2020-01-13"),
        (["Jan 15", "Jan 16"], "%b %d", "1970-01-15"),
        (["Jan 15", "Jan 16"], "%b %y", "2015-01-01"),
        (["2001-02", "2002-03"], "%Y-%m", "2001-02-01"),
    ],
)
def test_an_ambiguous_column_is_refused_with_the_format_that_settles_it(
    read, refusal, cells, date_format, first
):
    assert date_format in refusal(column(*cells))
    assert instants(read(column(*cells), date_format=date_format))[0] == first


@pytest.mark.parametrize(("late", "meant"), [("13/01/2020", "2020-02-01"), ("01/13/2020", "2020-01-02")])
def test_a_late_cell_decides_the_order(read, small_pieces, late, meant):
    assert instants(read(column(*["01/02/2020"] * 1500, late, *["01/02/2020"] * 500))).count(meant) == 2000


@pytest.mark.parametrize(
    "cells",
    [
        ["2020-01-01", "2020-02-30", "2020-03-01"],
        ["13/01/2020", "01/14/2020", "15/01/2020"],
        ["2020-01-01 10:00", "2020-01-01 10:75", "2020-01-01 11:00"],
        ["2020-01-01 00:00:00.123456789", "1500-01-01 00:00:00", "2020-01-02 00:00:00"],
    ],
)
def test_a_bad_date_is_an_error_with_its_place(refusal, cells):
    assert f'line 3: "{cells[1]}" in column "day" is not a date' in refusal(column(*cells))


def test_a_short_year_does_not_fit_a_format_with_a_long_one(refusal):
    assert "does not fit" in refusal(column("03/04/24", "05/04/24"), date_format="%d/%m/%Y")


def test_the_century_of_short_years_is_reported(read):
    assert "read as 2019 to 2020" in read(column("13/12/19", "14/12/19", "25/01/20")).notes


@pytest.mark.parametrize(
    ("cells", "date_format", "second"),
    [
        (["20200131", "20200201"], "%Y%m%d", "2020-02-01"),
        (["2020366", "2021001"], "%Y%j", "2021-01-01"),
        (["202012", "202101"], "%Y%m", "2021-01-01"),
        (["12.2020", "01.2021"], "%m.%Y", "2021-01-01"),
    ],
)
@pytest.mark.parametrize("name", ["day", "x"])
def test_numbers_that_jump_as_dates_do_are_asked_about(read, refusal, cells, date_format, second, name):
    text = column(*cells).replace("day", name)
    assert f"--date-format {date_format} if they are dates, or --date-format none" in refusal(text)
    assert instants(read(text, date_format="none")) == list(map(float, cells))
    assert instants(read(column(*cells), date_format=date_format))[1] == second


def test_a_spreadsheets_count_of_days_gets_a_hint(read):
    assert "format the column as dates" in read("Date,y\n43831,1\n43832,3\n").notes


@pytest.mark.parametrize("header", ["", "time y\n"])
def test_a_time_stays_with_its_date_in_spaced_text(read, header):
    table = read(f"{header}2020-01-02 10:30:00 1\n2020-01-02 11:30:00 3\n")
    assert table.pairs == [("2020-01-02T10:30", 1), ("2020-01-02T11:30", 3)]


@pytest.mark.parametrize("separator", ", ")
def test_times_in_a_column_of_their_own_are_joined(read, separator):
    text = "day,time,y\n2020-01-02,10:30,1\n2020-01-02,11:30,3\n2020-01-03,10:30,4\n"
    table = read(text.replace(",", separator))
    assert table.names == ("day", "y") and table.pairs[1] == ("2020-01-02T11:30", 3)


def test_dates_are_x_wherever_they_stand(read):
    text = "y,day\n1,2020-01-01\n3,2020-01-02\n"
    assert read(text).names == ("day", "y")
    assert read(text, "y", "day").names == ("y", "day")


def test_typed_dates():
    expected = np.array(["2030-01-02", "2030-03-04"], dtype="datetime64[D]")
    assert (parse_dates(["2030-01-02", "4 March 2030"]) == expected).all()
    assert (parse_dates(["02/01/2030", "04/03/2030"], "%d/%m/%Y") == expected).all()
    assert (parse_dates(["2030-01-02", "2030-03-04"], "%d/%m/%Y") == expected).all()
    for text in ("2030", "02/01/2030", "soon", "\udcff"):
        with pytest.raises(OptionError):
            parse_dates([text])
