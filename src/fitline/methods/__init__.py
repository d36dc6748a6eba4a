"""The ways to fit a line. To add one, write its file (see method.py), and give it a line in METHODS.

A method's file is loaded only when it is used, so the command can list the choices at once.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from fitline.methods.method import Method


class Option(NamedTuple):
    """One of a method's own `options`, as the command's help shows it. Giving it chooses the method."""

    name: str
    value: str
    help: str
    type: type = float


class Offer(NamedTuple):
    keyword: str  # of `fit`, and option of the command: "cost" or "method"
    name: str  # the value that chooses it
    source: str  # its class
    purpose: str = ""  # for the command's help: "<name> <purpose>."
    options: tuple[Option, ...] = ()
    implied_by: str = ""  # a column that only it takes


_QUANTILE = Option("quantile", "Q", "Fit the line with this share of the rows beneath it, such as 0.9.")
_SIGMA_RATIO = Option("sigma_ratio", "R", "The errors of x over those of y, σx/σy: 1 by default.")
METHODS = [  # the first is the default
    Offer("cost", "squared", "fitline.methods.least_squares:LeastSquares"),
    Offer("cost", "huber", "fitline.methods.huber:Huber", "keeps outliers from dragging the line"),
    Offer("cost", "absolute", "fitline.methods.absolute:Absolute", "gives the median line", (_QUANTILE,)),
    Offer("method", "deming", "fitline.methods.deming:Deming", "allows for errors in x", (_SIGMA_RATIO,)),
    Offer("method", "york", "fitline.methods.york:York", "takes known errors in both", implied_by="sigma_x"),
    Offer("method", "sma", "fitline.methods.sma:StandardisedMajorAxis", "is the standardised major axis"),
    Offer(
        "method",
        "theil-sen",
        "fitline.methods.theil_sen:TheilSen",
        "gives a trend that resists outliers, with the Mann–Kendall test",
    ),
    Offer(
        "method",
        "passing-bablok",
        "fitline.methods.passing_bablok:PassingBablok",
        "compares two ways to measure, and resists outliers",
    ),
]
ERRORS = {  # the first is the default
    "auto": "allows for what the residuals show",
    "classical": "gives the textbook's",
    "hc3": "always allows for unequal spread",
    "ar1": "always allows for errors that follow one another",
    "blocks": "does so from the means of eight runs of rows",
}
FOR_ORDER, FOR_OUTLIERS = "ar1", "huber"  # the errors and the cost that the checks advise


def method_of(offer: Offer, options: Mapping[str, Any] | None = None) -> "Method":
    return _class_of(offer)(offer.keyword, offer.name, options or {})


def every_class() -> Iterator["type[Method]"]:
    return map(_class_of, METHODS)


@cache
def _class_of(offer: Offer) -> "type[Method]":
    found: type[Method] = resolve_name(offer.source)
    return found


def own_options() -> dict[str, Offer]:
    """The keywords that only one method takes, each with that method."""
    return {option.name: offer for offer in METHODS for option in offer.options}


def offers(keyword: str | None = None) -> dict[str, Offer]:
    """By name: those that this keyword chooses among, or all."""
    return {offer.name: offer for offer in METHODS if keyword in (None, offer.keyword)}
