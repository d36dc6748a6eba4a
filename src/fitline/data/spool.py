"""Blocks kept in a nameless temporary file, which is much quicker to read again than text."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

from fitline.moments.source import Block


class Spool:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._starts: list[int] = []
        weakref.finalize(self, self._file.close)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle leaves the rows behind."""
        return Spool, ()

    def keeping(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """The same blocks, each kept as it passes."""
        for block in blocks:
            self._starts.append(self._file.tell())
            pickle.dump(block, self._file, pickle.HIGHEST_PROTOCOL)
            yield block

    def blocks(self) -> Iterator[Block]:
        for start in self._starts:
            self._file.seek(start)
            yield pickle.load(self._file)
