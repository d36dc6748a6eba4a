"""What the results of `fit` and `descend` have in common: lines that predict, and can be saved."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from fitline.api import model_file
from fitline.api.dataset import Dataset, ReadingOptions, as_reading
from fitline.api.export import Reportable
from fitline.api.keys import Attribute, figure_of, plain, plain_interval
from fitline.api.predict import Answers, ByGroup, Inversions, Predictions, invert, predict
from fitline.data.output import FilePath
from fitline.data.request import Column
from fitline.methods.model import Model, Models
from fitline.moments.line import Line
from fitline.moments.source import Array
from fitline.moments.values import Unit, as_dates
from fitline.show.numbers import equation


class Described(Reportable):
    """The names and options behind one line or many."""

    _dataset: Dataset

    @property
    @abstractmethod
    def _fitted(self) -> Model | Models: ...

    @property
    def x_name(self) -> str:
        return self._fitted.variables.x.name

    @property
    def y_name(self) -> str:
        return self._fitted.variables.y.name

    @property
    def x_unit(self) -> Unit:
        """What the slope is per: "day" for dates, "second" for durations, and otherwise None."""
        return self._fitted.variables.x.unit

    @property
    def y_unit(self) -> Unit:
        return self._fitted.variables.y.unit

    @property
    def notes(self) -> list[str]:
        """How the data were read."""
        return list(self._dataset.summary.notes)

    @property
    def through(self) -> list[Any] | None:
        """The point that the line was made to pass through."""
        point, axes = self._fitted.settings.through, self._fitted.variables[:2]
        if point is None:
            return None
        return [
            plain(as_dates(np.array([v])))[0] if axis.dated else v
            for v, axis in zip(point, axes, strict=True)
        ]

    @property
    def _inputs(self) -> Sequence[str]:
        return self._dataset.inputs

    def save(self, path: FilePath) -> None:
        """Write the model as JSON, for `fitline.load`. It holds no row of the data."""
        model_file.write(path, self._saved(), self._dataset.inputs)

    def read_times(
        self, texts: Sequence[str], *, of_y: bool = False, date_format: str | None = None
    ) -> Array:
        """Typed dates or durations, to predict at. A year of two digits takes the century of the data."""
        from fitline.data.tables import parse_dates, parse_durations

        if (self.y_unit if of_y else self.x_unit) != "day":
            return parse_durations(texts)
        wall_clock = self._fitted.variables.season and not of_y
        return parse_dates(texts, date_format, near=self._fitted.near(of_y=of_y), wall_clock=wall_clock)

    def predict_table(
        self,
        data: Any,
        column: Column | None = None,
        *,
        inverse: bool = False,
        by: Column | None = None,
        dilution: float | str | None = None,
        weights: float | str | None = None,
        sigma: float | str | None = None,
        **reading: Unpack[ReadingOptions],
    ) -> Answers:
        """A prediction beside each row of a table, as `fitline predict --from` makes it."""
        from fitline.api.predict_table import predict_table

        asked: Any = {"column": column, "inverse": inverse, "by": by, "weights": weights, "sigma": sigma}
        near = self._fitted.near(of_y=inverse)
        return predict_table(
            self._predictor(), data, as_reading(reading), near=near, dilution=dilution, **asked
        )

    @abstractmethod
    def _predictor(self) -> Model | ByGroup: ...

    @abstractmethod
    def _saved(self) -> model_file.Contents: ...


class OneLine(Described):
    _model: Model

    rows = Attribute[int]()
    skipped = Attribute[int]()
    intercept = Attribute[float | None]()
    slope = Attribute[float | None]()
    cost = Attribute[float | None]()

    @property
    def line(self) -> Line:
        """The straight line. Where logarithms were taken it is straight in those; `predict` undoes them."""
        return self._predictor().line

    def predict(self, x: Any, *, weights: Any = None, sigma: Any = None) -> Predictions:
        """y at one x or many. After a weighted fit, `weights` or `sigma` are those of the new points."""
        return predict(self._predictor(), x, weights, sigma)

    def invert(
        self, y: Any, *, replicates: Any = 1, dilution: Any = None, weights: Any = None, sigma: Any = None
    ) -> Inversions:
        """x at a measured y, which may be the mean of several `replicates`; times any `dilution`."""
        return invert(self._predictor(), y, weights, sigma, replicates, dilution)

    @abstractmethod
    def _predictor(self) -> Model:
        """The model; or raise the reason why it has no line."""

    @property
    def _fitted(self) -> Model:
        return self._model

    def _key(self, key: str) -> Any:
        value = figure_of(self._model, key)
        return plain_interval(value) if key.endswith("_ci") else plain(value)

    def _headline(self) -> str:
        return equation(self._model.line, self._model.variables, self._model.x_range)
