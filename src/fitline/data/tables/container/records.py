"""JSON and JSON Lines. Nested objects give columns such as `train.loss`."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any, NamedTuple

import numpy as np
import polars as pl

from fitline.data.request import Reading
from fitline.data.tables.columns.choice import folded
from fitline.data.tables.container.epochs import WholeNumbers
from fitline.data.tables.container.files import File, failures
from fitline.data.tables.container.shapes import Record, chosen, flat_record, tables_in
from fitline.data.tables.container.stored import as_text, has_commas
from fitline.data.tables.table import SAMPLE_ROWS, Batch, Notes, Plain, Table, Wanted
from fitline.exceptions import DataError, OptionError
from fitline.text import quoted

MOST_CHARACTERS = 1 << 26  # of a document, or of one line of JSON Lines
MOST_KEYS = 20_000
_PIECE_CHARACTERS = 1 << 21
_SPACE = re.compile(r"\s*")
_TYPES: list[tuple[type[pl.DataType], set[type]]] = [
    (pl.Boolean, {bool}),
    (pl.Int64, {int, np.int64}),
    (pl.Float64, {int, float}),
]


class _Records(NamedTuple):
    records: list[Record]
    lines: Sequence[int]
    share: float = 1


class JsonTable(Table):
    """Goes through the records once to learn the columns, for a key may first appear in the last."""

    def __init__(
        self, title: str, pieces: Callable[[], Iterator[_Records]], wanted: Wanted, reading: Reading
    ) -> None:
        self.title, self._pieces, self._mark = title, pieces, reading.decimal
        self._firsts: dict[str, list[Any]] = defaultdict(list)
        self._kinds: dict[str, set[type]] = defaultdict(set)
        self._wholes: dict[str, WholeNumbers] = defaultdict(WholeNumbers)
        self._commas = False
        for piece in pieces():
            present: dict[str, list[Any]] = defaultdict(list)
            for record in piece.records:
                for key, value in record.items():
                    present[key].append(value)
            for key, values in present.items():
                self._learn(key, [value for value in values if value is not None])
            if len(self._kinds) > MOST_KEYS:
                raise DataError(f"{title} has more keys than the limit of {MOST_KEYS:,} columns.")
        if not self._kinds:
            raise DataError(f"{title} has no rows of data.")
        self.stores_points = not self._commas
        self._keys = list(self._kinds)
        self.header = [key.encode(errors="replace").decode() for key in self._keys]
        meanings = {
            column: self._wholes[key].meaning(key)
            for column, key in enumerate(self._keys)
            if self._kinds[key] == {int} and reading.date_format is None
        }
        self._dates = {column for column in meanings if meanings[column] == "dates"}
        self._unclear = {c for c in meanings if meanings[c] == "unclear" and self._may_be_chosen(c, wanted)}

    def sample(self, column: int) -> pl.Series:
        return self._series(column, self._firsts[self._keys[column]])

    def batches(self, columns: Collection[int], plain: Plain, notes: Notes) -> Iterator[Batch]:
        for column in sorted(self._unclear.intersection(columns)):
            raise DataError(
                f"{self.title}: {self._firsts[self._keys[column]][0]} in {self.mention(column)} could be a "
                "time in milliseconds, and so could all the others. If they are, save them as ISO text, as "
                'with to_json(date_format="iso"). Give --date-format none to fit them as numbers.'
            )
        for column in sorted(self._dates.intersection(columns)):
            notes[f"dates {column}"] = (
                f"Read {self.mention(column)} as dates, in milliseconds since 1970; --date-format none reads "
                "it as numbers."
            )
        columns = {*columns, *self.text_columns()}
        for records, lines, share in self._pieces():
            cells = {
                str(c): self._series(c, [record.get(self._keys[c]) for record in records]) for c in columns
            }
            frame = pl.DataFrame(cells)
            yield Batch(frame, np.array(lines, dtype=np.int64), share, texts=frame)

    def _may_be_chosen(self, column: int, wanted: Wanted) -> bool:
        """Whether the column may be fitted, and is not just read along with the others."""
        names = {folded(name) for name in (*wanted.named, wanted.likely) if name is not None}
        is_named = not names.isdisjoint([folded(self.header[column]), str(column + 1)])
        return is_named or len(names) < wanted.usable or bool(wanted.ranges)

    def _learn(self, key: str, values: list[Any]) -> None:
        firsts, kinds = self._firsts[key], set(map(type, values))
        firsts += values[: SAMPLE_ROWS - len(firsts)]
        if int in kinds and any(type(value) is int and abs(value) >= 1 << 53 for value in values):
            # Floats would lose digits, and past 64 bits only text keeps them.
            kinds.add(np.int64 if all(type(v) is int and abs(v) < 1 << 63 for v in values) else str)
        if kinds == {int}:
            self._wholes[key].add(values)
        self._kinds[key] |= kinds
        self._commas = self._commas or (str in kinds and has_commas(values))

    def _series(self, column: int, values: list[Any]) -> pl.Series:
        """Of one type in every piece: numbers if all of the column's values are, or else text."""
        kinds = self._kinds[self._keys[column]]
        with failures(self.title, f"has a value in {self.mention(column)} that cannot be read"):
            if column in self._dates:
                return pl.Series(values, dtype=pl.Int64).cast(pl.Datetime("ms"))
            for dtype, holds in _TYPES:
                if kinds and kinds <= holds:
                    return pl.Series(values, dtype=dtype)
            mark = self._mark or "."
            return pl.Series(
                [v if v is None else as_text(v, mark, self._commas) for v in values], dtype=pl.String
            )


