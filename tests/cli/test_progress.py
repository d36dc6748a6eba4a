"""The progress bar, as a terminal receives it."""

import os
import re
import select
import sys

import pytest
from wcwidth import wcswidth

from fitline.cli import output

termios = pytest.importorskip("termios")


class Terminal:
    def __init__(self):
        self.ours, theirs = os.openpty()
        self.stream = open(theirs, "w", encoding="utf-8")  # noqa: SIM115
        self.received = b""

    def until(self, text):
        """Each line that was drawn, once the text has come."""
        while text.encode() not in self.received:
            assert select.select([self.ours], [], [], 30)[0], self.received
            self.received += os.read(self.ours, 4096)
        return re.findall("[^\r]+", self.received.decode(errors="replace"))

    def in_all(self):
        print("END", end="", file=self.stream, flush=True)
        return self.until("END")[:-1]


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(output, "_MOMENT", 0)
    monkeypatch.setattr(output, "_REDRAW", 0.01)
    made = Terminal()
    yield made
    made.stream.close()
    os.close(made.ours)


def test_a_share_has_a_bar_and_an_error_erases_it(terminal, monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal.stream)
    with pytest.raises(KeyboardInterrupt), output.progress_bar() as progress:
        progress("Reading a.csv", 0.5)
        terminal.until("50%")
        progress("Writing", None)
        terminal.until("Writing")
        raise KeyboardInterrupt
    *_, last, erasing = lines = terminal.in_all()
    assert any(re.match(r"Reading a\.csv  \[#{9}-{10}\] +50%  0:\d\d ", line) for line in lines)
    assert re.fullmatch(r"Writing  0:\d\d +", last)
    assert erasing == " " * max(map(len, lines)) and b"\n" not in terminal.received


@pytest.mark.parametrize("columns", [40, 41, 120])
def test_a_name_stays_text_and_never_wraps(terminal, monkeypatch, columns):
    monkeypatch.setattr(sys, "stderr", terminal.stream)
    termios.tcsetwinsize(terminal.ours, (24, columns))
    with output.progress_bar() as progress:
        progress("\x1b[2J%s\n" + "信号" * 60, 0.25)
        terminal.until("25%")
    lines = terminal.in_all()
    assert lines[-2].startswith(r"\x1b[2J%s\n") and "…" in lines[-2]
    assert set(map(wcswidth, lines)) == {columns - 1}


def test_quick_work_shows_nothing(terminal, monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal.stream)
    monkeypatch.setattr(output, "_MOMENT", 60)
    with output.progress_bar() as progress:
        progress("Reading a.csv", 0.5)
    assert terminal.in_all() == []
