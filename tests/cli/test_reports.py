"""Reports to hand in, and the figures in them."""

import html
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats

import fitline
from fitline.show.document import Code, Paragraph, ReportTable
from fitline.show.export.latex import as_latex
from fitline.show.rounding import rounded

X = np.arange(1.0, 25)
Y = np.round(3 + 0.186 * X + np.random.default_rng(3).normal(0, 0.4, 24), 2)
HOSTILE = [
    "<script>alert(1)</script><img src=//x onerror=alert(1)>",
    r"\input{nowhere} 50% $a_b^c$ & #1 ~ }",
    "[a](http://x) *b* `c` | d -- 温度 θ é 😀",
]


def words(path):
    return html.unescape(
        re.sub("<[^>]*>", " ", Path(path).read_text(encoding="utf-8").partition("<body>")[2])
    )


def hostile_fit():
    x, y, by = HOSTILE
    return fitline.fit(x, y, by=by, data=pd.DataFrame({x: X, y: Y, by: HOSTILE * 8}))


@pytest.mark.parametrize(
    ("value", "doubt", "text"),
    [
        (0.185520, 0.01173, "0.186"),
        (1.5, 0.0996, "1.50"),
        (-5780.83, 305.8, "-5780"),
        (-0.0004, 0.12, "0.00"),
        (6.62607e-34, 3.2e-37, "6.6261e-34"),
        (1234567.891, 0.05, "1234567.891"),
        (2.5, 0, "2.5"),
    ],
)
def test_rounds_to_the_second_digit_of_the_doubt(value, doubt, text):
    assert rounded(value, doubt) == text


def test_a_page_has_every_part_and_no_folder(command, table, tmp_path):
    path = table(dose=[*X, 30], rise=[*Y, ""])
    ran = command("fit", path, "--at", 10, f"--report={tmp_path}/r.html", "--errors", "classical")
    peer = stats.linregress(X, Y)
    low, high = stats.t.interval(0.95, 22, peer.slope, peer.stderr)
    assert ran.out == command("fit", path, "--at", 10, "--errors", "classical").out
    for part in [
        f"The slope of rise against dose is {peer.slope:.3f} ± {peer.stderr:.3f}",
        f"95% interval {low:.3f} to {high:.3f}), R² = {peer.rvalue**2:.2f}",
        f" {peer.intercept + 10 * peer.slope:.2f} ",
        "Checks",
        "1 more left out",
        "fitted by least squares",
        "fitline fit data.csv --at 10 --report=r.html --errors classical",
    ]:
        assert part in words("r.html")
    assert tmp_path.name not in words("r.html")


@pytest.mark.long
def test_a_python_call_is_shown_without_its_data_or_folders(table, tmp_path):
    path = table(x=X, y=np.where(X == 12, 40, Y))
    fitline.fit("x", "y", data=path, level=0.9).report(tmp_path / "r.html")
    assert "fitline.fit('x', 'y', data='data.csv', level=0.9)" in words(tmp_path / "r.html")
    assert " data.csv, line 13" in words(tmp_path / "r.html")
    assert tmp_path.name not in words(tmp_path / "r.html")
    fitline.fit([1, 2, 3], [2, 4, 7], weights=[1, 1, 2]).report(tmp_path / "r.md")
    assert "fitline.fit(x, y, weights=weights)" in (tmp_path / "r.md").read_text(encoding="utf-8")
    assert "](r-figure.png)" in (tmp_path / "r.md").read_text(encoding="utf-8")
    assert (tmp_path / "r-figure.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("fit -y y --by g --at 3", "separately for each g"),
        ("fit -y y -y s", "separately for each"),
        ("fit -y y --within g", "an intercept for each g"),
        ("fit -y y --window 6", "in the window of 6 rows"),
        ("fit -y y --log both --weights 1/x", "ln(y) against ln(x)"),
        ("fit -y y --through 0,3", "through (0, 3)"),
        ("fit -y y --calibration", "mean read back"),
        ("fit -y y --cost huber", "tuning constant of 1.345"),
        ("fit -y y --quantile 0.75", "at the 0.75 quantile"),
        ("fit -y y --sigma-ratio 2", "σx/σy = 2"),
        ("fit -y y --sigma s --sigma-x s", "York's method"),
        ("fit -y y --method theil-sen --at 3", "the Theil–Sen estimator"),
        ("fit -y y --method passing-bablok", "by Passing–Bablok"),
        ("descend -y y --at 3", "had converged to"),
        ("descend -y y -a 1 --at 3", "learned no line"),
        ("descend -y y -a 0.001 -a 1 --steps 9", "had not converged"),
    ],
)
def test_every_kind_of_result_has_a_report(command, table, options, said):
    verb, *rest = options.split()
    command(verb, table(x=X, y=Y, g=["a", "b"] * 12, s=0.3 + X / 100), "-x", "x", *rest, "--report", "r.html")
    assert said in words("r.html")
    assert 'src="data:image/png' in Path("r.html").read_text(encoding="utf-8")


