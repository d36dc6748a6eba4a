"""Numbers, points and dates, as they are typed on a command line."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from fitline.exceptions import OptionError
from fitline.text import quoted

if TYPE_CHECKING:
    from fitline.api.predicting import Predicting


def as_number(given: str, name: str) -> float:
    """Parse a finite number. An integer stays an integer, and so keeps its digits."""
    for kind in (int, float):
        try:
            value: float = kind(given.replace("−", "-"))
        except ValueError:
            continue
        if abs(value) < float("inf"):
            return value
    raise OptionError(f"{name} must be a number such as 1500 or -2.5, but it is {quoted(given)}.")


def as_numbers(given: str, name: str) -> tuple[float, ...]:
    return tuple(as_number(part, f"Each part of {name}") for part in given.split(","))


def as_point(given: str | None) -> tuple[Any, Any] | None:
    if given is None:
        return None
    x, comma, y = given.partition(",")
    if not comma:
        raise OptionError(f"--through must be a point such as 0,0, but it is {quoted(given)}.")
    return number_or_date(x), number_or_date(y)


def as_definitions(given: Sequence[str]) -> dict[str, str]:
    """NAME=FORMULA, by name."""
    formulas: dict[str, str] = {}
    for each in given:
        name, equals, formula = (part.strip() for part in each.partition("="))
        if not equals:
            raise OptionError(f"--derive needs a name, as in 'g=4*pi^2/slope', but it is {quoted(each)}.")
        if name in formulas:
            raise OptionError(f"--derive was given {quoted(name)} twice. Give each quantity its own name.")
        formulas[name] = formula
    return formulas


def number_or_date(given: str) -> float | str:
    try:
        return as_number(given, "")
    except OptionError:
        return given.strip()


def as_values(
    given: Sequence[str], name: str, result: "Predicting", date_format: str | None, *, of_y: bool = False
) -> Any:
    unit = result.y_unit if of_y else result.x_unit
    if unit == "day" or (unit and any(":" in value for value in given)):
        return result.read_times(given, of_y=of_y, date_format=date_format)
    return [as_number(value, name) for value in given]
