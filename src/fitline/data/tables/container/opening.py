"""From a path or a frame to a Table. A file's first bytes say what it is, whatever its name."""

import codecs
import os
import re
from collections.abc import Callable
from dataclasses import replace

from fitline.data.request import Progress, Reading
from fitline.data.tables.columns.choice import has, listing
from fitline.data.tables.columns.derived import headers_meant
from fitline.data.tables.container import foreign
from fitline.data.tables.container.files import File, unicode_form
from fitline.data.tables.container.frames import ParquetTable, frame_table
from fitline.data.tables.container.packing import ZIP
from fitline.data.tables.table import Table, Wanted
from fitline.exceptions import DataError, OptionError
from fitline.forks import refuse_after_fork
from fitline.text import quoted

_PARQUET, _XLS = b"PAR1\x15", b"\xd0\xcf\x11\xe0"
_JSON = re.compile(r'\s*(?:\[\s*)*\{\s*(?:"(?:[^"\\]|\\.)*"\s*:|\})|\s*\[\s*(?:\[\s*[-"0-9n]|\]\s*$)')
_FENCE_OR_COMMENTS = re.compile(r"(?:\s*(?:```|//|/\*).*\n)+")


def opened(data: object, wanted: Wanted, reading: Reading, progress: Progress | None) -> Table:
    _check(reading)
    refuse_after_fork()
    if isinstance(data, str | os.PathLike):
        file = File(os.fsdecode(data), progress)
        table = _by_headers(lambda wanted: _opened_file(file, wanted, reading, progress), wanted)
    else:
        _refuse(reading, "a frame", "sheet", "encoding", "skip", "lines")
        table = frame_table(data)
    _refuse_name_and_position(table, wanted)
    return table


def _by_headers(open_for: Callable[[Wanted], Table], wanted: Wanted) -> Table:
    """Names help to find the header and the sheet: a range by its two ends, and a formula by its columns.

    A name is first taken as it stands, and has its next meaning if the table that is found lacks it.
    """
    meanings = {name: list(headers_meant(name)) for name in (*wanted.named, wanted.likely or "")}
    while True:
        named = [header for name in wanted.named for header in meanings[name][0]]
        likely = next(map(str, meanings[wanted.likely or ""][0]), "") or None
        undecided = [each for each in meanings.values() if len(each) > 1]
        try:
            table = open_for(replace(wanted, named=named, likely=likely))
        except DataError:
            if not undecided:
                raise
        else:
            undecided = [each for each in undecided if not all(has(table, name) for name in each[0])]
            if not undecided:
                return table
        for each in undecided:
            del each[0]


def _opened_file(file: File, wanted: Wanted, reading: Reading, progress: Progress | None) -> Table:
    """Each reader is imported only for a file of its kind."""
    start = file.start()
    if file.packing and start.startswith((_PARQUET, _XLS, ZIP)):
        file.unpack(progress)
        start = file.start()
    if start.startswith((_XLS, ZIP)):
        from fitline.data.tables.container.workbook import open_sheet

        _refuse(reading, "a workbook", "encoding")
        return open_sheet(file, wanted, reading, progress)
    if start.startswith(_PARQUET):
        _refuse(reading, "a Parquet file", "sheet", "encoding", "skip", "lines")
        return ParquetTable(file)
    foreign.refuse_by_signature(file.title, start)
    encoding = reading.encoding or unicode_form(start) or "utf-8"
    encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    text = codecs.decode(start, encoding, "replace")
    if not reading.span_option:  # which may pick a table of text out of anything
        foreign.refuse_by_content(file.title, text)
    if _JSON.match(text):
        from fitline.data.tables.container.records import open_json

        if table := open_json(file, encoding, wanted, reading):
            return table
    above = _FENCE_OR_COMMENTS.match(text)
    if above and _JSON.match(text, above.end()) and not reading.span_option:
        raise DataError(f"{file.title} has JSON under a comment or a code fence. Keep only the JSON.")
    from fitline.data.tables.dialect.delimited import TextTable

    _refuse(reading, "a text file", "sheet")
    return TextTable(file, wanted, reading)


def _refuse_name_and_position(table: Table, wanted: Wanted) -> None:
    """Under the names 0 and 1, the name 1 and the position 2 are one column."""
    numerals = {str(name) for name in wanted.named if str(name).isdecimal()}
    for position, name in enumerate(table.header if len(numerals) > 1 else (), 1):
        if {name, str(position)} <= numerals and str(position) not in table.header:
            raise DataError(
                f"{table.subject} has numbers as the names of columns, and a name wins over a position, so "
                f"{name} and {position} are the same column. Choose by name: "
                f"{listing(table, range(len(table.header)))}."
            )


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
    expect(
        _is_text(date_format) and re.search("%[^%]|^none$", date_format or ""),
        "date_format",
        "like '%d/%m/%Y'",
    )
    for option, texts in (("where", reading.where), ("missing", reading.missing)):
        expect(isinstance(texts, tuple | list) and all(map(_is_text, texts)), option, "a list of texts")


def _is_text(value: object) -> bool:
    """Whether it is a string, and not an argument whose bytes could not be decoded."""
    return isinstance(value, str) and not re.search("[\ud800-\udfff]", value)


def _is_encoding(name: str | None) -> bool:
    try:
        "a".encode(name or "")
    except (LookupError, TypeError, ValueError):
        return False
    return True
