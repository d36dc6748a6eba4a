"""A column of numbers, whose spelling is decided for the column as a whole."""

import re

import numpy as np
import polars as pl

from fitline.core.errors import DataError
from fitline.core.source import Array, StartOver
from fitline.core.text import quoted
from fitline.core.values import WHOLE_FLOATS
from fitline.data.request import Reading
from fitline.data.tables.columns import spelling
from fitline.data.tables.columns.cells import (
    Values,
    cell_error,
    correction,
    named_missing,
    present,
    wrong_kind,
)
from fitline.data.tables.table import Batch, Notes, Table

_COLUMNS_JUDGED = 100
_MARK_NAMES = {".": "point", ",": "comma"}


class Numbers:
    def __init__(self, table: Table, column: int, reading: Reading) -> None:
        self.table, self.column, self.reading = table, column, reading
        self.mark = reading.decimal or "."
        self._proof = ""  # the cell that settled the mark, and where it is
        self._doubts: dict[str, tuple[int, str]] = {}  # for each mark, the first cell like 1,234
        self._signs: set[str] = set()
        self._examined = False  # whether every cell is searched for proof
        self._codes = [
            number
            for text in named_missing(reading)
            if (number := spelling.typed_number(text, self.mark)) is not None
        ]
        # A point is taken at its word, unless the table gives a reason to doubt it.
        cells = table.sample(column)
        if not reading.decimal and cells.dtype == pl.String:
            self._examined = "," in self._habit or (bool(table.separator) and _points_may_group(cells))
            self.mark = "," if self._habit == {","} else "."

    @property
    def plain(self) -> bool:
        """Whether a cell that a program would read as a number is that number."""
        return self.mark == "." and self._trusted

    @property
    def _habit(self) -> set[str]:
        if self.table.habit is None:
            self.table.habit = _habit(self.table, self.reading)
        return self.table.habit

    @property
    def _trusted(self) -> bool:
        return bool(self.reading.decimal or self._proof or not self._examined)

    def read(self, batch: Batch) -> Values:
        cells = batch[self.column]
        if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
            values = _typed(cells)
        elif cells.dtype in (pl.String, pl.Categorical, pl.Enum):
            values = self._spelled(cells.cast(pl.String), batch)
        else:
            kind = "dates, which can only be x" if cells.dtype in (pl.Date, pl.Datetime) else cells.dtype
            raise wrong_kind(self.table, self.column, kind, "numbers")
        for code in self._codes:
            values = _without(values, values.array == code)
        return values

    def error(self, batch: Batch, row: int) -> DataError:
        text = str(batch[self.column][row]).strip()
        if "inf" in text.lower()[:4] or "∞" in text or np.isinf(spelling.typed_number(text, ".") or 0.0):
            problem = "is not a finite number."
        elif spelling.is_number(text):
            reason = f"as {self._proof} has" if self._proof else "as --decimal says"
            problem = f"is not a number with a decimal {_MARK_NAMES[self.mark]}, {reason}."
        else:
            problem = "is not a number."
            if re.search("[0-9]:[0-9]|[0-9][-/][0-9]", text):
                problem += " A column of dates or times can be x, with --date-format if need be."
        return cell_error(self.table, batch, self.column, row, f"{problem} {correction(text)}")

    def finish(self, notes: Notes) -> None:
        """Judge what only the whole column shows."""
        column = self.table.mention(self.column)
        if len(self._signs) > 1:
            raise DataError(
                f"{self.table.subject}: {column} mixes {' and '.join(sorted(self._signs))}. "
                "Convert it to one unit, or choose rows with --where."
            )
        if self._signs == {"%"}:
            notes[f"percent {column}"] = f"Percentages in {column} are read as written: 5% is 5."
        if self._proof or not self._doubts:
            return
        line, text = min(self._doubts.values())
        if len(self._doubts) != 1 or len(self._habit) != 1:
            raise DataError(
                f"{self.table.place(line)}: {quoted(text)} in {column} could have a decimal mark or a "
                "thousands separator, and no other cell settles it. Give --decimal , or --decimal . to say "
                "which is the decimal mark."
            )
        notes[f"mark {column}"] = (
            f"{quoted(text)} in {column} is read as {spelling.typed_number(text, self.mark)}; "
            f"--decimal {spelling.OTHER_MARK[self.mark]} reads it the other way."
        )

    def _spelled(self, cells: pl.Series, batch: Batch) -> Values:
        plain = cells
        if self.mark == ",":
            plain = cells.str.replace_all(".", "?", literal=True).str.replace(",", ".", literal=True)
        floats = plain.cast(pl.Float64, strict=False)
        odd = floats.is_null() if self._trusted else floats.is_null() | cells.str.contains("[.,]")
        odd &= cells.is_not_null()
        bad = np.zeros(len(cells), dtype=bool)
        if odd.any():
            rows = odd.arg_true()
            texts = present(cells[rows], self.reading)
            self._signs.update(texts.str.extract(spelling.SIGN, 0).drop_nulls().unique())
            bare = present(spelling.undressed(texts), self.reading)
            if not (self.reading.decimal or self._proof):
                self._weigh(bare, batch, rows)
            rewritten = spelling.plainly(bare, self.mark)
            plain = plain.clone().scatter(rows, rewritten)
            floats = floats.scatter(rows, rewritten.cast(pl.Float64))
            bad[rows.to_numpy()] = (bare.is_not_null() & rewritten.is_null()).to_numpy()
        array = floats.to_numpy()
        if (abs(array) >= WHOLE_FLOATS).any():
            infinite = np.isinf(array)
            bad |= infinite & present(cells, self.reading).is_not_null().to_numpy()
            array = np.where(infinite, np.nan, array)
            digits = plain.set(pl.Series(np.isnan(array)), None).str.replace(r"\.0*$", "")
            if digits.str.contains("^[-+]?[0-9]{1,300}$").all():
                exact = _integers(digits)
                return Values(exact.array, exact.absent, bad)
        return Values(array, bad=bad)

    def _weigh(self, bare: pl.Series, batch: Batch, rows: pl.Series) -> None:
        """Look for a cell that only one spelling can read."""
        fits = {mark: bare.str.contains(grammar) for mark, grammar in spelling.GRAMMAR.items()}
        if not self._examined:
            if (fits[","] & (bare.str.contains(",", literal=True) | ~fits["."])).any():
                self._examined = True
                raise StartOver
            return

        def first(found: pl.Series) -> tuple[int, str]:
            row = rows[found.arg_true()[0]]
            return int(batch.lines[row]), str(batch[self.column][row]).strip()

        proofs = {mark: fits[mark] & ~fits[spelling.OTHER_MARK[mark]] for mark in fits}
        likelier = max(proofs, key=lambda mark: proofs[mark].sum())
        if proofs[likelier].any():
            line, text = first(proofs[likelier])
            self._proof = f"{quoted(text)} in {self.table.row_word} {line}"
            if likelier != self.mark:
                self.mark = likelier
                raise StartOver
        for mark in fits:
            if (doubtful := fits[mark] & bare.str.contains(mark, literal=True)).any():
                self._doubts.setdefault(mark, first(doubtful))


