"""Labels as codes: by hashing, and for a whole frame at once."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fitline
from fitline.data import arrays
from fitline.data.distinct import distinct_cells, distinct_integers
from fitline.data.tables.container import frames


def by_a_dictionary(values):
    firsts = {}
    for row, value in enumerate(values):
        firsts.setdefault(value, row)
    numbers = {value: number for number, value in enumerate(firsts)}
    return [[numbers[value] for value in values], list(firsts.values())]


@pytest.mark.parametrize("dtype", ["i8", "u8", "i1", "u4", ">i8", ">u8"])
def test_integers_are_numbered_as_they_appear(kernel, dtype):
    random, limits = np.random.default_rng(0), np.iinfo(dtype)
    pool = random.integers(limits.min, limits.max, 3000, np.dtype(dtype).newbyteorder("="))
    pool[:3] = 0, limits.min, limits.max
    keys = np.append(random.choice(pool, 9000), pool[:3]).astype(dtype)
    given = keys.tolist()
    for step in 1, 2, len(keys):
        assert [each.tolist() for each in distinct_integers(keys[::step])] == by_a_dictionary(given[::step])
    assert [len(each) for each in distinct_integers(keys[:0])] == [0, 0]
    assert keys.tolist() == given


def test_texts_that_share_a_hash_stay_apart(monkeypatch):
    texts = ["b", "a", None, "b", "cc", None, "a"]
    assert [each.tolist() for each in distinct_cells(pl.Series(texts))] == by_a_dictionary(texts)
    monkeypatch.setattr(pl.Series, "hash", lambda cells: cells.str.len_bytes().fill_null(1))
    assert [each.tolist() for each in distinct_cells(pl.Series(texts))] == by_a_dictionary(texts)


LABELS = {
    "dense": pl.Series([3, 0, 7]),
    "negative": pl.Series([-3, 5, 0], dtype=pl.Int8),
    "sparse": pl.Series([10**15, -4, 12]),
    "gappy": pl.Series([10**15, None, 0]),
    "floats": pl.Series([2.5, float("nan"), 1.0]),
    "booleans": pl.Series([True, None, False]),
    "text": pl.Series(["a long name of a site", " b", "b", None, "", "NA"]),
    "tidy": pl.Series(["a b", "c"]),
    "padded": pl.Series(["a", "a ", "c"]),
    "blank": pl.Series(["a", "", "c"]),
    "unseen": pl.Series(["a", "a\x1a", "c"]),
    "accents": pl.Series(["\xe9", "e\u0301", "c"]),
    "categorical": pl.Series(["z", "y ", "y", None], dtype=pl.Categorical),
    "full": pl.Series(["z", "y"], dtype=pl.Enum(["z", "unused", "y"])),
    "enum": pl.Series(["z", None, "y"], dtype=pl.Enum(["z", "unused", "y"])),
    "dates": pl.Series([datetime.date(2020, 1, 2), None, datetime.date(1999, 1, 1)]),
}


def frame_with(labels):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(2, 90))
    return pl.DataFrame({"x": x, "y": y, "g": labels.gather(random.integers(0, len(labels), 90))})


@pytest.mark.parametrize("kind", LABELS)
def test_a_frame_at_once_has_the_groups_of_one_that_is_streamed(monkeypatch, kind):
    monkeypatch.setattr(frames, "_STREAMED_ROWS", 40)
    frame = frame_with(LABELS[kind])
    streamed = fitline.fit("x", "y", by="g", data=frame.lazy())
    holders = [frame, pl.concat([frame[:50], frame[50:]], rechunk=False)]
    if kind in ("dense", "sparse", "text", "categorical", "full", "enum"):
        holders.append(frame.to_pandas())
    for holder in holders:
        found = fitline.fit("x", "y", by="g", data=holder)
        assert [line.group for line in found] == [line.group for line in streamed]
        assert found.skipped == streamed.skipped
        for key in "slope", "slope_se":
            assert list(found.to_frame()[key]) == pytest.approx(list(streamed.to_frame()[key]), rel=1e-12)


def test_a_frame_is_coded_once_though_the_errors_read_it_again(monkeypatch):
    calls = []
    monkeypatch.setattr(
        arrays, "distinct_cells", lambda cells: calls.append(len(cells)) or distinct_cells(cells)
    )
    frame = pl.concat([frame_with(LABELS["text"])] * 20)
    fitline.fit("x", "y", by="g", data=frame, errors="hc3").to_frame()
    assert calls.count(frame.height) == 1


def test_pandas_categories_may_be_missing_or_spelled_alike():
    frame = pd.DataFrame({"x": range(9), "y": [1, 3, 2, 5, 4, 7, 9, 8, 6]})
    for labels in ["1", "b", None], [1, "b", None]:
        frame["g"] = pd.Categorical(labels * 3, [*dict.fromkeys([*labels[:2], "1"])])
        found = fitline.fit("x", "y", by="g", data=frame)
        assert ([line.group for line in found], found.skipped) == (["1", "b"], 3)


def test_a_frame_that_is_changed_after_the_fit_is_noticed():
    y = np.array([2.0, 4.1, 5.9, 8.3, 9.6])
    found = fitline.fit("x", "y", data=pd.DataFrame({"x": np.arange(5.0), "y": y}, copy=False))
    y[0] = 50
    with pytest.raises(fitline.DataError, match="changed since"):
        found.residuals()
