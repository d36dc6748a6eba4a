"""A random table, saved in a random style, fits the same as its arrays."""

import bz2
import csv
import gzip
import io
import lzma
import random
from datetime import date, datetime, timedelta

import numpy as np
import openpyxl
import polars as pl
import pytest

import fitline

DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]
DATE_FORMATS += ["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S", "%m/%d/%Y %I:%M:%S %p"]
TITLES = [
    [],
    ["Yearly survey"],
    ["Survey 12, second wave", "Made on 3 May 2021", ""],
    ["# by hand", "# 3 sites"],
]
FOOTNOTES = [[], ["", "Source: the 2021 census, table 4"], ["* provisional"], ["", ""]]
PLACES = ["Oslo", "São Paulo", "Zürich", "Rio de Janeiro", "Paris, Texas", 'The "Hub"']


def number_column(dice, rows, mark):
    """Numbers and their texts. Two decimals leave no doubt about which mark is the decimal one."""
    top = dice.choice([50, 5000, 5_000_000])
    values = [round(dice.uniform(-top / 4, top), 2) for _ in range(rows)]
    form = dice.choice(["{:.2f}", "{:.2f}", "{:,.2f}", "${:,.2f}", "{:,.2f}€", "{:.2f}%", "{:.10E}"])
    minus = dice.choice(["-{}", "-{}", "−{}", "({})"])
    swap = str.maketrans(".,", ",.") if mark == "," else {}
    texts = [(minus if v < 0 else "{}").format(form.format(abs(v)).translate(swap)) for v in values]
    return values, texts


def date_column(dice, rows):
    form = dice.choice(DATE_FORMATS)
    seconds = 86_400 if "%S" in form else 1
    start = datetime(1995, 1, 1)
    values = [start + timedelta(dice.randrange(9000), dice.randrange(seconds)) for _ in range(rows - 1)]
    values.append(datetime(2021, 3, 28))  # settles the order of day and month
    return values, [value.strftime(form) for value in values]


def random_table(dice, mark):
    """x, y, and the table's columns of text by name."""
    rows = dice.choice([3, 4, 5, 12, 60, 700])
    x, x_texts = date_column(dice, rows) if dice.random() < 0.3 else number_column(dice, rows, mark)
    y, y_texts = number_column(dice, rows, mark)
    absent = dice.choice(["", "NA", "n/a", ".", "-", "***", "#N/A"])
    for row in dice.sample(range(1, rows - 1), rows // 6):
        y[row], y_texts[row] = np.nan, absent
    columns = [("size", x_texts), ("price", y_texts)]
    if dice.random() < 0.5:
        columns.append(("place", dice.choices(PLACES, k=rows)))
    if dice.random() < 0.3:
        columns.append(("rooms", [str(dice.randrange(9)) for _ in range(rows)]))
    dice.shuffle(columns)
    return x, y, dict(columns)


def separated(dice, rows, separator):
    stream = io.StringIO()
    quoting = dice.choice([csv.QUOTE_MINIMAL] * 3 + [csv.QUOTE_ALL])
    end = dice.choice(["\n"] * 4 + [f"{separator}\n"])
    csv.writer(stream, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    return stream.getvalue().replace("\n", end).splitlines()


def aligned(dice, rows):
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pad = dice.choice([str.ljust, str.rjust])
    return [
        "  ".join(pad(cell or "NA", width) for cell, width in zip(row, widths, strict=True)) for row in rows
    ]


def save_as_text(dice, columns, path):
    rows = [[dice.choice([name, name.upper()]) for name in columns]]
    if dice.random() < 0.2:
        rows.append(["(unit)"] * len(columns))
    rows += zip(*columns.values(), strict=True)
    separator = dice.choice(",,;;\t| ")
    lines = aligned(dice, rows) if separator == " " else separated(dice, rows, separator)
    if dice.random() < 0.2:
        lines.insert(dice.randrange(2, len(lines)), "")
    end = dice.choice(["\n", "\n", "\r\n", "\r"])
    text = end.join(dice.choice(TITLES) + lines + dice.choice(FOOTNOTES)) + dice.choice([end, ""])
    encoding = dice.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-8" if "−" in text else "cp1252"])
    pack = dice.choice([bytes] * 5 + [gzip.compress, bz2.compress, lzma.compress])
    path.write_bytes(pack(text.encode(encoding)))


def save_as_workbook(dice, columns, path):
    book = openpyxl.Workbook()
    above, below = ([[line] for line in dice.choice(lines)] for lines in (TITLES, FOOTNOTES))
    for row in [*above, list(columns), *zip(*columns.values(), strict=True), *below]:
        book.active.append(row)
    book.save(path)


def save_as_parquet(dice, columns, path):
    pl.DataFrame(columns).write_parquet(path, row_group_size=dice.choice([2, 100]))


@pytest.mark.parametrize("seed", range(200))
@pytest.mark.long
def test_a_saved_table_fits_the_same_as_its_arrays(seed, tmp_path, small_pieces):
    dice = random.Random(seed)
    x, y, columns = random_table(dice, dice.choice(".,"))
    dice.choice([save_as_text] * 8 + [save_as_workbook, save_as_parquet])(dice, columns, tmp_path / "table")

    read = fitline.fit("size", "price", data=tmp_path / "table")

    given = fitline.fit(np.array(x, dtype="datetime64[s]" if isinstance(x[0], date) else float), y)
    assert (read.rows, read.skipped) == (given.rows, given.skipped)
    assert (read.intercept, read.slope) == pytest.approx((given.intercept, given.slope), rel=1e-12)
