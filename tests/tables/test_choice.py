"""Choosing columns and rows."""

import pytest

import fitline

BIRDS = """\
Species,Year, Body Mass ,Seen,Index (2015=100)
Adelie,1969,3700,13/01/2020,98
Gentoo,1970,5000,14/01/2020,100
Adelie ,1971,3800,01/02/2020,NA
,1972,4100,02/02/2020,104
"""


@pytest.mark.parametrize(("x", "y"), [("Year", "Body Mass"), ("year ", "BODY  MASS"), (2, "3")])
def test_a_column_is_chosen_by_name_or_position(read, x, y):
    table = read(BIRDS, x, y)
    assert (table.names, table.pairs[0]) == (("Year", "Body Mass"), (1969, 3700))


def test_a_header_wins_over_a_position(read):
    assert read("time,2,1\n0,10,20\n1,11,21\n", "time", "1").pairs == [(0, 20), (1, 21)]


def test_an_exact_name_wins_over_a_similar_one(read):
    assert read("t,T,y\n0,10,1\n1,11,2\n", "T", "y").pairs == [(10, 1), (11, 2)]


def test_the_other_column_is_found(read):
    assert read("name,a,b\np,1,2\nq,3,5\n", y="a").names == ("b", "a")


def test_an_unknown_name_lists_the_columns_and_the_nearest(refusal):
    message = refusal(BIRDS, "Yaer", "Body Mass")
    assert 'Did you mean "Year"?' in message and '"Species", "Year", "Body Mass", "Seen"' in message


def test_several_candidates_are_listed(refusal):
    assert '4 columns that could be used: "Year", "Body Mass", "Seen"' in refusal(BIRDS)


def test_a_repeated_name_needs_a_position(refusal):
    assert "Give a position: 2 or 3" in refusal("x,y,y\n1,2,3\n2,4,5\n", "x", "y")


def test_labels_ignore_padding(read):
    assert read(BIRDS, "Year", "Body Mass", group="species").groups == ["Adelie", "Gentoo", "Adelie", None]


@pytest.mark.parametrize(
    ("where", "years"),
    [
        (["Year>=1970"], [1970, 1971, 1972]),
        (["year > 1969", "Year<1972"], [1970, 1971]),
        (["Year==1970.0"], [1970]),
        (["Body Mass>900"], [1969, 1970, 1971, 1972]),
        (["species=Adelie"], [1969, 1971]),
        (["species != 'Adelie'"], [1970, 1972]),
        (["species="], [1972]),
        (["Seen>=2020-02-01"], [1971, 1972]),
        (["Index (2015=100)!=100"], [1969, 1972]),
    ],
)
def test_where_compares_numbers_dates_and_text(read, where, years):
    table = read(BIRDS, "Year", "Body Mass", where=where)
    assert [x for x, _ in table.pairs] == years
    assert f"Kept {len(years)} of 4 rows" in table.notes


@pytest.mark.parametrize(
    ("where", "reason"),
    [
        ("Year", "is not a comparison"),
        ("Year=>1970", "is not a comparison"),
        ("Year>1969 and Year<1972", "its own --where"),
        ("Year>1969+1", "holds numbers"),
        ("Age>3", 'no column "Age"'),
        ("Seen>soon", "is not a date"),
    ],
)
@pytest.mark.long
def test_a_bad_where_is_refused(refusal, where, reason):
    assert reason in refusal(BIRDS, "Year", "Body Mass", where=[where])


def test_only_the_rows_kept_must_be_sound(read, refusal):
    text = "x,y\n1,2\n2,oops\n3,7\n4,9\n"
    assert read(text, where=["x>2"]).pairs == [(3, 7), (4, 9)]
    assert '"oops"' in refusal(text, where=["y>2"])


def test_where_compares_numbers_in_a_column_that_starts_empty(read):
    text = "run,x,y\n" + ",0,0\n" * 1500 + "2.0,1,2\n2,3,5\n"
    assert read(text, "x", "y", where=["run=2"]).pairs == [(1, 2), (3, 5)]


def test_a_where_that_keeps_nothing_lists_the_values(save):
    with pytest.raises(fitline.DataError, match='Its values include "Adelie", "Gentoo"'):
        fitline.fit("Year", "Body Mass", data=save(BIRDS), where="species=adelie")
