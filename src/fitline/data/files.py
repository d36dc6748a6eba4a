"""Finding the files that a user means, and adding up what is in several."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from fitline.data.label_order import natural_key
from fitline.data.request import Columns, Progress, Reading
from fitline.data.spool import Spool
from fitline.data.summary import Summary, summarise
from fitline.exceptions import DataError
from fitline.moments.source import Block, Source
from fitline.stats.variables import Variables
from fitline.text import printable, quoted

if TYPE_CHECKING:
    from fitline.data.tables import TableSource
    from fitline.data.tables.wide.source import WideSource

MOST_KEPT_ROWS = 1 << 20


class Room:
    """Where the files of a data set keep their blocks: in memory, and then in a spool if that is wanted."""

    def __init__(self, *, spooling: bool) -> None:
        self._rows_left, self._spooling = MOST_KEPT_ROWS, spooling

    def keep(self, block: Block) -> Callable[[], Block] | None:
        """Keep a block. Returns a function that fetches it again, or None if there is no room."""
        self._rows_left -= len(block.x)
        if self._rows_left >= 0:
            return lambda: block
        if not self._spooling:
            return None
        try:
            start, labels = self._spool.keep(replace(block, labels=())), block.labels
        except OSError:  # a full disk: the file can still be parsed again
            self._spooling = False
            return None
        return lambda: replace(self._spool.block(start), labels=labels)

    @cached_property
    def _spool(self) -> Spool:
        return Spool()


class Kept:
    """A table that is read once, if there is room for its blocks. A frame in one block needs no room."""

    def __init__(self, source: Source, room: Room | None) -> None:
        self._source, self._room = source, room
        self.is_frame = room is None  # and so one block, which may be a view of what its owner can change
        self.names, self.group_name, self.place = source.names, source.group_name, source.place
        self.notes, self.label_order, self.y_columns = source.notes, source.label_order, source.y_columns
        self.derived_from = source.derived_from
        self.stated_units = source.stated_units
        self.kept: list[Callable[[], Block]] | None = None

    @classmethod
    def holding(cls, source: Source, blocks: Sequence[Block]) -> "Kept":
        """These blocks in place of the source's own."""
        held = cls(source, Room(spooling=False))
        held.kept = [partial(blocks.__getitem__, position) for position in range(len(blocks))]
        return held

    def blocks(self) -> Iterator[Block]:
        if self.kept is not None:
            yield from (fetch() for fetch in self.kept)
            return
        kept: list[Callable[[], Block]] | None = []
        for block in self._source.blocks():
            fetch = self._room.keep(block) if self._room else partial(replace, block)
            if kept is not None and fetch:
                kept.append(fetch)
            else:
                kept = None
            yield block
        self.kept = kept


def paths_in(data: Any) -> list[str] | None:
    """The files meant by a path, a pattern or a list of those; None if `data` is something else."""
    items = list(data) if isinstance(data, list | tuple) else [data]
    if not items or not all(isinstance(item, str | os.PathLike) for item in items):
        return None
    paths: dict[str, str] = {}
    for name in map(os.fspath, items):
        # A file that exists is meant literally, whatever its name looks like.
        for path in [name] if os.path.lexists(name) else sorted(glob.glob(name), key=natural_key) or [name]:
            if os.path.realpath(path) in paths:
                raise DataError(f"{printable(path)} is given twice, so its rows would count twice.")
            paths[os.path.realpath(path)] = path
    return list(paths.values())


def summarise_tables(
    tables: Sequence[Any],
    columns: Columns,
    reading: Reading,
    variables: Variables,
    progress: Progress | None = None,
    *,
    carry: bool = False,
    spooling: bool = False,
) -> tuple[Sequence[Source], Summary]:
    """The parts of one data set, as sources that can be read any number of times, and their summary.

    `carry` is as in `summarise`. `spooling` is for files that will be read again.
    """
    from fitline.data.tables import open_tables, open_wide_tables

    kept: dict[int, Source] = {}
    room = Room(spooling=spooling)

    def use(source: "TableSource | WideSource") -> Summary:
        if source.scan.table.at_once:
            kept[id(source)] = Kept(source, None)
        else:
            kept[id(source)] = Kept(source, room) if isinstance(tables[0], str) else source
        return summarise(kept[id(source)], variables, carry=carry)

    opening = open_tables if columns.across is None else open_wide_tables
    sources, settled = opening(tables, columns, reading, use, progress)
    names = tables if len(tables) > 1 else [""]
    return [kept[id(each)] for each in sources], add_up(
        names, settled.results, settled.notes_of_parts, settled.notes
    )


def add_up(
    names: Sequence[str],
    parts: Sequence[Summary],
    notes_of_parts: Iterable[Sequence[str]],
    notes: Sequence[str],
) -> Summary:
    """Add named parts of one data set, which must agree on what x and y are."""
    filled = [(n, part) for n, part in zip(names, parts, strict=True) if part.rows or part.skipped]
    (first_name, total), *others = filled or [(names[0], parts[0])]
    _refuse_mixed_units(filled)
    expected = [total.variables.x.name, total.variables.y.name]
    for name, part in others:
        found = [part.variables.x.name, part.variables.y.name]
        if [text.strip().casefold() for text in found] != [text.strip().casefold() for text in expected]:
            raise DataError(
                f"x and y are {' and '.join(map(quoted, expected))} in {printable(first_name)}, but "
                f"{' and '.join(map(quoted, found))} in {printable(name)}. Name them with -x and -y."
            )
        for one, other in zip_longest(total.variables.y_columns, part.variables.y_columns, fillvalue=""):
            if one != other:
                raise DataError(
                    f"y has {quoted(one)} in {printable(first_name)} where it has {quoted(other)} in "
                    f"{printable(name)}. Name each column, and spell it alike in every file."
                )
        total += part
    own = (
        f"{printable(n)}: {note}" if n else note
        for n, each in zip(names, notes_of_parts, strict=True)
        for note in each
    )
    return replace(total, notes=(*own, *notes))


def _refuse_mixed_units(parts: Sequence[tuple[str, Summary]]) -> None:
    for at, axis in enumerate("xy"):
        stated = {unit: name for name, part in parts if (unit := part.variables[:2][at].stated_unit)}
        if len(stated) > 1:
            first, second, *_ = (f"{quoted(unit)} in {printable(name)}" for unit, name in stated.items())
            raise DataError(
                f"{axis} is in {first}, but in {second}. Convert it to one unit, and spell that alike."
            )
