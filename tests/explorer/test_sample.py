"""The page with sample data, which a teacher hands out."""

import pytest
from click.testing import CliRunner
from support import ROOT

from fitline.cli.explore import explore
from fitline.exceptions import OptionError


def run(*arguments):
    CliRunner().invoke(explore, arguments, catch_exceptions=False)


def test_the_page_in_examples_is_what_the_command_writes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run()
    kept, written = (
        (folder / "explorer.html").read_text("utf-8") for folder in (ROOT / "examples", tmp_path)
    )
    assert kept.splitlines() == written.splitlines(), "Run: fitline explore -o examples/explorer.html"


def test_a_page_is_replaced_only_by_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = tmp_path / "explorer.html"
    page.write_text("mine")
    with pytest.raises(OptionError, match="already exists"):
        run()
    assert page.read_text() == "mine"
    run("-o", "explorer.html")
    assert "hours of study" in page.read_text("utf-8")


def test_columns_without_a_file_are_refused(tmp_path):
    with pytest.raises(OptionError, match="Give the file"):
        run("-x", "size", "-o", str(tmp_path / "page.html"))
