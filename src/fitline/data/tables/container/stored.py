"""Values that a file stores with their type, as text for the rules of any other table."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

# As ods stores a time that is negative or passes 24 hours, and as pandas writes a duration in JSON.
_ISO_DURATION = re.compile(r"(-?)P(?:(-?[0-9]{1,6})D)?T([0-9]{1,7})H([0-9]{1,2})M([0-9]{1,2}(?:\.[0-9]+)?)S")


def has_commas(cells: Iterable[object]) -> bool:
    return any(isinstance(cell, str) and re.search("[0-9],[0-9]", cell) for cell in cells)


def as_text(cell: object, mark: str, commas: bool) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # Beside text such as 1,5 the number 1.234 must not pass for a thousand and more.
        return (text + "0" if commas and text[-4:-3] == "." and "e" not in text else text).replace(".", mark)
    if isinstance(cell, str):
        if not (duration := _ISO_DURATION.fullmatch(cell)):
            return cell
        days, hours, minutes, seconds = map(float, duration.groups("0")[1:])
        length = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
        cell = -length if duration[1] else length
    if isinstance(cell, time):
        cell = datetime.combine(date.min, cell) - datetime.min
    if isinstance(cell, timedelta):
        hours, rest = divmod(abs(cell), timedelta(hours=1))
        return f"{'-' if cell.days < 0 else ''}{hours}{str(rest).removeprefix('0')}"
    return cell.isoformat() if isinstance(cell, date) else str(cell)
