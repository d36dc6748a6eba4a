"""The grammar of formulas, against NumPy, and against any text at all."""

import datetime
import itertools
import random
import warnings

import numpy as np
import pytest

import fitline
from fitline.formula import DEEPEST, LONGEST, Name, Span, is_a_scale, parse, renamed

FUNCTIONS = {"ln": np.log, "log10": np.log10, "exp": np.exp, "sqrt": np.sqrt, "abs": np.abs}
FUNCTIONS |= {"sin": np.sin, "cos": np.cos, "tan": np.tan, "radians": np.radians}
SIGNS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
COLUMNS = dict(zip(["a", "b", "c d"], np.random.default_rng(0).uniform(-1, 4, (3, 12)), strict=True))
INPUTS = {Name(name): values for name, values in COLUMNS.items()} | {Span("a", "c d"): [*COLUMNS.values()]}
PIECES = [*"+-*/^(),.`_ \n\0'\"[]:=@%é²٣", *FUNCTIONS, "mean(", "sd(", "date(", "..", "**", "pi", "a", "b"]
PIECES += ["`c d`", "a..`c d`", "0", "2", "0.5", "1e308", "1e999", "lambda", "__import__", "\ud800"]


def random_formula(chance, depth):
    """Its text, and what NumPy makes of it: NaN once any step has no finite result."""
    kind = chance.choice(
        ["sign", "sign", "function", "minus", "across"] if depth else ["name", "name", "number"]
    )
    if kind == "name":
        return chance.choice([(f"`{name}`" if " " in name else name, v) for name, v in COLUMNS.items()])
    if kind == "number":
        text, value = chance.choice([("2.0", 2), (".5", 0.5), ("3e-1", 0.3), ("pi", np.pi)])
        return text, np.full(12, float(value))
    if kind == "across":
        table = np.array([*COLUMNS.values()])
        return chance.choice([("mean(a..`c d`)", table.mean(0)), ("sd(a, b)", table[:2].std(0, ddof=1))])
    (left, u), (right, v) = (random_formula(chance, chance.randrange(depth)) for _ in range(2))
    sign, function = chance.choice([*SIGNS]), chance.choice([*FUNCTIONS])
    with np.errstate(all="ignore"):
        text, found = {
            "sign": (f"({left}){sign}({right})", SIGNS[sign](u, v) + 0 * u * v),
            "function": (f"{function}({left})", FUNCTIONS[function](u)),
            "minus": (f"-({left})", -u),
        }[kind]
    return text, np.where(np.isfinite(found), found, np.nan)


def random_text(chance):
    """Any pieces, or a formula with a few slips in it."""
    if chance.random() < 0.5:
        return "".join(chance.choices(PIECES, k=chance.randrange(9)))
    letters = list(random_formula(chance, 3)[0])
    for _ in range(chance.randrange(3)):
        letters[chance.randrange(len(letters))] = chance.choice(["", *PIECES])
    return "".join(letters)


def test_random_formulas_equal_numpy():
    chance = random.Random(1)
    for _ in range(300):
        text, expected = random_formula(chance, 4)
        np.testing.assert_allclose(parse(text).value(INPUTS), expected, rtol=1e-9, err_msg=text)


def test_random_formulas_through_the_reader(table):
    path, chance, outcomes = table(n=range(12), **COLUMNS), random.Random(2), set()
    for _ in range(25):
        text, values = random_formula(chance, 3)
        text, expected = f"{text} + b", values + COLUMNS["b"]
        outcomes.add(has_gaps := np.isnan(expected).any())
        if has_gaps:
            with pytest.raises(
                fitline.DataError, match=f"line {np.isnan(expected).argmax() + 2}: .* no result"
            ):
                fitline.fit("n", text, data=path)
        else:
            fit = fitline.fit("n", text, data=path, errors="classical")
            assert [fit.slope, fit.intercept] == pytest.approx(np.polyfit(range(12), expected, 1)), text
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2^-1", 0.5),
        ("1+2*3", 7),
        ("8/4/2", 1),
        ("2**3", 8),
        ("SQRT(9)-007", -4),
    ],
)
def test_precedence_is_that_of_mathematics(text, value):
    assert parse(text).value({}) == value


def test_any_text_gives_a_result_or_a_refusal():
    chance, read = random.Random(3), 0
    with warnings.catch_warnings(action="error"):
        for _ in range(1500):
            try:
                formula = parse(random_text(chance))
            except fitline.OptionError as refusal:
                assert "cannot be read: " in str(refusal)
            else:
                formula.value(
                    {each: INPUTS[Span("a", "c d")] if len(each) == 2 else 1.0 for each in formula.inputs}
                )
                read += 1
    assert 200 < read < 1300


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1" + " " * LONGEST, "the limit is"),
        ("-" * 999 + "1", "within one another"),
        ("(" * 400 + "1" + ")" * 400, "within one another"),
        ("1" + "+1" * (DEEPEST + 1), "within one another"),
        ("__import__('os')", "no meaning"),
        ("open(a)", "is no function"),
        ("log(a)", "either base"),
        ("2a", r"Write 2\*x"),
        ("a..b", "only in mean"),
        ("a-mean(a)", "across a row"),
        ("date(a, b)+1", "stands alone"),
    ],
    ids=lambda each: each[:16],
)
def test_each_refusal_has_its_reason(text, reason):
    with pytest.raises(fitline.OptionError, match=reason):
        parse(text)


def test_dates_are_those_of_the_calendar():
    fields = list(itertools.product([1900, 1969, 2000, 2023, 2024], range(14), [0, 1, 28, 29, 30, 31, 32]))
    found = parse("date(y, m, d)").value(dict(zip(map(Name, "ymd"), np.array(fields, float).T, strict=True)))
    for each, days in zip(fields, found, strict=True):
        try:
            assert days == (datetime.date(*each) - datetime.date(1970, 1, 1)).days
        except ValueError:
            assert np.isnan(days)


def test_a_scale_is_told_from_a_transformation():
    assert all(is_a_scale(text, 1) for text in ("t/60", "T-273.15", "c*10^3"))
    assert not any(is_a_scale(text, 1) for text in ("1000/T", "ln(c)", "2*t^2", "1/Temp (K)"))
    assert is_a_scale("mass/volume", 2)
    assert not is_a_scale("log10(mass/volume)", 2)


def test_renaming_spares_functions():
    assert renamed(parse("pi*ln(ln)/ln"), "a b") == "pi*ln(`a b`)/`a b`"
