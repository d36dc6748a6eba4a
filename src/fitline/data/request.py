"""What a user asks of a table: which columns, and how to read them."""

from collections.abc import Callable
from dataclasses import dataclass

Column = str | int  # a header, or a position from 1; a header wins
Progress = Callable[[str, float | None], None]  # what is being done, and the share done if that is known


@dataclass(frozen=True)
class Columns:
    x: Column | None = None
    y: Column | None = None
    weight: Column | None = None
    group: Column | None = None


@dataclass(frozen=True)
class Reading:
    """The reading options; docs/reading.md describes each."""

    where: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    skip: int | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    decimal: str | None = None
    date_format: str | None = None
