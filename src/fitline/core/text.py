"""Users' text, made safe to show."""

import unicodedata

# Embeddings, overrides and isolates: each can reorder the text that follows it.
_DIRECTION_CONTROLS = frozenset(map(chr, [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]))


def printable(text: object) -> str:
    """The text with its control characters spelled out, so that none can act on a terminal."""
    return "".join(ascii(char)[1:-1] if _is_control(char) else char for char in str(text))


def quoted(text: object, longest: int = 60) -> str:
    """A name or a cell as a message quotes it."""
    whole = str(text)
    return f'"{printable(whole[:longest])}{"…" if len(whole) > longest else ""}"'


def counted(number: int, noun: str) -> str:
    """For example "1 row" or "2,930 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _is_control(char: str) -> bool:
    return unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") or char in _DIRECTION_CONTROLS
