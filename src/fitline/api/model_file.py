"""The saved model: a small JSON file. docs/library.md describes each field.

Fields are named here one by one, so that renaming something in the code cannot change the format.
"""

import hashlib
import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from fitline import methods
from fitline.data.output import FilePath, refuse_overwriting, whole_file
from fitline.exceptions import ModelFileError
from fitline.formula import parse
from fitline.methods.line_table import LineTable
from fitline.methods.spec import FitSpec
from fitline.moments.source import Label
from fitline.stats.calibration import Calibration, Level
from fitline.stats.checks import CheckFinding
from fitline.stats.covariance.names import errors_named, flags_of
from fitline.stats.distributions import critical_value
from fitline.stats.estimate import Estimate
from fitline.stats.part import ChosenPart
from fitline.stats.segments.broken_line import BrokenLine
from fitline.stats.variables import Axis, Variables
from fitline.text import printable, quoted

FORMAT, VERSION = "fitline-model", 3
_ESTIMATE = (
    "intercept slope anchor_x anchor_y centre centre_se slope_se correlation df residual_sd r_squared cost "
    "classical_slope_se rho scatter_df shared spread spread_slope spread_bend spread_floor spread_centre "
    "slope_from slope_to intercept_from intercept_to own_p cluster_count"
)
_SEGMENT = "intercept slope anchor_x anchor_y centre centre_se slope_se correlation df residual_sd scatter_df"
_CALIBRATION = ("lack_of_fit_p", "detection_limit", "quantitation_limit", "sigma")
_PART = ("start", "end", "among", "straight", "doubt")
_LEVEL = ("x", "mean", "cv", "recovery")


class Contents(NamedTuple):
    kind: Literal["fit", "groups", "run", "segments"]
    models: LineTable
    details: Mapping[str, Any]  # whatever else this kind reports, as JSON can hold it
    findings: list[list[CheckFinding]] | None = None  # of each line's checks, if those were run
    row_word: str = "row"


def write(path: FilePath, contents: Contents, inputs: Iterable[FilePath]) -> None:
    refuse_overwriting([path], inputs)
    models, variables, findings = contents.models, contents.models.variables, contents.findings
    document = {
        "format": FORMAT,
        "version": VERSION,
        "kind": contents.kind,
        "variables": {
            **{
                key: {
                    "name": axis.name,
                    "unit": axis.unit,
                    "log": axis.log,
                    "per": axis.per,
                    "stated_unit": axis.stated_unit,
                    "derived_from": axis.derived_from,
                }
                for key, axis in (("x", variables.x), ("y", variables.y))
            },
            "weighting": variables.weighting,
            "group_name": variables.group_name,
            "y_columns": variables.y_columns,
            "within": variables.within,
            "season": variables.season,
            "cluster": variables.cluster,
        },
        "method": {
            "name": models.method.name,
            "through": models.spec.through,
            "errors": models.spec.errors,
            "level": models.spec.level,
            "options": models.method.values,
            "derive": [[name, formula.text] for name, formula in models.spec.derive.items()],
            "crosses": models.spec.crosses,
            "part": models.spec.part,
        },
        "lines": _encoded_lines(models),
        "checks": None if findings is None else [list(map(_encoded_finding, each)) for each in findings],
        "row_word": contents.row_word,
        "selection": models.selection,
        "details": contents.details,
    }
    document = json.loads(json.dumps(document, allow_nan=False))
    with whole_file(path) as file:
        file.write(json.dumps(document | {"checksum": _checksum(document)}, indent=1).encode() + b"\n")


