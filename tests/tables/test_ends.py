"""Where a table ends, and what stands around it in logs and instruments' files."""

import openpyxl
import pytest

import fitline

PAIRS = [(10, 2.5), (20, 4), (30, 7)]
ROWS = "10,2.5\n20,4\n30,7\n"
SPACED = "x y z\n10 2.5 1\n20 4 1\n30 7 1\n"
ALIGNED = " x     z     y\n10     1   2.5\n20     1     4\n30     1     7\n"

AMID = {
    "a log's timings below": f"{SPACED}Took 0.25 s on 4 cores\n\nPart | least | most\nForce | 0.1 | 0.2\n",
    "a log's long tail": f"{SPACED}Done in 3 s\n" + "Stage | 0.125 | 0.25 | 0.5\n" * 40,
    "commands that have the names": f"show x y z\nbind 1 all atoms\nomit kind 5 6 7\ngo 30\n{SPACED}",
    "rows of padding, then a grid": "x\tz\ty\n10\t1\t2.5\n20\t1\t4\n30\t1\t7\n"
    + "0\n" * 150
    + "\nSummary\n\t1\t2\nB\t0.4\t0.1\tRate\n",
    "title, header and units again": "SWEEP1\tDATA\n\tx\ty\n\tV\tA\n\t10\t2.5\n\t20\t4\n"
    "SWEEP2\tDATA\n\tx\ty\n\tV\tA\n\t30\t7\n",
    "numbered runs": "Run 1\nx y z\n10 2.5 1\n20 4 1\n\nRun 2\nx y z\n30 7 1\n",
    "a remark after the last cell": ALIGNED[:-1] + "  Not yet checked\n",
    "remarks after most rows": " x     y\n10   2.5\n20     4  Draft\n30     7  Draft\n",
    "a remark and an empty cell": " x  z    y  w\n10  1  2.5  9\n20  1    4  9\n30       7  9  Draft\n",
    "mostly empty cells": "note  z  x   y\n      1  10  2.5\nok    1  20  4\n      2  30  7\n",
    "a column that is always empty": "x   note  y\n10        2.5\n20        4\n30        7\n",
    "a count of rows below": "x y\n10 2.5\n20 4\n30 7\n(3 rows)\n",
    "a first column with no name": "        x     y\n1991   10   2.5\n1995   20     4\n1999   30     7\n",
    "spaces and one tab": 'x y name\n10   2.5\t"a b"\n20   4.\t"c d"\n30   7.\t"e"\n',
    "plotting commands": '# x and y\n@    title "T"\n@TYPE xy\nx y\n10 2.5\n20 4\n@ s1 on\n30 7\n',
    "single spaces, words and decimal commas": "x unit y\n10,0 mg 2,5\n20,0 mg 4,0\n30,0 mg 7,0\n",
    "a street among commas": "x,street,y\n10,5 Long Road 3,2.5\n20,6 High Way 1,4\n30,7 Old Lane 2,7\n",
    "labels that begin with @": "name,x,y\n@ann,10,2.5\n@bo,20,4\n@cy,30,7\n",
    "a title over labels": "name,x,y\nNorth,,\na,10,2.5\nb,20,4\n\nSouth,,\nc,30,7\n",
    "files joined with their byte-order marks": '\ufeff"x","y"\n10,2.5\n\ufeff"x","y"\n20,4\n30,7\n',
    "the replacement character": "name,x,y\n\ufffd,10,2.5\né,20,4\nü,30,7\n",
}


@pytest.mark.parametrize("kind", AMID)
def test_a_table_is_found_amid_other_text(read, kind):
    assert read(AMID[kind], "x", "y").pairs == PAIRS


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ('@    title "T"\n@TYPE xy\n10 2.5\n20 4\n30 7\n', (1, 2)),
        ("10,0 mg 2,5\n20,0 mg 4,0\n30,0 mg 7,0\n", (1, 3)),
        ('1   10   2.5\t"a b"\n1   20   4.\t"c"\n1   30   7.\t"d"\n', (2, 3)),
        ("Survey, wave two\n10,0;2,5\n20,0;4,0\n30,0;7,0\n", (1, 2)),
        ("10,0 2,5\n20,0 4,0\n30,0 7,0\n\nSource: a survey, 2021\n", (1, 2)),
        ("Flat 1,10,2.5\nFlat 2,20,4\nFlat 3,30,7\n", (2, 3)),
    ],
)
def test_a_table_with_no_header_is_cut_rightly(read, text, columns):
    table = read(text, *columns)
    assert (table.names, table.pairs) == (("x", "y"), PAIRS)


