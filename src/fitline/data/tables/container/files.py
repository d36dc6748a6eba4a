"""A file's bytes, unpacked, as often as they are needed."""

import io
import json
import os
import select
import stat
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, cast

from fitline.data.request import Progress
from fitline.data.tables.container import packing
from fitline.exceptions import DataError, FitlineError
from fitline.text import printable

_COPY_BYTES = 1 << 20
_START_BYTES = 1 << 12
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml", "encrypted-package"}


@contextmanager
def failures(title: str, problem: str) -> Iterator[None]:
    """Turn whatever the system or a library raises into one message."""
    try:
        yield
    except FitlineError:
        raise
    except FileNotFoundError:
        raise DataError(f"{title} does not exist. Check its name and folder.") from None
    except IsADirectoryError:
        raise DataError(f"{title} is a folder. Name a file in it.") from None
    except BaseException as error:
        # A panic in a Rust library is no Exception, and each library has a class of its own for it.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
        raise DataError(f"{title} {problem} ({printable(reason)}).") from error


def unicode_form(start: bytes) -> str | None:
    """The encoding that a byte-order mark shows, or else the many zero bytes of UTF-16 and UTF-32."""
    form = json.detect_encoding(start)
    is_marked = form in ("utf-8-sig", "utf-16", "utf-32")
    return form if is_marked or (form != "utf-8" and start.count(0) > len(start) / 4) else None


class File:
    """A file on disk, or a nameless copy of a pipe, which the system deletes however the process ends."""

    def __init__(self, path: str, progress: Progress | None) -> None:
        self.title = "standard input" if path == "-" else printable(path)
        self.path = os.path.abspath(os.path.expanduser(path))
        self._copy: IO[bytes] | None = None
        self._lock = threading.Lock()
        with failures(self.title, "cannot be read"):
            if path == "-":
                if sys.stdin is None or sys.stdin.isatty():
                    raise DataError("Nothing is piped to standard input. Pipe a table in, or name a file.")
                self._keep(sys.stdin.buffer, progress)
            elif not stat.S_ISREG(os.stat(self.path).st_mode):
                with open(self.path, "rb") as pipe:
                    self._keep(pipe, progress)
        self._identify()

    def raw(self) -> IO[bytes]:
        """The bytes as stored. The stream has no name, so that only its content says what it is."""
        if self._copy:
            return io.BufferedReader(_View(self._copy, self._lock))
        return open(os.open(self.path, os.O_RDONLY | getattr(os, "O_BINARY", 0)), "rb")

    def seekable_source(self) -> str | IO[bytes]:
        if self._copy:
            self._copy.seek(0)
        return self._copy or self.path

    @contextmanager
    def unpacked(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The content, and the stream beneath it, whose position shows the progress."""
        problem = "cannot be unpacked; it is damaged or cut short" if self.packing else "cannot be read"
        with failures(self.title, problem), ExitStack() as stack:
            content = raw = stack.enter_context(self.raw())
            if self.packing == "zip":
                from zipfile import ZipFile

                content = stack.enter_context(ZipFile(raw)).open(self.members[0])
            elif self.packing:
                content = packing.decompressed(raw, self.packing)
            yield stack.enter_context(content), raw

    def start(self, size: int = _START_BYTES) -> bytes:
        """The first bytes of the content: by default, enough to tell its kind."""
        with self.unpacked() as (content, _):
            return content.read(size)

    def unpack(self, progress: Progress | None) -> None:
        """Go on with an unpacked copy, for formats that are not read from front to back."""
        with self.unpacked() as (content, _):
            self._keep(content, progress)
        self._identify()

    def _identify(self) -> None:
        with failures(self.title, "cannot be read"), self.raw() as raw:
            self.packing = packing.packing_of(raw.read(16))
            self.size = raw.seek(0, os.SEEK_END)
            with failures(self.title, "is damaged or cut short"):
                self.members = packing.members_of(raw) if self.packing == "zip" else []
        if any(member.flag_bits & 1 for member in self.members):
            raise DataError(f"{self.title} is an encrypted archive. Unpack it with its password first.")
        if not _WORKBOOK_PARTS.isdisjoint(member.filename for member in self.members):
            self.packing = None
        elif self.packing == "zip" and len(self.members) != 1:
            count = len(self.members)
            raise DataError(f"{self.title} is an archive of {count:,} files. Unpack the one to be read.")

    def _keep(self, stream: IO[bytes], progress: Progress | None) -> None:
        import tempfile

        copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, copy.close)
        while data := _next_part(stream):
            copy.write(data)
            if progress:
                progress(f"Receiving {self.title}", None)
        copy.flush()
        self._copy = copy


def _next_part(stream: IO[bytes]) -> bytes:
    """Waits in short spells, because polars' signal handler leaves a blocked read deaf to Ctrl-C."""
    with suppress(OSError, ValueError):  # not every stream can be watched
        while not select.select([stream], [], [], 0.1)[0]:
            pass
    return cast(io.BufferedIOBase, stream).read1(_COPY_BYTES)


class _View(io.RawIOBase):
    """A position of its own in a shared file."""

    def __init__(self, shared: IO[bytes], lock: threading.Lock) -> None:
        self._shared, self._lock, self._position = cast(io.BufferedRandom, shared), lock, 0

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with self._lock:
            self._shared.seek(self._position)
            self._position = self._shared.seek(offset, whence)
        return self._position

    def readinto(self, buffer: Any) -> int:
        with self._lock:
            self._shared.seek(self._position)
            count = self._shared.readinto(buffer)
        self._position += count
        return count
