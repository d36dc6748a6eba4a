"""What a page says when predictions are its results: their headline, and how they were found."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fitline.methods.line_table import LineTable
from fitline.moments.source import Array
from fitline.moments.values import offsets
from fitline.show.prediction_report import ColumnRoles
from fitline.stats.prediction import DISAGREE_P
from fitline.text import counted, listed, printable, quoted


class Asked(NamedTuple):
    title: str
    answer: str
    notes: Sequence[str]  # how the table of questions was read, and what was left out of it
    method: str


def asked_for(
    model: LineTable,
    columns: Mapping[str, Array],
    roles: ColumnRoles,
    notes: Sequence[str],
    dilution: str | None,
    *,
    mixed: bool,
) -> Asked:
    """`dilution` is what multiplied the results, in words. `mixed` says that some sample had several."""
    inverse = "x_ci" in columns
    x, y = (printable(axis.name) for axis in model.variables[:2])
    title = f"{x} from {y}" if inverse else f"{y} predicted from {x}"
    table = "samples" if inverse else "table to predict for"
    return Asked(
        title,
        _headline(x if inverse else f"the predicted {y}", columns, roles),
        [f"In the {table}:", *notes] if notes else [],
        _inversion(model, columns, dilution, mixed=mixed) if inverse else "",
    )


def _headline(sought: str, columns: Mapping[str, Array], roles: ColumnRoles) -> str:
    found = ~np.isnan(offsets(list(columns.values())[1]))

    def marked(key: str) -> Array:
        return columns[key].astype(bool) if key in columns else np.zeros(len(found), bool)

    counts = {
        "below the limit of detection": marked("below_detection"),
        "below the limit of quantitation": marked("below_quantitation") & ~marked("below_detection"),
        "extrapolated": marked("extrapolated"),
        "with replicates that disagree": marked("replicates_disagree"),
    }
    noun = "sample" if "replicates" in columns else "value"
    some = "" if found.all() else f"{found.sum():,} of "
    said = f"The table gives {sought} for {some}{counted(len(found), noun)}"
    if doubts := [f"{each.sum():,} {words}" for words, each in counts.items() if each.any()]:
        said += f". Marked in it: {listed(doubts)}"
    if roles.unapplied:
        said += f". The dilution in {listed(map(quoted, roles.unapplied))} was not applied"
    return f"{said}."


def _inversion(model: LineTable, columns: Mapping[str, Array], dilution: str | None, *, mixed: bool) -> str:
    x, y = (printable(axis.name) for axis in model.variables[:2])
    averaged, has_intervals = "replicates" in columns, not np.isnan(offsets(columns["x_ci"].ravel())).all()
    mean = "geometric mean" if model.variables.y.log else "mean"
    reading = f"the {mean} {y} of each sample's replicates" if averaged else f"each measured {y}"
    said = [f"The line was inverted to give {x} at {reading}."]
    if has_intervals:
        said.append(
            "Each interval allows for the errors of the line and the scatter of new readings (Fieller 1954)."
        )
    if has_intervals and averaged:
        said.append(
            f"Where replicates scatter more than the line allows (F test, p < {DISAGREE_P}), "
            "they are marked, and their own SD sets the interval."
        )
    if dilution:
        said.append(f"Results were multiplied by {dilution}.")
    elif model.spec.calibration:
        said.append("No dilution was applied.")
    if mixed:
        said.append("Where a sample's readings differ in dilution, each was multiplied before the averaging.")
    if dilution:
        limits = "the limits and " if "below_detection" in columns else ""
        said.append(f"Each was held against {limits}the range of the line as measured, before multiplying.")
    return " ".join(said)
