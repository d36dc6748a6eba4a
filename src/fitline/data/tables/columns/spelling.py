"""How numbers are written. A spelling is named by its decimal mark, "." or ","."""

import re

import polars as pl

_CURRENCY = "(?:[A-Z]{0,2}[$¢£¤¥₠-₿￥]|USD|EUR|GBP|CHF|JPY|CNY|INR|kr\\.?|zł|Kč|元|円)"
_SPACES = " \xa0\u2009\u202f"
_BEFORE = f"^([-+(]?)[{_SPACES}]*{_CURRENCY}[{_SPACES}]*"
_AFTER = f"[{_SPACES}]*(?:{_CURRENCY}|%)(\\)?)$"
SIGN = f"{_CURRENCY}|%"
UNIT = rf"([0-9])[{_SPACES}]*((?:[^\W\d_]|[°℃℉‰])(?:[^\W\d_]|[°/·²³⁻¹])*[23]?)$"  # as in 20.5°C or 3 m/s2
FOOTNOTE = r"([*†‡§#]{1,3}|(?:\[(?:[0-9]{1,3}|[a-z])\])+)$"


def _grammar(mark: str, other: str) -> str:
    gap = f"[{other}{_SPACES}'’]"
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+|[1-9][0-9]?(?:{gap}[0-9]{{2}})+{gap}[0-9]{{3}}"
    return f"^[-+]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+|[dD][-+][0-9]+)?$"


GRAMMAR = {".": _grammar(".", ","), ",": _grammar(",", ".")}
OTHER_MARK = {".": ",", ",": "."}
_EITHER = re.compile("|".join(GRAMMAR.values()))
_DIGIT_OR_DASH = re.compile(r"[-\d]")
_WIDE = dict(zip("０１２３４５６７８９．，－＋％", "0123456789.,-+%", strict=True))
_NARROWING = str.maketrans(_WIDE)
_UNDRESSING = [
    (f"([0-9%)]) ?{FOOTNOTE}", "${1}"),
    ("[−–]", "-"),
    (f"^(?:{_CURRENCY}[{_SPACES}]*-|-[{_SPACES}]*{_CURRENCY})$", "0"),  # a spreadsheet's accounting format
    (_BEFORE, "${1}"),
    (_AFTER, "${1}"),
    (r"^\( *(.*?) *\)$", "-${1}"),
]


def is_number(text: str) -> bool:
    return bool(_EITHER.match(text) or (_DIGIT_OR_DASH.search(text) and _EITHER.match(_bare(text))))


def without_unit(text: str) -> str:
    """The number in a text such as "5 kg"; any other text as it is."""
    number = re.sub(UNIT, r"\1", text)
    return number if number != text and is_number(number.strip()) else text


def undressed(texts: pl.Series) -> pl.Series:
    """Without signs and footnote marks, and with a plain minus in place of the others and of brackets."""
    texts = texts.str.replace_many(_WIDE)
    for pattern, replacement in _UNDRESSING:
        if texts.str.contains(pattern).any():  # much quicker than replacing
            texts = texts.str.replace_all(pattern, replacement)
    return texts


def units(bare: pl.Series) -> pl.Series:
    """The unit after each undressed number, and null where there is none."""
    found = bare.str.extract(UNIT, 2)
    measured = bare.str.replace(UNIT, "${1}").str.contains(_EITHER.pattern)
    # 1e3 is a number, and 12 PM comes before 1 PM.
    return found.set(~measured | found.str.contains("^(?i:e[23]|[ap]m)$"), None)


def plainly(bare: pl.Series, mark: str) -> pl.Series:
    """Undressed numbers as a program writes them, and null for texts that do not fit the spelling."""
    return bare.set(~bare.str.contains(GRAMMAR[mark]), None).str.replace_many(_swaps(mark))


def typed_number(text: str, mark: str) -> int | float | None:
    """A number given in an option: with this decimal mark if it fits, else with the other."""
    if not is_number(text):
        return None
    bare = _bare(text)
    plain = bare.translate(str.maketrans(_swaps(mark if re.match(GRAMMAR[mark], bare) else OTHER_MARK[mark])))
    return int(plain) if re.fullmatch("[-+]?[0-9]{1,300}", plain) else float(plain)


def _bare(text: str) -> str:
    text = text.translate(_NARROWING)
    for pattern, replacement in _UNDRESSING:
        text = re.sub(pattern, replacement.replace("${1}", r"\1"), text)
    return text


def _swaps(mark: str) -> dict[str, str]:
    return {mark: ".", "d": "e", "D": "e"} | dict.fromkeys(f"{OTHER_MARK[mark]}{_SPACES}'’", "")
