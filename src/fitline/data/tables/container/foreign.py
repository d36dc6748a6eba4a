"""Formats that are not read. They are named, so that nobody tries to read one as text."""

import re

from fitline.exceptions import DataError

_ARCHIVES = {
    "a tar archive": rb".{257}ustar(?:  )?\0",
    "a 7z archive": rb"7z\xbc\xaf\x27\x1c",
    "a RAR archive": rb"Rar!\x1a\x07",
}
_FORMATS = {
    "a Stata file": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0",
    "an SPSS file": rb"\$FL[23]@\(#\)",
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "an R data file": rb"RD[AX][23]\n|X\n\0\0\0",
    "a MATLAB file": rb"MATLAB [0-9.]+ MAT-file",
    "a NetCDF file": rb"CDF[\x01\x02\x05]",
    "a NetCDF or HDF file": rb"\x89HDF\r\n|\x0e\x03\x13\x01",
    "a FITS file": rb"SIMPLE  = {20}T",
    "a NumPy file": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "an Arrow or Feather file": rb"ARROW1\0|FEA1\0",
    "an SQLite database": rb"SQLite format 3\0",
    "a PDF document": rb"%PDF-[0-9]",
    "an RTF document": rb"\{\\rtf1",
    "a picture": rb"\x89PNG\r\n|\xff\xd8\xff",
}
_CONTROL = re.compile(r"[\0-\x06\x0e-\x19\ue000-\uf8ff]")  # and private use; not tabs or terminal codes
_CHARACTERS_JUDGED = 512
_STRAY_CONTROLS = 8  # a logger may leave a few in its text
_TAG = re.compile(r"\s*<[?!A-Za-z]")
_HTML = re.compile(r"(?i)<(?:!doctype html|html|table)[\s>]")
_TWO_NUMBERS = re.compile(r'[0-9]"?[,;|\s][^0-9]*[0-9]')


def refuse_by_signature(title: str, start: bytes) -> None:
    for kind, signature in _ARCHIVES.items():
        if re.match(signature, start, re.DOTALL):
            raise DataError(f"{title} is {kind}. Unpack the file to be read.")
    for kind, signature in _FORMATS.items():
        if re.match(signature, start):
            raise _not_read(title, kind)


def refuse_by_content(title: str, start: str) -> None:
    """Refuse XML, HTML, and any other file that is not text."""
    has_lines = "\n" in start or "\r" in start
    unpadded = start.rstrip("\0") if has_lines else start  # a logger that loses power leaves zeros
    if len(_CONTROL.findall(unpadded[:_CHARACTERS_JUDGED])) > (_STRAY_CONTROLS if has_lines else 0):
        raise DataError(f"{title} is not text, Parquet or a workbook. Export the table as CSV.")
    if _TAG.match(start):
        # A table of text may have tags above it, or names such as <DATE>.
        has_rows = any(
            _TWO_NUMBERS.search(line) for line in start.splitlines() if not re.search("[<=>]", line)
        )
        if start.startswith("<?xml") or not has_rows:
            raise _not_read(title, "an HTML page" if _HTML.search(start) else "an XML file")


def _not_read(title: str, kind: str) -> DataError:
    return DataError(f"{title} is {kind}, which fitline does not read. Export the table as CSV.")
