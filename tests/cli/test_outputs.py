"""Outputs destroy nothing. Redirections, limits and signals need real processes."""

import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import fitline

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")

TABLE = "x,y\n1,3\n2,5.5\n3,7\n4,9\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("t.csv").write_text(TABLE)


def shell(line):
    script = f'fitline() {{ "$0" -m fitline "$@"; }}; {line}'
    return subprocess.run(["sh", "-c", script, sys.executable], capture_output=True, text=True, timeout=60)


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit - --residuals t.csv < t.csv", "is an input"),
        ("fit /dev/stdin --save hard.csv < t.csv", "is an input"),
        ("fit /dev/fd/3 --save t.csv 3< t.csv", "is an input"),
        ("fit '~/t.csv' --residuals t.csv", "is an input"),
        ("fit t.csv --residuals '~/soft.csv'", "is an input"),
        ("descend t.csv --history nowhere/../t.csv", "is an input"),
        ("fit t.csv --residuals /dev/fd/3 3>> t.csv", "is an input"),
        ("fit t.csv >> t.csv", "is an input"),
        ("predict m.json 1 >> m.json", "is an input"),
        ("predict m.json --from - --csv < t.csv >> hard.csv", "is an input"),
        ("fit t.csv --save m.json >> m.json", "standard output goes to it"),
        ("fit t.csv --save m.json --residuals /dev/fd/3 3>> m.json", "two outputs"),
        ("fit t.csv --save new.json --residuals kept.csv", "write-protected"),
    ],
)
def test_nothing_is_lost(line, message):
    os.link("t.csv", "hard.csv")
    os.symlink("t.csv", "soft.csv")
    Path("kept.csv").write_text("kept")
    Path("kept.csv").chmod(0o444)
    fitline.fit([1, 2, 3], [1, 2, 4]).save("m.json")
    before = files()
    ran = shell(f"fitline {line}")
    assert ran.returncode == 2
    assert message in ran.stderr
    assert files() == before


@pytest.mark.long
def test_a_stream_is_added_to():
    Path("log").write_text("earlier\n")
    assert shell("fitline fit t.csv --residuals /dev/stdout --json >> log").returncode == 0
    earlier, heading, *rows, report = Path("log").read_text().splitlines()
    assert (earlier, len(rows), report[0]) == ("earlier", 4, "{")
    assert "residual" in heading


@pytest.mark.long
def test_a_closed_pipe_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    line = "-m fitline fit t.csv --residuals /dev/stdout --save m.json --csv --no-checks"
    ran = subprocess.run([sys.executable, *line.split()], stdout=writer, stderr=writer)
    os.close(writer)
    assert ran.returncode == 0
    assert fitline.load("m.json").rows == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "ulimit -f 1; export PYTHONUNBUFFERED=1; fitline predict m.json $(seq 200) --csv > out.csv",
        "ulimit -f 1; fitline fit t.csv --save m.json",
        "fitline predict m.json 1 > /dev/full",
        "fitline fit t.csv --save /dev/full",
    ],
)
def test_a_short_write_is_an_error(line):
    if "/dev/full" in line and not os.path.exists("/dev/full"):
        pytest.skip("this system has no /dev/full")
    fitline.fit([1, 2, 3], [1, 2, 4]).save("m.json")
    before = files()
    ran = shell(line)
    assert ran.returncode == 2
    assert ran.stderr.startswith("fitline: Cannot write")
    assert ran.stderr.count("\n") == 1
    Path("out.csv").unlink(missing_ok=True)
    assert files() == before


# The command, held with its draft written until standard input closes.
HELD = """
import os, signal, sys
from fitline.cli import main
signal.signal({number}, signal.{inherited})
def hold(_):
    print("held", flush=True)
    sys.stdin.read()
os.fsync = hold
main()
"""


def signalled(number, inherited):
    script = HELD.format(number=int(number), inherited=inherited)
    arguments = [sys.executable, "-c", script, "fit", "t.csv", "--save", "m.json"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"held\n"
        assert len(files()) == 2
        process.send_signal(number)
        process.communicate(timeout=60)
    return process.returncode


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGHUP", "SIGQUIT", "SIGTERM"])
def test_a_signal_leaves_no_draft(name):
    number = getattr(signal, name)
    assert signalled(number, "SIG_DFL") == 128 + number
    assert files().keys() == {"t.csv"}


@pytest.mark.long
def test_nohup_is_respected():
    assert signalled(signal.SIGHUP, "SIG_IGN") == 0
    assert files().keys() == {"t.csv", "m.json"}


@pytest.mark.parametrize(
    "writer",
    [
        lambda: fitline.fit(data="t.csv").save,
        lambda: fitline.fit(data="~/t.csv").save,
        lambda: fitline.fit(sum([fitline.Moments.of(data="t.csv")] * 2)).save,
        lambda: pickle.loads(pickle.dumps(fitline.fit(data="t.csv"))).save,
        lambda: fitline.descend(data="t.csv").animate,
    ],
)
def test_the_library_knows_its_input_from_another_folder(writer):
    write = writer()
    os.link("t.csv", "t.gif")
    os.mkdir("other")
    os.chdir("other")
    with pytest.raises(fitline.OptionError, match="is an input"):
        write("../t.gif")


def test_a_namesake_of_the_input_is_no_input():
    found = fitline.fit(data="t.csv")
    os.mkdir("other")
    os.chdir("other")
    Path("t.csv").touch()
    found.save("t.csv")
    assert fitline.load("~/other/t.csv").slope == found.slope


def test_the_library_keeps_a_protected_file():
    Path("page.html").touch(0o444)
    with pytest.raises(fitline.OptionError, match="write-protected"):
        fitline.explore(data="t.csv", output="~/page.html")
    assert files()["page.html"] == b""
