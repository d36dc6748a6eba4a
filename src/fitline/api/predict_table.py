"""Predictions for the rows of a table, beside the table's own columns."""

import math
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from fitline.api.predict import (
    DILUTION_RULE,
    Answers,
    ByGroup,
    invert,
    marks_of,
    new_weight,
    parallel,
    predict,
    results_of,
    with_dilution,
)
from fitline.data.files import paths_in
from fitline.data.output import located
from fitline.data.request import Column, Reading
from fitline.data.selection import selected_by
from fitline.data.tables import WholeTable, read_rows
from fitline.exceptions import DataError, FitlineError, OptionError
from fitline.methods.line_table import LineTable
from fitline.moments.source import Array, parts_of
from fitline.moments.values import as_dates, is_dated, offsets
from fitline.show.prediction_report import ColumnRoles
from fitline.stats.dilution import Readings, at_each_dilution
from fitline.stats.records import entries_of
from fitline.text import Audience, counted, listed_first, number, printable, quoted

_MOST_NAMED = 20
_DILUTION_HEADER = re.compile(r"dilution|(?<![a-z])dil(?![a-z])|^df$", re.IGNORECASE)


class _Questions(NamedTuple):
    """The values to predict at: one for each row, or for each sample once replicates are averaged."""

    values: Array
    spread: Array | None  # each one's weight or sigma
    replicates: Array
    rows: Array  # which row of the table each stands for
    own_sd: Array | None = None  # of its replicates
    dilution: Array | None = None  # NaN where its replicates' differ
    members: Sequence[Array] = ()  # the rows of its replicates


def predict_table(
    lines: LineTable | ByGroup,
    data: Any,
    reading: Reading,
    *,
    near: float,
    column: Column | None,
    inverse: bool,
    by: Column | None,
    dilution: float | str | None,
    weights: float | str | None,
    sigma: float | str | None,
) -> Answers:
    """`weights`, `sigma` and `dilution` are a number or a column's name. `by` averages replicates."""
    if by is not None and not inverse:
        raise OptionError("--by averages measured values of y, so it needs --inverse.")
    if dilution is not None and not inverse:
        raise OptionError(
            "--dilution multiplies the x that is found from a measured y, so it needs --inverse."
        )
    if isinstance(lines, LineTable) and lines.parallel_lines and not lines.variables.season:
        lines = ByGroup(lines.parallels.variables, partial(parallel, lines))
    variables = lines.variables
    known, sought = (variables.y, variables.x) if inverse else (variables.x, variables.y)
    spread = weights if sigma is None else sigma
    if weights is not None and sigma is not None:
        raise OptionError("Give the new points' weights or their sigma, not both.")
    labels = [*parts_of(variables.group_name if isinstance(lines, ByGroup) else None), *parts_of(by)]
    rows = read_rows(
        data,
        column,
        reading,
        likely=known.name,
        derived_from=known.derived_from,
        unit=known.unit,
        also=[name for name in (spread, dilution) if isinstance(name, str)],
        labels=labels,
        near=near if known.dated else None,
        wall_clock=variables.wall_clock,
    )
    chosen = rows.name.strip().casefold()
    if column is None and chosen == sought.name.strip().casefold() != known.name.strip().casefold():
        raise DataError(
            f"The table has {quoted(rows.name)} but no {quoted(known.name)}. "
            f"To find {quoted(known.name)} from it, {'leave out' if inverse else 'add'} --inverse."
        )
    asked = read = _each_row(rows, spread, dilution, log=known.log)
    own = rows.cells
    if by is not None:
        asked, own = _averaged(rows, asked, log=known.log, power=1 if sigma is None else -2)
        if isinstance(dilution, str):
            own = _with_dilutions(own, rows, read, asked)

    is_mixed = _has_several_dilutions(asked)
    measured: dict[int, Array] = {}

    def answer(model: LineTable, which: Array) -> Answers:
        given = None if asked.spread is None else asked.spread[which]
        weight, sd = (given, None) if sigma is None else (None, given)
        if not inverse:
            return predict(model, asked.values[which], weight, sd)
        factor, own_sd = entries_of(asked.dilution, which), entries_of(asked.own_sd, which)
        found = invert(model, asked.values[which], weight, sd, asked.replicates[which], factor, own_sd)
        if is_mixed[which].any():
            mixed = np.flatnonzero(is_mixed[which])
            members = [asked.members[sample] for sample in which[mixed]]
            readings = _readings(model, read, members, is_sigma=sigma is not None)
            for key, values in _across_dilutions(model, readings).items():
                found.columns[key][mixed] = values
            means, whose = at_each_dilution(readings)
            each = np.split(model.variables.y.outward(means), np.flatnonzero(np.diff(whose)) + 1)
            measured.update(zip(which[mixed].tolist(), each, strict=True))
        return found

    if isinstance(lines, ByGroup):
        answers = _by_group(lines, rows, asked.rows, answer)
    else:
        answers = answer(lines, np.arange(len(asked.values)))
    if by is not None:
        answers.columns["replicates"] = np.nan_to_num(asked.replicates).astype(int)
    applied = rows.also_names[-1] if isinstance(dilution, str) else None
    if isinstance(dilution, str):
        answers = with_dilution(answers, f"column {quoted(dilution)}")
    unapplied = _unapplied(rows, applied) if inverse else []
    remarks = [*answers.remarks, *(partial(_not_applied, rows.cells[name]) for name in unapplied)]
    if is_mixed.any():
        remarks.append(_on_several_dilutions)
    names = [name for name, _ in reversed(rows.labels)]
    return replace(
        answers,
        own=own,
        inputs=located(paths_in(data) or ()),
        roles=ColumnRoles(names, rows.name, applied, unapplied),
        how_read=[*selected_by(reading), *rows.notes, *_missing(rows, asked, averaged=by is not None)],
        remarks=[*remarks, *_disagreements(rows, asked, answers)],
        at_each_dilution=measured,
    )


