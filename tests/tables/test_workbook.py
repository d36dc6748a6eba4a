import re
import zipfile
from datetime import date, datetime

import numpy as np
import openpyxl
import pytest
import xlsxwriter
import xlwt
from odf import opendocument, table, text

import fitline
from fitline.data.request import Reading
from fitline.data.tables.container import workbook
from fitline.data.tables.container.opening import opened
from fitline.data.tables.table import Wanted

HOUSES = [
    ["Survey"],
    [],
    ["size", "price"],
    [1, 0.1 + 0.2],
    [2, "n/a"],
    [3, "$1,200.50"],
    ["Source: own work"],
]
OTHER = [["a", "b"], [7, 8], [9, 11]]


def write_xlsx(path, sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def write_xls(path, sheets):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for line, row in enumerate(rows):
            for column, cell in enumerate(row):
                sheet.write(line, column, cell)
    book.save(path)


def write_ods(path, sheets):
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        sheet = table.Table(name=name, parent=book.spreadsheet)
        for row in rows:
            line = table.TableRow(parent=sheet)
            for value in row or [""]:
                kind = (
                    {"valuetype": "string"}
                    if isinstance(value, str)
                    else {"valuetype": "float", "value": value}
                )
                cell = table.TableCell(**kind)
                cell.addElement(text.P(text=str(value)))
                line.addElement(cell)
    book.save(str(path))


@pytest.fixture
def book(tmp_path):
    def book(write=write_xlsx, **sheets):
        write(tmp_path / "book", sheets)
        return tmp_path / "book"

    return book


@pytest.mark.parametrize("write", [write_xlsx, write_xls, write_ods])
def test_the_sheet_with_the_named_columns_is_read_like_any_table(read, book, write):
    found = read(book(write, Notes=[["Read me"]], Other=OTHER, Houses=HOUSES), "size", "price")
    assert found.pairs == [(1, pytest.approx(0.3, rel=1e-15)), (3, 1200.5)]
    assert (found.skipped, found.lines) == (1, [4, 6])
    assert 'Read the sheet "Houses".' in found.notes


@pytest.mark.parametrize("sheet", ["Other", "other", 2, "2"])
def test_a_sheet_is_chosen_by_name_or_position(read, book, sheet):
    assert read(book(Houses=HOUSES, Other=OTHER), sheet=sheet).pairs == [(7, 8), (9, 11)]


def test_an_unclear_sheet_is_refused(refusal, book):
    path = book(Houses=HOUSES, Other=OTHER)
    assert '--sheet: "Houses" has "size", "price"; "Other" has "a", "b"' in refusal(path)
    assert "no sheet holds" in refusal(path, "area", "price")
    assert 'Its sheets are "Houses", "Other"' in refusal(path, sheet="Flats")


@pytest.mark.parametrize("date_format", [None, "%d/%m/%Y"])
def test_dates(read, book, date_format):
    rows = [["day", "y"], [date(2020, 1, 2), 1], [datetime(2020, 1, 3, 4, 30), 2], ["13/02/2020", 3]]
    found = read(book(Days=rows), date_format=date_format)
    assert found.pairs == [("2020-01-02", 1), ("2020-01-03T04:30", 2), ("2020-02-13", 3)]


def test_numbers_keep_their_meaning_beside_text_with_decimal_commas(read, book):
    assert read(book(Mixed=[["x", "y"], [1.234, "2,5"], [2.345, "3,5"]])).pairs == [
        (1.234, 2.5),
        (2.345, 3.5),
    ]


def test_a_failed_formula_is_an_error(refusal, book):
    assert 'row 3: "#DIV/0!" in column "y"' in refusal(
        book(Sums=[["x", "y"], [1, 2], [2, "#DIV/0!"], [3, 4]])
    )


@pytest.mark.parametrize("limit", ["MOST_UNPACKED_BYTES", "MOST_CELLS"])
def test_limits(refusal, book, monkeypatch, limit):
    monkeypatch.setattr(workbook, limit, 5)
    assert "more than the limit" in refusal(book(Other=OTHER))


@pytest.fixture
def written(tmp_path):
    """A workbook from XlsxWriter. `formats` gives columns a number format; `edit` is given the sheet."""

    def written(rows, edit=lambda sheet: None, formats=(), **options):
        with xlsxwriter.Workbook(tmp_path / "written", options) as book:
            sheet = book.add_worksheet()
            styles = {column: book.add_format({"num_format": code}) for column, code in dict(formats).items()}
            for line, row in enumerate(rows):
                for column, cell in enumerate(row):
                    sheet.write(line, column, cell, styles.get(column))
            edit(sheet)
        return tmp_path / "written"

    return written


def test_a_merged_cell_stands_for_each_of_its_rows(read, written):
    def merge(sheet):
        for place, value in {"A1:C2": "Run 7", "A3:A4": "conc", "C3:C4": "kit", "C5:C8": "a"}.items():
            sheet.merge_range(place, value)
        sheet.merge_range("A5:A6", 1)
        sheet.merge_range("A7:A8", 2)
        sheet.merge_range("A9:C10", "Source: own work")

    rows = [[], [], *([None, cell] for cell in ("signal", "mV", 2, 3, 4, 5))]
    found = read(written(rows, merge), "conc", "signal", group="kit")
    assert (found.pairs, found.groups) == ([(1, 2), (1, 3), (2, 4), (2, 5)], ["a"] * 4)


def test_merged_cells_in_xls(read, tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    sheet.write_merge(0, 1, 0, 0, 7)
    for line in range(2):
        sheet.write(line, 1, line + 3)
    book.save(tmp_path / "book")
    assert read(tmp_path / "book").pairs == [(7, 3), (7, 4)]


def test_merged_cells_hidden_rows_and_percentages_in_ods(read, tmp_path):
    book = opendocument.OpenDocumentSpreadsheet()
    sheet = table.Table(name="Data", parent=book.spreadsheet)
    table.TableCell(parent=table.TableRow(parent=sheet, numberrowsrepeated=3))
    first, second = table.TableRow(parent=sheet), table.TableRow(parent=sheet, visibility="filter")
    table.TableCell(parent=first, valuetype="float", value=7, numberrowsspanned=2)
    table.TableCell(parent=first, valuetype="percentage", value=0.05)
    table.CoveredTableCell(parent=second)
    table.TableCell(parent=second, valuetype="string").addElement(text.P(text="20%"))
    book.save(str(tmp_path / "book"))
    found = read(tmp_path / "book")
    assert found.pairs == [(7, 0.05), (7, 0.2)] and "1 hidden row " in found.notes


def test_hidden_rows_count_and_are_counted(read, written):
    def hide(sheet):
        for line in (0, 3, 4, 9):
            sheet.set_row(line, options={"hidden": True})

    found = read(written([["Title"], ["x", "y"], [1, 2], [2, 4], [3, 7], [4, 9]], hide))
    assert len(found.pairs) == 4 and "2 hidden rows" in found.notes


FORMULAS = [["x", "y", "z"], [1, 0, 5], [2, 4, 6], [3, 7, 8], [4, "=A5*2", 9]]


def test_a_formula_that_was_never_calculated_is_missing(read, book, written):
    for path in (written(FORMULAS), book(Data=FORMULAS)):
        found = read(path, "x", "y")
        assert (found.pairs, found.skipped) == ([(1, 0), (2, 4), (3, 7)], 1)
        assert "never calculated, from row 5" in found.notes
        other = read(path, "x", "z")
        assert (len(other.pairs), other.notes) == (4, "")


def test_an_array_formula_that_was_never_calculated_is_missing(read, written):
    path = written(FORMULAS, lambda sheet: sheet.write_array_formula("B4:B5", "{=A4:A5*2}"))
    assert read(path, "x", "y").pairs == [(1, 0), (2, 4)]


@pytest.mark.parametrize("rows", [[[n, f"=A{n}*2"] for n in (2, 3, 4)], [["=ROW()", "=ROW()*2"]] * 3])
def test_a_column_of_formulas_alone_is_refused_with_the_cause(book, written, rows):
    for path in (written([["x", "y"], *rows]), book(Data=[["x", "y"], *rows])):
        with pytest.raises(fitline.DataError, match="never calculated"):
            fitline.fit("x", "y", data=path)


def test_a_zero_among_calculated_formulas_is_true(read, written):
    def calculate(sheet):
        for x in range(3):
            sheet.write_formula(x + 1, 1, f"=A{x + 2}*2", value=2 * x)

    assert read(written([["x", "y"], [0], [1], [2]], calculate)).pairs == [(0, 0), (1, 2), (2, 4)]


@pytest.mark.parametrize("code", ["0%", "0.0 %"])
def test_a_percentage_as_text_among_stored_ones(read, written, code):
    found = read(written([["x", "95%"], [1, "0,7 %"], [2, 0.1], [3, "20%"]], formats={1: code}), "x", "95%")
    assert found.pairs == [(1, 0.007), (2, 0.1), (3, 0.2)]


@pytest.mark.parametrize("code", ["General", '0"%"'])
def test_a_percentage_as_text_among_plain_numbers(read, written, code):
    assert read(written([["x", "y"], [1, 10], [2, "20%"]], formats={1: code})).pairs == [(1, 10), (2, 20)]


def test_xls_does_not_say_what_a_percentage_is_among(refusal, book):
    assert '"20%" among numbers' in refusal(book(write_xls, Data=[["x", "y"], [1, 0.1], [2, "20%"]]))


@pytest.mark.parametrize("typed", ["13/01/2020", "1/13/20"])
@pytest.mark.parametrize("step", [1, -1])
def test_dates_that_a_spreadsheet_swapped_are_swapped_back(read, book, typed, step):
    rows = [[date(2020, 11, 1), 1], [date(2020, 12, 1), 2], [typed, 3]]
    found = read(book(Days=[["day", "y"], *rows[::step]]))
    assert found.pairs[::step] == [("2020-01-11", 1), ("2020-01-12", 2), ("2020-01-13", 3)]
    assert "2 dates with day and month swapped" in found.notes


def test_dates_that_may_be_swapped_are_refused_if_used(read, refusal, book):
    rows = [["day", "x", "y"], [date(2020, 1, 2), 1, 2], [date(2020, 5, 6), 2, 4], ["20/09/2020", 3, 7]]
    assert "may have swapped day and month" in refusal(book(Days=rows), "day", "y")
    assert len(read(book(Days=rows), "x", "y").pairs) == 3


@pytest.mark.parametrize(
    ("code", "options"), [("h:mm", {}), ("h:mm", {"date_1904": True}), ("[h]:mm:ss", {})], ids=str
)
def test_times_may_pass_24_hours(written, code, options):
    days = [1.5 / 86400, 23 / 24, 1, 1.5, 70.25]
    path = written([["t", "y"], *([day, 1] for day in days)], formats={0: code}, **options)
    (batch,) = opened(path, Wanted(["t", "y"], 2), Reading(), None).batches([0], [], {})
    assert batch[0].to_list() == ["0:00:01.500000", "23:00:00", "24:00:00", "36:00:00", "1686:00:00"]


def test_an_encrypted_workbook_is_named(refusal, book, tmp_path):
    compound = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(1144) + "EncryptedPackage".encode("utf-16-le")
    assert "is an encrypted workbook" in refusal(compound)

    xls = book(write_xls, Data=OTHER).read_bytes()
    second_record = xls.index(b"\x09\x08\x10\0") + 20
    assert "is an encrypted workbook" in refusal(
        xls[:second_record] + b"\x2f\0\2\0\1\0" + xls[second_record + 6 :]
    )

    with zipfile.ZipFile(tmp_path / "ods", "w") as ods:
        ods.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        ods.writestr("content.xml", bytes(range(256)))
        ods.writestr(
            "META-INF/manifest.xml", "<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>"
        )
    assert "is an encrypted workbook" in refusal(tmp_path / "ods")


@pytest.fixture
def ods(tmp_path):
    """A sheet with x = 1, 2, ... beside cells of y that are given as attributes and the text shown."""

    def ods(*cells):
        book = opendocument.OpenDocumentSpreadsheet()
        sheet = table.Table(name="Data", parent=book.spreadsheet)
        rows = [[({"valuetype": "string"}, name) for name in "xy"]]
        rows += [[number(x), cell] for x, cell in enumerate(cells, 1)]
        for row in rows:
            line = table.TableRow(parent=sheet)
            for attributes, shown in row:
                table.TableCell(parent=line, **attributes).addElement(text.P(text=shown))
        book.save(str(tmp_path / "book"))
        return tmp_path / "book"

    return ods


def number(value, shown=None):
    return {"valuetype": "float", "value": value, "formula": "of:=A1"}, shown or str(value)


@pytest.mark.parametrize("error", ["#DIV/0!", "#NAME?", "#ЗНАЧ!", "Err:502"])
@pytest.mark.parametrize("stored", [number(0)[0], {"valuetype": "string", "stringvalue": ""}])
def test_an_ods_error_is_no_value(read, refusal, ods, error, stored):
    path = ods(number(2), (stored, error), number(6), number(8))
    assert f'row 3: "{error}" in column "y"' in refusal(path)
    assert read(path, missing=(error,)).pairs == [(1, 2), (3, 6), (4, 8)]


def test_in_ods_not_available_is_missing_and_a_true_zero_is_kept(read, ods):
    found = read(ods(number(0), number(0, "#N/A"), number(0, "###"), number(7, "#7")))
    assert (found.pairs, found.skipped) == ([(1, 0), (3, 0), (4, 7)], 1)


def test_ods_times_may_be_negative_or_pass_24_hours(read, ods):
    stored = ["-PT30H00M00S", "-PT00H00M01.5S", "PT23H00M00S", "PT24H00M00S", "PT1000H30M00S", "P2DT1H0M0S"]
    path = ods(*(({"valuetype": "time", "timevalue": value}, "") for value in stored))
    seconds = [-108_000, -1.5, 82_800, 86_400, 3_601_800, 176_400]
    assert fitline.fit("x", "y", data=path).slope == pytest.approx(np.polyfit(range(6), seconds, 1)[0])


@pytest.mark.parametrize("results", [(0, 2, 4), (4, 0, 0), (0, 0, 0)], ids=str)
def test_a_zero_in_a_shared_formula_is_true_if_another_cell_has_a_result(read, written, tmp_path, results):
    def calculate(sheet):
        for line, result in enumerate(results, 3):
            sheet.write_formula(f"B{line}", f"=A{line}*2", value=result)

    path = written([["x", "y"], [9, 1], [1], [2], [3], [8, 5]], calculate)
    with zipfile.ZipFile(path) as plain, zipfile.ZipFile(tmp_path / "shared", "w") as shared:
        for name in plain.namelist():
            xml = plain.read(name).replace(b"<f>A3*2", b'<f t="shared" ref="B3:B5" si="0">A3*2')
            shared.writestr(name, re.sub(rb"<f>A[45]\*2</f>", b'<f t="shared" si="0"/>', xml))
    kept = list(enumerate(results, 1)) if any(results) else []
    assert read(tmp_path / "shared").pairs == [(9, 1), *kept, (8, 5)]
