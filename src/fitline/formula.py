"""The one grammar of formulas, for columns and for derived quantities.

Python's parser finds the structure, and sees neither a name nor a number: each is replaced first. Only
the operations that are listed here are then carried out. Nothing is ever run as code.
"""

import ast
import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fitline.exceptions import OptionError
from fitline.text import listed, quoted

LONGEST = 1000  # characters
DEEPEST = 50  # operations within one another

_MONTH = np.timedelta64(1, "M")
_NUMBER = r"(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NAME = r"`(?:[^`]|``)+`|[^\W0-9]\w*(?:\.\w+)*"
_TOKEN = re.compile(
    rf"(?P<first>{_NAME}|{_NUMBER})\s*\.\.\s*(?P<last>{_NAME}|{_NUMBER})"
    rf"|(?P<number>{_NUMBER})|(?P<name>{_NAME})|(?P<sign>\*\*|[-+*/^(),])|(?P<other>\S)"
)


class Name(NamedTuple):
    text: str


class Span(NamedTuple):
    """A..B, the columns from one to the other."""

    first: str
    last: str


class Step(NamedTuple):
    operation: str
    arguments: tuple["Term", ...]


Term = float | Name | Span | Step
# For each name an array, and for each span a list of them.
Inputs = Mapping[Name | Span, Any]
# Told where a step has no result, its operation, and the values that it was given.
OnFault = Callable[[NDArray[np.bool_], "Operation", list[Any]], None]


class Operation(NamedTuple):
    function: Callable[..., Any]
    form: str  # with its arguments in place, for a message
    needs: str = "a result that is finite"


def _count(values: tuple[Any, ...]) -> Any:
    return sum(~np.isnan(each) * 1.0 for each in values)


def _mean(*values: Any) -> Any:
    """Of those that are not missing, as in a spreadsheet."""
    return sum(np.where(np.isnan(each), 0, each) for each in values) / _count(values)


def _sd(*values: Any) -> Any:
    mean, count = _mean(*values), _count(values)
    squares = sum(np.where(np.isnan(each), 0, (each - mean) ** 2) for each in values)
    return np.sqrt(squares / np.where(count > 1, count - 1, np.nan))


def _date(*fields: Any) -> Any:
    """In days since 1970. A year below 100 is taken for one that lacks its century."""
    year, month, day = fields
    exists = (year >= 100) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1)
    exists = exists & (year % 1 == 0) & (month % 1 == 0) & (day % 1 == 0)
    months = np.where(exists, (year - 1970) * 12 + month - 1, 0).astype(np.int64).astype("M8[M]")
    first, following = (each.astype("M8[D]").astype(float) for each in (months, months + _MONTH))
    return np.where(exists & (day <= following - first), first + day - 1, np.nan)


# All but date also take complex numbers, so that a complex step gives the derivative.
OPERATIONS = {
    "+": Operation(np.add, "{} + {}"),
    "-": Operation(np.subtract, "{} - {}"),
    "*": Operation(np.multiply, "{} * {}"),
    "/": Operation(np.divide, "{} / {}", "a divisor other than 0"),
    "^": Operation(np.power, "({})^{}", "a result that is real and finite"),
    "negative": Operation(np.negative, "-({})"),
    "ln": Operation(np.log, "ln({})", "a finite value above 0"),
    "log10": Operation(np.log10, "log10({})", "a finite value above 0"),
    "exp": Operation(np.exp, "exp({})"),
    "sqrt": Operation(np.sqrt, "sqrt({})", "a finite value of 0 or more"),
    "abs": Operation(lambda value: value * np.sign(np.real(value)), "abs({})"),
    "sin": Operation(np.sin, "sin({})"),
    "cos": Operation(np.cos, "cos({})"),
    "tan": Operation(np.tan, "tan({})"),
    "radians": Operation(lambda value: value * (math.pi / 180), "radians({})"),
    "mean": Operation(_mean, "mean({}, …)"),
    "sd": Operation(_sd, "sd({}, …)"),
    "date": Operation(_date, "date({}, {}, {})", "a year in full, and a month and day that exist"),
}
OF_SEVERAL = ("mean", "sd")
DATE = "date"  # it is no arithmetic, so it stands alone
FUNCTIONS = [name for name in OPERATIONS if name.isalnum() and name != "negative"]
_KEEP_SCALE = ("+", "-", "*", "/", "negative", "abs", "mean", DATE)
_SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}


class Formula(NamedTuple):
    text: str
    root: Term

    @property
    def inputs(self) -> list[Name | Span]:
        """Each once, in the order that they are written."""
        return list(dict.fromkeys(_inputs(self.root)))

    @property
    def names(self) -> list[str]:
        """Those of its inputs, with both ends of each span."""
        return [name for each in self.inputs for name in each]

    @property
    def is_date(self) -> bool:
        return isinstance(self.root, Step) and self.root.operation == DATE

    def value(self, inputs: Inputs, on_fault: OnFault | None = None) -> Any:
        """NaN where an input is missing, or where a step has no finite result. A date is in days."""
        with np.errstate(all="ignore"):
            return _value(self.root, inputs, on_fault)


def parse(text: str) -> Formula:
    """Refuses, with the reason, whatever is not in the grammar."""
    try:
        if len(text) > LONGEST:
            raise OptionError(f"it has {len(text):,} characters, and the limit is {LONGEST:,}")
        terms: list[Term] = []
        source = " ".join(_as_python(token, terms) for token in _TOKEN.finditer(text))
        return Formula(text.strip(), _term(_tree(source), terms, 0))
    except OptionError as reason:
        raise OptionError(f"The formula {quoted(text)} cannot be read: {reason}.") from None


def is_plain_name(name: str) -> bool:
    """Whether a formula can have it without backticks."""
    return bool(re.fullmatch(_NAME, name)) and not name.startswith("`") and name != "pi"


