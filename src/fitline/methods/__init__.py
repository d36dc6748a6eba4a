"""The ways to fit a line. To add one, write its file (see method.py), and give it a line in METHODS.

A method's file is loaded only when it is used, so the command can list the choices at once.
"""

from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from fitline.methods.method import Method


class Offer(NamedTuple):
    keyword: str  # of `fit`, and option of the command: "cost" or "method"
    name: str  # the value that chooses it
    source: str  # its class
    purpose: str = ""  # for the command's help: "<name> <purpose>."
    implied_by: str = ""  # an option that chooses it too


METHODS = [  # the first is the default
    Offer("cost", "squared", "fitline.methods.least_squares:LeastSquares"),
    Offer("cost", "huber", "fitline.methods.huber:Huber", "keeps outliers from dragging the line"),
    Offer("cost", "absolute", "fitline.methods.absolute:Absolute", "gives the median line", "quantile"),
    Offer("method", "deming", "fitline.methods.deming:Deming", "allows for errors in x", "sigma_ratio"),
    Offer("method", "york", "fitline.methods.york:York", "takes known errors in both", "sigma_x"),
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


@cache
def method_of(offer: Offer) -> "Method":
    method: Method = resolve_name(offer.source)(offer.keyword, offer.name)
    return method


def offers(keyword: str | None = None) -> dict[str, Offer]:
    """By name: those that this keyword chooses among, or all."""
    return {offer.name: offer for offer in METHODS if keyword in (None, offer.keyword)}
