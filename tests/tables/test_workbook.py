from datetime import date, datetime

import openpyxl
import pytest
import xlwt
from odf import opendocument, table, text

from fitline.data.tables.container import workbook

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
