"""Redraw the pictures in this folder by running the tutorial's own examples."""

import contextlib
import doctest
import shutil
import sys
import tempfile
from pathlib import Path

import matplotlib
from PIL import Image

PICTURES = Path(__file__).resolve().parent
TUTORIAL = PICTURES.parent / "tutorial.md"
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

matplotlib.rcParams["savefig.dpi"] = 160  # as sharp as the command's
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    shutil.copytree(PICTURES.parents[1] / "examples", "examples")
    if doctest.testfile(str(TUTORIAL), module_relative=False, encoding="utf-8", optionflags=FLAGS).failed:
        sys.exit("The tutorial's examples fail, so the pictures were left alone.")
    for path in Path().glob("*.png"):
        with Image.open(path) as picture:  # a palette makes the file a third of the size
            picture.convert("RGB").quantize(256).save(PICTURES / path.name, optimize=True)
