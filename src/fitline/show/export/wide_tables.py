"""Paper does not scroll, so a table that is too wide for it goes on below."""

from collections.abc import Sequence

from fitline.show.document import ReportTable
from fitline.show.wrapping import width_of

_PAPER, _GAP = 105, 2  # in characters of a printed table
_WIDEST = 28  # a longer cell wraps


def in_parts(table: ReportTable) -> list[ReportTable]:
    """Each part repeats the first column."""
    columns = list(zip(*table.rows, strict=True))
    widths = list(map(_width, columns))
    parts = [[0]]
    for at in range(1, len(columns)):
        if sum(widths[each] for each in (*parts[-1], at)) > _PAPER:
            parts.append([0])
        parts[-1].append(at)
    return [
        ReportTable([[row[at] for at in part] for row in table.rows], sum(at < table.left for at in part))
        for part in parts
    ]


def _width(column: Sequence[str]) -> int:
    heading, *cells = column
    return min(max(map(width_of, [*heading.split(), *cells]), default=0), _WIDEST) + _GAP
