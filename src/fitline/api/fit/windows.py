"""A line for the window that ends at each row."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fitline.api.dataset import require_line
from fitline.api.fit.lines import Lines
from fitline.api.fit.sliding import Figures, Sliding
from fitline.api.fit.window_time import timing_of
from fitline.api.keys import frame_of, free_name, label_array, plain, unit_columns, with_parts_apart
from fitline.api.result import Lettering
from fitline.data.files import MOST_KEPT_ROWS
from fitline.data.index import index_columns
from fitline.data.places import line_of
from fitline.data.rows import DataRows
from fitline.data.windows import Window
from fitline.exceptions import NoLineError, OptionError
from fitline.methods.line_table import LineTable
from fitline.methods.spec import FitSpec
from fitline.moments.source import Array, Block, line_array
from fitline.moments.values import offsets
from fitline.show.document import Document
from fitline.show.export.contents import Account, lines_answer
from fitline.show.export.methods import fit_method
from fitline.show.lines_report import Coordinate
from fitline.show.notes import few_notes
from fitline.show.windows_report import MOST_LISTED, Overview, gaps_warning, windows_report
from fitline.stats.covariance.words import estimators_named
from fitline.stats.estimate import Estimate
from fitline.stats.variables import Axis
from fitline.text import Audience, counted, quoted

if TYPE_CHECKING:
    import polars as pl
    import xarray as xr
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BRIEF = ("rows", "skipped", "intercept", "slope")
_FRAME_ROWS = 1 << 18
_MOST_DRAWN, _FEWEST_DRAWN = 2000, 100  # windows of each group
_MOST_ROWS_DRAWN = 30_000_000  # in all those windows, if the fewest allow it


class Windows(Lines):
    """A line for each row of the data. With a pandas index each key is a Series, and an interval a frame.

    Errors take a pass over each window, so they are found when one of them is first asked for.

    Examples
    --------
    >>> fitline.fit([1, 2, 3, 4, 5], [1, 4, 9, 16, 25], window=3).slope
    array([nan, nan,  4.,  6.,  8.])
    """

    _noun = "window"

    def __init__(self, spec: FitSpec, dataset: DataRows, window: Window) -> None:
        summary, variables, index = dataset.summary, dataset.variables, dataset.index
        require_line(dataset, None, spec.through is not None)
        order, spool, guesses = timing_of(dataset, index)
        if window.nanoseconds and not order:
            raise OptionError(
                f"A window of {window.name} needs dates, durations or years, as x or as a pandas index, but "
                f"{quoted(variables.x.name)} holds numbers. Give the window as a number of rows."
                + (" Or, if they are years, give --per year." if guesses else "")
            )
        count = summary.rows + summary.skipped
        # Windows are solved a batch at a time, so this table says only what they have in common.
        whole = LineTable(variables, spec, Estimate(), summary.moments.x_range, summary.rows, summary.skipped)
        super().__init__(whole, {"row": count})
        self._sliding = Sliding(spec, dataset, window, order, spool)
        self._timeline = order.timeline if order else None
        self._counts = order.timed if order else summary.moments.rows + summary.moments.skipped  # of windows
        self._gapped: int | None = None  # known once `frames` has been through them all
        self._summary, self._rows, self._whole_index = summary, dataset, index
        self.window, self.min_rows, self.notes = window.name, window.least, [*summary.notes, *guesses]
        self.index, self._inputs = index, dataset.inputs
        if index is not None and len(index) != count:  # `where` left some out
            self.index = index[
                np.concatenate([line_array(b.line_numbers) for b in self._rows.as_given()]) - 1
            ]
        # Arrays may change at any time, but a file may be meant only to stream.
        if not dataset.inputs or (count <= MOST_KEPT_ROWS and "slope" in self._sliding.cheap):
            self._flat("slope")

    def __len__(self) -> int:
        return self.shape[0]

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
        keys = self._columns if errors else _BRIEF
        figures = {key: self._flat(key) for key in keys}
        return frame_of(self._all_places() | figures | unit_columns(self._variables))

    def frames(self, *, errors: bool = True) -> Iterator["pl.DataFrame"]:
        """The same table a part at a time, for more rows than memory holds."""
        gapped = 0
        for rows, figures in self._sliding.blocks(self._columns if errors else _BRIEF):
            gapped += int(self._is_gapped(figures).sum())
            frame = frame_of(self._places(rows) | figures | unit_columns(self._variables))
            yield from frame.iter_slices(_FRAME_ROWS)
        self._gapped = gapped

    def warnings(self) -> list[str]:
        """What the report warns of, which a table has no room for."""
        gapped = int(self._overview.gapped.sum()) if self._gapped is None else self._gapped
        return gaps_warning(gapped)

    def require_line(self) -> None:
        """Raise NoLineError if no window has a line."""
        if not self._sliding.has_a_line():
            problem = (
                f"No window of {self.window} has a line, which takes {counted(self.min_rows, 'usable row')} "
                f"and an x that varies. The data have {counted(self._summary.rows, 'usable row')} in all. "
                "Change --window or --min-rows."
            )
            raise NoLineError(" ".join([problem, *few_notes(self.notes)]))

    def to_dict(self, *, errors: bool = True) -> dict[str, Any]:
        """Each key as a list, with None for what is undefined."""
        figures = {key: plain(self._flat(key)) for key in (self._keys if errors else _BRIEF)}
        about = self._attributes("window min_rows") | self._settings() | {"notes": self.notes}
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
        places, columns = line_array(rows.line_numbers), {"x": rows.x}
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
        least, most, steepest_end = np.full((3, groups), math.nan)
        done = 0
        for rows, found in self._sliding.blocks(["slope", "rows", "skipped"]):
            group, slope, lined = _groups(rows), found["slope"], ~np.isnan(found["slope"])
            lines += np.bincount(group[lined], minlength=groups)
            gapped += np.bincount(group[self._is_gapped(found)], minlength=groups)
            np.fmin.at(least, group[lined], slope[lined])
            np.fmax.at(most, group[lined], slope[lined])
            steepest = np.flatnonzero(abs(slope) == np.fmax(-least, most)[group])
            # A steeper window in a later block ends later, so the latest end is the one to keep.
            np.fmax.at(steepest_end, group[steepest], self._ends(rows.take(steepest), steepest + done))
            done += len(slope)
        return Overview(lines, least, most, steepest_end, gapped)

    def _is_gapped(self, found: Figures) -> Array:
        """Which windows would have a line, but for missing values."""
        rows, least = found["rows"], self.min_rows
        return np.asarray((rows > 1) & (rows < least) & (rows + found["skipped"] >= least))

    def _ends(self, rows: Block, positions: Array) -> Array:
        """When these windows end; or, with no time, at which row."""
        return self._timeline.numbers(rows) if self._timeline else positions + 1.0

    def _document(self, audience: Audience) -> Document:
        found = self._thinned(self._listed, 1)
        last = {}
        for key in ("slope", "slope_ci", "errors", "df", "rho", "end"):  # a group may have no row with a time
            shape = (len(self._listed), *found[key].shape[1:])
            last[key] = np.full(shape, None if key == "errors" else math.nan)
            last[key][found["group"]] = found[key]
        return windows_report(
            self._slopes(last["slope"], last["slope_ci"]),
            estimators_named(last["errors"], last["df"], last["rho"]),
            last["end"],
            self._overview,
            self._summary.labels,
            time=self._timeline.axis if self._timeline else None,
            title=self._spec.method.title,
            window=self.window,
            least_rows=self.min_rows,
            count=len(self),
            notes=self.notes,
            audience=audience,
        )

    def _account(self, labels: Mapping[str, Any]) -> Account:
        lines, least, most, *_ = self._overview
        extremes = self._slopes(np.append(least, most), np.zeros(0))
        answer = lines_answer(extremes, self._noun, int(lines.sum()))
        some = self._thinned(self._listed, _FEWEST_DRAWN)
        estimators = estimators_named(some["errors"], some["df"], some["rho"])
        each = f"in the window of {self.window} that ends at each row"
        how = fit_method(self._variables, self._spec, estimators, each)
        return Account(
            answer, how, self._variables, self._summary.rows, self._summary.skipped, self._summary.how_read
        )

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
        remarks = [f"the largest {len(drawn)} of {len(table):,} groups"] if len(drawn) < len(table) else []
        if len(found["x"]) < (all_rows := int(self._counts[drawn].sum())):
            remarks.append(f"{len(found['x']):,} of {counted(all_rows, 'window')}")
        course = Course(
            self._slopes(found["slope"], found["slope_ci"]),
            *self._along(found, drawn),
            found["group"],
            {group: None if names is None else names[group] for group in drawn},
            self.window,
            remarks,
        )
        return windows_figure(course, Look(bands=bands, equation=equation, **labels), panel, ax)

    def _along(self, found: Figures, groups: Sequence[int]) -> tuple[Axis, Array]:
        if self._timeline:
            return self._timeline.axis, found["end"]
        x = found["x"]
        if all((np.diff(x[(found["group"] == g) & ~np.isnan(x)]) >= 0).all() for g in groups):
            return self._variables.x._replace(log=False), x
        return Axis("row"), found["end"]

    def _thinned(self, groups: Iterable[int], most: int) -> Figures:
        """So many windows of each group at most, in order, evenly spaced, and with its last."""
        wanted = {
            group: np.unique(np.linspace(max(self._counts[group] - 1, 0), 0, most).round().astype(int))
            for group in groups
        }
        done, positions = 0, []

        def choose(rows: Block) -> Array:
            nonlocal done
            chosen, members, in_order = [], _groups(rows), self._in_order(rows)
            for group, ranks in wanted.items():
                own = in_order[(members == group)[in_order]]
                chosen.append(own[ranks[ranks < len(own)]])
                wanted[group] = ranks[ranks >= len(own)] - len(own)
            here = np.concatenate(chosen)
            positions.append(here + done)
            done += len(rows.x)
            return here

        parts = []
        for rows, found in self._sliding.blocks(["slope", "slope_ci", "errors", "df", "rho"], choose):
            x = offsets(rows.x) if rows.absent is None else np.where(rows.absent, math.nan, offsets(rows.x))
            where = {"x": x, "group": _groups(rows), "end": self._ends(rows, positions[-1])}
            parts.append(found | where)
        return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}

    def _in_order(self, rows: Block) -> Array:
        """The positions of the rows that end a window, earliest first within each group."""
        order = self._sliding.order
        if order is None or order.is_strict:
            return np.arange(len(rows.x))
        times = order.timeline.times(rows)
        timed = np.flatnonzero(~np.isnat(times))
        return timed[np.argsort(times[timed], kind="stable")] if order.falls else timed

    def _headline(self) -> str:
        return f"{counted(len(self), 'window')} of {self.window}"


def _groups(rows: Block) -> Array:
    return np.zeros(len(rows.x), np.int64) if rows.group is None else rows.group