def as_floats(values: Values) -> Array:
    floats = values.array.astype(np.float64, copy=False)
    return floats if values.absent is None else np.where(values.absent, np.nan, floats)


def _habit(table: Table, reading: Reading) -> set[str]:
    """The decimal marks that the table's columns of numbers show, or else that its separator suggests."""
    samples = [table.sample(column) for column in range(len(table.header))] if table.title else []
    texts = [cells for cells in samples if cells.dtype == pl.String]
    suggested = {",": {"."}, ";": {".", ","}}.get(table.separator, set())
    commas = table.separator == ";" or (texts and pl.concat(texts).str.contains(",[0-9]").any())
    if not texts or (suggested and not commas):
        return suggested
    filled = [present(cells, reading).drop_nulls() for cells in texts[:_COLUMNS_JUDGED]]
    numbers = [cells for cells in filled if all(map(spelling.is_number, cells[:20]))]
    return (spelling.marks_shown(pl.concat(numbers)) if numbers else set()) or suggested


def _points_may_group(cells: pl.Series) -> bool:
    """Whether every point is like that in 1.250, beside a currency sign or a whole number like 900."""
    pointed = cells.filter(cells.str.contains(r"[0-9]\.[0-9]"))
    if pointed.is_empty() or not pointed.str.contains(r"^[^0-9]*[1-9][0-9]{0,2}\.[0-9]{3}[^0-9%]*$").all():
        return False
    return cells.str.contains(rf"^\s*-?[1-9][0-9]{{2}}\s*$|{spelling.SIGN}").any()


def _typed(cells: pl.Series) -> Values:
    if cells.dtype in (pl.Float64, pl.Float32):
        return Values(cells.to_numpy())
    if cells.dtype == pl.Decimal:
        # Through text, which rounds correctly.
        digits = cells.cast(pl.String).str.replace(r"\.0*$", "")
        return (
            Values(digits.cast(pl.Float64).to_numpy())
            if digits.str.contains(r"\.").any()
            else _integers(digits)
        )
    if cells.dtype in (pl.Int64, pl.UInt64, pl.Int128, pl.UInt128):
        return _integers(cells)
    return Values(cells.cast(pl.Float64).to_numpy())


def _integers(cells: pl.Series) -> Values:
    absent = cells.is_null().to_numpy() if cells.has_nulls() else None
    narrow = cells.cast(pl.Int64, strict=False)
    if narrow.null_count() > cells.null_count():
        return Values(np.array([int(cell or 0) for cell in cells], dtype=object), absent)
    return Values((narrow if absent is None else narrow.fill_null(0)).to_numpy(), absent)


def _without(values: Values, missing: Array) -> Values:
    if values.array.dtype.kind == "f":
        return Values(np.where(missing, np.nan, values.array), bad=values.bad)
    return Values(values.array, missing if values.absent is None else missing | values.absent, values.bad)
