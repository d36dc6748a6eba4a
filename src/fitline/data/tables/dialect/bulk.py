"""The fast way through a piece of text. It reads only pieces in which every line is a row of data."""

from collections.abc import Callable, Collection, Sequence
from typing import cast

import numpy as np
import polars as pl

from fitline.data.labels import PADDING
from fitline.data.tables.dialect.body import Role, Rules
from fitline.data.tables.dialect.shape import COMMENT_SIGNS, FIGURE, Row
from fitline.data.tables.table import Batch, Plain
from fitline.data.tables.totals.labelled import may_have_label
from fitline.exceptions import DataError
from fitline.moments import kernel
from fitline.moments.source import Array
from fitline.moments.values import WHOLE_FLOATS

_NEWLINE, _RETURN, _QUOTE = b'\n\r"'
_WAYS: dict[type[pl.DataType], int] = {pl.Float64: 1, pl.Int64: 2}  # as the kernel knows them


class Bulk:
    """Parses a piece at once. Any line that may not be data is checked by the exact way's `Rules`."""

    def __init__(
        self,
        rules: Rules,
        separator: str,
        split: Callable[[Sequence[str], int], list[Row]],
        columns: Collection[int],
        plain: Plain,
    ) -> None:
        self._rules, self._separator, self._split = rules, separator, split
        self._columns, self._plain = sorted(columns), plain
        self._fields, self._header = rules.layout.shape.fields, rules.layout.header
        self._numeric = set(rules.layout.shape.numeric)

    def parsed(self, text: bytes) -> Batch | None:
        """Its lines are numbered from 0."""
        text = text if text.endswith(b"\n") else text + b"\n"
        data = _single_spaced(text) if self._separator == " " else text
        chars = np.frombuffer(data, np.uint8)
        highest, quoted = int(chars.max()), b'"' in data
        if (
            (quoted and data != text)
            or (highest > 127 and not _is_utf8(data))
            or _has_lone_return(data, chars)
        ):
            return None
        lettered = highest >= ord("A")
        signed = any(sign <= highest and sign in data for sign in COMMENT_SIGNS.encode())
        bare = highest <= 127 and not (quoted or signed)
        if bare and (numbers := self._numbers(data, chars, lettered)) is not None:
            is_data = self._all_data(text, self._doubtful(numbers, signed))
            return Batch(numbers, range(numbers.height)) if is_data else None
        spare = range(len(self._header), self._fields)  # after a separator at the end of each line
        # Only if polars reads every column does it notice a row that is too long.
        simple = len(self._columns) == self._fields == len(self._header) and not lettered and not quoted
        ends = None if simple else self._cell_ends(chars, quoted)
        if ends is None and not simple:
            return None
        worded = self._worded(chars, ends) if lettered and ends is not None else []
        watched = [0] if signed else []
        if lettered and self._separator == " ":
            watched.append(self._fields - 1)
        frame = self._frame(data, {*self._columns, *spare, *worded, *watched})
        if frame is None or any(frame[str(column)].count() for column in spare):
            return None
        if simple and frame[:, -1].has_nulls() and self._cell_ends(chars, False) is None:
            return None
        if not self._all_data(text, self._doubtful(frame, signed)):
            return None
        texts = [frame[str(column)] for column in worded if frame[str(column)].dtype == pl.String]
        cells = pl.DataFrame([frame[str(column)] for column in self._columns])
        return Batch(cells, range(cells.height), texts=pl.DataFrame(texts) if texts else None)

    def _numbers(self, data: bytes, chars: Array, lettered: bool) -> pl.DataFrame | None:
        """The columns by the kernel, if they are plain numbers and the others hold no label of a total."""
        plain = self._columns and all(column in self._plain for column in self._columns)
        regular = self._fields == len(self._header) > 1 and self._separator != " "
        if not (regular and plain and kernel.is_compiled()):
            return None
        ways = np.zeros(self._fields, np.int64)
        ways[self._columns] = [_WAYS[self._plain[column]] for column in self._columns]
        values = np.empty((len(self._columns), np.count_nonzero(chars == _NEWLINE)))
        skipped = np.empty(len(data) // 8 + 1, np.int64)
        length = int(kernel.loops.read_numbers(values, skipped, ways, data, self._separator.encode()))
        if length < 0 or (lettered and may_have_label(skipped.view(np.uint8)[:length].tobytes())):
            return None
        columns = zip(self._columns, values, strict=True)
        return pl.DataFrame([pl.Series(str(c), v, nan_to_null=True).cast(self._plain[c]) for c, v in columns])

    def _cell_ends(self, chars: Array, quoted: bool) -> Array | None:
        """Where each cell ends, if each line has the usual number and quotes only enclose whole cells."""
        line_ends = chars == _NEWLINE
        ends = np.flatnonzero(line_ends | (chars == ord(self._separator)))
        if quoted:
            quotes = np.flatnonzero(chars == _QUOTE)
            outside = chars[np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])]
            if not np.isin(outside, [ord(self._separator), _NEWLINE, _RETURN, _QUOTE]).all():
                return None
            ends = ends[quotes.searchsorted(ends) % 2 == 0]
        last = ends[self._fields - 1 :: self._fields]
        regular = len(ends) == np.count_nonzero(line_ends) * self._fields and line_ends[last].all()
        return ends if regular else None

    def _worded(self, chars: Array, ends: Array) -> list[int]:
        """The columns in which two letters stand together."""
        letters = (chars >= ord("A")) & (chars != ord("|"))
        pairs = letters[:-1] & letters[1:]
        pairs[:-1] &= ~letters[2:]  # the last of each word is enough
        cells = ends.searchsorted(np.flatnonzero(pairs))
        return np.flatnonzero(np.bincount(cells % self._fields)).tolist()

    def _frame(self, data: bytes, read: Collection[int]) -> pl.DataFrame | None:
        # polars takes some first letters for the mark of a packed file.
        shield = b"\n" if data[0] > ord("9") else b""
        width = max(self._fields, len(self._header))
        for plain in (self._plain, {}) if self._plain else [{}]:
            rows = pl.scan_csv(
                shield + data,
                skip_lines=len(shield),
                has_header=False,
                separator=self._separator,
                schema={str(column): plain.get(column, pl.String) for column in range(width)},
                missing_columns="insert",
            )
            try:
                frame = (rows if len(read) == width else rows.select(map(str, sorted(read)))).collect()
            except pl.exceptions.PolarsError:
                continue
            if all(_is_exact(frame[str(column)]) for column in plain):
                return frame
        return None

    def _doubtful(self, frame: pl.DataFrame, signed: bool) -> Array:
        """The rows that do not show at a glance that they are data."""
        sure = np.zeros(frame.height, bool)
        for column in sorted(self._numeric.intersection(self._columns)):
            if not sure.all():
                sure |= self._has_figure(frame, column)
        if signed and frame["0"].dtype == pl.String:
            sure &= ~frame["0"].str.contains(rf"^\s*[{COMMENT_SIGNS}]").fill_null(False).to_numpy()
        if self._separator == " " and (last := self._fields - 1) in self._numeric and str(last) in frame:
            sure &= self._has_figure(frame, last)
        return np.flatnonzero(~sure)

    def _has_figure(self, frame: pl.DataFrame, column: int) -> Array:
        """Which cells of a column hold a figure, other than one that is the column's name."""
        cells, name = frame[str(column)], self._header[column] if column < len(self._header) else ""
        textual = cells.dtype == pl.String
        found = cells.str.contains(FIGURE.pattern) if textual else cells.is_not_nan()
        if FIGURE.match(name):
            bare = cells.str.strip_chars(PADDING) if textual else cells
            found &= bare.ne_missing(pl.Series([name]).cast(cells.dtype, strict=False))
        return found.fill_null(False).to_numpy()

    def _all_data(self, text: bytes, doubtful: Array) -> bool:
        """Notes pass for data, as they do on the exact way, if the last line is data."""
        last = text[text.rfind(b"\n", 0, -1) + 1 : -1]
        lines = text.split(b"\n") if len(doubtful) else []
        try:
            rows = self._split(
                [line.decode().rstrip("\r") for line in (*{lines[i] for i in doubtful}, last)], 1
            )
        except DataError:
            return False
        # In aligned text, an empty cell shows that the cells do not come in order.
        moved = self._separator == " " and not all(all(row.cells) for row in rows)
        roles = list(map(self._rules.role, rows))
        return not moved and roles[-1] is Role.DATA and set(roles) <= {Role.DATA, Role.NOTE}


def _is_utf8(data: bytes) -> bool:
    """With no byte-order mark, which only the exact way removes."""
    try:
        return "\ufeff" not in data.decode()
    except UnicodeDecodeError:
        return False


def _has_lone_return(data: bytes, chars: Array) -> bool:
    return b"\r" in data and bool(((chars[:-1] == _RETURN) & (chars[1:] != _NEWLINE)).any())


def _is_exact(floats: pl.Series) -> bool:
    """Neither infinite nor so large that digits may have been lost."""
    ends = cast(list[float | None], [floats.min(), floats.max()])
    return not any(end is not None and abs(end) >= WHOLE_FLOATS for end in ends)


def _single_spaced(data: bytes) -> bytes:
    """Without spaces at the ends of lines, and with one between cells."""
    chars = np.frombuffer(data.replace(b"\t", b" "), np.uint8)
    for neighbour in (slice(None, -2), slice(2, None)):
        beside = np.pad(chars, 1)[neighbour]
        chars = chars[(chars != ord(" ")) | (beside > ord(" "))]
    return chars.tobytes()
