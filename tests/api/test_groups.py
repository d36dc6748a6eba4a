"""Groups as a table: its arrays, its order, and each row as a Fit."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import close

import fitline


def labels_of(by):
    return fitline.fit(np.arange(len(by)), np.arange(len(by)), by=by).labels


@pytest.mark.usefixtures("kernel")
def test_the_arrays_the_frame_and_each_fit_agree_with_scipy():
    from scipy.stats import linregress

    g = np.random.default_rng(0)
    x, by = g.uniform(size=3000), g.integers(-5, 45, 3000) * 2
    y = by * x + g.normal(size=3000)
    found = fitline.fit(np.append(x, 1), np.append(y, 1), by=np.append(by, 99), errors="classical")
    assert found.labels == [*range(-10, 90, 2), 99]
    frame = found.to_frame()
    peers = [linregress(x[by == label], y[by == label]) for label in found.labels[:-1]]
    for key, theirs in {"slope": "slope", "intercept_se": "intercept_stderr", "slope_p": "pvalue"}.items():
        assert getattr(found, key)[:-1] == close([getattr(peer, theirs) for peer in peers], 9)
        assert np.isnan(getattr(found, key)[-1])
        assert frame[key].to_list() == [getattr(each, key) for each in found]
        assert frame[key].to_list() == [each[key] for each in found.to_dict()["groups"]]
    assert found.slope_ci.shape == (51, 2)
    assert found.slope_ci[3].tolist() == found[-4].slope_ci


@pytest.mark.parametrize(
    "order",
    [["Jan", "Apr", "Aug", "Sept", "Dec"], ["march", "MAY", "October"], ["Mon", "Thurs", "Friday", "Sun"]],
)
def test_months_and_weekdays_follow_the_calendar(order):
    assert labels_of(sorted(order)) == order


def test_other_names_do_not():
    assert labels_of(["Mark", "May", "April"]) == ["April", "Mark", "May"]


def test_an_ordered_categorical_keeps_its_order(tmp_path):
    order, cells = ["low", "unused", "mid", "high"], ["high", "low", "mid"]
    ordered = pd.Series(pd.Categorical(cells, order, ordered=True))
    frame = pd.DataFrame({"x": [1, 2, 3], "g": ordered})
    enum = pl.DataFrame({"x": [1, 2, 3], "g": pl.Series(cells, dtype=pl.Enum(order))})
    enum.write_parquet(tmp_path / "t.parquet")
    for by in (ordered, ordered.array, pa.array(ordered), enum["g"]):
        assert labels_of(by) == ["low", "mid", "high"]
    for data in (frame, pa.table(frame), enum, tmp_path / "t.parquet"):
        assert fitline.fit("x", "x", data=data, by="g").labels == ["low", "mid", "high"]
    assert labels_of(ordered.cat.as_unordered()) == ["high", "low", "mid"]
