"""Whatever a refusal advises gives the right line when it is followed, or another refusal."""

import random
import re
import shlex
from datetime import datetime, timedelta

import pytest
from support import close

OPTIONS = re.compile(r"(?:--(?:missing|lines|decimal|date-format)[ =](?:'[^']*'|[.,](?= )|\S*[^\s.,)]) ?)+")
START = datetime(2021, 3, 4, 20)


def numbers(chance):
    return [(x, 3 * x) for x in range(1, chance.randint(8, 30))]


def scattered(chance, rows, others):
    for other in others:
        rows.insert(chance.randrange(1, len(rows)), other)
    return rows


def timed(chance, form, step):
    return [(f"{START + n * step:{form}}", 3 * n * step / timedelta(1)) for n in range(chance.randint(5, 9))]


# Rows whose right slope is 3, and for a question with two answers, a piece of the one that is true.
FAULTS = {
    "one word": lambda c: (scattered(c, numbers(c), [(5, "oops")] * c.randint(1, 3)), ""),
    "a few words": lambda c: (scattered(c, numbers(c), [(5, "turned off"), (6, "-x"), ("n.m.", 7)]), ""),
    "a row of errors": lambda c: (scattered(c, numbers(c), [("ERR", "ERR")] * c.randint(1, 2)), ""),
    "quarters below": lambda c: (numbers(c) + [(f"{n} Q1", n) for n in range(c.randint(2, 5))], ""),
    "a second table": lambda c: ([*numbers(c), ("mA", "out"), (10, 1), (20, 2)], " 1-"),
    "a second table with one name": lambda c: ([*numbers(c), ("mA", ""), (10, 1), (20, 2)], " 1-"),
    "codes": lambda c: (scattered(c, numbers(c), [(2, -9999), (3, -9998), (4, "-1e30")]), "-9999"),
    "a sum": lambda c: ([*(rows := numbers(c)), tuple(map(sum, zip(*rows, strict=True)))], ""),
    "thousands": lambda c: ([(1000 * x, f"{y}.000") for x, y in numbers(c)] + [(100, 300)], ","),
    "day first": lambda c: (timed(c, "%d/%m/%Y %I:%M:%S %p", timedelta(hours=7)), "%d/%m"),
    "month first": lambda c: (timed(c, "%a %m-%d-%y %H:%M:%S.%f+01:00", timedelta(hours=7)), "%m-%d"),
    "days with no year": lambda c: (timed(c, "%b %d", timedelta(45)), "%d"),
    "a clock": lambda c: (timed(c, "%H:%M:%S", timedelta(hours=2)), "%H"),
    "a short clock": lambda c: (timed(c, "%H:%M", timedelta(hours=2)), "%H"),
    "a clock with halves": lambda c: (timed(c, "%I:%M %p", timedelta(hours=2)), "%p"),
    "dates as numbers": lambda c: (timed(c, "%Y%m%d", timedelta(11)), "%Y"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.long
def test_advice_leads_to_the_right_line(command, save, fault, seed):
    rows, truth = FAULTS[fault](random.Random(seed))
    arguments = ["fit", save("x\ty\n" + "".join(f"{x}\t{y}\n" for x, y in rows)), "-x", "x", "-y", "y"]
    refused = command(*arguments)
    assert refused.status == 2
    offers = [offer for offer in OPTIONS.findall(refused.words) if truth in offer]
    assert offers, refused.err
    for offer in offers:
        assert command(*arguments, *shlex.split(offer), "--json").json["slope"] == close(3, 9), offer


def test_missing_is_not_offered_cell_after_cell(refusal):
    message = refusal("x,y\n" + "".join(f"{n},{n}\n{n},{n}\n{n},<0.{n}\n" for n in range(9)))
    assert "9 rows have such cells" in message and "--missing" not in message


def test_lines_are_offered_for_good_rows_under_bad_ones(read, refusal):
    text = "x,y\n1 Q1,7\n1 Q2,8\n" + "".join(f"{n},{2 * n}\n" for n in range(5))
    assert "--lines 4-8 and the columns by position" in refusal(text, "x", "y")
    assert read(text, 1, 2, lines="4-8").pairs == [(n, 2 * n) for n in range(5)]


def test_where_mends_mixed_currencies_as_advised(read, refusal):
    text = "shop,x,y\nUS,1,$5\nUS,2,$7\nFR,3,9 €\n"
    assert "--where" in refusal(text, "x", "y")
    assert read(text, "x", "y", where=["shop=US"]).pairs == [(1, 5), (2, 7)]
