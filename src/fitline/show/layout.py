"""A report as plain text, for a terminal. It shows paragraphs and tables, without headings."""

import shutil
import sys

from fitline.show.document import Document, Paragraph, ReportTable
from fitline.show.wrapping import table_text, wrapped

_WIDTH = 80


def page_width() -> int:
    on_terminal = sys.stdout is not None and sys.stdout.isatty()
    return min(shutil.get_terminal_size().columns, _WIDTH) if on_terminal else _WIDTH


def as_text(document: Document) -> str:
    width, parts = page_width(), []
    for block in document:
        if isinstance(block, Paragraph | ReportTable):
            parts += [_text(block, width), "\n" if block.keep_with_next else "\n\n"]
    return "".join(parts[:-1])


def _text(block: Paragraph | ReportTable, width: int) -> str:
    if isinstance(block, ReportTable):
        return table_text(block.rows, block.left, width)
    return "\n".join(part for text in block.texts for part in wrapped(text, width, block.indent))
