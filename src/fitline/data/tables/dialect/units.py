"""Telling a row of units under the header from a second row of names, of types, or of remarks."""

import re
from collections.abc import Sequence

from fitline.data.labels import tidy
from fitline.data.tables.dialect.shape import Row, Shape, kind_of_cell

_SYMBOL = (
    "[fpnuµμmcdhkMGT]?(?:m|g|s|A|K|mol|M|N|Pa|J|W|Wh|V|Hz|[ΩΩ]|[Oo]hms?|S|F|H|T|C|[Ll]|bar|eV|rad|Bq|Gy|Sv|t)"
    "|(?i:sec|second|min|minute|h|hr|hour|d|day|yr|year|volt|amp|ampere|watt|newton|met(?:er|re)|gram|kelvin"
    "|celsius|degree|count|percent)s?"
    "|(?i:deg ?[CFK]?|psi|ksi|lbf?|ft|in|rpm|pp[mb]|atm|torr|mmHg|dB|mph|kWh|USD|EUR)|[°º] ?[CFK]?|[%‰℃$€£]"
)
_POWER = r"(?:\^?-?[1-4]|[⁻¹²³]+)?"
_UNIT = rf"(?:1/)?(?:{_SYMBOL}){_POWER}(?:[ /·*.](?:{_SYMBOL}){_POWER}){{0,4}}"  # slow to compile
_BRACKETED = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]")
_LONGEST = 24  # anything longer is a description


def find_units(rows: Sequence[Row], shape: Shape, width: int, separator: str) -> tuple[Row | None, list[str]]:
    """The first of these rows that holds units, and the unit of each column, or "" where it has none."""
    for row in rows:
        # Between spaces, a column without a unit leaves no cell, so the others cannot be placed.
        if separator == " " and len(row.cells) != width:
            continue
        texts = [" ".join(tidy(cell).split()) if kind_of_cell(cell) == "word" else "" for cell in row.cells]
        texts = (texts + [""] * width)[:width]
        judged = [texts[column] for column in shape.numeric if column < width and texts[column]]
        if judged and 2 * sum(map(_is_unit, judged)) >= len(judged):
            return row, [_bare(text) if len(text) <= _LONGEST else "" for text in texts]
    return None, [""] * width


def _is_unit(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_BRACKETED.fullmatch(text) or re.fullmatch(_UNIT, text))


def _bare(text: str) -> str:
    bare = text[1:-1].strip() if _BRACKETED.fullmatch(text) else text
    return bare if kind_of_cell(bare) == "word" else ""  # (-) and [1] stand for no unit
