"""`by` with several columns: a group's label is a tuple."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fitline
from fitline import fit

BY = ["month", "plot"]


def survey(seed=0, rows=400):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(1, 50, rows))
    y = 2 * x + rng.normal(size=rows) * x ** rng.integers(2) + np.cumsum(rng.normal(size=rows)) * (seed % 2)
    month, plot = rng.choice(["Mar", "Jan", "Feb"], rows), rng.choice([10, 2], rows)
    frame = pd.DataFrame({"x": x, "y": y, "month": month, "plot": pd.array(plot)})
    return frame.mask(rng.random(frame.shape) < 0.04)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.long
def test_each_line_is_that_of_its_own_rows(kernel, seed):
    frame = survey(seed)
    if seed > 1:
        frame["x"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(frame.x, unit="h")
    for result in fit("x", "y", data=frame, by=BY), fit(frame.x, frame.y, by=frame[BY]):
        assert result.labels == [(month, plot) for month in ("Jan", "Feb", "Mar") for plot in (2, 10)]
        assert (result.by, result.skipped) == (BY, frame.isna().any(axis=1).sum())
        for label, own in frame.groupby(BY):
            found, alone = result[label], fit(own.x, own.y)
            assert (found.rows, found.skipped, found.errors) == (alone.rows, alone.skipped, alone.errors)
            assert (found.slope, found.slope_se) == pytest.approx((alone.slope, alone.slope_se), rel=1e-9)


def test_a_list_of_columns_is_not_mistaken_for_a_list_of_rows():
    x, a, b = [1, 2, 3, 4], list("aabb"), [1, 1, 2, 2]
    for by in [a, b], (np.array(a), pl.Series(b)), pl.DataFrame({"a": a, "b": b}):
        assert fit(x, x, by=by).labels == [("a", 1), ("b", 2)]
    assert fit(x, x, by=[[label] for label in a]).labels == ["a", "b"]
    with pytest.raises(fitline.DataError, match="one column"):
        fit(x, x, by=list(zip(a, b, strict=True)))
    with pytest.raises(fitline.DataError, match="column 2 of the groups 3"):
        fit(x, x, by=[a, b[:3]])


def test_each_part_keeps_its_declared_order():
    frame = survey()
    frame["month"] = pd.Categorical(frame.month, ["Mar", "Jan", "Feb"], ordered=True)
    assert fit("x", "y", data=frame, by=BY[::-1]).labels[:3] == [(2, "Mar"), (2, "Jan"), (2, "Feb")]


def test_tables_have_a_column_for_each_part():
    result = fit("x", "y", data=survey().rename(columns={"plot": "slope"}), by=["month", "slope"])
    assert result.to_frame().select("month", "group_slope").rows() == result.labels
    assert set(result.residuals().select("month", "slope").rows()) == set(result.labels)
    assert result.predict(1).to_frame().select("month", "slope").rows() == result.labels
    assert json.loads(json.dumps(result.to_dict())) == result.to_dict()


def test_a_saved_model_finds_each_rows_line(tmp_path):
    result = fit("x", "y", data=survey(), by=BY)
    result.save(tmp_path / "model.json")
    model, new = fitline.load(tmp_path / "model.json"), tmp_path / "new.csv"
    assert (model.labels, model.by) == (result.labels, BY)
    new.write_text("plot,month,x\n10,Mar,3\n2,Jan,4\n")
    expected = [result["Mar", 10].predict(3).y, result["Jan", 2].predict(4).y]
    assert model.predict_table(new).to_frame()["y"].to_list() == expected
    new.write_text("plot,month,x\n10,,3\n")
    with pytest.raises(fitline.DataError, match='"month" is empty'):
        model.predict_table(new)
    with pytest.raises(fitline.OptionError, match="month and plot, in that order"):
        model["Jan"]


def test_dask_gives_the_same_lines():
    frame = survey(1)
    parts = pytest.importorskip("dask.dataframe").from_pandas(frame, npartitions=3)
    here = fit("x", "y", data=frame, by=BY)
    for result in fit("x", "y", data=parts, by=BY), fit(parts.x, parts.y, by=[parts.month, parts["plot"]]):
        assert result.labels == here.labels
        assert result.slope_se == pytest.approx(here.slope_se, rel=1e-9)
