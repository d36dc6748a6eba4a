"""Weights and known errors. They alone may be a constant, which must be told from a position."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from fitline.data.request import Column
from fitline.data.tables.columns import choice
from fitline.data.tables.columns.derived import Chosen, find_values, is_constant, short_form
from fitline.data.tables.table import Table
from fitline.exceptions import DataError, OptionError
from fitline.text import quoted


class Wording(NamedTuple):
    subject: str
    remark: str


WEIGHTS = Wording("The weights or sigma", "The rows are weighted by")
ERRORS_OF_X = Wording("The errors of x", "The errors of x are in")


def find_spread(table: Table, wanted: Column) -> Chosen:
    chosen = find_values(table, wanted, may_be_constant=True)
    if chosen.is_date:
        raise OptionError(f"{quoted(chosen.name)} gives dates, which can be only x or y.")
    return chosen


def on_numbers(
    table: Table, wording: Wording, wanted: Column, chosen: Chosen, fitted: Collection[int]
) -> list[str]:
    """A note on the column that a number was taken for. One that is being fitted is refused."""
    advice = _as_constant(wanted)
    if not chosen.columns or not (advice or is_constant(wanted)):
        return []
    is_position = any(table.header) and not chosen.formula and not choice.matches(table, wanted)
    if is_position and chosen.columns[0] in fitted:
        raise OptionError(
            f"{wording.subject} are a column, and position {wanted} is {quoted(chosen.name)}, "
            f"which is being fitted. If that is meant, give its name.{advice}"
        )
    taken = quoted(chosen.name) if chosen.formula else table.mention(chosen.columns[0])
    return [f"{wording.remark} {taken}.{advice}"]


@contextmanager
def offering_constants(names: Sequence[Column]) -> Iterator[None]:
    """Columns may be lacking because a whole number was taken for a position."""
    try:
        yield
    except DataError as error:
        said = [
            f"{quoted(name)} was taken for a column.{advice}"
            for name in names
            if (advice := _as_constant(name))
        ]
        raise DataError(" ".join([*dict.fromkeys(said), str(error)])) from None


def _as_constant(wanted: Column) -> str:
    """How to write it, if it has a whole number that is taken for a column, as 2 and sqrt(2) have."""
    form, source = short_form(str(wanted))
    number = source or str(wanted).strip()
    if not re.fullmatch("[0-9]{1,20}", number):
        return ""
    return f" For a constant, write {(form or '{}').format(f'{number}.0')}."
