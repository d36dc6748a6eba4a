"""Finding the files that a user means, and adding up what is in several."""

import glob
import os
from collections.abc import Sequence
from dataclasses import replace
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


def summarise_table(
    table: Any, columns: Columns, reading: Reading, variables: Variables, progress: Progress | None = None
) -> tuple[Source, Summary]:
    from fitline.data.tables import open_table

    source = open_table(table, columns, reading, progress)
    return source, summarise(source, replace(variables, group_name=source.group_name))


def add_up(parts: Sequence[tuple[str, Summary]]) -> tuple[str, Summary]:
    """Add named parts of one data set, which must agree on what x and y are."""
    (first_name, total), *others = parts
    expected = [total.variables.x_name, total.variables.y_name]
    for name, part in others:
        found = [part.variables.x_name, part.variables.y_name]
        if [text.strip().casefold() for text in found] != [text.strip().casefold() for text in expected]:
            raise DataError(
                f"x and y are {' and '.join(map(quoted, expected))} in {printable(first_name)}, but "
                f"{' and '.join(map(quoted, found))} in {printable(name)}. Name them with -x and -y."
            )
        total += part
    return first_name, total


def as_part(name: str, summary: Summary) -> tuple[str, Summary]:
    """A summary whose notes say which part they are about."""
    return name, replace(summary, notes=tuple(f"{printable(name)}: {note}" for note in summary.notes))
