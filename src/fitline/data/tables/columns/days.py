"""How days and times are written, and every day that a text could mean."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

from fitline.data.tables.columns import month_names
from fitline.data.tables.columns.month_names import ENGLISH, MONTHS, WEEKDAY

CLOCK = (
    r"(?i)(?:T|,? +|_)(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    r"(?::(?P<second>[0-9]{2})(?:[.,](?P<fraction>[0-9]+))?)?\s*(?P<half>[ap]m)?"
    r" *(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<zone_hour>[0-9]{2}):?(?P<zone_minute>[0-9]{2})?)?$"
)
DURATION = (
    r"(?i)^(?:(?P<days>-?[0-9]{1,5}) days?,? \+?|(?P<minus>[-−]))?(?P<hour>[0-9]{1,5}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9])(?:[.,](?P<fraction>[0-9]+))?)?(?: ?(?P<half>[ap]m))?$"
)
STOPWATCH = r"^([-−]?)([0-5]?[0-9]:[0-5][0-9][.,][0-9]+)$"  # only seconds have a fraction
DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ORDERS = ("dmy", "mdy", "ymd")
LAST_YEAR = 2068

# A weekday, an ordinal's ending, and the small words of "1 de mayo de 2020" and "1 мая 2020 г."
_FILLER = re.compile(rf"^{WEEKDAY}\.?,? +|(?<=[0-9])(?:st|nd|rd|th|er)\b| del?(?= )| ?[гр]\.$")
_QUARTER = re.compile(r"(?<=[0-9]{4})[- ]?q([1-4])$|^q([1-4])(?=[- /][0-9]{4}$)")
_FIELDS = re.compile(r"([0-9]+|[a-z]+)[-/., 年]*([0-9]+|[a-z]+)(?:[-/., 月]*([0-9]+))?[.月日]?")
# A shape has n for one or two digits, Y for four, and M for a month's name.
_CERTAIN = {"Ynn": "ymd", "YMn": "ymd", "nMY": "dmy", "MnY": "mdy", "nMn": "dmy", "Mnn": "mdy"}
_CERTAIN |= {"Yn": "ym", "YM": "ym", "nY": "my", "MY": "my", "Mn": "my"}
_OPEN = {"nnY": (DAY_FIRST, MONTH_FIRST), "nnn": ORDERS}


def is_day(text: str) -> bool:
    """In any language. Others are looked up only for a text in a date's shape, which "Set 12" is not."""
    if is_plain_day(text):
        return True
    words = month_names.words_in(text)
    if len(words) != 1 or not re.search(r"(?:19|20)[0-9]{2}|[-/][0-9]{2}$|[0-9]\D+[0-9]{2}", text):
        return False
    return is_plain_day(text.replace(words[0], "jan")) and bool(month_names.meanings(words[0].lower()))


def is_plain_day(text: str) -> bool:
    """In numbers or English."""
    return len(text) < 60 and bool(meanings(re.sub(CLOCK, "", text))[0])


def is_duration(text: str) -> bool:
    return bool(re.match(DURATION, text) or re.match(STOPWATCH, text))


@lru_cache(maxsize=1 << 16)
def meanings(text: str) -> tuple[dict[str, date], bool]:
    """The day that the text means in each order that can read it, and whether its year has two digits."""
    spelled = _QUARTER.sub(lambda quarter: MONTHS[3 * int(quarter[0][-1]) - 3], text.lower())
    match = _FIELDS.fullmatch(_FILLER.sub("", re.sub("^([0-9]{4})m(?=[0-9])", r"\1-", spelled)))
    if not match or re.fullmatch(r"[0-9]*[., ]?[0-9]*", text):
        return {}, False
    fields = [field for field in match.groups() if field]
    shape = "".join(map(_shape, fields))
    layouts = (
        dict.fromkeys(ORDERS, _CERTAIN[shape]) if shape in _CERTAIN else {o: o for o in _OPEN.get(shape, ())}
    )
    days = {}
    for order, layout in layouts.items():
        parts = dict(zip(layout, fields, strict=True))
        with suppress(ValueError):
            days[order] = date(
                _year(parts["y"]), int(ENGLISH.get(parts["m"], parts["m"])), int(parts.get("d", 1))
            )
    return days, "Y" not in shape


def in_century(year: int, last_year: int) -> int:
    """The latest year, up to `last_year`, with the same last two digits."""
    return last_year - (last_year - year) % 100


def _shape(field: str) -> str:
    if field.isdigit():
        return {1: "n", 2: "n", 4: "Y"}.get(len(field), "?")
    return "M" if field in ENGLISH else "?"


def _year(digits: str) -> int:
    if len(digits) == 1:
        raise ValueError(digits)
    return int(digits) if len(digits) == 4 else in_century(int(digits), LAST_YEAR)
