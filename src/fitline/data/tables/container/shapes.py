"""The shapes in which a JSON document holds a table."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any

from fitline.data.request import Reading
from fitline.data.tables.columns.choice import folded
from fitline.exceptions import DataError
from fitline.text import quoted

Record = dict[str, Any]


def flat_record(record: Record, prefix: str = "") -> Record:
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= flat_record(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def tables_in(value: Any, path: str, names: set[str]) -> Iterator[tuple[str, list[Record] | str]]:
    """Each table within a value, under its path: its records, or what is wrong with it."""
    if isinstance(value, list):
        if value and all(isinstance(item, dict | None) for item in value):
            yield path, [flat_record(item or {}) for item in value]
        elif value and all(map(_is_series, value)):
            headed = all(isinstance(cell, str) for cell in value[0]) and (
                names & set(map(folded, value[0])) or not any(re.match(r"\W*[0-9]", c) for c in value[0])
            )
            yield path, _rows(value[0], value[1:]) if headed else _rows(range(1, len(value[0]) + 1), value)
        elif not _is_series(value):
            for position, item in enumerate(value, 1):
                yield from tables_in(item, f"{path}.{position}".lstrip("."), names)
    elif isinstance(value, dict):
        members = list(value.values())
        if (
            _is_series(value.get("columns"))
            and isinstance(rows := value.get("data"), list)
            and all(map(_is_series, rows))
        ):
            yield path, _rows(value["columns"], rows)
        elif len(members) > 1 and all(isinstance(m, dict) and _is_series(list(m.values())) for m in members):
            yield path, _crossed(value, names)
        else:
            if columns := {key: member for key, member in value.items() if member and _is_series(member)}:
                yield path, _columns(columns, names)
            for key, member in value.items():
                if key != "schema":
                    yield from tables_in(member, f"{path}.{key}".lstrip("."), names)


def _is_series(value: Any) -> bool:
    return isinstance(value, list) and {list, dict}.isdisjoint(map(type, value))


def _rows(header: Sequence[Any], rows: list[list[Any]]) -> list[Record] | str:
    keys = list(map(str, header))
    if len(set(keys)) < len(keys):
        return "two columns have the same name. Rename one."
    for number, row in enumerate(rows, 1):
        if len(row) != len(keys):
            return (
                f"record {number} has {len(row):,} values, not {len(keys):,}. Write null for a missing one."
            )
    return [dict(zip(keys, row, strict=True)) for row in rows]


def _columns(columns: dict[str, list[Any]], names: set[str]) -> list[Record] | str:
    """Lists of equal length. One of another length is no column, if the columns wanted are named."""
    named = [key for key in columns if folded(key) in names]
    first, *others = named if named and len(named) == len(names) else columns
    for key in others:
        if len(columns[key]) != len(columns[first]):
            return (
                f"{quoted(first)} has {len(columns[first]):,} values and {quoted(key)} "
                f"{len(columns[key]):,}, so they cannot be paired. Write null for a missing one, or name "
                "lists of equal length."
            )
    kept = {key: values for key, values in columns.items() if len(values) == len(columns[first])}
    return [dict(zip(kept, row, strict=True)) for row in zip(*kept.values(), strict=True)]


def _crossed(outer: dict[str, Record], names: set[str]) -> list[Record]:
    """An object of objects: columns of labelled cells, as pandas writes them, or else labelled records."""
    inner = {key: None for member in outer.values() for key in member}

    def likeness(keys: Collection[str]) -> tuple[bool, bool]:
        words = {folded(key) for key in keys if not re.match("-?[0-9]", key)}
        return bool(words & names), bool(words)

    if likeness(inner) > likeness(outer):
        return _labelled(outer)
    records: dict[str, Record] = {label: {} for label in inner}
    for key, cells in outer.items():
        for label, cell in cells.items():
            records[label][key] = cell
    return _labelled(records)


def _labelled(records: dict[str, Record]) -> list[Record]:
    """Each record with its label as "index". Keys are always text, even those that pandas had as numbers."""
    are_whole = all(re.fullmatch("0|-?[1-9][0-9]{0,14}", label) for label in records)
    return [
        {**record, "index": record.get("index", int(label) if are_whole else label)}
        for label, record in records.items()
    ]


def chosen(title: str, tables: dict[str, list[Record] | str], names: set[str], reading: Reading) -> str:
    """The table that --sheet names, or else the one that has the columns."""
    if not tables:
        raise DataError(f"{title} holds no table: expected a list of records, or an object of columns.")
    if reading.sheet is not None:
        found = [path for path in tables if folded(path or ".") == folded(reading.sheet)]
    else:
        found = [
            path
            for path, records in tables.items()
            if not isinstance(records, str) and names <= set(map(folded, set().union(*records)))
        ] or list(tables)
    if len(found) != 1:
        listed = ", ".join(quoted(path or ".") for path in islice(tables, 20))
        raise DataError(f"{title} has tables under {listed}. Choose one of these with --sheet.")
    return found[0]
