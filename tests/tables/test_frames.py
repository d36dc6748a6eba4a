"""Tables whose columns have types."""

from datetime import date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest


@pytest.fixture(params=["eager", "lazy", "parquet"])
def frame(request, tmp_path):
    def frame(**columns):
        table = pl.DataFrame(columns)
        if request.param == "parquet":
            table.write_parquet(tmp_path / "table")
            return tmp_path / "table"
        return table.lazy() if request.param == "lazy" else table

    return frame


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        ([1.5, None, 2.5], [1.5, 2.5]),
        ([2**60 + 1, None, 2**60 + 2], [2**60 + 1, 2**60 + 2]),
        (pl.Series([2**63 + 1, None, 5], dtype=pl.UInt64), [2**63 + 1, 5]),
        ([Decimal("0.10"), None, Decimal("2.70")], [0.1, 2.7]),
        ([True, None, False], [1, 0]),
        (["1,5", "NA", "2,5"], [1.5, 2.5]),
        ([date(2020, 1, 2), None, date(2020, 3, 4)], ["2020-01-02", "2020-03-04"]),
        (
            pl.Series([datetime(2020, 1, 2, 9), None, datetime(2020, 1, 3, 9)]).dt.replace_time_zone(
                "Asia/Tokyo"
            ),
            ["2020-01-02", "2020-01-03"],
        ),
    ],
)
def test_types(read, frame, cells, meant):
    table = read(frame(x=cells, y=[1, 2, 3]))
    assert (table.pairs, table.skipped) == (list(zip(meant, [1, 3], strict=True)), 1)


@pytest.mark.parametrize(
    "cells", [[[1], [2]], [{"a": 1}, {"a": 2}], [b"1", b"2"], [timedelta(1), timedelta(2)]]
)
@pytest.mark.parametrize("date_format", [None, "%Y"])
def test_other_types_are_refused(refusal, frame, cells, date_format):
    message = refusal(frame(x=cells, y=[1, 2]), "x", "y", date_format=date_format)
    assert 'column "x" holds' in message or "--date-format is for dates written as text" in message


def test_names_are_not_patterns(read, frame):
    assert read(frame(**{"^x.*$": ["1", "2"], "*": [3, 5]})).pairs == [(1, 3), (2, 5)]


def test_pandas_types(read):
    days = pd.date_range("2020-01-01 01:00", periods=3, tz="Europe/Paris", name="day")
    columns = {"y": pd.array([2**60 + 1, None, 3]), "kind": pd.Categorical(["a", "b", None])}
    table = read(pd.DataFrame(columns, index=days), "day", "y", group="kind")
    assert (table.pairs, table.groups) == ([("2020-01-01", 2**60 + 1), ("2020-01-03", 3)], ["a", None])


def test_pandas_columns_of_mixed_objects(read, refusal):
    assert read(pd.DataFrame({"x": [1, "2.5", None], "y": [1, 2, 3]})).pairs == [(1, 1), (2.5, 2)]
    assert 'row 2: "two"' in refusal(pd.DataFrame({"x": [1, "two", 3], "y": [1, 2, 3]}))


def test_options_for_files_are_refused(refusal, frame):
    assert "--skip does not apply" in refusal(frame(x=[1, 2], y=[3, 5]), skip=1)


def test_anything_else_is_refused(refusal):
    assert "but it is a set" in refusal({1, 2})
