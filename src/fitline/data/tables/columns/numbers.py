"""A column of numbers, and the decision on its decimal mark."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np
import polars as pl

from fitline.data.request import Reading
from fitline.data.tables.columns import spelling
from fitline.data.tables.columns.cells import (
    Reader,
    Values,
    either,
    is_text,
    known,
    named_missing,
    present,
    wrong_kind,
)
from fitline.data.tables.columns.evidence import Evidence, Style
from fitline.data.tables.table import Batch, Table
from fitline.exceptions import DataError
from fitline.moments.source import Array
from fitline.moments.values import WHOLE_FLOATS
from fitline.text import counted, quoted

_MARK_NAMES = {".": "point", ",": "comma"}
_MOST_UNITS = 5  # that a message names
_FLOAT_DIGITS = 16  # with the point
_TWO_WAYS = "^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"  # the only numbers that the two spellings read differently


class Numbers(Reader):
    """Notes the cells that only one spelling can read ("proof"), and those that both can ("doubt")."""

    def __init__(self, table: Table, column: int, reading: Reading, style: Style) -> None:
        super().__init__(table, column, reading, style)
        numbers = (spelling.typed_number(text, style.mark) for text in named_missing(reading))
        self._codes = [number for number in numbers if number is not None]

    def read(self, batch: Batch, keep: Array | None = None) -> Values:
        cells = batch[self.column]
        if is_text(cells):
            values = self._spelled(cells.cast(pl.String), batch, keep)
        elif cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
            values = _typed(cells)
            self.evidence.without_unit += cells.count()
            if self.table.separator and cells.dtype == pl.Int64:
                self._note_whole_numbers(cells)
        else:
            raise wrong_kind(self.table, self.column, cells.dtype, "numbers")
        for code in self._codes:
            values = _without(values, values.array == code)
        if self.style.has_unit:
            lacking = (
                known(values)
                & spelling.units(spelling.undressed(present(cells, self.reading))).is_null().to_numpy()
            )
            values = replace(_without(values, lacking), bad=either(values.bad, lacking))
        return values

    def _spelled(self, cells: pl.Series, batch: Batch, keep: Array | None) -> Values:
        mark = self.style.mark
        if named := named_missing(self.reading):
            cells = cells.set(cells.is_in(named), None)
        plain = cells
        if mark == ",":
            plain = cells.str.replace_all(".", "?", literal=True).str.replace(",", ".", literal=True)
        floats = plain.cast(pl.Float64, strict=False)
        self.evidence.without_unit += floats.count()
        odd = floats.null_count() > cells.null_count()
        if not (self.reading.decimal or mark in self.evidence.proofs):
            self._weigh_plain(cells.set(floats.is_null(), None) if odd else cells, batch)
        bad = None
        if odd:
            rows = (floats.is_null() & cells.is_not_null()).arg_true()
            rewritten, wrong = self._rewritten(present(cells[rows], self.reading), batch, rows, keep)
            plain = plain.clone().scatter(rows, rewritten)
            floats = floats.scatter(rows, rewritten.cast(pl.Float64))
            bad = np.zeros(len(cells), dtype=bool)
            bad[rows.to_numpy()] = wrong.to_numpy()
        array = floats.to_numpy()
        if (abs(array) >= WHOLE_FLOATS).any():
            infinite = np.isinf(array)
            bad = either(bad, infinite)
            array = np.where(infinite, np.nan, array)
            digits = plain.set(pl.Series(np.isnan(array)), None).str.replace(r"\.0*$", "")
            if digits.str.contains("^[-+]?[0-9]{1,300}$").all():
                return replace(_integers(digits), bad=bad)
        return Values(array, bad=bad)

    def _rewritten(
        self, texts: pl.Series, batch: Batch, rows: pl.Series, keep: Array | None
    ) -> tuple[pl.Series, pl.Series]:
        """Cells that no program would read as numbers, as a program writes them; and which are bad."""
        if not texts.count():
            return texts, texts.is_not_null()
        bare = present(spelling.undressed(texts), self.reading)
        units = spelling.units(bare)
        self.evidence.with_unit += units.count()
        self.evidence.without_unit += int(bare.str.contains("[0-9]$").filter(units.is_null()).sum())
        kept = pl.repeat(True, len(rows), eager=True) if keep is None else keep[rows.to_numpy()]
        if self.style.has_unit:
            bare = bare.zip_with(units.is_null(), bare.str.replace(spelling.UNIT, "${1}"))
            self.evidence.units.update(units.filter(kept).drop_nulls().unique())
        if not self.reading.decimal:
            point, comma = (bare.str.contains(spelling.GRAMMAR[mark]) for mark in ".,")
            signs = {
                ".": point & (~comma | bare.str.contains(".", literal=True)),
                ",": comma & (~point | bare.str.contains(",", literal=True)),
            }
            self._weigh(bare, signs, batch, rows)
        rewritten = spelling.plainly(bare, self.style.mark)
        used = texts.set(rewritten.is_null(), None).filter(kept)
        self.evidence.signs.update(used.str.extract(f"({spelling.SIGN})").drop_nulls().unique())
        footnotes = used.str.extract(spelling.FOOTNOTE).drop_nulls()
        self.evidence.footnotes.update(dict(footnotes.alias("").value_counts().rows()))
        return rewritten, bare.is_not_null() & rewritten.is_null()

    def _weigh_plain(self, cells: pl.Series, batch: Batch) -> None:
        mark = self.style.mark
        # One of the first cells is usually proof, and a glance at those costs far less than a search.
        for row, text in enumerate(cells[:8].to_list()):
            if text and mark in text and not re.match(_TWO_WAYS, text):
                self.evidence.proofs[mark] = self.cell(batch, row)
                return
        self._weigh(cells, {mark: cells.str.contains(mark, literal=True)}, batch, None)

    def _weigh(
        self, bare: pl.Series, signs: dict[str, pl.Series], batch: Batch, rows: pl.Series | None
    ) -> None:
        """`signs` has the cells that speak for each mark, whether they prove it or not."""
        evidence = self.evidence
        for mark, found in signs.items():
            if not found.any():
                continue
            stored = mark == "." and self.table.stores_points and (rows is None or self.style.mark == ",")
            doubtful = found & (not stored and bare.str.contains(_TWO_WAYS))
            proving = found & ~doubtful
            if proving.any():
                evidence.proofs.setdefault(mark, self.first_cell(batch, proving, rows))
            if mark not in evidence.proofs and doubtful.any():
                evidence.doubts.setdefault(mark, self.first_cell(batch, doubtful, rows))
                evidence.doubt_ends_in_zero |= (doubtful & bare.str.ends_with("0")).any()
        if self.table.separator and not evidence.proofs:
            self._note_whole_numbers(bare.cast(pl.Int64, strict=False))

    def _note_whole_numbers(self, numbers: pl.Series) -> None:
        if not self.evidence.has_hundreds and numbers.count():
            sizes = abs(numbers.to_numpy())
            small = sizes[sizes < 1000]
            self.evidence.has_tens |= bool((small < 100).any())
            self.evidence.has_hundreds = bool((small >= 100).any())


def decimal_mark(evidence: Evidence, reading: Reading) -> str:
    """The mark that the column proves, or else the one that the other columns show."""
    if reading.decimal:
        return reading.decimal
    if evidence.proofs:
        return next(iter(evidence.proofs))
    return "," if evidence.table_marks == {","} else "."


def has_unit(evidence: Evidence) -> bool:
    """Whether most numbers have a unit. The others are then the bad cells."""
    return evidence.with_unit > evidence.without_unit


def needs_witnesses(evidence: Evidence) -> bool:
    """Whether it matters how the table's other columns spell their numbers."""
    if evidence.proofs:
        return False
    return "," in evidence.doubts or ("." in evidence.doubts and "." not in evidence.table_marks)


