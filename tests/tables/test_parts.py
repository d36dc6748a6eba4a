"""How a cell is read is decided once, whatever the order of the rows and their split into parts."""

import random
import re
from itertools import cycle, pairwise

import dask
import dask.dataframe as dd
import pandas as pd
import polars as pl
import pytest
from support import close

import fitline
from fitline.data import cluster
from fitline.data.files import summarise_tables
from fitline.data.request import Columns, Reading
from fitline.stats.variables import Variables

ROWS = 1100  # more than the first rows, from which a guess is made
EVERY = range(1, ROWS + 1)
DAYS = [(1 + n % 12, 1 + n // 12 % 12) for n in EVERY]
DAY_OF_YEAR = {pair: pd.Timestamp(2021, *pair).day_of_year for pair in DAYS}

# The usual rows, the one that decides how they are read, and the slope or a word of the refusal.
ODDITIES = {
    "a grouped million": ([(1 + n % 9, f"{1 + n % 9}.000") for n in EVERY], (1000, "1.000.000"), 1000),
    "a decimal comma": ([(n % 8, f"1,{n % 8 * 125:03}") for n in EVERY], (4, "1,5"), 0.125),
    "a decimal point": ([(n % 8, f"1,{n % 8 * 125:03}") for n in EVERY], (4, "1500.0"), 125),
    "a whole number among points": ([(n, f"{1 + n / 1000:.3f}") for n in EVERY], (0, 900), "--decimal"),
    "a point among whole numbers": ([(n, 100 + n % 900) for n in EVERY], (0, "1.000"), "--decimal"),
    "both marks": ([(n, f"{n},5") for n in EVERY], (0, "0.5"), "is not a number with a decimal"),
    "two currencies": ([(n, f"${n}") for n in EVERY], (0, "5 €"), "mixes $ and €"),
    "a code": ([(n, n % 50) for n in EVERY], (0, -9999), "--missing -9999"),
    "a code among wide values": ([(n % 2, -9999 + n % 2 * 10_000) for n in EVERY], (-1, -19_999), 10_000),
    "a month first": ([(f"{m}/{d}/2021", DAY_OF_YEAR[m, d]) for m, d in DAYS], ("1/13/2021", 13), 1),
    "a day first": ([(f"{d}/{m}/2021", DAY_OF_YEAR[m, d]) for m, d in DAYS], ("13/1/2021", 13), 1),
    "a century": ([("31 Dec 68", 0)] * ROWS, ("1 Jan 69", 1), 1),
    "a nanosecond": ([("2020-01-01 00:00:00", 0)] * ROWS, ("2020-01-01 00:00:00.000000001", 1), 86400e9),
    "dates after blanks": ([("", 0)] * ROWS + [("2020-01-01", 0)], ("2020-01-03", 1), 0.5),
    "a number that is no date": ([(202001 + n % 2 * 100, n % 2) for n in EVERY], (202051, 0.5), 0.01),
    "a total": ([(n, 2 * n) for n in EVERY], ("Total", ROWS * (ROWS + 1)), 2),
}


def placings(rows, odd, seed):
    """The rows in parts: with the odd one last, first, and anywhere; whole, and cut at random."""
    chance = random.Random(seed)
    yield [[*rows, odd]]
    yield [[odd], rows]
    mixed = chance.sample([*rows, odd], len(rows) + 1)
    cuts = [0, *sorted(chance.sample(range(1, len(mixed)), 3)), len(mixed)]
    yield [mixed[start:stop] for start, stop in pairwise(cuts)]


def saved(save, parts, header="x\ty"):
    texts = ("".join("\t".join(map(str, row)) + "\n" for row in rows) for rows in parts)
    return [save(f"{header}\n{text}", f"part{n}.tsv") for n, text in enumerate(texts)]


def check(expected, **options):
    if isinstance(expected, str):
        with pytest.raises(fitline.DataError, match=re.escape(expected)):
            fitline.fit("x", "y", **options)
    else:
        assert fitline.fit("x", "y", **options).slope == close(expected, 9)


@pytest.mark.slow
@pytest.mark.parametrize("oddity", ODDITIES)
@pytest.mark.usefixtures("small_pieces")
def test_an_oddity_gives_one_result_wherever_it_stands(save, oddity):
    rows, odd, expected = ODDITIES[oddity]
    for parts in placings(rows, odd, seed=oddity):
        check(expected, data=saved(save, parts))


@pytest.mark.parametrize("oddity", ["a grouped million", "a month first", "a century", "two currencies"])
@pytest.mark.long
def test_so_it_does_among_partitions(oddity):
    rows, odd, expected = ODDITIES[oddity]
    for parts in placings(rows[:200], odd, seed=oddity):
        frames = [pd.DataFrame(part, columns=["x", "y"]).astype(str) for part in parts]
        check(expected, data=dd.from_delayed([dask.delayed(frame) for frame in frames]))


@pytest.mark.usefixtures("small_pieces")
@pytest.mark.long
def test_a_column_that_is_not_used_shows_the_mark_wherever_it_does(save):
    rows = [(n % 8, f"{1 + n % 8}.000", n) for n in EVERY]
    for parts in placings(rows, (0, "1.000", "0,5"), seed=1):
        check(1000, data=saved(save, parts, "x\ty\tother"))


@pytest.mark.parametrize(("other", "labels"), [("US", {"EU", "NA", "US"}), ("Asia", {"EU", "Asia"})])
def test_na_is_a_group_only_among_codes(save, other, labels):
    rows = [(n, n, label) for n in range(3) for label in ("EU", "NA")]
    paths = saved(save, [rows, [(1, 1, other), (2, 2, other)]], "x\ty\tg")
    for data in (paths, paths[::-1]):
        assert {group.group for group in fitline.fit("x", "y", data=data, by="g")} == labels


def test_times_pass_midnight_between_files(save):
    rows = [(f"{hour % 24:02}:00", hour) for hour in range(20, 60, 3)]
    for cut in range(1, len(rows)):
        check(24, data=saved(save, [rows[:cut], rows[cut:]]), date_format="%H:%M")


def test_a_total_may_cover_its_own_file_or_all(save):
    first, second = [("a", 1, 20), ("b", 2, 40)], [("c", 4, 80), ("d", 8, 160)]
    for parts in (
        [[*first, ("Total", 3, 61)], [*second, ("Total", 12, 241)]],
        [first, [*second, ("Total", 12, 241)]],
        [first, [*second, ("Total", 15, 301)]],
    ):
        found = fitline.fit("x", "y", data=saved(save, parts, "name\tx\ty"))
        assert (found.rows, found.slope) == (4, 20)


@pytest.mark.parametrize(("write", "rows"), [("write_csv", 30_000), ("write_parquet", 260_000)])
def test_a_subtotal_far_from_both_ends_is_found(tmp_path, write, rows):
    section = pl.DataFrame({"name": "a", "x": pl.int_range(rows, eager=True) % 100}).with_columns(
        y=2 * pl.col("x")
    )
    subtotal = section.sum().with_columns(name=pl.lit("Subtotal"), y=pl.col("y") + 1000)
    getattr(pl.concat([section, subtotal, section[:30_000]]), write)(tmp_path / "table")
    found = fitline.fit("x", "y", data=tmp_path / "table")
    assert (found.rows, found.slope) == (rows + 30_000, 2)


def test_a_stored_number_is_not_respelled_by_another_file(save):
    paths = [save('[{"x": 1, "y": 1.125}, {"x": 2, "y": "n/a"}]', "a.json"), save("x;y\n2;1,5\n3;2,5\n")]
    for data in (paths, paths[::-1]):
        check("is not a number with a decimal", data=data)


def test_a_file_with_no_rows_needs_no_choice_of_columns(save):
    paths = [save("name,x,y\n", "empty.csv"), save("name,x,y\na,1,2\nb,2,5\n")]
    assert fitline.fit(data=paths).slope == 3


def test_only_the_parts_that_guessed_wrong_are_read_again(save):
    paths = saved(save, [[(1, "1.000.000")], [(2, "2.000")], [(3, "3,5")]])
    ended = []
    sources, _ = summarise_tables(
        paths, Columns(), Reading(), Variables(), lambda doing, share: share == 1 and ended.append(doing)
    )
    assert [sum(path.name in doing for doing in ended) for path in paths] == [1, 2, 1]
    for _ in range(2):
        assert [block.y[0] for source in sources for block in source.blocks()] == [1e6, 2000, 3.5]


def test_a_second_reading_may_correct_the_decision(save):
    """Only when the blank first rows turn out to be above dates does the month show that it comes first."""
    rows = [("", 0)] * ROWS + [("1/2/2021", 2), ("1/13/2021", 13)]
    check(1, data=saved(save, [rows]))


def test_a_unit_then_the_other_columns_then_the_mark_are_found_in_turn(save):
    rows = [(0, "", 0)] * ROWS + [(1, "1,000 kg", 0), (2, "3,000 kg", "0,5")]
    check(2, data=saved(save, [rows], "x\ty\tother"))


def test_dates_then_their_order_then_their_times_are_found_in_turn(save):
    """The day that repeats is a day only with the month first."""
    rows = [("", "00:00", 0)] * ROWS + [("1/13/2021", "00:00", 0), ("1/13/2021", "12:00", 1)]
    check(2, data=saved(save, [rows], "x\ttime\ty"))


def test_data_that_change_at_each_reading_are_refused():
    spellings = cycle(["1,5", "1.5"])

    def respelled(frame):
        return frame.with_columns(y=pl.lit(next(spellings)))

    frame = pl.LazyFrame({"x": [1, 2], "y": ["", ""]}).map_batches(respelled)
    check("The data change while they are being read", data=frame)


def test_a_later_map_reads_partitions_as_the_summary_did():
    frame = dd.from_pandas(
        pd.DataFrame({"x": [1, 2, 3], "y": ["1.000", "2.000", "1.000.000"]}), npartitions=3
    )
    parts, summary = cluster.of_frame(frame, Columns("x", "y"), Reading()).summarised(Variables())
    assert summary.rows == 3
    firsts = parts.map([lambda source: [block.y[0] for block in source.blocks()]] * 3)
    assert firsts == [[1000], [2000], [1e6]]


def test_a_fault_that_is_due_to_a_wrong_guess_is_forgotten(save):
    paths = saved(save, [[(1, "-1,000"), (2, "2,000")], [(4, "4,0")]])
    found = fitline.fit("x", "y", data=paths, missing=-1, log="y")
    assert (found.rows, found.skipped) == (2, 1)


def test_an_empty_partition_needs_no_choice_of_columns():
    frame = pd.DataFrame({"name": list("abcd"), "x": list("1234"), "y": list("2479")})
    parts = dd.from_pandas(frame, npartitions=2)
    assert fitline.fit(data=parts[parts.name > "b"]).slope == 2
