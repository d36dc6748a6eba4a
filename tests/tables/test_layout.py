"""Finding the table in a text file, and cutting it into cells."""

import pytest

import fitline

PAIRS = [(1, 2.5), (2, 4), (3, 7)]
ROWS = "1,2.5\n2,4\n3,7\n"

SEPARATED = {
    "comma and space": "x, y\n1, 2.5\n2, 4\n3, 7\n",
    "semicolon": "x;y\n1;2,5\n2;4\n3;7\n",
    "tab": "x\ty\n1\t2.5\n2\t4\n3\t7\n",
    "pipe": "x|y\n1|2.5\n2|4\n3|7\n",
    "space": "x y\n1 2.5\n2 4\n3 7\n",
    "space and decimal commas": "x y\n1,0 2,5\n2,0 4,0\n3,0 7,0\n",
    "aligned": "town        x     y\nNew York    1   2.5\nOslo        2     4\nRome        3     7\n",
    "markdown": "| x | y |\n|---|---|\n| 1 | 2.5 |\n| 2 | 4 |\n| 3 | 7 |\n",
    "psql": " x |  y\n---+----\n 1 | 2.5\n 2 |   4\n 3 |   7\n(3 rows)\n",
    "all quoted": '"x","y"\n"1","2.5"\n"2","4"\n"3","7"\n',
    "other separators in text": "n,x,y\na;b;c;d,1,2.5\ne;f;g;h,2,4\ni;j;k;l,3,7\n",
    "inch marks": 'n,x,y\n6" pipe,1,2.5\n8" pipe,2,4\nbend,3,7\n',
    "a cell of two lines": 'n,x,y\n"a\nb",1,2.5\nc,2,4\nd,3,7\n',
    "a very long cell": f'n,x,y\n"{"a, " * 60_000}",1,2.5\nc,2,4\nd,3,7\n',
    "trailing separators": "x,y,\n1,2.5,\n2,4,\n3,7,\n",
    "trailing separators in rows": "x,y\n1,2.5,\n2,4,\n3,7,\n",
    "empty margins": ",,\n,x,y\n,1,2.5\n,,\n,2,4\n,3,7\n",
    "pandas index": ",x,y\n0,1,2.5\n1,2,4\n2,3,7\n",
    "R write.csv": '"","x","y"\n"1",1,2.5\n"2",2,4\n"3",3,7\n',
    "R write.table": '"x" "y"\n"4" 1 2.5\n"9" 2 4\n"5" 3 7\n',
    "R print": "  x   y\n1 1 2.5\n2 2 4.0\n3 3 7.0\n",
    "NumPy savetxt": "# x y\n1.0e+00 2.5e+00\n2.0e+00 4.0e+00\n3.0e+00 7.0e+00\n",
    "MATLAB comments": "% run 4 of 5\n% x y\n1 2.5\n2 4\n3 7\n",
    "Excel's hint": "sep=;\nx;y\n1;2.5\n2;4\n3;7\n",
    "title with a comma": f"Results, run 3\nx,y\n{ROWS}",
    "settings above": f"Rate,100\nGain,2\n\nx,y\n{ROWS}",
    "many settings above": "".join(f"Setting {n} is on\n" for n in range(300)) + f"x,y\n{ROWS * 300}",
    "a time stamp above": f"Exported 2021-05-03 10:30:00\nx,y\n{ROWS}",
    "many comments above": "# a remark\n" * 1500 + f"x,y\n{ROWS}",
    "formats under the header": f"x,y\n14n,14n\n{ROWS}",
    "units": f"x,y\n1/s,1000 t\n{ROWS}",
    "comments among the rows": "x,y\n1,2.5\n# paused, 5 min\n2,4\n#9,9\n3,7\n",
    "the header again": "x,y\n1,2.5\nx,y\n2,4\n3,7\n",
    "footnotes": f"x,y\n{ROWS}\n1) provisional, see 2020\nSource: ONS, 2021\n",
}


