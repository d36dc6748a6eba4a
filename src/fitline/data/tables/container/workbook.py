"""Workbooks (xlsx, xls, ods). A sheet's cells become text, and then follow the rules of any other table."""

import re
from collections.abc import Collection, Iterator
from datetime import date
from typing import Any

import python_calamine as calamine

from fitline.core.errors import DataError
from fitline.core.text import quoted
from fitline.data.request import Progress, Reading
from fitline.data.tables.columns import choice
from fitline.data.tables.container.files import File, failures
from fitline.data.tables.dialect.grid import Grid
from fitline.data.tables.dialect.layout import Row
from fitline.data.tables.table import Batch, Notes, Wanted

MOST_UNPACKED_BYTES = 1 << 30
MOST_CELLS = 50_000_000


class Sheet(Grid):
    def __init__(self, title: str, rows: list[Row], wanted: Wanted, reading: Reading) -> None:
        self.title = title
        self.lay_out(rows, wanted, reading)
        self._remarks = Notes()
        self._batch = self.batch(self.without_footnotes(rows, self._remarks), self._remarks, 1)

    def batches(self, columns: Collection[int], plain: Collection[int], notes: Notes) -> Iterator[Batch]:
        notes.update(self._remarks)
        yield self._batch


def open_sheet(file: File, wanted: Wanted, reading: Reading, progress: Progress | None) -> Sheet:
    """The sheet that --sheet names, or else the one that holds the columns."""
    if sum(member.file_size for member in file.members()) > MOST_UNPACKED_BYTES:
        raise DataError(f"{file.title} unpacks to more than the limit of 1 GB. Save the sheet as CSV.")
    sheets: dict[str, Sheet] = {}
    problems: list[DataError] = []
    with (
        failures(file.title, "cannot be read as a workbook"),
        file.raw() as raw,
        calamine.load_workbook(raw) as book,
    ):
        names = _names(book, file.title, reading)
        for index, name in enumerate(names):
            if progress:
                progress(f"Reading {file.title}", index / len(names) or None)
            title = file.title if len(book.sheet_names) == 1 else f"{file.title}, sheet {quoted(name)}"
            rows = _rows(book.get_sheet_by_name(name, load_merged_cells=False), title, reading)
            try:
                sheets[name] = Sheet(title, rows, wanted, reading)
            except DataError as problem:
                problems.insert(0 if rows else len(problems), problem)
        several = len(book.sheet_names) > 1
    holding = [name for name, sheet in sheets.items() if _holds(sheet, wanted, reading)]
    if not holding and ((problems and len(sheets) != 1) or not sheets):
        raise problems[0]
    if len(holding or sheets) > 1:
        listed = "; ".join(
            f"{quoted(n)} has {choice.listing(sheets[n], range(len(sheets[n].header)))}"
            for n in holding or sheets
        )
        which = "several sheets hold" if holding else "no sheet holds"
        raise DataError(f"{file.title}: {which} the columns wanted. Choose one with --sheet: {listed}.")
    (name,) = holding or sheets
    if several and reading.sheet is None:
        sheets[name].notes = [f"Read the sheet {quoted(name)}.", *sheets[name].notes]
    return sheets[name]


def _names(book: calamine.CalamineWorkbook, title: str, reading: Reading) -> list[str]:
    names = book.sheet_names
    if reading.sheet is None:
        grids = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        return [sheet.name for sheet in grids if sheet.visible == calamine.SheetVisibleEnum.Visible] or names
    wanted = choice.folded(reading.sheet)
    found = [name for name in names if name == reading.sheet] or [
        n for n in names if choice.folded(n) == wanted
    ]
    found = found or [name for position, name in enumerate(names, 1) if str(position) == wanted]
    if not found:
        raise DataError(
            f"{title} has no sheet {quoted(reading.sheet)}. Its sheets are {', '.join(map(quoted, names))}."
        )
    return found[:1]


def _holds(sheet: Sheet, wanted: Wanted, reading: Reading) -> bool:
    try:
        named = {choice.find(sheet, name) for name in wanted.named}
    except DataError:
        return False
    usable = sum(choice.kind_of(sheet, column, reading) != "other" for column in range(len(sheet.header)))
    by_name = all(choice.matches(sheet, name) for name in wanted.named)
    return usable >= wanted.usable or (by_name and len(named) >= wanted.usable)


def _rows(sheet: calamine.CalamineSheet, title: str, reading: Reading) -> list[Row]:
    if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > MOST_CELLS:
        raise DataError(f"{title} spans more than the limit of {MOST_CELLS:,} cells. Save the table as CSV.")
    cells: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    span = reading.span
    rows = {line: row for line, row in enumerate(cells, 1) if line in span and row.count("") < len(row)}
    texts = (cell for row in rows.values() for cell in row if isinstance(cell, str))
    commas = any(re.search("[0-9],[0-9]", text) for text in texts)
    mark = reading.decimal or "."
    return [Row(line, [_text(cell, mark, commas) for cell in row]) for line, row in rows.items()]


def _text(cell: object, mark: str, commas: bool) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # Beside text such as 1,5 the number 1.234 must not pass for a thousand and more.
        return (text + "0" if commas and text[-4:-3] == "." and "e" not in text else text).replace(".", mark)
    if isinstance(cell, calamine.CellError):
        return cell.value
    return cell.isoformat() if isinstance(cell, date) else str(cell)