def read(path: FilePath) -> Contents:
    name = printable(os.fspath(path))
    foreign = ModelFileError(f"{name} is not a fitline model. Make one with --save, or a result's .save().")
    damaged = ModelFileError(
        f"{name} is damaged: it was cut short or changed after it was saved. Save it again."
    )
    try:
        with open(os.path.expanduser(path), "rb") as file:
            start = file.read(64)
            if b"{" not in start:  # so that a large table given by mistake is never read
                raise foreign
            text = start + file.read()
    except OSError as error:
        raise ModelFileError(f"Cannot read {name}: {error.strerror or error}.") from None
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise damaged from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise foreign
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ModelFileError(
            f"{name} is in format version {version}, from a newer fitline; this one reads up to {VERSION}. "
            "Upgrade fitline."
        )
    if document.pop("checksum", None) != _checksum(document):
        raise damaged
    try:
        document = _from_version_1(document) if version == 1 else document
        document = _from_version_2(document) if version in (1, 2) else document
        saved, how = document["variables"], document["method"]
        if (offer := methods.offers().get(how["name"])) is None:
            raise ModelFileError(
                f"{name} was fitted by {quoted(how['name'])}, which this fitline lacks. Upgrade it."
            )
        variables = Variables(
            _axis(saved["x"]), _axis(saved["y"]), saved["weighting"], _as_tuple(saved["group_name"])
        )
        variables = variables._replace(
            within=saved["within"],
            season=saved["season"],
            y_columns=tuple(saved["y_columns"]),
            cluster=saved["cluster"],
        )
        method, lines = methods.method_of(offer, how["options"]), document["lines"]
        spec = FitSpec(method, how["errors"], how["level"], _as_tuple(how["through"]))
        spec = replace(spec, shares_slope="cells" in lines[0], calibration="calibration" in lines[0])
        derive = {name: parse(text) for name, text in how.get("derive", ())}
        spec = replace(spec, derive=derive, crosses=tuple(how.get("crosses", ())), part=how.get("part"))
        models = replace(_decoded_lines(lines, variables, spec), selection=document.get("selection"))
        findings = document["checks"] and [list(map(_decoded_finding, each)) for each in document["checks"]]
        return Contents(document["kind"], models, document["details"], findings, document["row_word"])
    except ModelFileError:
        raise
    except (LookupError, TypeError, ValueError):
        raise damaged from None


def _checksum(document: Mapping[str, Any]) -> str:
    """Of the values, not the bytes, so that line ends and indentation may change."""
    return hashlib.sha256(json.dumps(_canonical(document), sort_keys=True).encode()).hexdigest()


