"""In a file, the marks that programs write for a missing value are no group. Words like "none" are."""

import re
from collections.abc import Iterator

from fitline.data.arrays import label_positions
from fitline.data.labels import tidy
from fitline.data.tables.columns.cells import Values, guesses_missing, named_missing
from fitline.data.tables.columns.evidence import Evidence, Style
from fitline.data.tables.columns.labels import Labels
from fitline.data.tables.table import Batch
from fitline.moments.source import Array

_MARKS = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "."}


class GroupLabels(Labels):
    def read(self, batch: Batch, keep: Array | None = None) -> Values:
        if not self.table.at_once or named_missing(self.reading):
            return super().read(batch, keep)
        # No other batch has to agree on the positions, so the column is coded as an array would be.
        codes, self.labels = label_positions(self._comparable(batch[self.column]))
        return Values(codes)

    def _position(self, cell: object) -> int:
        text = tidy(str(cell))
        if text in self._missing or not guesses_missing(self.table, self.reading):
            return super()._position(cell)
        if text in _MARKS:
            self.evidence.missing_marks[text] += 1
            return -1 if text != "NA" or self.style.na_is_missing else super()._position(cell)
        if not re.fullmatch("[A-Z]{2,5}", text):
            self.evidence.has_plain_label = True
        return super()._position(cell)


def na_is_missing(evidence: Evidence) -> bool:
    """Among other codes, NA is North America or Namibia."""
    return "NA" in evidence.missing_marks and evidence.has_plain_label


def verdict(evidence: Evidence, style: Style) -> Iterator[str]:
    for mark in evidence.missing_marks:
        if mark != "NA" or style.na_is_missing:
            yield f"{mark} in {evidence.column} is read as missing; --missing none makes it a group."
        else:
            yield f"NA in {evidence.column} is read as a group; --missing NA leaves it out."
