"""The standards as their line reads them back, the lack-of-fit test and the limits, for any format."""

import math

from fitline.methods.line_table import LineTable
from fitline.show.document import Document, Heading, ReportTable, document, paragraph
from fitline.show.notes import not_shown
from fitline.stats.calibration import DETECTION, QUANTITATION, Level
from fitline.text import Audience, counted, number, p_value, printable

_MOST_LINES = 20


def calibration_report(fitted: LineTable, audience: Audience) -> Document:
    """The table of levels and what it shows. It is empty without a calibration."""
    if fitted.calibration is None:
        return []
    variables = fitted.variables
    headings = [printable(variables.x.name), "rows", "mean read back", "recovery", "CV"]
    if fitted.is_one_line:
        rows = [headings, *map(_cells, fitted.calibration.levels)]
        findings = paragraph(_lack_of_fit(fitted), _limits(fitted))
        return document(Heading("Calibration"), ReportTable(rows, left=0), findings)
    rows, said, lines = [[printable(variables.group_name), *headings]], [], fitted.with_lines.tolist()
    for line in lines[:_MOST_LINES]:
        label, model = printable((fitted.labels or ())[line]), fitted[line]
        rows += [[label, *_cells(level)] for level in model.calibration.levels]
        said.append(f"{label}: {_lack_of_fit(model)} {_limits(model)}")
    if len(lines) > _MOST_LINES:
        said.append(not_shown(counted(len(lines) - _MOST_LINES, "more calibration"), "json", audience))
    return document(Heading("Calibration"), ReportTable(rows), paragraph(*said, indent="  "))


def calibration_method(fitted: LineTable) -> str:
    """For a paper's methods. It claims only what some line has."""
    found = [fitted.calibration] if fitted.is_one_line else list(fitted.calibration)
    said = ["Each standard was read back through its line, for the recovery and the CV of its level."]
    if any(not math.isnan(own.lack_of_fit_p) for own in found):
        said.append("Lack of fit was judged by the F test against the replicates' pure error.")
    sources = {"residuals": "the residual SD", "lowest_level": "the SD of the replicates at the lowest level"}
    if used := dict.fromkeys(sources[own.basis] for own in found if not math.isnan(own.detection_limit)):
        said.append(
            f"The limits of detection and quantitation are {DETECTION} and {QUANTITATION} times σ/slope "
            f"(ICH 2023), where σ is {' or '.join(used)}."
        )
    return " ".join(said)


def _cells(level: Level) -> list[str]:
    shares = ("" if math.isnan(share) else f"{share:.1%}" for share in (level.recovery, level.cv))
    return [number(level.x, 10), f"{level.rows:,}", number(level.mean, 5), *shares]


def _lack_of_fit(model: LineTable) -> str:
    p, levels = model.calibration.lack_of_fit_p, model.calibration.levels
    if len(levels) <= model.parameters:
        return f"Lack of fit cannot be tested: that needs at least {model.parameters + 1} levels."
    if math.isnan(p):
        return "Lack of fit cannot be tested: that needs replicates, with some scatter among them."
    found = f"These data show no lack of fit ({p_value(p)})."
    if p < 1 - model.spec.level:
        found = (
            f"Lack of fit: the levels lie further from the line than their replicates allow ({p_value(p)})."
        )
    if model.calibration.uneven:
        found += " The test assumes an even spread, which these residuals lack."
    return found


def _limits(model: LineTable) -> str:
    own, none = model.calibration, "There are no limits of detection and quantitation"
    if own.basis == "logarithms":
        return f"{none}: σ/slope needs a line that is straight without logarithms."
    if own.basis == "negative_x":
        return f"{none}: those are for amounts, and a level lies below 0."
    lowest = own.levels[0]
    if not model.estimate.slope:
        return f"{none}: the line is flat."
    if math.isnan(own.sigma) and own.basis == "residuals":
        return f"{none}: the residuals have no scatter to give σ."
    if math.isnan(own.sigma):
        return (
            f"{none}: with weights or unequal spread, σ comes from replicates of the lowest level "
            f"({number(lowest.x, 10)}), which {'has none' if lowest.rows == 1 else 'are all the same'}."
        )
    source = f"the SD of the {lowest.rows:,} replicates at the lowest level"
    return (
        f"The limit of detection (LOD) is {number(own.detection_limit, 3)}, and of quantitation (LOQ) "
        f"{number(own.quantitation_limit, 3)}: {DETECTION} and {QUANTITATION} times σ/slope, where σ is "
        f"{number(own.sigma, 3)}, {'the residual SD' if own.basis == 'residuals' else source}."
    )
