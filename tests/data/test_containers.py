"""Every container gives the same answer, as arrays and under data=."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fitline


class Subclass(pd.Series):
    @property
    def _constructor(self):
        return Subclass


def chunked(cells):
    return pa.chunked_array([pa.array(cells)[:2], pa.array(cells)[2:]])


CONTAINERS = {
    "list": list,
    "numpy": lambda cells: np.array(cells, float if isinstance(cells[0], float) else object),
    "masked": lambda cells: np.ma.array(
        [cells[0] if cell is None else cell for cell in cells], mask=[cell is None for cell in cells]
    ),
    "pandas": lambda cells: pd.Series(pd.array(cells)),
    "pandas subclass": lambda cells: Subclass(pd.array(cells)),
    "pandas category": lambda cells: pd.Series(pd.array(cells)).astype("category"),
    "pandas sparse": lambda cells: pd.Series(pd.arrays.SparseArray(np.array(cells, object), dtype=object)),
    "pandas arrow": lambda cells: pd.Series(pd.arrays.ArrowExtensionArray(chunked(cells))),
    "polars": pl.Series,
    "arrow": pa.array,
    "arrow chunks": chunked,
    "arrow dictionary": lambda cells: pa.chunked_array(
        [chunk.dictionary_encode() for chunk in chunked(cells).chunks]
    ),
}
WAYS = [(name, False) for name in CONTAINERS]
WAYS += [(name, True) for name in CONTAINERS if name.startswith(("pandas", "polars"))]
every_way = pytest.mark.parametrize(("container", "in_frame"), WAYS)


def fit(in_frame, **columns):
    if not in_frame:
        return fitline.fit(**columns)
    frame = pl.DataFrame if any(isinstance(c, pl.Series) for c in columns.values()) else pd.DataFrame
    return fitline.fit(data=frame(columns), **{name: name for name in columns})


NOON, DAY, HOUR = datetime.datetime(2024, 1, 31, 12), datetime.date(2024, 1, 31), datetime.timedelta(hours=1)
# x at a number of steps, and the slope if y rises by 1 at each.
NUMBERS = {
    "floats": (lambda k: k / 4, 4),
    "wide integers": (lambda k: 1_700_000_000_000_000_001 + 8 * k, 1 / 8),
    "decimals": (lambda k: Decimal("1700000000000000000.01") + Decimal("0.25") * k, 4),
    "booleans": (bool, 1),
    "dates": (lambda k: DAY + 48 * HOUR * k, 1 / 2),
    "times": (lambda k: NOON + 6 * HOUR * k, 4),
    "zoned times": (lambda k: NOON.replace(tzinfo=datetime.UTC) + 6 * HOUR * k, 4),
    "durations": (lambda k: datetime.timedelta(milliseconds=250 * k), 4),
}


@every_way
@pytest.mark.parametrize("kind", NUMBERS)
@pytest.mark.filterwarnings("ignore:Creating SparseArray")
def test_numbers(container, in_frame, kind):
    at, slope = NUMBERS[kind]
    x = CONTAINERS[container]([at(0), at(1), at(0), None, at(1)])
    found = fit(in_frame, x=x, y=[0, 1, 0, 9, 1])
    assert (found.slope, found.rows, found.skipped) == (slope, 4, 1)


# The cells of two groups and of two rows in none, and the groups' labels.
LABELS = {
    "text": (["a", "é", "a ", "e\u0301", "", None], ["a", "é"]),
    "integers": ([2**60, 2**60 + 1] * 2 + [None] * 2, [2**60, 2**60 + 1]),
    "floats": ([0.0, 1.5, -0.0, 1.5, np.nan, None], [0, 1.5]),
    "decimals": ([Decimal("0.5"), Decimal("1.5")] * 2 + [None] * 2, ["0.5", "1.5"]),
    "booleans": ([False, True] * 2 + [None] * 2, [False, True]),
    "dates": ([DAY, DAY + 24 * HOUR] * 2 + [None] * 2, ["2024-01-31", "2024-02-01"]),
    "times": ([NOON, NOON + 12 * HOUR] * 2 + [None] * 2, ["2024-01-31 12:00:00", "2024-02-01"]),
    "durations": ([HOUR, 2 * HOUR] * 2 + [None] * 2, ["1:00:00", "2:00:00"]),
}


@every_way
@pytest.mark.parametrize("kind", LABELS)
@pytest.mark.long
def test_labels(container, in_frame, kind):
    cells, labels = LABELS[kind]
    found = fit(in_frame, x=[0, 0, 1, 1, 5, 6], y=[0, 0, 2, 3, 99, 0], by=CONTAINERS[container](cells))
    assert [(group.group, group.slope) for group in found] == list(zip(labels, [2, 3], strict=True))
    assert found.skipped == 2


@pytest.mark.parametrize("in_frame", [False, True])
@pytest.mark.parametrize(
    ("x", "slope"),
    [
        (pd.Series(pd.PeriodIndex(["2024-01", "2024-02", None], freq="M")), 1 / 31),
        (pd.Series(pd.arrays.SparseArray([0, 2, np.nan], fill_value=0)), 1 / 2),
        (pd.Series([2**60, 2**60 + 2], dtype="Sparse[int]"), 1 / 2),
        (pd.Series(np.array([1, 3, "NaT"], "m8[ns]")), 5e8),
        (pl.Series(np.array([1, 3, "NaT"], "m8[ns]")), 5e8),
    ],
)
def test_types_of_one_library(in_frame, x, slope):
    assert fit(in_frame, x=x, y=[0, 1, 9][: len(x)]).slope == slope


@pytest.mark.parametrize("container", [np.array, pd.Series, pl.Series, pa.array])
def test_nanoseconds_part_groups(container):
    by = container(np.array([0, 1, 0, 1], "M8[ns]"))
    found = fitline.fit([0, 0, 1, 1], [0, 0, 2, 3], by=by)
    assert [group.group for group in found] == ["1970-01-01", "1970-01-01 00:00:00.000000001"]


def test_a_subclass_of_series_is_paired_by_label():
    x = Subclass([1, 2, 4], index=list("abc"), name="dose")
    found = fitline.fit(x, Subclass([9, 3, 5], index=list("cab"), name="effect"))
    assert (found.slope, found.intercept, found.x_name, found.y_name) == (2, 1, "dose", "effect")


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_of_one_column_keeps_its_digits(frame):
    cells = [2**60, 2**60 + 2, None]
    x = frame({"x": pd.array(cells) if frame is pd.DataFrame else cells})
    assert fitline.fit(x, [0, 1, 9]).slope == 0.5


@pytest.mark.parametrize("place", [0, 1500, 3000])
def test_na_is_judged_on_every_label_in_a_file(tmp_path, place):
    rows = [f"{k},{2 * k},{('EU', 'NA')[k % 2]}" for k in range(3000)]
    rows.insert(place, "1,2,Elsewhere")
    (tmp_path / "t.csv").write_text("\n".join(["x,y,g", *rows]))
    found = fitline.fit("x", "y", by="g", data=tmp_path / "t.csv")
    assert ([group.group for group in found], found.skipped) == (["Elsewhere", "EU"], 1500)
    assert sum("NA" in note and "missing;" in note for note in found.notes) == 1
