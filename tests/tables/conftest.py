from typing import NamedTuple

import numpy as np
import pytest

from fitline.data.request import Columns, Reading
from fitline.data.tables import open_tables
from fitline.data.tables.dialect import pieces
from fitline.exceptions import FitlineError


class Read(NamedTuple):
    names: tuple
    pairs: list  # (x, y) of each whole row; a date is ISO text
    skipped: int
    lines: list  # of the whole rows
    groups: list
    notes: str


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def settled():
    """One table, with the decision made on how to read it."""

    def settled(data, columns, reading, progress=None):
        (source,), _ = open_tables([data], columns, reading, lambda each: list(each.blocks()), progress)
        return source

    return settled


@pytest.fixture
def read(save, settled):
    """Read text or bytes as a file's content, or anything else as it is."""

    def read(data, x=None, y=None, group=None, **options):
        data = save(data) if isinstance(data, str | bytes) else data
        source = settled(data, Columns(x, y, group=group), Reading(**options))
        blocks = list(source.blocks())
        pairs, lines, groups = [], [], []
        for block in blocks:
            whole = (block.x == block.x) & (block.y == block.y)
            if block.absent is not None:
                whole &= ~block.absent
            xs = np.datetime_as_string(block.x, "auto") if block.x.dtype.kind == "M" else block.x
            pairs += zip(xs[whole].tolist(), block.y[whole].tolist(), strict=True)
            lines += np.array(block.line_numbers)[whole].tolist()
            if block.group is not None:
                groups += [block.labels[i] if i >= 0 else None for i in block.group[whole]]
        skipped = sum(len(block.x) for block in blocks) - len(pairs)
        return Read(source.names, pairs, skipped, lines, groups, " ".join(source.notes))

    return read


@pytest.fixture
def refusal(read):
    """The message with which a table is refused."""

    def refusal(*arguments, **options):
        with pytest.raises(FitlineError) as caught:
            read(*arguments, **options)
        return str(caught.value)

    return refusal


@pytest.fixture
def small_pieces(monkeypatch):
    """A few thousand rows then go the way of a long file: in many pieces, and mostly in bulk."""
    monkeypatch.setattr(pieces, "PIECE_BYTES", 4096)
    monkeypatch.setattr(pieces, "HEAD_BYTES", 1024)
