"""Values that a file stores with their type, as text for the rules of any other table."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta


def has_commas(cells: Iterable[object]) -> bool:
    return any(isinstance(cell, str) and re.search("[0-9],[0-9]", cell) for cell in cells)


def as_text(cell: object, mark: str, commas: bool) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # Beside text such as 1,5 the number 1.234 must not pass for a thousand and more.
        return (text + "0" if commas and text[-4:-3] == "." and "e" not in text else text).replace(".", mark)
    if isinstance(cell, time):
        cell = datetime.combine(date.min, cell) - datetime.min
    if isinstance(cell, timedelta):
        hours, rest = divmod(abs(cell), timedelta(hours=1))
        return f"{'-' if cell.days < 0 else ''}{hours}{str(rest).removeprefix('0')}"
    return cell.isoformat() if isinstance(cell, date) else str(cell)
