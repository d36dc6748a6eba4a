"""A line in the middle of a long file fares as it would in a short one."""

import random
from fractions import Fraction

import numpy as np
import pytest

from fitline.data.request import Columns, Reading
from fitline.data.tables.dialect import pieces
from fitline.moments import kernel

pytestmark = pytest.mark.usefixtures("small_pieces")
PAIRS = [(i, i % 97 + 0.5) for i in range(2000)]


def long_table(middle, header="x,y", row="{},{}"):
    """`middle` is line 1202."""
    rows = [row.format(*pair) for pair in PAIRS]
    return "\n".join([header, *rows[:1200], middle, *rows[1200:], ""])


@pytest.mark.parametrize(
    ("middle", "pairs", "skipped"),
    [
        *((line, [], 0) for line in ("", ",", "x,y", "# a remark", "#5,6")),
        *((line, [(5, 6)], 0) for line in ("5,6,", " 5 , 6 ", '"5","6"', "5,$6", "+5,6.")),
        *((line, [], 1) for line in ("5,", "5", "5,NA", "nan,6", "5,-")),
        ("5,6\r7,8", [(5, 6), (7, 8)], 0),
        ('5,"1,234.5"', [(5, 1234.5)], 0),
        ("9007199254740993,6", [(9007199254740993, 6)], 0),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.long
def test_an_odd_line_is_read(read, middle, pairs, skipped, end):
    table = read(long_table(middle).replace("\n", end))
    assert (table.pairs, table.skipped) == (PAIRS[:1200] + pairs + PAIRS[1200:], skipped)


@pytest.mark.parametrize(
    "middle", ["5,6,7", "5,abc", "5,inf", "5,1e999", '5,"6', "5,0x10", "5,1_0", "5,-9999"]
)
def test_a_bad_line_is_refused(refusal, middle):
    assert "line 1202:" in refusal(long_table(middle))


@pytest.mark.parametrize("middle", ["5,6,a,b", "5,5,6,a\n5,6", '5,5,6,a\n5,6,"a,b"', '5,6,"a\n7,8,b"'])
def test_columns_that_are_not_chosen_hide_no_fault(refusal, middle):
    assert "line 1202:" in refusal(long_table(middle, "x,y,note", "{},{},a"), "x", "y")


@pytest.mark.parametrize("middle", ['6" pipe,5,6\n8" pipe,7,8', '"a\nb",5,6\n"c,d",7,8'])
def test_quotes_lose_no_row_and_shift_no_line(read, middle):
    text = long_table(middle, "note,x,y", "a,{},{}")
    table = read(text, "x", "y")
    assert table.pairs == [*PAIRS[:1200], (5, 6), (7, 8), *PAIRS[1200:]]
    assert table.lines[-1] == text.count("\n")


def test_spaced_text(read, refusal):
    assert read(long_table("  5 \t 6 ", "x y", "{:5} {:6}")).pairs == [*PAIRS[:1200], (5, 6), *PAIRS[1200:]]
    assert "line 1202:" in refusal(long_table("5", "x y", "{} {}"))


def test_a_totals_row_in_the_middle_is_left_out(read):
    total = f"Total,{sum(x for x, _ in PAIRS)},{sum(y for _, y in PAIRS)}"
    assert read(long_table(total, "name,x,y", "a,{},{}"), "x", "y").pairs == PAIRS


def test_a_long_file_comes_in_blocks_with_rising_progress(save, settled):
    shares = []
    source = settled(save(long_table("")), Columns(), Reading(), lambda _, share: shares.append(share))
    assert shares == sorted(shares) and shares[-1] == 1
    assert max(len(block.x) for block in source.blocks()) < len(PAIRS) / 3


def test_cells_of_several_lines_are_never_cut(read, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 20_000)
    assert read(long_table("", "note,x,y", '"a\nb\nc",{},{}'), "x", "y").pairs == PAIRS


@pytest.mark.parametrize("label", ["Total", "ALL", " all sites", "Grand total:", "Summe", "合计"])
@pytest.mark.parametrize("end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_a_label_is_seen_in_a_column_that_is_skipped(read, label, end):
    total = f"{sum(x for x, _ in PAIRS)},{sum(y for _, y in PAIRS)},{label}"
    assert read(long_table(total, "x,y,name", "{},{},ab").replace("\n", end), "x", "y").pairs == PAIRS


@pytest.mark.parametrize(
    "middle", ["5,6,a", "5,,a", "-0,1e-3,", "5,+6,a", "5,NA,a", "5.5,6,a", "5,6,a\r", "5,6"]
)
def test_the_kernel_reads_a_file_as_polars_does(read, monkeypatch, middle):
    text = long_table(middle, "x,y,note", "{},{},ab")
    first = read(text, "x", "y")
    monkeypatch.setattr(kernel, "is_compiled", lambda: False)
    second = read(text, "x", "y")
    assert (first.pairs, first.skipped, first.lines) == (second.pairs, second.skipped, second.lines)


def by_the_kernel(text, ways):
    if not kernel.is_compiled():
        pytest.skip("polars reads the numbers")
    values = np.empty((np.count_nonzero(ways), text.count("\n")))
    skipped = np.empty(len(text) // 8 + 1, np.int64)
    length = kernel.loops.read_numbers(values, skipped, np.array(ways), text.encode(), b",")
    return None if length < 0 else values.tolist()


def test_the_kernel_rounds_as_python_does():
    draw = random.Random(0)
    cells = [
        "0",
        "-0.0",
        ".5",
        "5.",
        "007",
        "1E5",
        "4.9e-324",
        "1e-999",
        "9007199254740991",
        "0." + "3" * 400,
    ]
    for _ in range(2000):
        value = draw.gauss(0, 1) * 10.0 ** draw.randint(-25, 14)
        cells += [repr(value), f"{value:.18e}", f"{value:.3e}", f"{value:.{draw.randint(0, 24)}f}"]
        # At and beside the midpoint of two floats, where a second rounding would show.
        power = draw.randint(0, 3)
        middle = Fraction(2 * draw.randrange(2**52, 2**53 - 1) + 1, 2 ** (power + 1)) * 10 ** (power + 1)
        cells += [f"{middle + step}e-{power + 1}" for step in (-1, 0, 1)]
    (found,) = by_the_kernel("\n".join([*cells, ""]), [1])
    assert list(map(repr, found)) == [repr(float(cell)) for cell in cells]


@pytest.mark.parametrize(
    "line",
    [
        *(
            f"1,{cell},a"
            for cell in ("-", ".", "1e", "1e+", "1.2.3", "0x10", "inf", "1 ", "1e16", "1e999", "-e5")
        ),
        *("1.5,2,a", "1e3,2,a", "9007199254740992,2,a", "1,2", "1,2,a,b", ""),
    ],
)
def test_the_kernel_gives_up_at_anything_else(line):
    assert by_the_kernel("1,2.5,a\r\n-3,4,\n", [2, 1, 0]) == [[1, -3], [2.5, 4]]
    assert by_the_kernel(f"1,2.5,a\n{line}\n3,4,b\n", [2, 1, 0]) is None