def _each_row(
    rows: WholeTable, spread: float | str | None, dilution: float | str | None, *, log: bool
) -> _Questions:
    count, values = len(rows.values), offsets(rows.values)
    _require(rows, values, rows.name, above_zero=log)
    spreads = factors = None
    if isinstance(spread, str):
        spreads = rows.also[0]
        _require(rows, spreads, spread, above_zero=True)
    elif spread is not None:
        spreads = np.full(count, spread)
    if isinstance(dilution, str):
        factors = np.where(rows.also[-1] >= 1, rows.also[-1], math.nan)
        bad = ~np.isfinite(factors) & ~np.isnan(values)
        if bad.any():
            value = rows.also[-1][bad.argmax()]
            found = "missing" if np.isnan(value) else f"{value:g}"
            raise DataError(
                f"{_place(rows, bad.argmax())}: {quoted(dilution)} is {found}, but {DILUTION_RULE}"
            )
    elif dilution is not None:
        factors = np.full(count, dilution, float)
    return _Questions(rows.values, spreads, np.ones(count, int), np.arange(count), dilution=factors)


def _place(rows: WholeTable, row: int | np.integer) -> str:
    return rows.place(int(rows.lines[row]))


def _has_several_dilutions(asked: _Questions) -> Array:
    if asked.dilution is None:
        return np.zeros(len(asked.values), bool)
    return np.asarray(np.isnan(asked.dilution) & (asked.replicates > 1))


def _with_dilutions(own: pl.DataFrame, rows: WholeTable, read: _Questions, asked: _Questions) -> pl.DataFrame:
    """The samples' own columns, with a list of each one's dilutions if some have several."""
    if rows.also_names[-1] in own.columns:
        return own
    lists = ["; ".join(map(number, np.unique(entries_of(read.dilution, each)))) for each in asked.members]
    return own.with_columns(pl.Series(rows.also_names[-1], lists))


def _unapplied(rows: WholeTable, applied: str | None) -> list[str]:
    """The columns that look like dilutions, and would have changed a result."""
    return [
        column.name
        for column in rows.cells.get_columns()
        if _DILUTION_HEADER.search(column.name)
        and column.name not in (applied, rows.name)
        and not (_factors(column) == 1).all()
    ]


