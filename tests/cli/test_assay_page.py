"""An assay from its standards to the page that is signed."""

import html
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import fitline
from fitline.api.result import Result
from fitline.show.document import ReportTable
from fitline.show.export.wide_tables import in_parts

X = np.repeat([1, 2, 5, 10, 20, 50], 3)
Y = np.round(1 + 2 * X + np.tile([-0.3, 0.1, 0.2], 6), 2)  # each level's mean is on y = 1 + 2x
READINGS = {
    "fine": [21, 21.2],
    "split": [31, 61],
    "diluted": [41, 41.1],
    "low": [2.5, 2.6],
    "empty": ["", ""],
    "short": [11, ""],
}
ASK = "predict", "m.json", "--inverse", "--from", "u.csv", "--by", "sample"


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing is slow, and most of these tests read only the words."""
    monkeypatch.setattr(Result, "_picture", lambda *_: b"")


@pytest.fixture
def assay(command, table):
    command("fit", table(x=X, y=Y), "--calibration", "--where", "x!=20", "--save", "m.json")
    names = np.repeat(list(READINGS), 2)
    others = {f"field_{n}": [f"{name}-entry-{n}" for name in names] for n in range(12)}
    dilution, y = np.where(names == "diluted", 10, 1), [y for pair in READINGS.values() for y in pair]
    table("u.csv", plate=["P1"] * 12, **others, sample=names, dilution=dilution, y=y)


def page(path="r.html"):
    text = Path(path).read_text(encoding="utf-8").partition("<body>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", text)).split())


def first_table(path="r.html"):
    text = Path(path).read_text(encoding="utf-8").partition("</table>")[0]
    rows = [re.findall("<t[hd] [^>]*>([^<]*)", row) for row in text.split("<tr>")[1:]]
    return {row[0]: list(map(html.unescape, row[1:])) for row in rows}


def test_the_page_leads_with_results_and_their_marks(command, assay, undrawn):
    command(*ASK, "--dilution", "dilution", "--title", "Run 7", "--report", "r.html")
    rows, said = first_table(), page()
    assert said.startswith("Run 7 The table gives x for 5 of 6 samples.")
    assert float(rows["diluted"][0]) == pytest.approx(10 * (41.05 - 1) / 2, abs=0.06)
    marks = {name: rows[name][1] for name in READINGS if rows[name][1]}
    assert marks == {"split": "replicates disagree", "low": "< LOQ, extrapolation", "empty": "no reading"}
    assert 'plate "P1"' in said and all(f"low-entry-{n} " in said for n in range(12))
    left_out, method = said.partition("What was left out")[2].split(" Method ")
    for part in ('Kept 15 of 18 rows, where "x!=20"', 'for sample "empty"', '1 reading of sample "short"'):
        assert part in left_out
    assert "None was left out" not in said and "not applied" not in said
    for part in (
        "inverted",
        "Fieller, E. C.",
        'the dilution (column "dilution")',
        "3.3 and 10 times σ/slope",
    ):
        assert part in method


def test_the_terminal_leads_with_results_and_the_spreadsheet_keeps_its_order(command, assay):
    first = command(*ASK).out.split("\n\n")[0]
    assert all(part in first for part in ("interval", "< LOQ", "disagree")) and "field_0" not in first
    header = command(*ASK, "--csv").out.splitlines()[0].split(",")
    assert header[:17] == ["plate", *(f"field_{n}" for n in range(12)), "sample", "dilution", "y", "x"]


def test_a_dilution_that_was_not_applied_is_named(command, assay, undrawn):
    assert "was not applied" in command(*ASK, "--csv").err
    command(*ASK, "--report", "r.html")
    assert first_table()["sample"][-1] == "dilution (not applied)"
    assert "No dilution was applied" in page() and "--dilution" not in page()


@pytest.mark.parametrize(
    ("header", "cells", "is_named"),
    [
        ("Dil. factor", [1, 10], True),
        ("DF", [5, 5], True),
        ("dilution", [1, 1], False),
        ("dill", [2, 3], False),
    ],
)
def test_the_advice_on_a_dilution_works(command, table, header, cells, is_named):
    command("fit", table(x=X, y=Y), "--save", "m.json")
    table("u.csv", sample="AA", y=[21, 21], **{header: cells})
    advice = re.search(r"give (--dilution .*?)\.$", command(*ASK).words)
    assert bool(advice) == is_named
    if advice:
        followed = command(*ASK, *shlex.split(advice[1]), "--json")
        assert followed.json["predictions"][0]["x"] == pytest.approx(10 * np.mean(cells))
        assert "not applied" not in followed.err


ROWS = "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True))


@pytest.mark.parametrize(
    ("text", "options", "statement"),
    [
        (f"x,y\n{ROWS}", [], "None was left out"),
        (f"x,y\n{ROWS}", ["--lines", "1-13"], "Only lines 1 to 13 were read."),
        (f"secret\nx,y\n{ROWS}", ["--lines", "2-"], "Only lines 2 to the end were read."),
        (f"secret\nx,y\n{ROWS}", ["--skip", "1"], "Reading began after 1 line."),
        (
            f"x,y\n{ROWS}7,-99\n",
            ["--missing", "-99"],
            '1 more left out for a missing value). A cell of "-99"',
        ),
        (f"secret\n\nx,y\n{ROWS}", [], "Ignored 1 line above the table."),
        (f"x,y\n{ROWS}\nsecret\n", [], "Ignored 1 line below the table."),
        (f"x,y\n{ROWS}Total,{Y.sum():.2f}\n", [], "Left out a totals row."),
        (f"x,y\n{ROWS}77", [], "Left out line 20."),
        (f"x,y\n{ROWS}", ["secret.csv", "--where", "x>1"], 'In one file: Kept 15 of 18 rows, where "x>1".'),
    ],
    ids=range(10),
)
def test_a_model_keeps_how_its_rows_were_chosen(command, table, undrawn, text, options, statement):
    table("secret.csv", x=X, y=Y)
    Path("s.csv").write_text(text, encoding="utf-8")
    assert command("fit", "s.csv", *options, "--save", "first.json").status == 0
    fitline.load("first.json", level=0.9).save("m.json")
    command("predict", "m.json", 3, "--report", "r.html")
    assert statement in page() and ("None was left out" in page()) == statement.startswith("None")
    assert not re.search(r"secret|s\.csv|Total", Path("m.json").read_text(encoding="utf-8"))


@pytest.mark.slow
def test_every_page_of_a_fit_says_how_its_rows_were_chosen(command, table, undrawn):
    path = table(x=X, y=Y, g="abc" * 6)
    for how in (["fit"], ["fit", "--by", "g"], ["fit", "--window", 6], ["descend"]):
        command(*how, path, "-x", "x", "-y", "y", "--lines", "1-16", "--report", "r.html")
        assert "Only lines 1 to 16" in page()
    for option in ("--by", "--within"):
        command("fit", path, option, "g", "--lines", "1-16", "--save", "m.json")
        command("predict", "m.json", 3, "--group", "b", "--report", "r.html")
        assert "Only lines 1 to 16" in page()


@pytest.mark.parametrize("name", ["fit-1", "groups-2"])
def test_an_older_model_does_not_claim_that_nothing_was_left_out(command, undrawn, name):
    fitline.load(Path(__file__).parents[1] / "models" / f"{name}.json").save("m.json")
    assert json.loads(Path("m.json").read_text(encoding="utf-8"))["selection"] is None
    fitline.load("m.json").report("r.html")
    assert "no record of how its rows were chosen" in page() and "None was left out" not in page()


def test_a_title_needs_a_report(command, assay):
    assert "Add --report" in command(*ASK, "--title", "Run 7").err


def test_a_wide_table_goes_on_below_and_loses_nothing():
    rows = [[f"{name}{column:015}" for column in range(16)] for name in "hab"]
    parts = in_parts(ReportTable(rows))
    assert len(parts) == 4 and all(part.rows[1][0] == rows[1][0] for part in parts)
    assert [cell for part in parts for cell in part.rows[2][1:]] == rows[2][1:]
    assert in_parts(ReportTable([row[:5] for row in rows])) == [ReportTable([row[:5] for row in rows])]


@pytest.mark.slow
def test_the_curve_has_the_levels_and_each_sample_on_its_own_line(table, tmp_path):
    curves = fitline.fit([*X, *X], [*Y, *(2 * Y)], by=np.repeat([1, 2], 18), calibration=True)
    curves.save(tmp_path / "m.json")
    curves = fitline.load(tmp_path / "m.json")
    asked = table(group=[1, 1, 2, 2], sample="AABC", y=[41, 5, 42, 9000], d=[1, 10, 100, 1])
    answers = curves.predict_table(asked, inverse=True, by="sample", dilution="d")
    figure = curves._page_figure(answers, {})

    def drawn(gid):
        return np.vstack([line.get_xydata() for line in figure.axes[0].lines if line.get_gid() == gid])

    levels = [(x, times * (1 + 2 * x)) for times in (1, 2) for x in np.unique(X)]
    assert drawn("levels") == pytest.approx(np.array(levels))
    assert drawn("samples") == pytest.approx(np.array([(20, 41), (2, 5), (10, 42)]))
    assert sorted(text.get_text() for text in figure.axes[0].texts) == ["A", "A", "B"]
    assert "1 sample off the scale" in [text.get_text() for text in figure.legends[0].texts]


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("chromium") and shutil.which("pdftotext")), reason="needs a printer")
def test_no_column_is_cut_off_the_printed_page(command, assay, undrawn, tmp_path):
    command(*ASK, "--report", "r.html")
    options = ["--headless", "--no-sandbox", f"--user-data-dir={tmp_path}/browser", "--print-to-pdf=r.pdf"]
    subprocess.run(["chromium", *options, (tmp_path / "r.html").as_uri()], check=True, capture_output=True)
    printed = subprocess.run(["pdftotext", "r.pdf", "-"], check=True, capture_output=True, text=True).stdout
    assert all(f"field_{n}" in printed for n in range(12)) and "LOQ" in printed
