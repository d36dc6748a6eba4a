"""An oddity of layout gives one result wherever it stands, and the advice for it is right."""

import random
import re

import pytest

from fitline.data.tables.dialect.bulk import Bulk
from fitline.exceptions import FitlineError

pytestmark = pytest.mark.usefixtures("small_pieces")
ROWS = 900
# A header, and the form of a row. A bar stands for the separator.
TABLES = [
    ("x|y", "{x}|{y}"),
    ("name|x|y", "x^a|{x}|{y}"),
    ("x|y|note", "{x}|{y}|"),
    ("id|x|y|z", "1|{x}|{y}|2"),
    ("x|y|", "{x}|{y}|"),
    ('"name"|"x"|"y"', '"a|b"|"{x}"|{y}'),
]
# Each is put in as it stands, with the table's header and one of its rows filled in.
ODDITIES = [
    *("", "||", " ", "{header}", "\ufeff{header}", "Part two\n{header}", "\nPart two\n\n{header}"),
    *("# paused", " # old|5|6000000", '# a "quote', "#{row}", "% paused", "@ s1 on", "#N/A|5|6"),
    *("{row}|", "{row}||9", "{row}|9", " {row} ", "{row}\r{row}", "5", "5|1|000|", "NA|NA|NA"),
    *("Part two", "Part two||", "mA|lux", "\nmA|lux|K", "Source: a survey|2021", "Took 5 s on 4 cores"),
    *('6" pipe|5|6', '"a\nb"|5|6', '"open|5|6', "\udce9|5|6", "\ufffd|5|6", "Total|7|8"),
]


def outcome(read, lines, at, count):
    """What comes of a file, told without regard to where its oddity stands."""
    try:
        table = read("\n".join(lines).encode(errors="surrogateescape"), "x", "y")
    except FitlineError as error:
        return re.sub(
            r"(?<=line )\d+|(?<=--lines 1-)\d+|(?<=--lines )\d+(?=- )",
            lambda n: str(int(n[0]) - at),
            str(error),
        )
    assert table.lines[-1] == ROWS + 1 + count
    return sorted(table.pairs), table.skipped, re.sub(r"line \d+", "line", table.notes)


@pytest.mark.slow
@pytest.mark.parametrize("oddity", ODDITIES, ids=ascii)
def test_an_oddity_gives_one_result_wherever_it_stands(read, oddity):
    dice = random.Random(oddity.encode(errors="surrogateescape"))
    for header, form in dice.sample(TABLES, 3):
        separator = dice.choice(",,;\t" if form.endswith("|") else ",,;\t ")
        rows = [form.format(x=x, y=x % 89 + 0.5) for x in range(ROWS)]
        odd = oddity.format(header=header, row=form.format(x=5, y=6))
        count = len(re.split("[\r\n]", odd))
        end = dice.choice(["", "\r"])
        outcomes = []
        for at in (10, dice.randrange(100, 400), dice.randrange(400, ROWS - 10)):
            lines = [line.replace("|", separator) + end for line in (header, *rows[:at], odd, *rows[at:])]
            outcomes.append(outcome(read, [*lines, ""], at, count))
        assert outcomes[1:] == outcomes[:-1], (header, separator)


@pytest.mark.parametrize(("header", "form"), TABLES)
def test_those_tables_take_the_fast_way(read, monkeypatch, header, form):
    parsed, results = Bulk.parsed, []
    monkeypatch.setattr(Bulk, "parsed", lambda *given: results.append(parsed(*given)) or results[-1])
    rows = [form.format(x=x, y=x % 89) for x in range(ROWS)]
    read("\n".join([header, *rows]).replace("|", ","), "x", "y")
    assert results and None not in results


def options_in(message):
    for name, value in re.findall(r"--(lines|skip) ([0-9][-0-9]*)", message):
        yield {name: value if name == "lines" else int(value)}


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.long
def test_advice_leads_to_one_table_and_nothing_else(read, seed):
    dice = random.Random(seed)
    upper, lower = (
        [(x, start + x * x % 31) for x in range(1, dice.choice([5, 9, 60, 900]))] for start in (10, 500)
    )
    lines = [*dice.choice([[], ["Trial 4"], ["Trial", "", "gain|2"]]), "x|y", *(f"{x}|{y}" for x, y in upper)]
    gap = dice.choice([[""], ["|"], ["", ""]])
    sums = [*gap, "|".join(str(sum(column)) for column in zip(*upper, strict=True))]
    below = [*dice.choice([[], gap]), *dice.choice([["u|v"], ["Later", "u|v"], ["mA|"], ["Second try"]])]
    below += [f"{x}|{y}" for x, y in lower]
    lines += dice.choice([sums, below, sums + below]) + dice.choice([[], ["", "Source: own work"]])
    text = "\n".join([*lines, ""]).replace("|", dice.choice(",;\t"))

    def followed(options, depth):
        try:
            return [read(text, 1, 2, **options).pairs]
        except FitlineError as error:
            assert depth < 4
            return [pairs for advice in options_in(str(error)) for pairs in followed(advice, depth + 1)]

    results = followed({}, 0)
    assert upper in results
    assert [pairs for pairs in results if pairs not in (upper, lower)] == []
