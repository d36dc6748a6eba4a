"""Fitting lines and tables to a width, measured as a terminal shows it. No character is dropped."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest

# An operator stays with what follows it, "p = 0.05" stays whole, and a last "0." is not left alone.
_BREAK = re.compile(r"(?<! [-+×=<])(?<!\bp)( +)(?!\d\.$)")
_ROOMY, _TIGHT = 3, 2  # spaces between columns
_SHORT_WORD = 16  # a heading's word of this length is never broken

Column = Sequence[str]  # its heading, and then its cells


def width_of(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_char_width, text))


def _char_width(char: str) -> int:
    if unicodedata.combining(char):
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


def wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """Broken at spaces, and within a word only if no line could hold it."""
    if width_of(text) <= width:
        return [text]
    lines = [""]
    for gap, word in _words(text, max(width - len(indent), 2)):
        if lines[-1] and width_of(lines[-1] + gap + word) > width:
            lines.append(indent + word)
        else:
            lines[-1] += gap + word
    return lines


def table_text(rows: Sequence[Sequence[str]], left: int, width: int) -> str:
    """A table that is too wide closes up, wraps its headings, and at last goes on below in further parts.

    Each part repeats the first column.
    """
    columns = list(zip(*rows, strict=True))
    if (fitted := _fitted(columns, width)) is not None:
        return _laid_out(columns, *fitted, left)
    most = max((width - _TIGHT) // 2, 2)  # so that any column fits beside the first
    sizes = [min(least, most) for least in _least(columns)]
    roomy = [
        max(size, min(width_of(column[0]), _SHORT_WORD, most))
        for size, column in zip(sizes, columns, strict=True)
    ]
    parts = [[0]]  # since there must be several, short headings stay on one line
    for at in range(1, len(columns)):
        if len(parts[-1]) > 1 and _span([roomy[each] for each in (*parts[-1], at)], _TIGHT) > width:
            parts.append([0])
        parts[-1].append(at)
    texts = []
    for part in parts:
        own = [columns[at] for at in part]
        fitted = _fitted(own, width) or ([sizes[at] for at in part], _TIGHT)
        texts.append(_laid_out(own, *fitted, sum(at < left for at in part)))
    return "\n\n".join(texts)


def _words(text: str, room: int) -> Iterator[tuple[str, str]]:
    """Each piece that may start a line, after the spaces before it."""
    pieces = ["", *_BREAK.split(text)]
    for gap, phrase in zip(pieces[::2], pieces[1::2], strict=True):
        for word in [phrase] if width_of(phrase) <= room else phrase.split(" "):
            start = used = 0
            for at, char in enumerate(word):
                used += width_of(char)
                if used > room:
                    yield gap, word[start:at]
                    gap, start, used = "", at, width_of(char)
            yield gap, word[start:]
            gap = " "


def _least(columns: Sequence[Column]) -> list[int]:
    """The least width of each column: that of its cells, or of a short word of its heading.

    A column of remarks has no heading, and its cells may wrap.
    """
    sizes = []
    for at, (heading, *cells) in enumerate(columns):
        word = min(max(map(width_of, _BREAK.split(heading))), _SHORT_WORD)
        whole = cells if heading or not at else " ".join(cells).split()
        sizes.append(max([word, *(width_of(each) for each in whole)]))
    return sizes


def _span(sizes: Sequence[int], gap: int) -> int:
    return sum(sizes) + gap * (sum(map(bool, sizes)) - 1)


def _fitted(columns: Sequence[Column], width: int) -> tuple[list[int], int] | None:
    """The columns' widths and the gap between them, if they can be made to fit with their cells whole."""
    least = _least(columns)
    whole = [max(map(width_of, column)) for column in columns]
    for gap in (_ROOMY, _TIGHT):
        if _span(whole, gap) <= width:
            return whole, gap
    for gap in (_ROOMY, _TIGHT):
        if _span(least, gap) <= width:
            sizes = list(whole)
            while _span(sizes, gap) > width:  # the heading that most outgrows its cells gives way
                at = max(range(len(sizes)), key=lambda at: sizes[at] - least[at])
                sizes[at] = max(least[at], *map(width_of, wrapped(columns[at][0], sizes[at] - 1)))
            return sizes, gap
    return None


def _laid_out(columns: Sequence[Column], sizes: Sequence[int], gap: int, left: int) -> str:
    def padded(at: int, text: str) -> str:
        room = " " * (sizes[at] - width_of(text))
        return text + room if at < left else room + text

    lines = []
    for number, row in enumerate(zip(*columns, strict=True)):
        cells = [wrapped(cell, size) for cell, size in zip(row, sizes, strict=True)]
        if number == 0:  # headings sit on their columns
            cells = [[""] * (max(map(len, cells)) - len(cell)) + cell for cell in cells]
        for texts in zip_longest(*cells, fillvalue=""):
            lines.append(
                (" " * gap).join(padded(at, text) for at, text in enumerate(texts) if sizes[at]).rstrip()
            )
    return "\n".join(lines)