def in_backticks(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def renamed(formula: Formula, name: str) -> str:
    """A formula of one name, with another in its place."""
    new = name if is_plain_name(name) else in_backticks(name)

    def replaced(token: re.Match[str]) -> str:
        is_called = formula.text[token.end() :].lstrip().startswith("(")
        return new if token["name"] and token[0] != "pi" and not is_called else token[0]

    return _TOKEN.sub(replaced, formula.text)


def is_a_scale(text: str, columns: int) -> bool:
    """Whether a formula of so many columns is an amount as they are, as t/60 and mass/volume are.

    Logarithms, powers and the like are not, nor is the reciprocal of a lone column.
    """

    def keeps(term: Term) -> bool:
        if not isinstance(term, Step) or not any(_inputs(term)):
            return True
        if term.operation == "/" and columns == 1 and any(_inputs(term.arguments[1])):
            return False
        return term.operation in _KEEP_SCALE and all(map(keeps, term.arguments))

    try:
        return keeps(parse(text).root)
    except OptionError:
        return False


def _as_python(token: re.Match[str], terms: list[Term]) -> str:
    """A name or a number is put in `terms`, and its place there stands for it."""
    if token["other"]:
        raise OptionError(f"{quoted(token[0])} has no meaning in one. An odd name goes in backticks")
    if token["sign"]:
        return "**" if token[0] == "^" else token[0]
    if token["first"]:
        terms.append(Span(_unquoted(token["first"]), _unquoted(token["last"])))
    elif token["name"]:
        terms.append(math.pi if token[0] == "pi" else Name(_unquoted(token[0])))
    elif math.isinf(float(token[0])):
        raise OptionError(f"{quoted(token[0])} is too large a number")
    else:
        terms.append(float(token[0]))
    return f"_{len(terms) - 1}"


def _unquoted(name: str) -> str:
    return name[1:-1].replace("``", "`") if name.startswith("`") else name


def _tree(source: str) -> ast.expr:
    if source.count("(") != source.count(")"):
        raise OptionError("its brackets do not pair up")
    try:
        return ast.parse(source, mode="eval").body
    except (RecursionError, MemoryError):
        raise _too_deep() from None
    except SyntaxError as error:
        if "nested" in error.msg:
            raise _too_deep() from None
        raise _malformed() from None


def _term(node: ast.expr, terms: list[Term], depth: int, *, may_be_span: bool = False) -> Term:
    if depth > DEEPEST:
        raise _too_deep()
    match node:
        case ast.Name(place):
            term = terms[int(place[1:])]
            if isinstance(term, Span) and not may_be_span:
                raise OptionError("a range such as A..B goes only in mean() or sd()")
            return term
        case ast.UnaryOp(ast.UAdd(), operand):
            return _term(operand, terms, depth + 1)
        case ast.UnaryOp(ast.USub(), operand):
            return Step("negative", (_term(operand, terms, depth + 1),))
        case ast.BinOp(left, sign, right):
            return Step(_SIGNS[type(sign)], (_term(left, terms, depth + 1), _term(right, terms, depth + 1)))
        case ast.Call(ast.Name(place), arguments, []):
            name = _function(terms[int(place[1:])], len(arguments), depth)
            spans = name in OF_SEVERAL
            given = tuple(_term(each, terms, depth + 1, may_be_span=spans) for each in arguments)
            if spans and len(given) < 2 and not any(isinstance(each, Span) for each in given):
                raise OptionError(f"{name} goes across a row's columns, as in {name}(A, B) or {name}(A..C)")
            return Step(name, (*given, 1.0) if name == DATE and len(given) == 2 else given)
    raise _malformed()


def _function(called: Term, arguments: int, depth: int) -> str:
    if not isinstance(called, Name):
        raise _malformed()
    name = called.text.lower()
    if name == "log":
        raise OptionError("log could mean either base. Write ln or log10")
    if name not in FUNCTIONS:
        raise OptionError(f"{quoted(called.text)} is no function. There are {listed(FUNCTIONS)}")
    if name == DATE:
        if depth or arguments not in (2, 3):
            raise OptionError("a date stands alone, as date(YEAR, MONTH) or date(YEAR, MONTH, DAY)")
    elif name not in OF_SEVERAL and arguments != 1:
        raise OptionError(f"{name} takes one value. Write decimals with a point")
    return name


def _malformed() -> OptionError:
    return OptionError(
        "it needs one of + - * / ^ between each value and the next. Write 2*x for 2x, decimals with a "
        "point, and an odd name in backticks"
    )


def _too_deep() -> OptionError:
    return OptionError(f"it has more than {DEEPEST} steps within one another")


def _inputs(term: Term) -> Iterator[Name | Span]:
    if isinstance(term, Step):
        for argument in term.arguments:
            yield from _inputs(argument)
    elif not isinstance(term, float):
        yield term


def _value(term: Term, inputs: Inputs, on_fault: OnFault | None) -> Any:
    if isinstance(term, float):
        return np.float64(term)
    if not isinstance(term, Step):
        return inputs[term]
    values = []
    for argument in term.arguments:
        found = _value(argument, inputs, on_fault)
        values += list(found) if isinstance(argument, Span) else [found]
    operation = OPERATIONS[term.operation]
    result = operation.function(*values)

    missing: Any = False
    infinite: Any = False
    for each in values:
        missing, infinite = missing | np.isnan(each), infinite | np.isinf(each)
    if term.operation in OF_SEVERAL:
        missing = _count(tuple(values)) < (2 if term.operation == "sd" else 1)
    fault = ~missing & (infinite | ~np.isfinite(result))
    if on_fault and np.any(fault):
        on_fault(np.asarray(fault), operation, values)
    return np.where(missing | fault, np.nan, result)
