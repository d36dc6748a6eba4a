"""What a user means by x, y or a weight: a column, or a formula of some, such as 1/T."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from fitline.data.request import Column
from fitline.data.tables.columns import choice
from fitline.data.tables.table import Table
from fitline.exceptions import DataError, OptionError
from fitline.formula import (
    FUNCTIONS,
    LONGEST,
    Formula,
    Name,
    Span,
    in_backticks,
    is_plain_name,
    parse,
    renamed,
)
from fitline.moments.source import Sources
from fitline.text import quoted

# In these, any header goes without backticks, and a whole number is a position.
_SHORT_FORMS = {
    "1/{}": r"1 ?/(.+)",
    "log10({})": r"log10 ?\((.+)\)",
    "sqrt({})": r"sqrt ?\((.+)\)",
    "{}^2": r"(.+)\^ ?2",
}
_CALL = re.compile(rf"\b(?:log|{'|'.join(FUNCTIONS)})\(", re.IGNORECASE)
_LONGEST_ADVICE = 2 * LONGEST  # a formula that is offered must not be cut short


class Chosen(NamedTuple):
    """A column, or what is worked out from any number of them."""

    name: str
    columns: Sequence[int]
    formula: Formula | None = None
    inputs: Mapping[Name | Span, Sequence[int]] = {}  # the columns that each stands for

    @property
    def is_date(self) -> bool:
        return self.formula is not None and self.formula.is_date

    def sources(self, table: Table) -> Sources:
        """The name of the column that it is worked out from, or of each of several."""
        if not self.formula:
            return None
        names = tuple(map(table.name, self.columns))
        return names[0] if len(names) == 1 else names


def as_it_is(table: Table, column: int) -> Chosen:
    return Chosen(table.name(column), [column])


def find_values(table: Table, wanted: Column, *, may_be_constant: bool = False) -> Chosen:
    """The column with this header or position; or else this formula."""
    text = str(wanted)
    if choice.matches(table, wanted) or choice.folded(text).isdecimal():
        return as_it_is(table, choice.find(table, wanted))
    source = short_form(text)[1]
    if source and (choice.matches(table, source) or source.isdecimal()):
        return in_short_form(table, text, choice.find(table, source))
    chosen = find_formula(table, text)
    if not chosen or not (chosen.columns or may_be_constant):
        raise _refusal(table, text)
    return chosen


def find_formula(table: Table, text: str) -> Chosen | None:
    """None if it is no formula of this table's columns."""
    formula = _parsed(text)
    if not formula or _lacking(table, formula):
        return None
    if isinstance(formula.root, Name):
        return as_it_is(table, choice.find(table, formula.root.text))
    inputs = {each: _columns_of(table, each) for each in formula.inputs}
    columns = dict.fromkeys(column for some in inputs.values() for column in some)
    return Chosen(formula.text, list(columns), formula, inputs)


def in_short_form(table: Table, text: str, column: int) -> Chosen:
    form, name = short_form(text)[0], table.name(column)
    return Chosen(form.format(name), [column], parse(form.format("column")), {Name("column"): [column]})


def with_source(text: str, source: str, other: str) -> str:
    """A formula of one column as a formula of another, quoted for a message."""
    form, own = short_form(text)
    return quoted(form.format(other) if own == source else renamed(parse(text), other), _LONGEST_ADVICE)


def short_form(text: str) -> tuple[str, str]:
    """For 1/T, "1/{}" and "T". Both are empty if it has no such form."""
    for form, pattern in _SHORT_FORMS.items():
        if found := re.fullmatch(pattern, text.strip(), re.IGNORECASE):
            return form, found[1].strip()
    return "", ""


def headers_meant(wanted: Column) -> Iterator[Sequence[Column]]:
    """The headers that a table must have, for each meaning that this can have, in their order of rank."""
    yield [wanted]
    if source := short_form(str(wanted))[1]:
        yield [source]
    if formula := _parsed(str(wanted)):
        if (names := formula.names) != [wanted] and not str(wanted).strip().isdecimal():
            yield names
    elif len(ends := str(wanted).split("..")) == 2 and all(ends):
        yield ends


def is_constant(wanted: Column) -> bool:
    """Whether it is a formula of no column, such as 0.1."""
    return [] in headers_meant(wanted) and not short_form(str(wanted))[1].isdecimal()


def doubts(table: Table, chosen: Chosen) -> list[str]:
    """A note, if a part of the formula is also a header, as in 2020/area."""
    if chosen.formula and chosen.name == chosen.formula.text and (other := _backticked(table, chosen.name)):
        read, meant = quoted(chosen.name), quoted(other, _LONGEST_ADVICE)
        return [f"A part of {read} is also a header, and is not read as one. If it should be, write {meant}."]
    return []


def _parsed(text: str) -> Formula | None:
    with suppress(OptionError):
        return parse(text)
    return None


def _lacking(table: Table, formula: Formula) -> list[str]:
    return [name for name in formula.names if not choice.has(table, name)]


def _columns_of(table: Table, term: Name | Span) -> Sequence[int]:
    return [choice.find(table, term.text)] if isinstance(term, Name) else choice.between(table, *term)


def _backticked(table: Table, text: str) -> str | None:
    """The formula with backticks around the table's odd headers, if that gives it a meaning, or another."""
    odd = [name for name in table.header if name and name.lower() in text.lower() and not is_plain_name(name)]
    if not odd or len(text) > LONGEST:
        return None
    headers = "|".join(map(re.escape, sorted(odd, key=len, reverse=True)))
    mended = re.sub(
        rf"`[^`]*`|(?<!\w)(?<!\w\.)(?P<header>{headers})(?!\.?\w)",
        lambda found: in_backticks(found[0]) if found["header"] else found[0],
        text,
        flags=re.IGNORECASE,
    )
    before, after = _parsed(text), _parsed(mended)
    if not after or _lacking(table, after) or (before and before.root == after.root):
        return None
    return mended


def _refusal(table: Table, text: str) -> DataError:
    """It may be a mistyped header, or a formula with a fault."""
    if mended := _backticked(table, text):
        return DataError(
            f"{table.subject} has no column {quoted(text)}. In a formula, an odd name goes in backticks: "
            f"write {quoted(mended, _LONGEST_ADVICE)}, in single quotes in a shell."
        )
    nearest = choice.nearest(table, text)
    like_a_header = (nearest and not is_plain_name(nearest)) or not re.search(r"[-+*/^(`]", text)
    if like_a_header and not _CALL.search(text):
        return choice.no_column(table, text)
    try:
        lacking = _lacking(table, parse(text))
    except OptionError as reason:
        return choice.no_column(table, text, str(reason))
    if not lacking:
        return choice.no_column(table, text, "In a formula, a position goes in backticks, as in `2`/10.")
    advice = f"It is needed to work out {quoted(text)}, which is no header either."
    if text.startswith("1/"):
        advice += " The rules for weights are 1/x, 1/x^2, 1/y and 1/y^2."
    return choice.no_column(table, lacking[0], advice)
