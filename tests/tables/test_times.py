"""Formats, centuries, clocks and durations."""

import random
from datetime import UTC, datetime, time, timedelta, timezone

import numpy as np
import polars as pl
import pytest
from support import close

import fitline
from fitline.data.request import Reading
from fitline.data.tables import parse_dates, parse_durations, read_rows

FORMATS = [
    "%d/%m/%Y %H:%M:%S.%f",
    "%d.%m.%Y %H:%M:%S,%f",
    "%Y%m%d%H%M%S%f",
    "%Y-%m-%d %H:%M:%S:%f",
    "%m/%d/%y %I:%M %p",
    "%Y %m %d %I",
    "%Y-%m-%d %Hh",
    "%Y%j",
    "%Y-%m-%dT%H:%M:%S%z",
    "%a, %d %b %Y %H:%M:%S %Z",
    "%A %B %d, %Y",
    "%G-W%V-%u",
    "%Y %U %w",
    "%c",
    "%x %X",
    "%Y%%%m",
    "%H:%M:%S.%f",
    "%M:%S",
]


def column(*cells):
    return "t\ty\n" + "".join(f"{cell}\t{row}\n" for row, cell in enumerate(cells))


def hours(read, *cells, **options):
    start = np.datetime64("1970-01-01")
    return [
        (np.datetime64(x) - start) / np.timedelta64(1, "h") for x, _ in read(column(*cells), **options).pairs
    ]


@pytest.mark.parametrize("date_format", FORMATS)
def test_a_format_means_what_it_means_to_strptime(date_format):
    chance = random.Random(date_format)
    zone = timezone(timedelta(minutes=330)) if "%z" in date_format else UTC
    start = datetime(1980, 1, 1, tzinfo=zone)
    texts = [f"{start + timedelta(seconds=chance.uniform(0, 1.2e9)):{date_format}}" for _ in range(40)]
    texts += [text[:-3] for text in texts if date_format.endswith("%f")]
    meant = [datetime.strptime(text, date_format) for text in texts]
    meant = [t.astimezone(UTC).replace(tzinfo=None) if t.tzinfo else t for t in meant]
    meant = [t.replace(year=1970) if t.year == 1900 else t for t in meant]
    assert parse_dates(texts, date_format).tolist() == meant


def test_a_zone_that_strptime_would_ignore_does_not_fit(refusal):
    text = column("2020-01-01 10:00 UTC", "2020-01-01 11:00 CET")
    assert "does not fit" in refusal(text, date_format="%Y-%m-%d %H:%M %Z")


@pytest.mark.parametrize("date_format", [None, "%d/%m/%y"])
@pytest.mark.parametrize("years", [(1950, 1980, 2000), (1965, 1969, 1974), (2020, 2040, 2068), (1969, 1999)])
def test_short_years_stay_together(read, date_format, years):
    table = read(column(*(f"15/06/{year % 100:02}" for year in years), ""), date_format=date_format)
    assert [x for x, _ in table.pairs] == [f"{year}-06-15" for year in years]


def test_where_takes_the_century_of_its_column(read):
    assert len(read(column("15 Jun 50", "15 Jun 60", "15 Jun 80"), where=["t>1 Jan 55"]).pairs) == 2


def test_short_years_all_round_the_century_are_refused(refusal):
    assert "does not say its century" in refusal(column(*(f"15 Jun {year:02}" for year in range(0, 100, 5))))


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["22:00", "23:30", "00:00", "11:00", "22:00", "01:00"], [22, 23.5, 24, 35, 46, 49]),
        (["01:00", "00:00", "23:00"], [1, 0, -1]),
        (["01:00", "02:00", "20:00"], [1, 2, 20]),
        (["20:00", "03:00", "02:00"], [20, 3, 2]),
        (["09:00", "14:00", "08:00", "16:00"], [9, 14, 8, 16]),
        (["23:00", "24:00", "25:00:00", "01:00"], [23, 24, 25, 1]),
    ],
)
def test_times_in_order_pass_midnight(read, cells, meant):
    assert hours(read, *cells, date_format="%H:%M") == meant


