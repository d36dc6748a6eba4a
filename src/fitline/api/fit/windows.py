"""A line for the window that ends at each row."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fitline.api.dataset import Dataset
from fitline.api.fit.lines import Lines
from fitline.api.fit.sliding import Figures, Sliding
from fitline.api.fit.solving import Recipe, settings_for
from fitline.api.keys import frame_of, free_name, label_array, plain, unit_columns, with_parts_apart
from fitline.api.result import Lettering
from fitline.data.files import MOST_KEPT_ROWS
from fitline.data.index import index_columns, index_times
from fitline.data.rows import line_of
from fitline.data.windows import Window
from fitline.exceptions import OptionError
from fitline.methods.model import Models
from fitline.moments.source import Array, Block, line_array
from fitline.moments.values import offsets, unit_of
from fitline.show.lines_report import Coordinate, Slopes
from fitline.show.paper.contents import Account, lines_answer
from fitline.show.windows_report import MOST_LISTED, Overview, windows_report
from fitline.stats.variables import Axis
from fitline.text import counted, quoted

if TYPE_CHECKING:
    import polars as pl
    import xarray as xr
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BRIEF = ("rows", "skipped", "intercept", "slope")
_MOST_DRAWN, _FEWEST_DRAWN = 2000, 100  # windows of each group
_MOST_ROWS_DRAWN = 30_000_000  # in all those windows, if the fewest allow it


class Windows(Lines):
    """A line for each row of the data. With a pandas index each key is a Series, and an interval a frame.

    Errors take a pass over each window, so they are found when one of them is first asked for.
    """

    _noun = "window"

    def __init__(self, recipe: Recipe, dataset: Dataset, window: Window, index: Any) -> None:
        summary, variables = dataset.summary, dataset.summary.variables
        dataset.require_line(None, recipe.through is not None)
        self._time = None if variables.x.unit or index is None else index_times(index)
        if window.nanoseconds and not (variables.x.unit or self._time):
            raise OptionError(
                f"A window of {window.name} needs dates or durations, as x or as a pandas index, but "
                f"{quoted(variables.x.name)} holds numbers. Give the window as a number of rows."
            )
        settings, count = settings_for(recipe, variables), summary.rows + summary.skipped
        super().__init__(variables, settings, recipe.method, {"row": count})
        times = self._time[1] if self._time else None
        self._sliding = Sliding(recipe._replace(settings=settings), dataset, window, times)
        self._summary, self._rows, self._whole_index = summary, dataset.rows, index
        self.window, self.min_rows, self.notes = window.name, window.least, list(summary.notes)
        self.index, self._files = index, dataset.inputs
        if index is not None and len(index) != count:  # `where` left some out
            self.index = index[np.concatenate([line_array(b.lines) for b in self._rows.as_given()]) - 1]
        # Arrays may change at any time, but a file may be meant only to stream.
        if not dataset.inputs or (count <= MOST_KEPT_ROWS and "slope" in self._sliding.cheap):
            self._flat("slope")

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def _models(self) -> Models:
        raise NotImplementedError("Windows are fitted a batch at a time.")

    def _work_out(self, key: str) -> Array:
        """The other keys that the same pass gives are kept too."""
        cheap = self._sliding.cheap
        if key in cheap:
            keys = [key] if key == "slope" else list(cheap)
        else:
            keys = [each for each in dict.fromkeys([key, *self._keys, "problem"]) if each not in cheap]
        found: Figures = {}
        done = 0
        for rows, figures in self._sliding.blocks(keys):
            for name, values in figures.items():
                if not done:
                    found[name] = np.empty(self.shape + values.shape[1:], values.dtype)
                found[name][done : done + len(values)] = values
            done += len(rows.x)
        self._known = found | self._known
        return found[key]

    def _flat(self, key: str) -> Array:
        return super()._key(key)

    def _key(self, key: str) -> Any:
        values = self._flat(key)
        if self.index is None:
            return values
        import pandas as pd

        if values.ndim == 2:
            return pd.DataFrame(values, self.index, ["low", "high"])
        return pd.Series(values, self.index, values.dtype, key, copy=False)

    def to_frame(self, *, errors: bool = True) -> "pl.DataFrame":
        """A row for each window. `errors=False` leaves out all that takes a pass over each."""
        keys = self._keys if errors else _BRIEF
        figures = {key: self._flat(key) for key in keys}
        return frame_of(self._all_places() | figures | unit_columns(self._variables))

    def frames(self, *, errors: bool = True) -> Iterator["pl.DataFrame"]:
        """The same table a part at a time, for more rows than memory holds."""
        for rows, figures in self._sliding.blocks(self._keys if errors else _BRIEF):
            yield frame_of(self._places(rows) | figures | unit_columns(self._variables))

    def to_dict(self, *, errors: bool = True) -> dict[str, Any]:
        """Each key as a list, with None for what is undefined."""
        figures = {key: plain(self._flat(key)) for key in (self._keys if errors else _BRIEF)}
        about = self._attributes("window min_rows x_name y_name x_unit y_unit log level notes")
        return {"shape": list(self.shape)} | figures | about

    def to_xarray(self) -> "xr.Dataset":
        places = self._all_places()
        self._coordinates = {name: Coordinate(("row",), values) for name, values in places.items()}
        first = next(iter(places))
        return super().to_xarray().swap_dims(row=first) if first != "row" else super().to_xarray()

    def _all_places(self) -> Figures:
        parts = [self._places(rows) for rows, _ in self._sliding.blocks([])]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _places(self, rows: Block) -> Figures:
        """What says where each window ends."""
        places, columns = line_array(rows.lines), {"x": rows.x}
        if rows.absent is not None and rows.x.dtype.kind in "iu":  # where x is absent, it holds a 0
            columns["x"] = np.where(rows.absent & (rows.x == 0), np.array(None), rows.x)
        if rows.group is not None:
            names = self._variables.group_name
            unlabelled = (None,) * len(names) if isinstance(names, tuple) else None
            columns["group"] = label_array([*(self._summary.labels or ()), unlabelled])[rows.group]
            columns = with_parts_apart(columns | dict.fromkeys(["line", "file", *self._keys]), names)
            columns = {name: values for name, values in columns.items() if values is not None}
        if (files := self._rows.file_of(places)) is not None:
            columns["file"] = files
        if self._whole_index is None:
            return {"line": line_of(places)} | columns
        taken = {*columns, *self._keys}
        own = index_columns(self._whole_index[places - 1])
        return {free_name(name, "index_", taken): values for name, values in own.items()} | columns

    @property
    def _listed(self) -> range:
        return range(min(len(self._summary.moments), MOST_LISTED))

    @cached_property
    def _overview(self) -> Overview:
        groups = len(self._summary.moments)
        lines, gapped = np.zeros((2, groups), np.int64)
        least, most = np.full((2, groups), math.nan)
        for rows, found in self._sliding.blocks(["slope", "rows", "skipped"]):
            group, lined = _groups(rows), ~np.isnan(found["slope"])
            few = (found["rows"] < self.min_rows) & (found["rows"] + found["skipped"] >= self.min_rows)
            lines += np.bincount(group[lined], minlength=groups)
            gapped += np.bincount(group[few & (found["rows"] > 1)], minlength=groups)
            np.fmin.at(least, group[lined], found["slope"][lined])
            np.fmax.at(most, group[lined], found["slope"][lined])
        return Overview(lines, least, most, gapped)

    def _text(self, *, rounded: bool) -> str:
        last = self._thinned(self._listed, 1)
        last = {key: values[np.argsort(last["group"])] for key, values in last.items()}
        return windows_report(
            self._as_slopes(last),
            last["errors"],
            self._overview,
            self._summary.labels,
            title=self._method.title,
            window=self.window,
            least_rows=self.min_rows,
            count=len(self),
            notes=self.notes,
            rounded=rounded,
        )

    def _account(self, labels: Mapping[str, Any]) -> Account:
        lines, least, most, _ = self._overview
        extremes = self._as_slopes({"slope": np.append(least, most), "slope_ci": np.zeros(0)})
        answer = lines_answer(extremes, self._noun, int(lines.sum()))
        some = self._thinned(self._listed, _FEWEST_DRAWN)
        how = self._how_fitted(some["errors"], f"in the window of {self.window} that ends at each row")
        return Account(answer, how, self._variables, self._summary.rows, self._summary.skipped, self.notes)

    @property
    def _inputs(self) -> Sequence[str]:
        return self._files

    def plot(
        self,
        panel: str | None = None,
        *,
        ax: "Axes | None" = None,
        bands: bool = True,
        equation: bool = True,
        **labels: Unpack[Lettering],
    ) -> "Figure":
        """The slope and its band: against time, or else an x that is in order, or else the row."""
        from fitline.show.figures.look import COLOURS, Look
        from fitline.show.figures.windows import Course, windows_figure

        table, names = self._summary.moments, self._summary.labels
        drawn = np.sort(np.argsort(-table.rows, kind="stable")[: len(COLOURS)]).tolist()
        longest = self._sliding.window.length or max(
            f["rows"].max() for _, f in self._sliding.blocks(["rows"])
        )
        most = int(np.clip(_MOST_ROWS_DRAWN // (max(longest, 1) * len(drawn)), _FEWEST_DRAWN, _MOST_DRAWN))
        found = self._thinned(drawn, most)
        remarks = [f"the largest {len(drawn)} of {len(table):,} groups"] * (len(drawn) < len(table))
        if len(found["x"]) < (all_rows := int((table.rows + table.skipped)[drawn].sum())):
            remarks.append(f"{len(found['x']):,} of {counted(all_rows, 'window')}")
        course = Course(
            self._as_slopes(found),
            *self._along(found, drawn),
            found["group"],
            {group: None if names is None else names[group] for group in drawn},
            self.window,
            remarks,
        )
        return windows_figure(course, Look(bands=bands, equation=equation, **labels), panel, ax)

    def _along(self, found: Figures, groups: Sequence[int]) -> tuple[Axis, Array]:
        x, lines = found["x"], line_of(found["place"])
        if self._time:
            name, times = self._time
            return Axis(name, unit_of(times)), offsets(times[lines - 1])
        if self.x_unit or all((np.diff(x[(found["group"] == g) & ~np.isnan(x)]) >= 0).all() for g in groups):
            return self._variables.x._replace(log=False), x
        return Axis("row"), found["position"] + 1.0

    def _thinned(self, groups: Iterable[int], most: int) -> Figures:
        """So many windows of each group at most, evenly spaced, and with its last."""
        counts = self._summary.moments.rows + self._summary.moments.skipped
        wanted = {g: np.unique(np.linspace(counts[g] - 1, 0, most).round().astype(int)) for g in groups}
        done, positions = 0, []

        def choose(rows: Block) -> Array:
            nonlocal done
            chosen = []
            for group, ranks in wanted.items():
                own = np.flatnonzero(_groups(rows) == group)
                chosen.append(own[ranks[ranks < len(own)]])
                wanted[group] = ranks[ranks >= len(own)] - len(own)
            here = np.sort(np.concatenate(chosen))
            positions.append(here + done)
            done += len(rows.x)
            return here

        parts = []
        for rows, found in self._sliding.blocks(["slope", "slope_ci", "errors"], choose):
            x = offsets(rows.x) if rows.absent is None else np.where(rows.absent, math.nan, offsets(rows.x))
            where = {
                "x": x,
                "group": _groups(rows),
                "place": line_array(rows.lines),
                "position": positions[-1],
            }
            parts.append(found | where)
        return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}

    def _as_slopes(self, found: Figures) -> Slopes:
        least, most = self._summary.moments.x_range
        about = (
            self._variables,
            self._units,
            (least.min(), most.max()),
            self.level,
            self.dims,
            self._coordinates,
        )
        return Slopes(found["slope"], found["slope_ci"], *about)

    def _headline(self) -> str:
        return f"{counted(len(self), 'window')} of {self.window}"


def _groups(rows: Block) -> Array:
    return np.zeros(len(rows.x), np.int64) if rows.group is None else rows.group
