"""A report as a LaTeX article, for pdflatex, xelatex or lualatex with only the standard packages."""

import re
import unicodedata
from collections.abc import Sequence

from fitline.show.document import Block, Code, Document, Heading, Image, Paragraph, ReportTable

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=2.3cm]{geometry}
\usepackage{iftex,graphicx,booktabs,parskip}
% \letter{code}{letter}: the letter if the font has it, and otherwise its Unicode number.
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
  \newcommand{\letter}[2]{[U+#1]}
\else
  \newcommand{\letter}[2]{\iffontchar\font"#1 #2\else[U+#1]\fi}
\fi
% \fitted{table}: no wider than the page.
\newcommand{\fitted}[1]{\sbox0{\small#1}%
  \ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}
\sloppy
\begin{document}"""
_ROWS_A_PAGE = 40
_LONGEST_CELL = 120  # TeX cannot measure a box of any width
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega"
)
_MATHS = dict(zip("αβγδεζηθικλμνξοπρςστυφχψω", _GREEK.split(), strict=True)) | {
    "Γ": "Gamma",
    "Δ": "Delta",
    "Θ": "Theta",
    "Λ": "Lambda",
    "Ξ": "Xi",
    "Π": "Pi",
    "Σ": "Sigma",
    "Φ": "Phi",
    "Ψ": "Psi",
    "Ω": "Omega",
    "≤": "leq",
    "≥": "geq",
    "≈": "approx",
    "√": "surd",
    "×": "times",
    "±": "pm",
    "∞": "infty",
    "∂": "partial",
    "→": "to",
}
_SPELLED = {
    **{char: rf"\ensuremath{{\{name}}}" for char, name in _MATHS.items()},
    **{char: rf"\{char}" for char in "#$%&_{}"},
    **{char: f"{{{char}}}" for char in "[]*"},  # after \\ these would be its options
    **{char: rf"\textsubscript{{{digit}}}" for digit, char in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{char: rf"\textsuperscript{{{digit}}}" for digit, char in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "−": "$-$",
    "⁻": "$^-$",
    "ο": "$o$",
}
# pdflatex knows the Latin letters but for a few, and common punctuation.
_UNKNOWN = re.compile(r"[^ -~\xa0-\u017e–—‘’“”„…‰€]|[ĦħĸĿŀŉŦŧ]")


def as_latex(title: str, document: Document) -> str:
    parts = [_PREAMBLE, rf"\section*{{{_text(title)}}}", *map(_part, document), r"\end{document}"]
    return "\n\n".join(parts) + "\n"


def _text(words: str, minus: str = "$-$") -> str:
    def spelled(char: str) -> str:
        return _SPELLED.get(char) or (
            rf"\letter{{{ord(char):04X}}}{{{char}}}" if _UNKNOWN.match(char) else char
        )

    text = "".join(map(spelled, unicodedata.normalize("NFC", words)))
    text = re.sub(r"(?<![^ (])-(?=\d| \d)", minus, text)
    return re.sub(r"([-,–])(?=[-,])", r"\1{}", text)  # or TeX would join them


def _part(block: Block) -> str:
    match block:
        case Heading(text):
            return rf"\subsection*{{{_text(text)}}}"
        case Paragraph(texts, strong):
            words = "\n".join(map(_text, texts))
            return rf"\textbf{{{words}}}" if strong else words
        case ReportTable(rows, left):
            starts = range(1, max(len(rows), 2), _ROWS_A_PAGE)
            return "\n\n".join(_tabular([rows[0], *rows[at : at + _ROWS_A_PAGE]], left) for at in starts)
        case Image(source, _):
            return rf"\includegraphics[width=\linewidth,height=0.5\textheight,keepaspectratio]{{{source}}}"
        case Code(text):
            return rf"{{\small\ttfamily\raggedright {_text(text, '-')}\par}}"


def _shortened(cell: str) -> str:
    return cell[:_LONGEST_CELL] + "…" if len(cell) > _LONGEST_CELL else cell


def _tabular(rows: Sequence[Sequence[str]], left: int) -> str:
    heading, *body = (" & ".join(_text(_shortened(cell)) for cell in row) + r" \\" for row in rows)
    columns = ("l" * left).ljust(len(rows[0]), "r")
    lines = [rf"\fitted{{\begin{{tabular}}{{{columns}}}", r"\toprule", heading, r"\midrule\relax", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}"])
