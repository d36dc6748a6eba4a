"""The options that several commands share, and reading their values."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from typing import Annotated, Any

from typer import Argument, Option

from fitline.core.errors import OptionError
from fitline.core.text import quoted


def text(*names: str, value: str, help: str) -> Any:
    """An option that takes a value."""
    return Option(*names, metavar=value, help=help, show_default=False)


Files = Annotated[
    list[str],
    Argument(
        metavar="FILE",
        help="CSV or other text, Parquet or a workbook; a pattern; or - for standard input.",
    ),
]
Through = Annotated[str | None, text(value="X,Y", help="Make the line pass through this point.")]
At = Annotated[list[str] | None, text(value="X", help="Also predict y at this x. Repeatable.")]
Save = Annotated[str | None, text(value="MODEL", help="Save the line as JSON, for fitline predict.")]
Scale = Annotated[bool, Option("--scale", help="Work on (x - mean)/SD even with a learning rate.")]
Scheduler = Annotated[str | None, text(value="ADDRESS", help="Read the files on this Dask cluster.")]


@dataclass
class Table:
    x: Annotated[
        str | None, text("-x", value="COL", help="The column of x: a header, or a position from 1.")
    ] = None
    y: Annotated[str | None, text("-y", value="COL", help="The column of y.")] = None
    where: Annotated[
        list[str] | None, text(value="TEST", help="Keep only rows that pass, as in 'Year>=1970'. Repeatable.")
    ] = None
    missing: Annotated[
        list[str] | None, text(value="MARK", help="Another mark of a missing value, or none. Repeatable.")
    ] = None
    skip: Annotated[int | None, text(value="N", help="The number of lines above the table.")] = None
    sheet: Annotated[str | None, text(value="NAME", help="The workbook's sheet: a name, or a position.")] = (
        None
    )
    encoding: Annotated[str | None, text(value="NAME", help="The text's encoding, such as cp1251.")] = None
    decimal: Annotated[str | None, text(value=".|,", help="The decimal mark.")] = None
    date_format: Annotated[
        str | None, text(value="FORMAT", help="How dates are written, as in %d/%m/%Y.")
    ] = None

    def reading(self) -> Any:
        return {name: value for name, value in vars(self).items() if name not in ("x", "y")}


@dataclass
class Printing:
    json: Annotated[bool, Option("--json", help="Print one JSON object, with every digit.")] = False
    csv: Annotated[bool, Option("--csv", help="Print the result as a CSV table.")] = False

    def __post_init__(self) -> None:
        if self.json and self.csv:
            raise OptionError("--json and --csv both print the result. Choose one.")


def in_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options as one parameter: typer sees the class's fields instead."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [each for name in own for each in (fields[name].values() if name in groups else [own[name]])]

    @functools.wraps(command)
    def regrouped(**given: Any) -> None:
        packed = {
            name: groups[name](**{field: given.pop(field) for field in fields[name]}) for name in groups
        }
        command(**given, **packed)

    regrouped.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])  # type: ignore[attr-defined]
    regrouped.__annotations__ = {each.name: each.annotation for each in flat}
    return regrouped


def as_number(given: str, name: str) -> float:
    """An integer stays one, and so keeps its digits."""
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


def as_point(given: str | None) -> tuple[Any, float] | None:
    if given is None:
        return None
    x, comma, y = given.partition(",")
    if not comma:
        raise OptionError(f"--through must be a point such as 0,0, but it is {quoted(given)}.")
    try:
        return as_number(x, "X"), as_number(y, "The Y of --through")
    except OptionError:
        return x.strip(), as_number(y, "The Y of --through")  # a date, if x holds dates


def as_values(given: list[str], name: str, *, dated: bool, date_format: str | None) -> Any:
    if not dated:
        return [as_number(value, name) for value in given]
    from fitline.data.tables import parse_dates

    return parse_dates(given, date_format)
