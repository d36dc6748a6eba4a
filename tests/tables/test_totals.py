import polars as pl
import pytest

ROWS = "a,1,20\nb,2,50\nc,6,80\n"
PAIRS = [(1, 20), (2, 50), (6, 80)]


@pytest.mark.parametrize(
    "rows",
    [
        f"{ROWS}Total,9,150\n",
        f"{ROWS}\nGRAND TOTAL:,9,151\nSource: own work\n",
        f"All,9,150\n{ROWS}",
        f"{ROWS}合计,9,150\n",
        f"{ROWS}Total,,150\n",
        f"{ROWS}Total,9,50\n",  # y is a rate
        f"{ROWS}Class average,3,50\n",
        f"{ROWS}Sum,9,150\nMin,1,20\nMean,3,50\nSD,2.6,30\n",
        "a,1,20\nb,2,50\nSubtotal,3,70\nc,6,80\nSubtotal,6,80\nTotal,9,150\n",
        "North total,3,70\na,1,20\nb,2,50\nSouth total,6,80\nc,6,80\n",
    ],
)
def test_totals_are_left_out_and_reported(read, rows):
    table = read(f"name,x,y\n{rows}")
    assert (table.pairs, table.skipped) == (PAIRS, 0)
    assert "Left out" in table.notes


def test_the_label_may_stand_in_the_column_of_x(read):
    table = read("x,y\n1,20\n2,50\n6,80\nTotal,150\n")
    assert table.pairs == PAIRS and 'Left out a totals row: "Total" in line 5.' in table.notes


def test_a_parquet_file_may_have_totals(read, tmp_path):
    pl.read_csv(f"name,x,y\n{ROWS}Total,9,150\n".encode()).write_parquet(tmp_path / "table")
    assert read(tmp_path / "table").pairs == PAIRS


@pytest.mark.parametrize(("x", "y"), [(4, 60), (9, 900), (90, 1500)])
def test_a_label_that_the_numbers_do_not_bear_out_is_data(read, x, y):
    table = read(f"name,x,y\n{ROWS}Total,{x},{y}\n")
    assert table.pairs == [*PAIRS, (x, y)] and "read as data" in table.notes


@pytest.mark.parametrize("name", ["Total", "Max", "Mean Girls"])
def test_a_name_like_a_label_counts_towards_the_real_total(read, name):
    assert read(f"name,x,y\n{ROWS}{name},3,50\nTotal,12,200\n").pairs == [*PAIRS, (3, 50)]


def test_a_category_called_average_is_data(read):
    pairs = [(1990 + i % 20, 100 + i * 7 % 50) for i in range(200)]
    rows = "".join(f"{'Good' if i % 3 else 'Average'},{x},{y}\n" for i, (x, y) in enumerate(pairs))
    table = read(f"quality,year,price\n{rows}")
    assert (table.pairs, table.notes) == (pairs, "")


def test_where_can_ask_for_the_totals(read):
    text = "sex,x,y\nmen,1,2\nwomen,2,3\nTotal,3,5\nmen,2,4\nwomen,5,5\nTotal,7,9\n"
    assert read(text, where=("sex=Total",)).pairs == [(3, 5), (7, 9)]


def test_a_last_row_that_is_a_sum_with_no_label_is_asked_about(read, refusal):
    text = "x,y\n1,2\n2,5\n3,7\n4,8\n10,22\n"
    assert "--lines 1-5 if it is a total, or give --lines 1- if it is data" in refusal(text)
    assert [len(read(text, lines=lines).pairs) for lines in ("1-5", "1-")] == [4, 5]


def test_a_grade_called_average_amid_the_rows_is_data(read):
    rows = "poor,1,10\nfair,2,21\n{},3,30.5\ngood,4,39\ngreat,5,52\n"
    assert len(read("rating,x,y\n" + rows.format("average")).pairs) == 5
    assert len(read("rating,x,y\n" + rows.format("Class average")).pairs) == 4


def test_a_label_may_stand_in_a_column_of_numbers_that_is_not_used(read, small_pieces):
    rows = "".join(f"{n},2020,1,{n % 2}\n" for n in range(2000))
    assert len(read(f"n,year,x,y\n{rows},Total,2000,1000\n{rows}", "x", "y").pairs) == 4000