@pytest.mark.parametrize("kind", SEPARATED)
@pytest.mark.parametrize("columns", [(), ("x", "y")], ids=["unnamed", "named"])
@pytest.mark.long
def test_an_untidy_table_reads_as_its_clean_twin(read, kind, columns):
    table = read(SEPARATED[kind], *columns)
    repeats = 300 if kind == "many settings above" else 1
    assert (table.names, table.pairs, table.skipped) == (("x", "y"), PAIRS * repeats, 0)


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("1,2\n3,5", [(1, 2), (3, 5)]),
        ("0,1\n1,3\n2,5\n", [(0, 1), (1, 3), (2, 5)]),
        ("1,5;2,5\n2,5;3,5\n", [(1.5, 2.5), (2.5, 3.5)]),
        ("1,5 2,5\n2,5 3,5\n", [(1.5, 2.5), (2.5, 3.5)]),
        ("2000,2010\n2001,2015\n", [(2000, 2010), (2001, 2015)]),
        ("1950,1960\n2104,3999\n1600,3299\n", [(1950, 1960), (2104, 3999), (1600, 3299)]),
        ("2\n1 2\n3 5\n", [(1, 2), (3, 5)]),
        ("NA,9\n1,2\n3,5\n", [(1, 2), (3, 5)]),
    ],
)
def test_a_table_with_no_header_keeps_its_first_row(read, text, pairs):
    assert read(text).pairs == pairs


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("# of rooms,% sold", ("# of rooms", "% sold")),
        ("% fat,weight", ("% fat", "weight")),
        ("2000,2010", ("2000", "2010")),
    ],
)
def test_names_need_not_look_like_names(read, header, names):
    table = read(f"{header}\n{ROWS}")
    assert (table.names, table.pairs) == (names, PAIRS)


def test_a_header_of_numbers_is_found_by_name(read):
    assert read("well,450,600\nA,1,2.5\nB,2,4\nC,3,7\n", "450", "600").pairs == PAIRS


def test_the_names_nearest_the_data_count(read):
    assert read(f"Columns:,x,y\nx,y\n{ROWS}", "x", "y").pairs == PAIRS


@pytest.mark.parametrize("header", ["Time (s)   Volt (V)", "Time (s) Volt (V)"])
def test_names_in_spaced_text_keep_their_units(read, header):
    assert read(f"{header}\n1 2\n2 5\n").names == ("Time (s)", "Volt (V)")


def test_an_empty_cell_in_aligned_text_is_missing(read):
    table = read("   x     y     z\n   1   2.5     1\n   2           4\n   3   4.5     6\n", "x", "y")
    assert (table.pairs, table.skipped) == ([(1, 2.5), (3, 4.5)], 1)


def test_what_is_ignored_is_reported(read):
    notes = read(f"Survey\nx,y\nnear,far\n{ROWS}Source: own work\n").notes
    assert 'above the table, from "Survey"' in notes
    assert 'under the header, from "near far"' in notes
    assert 'below the table, from "Source: own work"' in notes


@pytest.mark.parametrize(
    "text", ["x,y,z\n1,2.5,0\n2,4,0\n3,7,0\n4,1", "x  y    z\n1  2.5  0\n2  4.0  0\n3  7.0  0\n4  1"]
)
def test_a_row_cut_short_at_the_end_is_reported(read, text):
    table = read(text, "x", "y")
    assert table.pairs == PAIRS and "cut short" in table.notes


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (f"1o,2\n{ROWS}", ["line 1", "--skip 1"]),
        ("0,1\n1.5,2.5\n2.5,4.0\n", ["line 1", "--skip 1", "--skip 0"]),
        ("3,0.5\n1,2,1\n2,5,1\n3,7,1\n", ["line 1", "--skip 1"]),
        (f"x,y\n<1,<2\n{ROWS}", ["line 2", '"<1"']),
        (f"x,y\n{ROWS}4 m,5 kg\n", ["line 5", '"4 m"']),
        (f"x,y\n{ROWS}\na,b\n{ROWS}", ["line 6", "--lines 1-4", "--lines 6-"]),
        ("x,y\n1,2,5\n2,3,5\n3,4,7\n", ["line 1", "header has 2 fields"]),
        ("x,y\n1,900\n2,1,500\n3,4,700\n", ["line 1", "header has 2 fields"]),
        ("x,y\n1,2\n2,3,5\n3,4\n", ["line 3", "expected 2 fields, but found 3"]),
        ("x y z\n1 2 3\n2 5\n3 4 5\n", ["line 3", "expected 3 fields, but found 2"]),
        ('n,x,y\n"a,1,2\nb,2,5\nc,3,7\n', ["line 2", "quote"]),
        ('n,x,y\na,0,1\n",1,2\n",2,5\nc,3,7\n', ["line 3", "quote"]),
        ('n,x,y\n"a\nb",1,2\nc,2,5\nd,3,oops\n', ["line 5", '"oops"']),
    ],
)
def test_an_unclear_table_is_refused_with_its_line(refusal, text, parts):
    message = refusal(text)
    assert [part for part in parts if part not in message] == []


def test_skip_settles_the_start_and_keeps_line_numbers(read):
    table = read(f"7,7\n8,8\n{ROWS}", skip=2)
    assert (table.pairs, table.lines) == (PAIRS, [3, 4, 5])
    assert read("0,1\n1.5,2.5\n2.5,4.0\n", skip=0).pairs[0] == (0, 1)


def test_a_header_alone_under_a_comment_has_no_rows(save):
    with pytest.raises(fitline.DataError, match="no rows"):
        fitline.fit(save("# Sizes in feet, prices in thousands\nsize,price\n"))
