"""The result of `fit` with `by`: one line for each group."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fitline.api import model_file
from fitline.api.fit.checks import Checks
from fitline.api.fit.comparison import GroupComparison
from fitline.api.fit.fitted import Fitted
from fitline.api.fit.one import Fit
from fitline.api.fit.within import as_adjusted
from fitline.api.keys import label_array, records_of
from fitline.api.predict import A, ByGroup, answers_of_groups, parallel
from fitline.api.result import FitLettering, look
from fitline.api.schema import CALIBRATION_KEYS, FitKeys, column
from fitline.data.label_order import LabelIndex
from fitline.exceptions import NoLineError, OptionError
from fitline.methods.group_tests import Differences
from fitline.methods.line_table import LineTable
from fitline.moments.source import Array, Label, parts_of
from fitline.show.differences_report import differences_method
from fitline.show.document import Document
from fitline.show.export.contents import Account, groups_answer
from fitline.show.groups_report import groups_report, why_no_group_has_a_line
from fitline.show.terminal_plots import sketch
from fitline.stats.records import column_of, entry_of
from fitline.stats.variables import Variables
from fitline.text import Audience, counted, listed, printable, quoted

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_NAMED = 10


class Groups(Fitted, FitKeys[Any, Array, Array, Any]):
    """`result[label]` is one group's Fit. The figures of all are arrays, in the order of `labels`.

    `rows` and `skipped` are totals, and `errors` is as it was asked for.

    Examples
    --------
    >>> groups = fitline.fit([1, 2, 3, 4] * 2, [1, 2, 4, 4, 2, 5, 7, 10], by=list("aaaabbbb"))
    >>> groups.slope, groups["b"].slope, round(groups.equal_slopes_p, 5)
    (array([1.1, 2.6]), 2.6, 0.00749)
    """

    def __init__(
        self, checks: Checks, comparison: GroupComparison | Callable[[], GroupComparison], skipped: int
    ) -> None:
        super().__init__(checks.table, checks.data)
        self._checks, self._compared, self._lines = checks, comparison, range(len(checks.table))
        self._labels = self._table.labels or ()
        self._index = LabelIndex(self._labels)
        by = self._variables.group_name
        self.by: str | list[str] = list(by) if isinstance(by, tuple) else str(by)
        vars(self).update(rows=int(self._table.rows.sum()), skipped=skipped, errors=self._spec.errors)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves behind the sums that the comparison is made from."""
        return vars(self) | {"_compared": self._comparison}

    @property
    def _comparison(self) -> GroupComparison:
        if callable(compared := self._compared):
            self._compared = compared = compared()
        return compared

    @property
    def equal_slopes_p(self) -> float | None:
        """The p-value against one slope for all the groups."""
        return self._comparison.equal_slopes_p

    @property
    def shared_slope(self) -> dict[str, Any] | None:
        """The one slope of them all, with its error and interval, unless they clearly differ."""
        return self._comparison.shared_slope

    @property
    def labels(self) -> list[Label]:
        return list(self._labels)

    @cached_property
    def groups(self) -> list[Fit]:
        return list(self)

    @property
    def differences(self) -> list[dict[str, Any]] | None:
        """For each pair of lines, the slope of `group` less that of `other`, with its `se`, `ci` and `p`.

        Each group has its own errors, and each pair Welch's degrees of freedom. `p` allows for the number
        of pairs, by Holm's method, and `ci` does not. It is None for more than 100 groups, or where the
        lines are not independent or have no standard errors: `differences_note` then says why.

        Examples
        --------
        >>> groups = fitline.fit([1, 2, 3, 4] * 2, [1, 2, 4, 4, 2, 5, 7, 10], by=list("aaaabbbb"))
        >>> [(pair["group"], pair["other"], round(pair["difference"], 3)) for pair in groups.differences]
        [('a', 'b', -1.5)]
        """
        if (pairs := self._differences.pairs) is None:
            return None
        labels = label_array(self._labels)
        figures = {name: getattr(pairs, name) for name in ("difference", "se", "ci", "p")}
        return records_of({"group": labels[pairs.first], "other": labels[pairs.second]} | figures)

    @property
    def differences_note(self) -> str | None:
        """Why there are no `differences`, or why some have no interval."""
        return self._differences.note

    @cached_property
    def _differences(self) -> Differences:
        return self._comparison.differences(self._table)

    def __getitem__(self, label: Label) -> Fit:
        if label not in self:
            known = ", ".join(map(quoted, self._labels[:_MOST_NAMED])) + (
                ", …" if len(self) > _MOST_NAMED else ""
            )
            parts = ""
            if isinstance(self.by, list):
                parts = f" Name one by its {listed(map(printable, self.by))}, in that order."
            raise OptionError(f"There is no group {quoted(label)}.{parts} The groups are {known}.")
        line = Fit(self._checks, self._position(label))
        line._call = self._call and self._call._replace(text=f"{self._call.text}[{label!r}]")
        return line

    def __contains__(self, label: Label) -> bool:
        return self._position(label) >= 0

    def __iter__(self) -> Iterator[Fit]:
        return (Fit(self._checks, line) for line in range(len(self)))

    def __len__(self) -> int:
        return len(self._labels)

    def require_line(self) -> None:
        """Raise NoLineError, with the cause, if no group has a line."""
        if not len(self._table.with_lines):
            raise NoLineError(why_no_group_has_a_line(self._table, self.skipped, self.notes))

    def warnings(self, *, checks: bool | None = None) -> list[str]:
        """Why any group has no line, and then what the checks found. Each begins with its group's label."""
        lineless = np.setdiff1d(np.arange(len(self)), self._table.with_lines).tolist()
        doubted = [] if self.why_unchecked(checks) else sorted(self._checks.findings())
        return [
            *(
                f"{printable(self._labels[line])} has no line. {entry_of(self._table.problem, line)}"
                for line in lineless
            ),
            *(
                f"{printable(self._labels[line])}: {check.message}"
                for line in doubted
                for check in self._checks.of_line(line)
            ),
        ]

    def to_dict(self, *, checks: bool | None = True) -> dict[str, Any]:
        whole = self._attributes(
            "equal_slopes_p shared_slope differences differences_note rows skipped by errors"
        )
        return {"groups": self._records(checks)} | whole | self._settings() | {"notes": self.notes}

    def _document(self, audience: Audience, *, checks: bool | None = None) -> Document:
        why_not = self.why_unchecked(checks)

        def warnings(line: int) -> list[tuple[str, bool]]:
            found = [] if why_not else self._checks.of_line(line, audience)
            return [(check.message, bool(check.lines)) for check in found]

        return groups_report(
            self._table,
            self.skipped,
            self.equal_slopes_p,
            self.shared_slope,
            self._comparison.why_untested(self._table),
            self._differences,
            self.notes,
            warnings,
            why_not,
            audience,
        )

    def _account(self, labels: Mapping[str, Any]) -> Account:
        from fitline.show.figures.look import COLOURS

        variables = self._table.variables
        if labels.get("panel") != "slopes" and len(self) <= len(COLOURS):  # the figure's axes are x and y
            variables = variables.named(labels.get("x_label"), labels.get("y_label"))
        answer = groups_answer(replace(self._table, variables=variables))
        method = f"{self._how_fitted(variables)} {differences_method(self._differences)}".rstrip()
        return Account(answer, method, variables, self.rows, self.skipped, self._how_read)

    @property
    def _drawable(self) -> bool:
        return len(self._table.with_lines) > 0

    def to_frame(self, *, checks: bool | None = None) -> "pl.DataFrame":
        """A polars frame with a row for each group.

        Beyond a million rows, only `checks=True` starts the checks.
        """
        quick = self._checks.found is not None or self.rows <= 1_000_000
        return super().to_frame(checks=quick if checks is None else checks)

    def plot(
        self,
        panel: str | None = None,
        *,
        ax: "Axes | None" = None,
        checks: bool | None = None,
        **labels: Unpack[FitLettering],
    ) -> "Figure":
        """As for one line, with a colour for each group; beyond seven groups, the panel "slopes".

        With `part`, the panel "parts" shows each group's trace apart.
        """
        from fitline.show.figures.look import COLOURS
        from fitline.show.figures.slopes import groups_figure

        self.require_line()
        marks = self._checks.marks(range(len(self)) if len(self) <= len(COLOURS) else (), checks)
        traces = self._data.traces if self._data else ()
        return groups_figure(
            as_adjusted(self._table), self._all_points, look(labels), panel, ax, marks, traces
        )

    def sketches(self, width: int) -> list[str]:
        """The figure in characters, for a terminal of this width."""
        models = self._table
        lines = [
            None if model.problem else model.line
            for model in map(models.__getitem__, range(min(len(self), 20)))
        ]
        labelled = list(zip_longest(self._labels, lines))
        return [sketch(labelled, as_adjusted(models).variables, self._all_points, self.rows, width)]

    def _key(self, name: str) -> Any:
        if name in CALIBRATION_KEYS and not self._spec.calibration:
            return None
        values = column(self._table, name).copy()
        return column_of([self._located(name, each) for each in values]) if values.dtype == object else values

    def _answered(self, answer: Callable[[LineTable], A]) -> A:
        """By every group that has a line."""
        self.require_line()
        return answers_of_groups(
            self._table, lambda line: answer(Fit(self._checks, line)._predictor()), self._stratum_variables
        )

    def _position(self, label: Label | list[Any]) -> int:
        return self._index.position(tuple(label) if isinstance(label, list) else label)

    def _predictor(self) -> ByGroup:
        if self._table.variables.y_columns:
            choice = " ".join(f"--group {quoted(part)}" for part in parts_of(self._labels[0]))
            raise OptionError(
                "This model has lines for several columns of y, and a "
                "table's rows cannot choose among those. "
                f"Choose one line, as with {choice}."
            )
        return ByGroup(self._stratum_variables, self._model_of)

    @property
    def _stratum_variables(self) -> Variables:
        return self._table.variables._replace(group_name=self._table.variables.stratum_name)

    def _model_of(self, label: Label) -> LineTable:
        if not self.within or self.season:
            return self[label]._predictor()
        *own, last = parts_of(label)
        return parallel(self[tuple(own) if len(own) > 1 else own[0]]._predictor(), last)

    def _saved(self) -> model_file.Contents:
        return model_file.Contents(
            "groups", self._table, {"skipped": self.skipped, **self._comparison._asdict()}
        )

    def _headline(self) -> str:
        by = listed(parts_of(self._table.variables.group_name))
        return f"{counted(len(self), 'group')} of {printable(by)}"