def _canonical(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _canonical(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_canonical, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value  # 2.0 is 2 in JSON


def _from_version_1(document: dict[str, Any]) -> dict[str, Any]:
    old, how = document["variables"], document["method"]
    x = {"name": old["x_name"], "unit": "day" if old["dated"] else None, "log": old["log_x"]}
    variables = old | {"x": x, "y": {"name": old["y_name"], "unit": None, "log": old["log_y"]}}
    variables |= {"within": None, "season": False, "y_columns": []}
    for line in document["lines"]:
        line["anchor_x"], line["anchor_y"] = line["anchor"] or (0, line["intercept"])
        line |= dict.fromkeys(["scatter_df", "spread", "spread_slope", "spread_bend", "spread_floor"])
        line |= dict.fromkeys(["slope_from", "slope_to", "intercept_from", "intercept_to", "own_p"])
        ordinary = line["slope_se"] if how["errors"] == "classical" else None
        line |= {
            "errors": how["errors"],
            "classical_slope_se": ordinary,
            "shared": 0,
            "spread_centre": 0,
            "extras": {},
        }
        if how["cost"] == "huber":
            listed = [{"line": place, "weight": weight} for place, weight in line["discounted"]]
            line["extras"] = {"discounted_rows": line["discounted_rows"], "discounted": listed}
    method = how | {"name": how["cost"], "options": {}}
    return document | {"variables": variables, "method": method, "checks": None, "row_word": "row"}


def _from_version_2(document: dict[str, Any]) -> dict[str, Any]:
    for line in document["lines"]:
        for each in (line, *line.get("cells", ())):
            each["cluster_count"] = 0
    if (shared := document["details"].get("shared_slope")) and shared["slope_se"]:
        half_width = (shared["slope_ci"][1] - shared["slope"]) / shared["slope_se"]
        document["details"]["shared_df"] = _df_behind(half_width, document["method"]["level"])
    return document | {"variables": document["variables"] | {"cluster": None}}


def _df_behind(half_width: float, level: float) -> float | None:
    """Of an interval of so many standard errors; None for the normal distribution."""
    from scipy.optimize import brentq

    fewest, most = 0.1, 1e9
    if half_width <= critical_value(level, most):
        return None
    return float(brentq(lambda df: critical_value(level, df) - half_width, fewest, most, maxiter=500))


def _encoded_lines(models: LineTable) -> list[dict[str, Any]]:
    return [_encoded(label, models[line]) for line, label in enumerate(models.labels or [None])]


def _decoded_lines(lines: Sequence[Mapping[str, Any]], variables: Variables, spec: FitSpec) -> LineTable:
    labels = None if lines[0]["group"] is None else [_as_tuple(line["group"]) for line in lines]
    models = LineTable.of([_decoded(line, variables, spec) for line in lines], labels)
    if "cells" not in lines[0]:
        return models
    cells = _decoded_lines([cell for line in lines for cell in line["cells"]], variables, spec)
    parent = np.repeat(np.arange(len(lines)), [len(line["cells"]) for line in lines])
    return replace(models, parallel_lines=replace(cells, parent=parent))


def _encoded(label: Label | None, model: LineTable) -> dict[str, Any]:
    return {
        "group": label,
        **{name: _written(getattr(model.estimate, name)) for name in _ESTIMATE.split()},
        "errors": errors_named(model.estimate.estimators),
        "x_range": list(map(_written, model.x_range)),
        "rows": model.rows,
        "skipped": model.skipped,
        "extras": {name: _written(v) if isinstance(v, float) else v for name, v in model.extras.items()},
        "problem": model.problem,
        **({"cells": _encoded_lines(model.parallels)} if model.parallel_lines else {}),
        **({"broken": _encoded_broken(model.broken)} if model.broken else {}),
        **({"calibration": _encoded_calibration(model.calibration)} if model.calibration else {}),
        **({"part": {name: _written(getattr(model.part, name)) for name in _PART}} if model.part else {}),
    }


def _decoded(saved: Mapping[str, Any], variables: Variables, spec: FitSpec) -> LineTable:
    estimate = Estimate(
        **{name: _number(saved[name]) for name in _ESTIMATE.split()}, estimators=flags_of(saved["errors"])
    )
    x_min, x_max = map(_number, saved["x_range"])
    extras = {
        name: _number(value) if isinstance(spec.method.extras.get(name, math.nan), float) else value
        for name, value in saved["extras"].items()
    }
    counts = (x_min, x_max), saved["rows"], saved["skipped"]
    broken = _decoded_broken(saved["broken"]) if "broken" in saved else None
    calibration = _decoded_calibration(saved["calibration"]) if "calibration" in saved else None
    part = ChosenPart(**{name: _number(saved["part"][name]) for name in _PART}) if "part" in saved else None
    return LineTable(
        variables,
        spec,
        estimate,
        *counts,
        extras,
        saved["problem"],
        calibration=calibration,
        broken=broken,
        part=part,
    )


def _encoded_broken(own: BrokenLine) -> dict[str, Any]:
    return {
        "segments": [
            {"rows": rows} | {name: _written(getattr(each, name)) for name in _SEGMENT.split()}
            for each, rows in zip(own.segments, own.rows, strict=True)
        ],
        "breaks": own.breaks,
        "break_intervals": [list(map(_written, ends)) for ends in own.break_intervals],
        "change_p": _written(own.change_p),
        "doubts": own.doubts,
    }


def _decoded_broken(saved: Mapping[str, Any]) -> BrokenLine:
    return BrokenLine(
        [Estimate(**{name: _number(each[name]) for name in _SEGMENT.split()}) for each in saved["segments"]],
        [each["rows"] for each in saved["segments"]],
        list(map(_number, saved["breaks"])),
        [list(map(_number, ends)) for ends in saved["break_intervals"]],
        _number(saved["change_p"]),
        saved["doubts"],
    )


def _encoded_calibration(own: Calibration) -> dict[str, Any]:
    levels = [
        {"rows": level.rows} | {name: _written(getattr(level, name)) for name in _LEVEL}
        for level in own.levels
    ]
    figures = {name: _written(getattr(own, name)) for name in _CALIBRATION}
    return {"levels": levels, **figures, "basis": own.basis, "uneven": own.uneven}


def _decoded_calibration(saved: Mapping[str, Any]) -> Calibration:
    levels = (
        Level(rows=level["rows"], **{name: _number(level[name]) for name in _LEVEL})
        for level in saved["levels"]
    )
    figures = {name: _number(saved[name]) for name in _CALIBRATION}
    return Calibration(tuple(levels), **figures, basis=saved["basis"], uneven=saved["uneven"])


def _encoded_finding(finding: CheckFinding) -> dict[str, Any]:
    """Without the values of the rows that it names."""
    figures = {"size": _written(finding.size), "p": _written(finding.p)}
    return {
        "kind": finding.kind,
        **figures,
        "lines": finding.line_numbers,
        "count": finding.rows,
        "far_out": finding.far_out,
    }


def _decoded_finding(saved: Mapping[str, Any]) -> CheckFinding:
    figures = _number(saved["size"]), _number(saved["p"])
    return CheckFinding(saved["kind"], *figures, tuple(saved["lines"]), saved["count"], saved["far_out"])


def _axis(saved: dict[str, Any]) -> Axis:
    axis = Axis(**saved)
    return axis._replace(derived_from=_as_tuple(axis.derived_from))


def _as_tuple(saved: Any) -> Any:
    return tuple(saved) if isinstance(saved, list) else saved


def _written(value: float) -> float | str | None:
    return value if math.isfinite(value) else None if math.isnan(value) else str(value)


def _number(value: float | str | None) -> float:
    return math.nan if value is None else float(value)