def needs_no_text(evidence: Evidence, reading: Reading) -> bool:
    """Whether no further cell such as 1.250 or 900 could change the decision."""
    point_shown = "." in evidence.proofs or "." in evidence.table_marks or "," in evidence.separators
    return decimal_mark(evidence, reading) == "." and (bool(reading.decimal) or point_shown)


def problem(text: str, evidence: Evidence, style: Style) -> str:
    """Why a cell is bad."""
    if "inf" in text.lower()[:4] or "∞" in text or abs(spelling.typed_number(text, ".") or 0) == np.inf:
        return "is not a finite number"
    if not spelling.is_number(text):
        return "is not a number"
    if style.has_unit:
        return "has no unit, unlike most of the column"
    proof = evidence.proofs.get(style.mark)
    reason = f"{quoted(proof.text)} has ({proof.place})" if proof else "--decimal says"
    return f"is not a number with a decimal {_MARK_NAMES[style.mark]}, as {reason}"


def verdict(evidence: Evidence, style: Style) -> Iterator[str]:
    """Notes on how the column was read. Refuses it if that is still in doubt."""
    column, signs, proofs = evidence.column, evidence.signs, evidence.proofs
    ask = "Give --decimal , or --decimal . to say which is the decimal mark."
    if len(proofs) > 1:
        cell = proofs[spelling.OTHER_MARK[style.mark]]
        raise DataError(f"{cell} {problem(cell.text, evidence, style)}. {ask}")
    units = [quoted(unit) for unit in sorted(evidence.units)[:_MOST_UNITS]]
    for found in (sorted(signs), units):
        if len(found) > 1:
            raise DataError(
                f"The {column} mixes {' and '.join(found)}. Convert it to one unit, or choose rows with "
                "--where."
            )
    if units:
        yield f"The numbers in {column} are read without their unit, {units[0]}."
    if "%" in signs:
        yield f"Percentages in {column} are read as written: 5% is 5."
    if footnotes := evidence.footnotes:
        numbers = counted(sum(footnotes.values()), "number")
        yield f"Ignored the footnote mark {' or '.join(sorted(footnotes))} on {numbers} in {column}."
    doubts, shown = evidence.doubts, evidence.table_marks
    if proofs or not doubts:
        return
    if "," in doubts:
        settled = len(shown) == 1 if shown else "," in evidence.separators
    elif style.mark == "," or _points_may_group(evidence):
        settled = bool(shown) or "," in evidence.separators
    else:
        return
    cell = doubts.get(",") or doubts["."]
    if not settled:
        raise DataError(
            f"{cell} could have a decimal mark or a thousands separator, and no other cell settles it. {ask}"
        )
    yield (
        f"{quoted(cell.text)} in {column} is read as {spelling.typed_number(cell.text, style.mark)}; "
        f"--decimal {spelling.OTHER_MARK[style.mark]} reads it the other way."
    )


