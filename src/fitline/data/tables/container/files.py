"""A file's bytes, unpacked, as often as they are needed."""

import io
import os
import select
import stat
import sys
import tempfile
import threading
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, cast

from fitline.core.errors import DataError, FitlineError
from fitline.core.source import StartOver
from fitline.core.text import printable
from fitline.data.request import Progress

_COPY_BYTES = 1 << 20


@contextmanager
def failures(title: str, problem: str) -> Iterator[None]:
    """Turn whatever the system or a library raises into one message."""
    try:
        yield
    except (FitlineError, StartOver):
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
            self.size = self._copy.tell() if self._copy else os.path.getsize(self.path)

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
        from xopen import xopen  # frames have no use for it

        with failures(self.title, "cannot be unpacked; it is damaged or cut short"), ExitStack() as stack:
            raw = stack.enter_context(self.raw())
            if members := self.members():
                content = stack.enter_context(zipfile.ZipFile(raw)).open(members[0])
            else:
                content = xopen(raw, "rb", threads=0)
            yield stack.enter_context(content), raw

    def members(self) -> list[zipfile.ZipInfo]:
        """The files within, if this is a zip archive."""
        with failures(self.title, "is damaged or cut short"), self.raw() as raw:
            if raw.read(4) != b"PK\3\4":
                return []
            with zipfile.ZipFile(raw) as archive:
                return [
                    m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX")
                ]

    def unpack(self, progress: Progress | None) -> None:
        """Go on with an unpacked copy, for formats that are not read from front to back."""
        with self.unpacked() as (content, _):
            self._keep(content, progress)

    def _keep(self, stream: IO[bytes], progress: Progress | None) -> None:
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
