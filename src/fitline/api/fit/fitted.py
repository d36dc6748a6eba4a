"""What Fit and Groups have in common: each is a view of some lines of a table."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fitline.api.fit.checks import Check, Checks
from fitline.api.fit.part import part_columns
from fitline.api.fit.quantities import crossing_columns, derived_columns, flat_columns
from fitline.api.fit.within import adjusted
from fitline.api.keys import frame_of, label_array, plain, records_of, unit_columns, with_parts_apart
from fitline.api.predict import Answers, Inversions
from fitline.api.predicting import Predicting
from fitline.api.result import look
from fitline.api.schema import is_list, key_names, value_of
from fitline.data.output import FilePath
from fitline.data.places import line_of
from fitline.methods.line_table import LineTable
from fitline.moments.source import Array, Label
from fitline.show.calibration_report import calibration_method
from fitline.stats.covariance.words import estimators_of
from fitline.stats.records import column_of, entry_of
from fitline.stats.rows import Points
from fitline.stats.variables import Variables
from fitline.text import written

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure


class Fitted(Predicting):
    _checks: Checks  # of the whole table
    _lines: range  # which of its lines these are

    @property
    def derived(self) -> dict[str, dict[str, Any]]:
        """Each quantity of `derive`, by name: its value, se and ci."""
        return {name: self._own(found) for name, found in derived_columns(self._table).items()}

    @property
    def crossings(self) -> list[dict[str, Any]]:
        """For each value of `crosses`: y, x, x_ci, unbounded and extrapolated."""
        return list(map(self._own, crossing_columns(self._table)))

    @property
    def part(self) -> dict[str, Any] | None:
        """The first and last x of the part that was fitted, `from` and `to`, and if it is `straight`."""
        return self._own(columns) if (columns := part_columns(self._table)) else None

    def _own(self, columns: dict[str, Array]) -> dict[str, Any]:
        return records_of(columns)[0] if self._table.is_one_line else columns

    def why_unchecked(self, checks: bool | None = None) -> str | None:
        """Run the checks as a report would, and return None; or else say why they were not run."""
        return self._checks.why_not_run(checks)

    def save(self, path: FilePath, *, checks: bool | None = None) -> None:
        """Write the model as JSON, for `fitline.load`, with what its checks found, and no row of the data."""
        contents = self._saved()._replace(row_word=self._checks.row_word)
        if not self.why_unchecked(checks):
            found = self._checks.findings()
            contents = contents._replace(findings=[found.get(line, []) for line in self._lines])
        self._write_model(path, contents)

    def to_frame(self, *, checks: bool | None = None) -> "pl.DataFrame":
        """A polars frame with a row for each line."""
        table = self._labelled
        columns = {name: values for name, values in _columns(table).items() if not is_list(table.spec, name)}
        found = None if self.why_unchecked(checks) else self._each_checks(checks)
        kinds = None if found is None else column_of(list(map(_kinds, found)))
        columns |= {f"part_{name}": values for name, values in part_columns(table).items()}
        columns |= flat_columns(table) | {"checks": kinds} | unit_columns(table.variables)
        return frame_of(with_parts_apart(columns, table.variables.group_name))

    def residuals(self) -> "pl.DataFrame":
        """Each row's line number, x, y, fitted value, residual, leverage, Cook's distance and x from y.

        To join it back, rows from memory also have their `position`, from 0, and their pandas index.
        """
        import polars as pl

        return pl.concat(self.residual_blocks(), how="vertical_relaxed")

    def residual_blocks(self) -> Iterator["pl.DataFrame"]:
        """The same table a part at a time, for more rows than memory holds."""
        from fitline.api.fit.residuals import residual_blocks

        table = self._checks.table
        only = self._lines.start if len(self._lines) < len(table) else None
        yield from residual_blocks(table, *self._checks.rows_for("residuals"), only)

    @property
    def _labelled(self) -> LineTable:
        """These lines as a table with columns."""
        return self._table

    def _records(self, checks: bool | None) -> list[dict[str, Any]]:
        """Each line's keys, as JSON has them."""
        table = self._labelled
        columns = {
            name: values if isinstance(values, np.ndarray) else np.full(len(table), values, object)
            for name, values in _columns(table).items()
        }
        records = records_of(columns)
        derived = {name: records_of(found) for name, found in derived_columns(table).items()}
        crossings = list(map(records_of, crossing_columns(table)))
        parts = records_of(part_columns(table))
        for line, (record, found) in enumerate(zip(records, self._each_checks(checks), strict=True)):
            if parts:
                record["part"] = parts[line]
            if derived:
                record["derived"] = {name: found[line] for name, found in derived.items()}
            if crossings:
                record["crossings"] = [found[line] for found in crossings]
            if table.parallel_lines:
                own = intercepts_of(table[line])
                record["intercepts"] = {written(label): value for label, value in own.items()}
            if table.variables.y.log:
                record["law"] = _law_taken_from(record)
            record |= {name: self._located(name, record[name]) for name in table.extras}
            record["checks"] = found and [asdict(check) | {"lines": list(check.lines)} for check in found]
        return records

    def _each_checks(self, wanted: bool | None) -> list[list[Check] | None]:
        """None where they were not run, or there is no line."""
        were_run, problem = not self.why_unchecked(wanted), self._checks.table.problem
        return [
            self._checks.of_line(line) if were_run and not entry_of(problem, line) else None
            for line in self._lines
        ]

    def _located(self, name: str, value: Any) -> Any:
        """In a method's list of rows, each `line` becomes the user's, with its file if there are several."""
        if name not in self._spec.method.lists_of_rows:
            return value
        files = [self._data and self._data.file_of(row["line"]) for row in value]
        return [
            row | {"line": line_of(row["line"])} | ({"file": file} if file else {})
            for row, file in zip(value, files, strict=True)
        ]

    @cached_property
    def _all_points(self) -> Points | None:
        """Some rows to draw about the lines of the whole table."""
        table, points = self._checks.table, self._data.summary.points if self._data else None
        return adjusted(table, points) if points and table.parallel_lines else points

    def _how_fitted(self, variables: Variables) -> str:
        from fitline.show.export.methods import fit_method

        method = fit_method(variables, self._spec, estimators_of(self._table.estimate))
        return f"{method} {calibration_method(self._table)}" if self._spec.calibration else method

    def _page_figure(self, answers: Answers | None, options: dict[str, Any]) -> "Figure":
        """An assay's curve, where there are samples or standards to draw in place of the rows."""
        from fitline.show.figures.assay import assay_figure
        from fitline.show.figures.look import COLOURS

        table, has_samples = self._labelled, isinstance(answers, Inversions)
        has_levels = self._spec.calibration
        is_assay = (has_samples and has_levels) if self._data else (has_samples or has_levels)
        if not is_assay or table.parallel_lines or len(table) > len(COLOURS) or options.get("panel"):
            return self.plot(**options)
        labels: Any = {name: value for name, value in options.items() if name not in ("panel", "checks")}
        samples = answers._samples(table.labels) if isinstance(answers, Inversions) else []
        return assay_figure(table, samples, look(labels))