def as_floats(values: Values) -> Array:
    if values.array.dtype.kind == "m":
        return np.asarray(values.array / np.timedelta64(1, "s"))
    floats = values.array.astype(np.float64, copy=False)
    return floats if values.absent is None else np.where(values.absent, np.nan, floats)


def _points_may_group(evidence: Evidence) -> bool:
    """A point is taken at its word, unless there is a reason to doubt it."""
    # A format that drops the decimals of 50 would drop the last zero of 1.050 too.
    mixed = evidence.has_hundreds or (evidence.has_tens and evidence.doubt_ends_in_zero)
    money = evidence.signs - {"%"}
    return mixed or bool(money) or ";" in evidence.separators or "," in evidence.table_marks


def _typed(cells: pl.Series) -> Values:
    if cells.dtype in (pl.Float64, pl.Float32):
        return Values(cells.to_numpy())
    if cells.dtype == pl.Decimal:
        digits = cells.cast(pl.String).str.replace(r"\.0*$|(\.[0-9]*?)0+$", "${1}")
        if not digits.str.contains(".", literal=True).any():
            return _integers(digits)
        if (digits.str.strip_chars_start("-0.").str.len_bytes() > _FLOAT_DIGITS).any():
            exact = np.array([Fraction(cell or 0) for cell in cells], dtype=object)
            return Values(exact, cells.is_null().to_numpy())
        return Values(digits.cast(pl.Float64).to_numpy())  # through text, which rounds correctly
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
    return Values(values.array, either(values.absent, missing), values.bad)
