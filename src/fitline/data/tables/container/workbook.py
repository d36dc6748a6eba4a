"""Workbooks (xlsx, xls, ods): opening one, and choosing its sheet."""

import re
from contextlib import suppress
from typing import Any
from zipfile import ZipFile

import python_calamine as calamine

from fitline.data.request import Progress, Reading
from fitline.data.tables.columns import choice
from fitline.data.tables.container import markup
from fitline.data.tables.container.files import File, failures
from fitline.data.tables.container.sheets import PERCENTAGE, Cells, Sheet
from fitline.data.tables.table import Wanted
from fitline.exceptions import DataError
from fitline.text import quoted

MOST_UNPACKED_BYTES = 1 << 30
MOST_CELLS = 50_000_000
_ENCRYPTED = re.compile(
    re.escape("EncryptedPackage".encode("utf-16-le"))  # xlsx
    + rb"|\x09\x08\x10\0\0\x06\x05\0.{12}(?:\x86\0\0\0)?\x2f\0"  # xls: a FilePass record comes first
    + rb"|:encryption-data",  # ods
    re.DOTALL,
)


def open_sheet(file: File, wanted: Wanted, reading: Reading, progress: Progress | None) -> Sheet:
    """The sheet that --sheet names, or else the one that holds the columns."""
    if sum(member.file_size for member in file.members) > MOST_UNPACKED_BYTES:
        raise DataError(f"{file.title} unpacks to more than the limit of 1 GB. Save the sheet as CSV.")
    is_ods = any(member.filename == "content.xml" for member in file.members)
    sheets: dict[str, Sheet] = {}
    problems: list[DataError] = []
    with failures(file.title, "cannot be read as a workbook"), _loaded(file) as book:
        names = _names(book, file.title, reading)
        for index, name in enumerate(names):
            if progress:
                progress(f"Reading {file.title}", index / len(names) or None)
            title = file.title if len(book.sheet_names) == 1 else f"{file.title}, sheet {quoted(name)}"
            sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
            cells = _cells(sheet, title, reading)
            try:
                sheets[name] = Sheet(title, cells, _markup(file, sheet, cells), wanted, reading)
            except DataError as problem:
                problems.insert(0 if cells else len(problems), problem)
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


def _cells(sheet: calamine.CalamineSheet, title: str, reading: Reading) -> Cells:
    if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > MOST_CELLS:
        raise DataError(f"{title} spans more than the limit of {MOST_CELLS:,} cells. Save the table as CSV.")
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    span = reading.span
    return {
        number: [cell.value if isinstance(cell, calamine.CellError) else cell for cell in row]
        for number, row in enumerate(rows)
        if number + 1 in span and row.count("") < len(row)
    }


def _markup(file: File, sheet: calamine.CalamineSheet, cells: Cells) -> markup.Markup:
    found = markup.Markup()
    if file.members:
        with file.raw() as raw, ZipFile(raw) as archive:
            if "content.xml" in archive.namelist():
                return markup.of_ods(archive, sheet.name)
            texts = (cell for row in cells.values() for cell in row if isinstance(cell, str))
            with suppress(KeyError):  # calamine forgives parts whose names are misspelled
                found = markup.of_xlsx(archive, sheet.name, any(map(PERCENTAGE.fullmatch, texts)))
    found.merged = sheet.merged_cell_ranges
    return found


def _loaded(file: File) -> calamine.CalamineWorkbook:
    with file.raw() as raw:
        try:
            return calamine.load_workbook(raw)
        except calamine.CalamineError:
            raw.seek(0)
            manifests = [member for member in file.members if member.filename == "META-INF/manifest.xml"]
            if _ENCRYPTED.search(ZipFile(raw).read(manifests[0]) if manifests else raw.read()):
                raise DataError(
                    f"{file.title} is an encrypted workbook. Open it with its password, and save a copy "
                    "without one."
                ) from None
            raise
