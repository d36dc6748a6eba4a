"""What parts the cells of a text file: the separator that best shows a header and values."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, islice
from typing import NamedTuple

from fitline.data.tables.columns.choice import folded
from fitline.data.tables.columns.spelling import without_unit
from fitline.data.tables.dialect import splitting
from fitline.data.tables.dialect.shape import COMMENT_SIGNS, Row, kind_of_cell, spread
from fitline.data.tables.table import SAMPLE_ROWS

_SEPARATORS = "\t;|, "  # of equals, the first; a space stands for any run of spaces and tabs
_PARTED = re.compile(f"[{_SEPARATORS}]")
_NUMBER = re.compile(r"(?<!\w)[0-9]")  # unlike the digits in x1 or CO2
_LOOSE_COMMA = re.compile(r"(?<![^\W\d]),|,(?! [^\W\d]|$)")  # unlike that in "Paris, Texas"
_SPACED_DIGITS = re.compile(r"[0-9] [0-9]{3}\b")  # one number, or two
_LINES_TRIED = 20
_CELLS_TRIED = 50


class _Merit(NamedTuple):
    fits_heading: bool
    values: int  # at most two in a row, for a comma makes more by tearing numbers apart
    digits: int  # that surely lie in values


def likely_table(lines: Sequence[str], names: set[str]) -> tuple[str, Sequence[str]]:
    """The likely header and rows: the run of lines that looks most like data, and the line above it."""
    written = (
        line
        for line in lines
        if (start := line.lstrip()[:1]) and not (start in COMMENT_SIGNS and Row(0, [line], line).is_comment)
    )
    runs = [list(run) for _, run in groupby(islice(written, SAMPLE_ROWS), lambda ln: not _NUMBER.search(ln))]
    if not runs:
        return "", []

    def weight(run: int) -> tuple[bool, float]:
        tried = spread(runs[run], _LINES_TRIED)
        total = sum(map(_weight, tried)) * len(runs[run]) / len(tried)
        # A header with a digit, as in "Strain 1", is not in one run with the units under it.
        above = [line for earlier in runs[max(run - 2, 0) : run] for line in earlier[-3:]][-3:]
        near = map(folded, above + runs[run][:_LINES_TRIED] if names else [])
        return bool(total) and any(all(name in line for name in names) for line in near), total

    best = max(range(len(runs)), key=weight)
    # Lines of one cell, such as rows of padding, say nothing.
    parted = [line for line in runs[best] if _PARTED.search(line.strip())]
    return runs[best - 1][-1] if best else "", spread(parted or runs[best], 100)


def separator_of(heading: str, lines: Sequence[str], names: set[str]) -> str:
    text = "".join(lines).replace("\t", "\t ")
    present = [separator for separator in _SEPARATORS if separator in text]
    if len(present) > 1 and len(names) > 1:
        present = [s for s in present if names <= set(map(folded, splitting.cells_of(heading, s)))] or present
    if len(present) < 2:
        return present[0] if present else " "
    lines = sorted(lines, key=_weight)[-_LINES_TRIED:]
    merits = {separator: merit for separator in present if (merit := _merit(separator, heading, lines))}
    most = max((merit.values for merit in merits.values()), default=0)
    rivals = [separator for separator in merits if separator != " " and 2 * merits[separator].values >= most]
    best = max(rivals, key=merits.__getitem__, default=" ")
    # Spaces are in any text, so they win only where the other separator would spoil the numbers.
    if best == "\t" and " " in merits and _mostly([_tabs_are_stray(line) for line in lines]):
        return "\t" if merits[best].fits_heading and not merits[" "].fits_heading else " "
    if best == "," and " " in merits and _mostly([_commas_are_within_cells(line) for line in lines]):
        return " " if not merits[","].fits_heading and merits[" "][1:] > merits[","][1:] else ","
    return best


def _merit(separator: str, heading: str, lines: Sequence[str]) -> _Merit | None:
    rows = [cells for line in lines if len(cells := splitting.cells_of(line, separator)) > 1]
    if not rows:
        return None
    fields = Counter(map(len, rows)).most_common(1)[0][0]
    alike = [row for row in rows if len(row) == fields or separator == " "]
    bare = (map(without_unit, row[:_CELLS_TRIED]) for row in alike)
    values = [[cell for cell in row if kind_of_cell(cell) == "value"] for row in bare]
    names = splitting.cells_of(heading, separator)
    ending = fields - (not any(row[-1].strip() for row in alike))
    return _Merit(
        len(names) > 1 and len(names) in (fields, ending) and not (separator == "," and ", " in heading),
        sum(min(len(row), 2) for row in values),
        _digits("".join(cell for row in values for cell in row if not _SPACED_DIGITS.search(cell))),
    )


def _weight(line: str) -> float:
    """How much a line is like a row: it has a number, and the more of it is digits the better."""
    return 0.25 + _digits(line[:200]) / len(line[:200]) if _NUMBER.search(line) else 0


def _digits(text: str) -> int:
    data = text.encode()
    return len(data) - len(data.translate(None, b"0123456789"))


def _mostly(verdicts: Sequence[bool]) -> bool:
    return 2 * sum(verdicts) > len(verdicts)


def _tabs_are_stray(line: str) -> bool:
    """Whether spaces part values as often as tabs do, unlike in a row with one cell such as 29 10."""
    tabs = line.strip().count("\t")
    runs = [cell.strip() for cell in line.split("\t") if _is_several_values(cell)]
    return any("  " in run for run in runs) or sum(run.count(" ") for run in runs) >= max(tabs, 1)


def _is_several_values(cell: str) -> bool:
    return kind_of_cell(cell) == "word" and all(kind_of_cell(part) == "value" for part in cell.split())


def _commas_are_within_cells(line: str) -> bool:
    def whole(part: str) -> bool:
        return not _LOOSE_COMMA.search(part) or (kind_of_cell(part) == "value" and not part.endswith(","))

    phrases = re.split("  +|\t", re.sub('"[^"]*"', "0", line).strip())
    return all((len(phrases) > 1 and whole(phrase)) or all(map(whole, phrase.split())) for phrase in phrases)
