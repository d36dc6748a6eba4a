"""Plain-text tables and paragraphs."""

import shutil
import sys
from collections.abc import Sequence

from fitline.show.document import Heading, Paragraph, Passage, Table, blocks_of
from fitline.show.wrapping import table_text, wrapped
from fitline.text import counted

_WIDTH = 80
_MOST_NOTES = 12


def page_width() -> int:
    on_terminal = sys.stdout is not None and sys.stdout.isatty()
    return min(shutil.get_terminal_size().columns, _WIDTH) if on_terminal else _WIDTH


def table(rows: Sequence[Sequence[str]], *, left: int = 1) -> str:
    """Columns lined up: the first few to the left, the others to the right."""
    return Passage.of(table_text(rows, left, page_width()), [Table(rows, left)])


def sentences(*texts: str | None, indent: str = "") -> str:
    """Each text that is not empty, starting on a line of its own."""
    said = [text for text in texts if text]
    return Passage.of(_filled("\n".join(said), indent), [Paragraph(said)])


def sections(*parts: str) -> str:
    """A line that is still too long, such as an equation, goes on indented."""
    return Passage.of(_filled("\n\n".join(filter(None, parts))), blocks_of(*parts))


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


def _filled(text: str, indent: str = "    ") -> str:
    width = page_width()
    return "\n".join(part for line in text.split("\n") for part in wrapped(line, width, indent))
