"""A text file as pieces of whole lines in UTF-8, so that memory does not grow with the file."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any, NamedTuple

import numpy as np
from chardetng_py import EncodingDetector

from fitline.data.request import Reading
from fitline.data.tables.container.files import File, unicode_form
from fitline.data.tables.dialect.shape import COMMENT_SIGNS
from fitline.exceptions import DataError

PIECE_BYTES = 1 << 23
HEAD_BYTES = 1 << 16  # the first piece, in which the table is looked for
LONGEST_LINE = 1 << 24
_SAMPLE_BYTES = 1 << 16
_HEAD_LINES = 50
_LINES_IN_A_CELL = 1000
_UNCOMMENTED = re.compile(rf"(?m)^[ \t]*[^{COMMENT_SIGNS}\s]".encode())


class Piece(NamedTuple):
    data: bytes
    share: float


class Text:
    def __init__(self, file: File, reading: Reading) -> None:
        self._file, self._span = file, reading.span
        start = file.start(_SAMPLE_BYTES)
        encoding = reading.encoding or _encoding_of(start)
        self._encoding = codecs.lookup(encoding).name.removesuffix("-sig")
        is_sure = reading.encoding or self._encoding.startswith("utf")  # few bytes are Unicode by chance
        self.guessed_encoding = "" if is_sure else self._encoding
        self._as_it_is = self._encoding == "utf-8" and not re.search(rb"\r[^\n]", start)

    def head(self) -> tuple[bytes, bool]:
        """The first piece, and whether more follow."""
        with self._opened() as (stream, _):
            return self._head(stream), bool(stream.read(1))

    def pieces(self) -> Iterator[Piece]:
        with self._opened() as (stream, raw):
            data, share = self._head(stream), 0.0
            while following := self._lines(stream, PIECE_BYTES):
                yield Piece(data, share)
                data, share = following, min(raw.tell() / self._file.size, 1)
        yield Piece(data, 1)

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[Any], IO[bytes]]]:
        with self._file.unpacked() as (content, raw):
            stream: IO[Any] = content if self._as_it_is else _Decoded(content, self._encoding)
            try:
                for _ in range(self._span.start - 1):
                    if not _line(stream, self._file.title):
                        break
                if self._span.stop < sys.maxsize:
                    stream = io.BufferedReader(_FirstLines(stream, len(self._span)))
                yield stream, raw
            except UnicodeError:
                raise undecodable(self._file.title, self._encoding) from None

    def _head(self, stream: IO[Any]) -> bytes:
        parts: list[bytes] = []
        size = lines = 0
        while size < LONGEST_LINE and lines < _HEAD_LINES and (data := self._lines(stream, HEAD_BYTES)):
            parts.append(data)
            size += len(data)
            lines += len(list(islice(_UNCOMMENTED.finditer(data), _HEAD_LINES)))
        return b"".join(parts)

    def _lines(self, stream: IO[Any], size: int) -> bytes:
        return _whole_rows(stream, size, self._file.title)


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


def _encoding_of(start: bytes) -> str:
    if form := unicode_form(start):  # the detector knows neither UTF-16 nor UTF-32
        return form
    detector = EncodingDetector()
    detector.feed(start, last=len(start) < _SAMPLE_BYTES)
    # Without a Western domain as a hint, the µg and °C of a short header pass for Chinese.
    return str(detector.guess(tld=b"us", allow_utf8=True))


def undecodable(place: str, encoding: str) -> DataError:
    example = {"utf-8": "cp1252", "shift_jis": "cp932", "euc_kr": "cp949"}.get(encoding, "utf-8")
    return DataError(
        f"{place}: some bytes are not {encoding} text. Name the file's encoding, as in --encoding {example}."
    )


def parts_of(data: bytes, count: int) -> list[bytes]:
    """A long piece cut into about so many."""
    stream, size = io.BytesIO(data), max(len(data) // count, HEAD_BYTES)
    return list(iter(lambda: _whole_rows(stream, size, "The file"), b""))


def _whole_rows(stream: IO[Any], size: int, title: str) -> bytes:
    """About so many bytes, up to the end of a line that is not within quotes."""
    if isinstance(stream, io.BufferedReader) and isinstance(stream.raw, io.FileIO):
        # Looking ahead for the line's end saves copying the piece to add it.
        start = stream.tell()
        stream.seek(start + size)
        size += len(_line(stream, title))
        stream.seek(start)
        parts = [stream.read(size)]
    else:
        parts = [_bytes(stream.read(size)) + _line(stream, title)]
    # NumPy counts several times as fast as bytes.count.
    quotes = int(np.count_nonzero(np.frombuffer(parts[0], np.uint8) == ord('"'))) if b'"' in parts[0] else 0
    while quotes % 2 and parts[-1] and len(parts) < _LINES_IN_A_CELL:
        parts.append(_line(stream, title))
        quotes += parts[-1].count(b'"')
    return b"".join(parts)


def _line(stream: IO[Any], title: str) -> bytes:
    line = stream.readline(LONGEST_LINE)
    if len(line) == LONGEST_LINE:
        raise DataError(f"{title} has a line longer than the limit of {LONGEST_LINE >> 20} MB.")
    return _bytes(line)


def _bytes(data: bytes | str) -> bytes:
    return data.encode() if isinstance(data, str) else data
