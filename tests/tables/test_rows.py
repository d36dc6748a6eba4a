import numpy as np
import pytest

from fitline.data.request import Reading
from fitline.data.tables import read_rows
from fitline.exceptions import DataError


def test_every_cell_is_kept_as_written_beside_the_values(save):
    path = save("Flats\nid;size;town;id\n007;1,5;Oslo;a\n008;NA;Rome;b\n")
    rows = read_rows(path, None, Reading(), likely="Size", unit=None, labels=["town"])
    assert rows.cells.columns == ["id", "size", "town", "id (4)"]
    assert rows.cells.rows() == [("007", "1,5", "Oslo", "a"), ("008", "NA", "Rome", "b")]
    np.testing.assert_array_equal(rows.values, [1.5, np.nan])
    assert (rows.name, rows.labels, rows.lines.tolist()) == ("size", [("town", ["Oslo", "Rome"])], [3, 4])


@pytest.mark.parametrize(
    ("text", "values"),
    [("1.5\n2\n", [1.5, 2]), ("area\n1.5\n", [1.5]), ("5\n", [5]), (f"{2**60 + 1}\n3\n", [2**60 + 1, 3])],
)
def test_a_single_column(save, text, values):
    assert read_rows(save(text), None, Reading(), likely="size", unit=None).values.tolist() == values


def test_a_long_file_keeps_all_its_columns(save, small_pieces):
    path = save("size,note\n" + "".join(f"{i}.50,n{i}\n" for i in range(2000)))
    rows = read_rows(path, "size", Reading(), likely="size", unit=None)
    assert rows.cells.rows() == [(f"{i}.50", f"n{i}") for i in range(2000)]


def test_dates_are_preferred_where_they_are_needed(save):
    rows = read_rows(save("n,when\n1,2030-01-02\n"), None, Reading(), likely="day", unit="day")
    assert rows.values[0] == np.datetime64("2030-01-02")


def test_several_candidates_need_a_choice(save):
    with pytest.raises(DataError, match="Choose with -x"):
        read_rows(save("a,b\n1,2\n3,4\n"), None, Reading(), likely="size", unit=None)
