"""Reading the rows again, for what the moments cannot tell: robust fits, checks and residuals."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from fitline.api.dataset import Dataset
from fitline.api.options import straightened
from fitline.api.predictions import as_series
from fitline.core import checks, huber, robust_errors
from fitline.core.descent import ROUNDING
from fitline.core.errors import NoLineError
from fitline.core.exact import over_one_denominator, ratio, rounded
from fitline.core.forks import refuse_after_fork
from fitline.core.inference import least_squares
from fitline.core.line import Line, best_line
from fitline.core.model import Model
from fitline.core.moments import Moments, Point
from fitline.core.residuals import Chunk, Design, Rows, cooks_distance, origin_for
from fitline.core.source import Array, Label
from fitline.core.values import as_dates, offsets
from fitline.data import again
from fitline.show.findings import explain

if TYPE_CHECKING:
    import polars as pl

Models = Mapping[Label | None, Model]


@dataclass(frozen=True)
class Check:
    """A reason to doubt a line, in plain words with its remedy."""

    kind: checks.Kind
    message: str
    lines: tuple[int, ...] = ()  # the rows that it names: lines of a file, or rows of an array from 1


class SecondPass:
    """All rows are measured from one origin near the data, so that floats keep their digits."""

    def __init__(self, dataset: Dataset, purpose: str) -> None:
        dataset.require_rows(purpose)
        self._dataset = dataset
        self._origin = origin_for(dataset.summary.whole.moments.centred())

    def refined(self, models: Models) -> Models:
        """Least-squares models, refitted under Huber's cost or given robust errors, as their method says."""
        beyond = "The slope is too large for a float. Change the units of x or y."
        refined = {label: model.without_line(model.problem or beyond) for label, model in models.items()}
        with self._rows() as rows:
            for label, model in _with_lines(models):
                design = self._design(label, model, rows[label])
                if model.method.errors == "hc3":
                    refined[label] = model._replace(estimate=robust_errors.hc3(model.estimate, design))
                elif model.method.errors == "ar1":
                    estimate, rho = robust_errors.ar1(model.estimate, design)
                    refined[label] = model._replace(estimate=estimate, rho=rho)
                else:
                    try:
                        refined[label] = self._huber(label, model, design)
                    except NoLineError as error:
                        refined[label] = model.without_line(str(error))
        return refined

    def checks(self, models: Models) -> dict[Label | None, list[Check]]:
        found: dict[Label | None, list[Check]] = {label: [] for label in models}
        place = partial(again.place, self._dataset.sources)
        with self._rows() as rows:
            for label, model in _with_lines(models):
                design = self._fitted_design(label, model, rows[label])
                c = self._moments(label).centred()
                size = abs(c.y / c.scale) + c.sd_y + abs(design.line.slope) * (abs(c.x / c.scale) + c.sd_x)
                noise = ROUNDING * size * math.sqrt(ratio(c.weight, c.unit * c.rows))
                for finding in checks.check(design, noise=noise, dated=model.variables.dated):
                    if message := explain(finding, model, list(map(place, finding.lines))):
                        found[label].append(
                            Check(finding.kind, message, tuple(map(again.line_of, finding.lines)))
                        )
        return found

    def residuals(self, models: Models) -> Iterator["pl.DataFrame"]:
        """A table with a row for each row that these models used, a block at a time."""
        import polars as pl

        refuse_after_fork()
        dataset, first = self._dataset, next(iter(models.values()))
        designs = {
            label: self._fitted_design(label, model, lambda: iter(())) for label, model in _with_lines(models)
        }
        names = ["fitted", "residual", "leverage", "cooks_distance", "x_from_y"]
        names += ["huber_weight"] if first.method.cost == "huber" else []
        for block in again.read_again(dataset.sources, dataset.summary, self._origin):
            figures, wanted = np.full((len(names), len(block.x)), math.nan), np.zeros(len(block.x), bool)
            groups = np.empty(len(block.x), object)
            for label, members in block.groups:
                wanted[members], groups[members] = label in models, label
                if label in designs:
                    chunk = Chunk(*(column[members] for column in block.chunk))
                    given = block.x[members], block.y[members]
                    figures[:, members] = _row_figures(models[label], designs[label], chunk, *given)
            columns: dict[str, Any] = {"line": again.line_of(block.chunk.lines), "x": block.x, "y": block.y}
            columns |= dict(zip(names, figures, strict=True))
            if first.variables.dated:
                columns["x_from_y"] = as_dates(columns["x_from_y"])
            if first.variables.y_unit == "day":
                columns["fitted"] = as_dates(columns["fitted"])
            if first.variables.group_name is not None:
                columns["group"] = groups
            if len(dataset.paths) > 1:
                columns["file"] = np.array(dataset.paths, object)[again.source_of(block.chunk.lines)]
            yield pl.DataFrame([as_series(name, values[wanted]) for name, values in columns.items()])

    @contextmanager
    def _rows(self) -> Iterator[dict[Label | None, Rows]]:
        summary = self._dataset.summary
        with again.spooled(again.read_again(self._dataset.sources, summary, self._origin), summary) as rows:
            yield rows

    def _moments(self, label: Label | None) -> Moments:
        return self._dataset.summary.tallies[label].moments

    def _from_origin(self, point: Point) -> Point:
        return Fraction(point[0]) - Fraction(self._origin[0]), Fraction(point[1]) - Fraction(self._origin[1])

    def _through(self, model: Model) -> Point | None:
        point = straightened(model.method.through, model.variables)
        return point and self._from_origin(point)

    def _design(self, label: Label | None, model: Model, rows: Rows) -> Design:
        """The least-squares line of these rows."""
        (a, b), q = over_one_denominator(self._origin)
        c = self._moments(label).moved(-a, -b, q).centred(self._through(model))
        sd = model.estimate.residual_sd
        return Design(rows, c, best_line(c), sd if 0 < sd < math.inf else c.sd_y or 1.0)

    def _fitted_design(self, label: Label | None, model: Model, rows: Rows) -> Design:
        design = self._design(label, model, rows)
        if model.method.cost != "huber":
            return design
        line = model.estimate.line
        x0, y0 = map(rounded, self._from_origin(line.origin))
        return design._replace(line=Line(y0 - line.slope * x0, line.slope, (x0, y0)), clip=huber.HUBER_C)

    def _huber(self, label: Label | None, model: Model, design: Design) -> Model:
        found = huber.huber(design, self._through(model))
        (a, b), q = over_one_denominator(self._origin)
        through = straightened(model.method.through, model.variables)
        line = best_line(found.moments.moved(a, b, q).centred(through), model.variables.x_unit)
        per_sd = least_squares(self._moments(label).centred(through), known_errors=True)
        estimate = model.estimate._replace(
            line=line,
            centre=per_sd.centre + (per_sd.line.origin[0] - line.origin[0]),
            centre_se=per_sd.centre_se * found.error_sd,
            slope_se=per_sd.slope_se * found.error_sd,
            residual_sd=found.scale,
            r_squared=math.nan,
            cost=found.cost,
        )
        return model._replace(
            estimate=estimate, discounted_rows=found.discounted_rows, discounted=found.discounted
        )


def _with_lines(models: Models) -> Iterator[tuple[Label | None, Model]]:
    """Those with a line that floats can hold: no residual can be measured from any other."""
    return (
        (label, m)
        for label, m in models.items()
        if math.isfinite(sum(m.estimate.line.origin, m.estimate.line.slope))
    )


def _row_figures(model: Model, design: Design, chunk: Chunk, x: Array, y: Array) -> list[Array]:
    whitened, residual = design.whiten(chunk), design.line.residuals(chunk.x, chunk.y)
    sd, robust = model.estimate.residual_sd, model.method.cost == "huber"
    # Cook's distance belongs to least squares, and needs some scatter to be measured in.
    e = whitened.e if sd > 0 and not robust else whitened.e * math.nan
    cook = cooks_distance(e, whitened.leverage, model.parameters)
    figures = [model.predict(x).y, residual, whitened.leverage, cook, model.invert(offsets(y)).x]
    return figures + ([huber.huber_weights(np.sqrt(chunk.w) * np.abs(residual), sd)] if robust else [])
