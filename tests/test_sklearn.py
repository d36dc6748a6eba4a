import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import estimator_checks_generator
from support import close

import fitline
from fitline.sklearn import LineRegressor

G = np.random.default_rng(0)
X = G.uniform(700, 3000, (60, 1))
Y = 50 + 0.1 * X[:, 0] + G.normal(0, 20, 60)


def test_it_learns_the_least_squares_line_by_descent():
    weights = np.linspace(0, 2, 60)
    ours, peer = (model.fit(X, Y, sample_weight=weights) for model in (LineRegressor(), LinearRegression()))
    assert [*ours.coef_, ours.intercept_] == close([*peer.coef_, peer.intercept_], 10)
    assert ours.n_iter_ > 10


def test_partial_fit_a_row_at_a_time_equals_fit():
    model = LineRegressor()
    for row in range(60):
        model.partial_fit(X[row : row + 1], Y[row : row + 1])
    assert model.predict(X) == close(LinearRegression().fit(X, Y).predict(X), 10)


def test_in_a_pipeline_and_a_search():
    pipeline = make_pipeline(StandardScaler(), LineRegressor(steps=50))
    assert cross_val_score(pipeline, X, Y) == close(cross_val_score(LinearRegression(), X, Y), 9)
    search = GridSearchCV(pipeline, {"lineregressor__learning_rate": [0.001, 0.01, 0.5]}).fit(X, Y)
    assert search.best_params_ == {"lineregressor__learning_rate": 0.5}


def test_divergence_is_an_error():
    with pytest.raises(fitline.DivergedError):
        LineRegressor(learning_rate=0.1).fit(X, Y)


# These checks fit to an X of several features, which a line refuses. Each runs on FirstFeature instead.
NEED_SEVERAL_FEATURES = """
    all_zero_sample_weights_error array_api_input dict_unchanged dont_overwrite_parameters dtype_object
    estimators_dtypes estimators_fit_returns_self estimators_nan_inf estimators_overwrite_params
    estimators_partial_fit_n_features estimators_pickle f_contiguous_array_estimator fit2d_1sample
    fit2d_predict1d fit_check_is_fitted fit_idempotent fit_score_takes_y methods_sample_order_invariance
    methods_subset_invariance n_features_in n_features_in_after_fitting pipeline_consistency
    positive_only_tag_during_fit readonly_memmap_input regressor_data_not_an_array regressors_int
    regressors_no_decision_function regressors_train sample_weight_equivalence_on_dense_data
    sample_weights_list sample_weights_not_an_array sample_weights_not_overwritten
    sample_weights_pandas_series sample_weights_shape supervised_y_2d
"""


class FirstFeature(LineRegressor):
    def _feature(self, X):
        return X[:, 0]

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # the first feature need not be the one that matters
        return tags


@pytest.mark.parametrize(
    "check",
    [check for _, check in estimator_checks_generator(LineRegressor())],
    ids=lambda check: check.func.__name__,
)
def test_estimator_checks(check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    if check.func.__name__.removeprefix("check_") not in NEED_SEVERAL_FEATURES.split():
        check(LineRegressor())
        return
    with pytest.raises((AssertionError, ValueError)) as refusal:
        check(LineRegressor())
    assert "takes one feature" in f"{refusal.value} {refusal.value.__context__}"
    check(FirstFeature())
