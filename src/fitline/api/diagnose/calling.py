"""Calling a student's function, and finding its answer in what comes back."""

import contextlib
import copy
import inspect
import io
import random
import sys
import warnings
from collections.abc import Callable, Iterator
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np

from fitline.api.diagnose.forms import DataForm, Given, ThetaForm, data_forms, fresh, theta_forms, untracked
from fitline.api.diagnose.roles import Roles, by_name, by_place, orders
from fitline.exceptions import OptionError
from fitline.learn.cost import cost, gradient
from fitline.learn.hypothesis import h
from fitline.moments.source import Array
from fitline.text import quoted

SETTINGS = {"cost": [], "gradient": [], "step": ["rate"], "descent": ["rate", "steps"]}
_THETA = ("theta", "first", "second")


class Call(NamedTuple):
    data: DataForm
    theta: ThetaForm
    slope_first: bool
    lent_order: int  # 1 if a gradient that fitline lends returns (dj_dw, dj_db), and -1 for the reverse

    @property
    def fair(self) -> bool:
        return self.data.fair and self.theta.fair

    @property
    def words(self) -> str:
        return ", ".join(filter(None, [self.data.words, self.theta.words])) or "no arrays"


class Reply(NamedTuple):
    parts: list[Array]  # each number or array that was returned
    kept: Array | None  # θ as it was left in the function's object, or in its argument
    printed: str


class Submission:
    """A function, with the role of each parameter, and of each attribute if it is a bound method."""

    def __init__(self, function: Any, part: str, given: Given) -> None:
        if not callable(function):
            raise OptionError(
                f"{part} must be your function itself, without brackets, but it is {quoted(function)}."
            )
        self.function, self.part, self.given = function, part, given
        self.moves = bool(SETTINGS[part])
        self.parameters = _parameters(function)
        required = [name for name, each in self.parameters.items() if each.default is each.empty]
        named = by_name(self.parameters, self.moves)
        held = by_name(_attributes(function), self.moves)
        if part == "descent" and "steps" not in named | held and named.get("rows") == "n":
            named["steps"] = named.pop("rows")
        unknown = [name for name in required if name not in named.values()]
        placed = by_place(named, unknown, [role for role in SETTINGS[part] if role not in held])
        self.arguments: Roles = placed or {}
        self.takes_theta = any(role in self.arguments for role in (*_THETA, "predictions"))
        settable = SETTINGS[part] + ([] if self.takes_theta else list(_THETA))
        self.attributes = {r: name for r, name in held.items() if r in settable and r not in self.arguments}
        self.roles = self.arguments | self.attributes
        has_theta = self.takes_theta or any(role in self.attributes for role in _THETA)
        self.understood = placed is not None and (has_theta or part == "descent")
        self.lent = [
            role
            for role in ("cost", "gradient")
            if self.arguments.get(role) in required and given.passed.get(role) is None
        ]

    def calls(self) -> list[Call]:
        """The likeliest first, and those that replace an array of the student's last."""
        forms = product(
            data_forms(self.roles, self.given),
            theta_forms(self.roles, self.given),
            orders(self.roles),
            [1, -1] if "gradient" in self.lent else [1],
        )
        return sorted((Call(*form) for form in forms), key=lambda call: not call.fair)

    def run(self, call: Call, theta: Array, rate: float, steps: int) -> Reply:
        values = self._values(call, theta) | {"rate": rate, "steps": steps}
        # A method runs on a copy of its object, which the student keeps as it was.
        may_change = _attributes(self.function) and (self.moves or self.attributes)
        function = copy.deepcopy(self.function) if may_change else self.function
        for role, name in self.attributes.items():
            setattr(function.__self__, name, values[role])
        named = {name: values[role] for role, name in self.arguments.items() if role in values}
        placed = [
            named.pop(name, each.default)
            for name, each in self.parameters.items()
            if each.kind is each.POSITIONAL_ONLY
        ]
        with _apart() as printed:
            returned = function(*placed, **named)
        held = _attributes(function)
        if not self.takes_theta:
            values = {role: held[name] for role, name in by_name(held, True).items()}
        kept = _parts([values.get(role) for role in _THETA]) if self.moves else []
        return Reply(_parts(returned), np.concatenate(kept, axis=None) if kept else None, printed.getvalue())

    def _values(self, call: Call, theta: Array) -> dict[str, Any]:
        values = {role: fresh(value) for role, value in call.data.values.items()}
        values |= {"rows": len(self.given.x), "penalty": 0}
        if "first" in self.roles:
            slope = call.theta.make(theta[1])
            intercept = (
                call.theta.make(theta[0]).reshape(())[()] if slope.shape else call.theta.make(theta[0])
            )
            values["first"], values["second"] = (slope, intercept) if call.slope_first else (intercept, slope)
        else:
            values["theta"] = call.theta.make(theta[::-1] if call.slope_first else theta)
        if "predictions" in self.roles:
            values["predictions"] = h(theta, self.given.x).reshape(np.shape(values.get("y", self.given.y)))
        for role in ("cost", "gradient"):
            if role in self.lent:
                values[role] = _lent(role, self.given, call.lent_order)
            elif self.given.passed.get(role) is not None:
                values[role] = self.given.passed[role]
        return values


