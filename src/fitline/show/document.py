"""What a report is made of, whatever it is written in. All its text is plain, and none is markup."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    texts: Sequence[str]  # its sentences
    strong: bool = False


class Table(NamedTuple):
    rows: Sequence[Sequence[str]]  # the first holds the headings
    left: int = 1  # so many columns hold words, and the others numbers


class Picture(NamedTuple):
    source: str  # a file's name, or a data address
    description: str


class Code(NamedTuple):
    text: str


Block = Heading | Paragraph | Table | Picture | Code


class Passage(str):
    """Text as a terminal shows it, which keeps the blocks that it was laid out from."""

    blocks: tuple[Block, ...] = ()

    @classmethod
    def of(cls, text: str, blocks: Iterable[Block]) -> "Passage":
        passage = cls(text)
        passage.blocks = tuple(blocks)
        return passage


def blocks_of(*parts: str) -> list[Block]:
    """Each line of plain text is a paragraph."""
    found: list[Block] = []
    for part in parts:
        lines = filter(None, part.split("\n"))
        found += part.blocks if isinstance(part, Passage) else [Paragraph([line]) for line in lines]
    return found
