"""Blocks kept in a nameless temporary file, which is much quicker to read again than text."""

import os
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
            self.keep(block)
            yield block

    def keep(self, block: Block) -> int:
        """Write a block to the file, and return where it starts."""
        start = self._file.seek(0, os.SEEK_END)
        pickle.dump(block, self._file, pickle.HIGHEST_PROTOCOL)
        self._file.flush()
        self._starts.append(start)
        return start

    def block(self, start: int) -> Block:
        self._file.seek(start)
        return pickle.load(self._file)  # type: ignore[no-any-return]

    def blocks(self) -> Iterator[Block]:
        return map(self.block, self._starts)