def test_a_space_after_a_decimal_comma_parts_no_thousands(read):
    assert read("1,25 697\n2,5 203\n").pairs == [(1.25, 697), (2.5, 203)]


def test_a_title_that_fits_the_columns_is_no_row(read):
    assert read("Made 2021-03-04 10:00\n\nn x y\na 10 2.5\nb 20 4\nc 30 7\n").pairs == PAIRS


def test_a_remark_is_reported(read):
    assert (
        'remarks after the last column, such as "Draft"' in read(f"{ALIGNED[:-1]}  Draft\n", "x", "y").notes
    )


BELOW = {
    "a titled table": ",\n,\nlux,\n5,1\n6,2\n",
    "a table with no gap": "a,b\n5,1\n6,2\n",
    "a title with no gap": "Second try\n5,1\n6,2\n",
    "a longer, wider table": "\na,b,c\n" + "5,1,1\n" * 50,
    "a wider table with no header": "\n5,1,1\n6,2,1\n",
    "sums": "\n60,13.5\n",
    "sums and notes": ",\n60,13.5\n,\nAgain,\nlamp,18\nfan,75\n",
    "sums above another table": "\n60,13.5\n\na,b\n5,1\n",
    "means and deviations": "\n20,4.5\n10,2.29\n",
}


@pytest.mark.parametrize("kind", BELOW)
@pytest.mark.parametrize("columns", [(), ("x", "y")], ids=["unnamed", "named"])
def test_numbers_below_the_table_are_refused_with_its_lines(read, refusal, kind, columns):
    text = f"Trial\nx,y\n{ROWS}{BELOW[kind]}"
    message = refusal(text, *columns)
    assert "--lines 2-5 " in message and "--missing" not in message
    assert read(text, *columns, lines="2-5").pairs == PAIRS


def test_sums_are_known_with_either_decimal_mark(refusal):
    assert "--lines 1-4 " in refusal("x;y\n1.000,5;2,5\n2.000,5;4\n3.000,5;7\n\n6.001,5;13,5\n")


def test_a_sheet_has_gaps_too(refusal, tmp_path):
    book = openpyxl.Workbook()
    for row in [("x", "y"), *PAIRS, (), (60, 13.5)]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert 'row 6: "60 13.5" stands below a gap' in refusal(tmp_path / "book.xlsx")


def test_a_row_below_a_gap_that_is_no_sum_is_data(read):
    assert read(f"x,y\n{ROWS}\n60,9\n").pairs == [*PAIRS, (60, 9)]


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("1,700,\n2,800,ok\n3,900,\n4,1,000,\n", 5),
        ("1,700,a\n2,800,b\n3,900,c\n4,1,000,\n", 5),
        ("1,900,\n2,1,000,\n3,1,100,\n4,1,200,\n", 2),
    ],
)
def test_an_unquoted_comma_is_not_hidden_by_an_empty_last_cell(refusal, rows, line):
    assert f"line {line}: expected" in refusal(f"x,y,note\n{rows}", "x", "y")


@pytest.mark.parametrize(
    "preamble", ["Lamp is on\n", "Lamp 5 is on\n", "lamp,5\n", "# " + "-" * 20_000 + "\n"], ids=len
)
@pytest.mark.parametrize("columns", [(), ("x", "y")], ids=["unnamed", "named"])
@pytest.mark.long
def test_a_header_past_the_limit_asks_where_it_is(read, refusal, preamble, columns):
    text = preamble * 1200 + f"x,y\n{ROWS}"
    assert "--skip N or --lines" in refusal(text, *columns)
    assert read(text, *columns, skip=1200).pairs == PAIRS


def test_names_that_head_a_table_past_the_limit_ask_where_it_is(refusal):
    assert "--skip N or --lines" in refusal("a,b\n" + ROWS * 5000 + f"\nx,y\n{ROWS}", "x", "y")


def test_a_tab_among_aligned_cells_may_be_as_narrow_as_a_space(read):
    assert read("name    x   y\nab cdef\t10  2.5\nab c    20  4\nab d    30  7\n", "x", "y").pairs == PAIRS


def test_a_file_with_only_its_header_adds_nothing(save):
    empty = save("x,y\n", "empty.csv")
    assert fitline.fit(data=[empty, save(f"x,y\n{ROWS}")]).rows == 3
    with pytest.raises(fitline.DataError, match="no rows of data under the header"):
        fitline.fit(data=empty)


def test_a_very_wide_table(read):
    header = ",".join(f"c{n}" for n in range(3000))
    rows = "".join(",".join([str(x)] * 2999) + f",{x % 7}\n" for x in range(100))
    assert read(f"{header}\n{rows}", "c5", "c2999").pairs == [(x, x % 7) for x in range(100)]
