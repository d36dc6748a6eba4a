"""A report as one page that needs no other file, runs nothing, prints well and pastes into Word."""

from collections.abc import Sequence
from html import escape

from fitline.show.document import Block, Code, Document, Heading, Image, Paragraph, ReportTable

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 11pt/1.45 Georgia, "Times New Roman", serif; color: #111; background: #fff;
  max-width: 46em; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 17pt; line-height: 1.2 }
h2 { font-size: 12.5pt; margin: 1.3em 0 0.3em; break-after: avoid }
p { margin: 0.55em 0 }
div { overflow-x: auto }
table { border-collapse: collapse; margin: 0.7em 0; font: 9.5pt/1.3 Arial, sans-serif;
  border-top: 1.5pt solid #111; border-bottom: 1.5pt solid #111 }
th, td { padding: 0.3em 0.6em; overflow-wrap: break-word; max-width: 15em }
th { border-bottom: 0.75pt solid #111; vertical-align: bottom }
tr, img { break-inside: avoid }
img { max-width: 100%; height: auto }
pre { font-size: 9.5pt; white-space: pre-wrap }
@media (max-width: 30em) { th, td { padding: 0.3em; max-width: 8em } }
@page { margin: 18mm }
@media print {
  body { margin: 0; padding: 0; max-width: none; font-size: 10.5pt }
  div { overflow: visible }
  table { font-size: 8.5pt }
  img { max-height: 125mm; object-fit: contain }
}
"""


def as_html(title: str, document: Document) -> str:
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>",
            f"<h1>{escape(title)}</h1>",
            *map(_element, document),
            "</body>\n</html>\n",
        ]
    )


def _element(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h2>{escape(text)}</h2>"
        case Paragraph(texts, strong):
            words = escape(" ".join(texts))
            return f"<p><strong>{words}</strong></p>" if strong else f"<p>{words}</p>"
        case ReportTable(rows, left):
            body = "\n".join(_row(row, "td", left) for row in rows[1:])
            return f"<div><table>\n<thead>{_row(rows[0], 'th', left)}</thead>\n{body}\n</table></div>"
        case Image(source, description):
            # Word takes the width from the attribute, and the alignment of a cell too.
            return f'<p><img width="620" alt="{escape(description)}" src="{escape(source)}"></p>'
        case Code(text):
            return f"<pre>{escape(text)}</pre>"


def _row(cells: Sequence[str], tag: str, left: int) -> str:
    sides = ["left"] * left + ["right"] * len(cells)
    each = (f'<{tag} align="{side}">{escape(cell)}</{tag}>' for cell, side in zip(cells, sides, strict=False))
    return f"<tr>{''.join(each)}</tr>"
