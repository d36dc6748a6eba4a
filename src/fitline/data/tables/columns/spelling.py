"""How numbers are written. A spelling is named by its decimal mark, "." or ","."""

import re

import polars as pl

_CURRENCY = "(?:[A-Z]{0,2}[$¢£¤¥₠-₿￥]|USD|EUR|GBP|CHF|JPY|CNY|INR|kr\\.?|zł|Kč|元|円)"
_SPACES = " \xa0\u2009\u202f"
_BEFORE = f"^([-+(]?)[{_SPACES}]*{_CURRENCY}[{_SPACES}]*"
_AFTER = f"[{_SPACES}]*(?:{_CURRENCY}|%)(\\)?)$"
SIGN = f"{_CURRENCY}|%"
FOOTNOTE = r"([0-9%)]) ?([*†‡§#]{1,3})$"


def _grammar(mark: str, other: str) -> str:
    gap = f"[{other}{_SPACES}'’]"
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+|[1-9][0-9]?(?:{gap}[0-9]{{2}})+{gap}[0-9]{{3}}"
    return f"^[-+]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+|[dD][-+][0-9]+)?$"


GRAMMAR = {".": _grammar(".", ","), ",": _grammar(",", ".")}
OTHER_MARK = {".": ",", ",": "."}
_EITHER = re.compile("|".join(GRAMMAR.values()))
_WIDE = dict(zip("０１２３４５６７８９．，－＋％", "0123456789.,-+%", strict=True))
_NARROWING = str.maketrans(_WIDE)
_UNDRESSING = [
    (FOOTNOTE, "${1}"),
    ("[−–]", "-"),
    (_BEFORE, "${1}"),
    (_AFTER, "${1}"),
    (r"^\( *(.*?) *\)$", "-${1}"),
]


def is_number(text: str) -> bool:
    if _EITHER.match(text):
        return True
    text = text.translate(_NARROWING)
    for pattern, replacement in _UNDRESSING:
        text = re.sub(pattern, replacement.replace("${1}", r"\1"), text)
    return bool(_EITHER.match(text))


def undressed(texts: pl.Series) -> pl.Series:
    """Without signs and footnote marks, and with a plain minus in place of the others and of brackets."""
    texts = texts.str.replace_many(_WIDE)
    for pattern, replacement in _UNDRESSING:
        if texts.str.contains(pattern).any():  # much quicker than replacing
            texts = texts.str.replace_all(pattern, replacement)
    return texts


def plainly(bare: pl.Series, mark: str) -> pl.Series:
    """Undressed numbers as a program writes them, and null for texts that do not fit the spelling."""
    swaps = {mark: ".", "d": "e", "D": "e"} | dict.fromkeys(f"{OTHER_MARK[mark]}{_SPACES}'’", "")
    return bare.set(~bare.str.contains(GRAMMAR[mark]), None).str.replace_many(swaps)


def marks_shown(texts: pl.Series) -> set[str]:
    """The decimal marks that some of these numbers cannot do without."""
    bare = undressed(texts)
    fits = {mark: bare.str.contains(grammar) for mark, grammar in GRAMMAR.items()}
    return {mark for mark in fits if (fits[mark] & ~fits[OTHER_MARK[mark]]).any()}


def typed_number(text: str, mark: str) -> int | float | None:
    """A number given in an option: with this decimal mark if it fits, else with the other."""
    if not is_number(text):
        return None
    bare = undressed(pl.Series([text]))
    plain = plainly(bare, mark)[0] or plainly(bare, OTHER_MARK[mark])[0]
    return int(plain) if re.fullmatch("[-+]?[0-9]{1,300}", plain) else float(plain)
