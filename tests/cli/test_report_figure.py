"""The figure beside a report replaces the report's earlier figure, and nothing else."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

import fitline

X, Y = [1, 2, 3, 4], [3, 5.5, 7, 9]
SMALL = {"panel": "data", "size": (2, 2), "dpi": 50}  # which is quick to draw


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def figure_of(report, y=Y):
    fitline.fit(X, y).report(report, **SMALL)
    (name,) = re.findall(r"[({]([^({]*\.p(?:ng|df))[)}]$", Path(report).read_text(encoding="utf-8"), re.M)
    return Path(name)


@pytest.mark.parametrize(("report", "format"), [("paper.md", "png"), ("paper.tex", "pdf")])
@pytest.mark.long
def test_a_users_file_is_kept_and_a_rerun_replaces_the_reports_figure(report, format):
    own = Path(f"paper-figure.{format}")
    own.write_bytes(b"mine")
    first = figure_of(report).read_bytes()
    assert figure_of(report, Y[::-1]).read_bytes() != first
    assert own.read_bytes() == b"mine"
    assert set(os.listdir()) == {report, own.name, f"paper-figure-2.{format}"}


def test_a_figure_that_the_user_asked_for_is_kept(command, table):
    path, small = table(x=X, y=Y), ["--panel", "data", "--size", "2,2"]
    command("fit", path, "--plot", "paper-figure.png", "--title", "Mine", *small)
    kept = Path("paper-figure.png").read_bytes()
    assert command("fit", path, "--report", "paper.md", *small).status == 0
    assert Path("paper-figure.png").read_bytes() == kept
    assert "](paper-figure-2.png)" in Path("paper.md").read_text(encoding="utf-8")


def test_a_figure_that_was_copied_or_edited_is_kept():
    figure = figure_of("a.md")
    Image.open(figure).verify()
    shutil.copy(figure, "b-figure.png")
    assert figure_of("b.md").name == "b-figure-2.png"
    edited = bytearray(figure.read_bytes())
    edited[200] ^= 1  # as an editor may, this keeps the comments
    figure.write_bytes(edited)
    assert figure_of("a.md").name == "a-figure-2.png"
    assert figure.read_bytes() == edited


def test_the_figures_name_cannot_be_taken_for_an_option():
    names = {figure_of(report).name for report in ("отчёт.md", "итог.md", "-x.md")}
    assert len(names) == 3
    assert all(re.fullmatch(r"(report|x)-[0-9a-f]{8}-figure\.png", name) for name in names)


@pytest.mark.skipif(not shutil.which("pdfinfo"), reason="pdfinfo is not on PATH")
@pytest.mark.long
def test_the_stamp_leaves_a_sound_pdf():
    ran = subprocess.run(["pdfinfo", figure_of("a.tex")], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
