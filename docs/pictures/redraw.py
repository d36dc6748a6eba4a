"""Redraw the pictures in this folder by running the tutorial's examples and the README's first command."""

import contextlib
import doctest
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib
from PIL import Image

PICTURES = Path(__file__).resolve().parent
TUTORIAL = PICTURES.parent / "tutorial.md"
README = PICTURES.parents[1] / "README.md"
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

matplotlib.rcParams["savefig.dpi"] = 160  # as sharp as the command's
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    shutil.copytree(PICTURES.parents[1] / "examples", "examples")
    if doctest.testfile(str(TUTORIAL), module_relative=False, encoding="utf-8", optionflags=FLAGS).failed:
        sys.exit("The tutorial's examples fail, so the pictures were left alone.")
    command = re.findall(r"&& (fitline descend .*)", README.read_text(encoding="utf-8"))[0]
    subprocess.run(command.split(), check=True, stdout=subprocess.DEVNULL)
    for path in Path().glob("*.png"):
        with Image.open(path) as picture:  # a palette makes the file a third of the size
            picture.convert("RGB").quantize(256).save(PICTURES / path.name, optimize=True)