def _factors(column: pl.Series) -> Array:
    """Of the cells that are filled in. NaN for one that is no plain number."""
    cells = column.cast(pl.String, strict=False).str.strip_chars()
    return cells.filter(cells != "").cast(pl.Float64, strict=False).to_numpy()


def _not_applied(column: pl.Series, audience: Audience) -> str:
    typed = shlex.quote(column.name) if audience is Audience.COMMAND else column.name
    advice = f" To multiply by it, give {audience.option('dilution', printable(typed))}"
    if not (_factors(column) >= 1).all():
        advice += ", once it holds factors such as 10 for 1 part in 10"
    return f"The column {quoted(column.name)} was not applied to the results." + audience.advice(f"{advice}.")


def _on_several_dilutions(audience: Audience) -> str:
    return (
        "A sample read at several dilutions has the mean of their results, and is marked if any of them is."
        + audience.advice(f" {audience.option('where')} can leave a dilution out.")
    )


def _readings(model: LineTable, read: _Questions, members: Sequence[Array], *, is_sigma: bool) -> Readings:
    """The replicates of some samples, which are at these rows."""
    rows, counts = np.concatenate(members), np.array([len(each) for each in members])
    y, spread = offsets(read.values[rows]), entries_of(read.spread, rows)
    weight = new_weight(model, None if is_sigma else spread, spread if is_sigma else None, len(rows))
    sample = np.repeat(np.arange(len(members)), counts)
    return Readings(model.variables.y.inward(y), weight, entries_of(read.dilution, rows), sample)


def _across_dilutions(model: LineTable, readings: Readings) -> dict[str, Array]:
    """The answers for samples whose replicates differ in dilution."""
    counts = np.bincount(readings.sample)
    pooled = model.pooled(readings)
    found = model.inversion(pooled.y, pooled.weight, counts, pooled.own_sd)
    measured, whose = at_each_dilution(readings)
    marks = {
        key: np.bincount(whose, marked) > 0
        for key, marked in marks_of(model, model.inversion(measured).x).items()
        if marked.dtype == bool  # or else there is no such limit
    }
    return {
        "y": np.full(len(counts), math.nan),
        **results_of(model, found, pooled.dilution),
        **marks,
        "unbounded": found.unbounded,
        "replicates_disagree": found.disagree,
    }


def _samples_named(rows: WholeTable, samples: Array) -> str:
    names = [" ".join(quoted(labels[row]) for _, labels in rows.labels) for row in samples[:_MOST_NAMED]]
    return f"{printable(rows.labels[-1][0])} {listed_first(names, len(samples))}"


def _disagreements(rows: WholeTable, asked: _Questions, answers: Answers) -> list[str]:
    samples = asked.rows[answers.columns.get("replicates_disagree", slice(0))]
    if not len(samples):
        return []
    return [
        f"The replicates of {_samples_named(rows, samples)} disagree by more than the line's own "
        "scatter allows, so the interval comes from theirs. Check for a mislabelled or diluted reading."
    ]


def _missing(rows: WholeTable, asked: _Questions, *, averaged: bool) -> list[str]:
    """Which rows gave no answer, or no part of their sample's."""
    if not averaged:
        count = int(np.isnan(offsets(rows.values)).sum())
        return (
            [f"{quoted(rows.name)} is missing in {counted(count, 'row')}, with no result."] if count else []
        )
    said, samples = [], _members(list(zip(*(labels for _, labels in rows.labels), strict=True)))
    lacking = np.array([len(each) for each in samples.values()]) - asked.replicates
    if (empty := np.isnan(lacking)).any():
        said.append(f"There is no reading, and so no result, for {_samples_named(rows, asked.rows[empty])}.")
    if (short := lacking > 0).any():
        readings = counted(int(lacking[short].sum()), "reading")
        said.append(f"Left out for a missing value: {readings} of {_samples_named(rows, asked.rows[short])}.")
    return said


