"""Small plots made of characters. They use no colour: shapes tell the series apart."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fitline.learn.descent import Descent
from fitline.moments.line import Line
from fitline.moments.source import Array, Label
from fitline.moments.values import Unit
from fitline.show.numbers import counting, date, rate
from fitline.stats.rows import Points
from fitline.stats.variables import Variables
from fitline.text import counted, number, printable

_ROWS = 11
_NARROWEST, _WIDEST = 16, 64  # of the area inside the frame
_SYMBOLS = "•x+o*#"
_CROWD = 150  # more points than this would bury the line, so it goes on top
_BLANKS = " \u2800"
Named = Sequence[tuple[Label | None, Line | None]]  # the lines of the table, each with its label


class _Layer(NamedTuple):
    x: Array
    y: Array
    symbol: str | None = None  # without one, the points are joined by a fine line


class _Axis(NamedTuple):
    name: str
    low: float
    high: float
    spell: Callable[[float, int], str]

    def shares(self, values: Array) -> Array:
        if self.low == self.high:
            return np.full(len(values), 0.5)
        return np.asarray(
            (values / 2 - self.low / 2) / (self.high / 2 - self.low / 2)
        )  # halves cannot overflow

    def labels(self) -> list[str]:
        """At the low end, the middle and the high end, with digits enough to differ."""
        values = self.low, self.low / 2 + self.high / 2, self.high
        if self.low == self.high:
            return ["", self.spell(self.low, 6), ""]
        tries = ([self.spell(value, digits) for value in values] for digits in range(3, 18))
        return next((texts for texts in tries if len(set(texts)) == 3), [self.spell(v, 17) for v in values])


def sketch(lines: Named, variables: Variables, points: Points | None, rows: int, width: int) -> str:
    drawn = points and data_plot(lines, variables, points, width)
    if not (points and drawn):
        return ""
    return drawn.rstrip("\n") + (f"\nA sample of {len(points.x):,} rows." if len(points.x) < rows else "")


def data_plot(lines: Named, variables: Variables, points: Points, width: int) -> str:
    """The rows and their line if they have one, or the first few groups with theirs."""
    with np.errstate(all="ignore"):
        x, y = variables.straightened(points.x, points.y)
        dots, strokes, key = [] if lines else [_Layer(x, y, _SYMBOLS[0])], [], []
        drawable = ((at, label, line) for at, (label, line) in enumerate(lines) if line is not None)
        for (at, label, line), symbol in zip(drawable, _SYMBOLS, strict=False):
            mine = np.full(len(x), True) if points.line is None else points.line == at
            dots.append(_Layer(x[mine], y[mine], symbol))
            if mine.any():
                ends = np.array([x[mine].min(), x[mine].max()])
                strokes.append(_Layer(ends, line.heights(ends)))
                key += [] if label is None else [f"{symbol} {printable(label)}"]
        if key and len(lines) > len(key):
            key.append(f"({counted(len(lines) - len(key), 'more group')} not shown)")
        layers = dots + strokes if len(x) > _CROWD else strokes + dots
        across = _data_axis(variables.x.label, variables.x.unit, variables.x.log, [part.x for part in layers])
        up = _data_axis(variables.y.label, variables.y.unit, variables.y.log, [part.y for part in layers])
        return _plot(layers, across, up, key, width)


def cost_plot(runs: Sequence[Descent], width: int) -> str:
    """J by step. The scale suits the runs that settle, so one that diverges goes off the top."""
    shown = [run for run in runs if run.steps][: len(_SYMBOLS)]
    if not shown:
        return ""
    with np.errstate(all="ignore"):
        settling = [run for run in shown if run.outcome != "diverged"] or shown
        least, most = min(run.costs.min() for run in settling), max(run.costs.max() for run in settling)
        most = most if len(settling) == len(shown) else most + 3 * (most - least)
        last = max(run.steps for run in settling)
        log_cost, log_step = most > 20 * least > 0, last > 100
        # A value for each column of dots, however many steps there are.
        places = np.linspace(0, math.log1p(last) if log_step else last, 4 * _WIDEST)
        steps = np.expm1(places).clip(0, last) if log_step else places
        layers, key = [], []
        for run, symbol in zip(shown, _SYMBOLS, strict=False):
            known = np.unique(
                np.concatenate([np.floor(steps), np.ceil(steps)]).clip(0, run.steps).astype(int)
            )
            costs = np.log(run.costs[known]) if log_cost else run.costs[known]
            heights = np.interp(steps, known, costs, right=np.nan)
            layers.append(_Layer(places, heights, symbol if len(shown) > 1 else None))
            dealt = f", batch {run.batch_size:,}" if run.batch_size else ""
            key += [f"{symbol} α = {rate(run.learning_rate)}{dealt}"] if len(runs) > 1 else []
        if key and len(runs) > len(key):
            key.append(f"({counted(len(runs) - len(key), 'more run')} not shown)")
        across = _axis("step", [places], _spell_log_step if log_step else _spell_step)
        ends = np.array([least, most])
        up = _axis("cost J", [np.log(ends) if log_cost else ends], _spell_power if log_cost else number)
        return _plot(layers, across, up, key, width)


def _spell_power(logarithm: float, digits: int) -> str:
    value = float(np.exp(logarithm))
    return number(value, digits) if value < 1e7 else f"{value:.{digits}g}"


def _spell_date(days: float, digits: int) -> str:
    """The day, and its time only when more is asked for."""
    lengths = {3: len("2000-01-31"), 4: len("2000-01-31 12:00")}
    return date(days)[: lengths.get(digits)]


def _spell_step(step: float, _: int) -> str:
    return f"{step:g}" if step.is_integer() else ""


def _spell_log_step(place: float, _: int) -> str:
    return f"{math.expm1(place):.0f}"


def _data_axis(name: str, unit: Unit, log: bool, parts: list[Array]) -> _Axis | None:
    if unit == "day":
        return _axis(name, parts, _spell_date)
    return _axis(counting(name, unit), parts, _spell_power if log else number)


def _axis(name: str, parts: list[Array], spell: Callable[[float, int], str]) -> _Axis | None:
    values = np.concatenate([np.empty(0), *parts])
    values = values[np.isfinite(values)]
    name = printable(name) + (" (log scale)" if spell in (_spell_power, _spell_log_step) else "")
    return _Axis(name, float(values.min()), float(values.max()), spell) if len(values) else None


def _plot(layers: list[_Layer], across: _Axis | None, up: _Axis | None, key: list[str], width: int) -> str:
    if across is None or up is None:
        return ""
    marks = dict(zip((_ROWS - 1, _ROWS // 2, 0), up.labels(), strict=True))
    margin = max(map(len, marks.values())) + 1
    columns = min(width - margin - 1, _WIDEST)
    if columns < _NARROWEST:
        return ""
    cells = np.full((_ROWS, columns), " ")
    for layer in layers:
        drawn = _cells(across.shares(layer.x), up.shares(layer.y), layer.symbol, columns)
        cells = np.where(np.isin(drawn, list(_BLANKS)), cells, drawn)
    indent = " " * (margin + 1)
    body = [
        f"{marks.get(row, ''):>{margin - 1}} {'┤' if marks.get(row) else '│'}{''.join(cells[row])}"
        for row in range(_ROWS)
    ]
    foot = [" " * margin + "└" + "─" * columns, indent + _spread(across.labels(), columns)]
    names = [indent + across.name.center(columns), *(indent + row for row in _rows_of(key, columns))]
    return "\n".join(_cut(row.rstrip(), width) for row in [up.name, *body, *foot, *names])


def _cells(x: Array, y: Array, symbol: str | None, columns: int) -> Array:
    """One layer as rows of characters, from places that run from 0 to 1."""
    from uniplot import plot_to_string

    inside = (np.abs(x - 0.5) < 0.501) & (np.abs(y - 0.5) < 0.501)
    if not inside.any():
        return np.full((_ROWS, columns), " ")
    text = plot_to_string(
        y[inside],
        x[inside],
        width=columns,
        height=_ROWS,
        lines=symbol is None,
        character_set="ascii" if symbol else "braille",
        force_ascii_characters=[symbol],
        color=False,
        **dict.fromkeys(["x_min", "y_min"], -0.002),
        **dict.fromkeys(["x_max", "y_max"], 1.002),
        **dict.fromkeys(["x_labels", "y_labels"], False),
        **dict.fromkeys(["x_gridlines", "y_gridlines"], ()),
    )
    return np.array([list(row[1 : columns + 1]) for row in text.split("\n")[1 : _ROWS + 1]])


def _spread(labels: list[str], columns: int) -> str:
    left, middle, right = labels
    if len(middle) + 2 * max(len(left), len(right)) + 4 > columns and left:
        return left + right.rjust(max(columns - len(left), len(right) + 1))
    return left + middle.center(columns)[len(left) : columns - len(right)] + right


def _rows_of(key: list[str], columns: int) -> list[str]:
    rows: list[str] = []
    for entry in key:
        if rows and len(rows[-1]) + 3 + len(entry) <= columns:
            rows[-1] += f"   {entry}"
        else:
            rows.append(entry)
    return rows


def _cut(row: str, width: int) -> str:
    return row if len(row) <= width else row[: width - 1] + "…"
