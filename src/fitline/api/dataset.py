"""From whatever holds the user's data to a summary of it, and a way back to its rows."""

import os
from collections.abc import Sequence
from dataclasses import replace
from operator import length_hint
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from fitline.api.conflicts import DASK, WEIGHT_COLUMN, refuse_conflicts
from fitline.api.options import as_list, one_of
from fitline.data import cluster
from fitline.data.arrays import ArraySource, index_of, label_columns, name_of
from fitline.data.clustering import as_lines
from fitline.data.crossing import crossed_name
from fitline.data.files import MOST_KEPT_ROWS, paths_in, summarise_tables
from fitline.data.output import located
from fitline.data.partitions import refuse_shuffled_xarray
from fitline.data.request import Columns, Progress, Reading
from fitline.data.rows import ON_A_CLUSTER, DataRows, refuse_without_rows, stamps_of
from fitline.data.selection import selected_by
from fitline.data.summary import Summary, summarise
from fitline.exceptions import DataError, NoLineError, OptionError
from fitline.moments.best_lines import why_no_line
from fitline.moments.source import parts_of
from fitline.show.notes import few_notes
from fitline.stats.variables import RULE_POWERS, Axis, Variables, Weighting
from fitline.text import counted, quoted

Log = Literal["x", "y", "both"]
# What will be wanted besides the line: to add "moments"; "errors" from the residuals; only the "checks", if
# those; or the "rows" themselves.
Purpose = Literal["moments", "errors", "checks", "rows"]
_AS_IT_COMES = Reading()


class ReadingOptions(TypedDict, total=False):
    """How to read `data`; docs/reading.md describes each."""

    where: str | Sequence[str]
    missing: str | float | Sequence[str | float]
    skip: int | None
    lines: str | None
    sheet: str | int | None
    encoding: str | None
    decimal: str | None
    date_format: str | None
    scheduler: str | None  # the address of a Dask cluster that reads the files
    progress: Progress | None  # called with what is being done, and the share done


def require_line(rows: DataRows, problem: str | None, pinned: bool) -> None:
    """Refuse data that have this problem, or no rows, saying what became of those that were not used."""
    summary = rows.summary
    if not summary.rows:
        problem = why_no_line(0, False, pinned=pinned)
    if problem:
        left_out = [f"Left out as missing: {counted(summary.skipped, 'row')}."] if summary.skipped else []
        raise NoLineError(" ".join([problem, *left_out, *few_notes(summary.notes)]))


class Moments:
    """All that a line needs of some rows, in constant space. Moments add: `a + b` covers the rows of both.

    `fit`, `descend` and `cost` take moments in place of x and y.

    Examples
    --------
    >>> both = fitline.Moments.of([1, 2], [2, 4]) + fitline.Moments.of([3, 4, 5], [5, 8, 11])
    >>> fitline.fit(both).slope
    2.2
    """

    def __init__(self, summary: Summary, inputs: Sequence[str] = ()) -> None:
        self._summary, self._inputs = summary, inputs
        self.rows, self.skipped = summary.rows, summary.skipped

    @classmethod
    def of(
        cls,
        x: Any = None,
        y: Any = None,
        *,
        data: Any = None,
        weights: Any = None,
        sigma: Any = None,
        **reading: Unpack[ReadingOptions],
    ) -> "Moments":
        """The moments of two columns, given as they are to `fit`."""
        refuse_conflicts([name for name, v in (("weights", weights), ("sigma", sigma)) if v is not None])
        dataset = gather(x, y, data, reading, weights=weights, sigma=sigma, purpose="moments")
        return cls(dataset.summary, dataset.inputs)

    def __add__(self, other: "Moments") -> "Moments":
        if not isinstance(other, Moments):
            return NotImplemented
        if self._summary.variables.weighting != other._summary.variables.weighting:
            raise OptionError("These moments are weighted in different ways, so they cannot be added.")
        return Moments(self._summary + other._summary, tuple({*self._inputs, *other._inputs}))

    def __radd__(self, zero: int) -> "Moments":
        return self if zero == 0 else NotImplemented  # sum() starts from 0

    def __repr__(self) -> str:
        return f"<Moments of {counted(self.rows, 'row')}>"