def test_passing_midnight_is_reported(read):
    assert "pass midnight 1 time" in read(column("23:00", "01:00"), date_format="%H:%M").notes


@pytest.mark.parametrize(
    ("cells", "date_format"),
    [(["22:00", "23:01", "23:00", "00:00", "01:00"], "%H:%M"), (["29T10", "30T10", "01T10"], "%dT%H")],
)
def test_times_that_do_not_show_how_far_they_run_on_are_refused(refusal, cells, date_format):
    assert "seem to pass" in refusal(column(*cells), date_format=date_format)


def test_durations_that_start_again_are_asked_about(read, refusal):
    text = column("0:00:00", "9:00:00", "18:00:00", "0:00:00", "9:00:00")
    assert "--date-format none if they are durations" in refusal(text)
    assert [x / 3600e9 for x, _ in read(text, date_format="none").pairs] == [0, 9, 18, 0, 9]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("0:00:01.25", 1.25),
        ("100:00:00", 360_000),
        ("-0:01:30", -90),
        ("2 days 01:00:00", 176_400),
        ("1 day, 0:00:01", 86_401),
        ("-1 days +23:00:00", -3600),
        ("1:30 PM", 48_600),
    ],
)
def test_durations_as_x_or_y(save, text, seconds):
    path = save(column("0:00:00", text, "NA"))
    assert fitline.fit("y", "t", data=path).slope == seconds
    assert fitline.fit("t", "y", data=path).slope == close(1 / seconds, 15)
    assert parse_durations([text]) / np.timedelta64(1, "s") == seconds
    assert read_rows(path, "t", Reading(), likely="t", unit="second").values[1] == parse_durations([text])[0]


def test_typed_times_and_durations():
    frame = pl.DataFrame({"t": [time(23), time(1)], "d": [timedelta(0), timedelta(days=1)], "y": [0, 1]})
    assert fitline.fit("y", "d", data=frame).slope == 86_400
    assert fitline.fit("t", "y", data=frame, date_format="%H:%M").slope == close(12, 12)
    with pytest.raises(fitline.DataError, match="midnight"):
        fitline.fit("t", "y", data=frame)


def test_a_format_may_be_for_y(save):
    path = save("n,day\n1,01/02/2020\n2,03/02/2020\n")
    assert fitline.fit("n", "day", data=path, date_format="%d/%m/%Y").slope == 2


def test_where_compares_durations(read):
    assert len(read(column("9:00:00", "10:00:00", "11:00:00"), where=["t>9:30:00"]).pairs) == 2


def test_weights_are_numbers(save):
    with pytest.raises(fitline.DataError, match='"0:00:01" in column "w" is not a number'):
        fitline.fit("x", "y", data=save("x,y,w\n1,2,0:00:01\n2,3,0:00:02\n"), weights="w")


def test_predictions_at_typed_durations(command, save):
    ran = command("fit", save(column("0:00:00", "0:01:00", "0:02:00")), "--at", "1:00:00")
    assert ran.status == 0 and " 60" in ran.words


def test_where_takes_times_of_day_as_they_are_written(read):
    text = "t,x,y\n" + "".join(f"{hour % 24}:00,{hour},1\n" for hour in range(0, 48, 6))
    table = read(text, "x", "y", where=["t<7:00"], date_format="%H:%M")
    assert [x for x, _ in table.pairs] == [0, 6, 24, 30]


def test_durations_have_totals(read):
    text = "task,planned,taken\na,1:00:00,1:30:00\nb,2:00:00,2:10:00\nTotal,3:00:00,3:40:00\n"
    assert read(text).lines == [2, 3]


@pytest.mark.parametrize(
    "cells", [(1.2, 2.2, 3.2), (1.19, 2.2), (200_012, 200_113), (1.2011, 1.2013, 1.1998)]
)
def test_ordinary_numbers_are_not_asked_about(read, cells):
    assert [x for x, _ in read(column(*cells)).pairs] == list(cells)
