"""The paragraph of a written report that says how a line that bends was fitted and tested."""

from fitline.moments.source import parts_of
from fitline.show.numbers import percent, term
from fitline.stats.segments.change import CHANGE_P
from fitline.stats.segments.noise import FEWEST_IN_ORDER
from fitline.stats.segments.series import MOST_RUNS
from fitline.stats.variables import Variables
from fitline.text import listed, printable

_WHITENED = "after whitening for first-order autocorrelation (Prais and Winsten 1954)"


def segments_method(variables: Variables, asked: str, level: float) -> str:
    """`asked` is "auto", "given", or how many breaks."""
    x, y = (term(axis.name, None, log=axis.log) for axis in variables[:2])
    how = [f"A continuous, piecewise-linear relation of {y} to {x} was fitted by least squares"]
    if variables.group_name:
        how.append(f"separately for each {printable(listed(parts_of(variables.group_name)))}")
    if weighting := variables.weighting:
        how.append("with the given weights" if weighting == "weights" else f"with weights {weighting}")
    errors = (
        f"Tests and errors rest on the means at each value of {x}, or on at most {MOST_RUNS} runs of them; "
        f"with fewer than {FEWEST_IN_ORDER} means, also on replicates that agree with them. From "
        f"{FEWEST_IN_ORDER} on, intervals use the effective number of means (Santer and others 2000). "
        f"Intervals are at the {percent(level)} level, from Student's t."
    )
    return " ".join([", ".join(how) + ".", *_breaks(asked), errors])


def _breaks(asked: str) -> list[str]:
    if asked == "given":
        return [f"The breaks were specified, and tested by an F test {_WHITENED}."]
    number = f"The number of breaks was set at {asked}."
    if asked == "auto":
        number = (
            "The number of breaks, up to 3, was chosen by a penalised likelihood, and was none unless a "
            f"change of slope had p < {CHANGE_P}."
        )
    search = "A single break was located exactly (Hudson 1966)"
    if asked != "1":
        search += ", and several by a grid search that such steps refined"
    return [
        number,
        f"{search}. Each segment held at least 3, and 5%, of the distinct values.",
        f"A change of slope was tested by a bound on the largest F over the possible breaks (Davies 1987), "
        f"{_WHITENED}; a twentieth of the level went to an F test of four fixed knots.",
        "A break's interval is that of the profile F (Hinkley 1971), and the slopes' errors allow for the "
        "breaks having been estimated.",
    ]