def open_json(file: File, encoding: str, wanted: Wanted, reading: Reading) -> JsonTable | None:
    """None for a table of text that only has JSON above it."""
    with _text(file, encoding) as (text, _):
        start = list(islice(filter(str.strip, iter(lambda: _limited(file, text.readline), "")), 2))
        if len(start) == 2 and _is_record(start[0]) and start[1].lstrip().startswith("{"):
            if reading.sheet is not None:
                raise OptionError("--sheet does not apply to JSON Lines. Leave it out.")
            table = JsonTable(file.title, lambda: _lines(file, encoding, reading.span), wanted, reading)
            table.row_word = "line"
            return table
    with _text(file, encoding) as (text, _):
        content = text.read(MOST_CHARACTERS)
    values = _documents(file, content, reading)
    if values is None:
        return None
    if reading.span_option:
        raise OptionError(f"{reading.span_option} does not apply to a JSON document. Leave it out.")
    names = {folded(name) for name in wanted.named}
    with failures(file.title, "is nested too deeply"):
        tables = dict(tables_in(values[0] if len(values) == 1 else values, "", names))
    name = chosen(file.title, tables, names, reading)
    records = tables[name]
    if isinstance(records, str):
        raise DataError(f"{file.title}: {records}")
    whole = _Records(records, range(1, len(records) + 1))
    table = JsonTable(file.title, lambda: iter([whole]), wanted, reading)
    table.row_word = "record"
    table.row_names = [column for column, key in enumerate(table.header) if key == "index"]
    if len(tables) > 1 and reading.sheet is None:
        table.notes = [f"Read the table under {quoted(name)}."]
    return table


@contextmanager
def _text(file: File, encoding: str) -> Iterator[tuple[IO[str], IO[bytes]]]:
    with file.unpacked() as (content, raw), io.TextIOWrapper(content, encoding) as text:
        try:
            yield text, raw
        except UnicodeDecodeError:
            raise DataError(
                f"{file.title} has bytes that do not fit its encoding. Name it, as in --encoding cp1252."
            ) from None


def _limited(file: File, read: Callable[[int], str]) -> str:
    if len(text := read(MOST_CHARACTERS)) == MOST_CHARACTERS:
        raise _too_long(file)
    return text


def _too_long(file: File) -> DataError:
    return DataError(
        f"{file.title} has JSON longer than the limit of {MOST_CHARACTERS >> 20} MB. Save it as JSON Lines, "
        "with one record on each line."
    )


def _is_record(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def _lines(file: File, encoding: str, span: range) -> Iterator[_Records]:
    decode = json.JSONDecoder().raw_decode
    with _text(file, encoding) as (text, raw):
        records: list[Record] = []
        lines: list[int] = []
        size = 0
        for number, line in enumerate(iter(lambda: _limited(file, text.readline), ""), 1):
            if number >= span.stop:
                break
            if number < span.start or not (line := line.strip()):
                continue
            try:
                record, end = decode(line)
            except (ValueError, RecursionError):
                record, end = None, 0
            if end < len(line) or not isinstance(record, dict):
                advice = f", or read up to it with --lines {span.start}-{number - 1}" if size else ""
                raise DataError(
                    f"{file.title}, line {number}: {quoted(line)} is not one whole JSON object. "
                    f"Correct it{advice}."
                )
            if size >= _PIECE_CHARACTERS:
                yield _Records(records, lines, min(raw.tell() / file.size, 0.99))
                records, lines, size = [], [], 0
            records.append(flat_record(record) if line.count("{") > 1 else record)
            lines.append(number)
            size += len(line)
        yield _Records(records, lines)


def _documents(file: File, content: str, reading: Reading) -> list[Any] | None:
    """The values that follow one another, as jq prints them. None if they may be a title."""
    values: list[Any] = []
    decode, end = json.JSONDecoder().raw_decode, 0
    cut = len(content) == MOST_CHARACTERS
    while (space := _SPACE.match(content, end)) and (start := space.end()) < len(content):
        if len(values) == 1 and content[start] not in "[{" and content[start : start + 2] != ",\n":
            return None
        try:
            value, end = decode(content, start)
        except (ValueError, RecursionError) as error:
            if reading.span_option:
                return None
            if not cut:
                raise DataError(f"{file.title} is not valid JSON ({error}). Correct it.") from None
            break
        values.append(value)
    if cut:
        raise _too_long(file)
    return values
