"""A report in Markdown, with tables as GitHub and pandoc read them."""

import re

from fitline.show.document import Block, Code, Document, Heading, Image, Paragraph, ReportTable

# Markup, mathematics, citations, emoji, bare links, and the dashes that pandoc would join.
_ACTIVE = re.compile(r"[\\`*_{}\[\]<>#|~&$^@]|:(?=\S)|(?<=www)\.|(?<=-)-", re.IGNORECASE)
_LIST_MARK = re.compile(r"^(\(?\w*)([-+=:.)])(?=\s|$)")


def as_markdown(title: str, document: Document) -> str:
    return "\n\n".join([f"# {_text(title)}", *map(_part, document)]) + "\n"


def _text(words: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", words.strip())


def _part(block: Block) -> str:
    match block:
        case Heading(text):
            return f"## {_text(text)}"
        case Paragraph(texts, strong):
            words = _LIST_MARK.sub(r"\1\\\2", _text(" ".join(texts)))
            return f"**{words}**" if strong else words
        case ReportTable(rows, left):
            heading, *body = ([_text(cell) for cell in row] for row in rows)
            rule = [":--" if at < left else "--:" for at in range(len(heading))]
            return "\n".join(f"| {' | '.join(row)} |" for row in (heading, rule, *body))
        case Image(source, description):
            return f"![{_text(description)}]({source})"
        case Code(text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{fence}\n{text}\n{fence}"
