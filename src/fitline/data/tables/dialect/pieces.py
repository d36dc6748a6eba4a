"""A text file as pieces of whole lines in UTF-8, so that memory does not grow with the file."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import chardet
import numpy as np

from fitline.core.errors import DataError
from fitline.data.request import Reading
from fitline.data.tables.container.files import File

PIECE_BYTES = 1 << 23
EDGE_BYTES = 1 << 16  # the first and last pieces, which hold titles, totals and footnotes
EARLY_BYTES = 1 << 23  # so much of a file is searched for totals rows, besides its end
LONGEST_LINE = 1 << 24
_EDGE_LINES = 50
_LINES_IN_A_CELL = 1000
_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "gb18030",
)
_BLANK = b' \t\r\n,;|"'
_CONTROLS_AS_SPACES = bytes.maketrans(b"\a\b\x1a\x1b", b"    ")


class Piece(NamedTuple):
    data: bytes
    share: float
    edge: bool = False
    last: bool = False
    early: bool = False


class Text:
    def __init__(self, file: File, reading: Reading) -> None:
        self._file, self._span = file, reading.span
        with file.unpacked() as (content, _):
            start = content.read(1 << 16)
        # A few control characters would make a short table pass for a binary file.
        sample = start.translate(_CONTROLS_AS_SPACES)
        encoding = reading.encoding or chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
        if encoding is None:
            raise DataError(
                f"{file.title} is not text, Parquet or a workbook. If it is text, name its encoding, as in "
                "--encoding utf-8."
            )
        # A file that begins as ASCII may go on as UTF-8.
        utf8 = codecs.lookup(encoding).name in ("ascii", "utf-8", "utf-8-sig")
        self._encoding = "utf-8" if utf8 else encoding
        self._as_it_is = utf8 and not re.search(rb"\r[^\n]", start)

    def head(self) -> bytes:
        with self._file.unpacked() as (content, _):
            return self._head(self._stream(content))

    def pieces(self) -> Iterator[Piece]:
        with self._file.unpacked() as (content, raw):
            stream = self._stream(content)
            held = Piece(self._head(stream), 0, edge=True)
            done = 0
            while data := self._lines(stream, PIECE_BYTES):
                share = min(raw.tell() / self._file.size, 1)
                # The table's end must be in the last piece, however little or blank is what follows it.
                slight = len(data) < EDGE_BYTES or not data[-EDGE_BYTES:].strip(_BLANK)
                if slight and len(held.data) < 8 * PIECE_BYTES:
                    held = held._replace(data=held.data + data)
                else:
                    yield held
                    held = Piece(data, share, early=done < EARLY_BYTES)
                done += len(data)
        data = _without_empty_end(held.data)
        cut = 0 if held.edge else _start_of_end(data)
        if cut:
            yield held._replace(data=data[:cut])
        yield Piece(data[cut:], 1, edge=True, last=True)

    def _stream(self, content: IO[bytes]) -> IO[Any]:
        stream = content if self._as_it_is else _Decoded(content, self._encoding, errors="replace")
        for _ in range(self._span.start - 1):
            if not self._line(stream):
                break
        if self._span.stop == sys.maxsize:
            return stream
        return io.BufferedReader(_FirstLines(stream, len(self._span)))

    def _head(self, stream: IO[Any]) -> bytes:
        data = self._lines(stream, EDGE_BYTES).removeprefix(codecs.BOM_UTF8)
        while len(data) < LONGEST_LINE and len(re.findall(rb"(?m)^[^#\r\n]", data)) < _EDGE_LINES:
            if not (more := self._lines(stream, len(data) + 1)):
                break
            data += more
        return data

    def _lines(self, stream: IO[Any], size: int) -> bytes:
        """About so many bytes, up to the end of a line that is not within quotes."""
        if isinstance(stream, io.BufferedReader) and isinstance(stream.raw, io.FileIO):
            # Looking ahead for the line's end saves copying the piece to add it.
            start = stream.tell()
            stream.seek(start + size)
            size += len(self._line(stream))
            stream.seek(start)
            parts = [stream.read(size)]
        else:
            parts = [_bytes(stream.read(size)) + self._line(stream)]
        quotes = count_of(parts[0], '"') if b'"' in parts[0] else 0
        while quotes % 2 and parts[-1] and len(parts) < _LINES_IN_A_CELL:
            parts.append(self._line(stream))
            quotes += parts[-1].count(b'"')
        return b"".join(parts)

    def _line(self, stream: IO[Any]) -> bytes:
        line = stream.readline(LONGEST_LINE)
        if len(line) == LONGEST_LINE:
            raise DataError(
                f"{self._file.title} has a line longer than the limit of {LONGEST_LINE >> 20} MB."
            )
        return _bytes(line)


class _FirstLines(io.RawIOBase):
    def __init__(self, stream: IO[Any], count: int) -> None:
        self._stream, self._count = stream, count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = _bytes(self._stream.read(max(len(buffer) // 4, 1))) if self._count else b""
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == 10)[: self._count]
        self._count -= len(ends)
        size = len(data) if self._count or not data else int(ends[-1]) + 1
        buffer[:size] = data[:size]
        return size


class _Decoded(io.TextIOWrapper):
    def __del__(self) -> None:
        """The stream beneath is closed by whoever opened it."""


def parts_of(data: bytes) -> Iterator[bytes]:
    """Whole rows, few enough at a time to be held as Python's own lists."""
    start = end = 0
    while start < len(data):
        end = data.find(b"\n", end + 4 * EDGE_BYTES) + 1 or len(data)
        if end == len(data) or not data.count(b'"', start, end) % 2:
            yield data[start:end]
            start = end


def count_of(data: bytes, char: str) -> int:
    """Several times as fast as bytes.count."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(char)))


def _bytes(data: bytes | str) -> bytes:
    return data.encode(errors="replace") if isinstance(data, str) else data


def _without_empty_end(data: bytes) -> bytes:
    """A spreadsheet may save a million empty rows."""
    end = data.find(b"\n", len(data.rstrip(_BLANK))) + 1
    return data[:end] if end and data.find(b'"', end) < 0 else data


def _start_of_end(data: bytes) -> int:
    """A start of a row, some way before the last that is not blank."""
    cut = data.rfind(b"\n", 0, max(len(data.rstrip(_BLANK)) - EDGE_BYTES // 4, 0)) + 1
    return 0 if data.count(b'"', cut) % 2 else cut
