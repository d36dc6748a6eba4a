"""A scikit-learn regressor that learns its line by gradient descent."""

import warnings
from typing import Any, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        'This needs scikit-learn. Install fitline with its extra: pip install "fitline[sklearn]"'
    ) from error

from fitline.api.dataset import Moments
from fitline.api.descend import descend
from fitline.exceptions import DataError, NoLineError
from fitline.moments.source import Array


class LineRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """y = intercept_ + coef_[0]·x, for X of one column. The parameters are those of `fitline.descend`.

    `run_` is the descent itself. One that diverges raises an error; one that uses up its steps warns.
    """

    def __init__(
        self, learning_rate: float | None = None, steps: int | None = None, scale: bool | None = None
    ) -> None:
        self.learning_rate, self.steps, self.scale = learning_rate, steps, scale

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        for name in ("moments_", "run_", "coef_", "intercept_"):
            if hasattr(self, name):
                delattr(self, name)
        self._add(X, y, sample_weight)
        return self._descend()

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Add these rows to those seen so far. The result is that of `fit` on all of them together."""
        self._add(X, y, sample_weight)
        try:
            return self._descend()
        except NoLineError:  # too few rows as yet; later ones may bring a line
            return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self, "run_")
        return np.asarray(self.run_.line(self._feature(validate_data(self, X, reset=False))))

    def _feature(self, X: Array) -> Array:
        if X.shape[1] != 1:
            raise DataError(f"LineRegressor takes one feature, but X has {X.shape[1]}. Select one column.")
        return X[:, 0]

    def _add(self, X: Any, y: Any, sample_weight: Any) -> None:
        first = not hasattr(self, "moments_")
        X, y = validate_data(self, X, y, y_numeric=True, reset=first)
        weights = np.asarray(1.0 if sample_weight is None else sample_weight)
        if weights.ndim == 0:
            weights = np.full(len(y), weights)
        more = Moments.of(self._feature(X), y, weights=weights)
        self.moments_: Moments = more if first else self.moments_ + more

    def _descend(self) -> Self:
        moments = self.moments_
        if moments.rows < 2:
            raise NoLineError(
                f"A line needs 2 samples with a weight above zero, but n_samples = {moments.rows}."
            )
        run = descend(moments, learning_rate=self.learning_rate, steps=self.steps, scale=self.scale)
        self.coef_, self.intercept_, self.run_ = np.array([run.line.slope]), run.line.intercept, run
        self.n_iter_ = run.steps
        if run.outcome == "unfinished" and self.steps is None:
            warnings.warn(run.report(), ConvergenceWarning, stacklevel=3)
        return self
