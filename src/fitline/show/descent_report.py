"""Reports of descents: where each ended, why, and what would do better."""

import math
from collections.abc import Sequence

from fitline.learn.descent import DEFAULT_LEARNING_RATE, Descent
from fitline.learn.search import Search
from fitline.methods.line_table import LineTable
from fitline.show.document import Document, ReportTable, document, formula, paragraph
from fitline.show.hovering_report import explanation, manner
from fitline.show.notes import opening_notes, rows_used
from fitline.show.numbers import above_least, bracketed, digits_for, equation, rate
from fitline.text import Audience, counted, number, printable

_MOST_SPELLED_OUT = 1e12  # a larger count of steps gets an exponent
_WORTH_RERUNNING = 0.9  # another rate is advised if it takes less than this share of the steps
_DISTANCE = (
    "The distance is the RMS gap from the best line: at the end, or over the last half of a hovering run."
)
_HALVING = "If your own cost has 1/m in place of 1/(2m), its gradient is twice this one, so both rates halve"


def run_report(run: Descent, model: LineTable, notes: Sequence[str], audience: Audience) -> Document:
    diverged = run.outcome == "diverged"
    lead = "Took" if run.outcome == "unfinished" and run.as_asked else f"{run.outcome.capitalize()} after"
    if run.safe_rate and run.outcome != "converged" and (not diverged or run.peak < run.steps):
        lead = "Unstable over"
    summary = (
        f"{lead} {counted(run.steps, 'step')} at learning rate {_given(run)}"
        f"{' on scaled x' if run.scaled else ''}, from {rows_used(model.rows, model.skipped)}{manner(run)}."
    )
    lines = {"start": run.path[0], "end": run.path[-1], "minimum": (run.best.intercept, run.best.slope)}
    costs = {"start": run.costs[0], "end": run.costs[-1], "minimum": run.bowl.least_cost}
    digits = digits_for(run.best.intercept, run.best.slope, model.x_range, least=7)
    rows = [
        ["", *lines],
        ["θ0 (b, intercept)", *(number(theta[0], digits) for theta in lines.values())],
        ["θ1 (w, slope)", *(number(theta[1], digits) for theta in lines.values())],
        ["cost J", *(number(cost, 8) for cost in costs.values())],
    ]
    answer = None if diverged else formula(equation(run.last, model.variables, model.x_range, least=7))
    advice = _advice(run, audience) if run.foreseeable else explanation(run, audience)
    return document(
        answer,
        paragraph(summary, _nearness(run), *opening_notes(notes, audience)),
        ReportTable(rows),
        paragraph(*_cost_formula(run), *advice, *_units(run, model)),
    )


def runs_report(
    runs: Sequence[Descent], model: LineTable, notes: Sequence[str], audience: Audience
) -> Document:
    first = runs[0]
    digits = digits_for(first.best.intercept, first.best.slope, model.x_range, least=7)
    foreseeable, dealt = all(run.foreseeable for run in runs), [run for run in runs if run.batch_size]
    last = "steps to go" if foreseeable else "distance"
    rows = [["learning rate", "start", "outcome", "steps", "θ0 (b)", "θ1 (w)", "cost J", last]]
    for run in runs:
        end = [*(number(value, digits) for value in run.path[-1]), number(run.costs[-1], 8)]
        to_go = _count(run.steps_needed()) if run.outcome == "unfinished" and foreseeable else ""
        if not foreseeable and run.outcome != "diverged":
            to_go = number(run.hover or run.distance, 3)
        start = ",".join(number(value, 4) for value in run.path[0])
        shown = ["", "", ""] if run.outcome == "diverged" else end
        rows.append([_given(run), start, run.outcome, f"{run.steps:,}", *shown, to_go])
    best = [number(value, digits) for value in (first.best.intercept, first.best.slope)]
    rows.append(["the minimum", "", "", "", *best, number(first.bowl.least_cost, 8), ""])
    if dealt:
        sizes = ["batch", *(f"{run.batch_size:,}" if run.batch_size else "all" for run in runs), ""]
        rows = [[row[0], size, *row[1:]] for row, size in zip(rows, sizes, strict=True)]
    x, y = model.variables[:2]
    names = f"{printable(y.name)} = θ0 + θ1 × {bracketed(x, printable(x.name))}"
    summary = f"{counted(len(runs), 'run')}{' on scaled x' if first.scaled else ''}"
    how = ("" if first.squared else f", on {first.loss.title}") + (
        f", with seed {dealt[0].seed}" if dealt else ""
    )
    return document(
        formula(names),
        paragraph(
            f"{summary}, from {rows_used(model.rows, model.skipped)}{how}.", *opening_notes(notes, audience)
        ),
        ReportTable(rows, left=4 if dealt else 3),
        paragraph(*_cost_formula(first), *_lessons(runs, audience), *_days(model)),
    )


def _lessons(runs: Sequence[Descent], audience: Audience) -> list[str]:
    if all(run.foreseeable for run in runs):
        limits = _limits(runs[0], audience)
        return [limits, f"{_HALVING}." if any(run.outcome == "diverged" for run in runs) else ""]
    troubled = (run for run in runs if run.outcome in ("hovering", "diverged") or run.leapt)
    told = (line for run in troubled for line in explanation(run, audience))
    return [_DISTANCE, *dict.fromkeys(told)]


def _cost_formula(run: Descent) -> list[str]:
    return [] if run.squared else [f"{run.loss.formula}."]