def _require(rows: WholeTable, values: Array, name: str, *, above_zero: bool) -> None:
    bad = np.isinf(values) | (above_zero & (values <= 0))
    if bad.any():
        raise DataError(
            f"{_place(rows, bad.argmax())}: {quoted(name)} is {values[bad.argmax()]:g}, "
            f"but this line needs a finite value{' above 0' if above_zero else ''}."
        )


def _members(keys: Sequence[Any]) -> dict[Any, list[int]]:
    members: dict[Any, list[int]] = {}
    for position, key in enumerate(keys):
        members.setdefault(key, []).append(position)
    return members


def _averaged(
    rows: WholeTable, asked: _Questions, *, log: bool, power: int
) -> tuple[_Questions, pl.DataFrame]:
    """Average each sample's replicates on the scale of the fit. A row's weight is spread ** power."""
    name, samples = rows.labels[-1]
    if None in samples:
        where = _place(rows, samples.index(None))
        raise DataError(f"{where}: {quoted(name)} is empty, so this row belongs to no sample. Fill it in.")
    keys = list(zip(*(labels for _, labels in rows.labels), strict=True))
    members = _members(keys)
    position = {key: at for at, key in enumerate(members)}
    sample = np.array([position[key] for key in keys])
    y = np.log(offsets(asked.values)) if log else offsets(asked.values)
    relative = log and power < 0  # sigma is in the units of y, and an error in ln y is sigma/y
    w = np.ones(len(y)) if asked.spread is None else (asked.spread / (np.exp(y) if relative else 1)) ** power
    used = ~np.isnan(y + w)
    counts, total, weighted = (
        np.bincount(sample[used], part[used], len(members)) for part in (used, w, w * y)
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        mean, spread = weighted / total, (total / counts) ** (1 / power)
        squares = np.bincount(sample[used], (w * (y - mean[sample]) ** 2)[used], len(members))
        own_sd = np.sqrt(squares / (counts - 1) / (total / counts))
        spread *= np.exp(mean) if relative else 1
    firsts = np.array([found[0] for found in members.values()])
    # A column that differs among a sample's replicates says nothing about the sample.
    shared = [
        column[firsts]
        for column in rows.cells.get_columns()
        if column.name != rows.name and column.eq_missing(column[firsts[sample]]).all()
    ]
    values = np.exp(mean) if log else mean
    if is_dated(asked.values):
        values = as_dates(mean)
    replicates = np.where(counts > 0, counts, math.nan)
    averaged = _Questions(values, None if asked.spread is None else spread, replicates, firsts, own_sd)
    if asked.dilution is not None:
        least, most = np.full((2, len(members)), math.nan)
        np.fmin.at(least, sample[used], asked.dilution[used])
        np.fmax.at(most, sample[used], asked.dilution[used])
        own_rows = [np.array(found)[used[found]] for found in members.values()]
        averaged = averaged._replace(dilution=np.where(least == most, least, math.nan), members=own_rows)
    return averaged, pl.DataFrame(shared)


def _by_group(
    groups: ByGroup, rows: WholeTable, positions: Array, answer: Callable[[LineTable, Array], Answers]
) -> Answers:
    """Each row answered by its own group's line."""
    names, columns = zip(*rows.labels[: len(parts_of(groups.variables.group_name))], strict=True)
    every = columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
    labels = [every[position] for position in positions]
    members, parts = _members(labels), []
    for label, which in members.items():
        where = _place(rows, positions[which[0]])
        if label is None or None in parts_of(label):
            name = names[0 if label is None else label.index(None)]
            raise DataError(f"{where}: {quoted(name)} is empty, so there is no line to use. Fill it in.")
        try:
            parts.append(answer(groups.model_of(label), np.array(which)))
        except FitlineError as error:
            raise type(error)(f"{where}: {error}") from None
    joined = type(parts[0]).joined(parts, "group", list(members))
    order = np.argsort(np.concatenate(list(members.values())))
    model = replace(joined.model, variables=groups.variables)
    return replace(
        joined, model=model, columns={key: column[order] for key, column in joined.columns.items()}
    )
