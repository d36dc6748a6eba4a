import json
from typing import NamedTuple

import pytest
from support import SHARED

from fitline import cli
from fitline.moments import kernel as chosen
from fitline.moments import twin


@pytest.fixture(params=["compiled", "twin"])
def kernel(request, monkeypatch):
    """Run a test on the C kernel, and again on its NumPy twin."""
    if request.param == "twin":
        monkeypatch.setattr(chosen, "loops", twin)
    elif not chosen.is_compiled():
        pytest.skip("installed without a compiler")


@pytest.fixture
def shared():
    """The folder of published data, which is no part of the project."""
    if not SHARED.is_dir():
        pytest.skip("the published data are not beside the project")
    return SHARED


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out, parse_constant=pytest.fail)

    @property
    def words(self):
        """All that was printed, whatever the wrapping and alignment."""
        return " ".join(f"{self.out} {self.err}".split())


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run the fitline command in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FITLINE_TRACEBACK", "1")

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            cli.run(list(map(str, arguments)))
        return Ran(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def table(tmp_path):
    """Write columns as a CSV file, and return its path."""

    def write(name="data.csv", **columns):
        rows = [columns, *zip(*columns.values(), strict=True)]
        (tmp_path / name).write_text(
            "".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8"
        )
        return tmp_path / name

    return write
