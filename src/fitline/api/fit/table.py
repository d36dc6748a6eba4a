"""The table of lines behind a Fit or Groups, and its figures in bulk."""

import math
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fitline.api.dataset import Dataset
from fitline.api.keys import figure_of, frame_of, records_of
from fitline.data.rows import line_of
from fitline.exceptions import DataError
from fitline.methods.model import Model, Models
from fitline.moments.best_lines import BestLines
from fitline.moments.exact import ROUNDING
from fitline.moments.source import Array
from fitline.show.findings import explain
from fitline.stats.checks import Kind, check
from fitline.stats.records import column_of, entry_of, row_of
from fitline.stats.residuals import Design
from fitline.stats.rows import LineRows

if TYPE_CHECKING:
    import polars as pl

MOST_ROWS_CHECKED = 1_000_000  # by a report, unless it is asked to check more
_FIGURES = (
    "rows skipped intercept slope intercept_se slope_se intercept_ci slope_ci "
    "slope_p residual_sd r_squared cost"
)


@dataclass(frozen=True)
class Check:
    """A reason to doubt a line, in plain words with its remedy."""

    kind: Kind
    message: str
    lines: tuple[int, ...] = ()  # the rows that it names: lines of a file, or rows of an array from 1


class FittedTable:
    def __init__(self, models: Models, dataset: Dataset, best: BestLines | None) -> None:
        self.models, self.dataset, self.best = models, dataset, best
        self._checks: dict[int, list[Check]] | None = None

    def checks(self) -> dict[int, list[Check]]:
        """For each line that has any. All lines share one pass over the rows, on first use."""
        if self._checks is None:
            self._checks = self._checked()
        return self._checks

    def why_unchecked(self, wanted: bool | None) -> str | None:
        """Run the checks if that is wanted and possible, or else say why not. None wants them if quick."""
        if wanted is False:
            return "they were turned off"
        if self._checks is not None:
            return None
        if self.dataset.rows.why_none:
            return f"they need the rows, and {self.dataset.rows.why_none}"
        if wanted is None and self.dataset.summary.rows > MOST_ROWS_CHECKED:
            return "there are over a million rows; --checks (in Python, .checks) asks for them"
        try:
            self.checks()
        except DataError:
            return "the data have changed or gone since the line was fitted"
        return None

    def records(self, lines: Array | None, checks: bool | None) -> list[dict[str, Any]]:
        """The keys of these lines, or of all, as JSON has them."""
        models = self.models if lines is None else self.models.take(lines)
        columns = {
            key: values if isinstance(values, np.ndarray) else np.full(len(models), values, object)
            for key, values in _columns(models).items()
        }
        records = records_of(columns)
        for record, found in zip(records, self._each_lines_checks(lines, checks), strict=True):
            if laws := {key[4:]: record.pop(key) for key in list(record) if key.startswith("law_")}:
                absent = [name for name in ("doubling_time", "half_life") if laws.get(name, 0) is None]
                record["law"] = {
                    key: value for key, value in laws.items() if key.removesuffix("_ci") not in absent
                }
            record |= {key: self.located(record[key]) for key in models.extras}
            record["checks"] = found and [asdict(check) | {"lines": list(check.lines)} for check in found]
        return records

    def frame(self, lines: Array | None, checks: bool | None) -> "pl.DataFrame":
        models = self.models if lines is None else self.models.take(lines)
        lists = [key for key in models.extras if isinstance(models.method.extras[key], list)]
        columns = {key: values for key, values in _columns(models).items() if key not in lists}
        kinds = None
        if not self.why_unchecked(checks):
            each = self._each_lines_checks(lines, True)
            kinds = column_of(
                [None if found is None else " ".join(c.kind for c in found) or "none" for found in each]
            )
        return frame_of(columns | {"checks": kinds})

    def located(self, extra: Any) -> Any:
        """A method's own figure. In a list of rows, each `line` becomes the user's, with its file."""
        if not isinstance(extra, list):
            return extra
        files = [self.dataset.rows.file_of(row["line"]) for row in extra]
        return [
            row | {"line": line_of(row["line"])} | ({"file": file} if file else {})
            for row, file in zip(extra, files, strict=True)
        ]

    def _each_lines_checks(self, lines: Array | None, wanted: bool | None) -> list[list[Check] | None]:
        chosen = range(len(self.models)) if lines is None else lines.tolist()
        found = None if self.why_unchecked(wanted) else self.checks()
        lineless = [entry_of(self.models.problem, line) for line in chosen]
        return [
            None if found is None or bad else found.get(line, [])
            for line, bad in zip(chosen, lineless, strict=True)
        ]

    def _checked(self) -> dict[int, list[Check]]:
        rows, found = self.dataset.rows, {}
        rows.require("the checks")
        assert self.best is not None  # only a saved model lacks it, and that has no rows
        for line, parts in rows.each(np.flatnonzero(np.isfinite(self.models.estimate.slope))):
            model, best = self.models[line], row_of(self.best, line)
            design = Design.of(LineRows.of(parts, best, rows.origin), model.estimate, model.method.clip)
            size = abs(best.mean_y) + best.sd_y + abs(design.line.slope) * (abs(best.mean_x) + best.sd_x)
            noise = ROUNDING * size * best.root_weight / math.sqrt(best.rows)
            found[line] = [
                Check(finding.kind, message, tuple(map(line_of, finding.lines)))
                for finding in check(design, noise=noise, dated=model.variables.x.dated)
                if (message := explain(finding, model, list(map(rows.place, finding.lines))))
            ]
        return found


def law_columns(fitted: Model | Models) -> dict[str, Array]:
    columns: dict[str, Array] = {}
    for name, values in fitted.law.items() if fitted.variables.y.log else ():
        columns |= {name: values[..., 0], f"{name}_ci": values[..., 1:]}
    return columns


def _columns(models: Models) -> dict[str, Any]:
    keys = [*_FIGURES.split(), *["problem"] * (models.labels is not None), "df", "r_squared_kind"]
    keys += ["chi_squared", "chi_squared_p"] * (models.variables.weighting == "sigma")
    labels = models.labels
    group = np.arange(labels.start, labels.stop) if isinstance(labels, range) else np.array(labels, object)
    return (
        ({} if labels is None else {"group": group})
        | {key: figure_of(models, key) for key in keys}
        | {f"law_{name}": values for name, values in law_columns(models).items()}
        | dict(models.extras)
    )
