"""Redraw the pictures in this folder by running the tutorial's own examples."""

import contextlib
import doctest
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib
from PIL import Image

PICTURES = Path(__file__).resolve().parent
TUTORIAL = PICTURES.parent / "tutorial.md"


def run_examples() -> None:
    shutil.copytree(PICTURES.parents[1] / "examples", "examples")
    for arguments in re.findall(r"^\$ fitline (.* --plot .*)$", TUTORIAL.read_text("utf-8"), re.MULTILINE):
        command = [sys.executable, "-m", "fitline", *shlex.split(arguments)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    matplotlib.rcParams["savefig.dpi"] = 160  # as sharp as the command's
    if doctest.testfile(str(TUTORIAL), module_relative=False, encoding="utf-8").failed:
        sys.exit("The tutorial's examples fail, so the pictures were left alone.")


with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    run_examples()
    for path in Path().glob("*.png"):
        with Image.open(path) as picture:  # a palette makes the file a third of the size
            picture.convert("RGB").quantize(256).save(PICTURES / path.name, optimize=True)
