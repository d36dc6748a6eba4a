"""Plain-text tables and paragraphs."""

import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Sequence

from fitline.show.document import Heading, Paragraph, Passage, Table, blocks_of
from fitline.text import counted

_WIDTH = 100
_MOST_NOTES = 12


def page_width() -> int:
    on_terminal = sys.stdout is not None and sys.stdout.isatty()
    return min(shutil.get_terminal_size().columns, _WIDTH) if on_terminal else _WIDTH


def table(rows: Sequence[Sequence[str]], *, left: int = 1) -> str:
    """Columns lined up: the first few to the left, the others to the right."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def padded(position: int, cell: str) -> str:
        gap = " " * (widths[position] - _width(cell))
        return cell + gap if position < left else gap + cell

    text = "\n".join("   ".join(padded(*each) for each in enumerate(row)).rstrip() for row in rows)
    return Passage.of(text, [Table(rows, left)])


def sentences(*texts: str | None, indent: str = "") -> str:
    """Each text that is not empty, starting on a line of its own."""
    wrapper = textwrap.TextWrapper(
        page_width(), subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    said = [text for text in texts if text]
    return Passage.of("\n".join(map(wrapper.fill, said)), [Paragraph(said)])


def sections(*parts: str) -> str:
    return Passage.of("\n\n".join(filter(None, parts)), blocks_of(*parts))


def stacked(*parts: str) -> str:
    """With no blank line between them."""
    return Passage.of("\n".join(filter(None, parts)), blocks_of(*parts))


def headed(heading: str, text: str, *on_paper: str) -> str:
    """A section that has a heading, and these paragraphs in place of its own, in a written report."""
    return Passage.of(text, [Heading(heading), *blocks_of(*on_paper or [text])])


def few_notes(notes: Sequence[str]) -> list[str]:
    """A thousand files can have a note each."""
    hidden = len(notes) - _MOST_NOTES
    return [*notes[:_MOST_NOTES], f"And {hidden:,} more notes: see --json."] if hidden > 1 else list(notes)


def rows_used(rows: int, skipped: int, *, weighted: bool = False, noun: str = "row") -> str:
    why = "a missing value or a weight of 0" if weighted else "a missing value"
    return counted(rows, noun) + (f" ({skipped:,} more left out for {why})" if skipped else "")


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text
    )
