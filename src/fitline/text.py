"""Small pieces of sentences, with users' text made safe to show."""

import math
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from enum import Enum, auto

# Embeddings, overrides and isolates: each can reorder the text that follows it.
_DIRECTION_CONTROLS = frozenset(map(chr, [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]))
_SPELLINGS = {"−": "-", "⁻": "-", "–": "-", "×": "x", "·": "*", "±": "+/-", "²": "^2", "∂": "d", "√": "sqrt"}
_SPELLINGS |= {
    "≈": "~",
    "≤": "<=",
    "≥": ">=",
    "∞": "inf",
    "Σ": "sum",
    "θ": "theta",
    "α": "alpha",
    "σ": "sigma",
}
_SPELLINGS |= {"τ": "tau", "χ": "chi", "ρ": "rho", "λ": "lambda", "δ": "delta"}
_OUTPUT_METHODS = {"json": "to_dict()", "csv": "to_frame()", "plot": "plot()"}  # in place of those options


class Audience(Enum):
    """Whom a sentence is for. The reader of a page to hand in cannot change an option."""

    COMMAND = auto()
    PYTHON = auto()
    PAGE = auto()

    def option(self, keyword: str, value: str | bool | None = None, *, placeholder: str = "") -> str:
        """An option as this audience types it: `--cost huber` or `cost="huber"`. True is for a flag."""
        if self is Audience.COMMAND:
            argument = value if isinstance(value, str) else placeholder
            return f"--{keyword.replace('_', '-')} {argument}".rstrip()
        if keyword in _OUTPUT_METHODS:
            return _OUTPUT_METHODS[keyword]
        return f'{keyword}="{value}"' if isinstance(value, str) else f"{keyword}={value or placeholder}"

    def advice(self, text: str) -> str:
        """The part of a sentence that is only for those who can change an option."""
        return "" if self is Audience.PAGE else text

    def aside(self, keyword: str, value: str | bool | None = None) -> str:
        """An option in brackets, to follow the words that it stands for."""
        return self.advice(f" ({self.option(keyword, value)})")


def written(text: object) -> str:
    """A label of several parts is written with commas."""
    return ", ".join(map(str, text)) if isinstance(text, tuple) else str(text)


def printable(text: object) -> str:
    """The text with its control characters spelled out, so that none can act on a terminal."""
    return "".join(ascii(char)[1:-1] if _is_control(char) else char for char in written(text))


def for_stdout(text: str) -> str:
    """The text with whatever standard output cannot encode spelled out, as in a redirection on Windows."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    lacking = {
        ord(char): _SPELLINGS.get(char) or unicodedata.normalize("NFKC", char)
        for char in set(text)
        if not char.encode(encoding, "ignore")
    }

    def respelled(cell: re.Match[str]) -> str:
        words = cell[1].translate(lacking).encode(encoding, "backslashreplace").decode(encoding)
        return f"{words}  ".ljust(len(cell[0])) if cell[2] else words  # a table's columns stay in line

    return re.sub(r"(\S+(?: \S+)*)( {2,})?", respelled, text) if lacking else text


def quoted(text: object, longest: int = 60) -> str:
    """A name or a cell as a message quotes it."""
    whole = written(text)
    return f'"{printable(whole[:longest])}{"…" if len(whole) > longest else ""}"'


def counted(number: int, noun: str) -> str:
    """For example "1 row" or "2,930 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def listed_first(names: Sequence[str], among: int) -> str:
    """The first names of so many, and how many more there are."""
    return listed([*names, f"{among - len(names):,} more"] if among > len(names) else names)


def places_named(places: Sequence[str]) -> str:
    """Places in one file as one phrase: `houses.csv, lines 3 and 14`."""
    starts, numbers = zip(*(re.split(r' ("[^"]*"|[^ ]*)$', place)[:2] for place in places), strict=True)
    return f"{starts[0]}s {listed(numbers)}" if len(places) > 1 and len(set(starts)) == 1 else listed(places)


def number(value: float | None, digits: int = 6) -> str:
    """At least that many significant digits, without an exponent where it is not needed."""
    if value is None or math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "out of range"
    text = f"{value + 0.0:.{digits}g}"
    return f"{value:.0f}" if "e+" in text and abs(value) < 1e12 else text


def p_value(p: float) -> str:
    return "p undefined" if math.isnan(p) else "p < 1e-300" if p < 1e-300 else f"p = {p:.3g}"


def _is_control(char: str) -> bool:
    return unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") or char in _DIRECTION_CONTROLS