def gather(
    x: Any,
    y: Any,
    data: Any,
    options: ReadingOptions,
    *,
    weights: Any = None,
    sigma: Any = None,
    sigma_x: Any = None,
    by: Any = None,
    within: Any = None,
    season: bool = False,
    clusters: Any = None,
    across: str | None = None,
    log: Log | None = None,
    rows_for: str | None = None,
    here: bool = True,
    several_y: bool = False,
    purpose: Purpose | None = None,
) -> DataRows:
    """Read the data once. `rows_for` names what will need the rows again, to refuse it before the work.

    `here` says that a pass over them on a cluster would not do.
    """
    reading, scheduler = as_reading(options), options.get("scheduler")
    if data is None and y is None and (isinstance(x, str | os.PathLike) or hasattr(x, "columns")):
        data, x = x, None
    if data is not None:
        sigma, sigma_x = _as_formula(sigma, "sigma"), _as_formula(sigma_x, "sigma_x")
    variables, weight = variables_for(weights, sigma, log)
    if across is not None:
        _check_across(across, x, y, data, weight)
    variables = variables._replace(season=season)
    for name, column in (("within", within), ("cluster", clusters)):  # they are the last parts of each label
        if column is not None:
            if len(last := label_columns(column, x) if data is None else as_list(column)) != 1:
                raise OptionError(
                    f"{name} takes one column. For combinations, join their labels in a column."
                )
            by = [*(label_columns(by, x) if data is None else () if by is None else as_list(by)), *last]
    if clusters is not None:
        variables = variables._replace(cluster="cluster")  # until the data give its name
    given, paths = (x, y, weight, by), paths_in(data)
    if scheduler is not None and paths is None:
        raise OptionError("scheduler sends files to a cluster, so data must be their paths.")
    if data is None and options and reading != _AS_IT_COMES:
        raise OptionError("Reading options such as where and missing apply to a table. Pass it as data=.")

    if isinstance(x, Moments):
        if season or any(option is not None for option in (y, data, variables.weighting, by, log)):
            raise OptionError(
                "Moments are already summed, so y, data, weights, sigma, "
                "by, within, season, cluster and log cannot apply."
            )
        why = "bare moments do not hold them"
        refuse_without_rows(rows_for, why)
        return DataRows(x._summary, why_none=why, inputs=x._inputs)
    carry = purpose in ("moments", "errors") or (purpose == "checks" and paths is not None)
    holders = data, x, y, weight, sigma_x, *label_columns(by, x)
    if scheduler is not None or any(map(cluster.is_dask, holders)):
        refuse_without_rows(rows_for if here else None, ON_A_CLUSTER)
        if data is None:
            parts = replace(cluster.of_columns(given), wall_clock=season)
        elif scheduler is None or paths is None:
            parts = cluster.of_frame(data, _columns(given, several_y, variables), reading)
        else:
            parts = cluster.of_files(scheduler, paths, _columns(given, several_y, variables), reading)
        parts, summary = parts.summarised(variables, carry=carry)
        summary = _named(as_lines(summary), by) if data is None else as_lines(summary)
        summary = replace(summary, selection=selected_by(reading))
        rows = DataRows(summary, paths=paths or (), cluster=parts, row_word="line" if paths else "row")
        return replace(rows, inputs=located(paths or ()))
    if data is None:
        refuse_shuffled_xarray(holders)
        return _from_arrays(given, sigma_x, variables, purpose)

    columns, progress = _columns(given, several_y, variables, sigma_x), options.get("progress")
    columns = replace(columns, across=across)
    stamps = stamps_of(paths or ())
    if purpose == "errors" and paths is None and 0 < length_hint(data) <= MOST_KEPT_ROWS:
        carry = False  # as for arrays, a second pass over so few rows costs less
    has_groups = by is not None or across is not None or season or isinstance(y, list | tuple)
    spooling = purpose == "rows" or (purpose is not None and has_groups)
    sources, summary = summarise_tables(
        paths or [data], columns, reading, variables, progress, carry=carry, spooling=spooling
    )
    if progress:
        progress("Working", None)
    summary = replace(as_lines(summary), selection=selected_by(reading))
    rows = DataRows(summary, sources, paths or (), stamps=stamps, index=index_of(data, given))
    return replace(rows, inputs=located(paths or ()))


