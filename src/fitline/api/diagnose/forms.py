"""The arrays that a student's function is called with: their own, and likely forms of the rest."""

import copy
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fitline.api.diagnose.roles import Roles
from fitline.moments.source import Array

_SHAPES = {"flat": (-1,), "a column": (-1, 1), "a row": (1, -1)}


class Given(NamedTuple):
    """The data as floats, and by role what the student passed."""

    x: Array
    y: Array
    names: tuple[str, str]
    passed: dict[str, Any]

    def own(self, role: str) -> Any:
        """The student's array or table. A list or a name has no shape to keep."""
        value = self.passed.get(role)
        shape = tuple(getattr(value, "shape", ()))
        return value if (shape and (role == "theta" or len(self.x) in shape)) else None


class DataForm(NamedTuple):
    values: dict[str, Any]  # by role
    words: str
    fair: bool = True  # it replaces nothing that the student passed


class ThetaForm(NamedTuple):
    make: Callable[[Array], Any]  # of (θ0, θ1), or of the slope alone
    words: str
    fair: bool = True


def untracked(value: Any) -> Any:
    """A tensor as an array. Anything else is as it was."""
    return value.detach().cpu().numpy() if hasattr(value, "detach") else value


def fresh(value: Any) -> Any:
    """A copy, since the function may change its arguments."""
    return value.detach().clone() if hasattr(value, "detach") else copy.deepcopy(value)


def data_forms(roles: Roles, given: Given) -> list[DataForm]:
    """The likeliest first."""
    if "points" in roles:
        return list(_tables(given))
    if "x" not in roles and "y" not in roles:
        return [DataForm({}, "")]
    own_x, own_y = given.own("x"), given.own("y")
    has_ones = own_x is not None and np.size(untracked(own_x)) > len(given.x)
    if has_ones and "first" in roles:  # with an intercept of its own, it cannot want the ones
        own_x, has_ones = None, False
    forms: dict[str, DataForm] = {}
    for keep in (True, False):
        for (x, x_words), (y, y_words), ones in _columns(given, "first" not in roles, roles.get("x") == "X"):
            if keep and own_x is not None and (has_ones or not ones):
                x, x_words = own_x, "your x"
            if keep and own_y is not None:
                if x is not own_x and isinstance(x, np.matrix) != isinstance(own_y, np.matrix):
                    continue  # a matrix would give * another meaning than it has for the student
                y, y_words = own_y, "your y"
            words = f"{x_words}, {y_words}" if "x" in roles else y_words
            fair = keep or (own_x is None and own_y is None)
            forms.setdefault(words, DataForm({"x": x, "y": y}, words, fair))
    return list(forms.values())


def theta_forms(roles: Roles, given: Given) -> Iterator[ThetaForm]:
    own = given.own("theta") if "theta" in roles else None
    if own is not None:
        yield ThetaForm(partial(_like, own), "θ shaped as yours")
    kinds: dict[str, Callable[[Array], Any]] = {"": np.array}
    if hasattr(tensor := given.own("y"), "new_tensor"):
        tracked = partial(tensor.new_tensor, requires_grad=True)
        kinds = {" (a tensor)": tensor.new_tensor, " (a tensor with a gradient)": tracked} | kinds
    for kind, make in kinds.items():
        if "first" in roles:
            yield ThetaForm(partial(_shaped, make if kind else np.float64, ()), f"θ as two numbers{kind}")
            yield ThetaForm(partial(_shaped, make, (1,)), f"the slope in an array{kind}")
            yield ThetaForm(partial(_shaped, make, (1, 1)), f"the slope in a column{kind}")
        elif "theta" in roles:
            for words, shape in _SHAPES.items():
                yield ThetaForm(partial(_shaped, make, shape), f"θ {words}{kind}", own is None)
    if "first" not in roles and "theta" not in roles:
        yield ThetaForm(np.array, "")
    elif "theta" in roles and (given.own("y") is None or isinstance(given.own("y"), np.matrix)):
        for words in ("a column", "a row"):
            yield ThetaForm(partial(_shaped, _matrix, _SHAPES[words]), f"θ {words} (a matrix)", own is None)


_Described = tuple[Any, str]


def _columns(given: Given, ones: bool, ones_first: bool) -> list[tuple[_Described, _Described, bool]]:
    """x, y, and whether that x has a column of ones."""
    x, y = given.x, given.y
    design = np.column_stack([np.ones_like(x), x])
    make = getattr(given.own("y"), "new_tensor", np.array)
    flat, column = (make(y), "y flat"), (make(y[:, None]), "y a column")
    upright, wide = (make(x[:, None]), "x a column"), (make(design), "X with a column of ones")
    found = [
        ((make(x), "x flat"), flat, False),
        (upright, column, False),
        (upright, flat, False),
        (wide, flat, True),
        (wide, column, True),
        ((_matrix(design), "X a matrix with a column of ones"), (_matrix(y[:, None]), "y a matrix"), True),
        ((x.tolist(), "x a list"), (y.tolist(), "y a list"), False),
    ]
    if pandas := sys.modules.get("pandas"):  # a function that wants pandas has imported it
        series = pandas.Series(y), "y a Series"
        found.append(((pandas.Series(x), "x a Series"), series, False))
        found.append(((pandas.DataFrame(design), "X a DataFrame with a column of ones"), series, True))
    return sorted((each for each in found if ones or not each[2]), key=lambda each: each[2] != ones_first)


def _tables(given: Given) -> Iterator[DataForm]:
    """A table given as `data` comes first. It may be only the source of the rows, so others are fair too."""
    if (own := given.own("points")) is not None:
        yield DataForm({"points": own}, "your table")
    points = np.column_stack([given.x, given.y])
    tables: dict[str, Any] = {"an array of rows (x, y)": points, "a list of rows (x, y)": points.tolist()}
    if pandas := sys.modules.get("pandas"):
        tables["a DataFrame of x and y"] = pandas.DataFrame(points, columns=given.names)
    for words, table in tables.items():
        yield DataForm({"points": table}, words)


def _like(own: Any, theta: Array) -> Any:
    if hasattr(own, "new_tensor"):
        return own.new_tensor(theta.reshape(tuple(own.shape)), requires_grad=own.requires_grad)
    array = np.asarray(own)
    is_start = np.array_equal(array.ravel(), theta)  # whose type of number may be the mistake
    shaped = array.copy() if is_start else theta.reshape(array.shape).copy()
    return _matrix(shaped) if isinstance(own, np.matrix) else shaped


def _shaped(make: Callable[[Any], Any], shape: tuple[int, ...], values: Array) -> Any:
    return make(np.reshape(values, shape))


def _matrix(array: Array) -> Any:
    return array.copy().view(np.matrix)
