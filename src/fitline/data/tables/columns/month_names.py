"""The names of months in English, and in the official languages of other countries."""

import re
from collections.abc import Collection
from functools import cache

import polars as pl

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
ENGLISH = {name[:length]: n for n, name in enumerate(MONTHS, 1) for length in (3, 4, 9)}
WEEKDAY = "(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_WORD = r"[^\x00-@\[-`{-¿’]{3,}"  # unlike Python's \w, it takes in the vowel signs of Indian scripts
_NO_MONTH = re.compile(f"{WEEKDAY}|utc|gmt|del")


def words_in(text: str) -> list[str]:
    """The words that could name a month."""
    return [word for word in re.findall(_WORD, text) if not _NO_MONTH.fullmatch(word.lower())]


def names_among(texts: pl.Series) -> dict[str, int]:
    """Each month's name as it is written, and the first row that has it."""
    without_digits, names = texts.str.replace_all("[0-9]+", " "), {}
    for row in without_digits.arg_unique():
        for word in words_in(without_digits[row] or ""):
            if word not in names and meanings(word.lower()):
                names[word] = row
    return names


def meanings(name: str, beside: Collection[str] = ()) -> list[int]:
    """The months that a name can mean, in the languages that also have the names beside it."""
    foreign = {name, *beside} - ENGLISH.keys()
    if not foreign:
        return [ENGLISH[name]]
    known = _languages().get(name, {})
    shared = {
        month
        for language, month in known.items()
        if all(language in _languages().get(other, ()) for other in foreign)
    }
    return sorted(shared or ([ENGLISH[name]] if name in ENGLISH else set(known.values())))


def translated(texts: pl.Series, months: dict[str, int]) -> pl.Series:
    """With the English for each of these names."""
    english = {name: MONTHS[n - 1][:3] for name, n in months.items() if ENGLISH.get(name.lower()) != n}
    if not english:
        return texts
    pieces = texts.str.extract_all(f"{_WORD}|.")  # whole words, or "mai" would be found in "maio"
    return pieces.list.eval(pl.element().replace(english)).list.join("")


@cache
def _languages() -> dict[str, dict[str, int]]:
    """For each name, its month in each language, from Unicode's CLDR. Loading takes half a second."""
    from babel import Locale, localedata
    from babel.core import get_global

    official = {
        language
        for spoken in get_global("territory_languages").values()
        for language, use in spoken.items()
        if use["official_status"] in ("official", "de_facto_official") and localedata.exists(language)
    }
    found: dict[str, dict[str, int]] = {}
    for language in official:
        for widths in Locale.parse(language).months.values():
            for month, name in [*widths["wide"].items(), *widths["abbreviated"].items()]:
                found.setdefault(name.lower().rstrip("."), {})[language] = month
    return found
