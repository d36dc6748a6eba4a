"""How the rows of a fit were chosen, as short statements that a model keeps and a page repeats."""

import re
import sys
from collections.abc import Iterable

from fitline.data.request import Reading
from fitline.text import counted, quoted

# The reader's notes of what it left out, up to where they go on to quote a row.
_LEFT_OUT = re.compile(
    r'(?P<file>[^"]*: )??(?P<what>'
    r"Kept \d.*(?=\.$)"
    r"|--where .* keeps none of the [\d,]+ rows?"
    r'|(?:Left out|Ignored) (?!the footnote|remarks)[^":]*?(?=: |, from "|, such as |, "|\.$))'
)


def selected_by(reading: Reading) -> tuple[str, ...]:
    """What the options leave out unseen. The reader itself notes what `where` kept."""
    said = []
    if reading.sheet is not None:
        said.append(f"Only the sheet {quoted(reading.sheet)} was read.")
    if reading.lines is not None:
        last = "the end" if reading.span.stop == sys.maxsize else reading.span[-1]
        said.append(f"Only lines {reading.span.start} to {last} were read.")
    elif reading.skip:
        said.append(f"Reading began after {counted(reading.skip, 'line')}.")
    if reading.missing:
        said.append(f"A cell of {' or '.join(map(quoted, reading.missing))} counted as missing.")
    return tuple(said)


def left_out_in(notes: Iterable[str]) -> list[str]:
    """The notes that rows were left out, without the cells and the paths that a model must not hold."""
    found = filter(None, map(_LEFT_OUT.match, notes))
    return [f"{'In one file: ' if each['file'] else ''}{each['what']}." for each in found]
