import pytest


def column(*cells, separator="\t"):
    return f"x{separator}y\n" + "".join(f"{row}{separator}{cell}\n" for row, cell in enumerate(cells))


def values(table):
    return [y for _, y in table.pairs]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "2", ",25"], [1.5, 2, 0.25]),
        (["1,234.5", "2,000", "1,000,000"], [1234.5, 2000, 1e6]),
        (["1.234,5", "2.000", "1.000.000"], [1234.5, 2000, 1e6]),
        (["1 234,5", "2\xa0000", "3\u202f000"], [1234.5, 2000, 3000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["$5", "-$1,200.50", "$-3"], [5, -1200.5, -3]),
        (["US$ 4", "US$ 5.50"], [4, 5.5]),
        (["5,50 €", "1.200 €"], [5.5, 1200]),
        (["5%", "12.5 %"], [5, 12.5]),
        (["1e3", "+158.6E-03", "2.5D+02"], [1000, 0.1586, 250]),
        (["  5 ", "\xa06", "007"], [5, 6, 7]),
        (["１２．５", "－３"], [12.5, -3]),
        (["−5", "–6.5"], [-5, -6.5]),
        (["(1,200.50)", " $(3.00)", "($4)"], [-1200.5, -3, -4]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1700000000000000001", "1700000000000000002"], [1700000000000000001, 1700000000000000002]),
        (["1", "NA", str(10**25 + 1)], [1, 10**25 + 1]),
    ],
)
def test_spellings(read, cells, numbers):
    assert values(read(column(*cells))) == numbers


@pytest.mark.parametrize(
    ("text", "with_point", "with_comma"),
    [
        (column("1,234", "2,500"), [1234, 2500], [1.234, 2.5]),
        (column("1.234", "2.500", separator=";"), [1.234, 2.5], [1234, 2500]),
        (column("1.250", "900"), [1.25, 900], [1250, 900]),
        (column("1.250 €", "2.500 €"), [1.25, 2.5], [1250, 2500]),
    ],
)
def test_an_ambiguous_column_needs_decimal(read, refusal, text, with_point, with_comma):
    message = refusal(text)
    assert "line 2" in message and "--decimal" in message
    assert values(read(text, decimal=".")) == with_point
    assert values(read(text, decimal=",")) == with_comma


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ('x,y\n1,"1,234"\n2,"2,500"\n', [1234, 2500]),
        ("x;y\n1,5;1,234\n2,5;2,500\n", [1.234, 2.5]),
        ("x;y\n1,5;1.234\n2,5;2.500\n", [1234, 2500]),
    ],
)
def test_the_rest_of_the_table_settles_it_with_a_note(read, text, numbers):
    table = read(text)
    assert values(table) == numbers and "reads it the other way" in table.notes


@pytest.mark.parametrize(
    ("early", "late", "first"),
    [
        ("1.250", "1.234,5", 1250),
        ("1.250", "1.234.567", 1250),
        ("1,250", "0,5", 1.25),
        ("1,250", "0.5", 1250),
    ],
)
@pytest.mark.parametrize("separator", "\t;")
@pytest.mark.long
def test_a_late_cell_decides_for_the_whole_column(read, small_pieces, early, late, first, separator):
    table = read(column(*[early] * 1500, late, *[early] * 500, separator=separator))
    assert values(table).count(first) == 2000


def test_rows_that_are_not_kept_still_decide(read):
    assert values(read(column("0,5", "1,250", "2,500"), where=("x>0",))) == [1.25, 2.5]


@pytest.mark.parametrize("cell", ["12o0", "1,5", "1.2.3", "inf", "1e999", "0x10", "<5", "5 kg", "#DIV/0!"])
def test_any_other_cell_is_an_error_with_its_place(refusal, cell):
    message = refusal(column("1.5", "2.5", cell, "3.5"))
    assert f'line 4: "{cell}" in column "y" is not a' in message
    assert ("--missing" in message) == (cell != "1,5")  # that would leave out 1.5 too


def test_currencies_do_not_mix(refusal):
    assert "mixes $ and €" in refusal(column("$5", "6 €"))


@pytest.mark.parametrize(
    "mark", ["", " ", "NA", "n/a", "#N/A", "NaN", "null", ".", "...", "-", "***", ":", "?"]
)
def test_customary_marks_are_missing(read, mark):
    table = read(column(1, mark, 3))
    assert (table.pairs, table.skipped) == ([(0, 1), (2, 3)], 1)


def test_missing_adds_marks_and_numbers(read):
    table = read(column("1,5", "n.m.", "-1,00", 3), missing=("n.m.", "-1"))
    assert (values(table), table.skipped) == ([1.5, 3], 2)


@pytest.mark.parametrize(
    "code",
    [
        "-99",
        "-99.99",
        "-999.25",
        "-9999",
        "9999",
        "-32768",
        "32767",
        "65535",
        "-2147483648",
        "4294967295",
        "9.9e+37",
    ],
)
def test_a_far_code_stops_the_run_until_missing_says_what_it_is(read, refusal, code):
    text = column(5, code, 6, 9)
    assert f"line 3: {code} in" in refusal(text)
    assert values(read(text, missing=(code,))) == [5, 6, 9]
    assert values(read(text, missing=("none",))) == [5, float(code), 6, 9]


@pytest.mark.parametrize(
    "cells",
    [(5, -9999, 5), (0, -99, 500, -99), (5, -9999, 7, -8888), (0, -999, 80_000), (5, -9998, -9999, 7)],
)
def test_codes_that_could_hide(refusal, cells):
    assert "looks like a code" in refusal(column(*cells))


@pytest.mark.parametrize(
    "cells", [(199, 299, 999), (9.99, 19.99, 99.99), (-99, -49, 1), (-9.99, 20, 48), (1e10, 1e15, 1e20)]
)
def test_ordinary_values_are_no_codes(read, cells):
    assert values(read(column(*cells))) == list(cells)


def test_a_last_zero_beside_a_whole_number_casts_doubt(read, refusal):
    assert "--decimal" in refusal(column(50, "1.050", "2.050"))
    assert values(read(column(1, "1.125", "1.375", 2))) == [1, 1.125, 1.375, 2]


def test_footnote_marks_are_counted(read):
    table = read(column("8.5*", 9, "9.5 †", "10*"))
    assert values(table) == [8.5, 9, 9.5, 10] and "footnote mark * or † on 3 numbers" in table.notes


def test_where_spells_numbers_as_its_column_does(read):
    assert values(read(column("0,5", "1,125", "1,5"), where=["y<1,250"])) == [0.5, 1.125]
    assert values(read(column("0.5", "1,125", "1,500"), where=["y<1,250"])) == [0.5, 1125]
