"""Residuals can be joined back to the rows that they came from."""

import numpy as np
import pandas as pd
import pytest

from fitline import fit

X, Y = [1.0, 2, 3, 4, 5], [2.0, np.nan, 5, 9, 8]


@pytest.mark.parametrize(
    ("index", "names"),
    [
        (pd.Index(list("edcba")), ["index"]),
        (pd.Index([7, 7, 3, 1, 0], name="line"), ["index_line"]),
        (pd.date_range("2024", periods=5, tz="Europe/Paris", name="day"), ["day"]),
        (pd.date_range("2024", periods=5, tz="+05:30", name="day"), ["day"]),
        (pd.MultiIndex.from_arrays([list("aabbc"), range(5)], names=["site", None]), ["site", "level_1"]),
    ],
)
def test_they_carry_the_pandas_index(index, names):
    data = pd.DataFrame({"a": X, "b": Y}, index)
    for result in fit("a", "b", data=data), fit(data.a, data.b), fit(X, data.b):
        found = result.residuals()
        assert found["position"].to_list() == [0, 2, 3, 4]
        assert found.select(names).rows() == list(data.dropna().index.to_frame().itertuples(index=False))


def test_the_index_follows_where_and_alignment():
    data = pd.DataFrame({"a": X, "b": Y}, list("vwxyz"))
    assert fit("a", "b", data=data, where="a>2").residuals()["index"].to_list() == list("xyz")
    assert dict(fit(data.a, data.b[::-1]).residuals().select("index", "y").rows()) == dict(data.b.dropna())


def test_arrays_give_positions_and_files_only_lines(tmp_path):
    pd.DataFrame({"a": X, "b": Y}).to_csv(tmp_path / "a.csv", index=False)
    assert fit(X, Y).residuals().columns == [*fit(tmp_path / "a.csv").residuals().columns, "position"]
