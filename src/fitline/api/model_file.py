"""The saved model: a small JSON file. docs/library.md describes each field.

Fields are named here one by one, so that renaming something in the code cannot change the format.
"""

import hashlib
import json
import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from fitline.core.errors import ModelFileError
from fitline.core.inference import Estimate
from fitline.core.line import Line
from fitline.core.model import Method, Model
from fitline.core.source import Label
from fitline.core.text import printable
from fitline.core.variables import Variables
from fitline.data.output import FilePath, refuse_overwriting, whole_file

FORMAT, VERSION = "fitline-model", 2
_VARIABLES = "x_name", "y_name", "x_unit", "y_unit", "log_x", "log_y", "weighting", "group_name"
_METHOD = "through", "cost", "errors", "level"
_ESTIMATE = "centre", "centre_se", "slope_se", "correlation", "df", "residual_sd", "r_squared", "cost"


class Contents(NamedTuple):
    kind: Literal["fit", "groups", "run"]
    models: Mapping[Label | None, Model]
    details: Mapping[str, Any]  # whatever else this kind reports, as JSON can hold it


def write(path: FilePath, contents: Contents, inputs: Iterable[FilePath]) -> None:
    refuse_overwriting([path], inputs)
    first = next(iter(contents.models.values()))
    document = {
        "format": FORMAT,
        "version": VERSION,
        "kind": contents.kind,
        "variables": {name: getattr(first.variables, name) for name in _VARIABLES},
        "method": {name: getattr(first.method, name) for name in _METHOD},
        "lines": [_encoded(label, model) for label, model in contents.models.items()],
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
        if version == 1:
            document["variables"]["x_unit"] = "day" if document["variables"].pop("dated") else None
        variables = Variables(**document["variables"])
        method = Method(**document["method"] | {"through": _pair(document["method"]["through"])})
        models = {line["group"]: _decoded(line, variables, method) for line in document["lines"]}
        return Contents(document["kind"], models, document["details"])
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


def _encoded(label: Label | None, model: Model) -> dict[str, Any]:
    line = model.estimate.line
    return {
        "group": label,
        "intercept": _written(line.intercept),
        "slope": _written(line.slope),
        "anchor": line.anchor and list(map(_written, line.anchor)),
        **{name: _written(getattr(model.estimate, name)) for name in _ESTIMATE},
        "x_range": list(map(_written, model.x_range)),
        "rows": model.rows,
        "skipped": model.skipped,
        "rho": _written(model.rho),
        "discounted_rows": model.discounted_rows,
        "discounted": model.discounted,
        "problem": model.problem,
    }


def _decoded(saved: Mapping[str, Any], variables: Variables, method: Method) -> Model:
    anchor = saved["anchor"] and _pair(map(_number, saved["anchor"]))
    line = Line(_number(saved["intercept"]), _number(saved["slope"]), anchor, variables.x_unit)
    x_min, x_max = map(_number, saved["x_range"])
    return Model(
        variables,
        method,
        Estimate(line, **{name: _number(saved[name]) for name in _ESTIMATE}),
        (x_min, x_max),
        saved["rows"],
        saved["skipped"],
        _number(saved["rho"]),
        saved["discounted_rows"],
        tuple((row, weight) for row, weight in saved["discounted"]),
        saved["problem"],
    )


def _written(value: float) -> float | str | None:
    return value if math.isfinite(value) else None if math.isnan(value) else str(value)


def _number(value: float | str | None) -> float:
    return math.nan if value is None else float(value)


def _pair(values: Iterable[float] | None) -> tuple[float, float] | None:
    if values is None:
        return None
    first, second = values
    return first, second
