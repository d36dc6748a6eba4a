"""What a report is made of. Its text is plain, never markup; layout.py and export/ render it."""

from collections.abc import Sequence
from typing import NamedTuple


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    texts: Sequence[str]  # in a terminal, each starts on a new line
    strong: bool = False
    indent: str = ""  # in a terminal, of what is wrapped
    keep_with_next: bool = False  # in a terminal, no blank line follows


class ReportTable(NamedTuple):
    rows: Sequence[Sequence[str]]  # the first holds the headings
    left: int = 1  # so many columns hold words, and the others numbers
    keep_with_next: bool = False


class Image(NamedTuple):
    source: str  # a file's name, or a data address
    description: str


class Code(NamedTuple):
    text: str


Block = Heading | Paragraph | ReportTable | Image | Code
Document = list[Block]


def document(*blocks: Block | None) -> Document:
    """The blocks that have something to say."""
    return [block for block in blocks if block and not (isinstance(block, Paragraph) and not block.texts)]


def paragraph(*texts: str | None, indent: str = "") -> Paragraph:
    """A paragraph of the texts that are not empty."""
    return Paragraph([text for text in texts if text], indent=indent)


def formula(text: str, *, keep_with_next: bool = True) -> Paragraph:
    """An equation, set directly above the block that explains it."""
    return Paragraph([text], indent="    ", keep_with_next=keep_with_next)
