"""The table of lines behind a Fit or Groups, and its figures in bulk."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fitline.api.dataset import Dataset
from fitline.api.fit.calibration import KEYS, calibration_key
from fitline.api.fit.within import adjusted
from fitline.api.keys import (
    figure_of,
    frame_of,
    label_array,
    plain,
    records_of,
    unit_columns,
    with_parts_apart,
)
from fitline.data.rows import line_of
from fitline.exceptions import DataError
from fitline.methods.method import Task
from fitline.methods.model import Model, Models
from fitline.moments.best_lines import BestLines
from fitline.moments.source import Array, Label
from fitline.show.findings import explain
from fitline.stats.checks import CheckFinding, Kind, check
from fitline.stats.records import column_of, entries_of, entry_of
from fitline.stats.rows import Mark, Points, Used
from fitline.stats.seasons import months_of
from fitline.text import Audience, written

if TYPE_CHECKING:
    import polars as pl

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
    """`task` is what the lines were fitted from.

    A saved model has none, but it has the `findings` of its checks.
    """

    def __init__(
        self,
        models: Models,
        dataset: Dataset,
        task: Task | None,
        findings: dict[int, list[CheckFinding]] | None = None,
    ) -> None:
        self.models, self.dataset, self.task, self._findings = models, dataset, task, findings

    def __reduce__(self) -> tuple[Any, ...]:
        """What a task has worked out refers to the rows, which a pickle leaves behind."""
        self.why_unchecked(self.dataset.rows.cluster is None)
        return FittedTable, (self.models, self.dataset, self.task and replace(self.task), self._findings)

    @property
    def best(self) -> BestLines:
        assert self.task is not None
        return self.task.best

    @property
    def is_checked(self) -> bool:
        return self._findings is not None

    def findings(self) -> dict[int, list[CheckFinding]]:
        """For each line that has any. All lines share the passes over the rows, on first use."""
        if self._findings is None:
            self.dataset.rows.require("the checks", here=False)
            assert self.task is not None
            self._findings = check(
                self.models.method.to_check(self.task, self.models.estimate),
                self._months(),
                self.models.variables.x.year(self.models.x_range) or 1,
            )
        return self._findings

    def _months(self) -> Callable[[Used], Array] | None:
        """The month of each row, if x may have seasons that the lines have not allowed for."""
        variables = self.models.variables
        if variables.season or variables.x.year(self.models.x_range) is None:
            return None
        assert self.task is not None
        origin = self.task.line_origin.x
        return lambda rows: months_of(rows.x + entries_of(origin, rows.lines), dated=variables.x.dated)

    @cached_property
    def points(self) -> Points | None:
        """Some rows to draw about their lines."""
        points = self.dataset.summary.points
        return adjusted(self.models, points) if points and self.models.cells else points

    def explained(
        self, line: int, audience: Audience = Audience.COMMAND, *, naming_files: bool = True
    ) -> list[tuple[CheckFinding, str]]:
        """Those findings of a line that its method and its errors have not allowed for, each with its
        message.
        """
        rows, found = self.dataset.rows, self.findings().get(line)
        if not found:
            return []
        place = rows.place if naming_files else lambda place: f"{rows.place_word} {line_of(place)}"
        return explain(found, self.models[line], place, audience)

    def checks(self, line: int, audience: Audience = Audience.COMMAND) -> list[Check]:
        return [
            Check(each.kind, message, tuple(map(line_of, each.line_numbers)))
            for each, message in self.explained(line, audience)
        ]

    def doubts(self, line: int, audience: Audience) -> list[str]:
        """What a prediction from this line should repeat."""
        return (
            []
            if self.why_unchecked(None)
            else [text for _, text in self.explained(line, audience, naming_files=False)]
        )

    def marks(self, lines: Iterable[int], wanted: bool | None) -> list[Mark]:
        """The rows that the checks name, for a figure."""
        if self.task is None or self.why_unchecked(wanted):
            return []
        (x0, y0), word = self.task.line_origin, self.dataset.rows.place_word
        return [
            Mark(line, x + entry_of(x0, line), y + entry_of(y0, line), w, f"{word} {line_of(place)}")
            for line in lines
            for finding, _ in self.explained(line)
            for (x, y, w), place in zip(finding.points, finding.line_numbers, strict=False)
        ]

    def why_unchecked(self, wanted: bool | None) -> str | None:
        """Run the checks, unless they are not wanted or not possible: then say why not."""
        if wanted is False:
            return "they were turned off"
        if self._findings is None and self.dataset.rows.why_none:
            return f"they need the rows, and {self.dataset.rows.why_none}"
        try:
            self.findings()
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
        for line, (record, found) in enumerate(
            zip(records, self._each_lines_checks(lines, checks), strict=True)
        ):
            if models.cells:
                record["intercepts"] = {
                    written(label): value for label, value in intercepts_of(models[line]).items()
                }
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
        lists = ["levels", *(key for key in models.extras if isinstance(models.method.extras.get(key), list))]
        columns = {key: values for key, values in _columns(models).items() if key not in lists}
        kinds = None
        if not self.why_unchecked(checks):
            each = self._each_lines_checks(lines, True)
            kinds = column_of(
                [None if found is None else " ".join(c.kind for c in found) or "none" for found in each]
            )
        columns |= {"checks": kinds} | unit_columns(models.variables)
        return frame_of(with_parts_apart(columns, models.variables.group_name))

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
        found = None if self.why_unchecked(wanted) else self.findings()
        lineless = [entry_of(self.models.problem, line) for line in chosen]
        return [
            None if found is None or bad else self.checks(line)
            for line, bad in zip(chosen, lineless, strict=True)
        ]


def intercepts_of(model: Model) -> dict[Label, float | None]:
    own = model.parallels
    return dict(zip(own.labels or (), plain(own.estimate.intercept), strict=True))


def law_columns(fitted: Model | Models) -> dict[str, Array]:
    columns: dict[str, Array] = {}
    for name, values in fitted.law.items() if fitted.variables.y.log else ():
        columns |= {name: values[..., 0], f"{name}_ci": values[..., 1:]}
    return columns


def _columns(models: Models) -> dict[str, Any]:
    keys = [*_FIGURES.split(), *["problem"] * (models.labels is not None), "df", "r_squared_kind"]
    keys += ["intercept_p", "errors", "classical_slope_se", "rho", "clusters"]
    keys += ["chi_squared", "chi_squared_p"] * (models.variables.weighting == "sigma")
    labels = models.labels
    return (
        ({} if labels is None else {"group": label_array(labels)})
        | {key: figure_of(models, key) for key in keys}
        | {f"law_{name}": values for name, values in law_columns(models).items()}
        | dict(models.extras)
        | {key: calibration_key(models.calibration, key) for key in KEYS if models.calibration is not None}
    )
