"""Other people's machines: their settings, and the ways of Windows."""

import errno
import io
import os
import subprocess
import sys

import matplotlib
import pytest
from support import HOUSES

import fitline
from fitline.cli.output import print_text
from fitline.data.output import whole_file

X, Y = [1, 2, 3, 4, 5], [2.1, 3.9, 6.2, 7.8, 10.1]


@pytest.mark.slow
def test_a_figure_is_drawn_without_the_inherited_backend(tmp_path):
    """A notebook names its backend to every program that it starts, even one in another environment."""
    script = """
import importlib.metadata, runpy
importlib.metadata.entry_points = lambda **_: []  # as if the backend were not installed
runpy.run_module("fitline")
"""
    env = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    command = [sys.executable, "-c", script, "fit", HOUSES, "--plot", tmp_path / "line.png"]
    subprocess.run(command, env=env, check=True)
    assert (tmp_path / "line.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_an_animation_ignores_matplotlibs_settings(tmp_path):
    run = fitline.descend(X, Y, steps=2)
    run.animate(tmp_path / "plain.gif")
    with matplotlib.rc_context({"text.usetex": True, "font.size": 40}):
        run.animate(tmp_path / "tex.gif")
    assert (tmp_path / "tex.gif").read_bytes() == (tmp_path / "plain.gif").read_bytes()


def printed(value, encoding, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    print(value, flush=True)
    return stream.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
@pytest.mark.parametrize("verb", ["fit", "descend", "cost"])
def test_a_result_prints_in_a_narrow_encoding(verb, encoding, monkeypatch):
    result = getattr(fitline, verb)(X, Y)
    text = printed(result, encoding, monkeypatch) + printed([result], encoding, monkeypatch)
    assert "1.99" in text and "\\" not in text
    assert printed(result, "utf-8", monkeypatch).splitlines() == result.report().splitlines()


def test_spelling_out_keeps_columns_and_names(table, monkeypatch):
    run = fitline.descend(data=table(Größe=X, 价=Y))
    lines = printed(run, "cp1252", monkeypatch).splitlines()
    assert lines[0].startswith("\\u4ef7 = ") and lines[0].endswith("× Größe")
    assert len({len(line) for line in lines if line.startswith(("theta1 (", "cost J"))}) == 1


@pytest.mark.parametrize("platform", ["win32", "linux"])
def test_only_on_windows_is_einval_a_closed_pipe(platform, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    def to_stream():
        with open(tmp_path / "out", "w") as stream:
            stream.write = fail
            assert print_text("text", stream) is False

    def to_device():
        with whole_file(os.devnull):
            fail()

    for write in (to_stream, to_device):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            if platform == "win32":
                write()
            else:
                with pytest.raises(fitline.FitlineError, match=r"Cannot write .* Invalid argument"):
                    write()