def test_the_answer_is_in_the_users_labels_and_unit(tmp_path):
    fitline.fit(X + 1969, Y, per="decade").report(tmp_path / "r.html", x_label="Year", y_label="Warming")
    peer = stats.linregress(X / 10, Y)
    assert f"of Warming against Year is {peer.slope:.2f} ± {peer.stderr:.2f} per decade" in words(
        tmp_path / "r.html"
    )


def test_one_groups_report_names_it(tmp_path):
    fitline.fit(X, Y, by=["a", "b"] * 12)["b"].report(tmp_path / "r.html")
    assert f'for "b" is {np.polyfit(X[1::2], Y[1::2], 1)[0]:.3f}' in words(tmp_path / "r.html")


def test_a_grid_has_a_report_even_where_it_has_no_figure(tmp_path):
    fitline.fit(X, X[:, None, None, None] * np.arange(8).reshape(2, 2, 2), axis=0).report(tmp_path / "r.html")
    assert "Over 8 cells" in words(tmp_path / "r.html")
    assert "from 0 to 7" in words(tmp_path / "r.html")


def test_neither_a_report_nor_its_figure_destroys_a_file(command, table):
    path = table("r-figure.png", x=X, y=Y)
    kept = path.read_bytes()
    assert command("fit", path, "--report", "r.md").status == 0
    assert "two outputs" in command("fit", path, "--report", "s.tex", "--plot", "s-figure.pdf").words
    assert ".html, .md or .tex" in command("fit", path, "--report", "r.docx").words
    with pytest.raises(fitline.OptionError, match="is an input"):
        fitline.fit(data=table("in.md", x=X, y=Y)).report("in.md")
    assert path.read_bytes() == kept
    assert sorted(os.listdir()) == ["in.md", "r-figure-2.png", "r-figure.png", "r.md"]


def test_markdown_keeps_text_as_text(tmp_path):
    from markdown_it import MarkdownIt

    hostile_fit().report(tmp_path / "r.md")
    page = MarkdownIt().enable("table").render((tmp_path / "r.md").read_text(encoding="utf-8"))
    assert page.count("<img") == 1
    assert not re.search("<(script|a|em)[ >]", page)
    assert set(HOSTILE) <= set(map(html.unescape, re.findall("<td[^>]*>(.*?)</td>", page)))


@pytest.mark.slow
def test_latex_compiles_and_keeps_text_as_text(tmp_path):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pdflatex or pdftotext is not on PATH")

    def compiled(name):
        run = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-jobname=out", name]
        ran = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert ran.returncode == 0, ran.stdout[-1000:]
        return "".join(
            subprocess.check_output(["pdftotext", "out.pdf", "-"], cwd=tmp_path, text=True).split()
        )

    hostile_fit().report(tmp_path / "my {1} %.tex")
    (tmp_path / "my {1} %.tex").rename(tmp_path / "r.tex")
    text = compiled("r.tex")
    for name in [*HOSTILE[:2], "[a](http://x) *b* `c` | d -- [U+6E29][U+5EA6]"]:
        assert name.replace(" ", "") in text
    letters = " ".join(
        map(chr, [*range(32, 127), *range(0xA0, 0x460), *range(0x2010, 0x2028), 0x2030, 0x20AC])
    )
    blocks = [
        Paragraph([letters]),
        Code(letters),
        ReportTable([["", "w" * 9000], *[["[1]", "*"]] * 100, ["", "last"]]),
    ]
    (tmp_path / "all.tex").write_text(as_latex("t", blocks), encoding="utf-8")
    assert "last" in compiled("all.tex")


def test_the_title_gives_the_slope_in_the_users_labels():
    peer = stats.linregress(X, Y)
    low, high = stats.t.interval(0.95, 22, peer.slope, peer.stderr)
    top = fitline.fit(X, Y).plot(x_label="Dose (mg)", y_label="Rise", prediction_band=False).axes[0]
    assert top.get_title("left").splitlines() == [
        "Slope of Rise against Dose (mg)",
        f"{peer.slope:.3f} (95% interval {low:.3f} to {high:.3f}), R² = {peer.rvalue**2:.2f}",
    ]
    assert {"confidence", "prediction"} & {each.get_gid() for each in top.collections} == {"confidence"}


def test_dpi_sets_the_pixels(command, table):
    path = table(x=X, y=Y)
    command("fit", path, "--plot", "f.png", "--size", "4,3", "--dpi", 300)
    with Image.open("f.png") as picture:
        assert picture.size == (1200, 900)
    assert "dpi must be from 30" in command("fit", path, "--plot", "f.png", "--dpi", 99999).words
    assert "Leave out dpi" in command("descend", path, "--plot", "f.gif", "--dpi", 300).words