def intercepts_of(line: LineTable) -> dict[Label, float | None]:
    own = line.parallels
    return dict(zip(own.labels or (), plain(own.estimate.intercept), strict=True))


def law_columns(table: LineTable) -> dict[str, Array]:
    columns: dict[str, Array] = {}
    for name, values in table.law.items() if table.variables.y.log else ():
        columns |= {name: values[..., 0], f"{name}_ci": values[..., 1:]}
    return columns


def _columns(table: LineTable) -> dict[str, Any]:
    columns = {} if table.labels is None else {"group": label_array(table.labels)}
    columns |= {name: value_of(table, name) for name in key_names(table.variables, table.spec)}
    if table.labels is None:  # only a group can lack a line
        del columns["problem"]
    columns |= {f"law_{name}": values for name, values in law_columns(table).items()}
    return columns | dict(table.extras)


def _law_taken_from(record: dict[str, Any]) -> dict[str, Any]:
    """It has a doubling time or a half-life, not both."""
    law = {name.removeprefix("law_"): record.pop(name) for name in list(record) if name.startswith("law_")}
    absent = [name for name in ("doubling_time", "half_life") if law.get(name, 0) is None]
    return {name: value for name, value in law.items() if name.removesuffix("_ci") not in absent}


def _kinds(checks: list[Check] | None) -> str | None:
    return None if checks is None else " ".join(check.kind for check in checks) or "none"
