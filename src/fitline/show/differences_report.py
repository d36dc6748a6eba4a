"""Which groups' slopes differ, and by how much: for a report, and for its paragraph on the method."""

import numpy as np

from fitline.methods.group_tests import Differences
from fitline.methods.line_table import LineTable
from fitline.show.document import Document, ReportTable, document, paragraph
from fitline.show.numbers import TimeUnit, p_cell, percent, span
from fitline.show.rounding import rounded_cells
from fitline.text import Audience, number, printable

_MOST_PAIRS = 10  # all those of five groups


def differences_report(found: Differences, models: LineTable, unit: TimeUnit, audience: Audience) -> Document:
    """Each pair has its greater slope first. Of many pairs, only the clearest that differ are shown."""
    pairs, level = found.pairs, models.spec.level
    if pairs is None or not len(tested := np.flatnonzero(np.isfinite(pairs.p))):
        return document(paragraph(found.note))

    def name(line: int) -> str:
        label = (models.labels or ())[line]
        return f"({printable(label)})" if isinstance(label, tuple) else printable(label)

    def cells(pair: int) -> list[str]:
        first, second = name(pairs.first[pair]), name(pairs.second[pair])
        value, se = pairs.difference[pair] * unit.length, pairs.se[pair] * unit.length
        low, high = pairs.ci[pair] * unit.length
        if value < 0:
            first, second, value, low, high = second, first, -value, -high, -low
        figures = [number(value), number(se, 4), span(low, high, 4)]
        if audience is Audience.PAGE:
            figures = rounded_cells(value, se, low, high)
        return [f"{first} − {second}", *figures, p_cell(pairs.p[pair])]

    per = f" per {unit.name}" if unit.name else ""
    if len(tested) == 1:
        pair, value, se, ends, _ = cells(tested[0])
        sentence = (
            f"By each line's own error, the difference of slopes, {pair}, is {value} ± {se}{per} "
            f"(± standard error; {percent(level)} interval {ends})."
        )
        return document(paragraph(sentence, found.note))

    count, shown = f"{len(tested):,}", tested
    said = [
        f"p allows for there being {count} pairs (Holm's method). Each interval is for its own pair alone."
    ]
    if len(tested) > _MOST_PAIRS:
        differing = tested[pairs.p[tested] < 1 - level]
        clearness = abs(pairs.difference[differing]) / pairs.se[differing]
        shown = differing[np.lexsort([-clearness, pairs.p[differing]])][:_MOST_PAIRS]
        where = audience.advice(f" {audience.option('json')} has them all.")
        if not len(shown):
            none = f"These data do not show that any of the {count} pairs differs (Holm's method).{where}"
            return document(paragraph(none, found.note))
        these = f"the clearest {len(shown)} are" if len(shown) < len(differing) else "only those are"
        said.append(f"p is below {number(1 - level)} for {len(differing):,}, and {these} listed.{where}")
    headings = ["slopes", f"difference{per}", "standard error", f"{percent(level)} interval", "p"]
    return document(ReportTable([headings, *map(cells, shown.tolist())]), paragraph(*said, found.note))


def differences_method(found: Differences) -> str:
    if found.pairs is None or not (tested := int(np.isfinite(found.pairs.p).sum())):
        return ""
    distribution = "the normal distribution"
    if np.isfinite(found.pairs.df).any():
        distribution = "Student's t on Welch's degrees of freedom (Welch 1947)"
    said = (
        "Slopes were compared in pairs, taking the groups as independent, with each group's own standard "
        f"error and {distribution}."
    )
    if tested == 1:
        return said
    return (
        f"{said} The p-values were adjusted for the {tested:,} pairs by Holm's method (Holm 1979); "
        "the intervals were not."
    )
