"""--lines: the part of a file or a sheet that is the table."""

import openpyxl
import polars as pl
import pytest

import fitline

STACKED = "Run 7\nvolts,out\n1,2\n2,4\n3,6\n,\nmA,lux\n10,1\n20,2\n30,3\n"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_lines_choose_a_table_and_keep_their_numbers(read, end, encoding):
    text = STACKED.replace("\n", end).encode(encoding)
    first, second = read(text, lines="2-5"), read(text, lines="7-")
    assert (first.names, first.pairs, first.lines) == (("volts", "out"), [(1, 2), (2, 4), (3, 6)], [3, 4, 5])
    assert (second.names, second.lines) == (("mA", "lux"), [8, 9, 10])
    assert read(text, lines="3-4").pairs == [(1, 2), (2, 4)]


def test_lines_end_anywhere_in_a_long_file(read, small_pieces):
    text = "".join(f"{i},{i % 7}\n" for i in range(1, 3001))
    assert read(text, lines="700-2345").pairs == [(i, i % 7) for i in range(700, 2346)]


def test_lines_are_the_rows_of_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    for line in STACKED.splitlines():
        book.active.append(line.split(","))
    book.save(tmp_path / "book.xlsx")
    assert fitline.fit(data=tmp_path / "book.xlsx", lines="2-5").slope == 2
    assert fitline.fit(data=tmp_path / "book.xlsx", lines="7-").slope == 0.1


@pytest.mark.parametrize("lines", ["5", "0-4", "5-2", "-4", "a-b", "", 5, (2, 5)])
def test_lines_that_are_no_span_are_refused(refusal, lines):
    assert "as in 6-80" in refusal(STACKED, lines=lines)


def test_lines_are_refused_where_they_cannot_apply(refusal):
    assert "Keep one" in refusal(STACKED, lines="2-5", skip=1)
    assert "--lines does not apply" in refusal(pl.DataFrame({"x": [1, 2], "y": [2, 4]}), lines="1-2")
    assert "is empty with --lines 50-60" in refusal(STACKED, lines="50-60")
