"""The report of a line that bends: whether the slope changes, where, and each slope."""

import math
from collections.abc import Sequence

from fitline.methods.line_table import LineTable
from fitline.moments.source import parts_of
from fitline.show.document import Document, ReportTable, document, paragraph
from fitline.show.fit_report import checks_report, in_logarithms
from fitline.show.notes import few_notes, not_shown, opening_notes, rows_used
from fitline.show.numbers import date, p_cell, percent, span, time_unit
from fitline.show.rounding import rounded, rounded_cells, share, slope_found, slope_of
from fitline.show.units import stated_slope_unit
from fitline.stats.segments.change import CHANGE_P
from fitline.stats.segments.noise import FEWEST_IN_ORDER
from fitline.stats.segments.series import MOST_RUNS
from fitline.text import Audience, counted, listed, number, p_value, printable

_MOST_GROUPS = 100
_TICKS_IN_A_DAY = (1, 1440, 86400, 86_400_000)  # a date is given to the day, minute, second or millisecond


def segments_report(
    table: LineTable, asked: str, skipped: int, notes: Sequence[str], audience: Audience
) -> Document:
    """`asked` is "auto", "given", or how many breaks."""
    is_one = table.labels is None
    if is_one and (problem := table[0].problem):
        return document(paragraph(f"No line. {problem}"))
    how = {"auto": "breaks chosen from the data", "given": "the given breaks"}.get(asked)
    how = how or f"the best {'break' if asked == '1' else f'{asked} breaks'}"
    weighting = table.variables.weighting
    weights = (
        "" if not weighting else " and weights" if weighting == "weights" else f" and weights {weighting}"
    )
    used = rows_used(int(table.rows.sum()), skipped, weighted=weighting == "weights")
    hidden = len(table) - _MOST_GROUPS
    return document(
        None if audience is Audience.PAGE else paragraph(answer(table, asked)),
        ReportTable(_segments(table, audience), left=0 if is_one else 1),
        None if is_one else ReportTable(_breaks(table)),
        paragraph(
            not_shown(f"{hidden:,} more groups are", "csv", audience) if hidden > 0 else None,
            f"Least squares with {how}{weights}, on {used}.",
            *opening_notes(notes, audience),
            *in_logarithms(table.variables),
            *(_quality(table[0], audience) if is_one else ["Each p is for its own group alone."]),
            "p holds only if the breaks were chosen before the data were seen." if asked == "given" else None,
        ),
        *checks_report(few_notes(warnings_of(table, audience), audience), None, audience),
    )


def answer(table: LineTable, asked: str) -> str:
    subject = f"slope {slope_of(table.variables)}"
    if table.labels is not None:
        changing = sum(line.change_p < CHANGE_P for line in table.broken)
        groups = counted(len(table.with_lines), "group")
        return f"The {subject} changes (p < {CHANGE_P}) in {changing:,} of {groups}."
    line = table[0]
    if line.problem:
        return "There is no line."
    p, slopes = p_value(line.broken.change_p), slopes_found(line)
    if not line.broken.breaks:
        return f"These data do not show that the {subject} changes ({p}). It is {slopes}."
    if line.broken.change_p >= CHANGE_P:
        where = "The given" if asked == "given" else "The best"
        return (
            f"These data do not show that the {subject} changes ({p}). "
            f"{where} line has {breaks_found(line)}. Its slope is {slopes}."
        )
    if "smooth" in line.broken.doubts:
        return (
            f"The {subject} changes ({p}), though perhaps gradually. "
            f"As straight segments, it is {slopes}, with {breaks_found(line)}."
        )
    return f"The {subject} changes ({p}). It is {slopes}, with {breaks_found(line)}."


def slopes_found(line: LineTable) -> str:
    """Such as "0.036, then 0.191 per decade"."""
    if not line.broken.breaks:
        return slope_found(line, line.x_range, with_r_squared=False)
    per, length = _slope_unit(line)
    slopes = (rounded(s.slope * length, _doubt(line, s.slope_se) * length) for s in line.broken.segments)
    return f"{', then '.join(slopes)} {per}".rstrip()


def breaks_found(line: LineTable) -> str:
    """Such as "a break at 1974 (95% interval 1959 to 1987)"."""
    places, said = _places(line), []
    for at, (x, ends) in enumerate(places):
        kind = "" if at else f"{percent(line.spec.level)} interval "
        said.append(f"{x} ({kind}{ends})" if ends else x)
    return f"{'breaks' if len(said) > 1 else 'a break'} at {listed(said)}" if said else "no break"


def doubts(line: LineTable, audience: Audience) -> list[str]:
    x = printable(line.variables.x.name)
    remedy = audience.option("weights", placeholder="COL")
    if not (line.variables.y.log or line.variables.weighting):
        remedy += f", or if y is above 0 and its scatter grows with it, {audience.option('log', 'y')}"
    season = "fitline fit --season" if audience is Audience.COMMAND else "fit(season=True)"
    sentences = {
        "smooth": "A smooth curve fits about as well as these corners. So a break need not mark an event, "
        "and each slope is a mean over its segment.",
        "short": "A segment is as short as is allowed. It may be following a jump or a few odd rows, and "
        "the intervals do not hold for those.",
        "season": "The rows swing with the seasons. The segments leave that out, and it blurs the breaks."
        + audience.advice(f" Use yearly means, or for one slope, {season}."),
        "wandering": "The rows stay to one side of the line for long stretches. They may have another "
        "shape, or wander at random, and then p and the intervals do not hold.",
        "spread": f"The scatter changes with {x}, which p and the intervals do not allow for."
        + audience.advice(f" Try {remedy}."),
    }
    return [sentences[kind] for kind in line.broken.doubts]


