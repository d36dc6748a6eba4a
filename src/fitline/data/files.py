"""Finding the files that a user means, and adding up what is in several."""

import glob
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from fitline.core.errors import DataError
from fitline.core.source import Source
from fitline.core.summary import Summary, summarise
from fitline.core.text import printable, quoted
from fitline.core.variables import Variables
from fitline.data.request import Columns, Progress, Reading


def paths_in(data: Any) -> list[str] | None:
    """The files meant by a path, a pattern or a list of those; None if `data` is something else."""
    items = list(data) if isinstance(data, list | tuple) else [data]
    if not items or not all(isinstance(item, str | os.PathLike) for item in items):
        return None
    paths: dict[str, str] = {}
    for name in map(os.fspath, items):
        # A file that exists is meant literally, whatever its name looks like.
        for path in [name] if os.path.lexists(name) else sorted(glob.glob(name)) or [name]:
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
) -> tuple[Sequence[Source], Summary]:
    """The parts of one data set, as sources that can be read any number of times, and their summary."""
    from fitline.data.tables import open_tables

    sources, settled = open_tables(tables, columns, reading, partial(summarise_part, variables), progress)
    return sources, add_up(
        tables if len(tables) > 1 else [""], settled.results, settled.notes_of_parts, settled.notes
    )


def summarise_part(variables: Variables, source: Any) -> Summary:
    return summarise(source, replace(variables, group_name=source.group_name))


def add_up(
    names: Sequence[str],
    parts: Sequence[Summary],
    notes_of_parts: Iterable[Sequence[str]],
    notes: Sequence[str],
) -> Summary:
    """Add named parts of one data set, which must agree on what x and y are."""
    filled = [
        (n, part)
        for n, part in zip(names, parts, strict=True)
        if part.whole.moments.rows or part.whole.skipped
    ]
    (first_name, total), *others = filled or [(names[0], parts[0])]
    expected = [total.variables.x_name, total.variables.y_name]
    for name, part in others:
        found = [part.variables.x_name, part.variables.y_name]
        if [text.strip().casefold() for text in found] != [text.strip().casefold() for text in expected]:
            raise DataError(
                f"x and y are {' and '.join(map(quoted, expected))} in {printable(first_name)}, but "
                f"{' and '.join(map(quoted, found))} in {printable(name)}. Name them with -x and -y."
            )
        total += part
    own = (
        f"{printable(n)}: {note}" if n else note
        for n, each in zip(names, notes_of_parts, strict=True)
        for note in each
    )
    return replace(total, notes=(*own, *notes))
