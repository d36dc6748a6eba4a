"""What a fit and a run have in common: a line that predicts, and can be saved."""

from typing import Any

import numpy as np

from fitline.api import model_file, predictions
from fitline.api.dataset import Dataset
from fitline.api.predictions import Inversions, Predictions
from fitline.api.result import Pictured
from fitline.core.exact import defined
from fitline.core.line import Line
from fitline.core.model import Model
from fitline.core.values import as_dates, iso
from fitline.data.output import FilePath
from fitline.show.numbers import equation


class Learned(Pictured):
    def __init__(self, model: Model, dataset: Dataset) -> None:
        self._model, self._dataset = model, dataset
        self.x_name, self.y_name = model.variables.x_name, model.variables.y_name
        self.x_unit, self.y_unit = model.variables.x_unit, model.variables.y_unit
        self.rows, self.skipped = model.rows, model.skipped
        self.intercept, self.slope = (
            defined(model.estimate.line.intercept),
            defined(model.estimate.line.slope),
        )
        self.cost = defined(model.estimate.cost)

    @property
    def notes(self) -> list[str]:
        """How the data were read."""
        return list(self._dataset.summary.notes)

    @property
    def through(self) -> list[Any] | None:
        """The point that the line was made to pass through."""
        point = self._model.method.through
        if point is None:
            return None
        pairs = zip(point, (self.x_unit, self.y_unit), strict=True)
        return [iso(as_dates(np.array([value]))[0]) if unit == "day" else value for value, unit in pairs]

    @property
    def line(self) -> Line:
        """The straight line. Where logarithms were taken it is straight in those; `predict` undoes them."""
        return self._usable().estimate.line

    def predict(self, x: Any, *, weights: Any = None, sigma: Any = None) -> Predictions:
        """y at one x or many. After a weighted fit, `weights` or `sigma` are those of the new points."""
        return predictions.predict(self._usable(), x, weights, sigma)

    def invert(self, y: Any, *, replicates: Any = 1, weights: Any = None, sigma: Any = None) -> Inversions:
        """x at a measured y, which may be the mean of several `replicates`."""
        return predictions.invert(self._usable(), y, weights, sigma, replicates)

    def save(self, path: FilePath) -> None:
        """Write the model as JSON, for `fitline.load`. It holds no row of the data."""
        model_file.write(path, self._saved(), self._dataset.inputs)

    def _usable(self) -> Model:
        """The model, or the reason why it has no line."""
        return self._model

    def _saved(self) -> model_file.Contents:
        return model_file.Contents("fit", {None: self._usable()}, {})

    def _headline(self) -> str:
        return equation(self._model.estimate.line, self._model.variables, self._model.x_range)