def warnings_of(table: LineTable, audience: Audience) -> list[str]:
    """Groups that share a warning are named together."""
    if table.labels is None:
        return doubts(table[0], audience)
    whose: dict[str, list[str]] = {}
    for at, label in enumerate(table.labels):
        line = table[at]
        for sentence in [f"No line. {line.problem}"] if line.problem else doubts(line, audience):
            whose.setdefault(sentence, []).append(printable(label))
    return [f"{_few(labels)}: {sentence}" for sentence, labels in whose.items()]


def _few(labels: list[str], most: int = 12) -> str:
    return "; ".join(labels[:most]) + (f" and {len(labels) - most:,} more" if len(labels) > most else "")


def _doubt(line: LineTable, error: float) -> float:
    """The error, or 0 where the rows lie on the line, and it is only rounding."""
    return error if line.estimate.r_squared < 1 - 1e-15 else 0.0


def _slope_unit(table: LineTable) -> tuple[str, float]:
    """Its words, and what a slope is multiplied by."""
    variables = table.variables
    unit = time_unit(variables.x, table.whole_range)
    per = unit.name or ("" if variables.x.log else variables.x.unit or "")
    return stated_slope_unit(variables, per) or (f"per {per}" if per else ""), unit.length


def _x(line: LineTable, x: float, width: float = math.nan) -> str:
    """To the digits that an interval of this width calls for; or else as it stands."""
    axis = line.variables.x
    if axis.dated:
        ticks = next((each for each in _TICKS_IN_A_DAY if each * width >= 10), _TICKS_IN_A_DAY[-1])
        return date(round(x * ticks) / ticks)
    x = float(axis.as_numbers(x))
    text = rounded(x, width * (x if axis.log else 1)) if width > 0 else number(x, 12)
    return f"{text} s" if axis.unit == "second" else text


def _places(line: LineTable) -> list[tuple[str, str]]:
    """Each break, and its interval if it has one to speak of."""
    places = []
    for x, (low, high) in zip(line.broken.breaks, line.broken.break_intervals, strict=True):
        width = _doubt(line, high - low)
        ends = f"{_x(line, low, width)} to {_x(line, high, width)}" if width > 0 else ""
        places.append((_x(line, x, width), ends))
    return places


def _segments(table: LineTable, audience: Audience) -> list[list[str]]:
    per, length = _slope_unit(table)
    slope = f"slope {per}" if per.startswith("per") or not per else f"slope ({per})"
    by = [printable(listed(parts_of(table.variables.group_name)))] if table.labels else []
    level = table.spec.level
    rows = [[*by, "from", "to", "rows", slope.strip(), "standard error", f"{percent(level)} interval"]]
    for at in table.with_lines[table.with_lines < _MOST_GROUPS].tolist():
        line, label = table[at], [printable(table.labels[at])] if table.labels else []
        knots = [_x(line, line.x_range[0]), *(x for x, _ in _places(line)), _x(line, line.x_range[1])]
        for each, count, *ends in zip(line.broken.segments, line.broken.rows, knots, knots[1:], strict=False):
            value, se = each.slope * length, _doubt(line, each.slope_se) * length
            low, high = each.interval(value, se, level)
            cells = [number(value), number(se), span(low, high)]
            if audience is Audience.PAGE or by:
                cells = rounded_cells(value, se, low, high)
            rows.append([*label, *ends, f"{count:,}", *cells])
    return rows


def _breaks(table: LineTable) -> list[list[str]]:
    by = printable(listed(parts_of(table.variables.group_name)))
    rows = [[by, "p of a change", "break", f"{percent(table.spec.level)} interval"]]
    for at in table.with_lines[table.with_lines < _MOST_GROUPS].tolist():
        line, label = table[at], printable((table.labels or ())[at])
        p = p_cell(line.broken.change_p)
        for position, place in enumerate(_places(line) or [("none", "")]):
            rows.append([label, "" if position else p, *place])
    return rows if any(row[3] for row in rows[1:]) else [row[:3] for row in rows]


def _quality(line: LineTable, audience: Audience) -> list[str | None]:
    estimate, is_page = line.estimate, audience is Audience.PAGE
    if not _doubt(line, 1):
        return ["The line passes through every row, which leaves no scatter to judge it by."]
    scatter = number(estimate.residual_sd, 3 if is_page else 6) + (
        " at weight 1" if line.variables.weighting else ""
    )
    serial = "The intervals and p allow for errors that follow one another"
    # Of more rows, ρ is that of the means of their runs, which would understate the rows' own.
    serial += f" (ρ = {estimate.rho:.2f})." if line.rows <= MOST_RUNS else "."
    few = "So few rows cannot show errors that follow one another: the intervals take them as independent."
    return [
        f"Residual SD {scatter}; R² {share(estimate.r_squared, 2 if is_page else 4)}.",
        serial if estimate.rho >= 0.005 else few if line.rows < FEWEST_IN_ORDER else None,
    ]
