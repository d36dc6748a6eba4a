"""Small files with the habits of real ones. They lie beside the project; these tests skip without them."""

import json

import pytest
from support import SHARED, close

FOLDER = SHARED.parent / "untidy"


def entries(folder):
    listed = json.loads((folder / "expected.json").read_text("utf-8")) if folder.is_dir() else []
    return [{**entry, "folder": folder} for entry in listed]


ENTRIES = [  # a quarter of them are in the quick run
    pytest.param(entry, marks=[pytest.mark.long] if number % 4 else [])
    for number, entry in enumerate(entries(FOLDER) + entries(FOLDER / "open"))
]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: " ".join(entry["files"] + entry["args"]))
def test_each_file_gives_its_result(entry, command):
    arguments = ["fit", *(entry["folder"] / name for name in entry["files"]), *entry["args"]]
    ran = command(*arguments, "--json")
    if "refused_naming" in entry or (entry.get("may_refuse") and ran.status == 2):
        assert (ran.status, ran.out) == (2, "")
        assert entry.get("refused_naming", entry["files"][0]) in ran.words
        return
    assert (ran.json["rows"], ran.json["slope"]) == (entry["rows"], close(entry["slope"], 9))
    report = command(*arguments).words
    assert "says" not in entry or entry["says"] in report.replace(str(entry["folder"]), "")
    assert "never_says" not in entry or entry["never_says"] not in report