def readings(reply: Reply, size: int) -> dict[str, Array]:
    """Each place in a reply that may hold the answer."""
    parts = dict(enumerate(reply.parts))
    found = {f"part {place}": part.ravel() for place, part in parts.items() if part.size == size}
    if size == 1:
        return dict(list(found.items())[:1])
    pairs = dict(enumerate(pairwise(reply.parts)))
    numbers = {f"numbers {n}": np.append(a, b) for n, (a, b) in pairs.items() if a.size == b.size == 1}
    if not found and not numbers:  # perhaps the whole path, in rows or as two lists
        numbers = {f"lists {n}": np.append(a[-1], b[-1]) for n, (a, b) in pairs.items() if _are_lists(a, b)}
        rows = {n: part for n, part in parts.items() if part.ndim > 1 and part.size == 2 * len(part) > 4}
        found = {f"rows {place}": part[-1].ravel() for place, part in rows.items()}
        if reply.kept is not None and reply.kept.size == 2 and not any(p.ndim > 1 for p in reply.parts):
            found["kept"] = reply.kept
    return found | numbers


def _are_lists(first: Array, second: Array) -> bool:
    return first.size == second.size == len(np.atleast_1d(first)) > 2


def _parts(returned: Any) -> list[Array]:
    if isinstance(returned, dict):
        returned = list(returned.values())
    parts = []
    for part in returned if isinstance(returned, list | tuple) else [returned]:
        with contextlib.suppress(TypeError, ValueError):
            if isinstance(part, dict):
                parts += _parts(part)
            elif isinstance(part, list | tuple):
                parts.append(np.array([np.concatenate(_parts(each), axis=None) for each in part]).squeeze())
            elif part is not None:
                parts.append(np.array(untracked(part), float))
    if isinstance(returned, list) and len(parts) > 2 and {part.size for part in parts} == {2}:
        return [np.array(parts)]  # one list of every θ
    return parts


def _parameters(function: Any) -> dict[str, inspect.Parameter]:
    try:
        every = inspect.signature(function).parameters
    except ValueError:  # some built-in functions do not tell
        return {}
    if [each.kind for each in every.values()][:1] == [inspect.Parameter.VAR_POSITIONAL]:
        return {"theta": inspect.Parameter("theta", inspect.Parameter.POSITIONAL_ONLY)}
    return {
        name: each for name, each in every.items() if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }


def _attributes(function: Any) -> dict[str, Any]:
    owner = function.__self__ if inspect.ismethod(function) else None
    return {} if isinstance(owner, type) else dict(getattr(owner, "__dict__", {}))


def _lent(role: str, given: Given, order: int) -> Callable[..., Any]:
    """A right cost or gradient of (x, y, w, b) or (X, y, theta), for a descent that takes one."""

    def function(_x: Any, _y: Any, w: Any, b: Any = None, *_penalty: Any) -> Any:
        theta = np.ravel(w) if b is None else np.append(b, w)
        if role == "cost":
            return cost(theta, given.x, given.y)
        slopes = gradient(theta, given.x, given.y)
        return slopes.reshape(np.shape(w)) if b is None else (slopes[1], slopes[0])[::order]

    return function


@contextlib.contextmanager
def _apart() -> Iterator[io.StringIO]:
    """Keeps what is printed, and makes a random start the same each time. exit() closes the input."""
    printed, stdin = io.StringIO(), sys.stdin
    states = random.getstate(), np.random.get_state()
    sys.stdin = io.StringIO()
    random.seed(0)
    np.random.seed(0)
    try:
        with warnings.catch_warnings(), contextlib.redirect_stdout(printed):
            warnings.simplefilter("ignore")  # shapes that it was not written for may draw some
            yield printed
    except BaseException as error:
        error.printed = printed.getvalue()  # type: ignore[attr-defined]
        raise
    finally:
        sys.stdin = stdin
        random.setstate(states[0])
        np.random.set_state(states[1])
