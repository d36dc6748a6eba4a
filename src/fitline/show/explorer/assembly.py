"""The page's source files and the data, joined into one document."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from string import Template

from fitline.moments.exact_moments import Centred
from fitline.show.explorer.facts import facts
from fitline.stats.rows import Points
from fitline.stats.variables import Variables
from fitline.text import printable

# They run as one script, in this order: each uses only those before it.
_SCRIPTS = (
    "model/numbers",
    "model/bowl",
    "model/moments",
    "model/table",
    "model/run",
    "model/frame",
    "model/explorer",
    "drawing/ticks",
    "drawing/sheet",
    "drawing/axes",
    "views/data",
    "views/points",
    "views/contours",
    "views/parabola",
    "views/surface",
    "views/costs",
    "panels/elements",
    "panels/captions",
    "panels/verdict",
    "panels/arithmetic",
    "panels/rows",
    "panels/entry",
    "panels/inputs",
    "panels/controls",
    "panels/keys",
    "main",
)


def page(
    c: Centred,
    variables: Variables,
    points: Points | None,
    *,
    start: tuple[float, float] = (0.0, 0.0),
    learning_rate: float | None = None,
    scaled: bool = False,
) -> str:
    """The explorer as HTML, opening at this start and rate. Without a rate, it picks one good to watch."""
    known = facts(c, variables, points, start, learning_rate, scaled=scaled)
    style = _source("page.css")
    script = "\n".join(['"use strict";', *(_source(f"{name}.js") for name in _SCRIPTS)])
    return Template(_source("page.html")).substitute(
        title=html.escape(printable(f"{variables.y.name} against {variables.x.name}")),
        style=style,
        style_digest=_digest(style),
        script=script,
        script_digest=_digest(script),
        # With no "<" in it, no column name can end the element that holds it.
        facts=json.dumps(known, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _source(name: str) -> str:
    return files("fitline.show.explorer").joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    """How the page's Content-Security-Policy names the one script and the one style that it allows."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
