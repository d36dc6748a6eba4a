"""What every report says of its rows, and of how they were read."""

from collections.abc import Sequence

from fitline.text import Audience, counted

_MOST_NOTES = 12


def few_notes(notes: Sequence[str], audience: Audience = Audience.COMMAND) -> list[str]:
    """The first few, for a thousand files can have a note each."""
    hidden = len(notes) - _MOST_NOTES
    if hidden <= 1:
        return list(notes)
    where = audience.advice(f": see {audience.option('json')}")
    return [*notes[:_MOST_NOTES], f"And {hidden:,} more notes{where}."]


def opening_notes(notes: Sequence[str], audience: Audience) -> list[str]:
    """The notes to give with the result. A page gives them in a section of their own instead."""
    return [] if audience is Audience.PAGE else few_notes(notes, audience)


def not_shown(what: str, output: str, audience: Audience) -> str:
    """That a table was cut short, and which output has the rest."""
    where = audience.advice(f": {audience.option(output)} has all")
    return f"{what} not shown{where}."


def rows_used(rows: int, skipped: int, *, weighted: bool = False, noun: str = "row") -> str:
    why = "a missing value or a weight of 0" if weighted else "a missing value"
    return counted(rows, noun) + (f" ({skipped:,} more left out for {why})" if skipped else "")
