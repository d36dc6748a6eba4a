"""The result of `fit` with `by`: one line for each group."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from fitline.api import model_file, predictions
from fitline.api.dataset import Dataset
from fitline.api.fits import SETTINGS, Checking, Fit
from fitline.api.predictions import Inversions, Predictions
from fitline.api.result import FitLabels, Pictured, flat_frame, look
from fitline.api.second_pass import Models, SecondPass
from fitline.core.errors import NoLineError, OptionError
from fitline.core.source import Label, label_key
from fitline.core.text import counted, printable, quoted
from fitline.data.output import FilePath
from fitline.show.groups_report import groups_report

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

T = TypeVar("T")


class Groups(Pictured):
    """A Fit for each group: `result.groups` lists them in order, and `result[label]` finds one."""

    def __init__(self, models: Models, dataset: Dataset, skipped: int, equal_slopes_p: float | None) -> None:
        self._models, self._dataset, self._checking = models, dataset, Checking(models, dataset)
        self.rows, self.skipped = sum(model.rows for model in models.values()), skipped
        self.equal_slopes_p = equal_slopes_p
        self.by = str(dataset.summary.variables.group_name)
        first = Fit(next(iter(models.values())), dataset)
        self.x_name, self.y_name, self.notes, self.level = (
            first.x_name,
            first.y_name,
            first.notes,
            first.level,
        )
        self.through, self.log, self.weighting = first.through, first.log, first.weighting
        self.x_unit, self.y_unit = first.x_unit, first.y_unit
        self.cost_function, self.errors = first.cost_function, first.errors

    @cached_property
    def groups(self) -> list[Fit]:
        return [self[label] for label in self._models if label is not None]

    def __getitem__(self, label: Label) -> Fit:
        found = label if label in self._models else self._by_key.get(label_key(label))
        if found is None:
            known = ", ".join(map(quoted, list(self._models)[:10])) + (", …" if len(self) > 10 else "")
            raise OptionError(f"There is no group {quoted(label)}. The groups are {known}.")
        return Fit(self._models[found], self._dataset, found, self._checking)

    def __contains__(self, label: Label) -> bool:
        return label in self._models or label_key(label) in self._by_key

    def __iter__(self) -> Iterator[Fit]:
        return iter(self.groups)

    def __len__(self) -> int:
        return len(self._models)

    def predict(self, x: Any, *, weights: Any = None, sigma: Any = None) -> Predictions:
        """Every group's y at these x. For one group, use `result[label].predict`."""
        parts = [predictions.predict(model, x, weights, sigma) for model in self._lines().values()]
        return Predictions.joined(parts, "group", list(self._lines()))

    def invert(self, y: Any, *, replicates: Any = 1, weights: Any = None, sigma: Any = None) -> Inversions:
        """Every group's x at these y."""
        parts = [predictions.invert(model, y, weights, sigma, replicates) for model in self._lines().values()]
        return Inversions.joined(parts, "group", list(self._lines()))

    def save(self, path: FilePath) -> None:
        details = self._attributes("skipped equal_slopes_p")
        model_file.write(path, model_file.Contents("groups", self._models, details), self._dataset.inputs)

    def residuals(self) -> "pl.DataFrame":
        """As for one line, with each row's group."""
        import polars as pl

        return pl.concat(self._residual_blocks(), how="vertical_relaxed")

    def to_dict(self, *, checks: bool | None = True) -> dict[str, Any]:
        checked = not self._checking.why_not(checks)
        groups = [group._figures(checked) for group in self.groups]
        return {"groups": groups} | self._attributes(f"equal_slopes_p rows skipped by {SETTINGS}")

    def to_frame(self, *, checks: bool | None = None) -> "pl.DataFrame":
        """A polars frame with a row for each group."""
        checked = not self._checking.why_not(checks)
        return flat_frame([group._row(checked) for group in self.groups])

    def report(self, *, checks: bool | None = None) -> str:
        why_not = self._checking.why_not(checks)
        found = {} if why_not else self._checking.run()
        messages = {label: [check.message for check in each] for label, each in found.items()}
        return groups_report(self._models, self.skipped, self.equal_slopes_p, self.notes, messages, why_not)

    def plot(
        self, panel: str | None = None, *, ax: "Axes | None" = None, **labels: Unpack[FitLabels]
    ) -> "Figure":
        """As for one line, with a colour for each group."""
        from fitline.show.figures import fit_figure

        return fit_figure(self._lines(), self._dataset.summary.sample.points, look(labels), panel, ax)

    @cached_property
    def _by_key(self) -> dict[str | None, Label | None]:
        return {label_key(label): label for label in self._models}

    def _lines(self) -> Models:
        lines = {label: model for label, model in self._models.items() if model.problem is None}
        if not lines:
            raise NoLineError("No group has a line: each has too few rows, or an x that never varies.")
        return lines

    def _sketches(self, width: int) -> list[str]:
        lines = {label: model.estimate.line for label, model in self._models.items() if not model.problem}
        return [self._dataset.sketch(lines, width)]

    def _residual_blocks(self) -> Iterator["pl.DataFrame"]:
        return SecondPass(self._dataset, "residuals").residuals(self._models)

    def _headline(self) -> str:
        return f"{counted(len(self), 'group')} of {printable(self.by)}"


def in_natural_order(groups: Mapping[Label | None, T]) -> dict[Label | None, T]:
    """The labelled groups, sorted so that 2 comes before 10, in text too."""

    def key(label: Label | None) -> tuple[int, Any]:
        if not isinstance(label, str):
            return 0, label
        if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", label):
            return 0, float(label)
        return 1, (re.sub("[0-9]+", lambda digits: digits[0].zfill(20), label.casefold()), label)

    return {
        label: groups[label] for label in sorted((label for label in groups if label is not None), key=key)
    }
