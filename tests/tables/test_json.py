"""JSON and JSON Lines."""

import gzip
import json

import pandas as pd
import pytest

import fitline
from fitline.data.tables.container import records

FRAME = pd.DataFrame({"step": [0, 10, 20], "loss": [4, 3.5, 1.125]})
PAIRS = [(0, 4), (10, 3.5), (20, 1.125)]
RECORDS = FRAME.to_dict("records")


def lines(*items):
    return "".join(json.dumps(item) + "\n" for item in items)


@pytest.fixture(autouse=True)
def short_pieces(monkeypatch):
    monkeypatch.setattr(records, "_PIECE_CHARACTERS", 40)


SHAPES = {
    **{orient: FRAME.to_json(orient=orient) for orient in ("columns", "records", "index", "split", "table")},
    "lists": json.dumps(FRAME.to_dict("list"), indent=2),
    "lines": lines(*RECORDS),
    "one after another": "".join(json.dumps(record, indent=2) for record in RECORDS),
    "rows": json.dumps([["step", "loss"], *PAIRS]),
    "wrapped": json.dumps({"status": "ok", "result": {"rows": RECORDS}}),
    "wrapped lists": json.dumps({"units": {"step": "s"}, "hourly": FRAME.to_dict("list")}),
    "paged": json.dumps([{"page": 1}, RECORDS]),
    "text under JSON": '{"device": "a", "rate": 5}\n' + FRAME.to_csv(index=False),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("names", [(), ("step", "loss")])
def test_shapes(read, shape, names):
    table = read(SHAPES[shape], *names)
    assert (table.names, table.pairs) == (("step", "loss"), PAIRS)


def test_rows_without_names(read):
    assert read(json.dumps(PAIRS)).pairs == PAIRS


@pytest.mark.parametrize("shape", ["records", "lines"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_packed_and_encoded(read, shape, encoding):
    assert read(gzip.compress(SHAPES[shape].encode(encoding))).pairs == PAIRS


@pytest.mark.long
def test_a_key_may_be_lacking_or_come_late(read):
    early = [{"step": step} for step in range(1500)]
    late = [{"step": 1, "val": {"on": "2020-01-02"}}, {"val": None}, {"val": {"on": "2020-01-05"}, "step": 2}]
    table = read(lines(*early) + "\n" + lines(*late), "val.on", "step")
    assert table.pairs == [("2020-01-02", 1), ("2020-01-05", 2)]
    assert (table.skipped, table.lines) == (1501, [1502, 1504])


@pytest.mark.parametrize("big", [2**60, 2**63, 10**25])
def test_integers_keep_their_digits(read, big):
    pairs = [(1, 1), (2, 2), (3, 3), (big + 1, 4), (big + 2, 5)]
    assert read(lines(*({"x": x, "y": y} for x, y in pairs))).pairs == pairs


def test_numbers_may_be_text_or_missing(read):
    table = read(lines(*({"x": x, "y": y} for x, y in enumerate([1.125, "2.5", "n/a", None, float("nan")]))))
    assert (table.pairs, table.skipped) == ([(0, 1.125), (1, 2.5)], 3)


def test_one_of_several_tables_is_chosen_by_its_keys_or_by_name(read, refusal):
    other = [{"step": 1, "score": 2}, {"step": 2, "score": 5}]
    content = json.dumps({"train": RECORDS, "test": other})
    assert read(content, "step", "loss").pairs == PAIRS
    assert 'under "train", "test". Choose one of these with --sheet' in refusal(content)
    assert read(content, sheet="test").pairs == [(1, 2), (2, 5)]


def test_a_log_that_is_cut_short(read, refusal):
    content = SHAPES["lines"] + '{"step": 30, "loss": 1'
    message = refusal(content)
    assert "line 4" in message and "--lines 1-3" in message
    assert read(content, lines="1-3").pairs == PAIRS


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (SHAPES["records"][:-4], "is not valid JSON"),
        ('{"x": 1, "y": 2}', "holds no table"),
        (f"```json\n{SHAPES['records']}\n```\n", "under a comment or a code fence"),
        (f"// run 7\n{SHAPES['lists']}", "under a comment or a code fence"),
        ("[]", "holds no table"),
        ('{"x": [1, 2, 3], "y": [1, 2]}', '"x" has 3 values and "y" 2'),
        ("[[1, 2], [2, 4], [3]]", "record 3 has 1 values, not 2"),
        ('[{"x": 1, "y": 2}, {"x": 2, "y": [3, 4]}]', 'record 2: "[3, 4]" in column "y"'),
        ('{"x": 1, "y": 2}\n{"x": 2, "y": 3} {"x": 3, "y": 5}\n', "line 2"),
        (b'[{"x": "\xe9"}]', "--encoding"),
        ('{"a":' * 5000, "is not valid JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_unusable_json_is_refused_with_the_reason(refusal, content, reason):
    assert reason in refusal(content)


def test_only_a_document_has_a_limit(read, refusal, monkeypatch):
    monkeypatch.setattr(records, "MOST_CHARACTERS", 50)
    for shape in ("records", "lists"):
        assert "longer than the limit" in refusal(SHAPES[shape])
    assert read(SHAPES["lines"]).pairs == PAIRS


def stamps(start, step):
    """Three times, and those as milliseconds since 1970."""
    times = pd.date_range(start, periods=3, freq=step)
    return times, [time.value // 10**6 for time in times]


@pytest.mark.filterwarnings("ignore:.*epoch")
@pytest.mark.parametrize("orient", ["columns", "records", "index", "split"])
@pytest.mark.parametrize(
    ("name", "start", "step"), [("a", "2020", "D"), ("a", "1950", "YS"), ("created_at", "2020", "7s")]
)
def test_pandas_dates_are_dates(read, orient, name, start, step):
    frame = pd.DataFrame({name: stamps(start, step)[0], "y": [1, 2, 4]})
    found = read(frame.to_json(orient=orient, date_format="epoch"), name, "y")
    assert found.pairs == read(frame.to_csv(), name, "y").pairs
    assert "milliseconds since 1970" in found.notes


@pytest.mark.filterwarnings("ignore:.*epoch")
def test_a_pandas_index_of_dates_is_dates(read):
    frame = pd.DataFrame({"y": [1, 2, 4], "z": 0}, index=stamps("2020", "h")[0])
    found = read(frame.to_json(date_format="epoch"), "index", "y")
    assert found.pairs == [("2020-01-01", 1), ("2020-01-01T01:00", 2), ("2020-01-01T02:00", 4)]


@pytest.mark.parametrize(
    ("name", "start", "step"), [("a", "2020", "h"), ("time", "2020", "15ms"), ("a", "1970-01-02", "D")]
)
def test_what_may_be_milliseconds_is_asked_about_if_used(read, refusal, name, start, step):
    values = stamps(start, step)[1]
    content = lines(*({name: value, "x": str(n), "y": n * n} for n, value in enumerate(values)))
    assert "could be a time in milliseconds" in refusal(content, name, "y")
    assert [x for x, _ in read(content, name, "y", date_format="none").pairs] == values
    assert read(content, "x", "y").pairs == [(0, 0), (1, 1), (2, 4)]


@pytest.mark.parametrize(
    "values", [[1_577_000_000_000, 1_612_000_000_000], [1_577_836_800_123, 1_577_836_800_456], [0, 1000]]
)
def test_large_amounts_are_numbers(read, values):
    found = read(json.dumps({"gdp": values, "y": [1, 2]}))
    assert (found.pairs, found.notes) == (list(zip(values, [1, 2], strict=True)), "")


def test_pandas_durations_as_iso_text(save):
    frame = pd.DataFrame({"t": pd.to_timedelta([-1.5, 30, 200_000], "s"), "y": [-3, 60, 400_000]})
    path = save(frame.to_json(date_format="iso"))
    assert fitline.fit("t", "y", data=path).slope == pytest.approx(2, rel=1e-12)