def search_report(search: Search) -> str:
    start, end = (f"({', '.join(map(number, theta.tolist()))})" for theta in search.path[[0, -1]])
    how = f"From {start}: {search.outcome} after {counted(len(search.path) - 1, 'step')}"
    if wrong := search.mismatch:
        return (
            f"{how}. The gradient does not match f: at "
            f"({', '.join(map(number, wrong.theta.tolist()))}) it gives "
            f"{number(wrong.claimed, 4)} for θ{wrong.parameter}, where "
            f"f's slope is {number(wrong.measured, 4)}."
        )
    if search.outcome == "diverged":
        return f"{how}. Try a smaller learning rate, and check the gradient's sign."
    return f"{how} at {end}, where f is {number(search.costs[-1])}."


def _days(model: LineTable) -> list[str]:
    units = {"x": model.variables.x.unit, "y": model.variables.y.unit}
    return [f"In θ, {name} counts in days since 1970-01-01." for name in units if units[name] == "day"]


def _given(run: Descent) -> str:
    return f"{run.learning_rate:.15g}"


def _count(steps: float) -> str:
    if steps == math.inf:
        return "countless"
    return f"{steps:,.0f}" if steps < _MOST_SPELLED_OUT else f"{steps:.2g}"


def _nearness(run: Descent) -> str:
    if run.hover is not None and run.safe_rate:
        return f"It is thrown about, {number(run.hover, 3)} from the best line (RMS) over its last half."
    if run.hover is not None:
        return (
            f"Over the last half of its steps it hovers about "
            f"{number(run.hover, 3)} from the best line (RMS)."
        )
    if run.outcome != "unfinished":
        return ""
    gap = f"is {number(run.distance, 4)} from the best one (RMS)."
    excess = above_least(run.costs[-1], run.bowl.least_cost)
    return f"Its cost is {excess}, and its line {gap}" if excess else f"Its line {gap}"


def _limits(run: Descent, audience: Audience) -> str:
    if not 0 < run.bowl.max_learning_rate < math.inf:
        remedy = audience.advice(f" Scale x{audience.aside('scale', True)}.")
        return f"At this size of x, no learning rate that a float can hold will do.{remedy}"
    limit = rate(run.bowl.max_learning_rate)
    data = "scaled x" if run.scaled else "these data"
    return f"For {data} the learning rate must be below {limit}; a comfortable one is {_comfortable(run)}."


def _comfortable(run: Descent) -> str:
    return rate(run.bowl.comfortable_learning_rate, digits=1)


def _advice(run: Descent, audience: Audience) -> list[str]:
    how = f": leave out the learning rate, or use {audience.option('scale', True)} with a rate below 2"
    scaling = f"Scaling x helps{audience.advice(how)}."
    if run.outcome == "converged":
        enough = run.steps_from_start(run.learning_rate)
        early = (
            f"It was close enough to count as converged from step {enough:,.0f} on."
            if enough < run.steps
            else ""
        )
        return [
            early,
            "" if run.scaled and run.learning_rate == DEFAULT_LEARNING_RATE else _limits(run, audience),
        ]
    if run.outcome == "diverged":
        said = ["The learning rate is too large: each step overshoots by at least as much as it corrects."]
        halved = (
            f": the limit is {rate(run.bowl.max_learning_rate / 2)}" if run.bowl.max_learning_rate else ""
        )
        return [*said, _limits(run, audience), f"{_HALVING}{halved}.", *([] if run.scaled else [scaling])]
    more = run.steps_needed()
    needed = run.steps + more
    if run.stalled:
        said = [
            "It stalled: its steps have become too small to change θ in floating point.",
            _limits(run, audience),
        ]
    else:
        in_all = f", {_count(needed)} in all" if run.steps and needed < _MOST_SPELLED_OUT else ""
        said = [
            f"At this rate it needs {_count(more)} more steps to converge{in_all}.",
            _limits(run, audience),
        ]
        advised = float(_comfortable(run))
        sooner = run.steps_from_start(advised) if 0 < advised < math.inf else math.inf
        if sooner < _WORTH_RERUNNING * needed:
            said.append(f"Run again at learning rate {_comfortable(run)}, it needs {_steps(sooner)}.")
    first = float(run.bowl.distance(*run.working_path[0]))
    halvings = (
        math.ceil(math.log2(first) - math.log2(run.tolerance)) if 0 < run.tolerance < first < 1e300 else 0
    )
    if not run.scaled and halvings < needed:
        again = f"Run again on scaled x at learning rate 0.5, it needs {_steps(halvings)}."
        said += [scaling, again if halvings else ""]
    return said


def _steps(count: float) -> str:
    return "1 step" if count == 1 else f"{_count(count)} steps"


def _units(run: Descent, model: LineTable) -> list[str]:
    said = _days(model)
    if run.scaled and run.outcome != "diverged":
        origin, x = float(run.scaling.x_origin), printable(model.variables.x.name)
        theta0, theta1 = run.working_path[-1].tolist()
        about = "RMS distance from the fixed point" if run.bowl.pinned else "mean and population SD"
        digits = digits_for(origin, 1.0, (0.0, model.x_range[1] - model.x_range[0]), least=7)
        centred = f"({x} {'+' if origin < 0 else '-'} {number(abs(origin), digits)})"
        said.append(f"Scaled x is {centred} / {number(run.scaling.x_scale, 7)}, by its {about}.")
        theta0 += float(run.scaling.y_origin)
        said.append(f"In scaled units, θ0 = {number(theta0, 7)} and θ1 = {number(theta1, 7)}.")
    return said
