"""Bad cells, gathered over whole tables, so that the advice about them is right when it is followed."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fitline.data.labels import PADDING
from fitline.data.tables.columns.cells import Reader, Values, known
from fitline.data.tables.columns.evidence import Cell
from fitline.data.tables.columns.spelling import is_number
from fitline.data.tables.table import Batch
from fitline.moments.source import Array
from fitline.text import counted, printable

_MOST_TEXTS = 3  # that are offered to --missing
_MOST_RUNS = 4  # tell a stretch at each end from faults all through


class RowRun(NamedTuple):
    bad: bool
    first: int
    last: int


@dataclass
class Faults:
    top: int | None  # where --lines would start
    first: Cell | None = None
    slot: int = 0  # which reader met it
    heads_rows: bool = False  # whether its row has words and no value, as a heading has
    rows: int = 0
    texts: dict[str, None] = field(default_factory=dict)
    runs: list[RowRun] = field(default_factory=list)  # of good rows and of bad ones

    def watch(self, batch: Batch, readers: Sequence[Reader], columns: Sequence[Values]) -> None:
        masks = {n: v.bad for n, v in enumerate(columns) if v.bad is not None and v.bad.any()}
        if not masks:
            self._extend(RowRun(False, batch.line_number(0), batch.line_number(-1)))
            return
        bad: Array = np.logical_or.reduce(list(masks.values()))
        filled = np.logical_or.reduce([known(values) for values in columns[:2]])
        self.rows += int(np.count_nonzero(bad))
        if self.first is None:
            row = int(bad.argmax())
            cells = {n: readers[n].cell(batch, row) for n, mask in masks.items() if mask[row]}
            self.slot, self.first = next(iter(cells.items()))
            self.heads_rows = not filled[row] and len({cell.text for cell in cells.values()}) == len(cells)
        for n, mask in masks.items() if len(self.texts) <= _MOST_TEXTS else ():
            texts = batch[readers[n].column].filter(mask).cast(str).str.strip_chars(PADDING)
            self.texts |= dict.fromkeys(texts.unique(maintain_order=True)[: _MOST_TEXTS + 1])
        lines, bad = batch.line_array[bad | filled], bad[bad | filled]
        starts = [0, *(np.flatnonzero(np.diff(bad))[: _MOST_RUNS + 1] + 1), len(bad)]
        for start, stop in pairwise(starts):
            self._extend(RowRun(bool(bad[start]), int(lines[start]), int(lines[stop - 1])))

    def _extend(self, run: RowRun) -> None:
        if self.runs and self.runs[-1].bad == run.bad and len(self.runs) <= _MOST_RUNS:
            self.runs[-1] = self.runs[-1]._replace(last=run.last)
        elif len(self.runs) <= _MOST_RUNS:
            self.runs.append(run)


def advice(parts: Sequence[Faults]) -> str:
    """What to do about the bad cells of all these parts."""
    part = next(each for each in parts if each.first)
    texts = list({text: None for each in parts for text in each.texts})
    rows, good = sum(each.rows for each in parts), [run for run in part.runs if not run.bad]
    if not any(not run.bad for each in parts for run in each.runs):
        return "No row has a value in every column in use. Choose others, or a --date-format that fits."
    if part.top is not None and good:
        above = not part.runs[0].bad
        lines = f"--lines {part.top if above else good[0].first}-{good[0].last}"
        how = "read that file alone, with " if len(parts) > 1 else "give "
        if len(good) == 1 and len(texts) > 1 and part.rows > 1:
            return (
                f"Such cells are only {'below' if above else 'outside'} a stretch of good rows. If that "
                f"stretch is the table, {how}{lines}{'' if above else ' and the columns by position'}."
            )
        if above and len(good) > 1 and part.heads_rows and (part.rows == 1 or len(texts) > 1):
            return f"Correct it; or if another table starts there, {how}{lines} for the one above."
    if len(texts) <= _MOST_TEXTS and all(map(_can_be_named, texts)):
        options = " ".join(map(missing_option, texts))
        return f"Correct it, or treat {'it' if rows == 1 else 'such cells'} as missing with {options}."
    if rows == 1:
        return "Correct it."
    return f"{counted(rows, 'row')} have such cells. Correct them, or choose rows with --where."


def missing_option(text: str) -> str:
    """As it is typed in a shell. Quotes also part a last full stop from that of the sentence."""
    typed = f"'{text}'" if shlex.quote(text) == text and text[-1] in ".," else shlex.quote(text)
    return f"--missing{'=' if re.match('-(?![0-9.]+$)', text) else ' '}{typed}"


def _can_be_named(text: str) -> bool:
    """A number in the wrong spelling would take its rightly spelled equals with it."""
    return len(text) <= 60 and printable(text) == text and not (is_number(text) and "e" not in text.lower())
