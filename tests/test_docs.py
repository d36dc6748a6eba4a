"""Every example in the README and docs/ runs, and prints what the page shows."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

import fitline

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_in_shell(command):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = re.sub(r".*pip install .*? && ", "", command)  # these tests run once that is done
    env = os.environ | {"PATH": path, "PYTHONUTF8": "1"}
    ran = subprocess.run(command, shell=True, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return ran.stdout.decode()


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for kind, block in re.findall(r"^```(console|pycon)\n(.*?)^```", text, re.M | re.S):
        if kind == "pycon":
            example = doctest.DocTestParser().get_doctest(block, {}, page.name, str(page), 0)
            example.globs = names
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(example, clear_globs=False).failed
            continue
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, _, shown = step.partition("\n")
            printed = run_in_shell(command)
            assert "fitline: " not in printed or "fitline: " in shown, printed
            assert doctest.OutputChecker().check_output(shown.strip(), printed.strip(), FLAGS), printed
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_the_reference_has_every_public_name_and_option(command):
    text = "".join(
        (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("library.md", "command.md")
    )
    helps = "".join(
        command(verb, "--help").out
        for verb in ("descend", "fit", "segments", "cost", "diagnose", "predict", "explore")
    )
    in_code = " ".join(re.findall(r"`([^`]+)`", re.sub(r"(?s)```.*?```", "", text)))
    assert {*fitline.__all__, *re.findall(r"--[a-z][-a-z]+", helps)} <= set(re.findall(r"[-\w]+", in_code))
    assert all(getattr(fitline, name) for name in fitline.__all__)


@pytest.mark.long
def test_a_cost_of_ones_own_resists_the_outlier():
    printed = run_in_shell(f'python "{ROOT / "examples" / "own_cost.py"}"')
    own, squared = map(float, re.findall(r"\d\.\d\d", printed))
    assert abs(own - 2) < 0.2 < abs(squared - 2)
