"""Compressed files, and zip archives of one file. Each library is imported when a file needs it."""

import io
import re
from collections.abc import Callable
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zipfile import ZipInfo

ZIP = b"PK\3\4"
_SIGNATURES = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P))|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<zst>\x28\xb5\x2f\xfd|[P-_]\*M\x18)|(?P<zip>PK\x03\x04)"
)
_LITTER = re.compile(r"(?i)^__MACOSX/|(?:^|/)(?:\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini|)$")
_READ_BYTES = 1 << 16


def packing_of(start: bytes) -> str | None:
    found = _SIGNATURES.match(start)
    return found.lastgroup if found else None


def members_of(raw: IO[bytes]) -> list["ZipInfo"]:
    """The files in a zip archive, without folders and what file managers leave in them."""
    from zipfile import ZipFile

    with ZipFile(raw) as archive:
        return [member for member in archive.infolist() if not _LITTER.search(member.filename)]


def decompressed(raw: IO[bytes], packing: str) -> IO[bytes]:
    if packing == "bz2":
        from bz2 import BZ2Decompressor

        return io.BufferedReader(_Streams(raw, BZ2Decompressor), _READ_BYTES)
    if packing == "xz":
        from lzma import FORMAT_XZ, LZMADecompressor

        return io.BufferedReader(_Streams(raw, lambda: LZMADecompressor(FORMAT_XZ)), _READ_BYTES)
    from xopen import xopen

    return xopen(raw, "rb", threads=0, format=packing)


class _Streams(io.RawIOBase):
    """Every stream of a file. bz2.open and lzma.open take padding or a damaged stream for the end."""

    def __init__(self, raw: IO[bytes], decompressor: Callable[[], Any]) -> None:
        self._raw, self._new, self._stream = raw, decompressor, decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            data = b""
            if self._stream.eof:
                data = self._stream.unused_data
                while not (data := data.lstrip(b"\0")):
                    if not (data := self._raw.read(_READ_BYTES)):
                        return 0
                self._stream = self._new()
            elif self._stream.needs_input and not (data := self._raw.read(_READ_BYTES)):
                raise EOFError("it ends within a stream")
            if content := self._stream.decompress(data, len(buffer)):
                buffer[: len(content)] = content
                return len(content)