def _check_across(across: object, x: Any, y: Any, data: Any, weight: Any) -> None:
    amounts_to = {"-x": x is not None, "-y": y is not None, WEIGHT_COLUMN: weight is not None}
    amounts_to[DASK] = cluster.is_dask(data)
    refuse_conflicts(["across", *(name for name, is_given in amounts_to.items() if is_given)])
    if data is None or not isinstance(across, str):
        raise OptionError('across is a range of the columns of data, as in across="1960..2023".')


def as_reading(options: ReadingOptions) -> Reading:
    if not options:
        return _AS_IT_COMES
    if unknown := options.keys() - ReadingOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() & {"where", "missing"}:
        given[name] = tuple(map(str, as_list(given[name])))
    return Reading(**{name: given[name] for name in given.keys() - {"scheduler", "progress"}})


def variables_for(weights: Any, sigma: Any, log: Log | None) -> tuple[Variables, Any]:
    """x and y as the options describe them, and the column that weights the rows."""
    weighting, weight = _weighting(weights, sigma)
    one_of(log, "log", ["x", "y", "both", None])
    x, y = (Axis(name, None, log in (name, "both")) for name in "xy")
    return Variables(x, y, weighting), weight


def _weighting(weights: Any, sigma: Any) -> tuple[Weighting | None, Any]:
    """How rows are weighted, and the column that does it."""
    if isinstance(weights, str) and weights in RULE_POWERS:
        return weights, None  # type: ignore[return-value]
    if sigma is not None:
        return "sigma", sigma
    return None if weights is None else "weights", weights


def _as_formula(sigma: Any, name: str) -> Any:
    """Beside a table, a float is a constant, and a whole number a position."""
    if not isinstance(sigma, float | np.floating):
        return sigma
    if not np.isfinite(sigma):
        raise OptionError(f"{name} must be finite, but it is {sigma}.")
    return repr(float(sigma))


def _columns(given: Sequence[Any], several_y: bool, variables: Variables, sigma_x: Any = None) -> Columns:
    columns: list[Any] = []
    for name, column in zip(("x", "y", "weights or sigma", "by", "sigma_x"), (*given, sigma_x), strict=True):
        several = name in ("y", "by") and isinstance(column, list | tuple)
        if several and not column:
            raise OptionError(f"{name} is an empty list. Name at least one column.")
        for each in column if several else [column]:
            if not isinstance(each, str | int) and (several or each is not None):
                raise OptionError(
                    f"With data=, {name} must be a column's name or position, not a {type(each).__name__}."
                )
        columns.append(tuple(column) if several else column)
    clustered = variables.cluster is not None
    return replace(Columns(*columns), several_y=several_y, wall_clock=variables.season, clustered=clustered)


def _named(summary: Summary, columns: Any) -> Summary:
    """Columns of labels that have no names are numbered, and the cluster's should not count among them."""
    variables = summary.variables
    if variables.cluster is None:
        return summary
    *by, last = columns
    names = list(parts_of(variables.group_name))
    if len(by) == 1 and names[0] == "group_1":
        names[0] = "group"
    name = "cluster" if variables.cluster in ("group", f"group_{len(by) + 1}") else variables.cluster
    variables = variables._replace(group_name=crossed_name(names), cluster=name_of(last, name))
    return replace(summary, variables=variables)


def _from_arrays(
    given: Sequence[Any], sigma_x: Any, variables: Variables, purpose: Purpose | None
) -> DataRows:
    if given[0] is None or given[1] is None:
        raise DataError("Give both x and y, or a table as data=.")
    for position, column in enumerate([*given, sigma_x]):
        if isinstance(column, str):
            rules = " The rules for weights are 1/x, 1/x^2, 1/y and 1/y^2." if position == 2 else ""
            raise DataError(f"If {quoted(column)} names a column, pass its table as data=.{rules}")
    if np.isscalar(given[2]) and variables.weighting == "weights":
        raise DataError(f"weights need a value for each row, as in [{given[2]!r}] * len(x).")
    source = ArraySource(*given, sigma_x=sigma_x, wall_clock=variables.season)
    carry = purpose == "moments" or (purpose == "errors" and length_hint(given[0]) > MOST_KEPT_ROWS)
    summary = _named(as_lines(summarise(source, variables, carry=carry)), given[3])
    return DataRows(summary, [source], index=index_of(None, given, sigma_x))
