"""What parts the cells of a text file. CleverCSV decides; it is shown the lines most likely to be rows."""

import re
from collections.abc import Sequence
from itertools import groupby, islice

import clevercsv

from fitline.data.tables.dialect.layout import kind_of_cell
from fitline.data.tables.table import SAMPLE_ROWS

_NUMBER = re.compile(r"(?<!\w)[0-9]")  # unlike the digits in x1 or CO2
_LINES_SHOWN = 20
_CHARACTERS_SHOWN = 2000


def likely_table(lines: Sequence[str]) -> tuple[str, list[str]]:
    """Before the cells are known: the weightiest run of lines with numbers, and the line above it."""
    written = (line for line in lines if line.strip() and not re.match("#|%(?: |$)", line))
    runs = [list(run) for _, run in groupby(islice(written, SAMPLE_ROWS), lambda ln: not _NUMBER.search(ln))]
    if not runs:
        return "", []
    best = max(range(len(runs)), key=lambda run: sum(map(_weight, runs[run])))
    return runs[best - 1][-1] if best else "", runs[best]


def separator_of(heading: str, lines: Sequence[str]) -> str:
    """A space stands for any run of spaces and tabs."""
    rows = sorted((line[:_CHARACTERS_SHOWN] for line in lines), key=_weight)[-_LINES_SHOWN:]
    shown = [heading, *rows] if 0 < len(heading) < _CHARACTERS_SHOWN else rows
    sample = "".join(f"{_outline(line)}\n" for line in shown)
    dialect = clevercsv.Sniffer().sniff(sample, delimiters="\t;|, ") if sample.strip() else None
    return dialect.delimiter if dialect and dialect.delimiter else " "


def _weight(line: str) -> float:
    """How much a line is like a row: it has a number, and the more of it is digits the better."""
    return 0.25 * bool(_NUMBER.search(line)) + sum(map(line.count, "0123456789")) / len(line)


def _outline(line: str) -> str:
    """The line with 0 for each stretch of content, whose own spaces and commas would mislead."""
    line = re.sub(r'"[^"]*"', "0", line).strip(" ")
    if re.search(r"[\t;|]", line):
        line = re.sub(r"[^\t;|]+", lambda part: "0" if _is_value(part[0]) else part[0], line)
    elif " " in line:
        # A comma between words, as in "Paris, Texas", says nothing.
        parts = [part for part in re.split("  +", line) if re.search(r"(?<![^\W\d]),|,(?! [^\W\d])", part)]
        if all(map(_is_value, line.split(" ") if parts == [line] else parts)):
            return "0 0"
    return re.sub(r"[^\t;|,]+", "0", line)


def _is_value(text: str) -> bool:
    return not re.search("(?<![0-9]),|,(?! ?[0-9])", text) and kind_of_cell(text) != "word"
