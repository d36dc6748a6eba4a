"""From a path or a frame to a Table. A file's first bytes say what it is, whatever its name."""

import os
import re
import sys

import polars as pl

from fitline.core.errors import DataError, OptionError
from fitline.core.text import quoted
from fitline.data.request import Progress, Reading
from fitline.data.tables.container.files import File
from fitline.data.tables.container.frames import PandasTable, ParquetTable, PolarsTable
from fitline.data.tables.table import Table, Wanted

_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}
_PARQUET, _XLS, _ZIP = b"PAR1\x15", b"\xd0\xcf\x11\xe0", b"PK\3\4"


def opened(data: object, wanted: Wanted, reading: Reading, progress: Progress | None) -> Table:
    _check(reading)
    if isinstance(data, str | os.PathLike):
        return _opened_file(File(os.fsdecode(data), progress), wanted, reading, progress)
    _refuse(reading, "a frame", "sheet", "encoding", "skip", "lines")
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return PolarsTable(data)
    if "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame):
        return PandasTable(data)
    raise DataError(f"data must be a path, or a pandas or polars frame, but it is a {type(data).__name__}.")


def _opened_file(file: File, wanted: Wanted, reading: Reading, progress: Progress | None) -> Table:
    members = [member.filename for member in file.members()]
    workbook = not _WORKBOOK_PARTS.isdisjoint(members)
    if len(members) > 1 and not workbook:
        raise DataError(f"{file.title} is an archive of {len(members):,} files. Unpack the one to be read.")
    with file.unpacked() as (content, _), file.raw() as raw:
        start = content.read(len(_PARQUET))
        packed = raw.read(len(start)) != start
    if packed and not workbook and start.startswith((_PARQUET, _XLS, _ZIP)):
        file.unpack(progress)
    if workbook or start.startswith((_XLS, _ZIP)):
        from fitline.data.tables.container.workbook import open_sheet

        _refuse(reading, "a workbook", "encoding")
        return open_sheet(file, wanted, reading, progress)
    if start == _PARQUET:
        _refuse(reading, "a Parquet file", "sheet", "encoding", "skip", "lines")
        return ParquetTable(file)
    from fitline.data.tables.dialect.delimited import TextTable  # its detectors are slow to import

    _refuse(reading, "a text file", "sheet")
    return TextTable(file, wanted, reading)


def _refuse(reading: Reading, container: str, *options: str) -> None:
    for option in options:
        if getattr(reading, option) is not None:
            raise OptionError(f"--{option} does not apply to {container}. Leave it out.")


def _check(reading: Reading) -> None:
    def expect(valid: object, option: str, what: str) -> None:
        given = getattr(reading, option)
        if given is not None and not valid:
            raise OptionError(f"--{option.replace('_', '-')} must be {what}, but it is {quoted(given)}.")

    skip, date_format = reading.skip, reading.date_format
    expect(type(skip) is int and skip >= 0, "skip", "a number of lines, 0 or more")
    expect(reading.decimal in (".", ","), "decimal", "a point or a comma")
    expect(type(reading.sheet) in (str, int), "sheet", "a name or a position")
    expect(_is_encoding(reading.encoding), "encoding", "the name of an encoding, such as utf-8 or cp1251")
    expect(_is_text(date_format) and re.search("%[^%]", date_format or ""), "date_format", "like '%d/%m/%Y'")
    for option, texts in (("where", reading.where), ("missing", reading.missing)):
        expect(isinstance(texts, tuple | list) and all(map(_is_text, texts)), option, "a list of texts")


def _is_text(value: object) -> bool:
    """Unlike an argument whose bytes could not be decoded."""
    return isinstance(value, str) and not re.search("[\ud800-\udfff]", value)


def _is_encoding(name: str | None) -> bool:
    try:
        "a".encode(name or "")
    except (LookupError, TypeError, ValueError):
        return False
    return True
