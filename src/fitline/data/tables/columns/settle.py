"""Deciding once how all the parts of a data set are read: survey, decide, read.

The survey reads each part as its first rows suggest, and gathers evidence. The decision adds up the evidence
of all. A part is read again only if the decision differs from its guess, so a clean file is parsed once.
The parts may be anywhere: only plans and findings travel.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from fitline.data.request import Reading
from fitline.data.tables.columns import decision, faults, numbers
from fitline.data.tables.columns.cycles import Steps
from fitline.data.tables.columns.evidence import Evidence, Kind, Style
from fitline.data.tables.columns.scan import Findings, ReadingPlan, Scan
from fitline.data.tables.totals import labelled
from fitline.exceptions import DataError, FitlineError, OptionError

T = TypeVar("T")


class Part(Protocol):
    scan: Scan


# Calls a function on some of the parts, each under its plan, and returns the results in the same order.
Each = Callable[[Callable[[Any], Any], Mapping[int, ReadingPlan | None]], list[Any]]


@dataclass(frozen=True)
class Settled(Generic[T]):
    plans: list[ReadingPlan]
    results: list[T]
    notes_of_parts: list[list[str]]
    notes: list[str]  # about the data as a whole


class _Decision(NamedTuple):
    evidence: list[Evidence]  # for each slot, of all the parts
    styles: list[Style]
    plans: list[ReadingPlan]  # for each part
    removals: list[labelled.Removal]  # for each part; empty if no row has the label of a total


def settle(each: Each, count: int, reading: Reading, use: Callable[[Any], T]) -> Settled[T]:
    """`use` reads a part to its end. Its results under the final decision are returned."""
    read = partial(_attempt, use)
    found, results = map(list, zip(*each(read, dict.fromkeys(range(count))), strict=True))
    decided = _decide(each, found, reading, [])

    def read_again(aspect: Callable[[ReadingPlan], object]) -> None:
        """Read the parts that guessed this aspect wrong, with all that is decided so far."""
        nonlocal decided
        wrong = {n: plan for n, plan in enumerate(decided.plans) if aspect(plan) != aspect(found[n].plan)}
        if wrong:
            for n, outcome in zip(wrong, each(read, wrong), strict=True):
                found[n], results[n] = outcome
            decided = _decide(each, found, reading, decided.removals)

    # Each step's evidence rests only on the steps above it, and nothing rests on the last. So it ends there.
    read_again(_kinds)  # only dates show an order of day and month, and only bare numbers a decimal mark
    read_again(attrgetter("styles"))  # a new mark brings the cells' text into view, and with it any doubt
    read_again(attrgetter("witnesses"))  # the other columns settle that doubt
    read_again(attrgetter("styles"))  # the mark that they show; and whether times run on, once they are read
    read_again(lambda plan: plan)  # what needs the right values: whether dates repeat, and the totals
    if decided.plans != [part.plan for part in found]:
        raise DataError("The data change while they are being read. Fit a copy of them.")
    return _concluded(found, results, decided, reading)


def settle_here(parts: Sequence[Part], reading: Reading, use: Callable[[Any], T]) -> Settled[T]:
    """Settle parts that are open in this process. They can then be read any number of times."""

    def each(function: Callable[[Any], Any], plans: Mapping[int, ReadingPlan | None]) -> list[Any]:
        for number, plan in plans.items():
            parts[number].scan.plan = plan
        return [function(parts[number]) for number in plans]

    settled = settle(each, len(parts), reading, use)
    each(lambda _: None, dict(enumerate(settled.plans)))
    return settled


def _kinds(plan: ReadingPlan) -> list[tuple[Kind, bool]]:
    return [(style.kind, style.has_unit) for style in plan.styles]


def _attempt(use: Callable[[Any], T], part: Part) -> tuple[Findings, T | FitlineError]:
    """A fault in the rows may be due to a wrong guess, so it waits for the decision."""
    result: T | FitlineError
    try:
        result = use(part)
    except FitlineError as error:
        result = error
        for _ in part.scan.batches():
            pass
    return part.scan.findings, result


def _decide(
    each: Each, found: Sequence[Findings], reading: Reading, removals: list[labelled.Removal]
) -> _Decision:
    """Totals are weighed once, which takes a reading of its own; `removals` has any earlier outcome."""
    if len({len(part.evidence) for part in found}) > 1:
        raise DataError("A range covers more columns in one file than in another. Name each column.")
    evidence = [Evidence.of(slot) for slot in zip(*(part.evidence for part in found), strict=True)]
    styles = [decision.decide(slot, reading) for slot in evidence]
    plans = _plans(found, styles, any(map(numbers.needs_witnesses, evidence)))
    if not removals and any(part.labelled for part in found):
        with np.errstate(all="ignore"):
            removals = labelled.removals(each(_labelled_rows, dict(enumerate(plans))))
    if removals:
        plans = [replace(plan, totals=gone.line_numbers) for plan, gone in zip(plans, removals, strict=True)]
    return _Decision(evidence, styles, plans, removals)


def _labelled_rows(part: Part) -> labelled.LabelledRows | None:
    return part.scan.labelled_rows()


def _concluded(
    found: Sequence[Findings], results: list[Any], decided: _Decision, reading: Reading
) -> Settled[Any]:
    notes = _verdict(found, decided.evidence, decided.styles, reading)
    for result in results:
        if isinstance(result, FitlineError):
            raise result
    own = [list(part.notes) for part in found]
    for notes_of_part, removal in zip(own, decided.removals, strict=False):
        notes_of_part += removal.notes
    return Settled([replace(plan, settled=True) for plan in decided.plans], results, own, notes)


def _plans(found: Sequence[Findings], styles: Sequence[Style], witnesses: bool) -> list[ReadingPlan]:
    plans, before = [], [Steps()] * len(styles)
    for part in found:
        own = tuple(
            style if style.steps_before is None else style._replace(steps_before=steps)
            for style, steps in zip(styles, before, strict=True)
        )
        before = [steps.then(slot.steps) for steps, slot in zip(before, part.evidence, strict=True)]
        # What has once been looked at stays in view, or decisions could go round in a circle.
        new_mark = any(new.mark != old.mark for new, old in zip(own, part.plan.styles, strict=True))
        plans.append(
            replace(
                part.plan,
                styles=own,
                witnesses=part.plan.witnesses or (witnesses and not part.witnessed),
                as_text=part.plan.as_text or new_mark,
            )
        )
    return plans


def _verdict(
    found: Sequence[Findings], evidence: Sequence[Evidence], styles: Sequence[Style], reading: Reading
) -> list[str]:
    """Notes on the decision. Refuses whatever it leaves in doubt, and any bad cell."""
    for option, given, heeded, kind in (
        ("--date-format", reading.date_format, any(each.heeds_date_format for each in evidence), "dates"),
        ("--decimal", reading.decimal, any(each.heeds_decimal for each in evidence), "numbers"),
    ):
        if given and not heeded:
            raise OptionError(f"{option} is for {kind} written as text, and no column in use holds those.")
    columns = list(zip(evidence, styles, strict=True))
    notes = [note for column in columns for note in decision.on_times(*column, reading)]
    for part in found:
        if cell := part.faults.first:
            problem = decision.problem(cell.text, *columns[part.faults.slot], reading)
            raise DataError(f"{cell} {problem}. {faults.advice([each.faults for each in found])}")
    notes += [note for column in columns for note in decision.on_values(*column)]
    for part in found:
        if part.summary:
            (statistic, place, above), top = part.summary, part.faults.top
            label = "Total" if statistic == "sum" else "Mean"
            total, data = (f"Give --lines {top}-{above}", top) if len(found) == 1 else ("Remove it", 1)
            raise DataError(
                f"{place}: this row is the {statistic} of those above, but has no label such as {label}. "
                f"{total} if it is a {label.lower()}, or give --lines {data}- if it is data."
            )
    return list(dict.fromkeys(notes))
