"""Mark a class's homework: python mark.py DATA FOLDER [SECONDS]

This runs the students' code, with your rights. See docs/teaching.md.
"""

import contextlib
import io
import multiprocessing
import os
import runpy
import sys
from pathlib import Path

import numpy as np

import fitline

FUNCTIONS = {"cost": "compute_cost", "descent": "gradient_descent"}  # each part, and the name that was set


def mark(data: str, file: Path) -> tuple[str, str]:
    """The marks, and what to tell the student."""
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            names = runpy.run_path(str(file))
    except BaseException as error:  # exit() too
        return f"does not run: {type(error).__name__}", f"Your file stopped with {error!r}."
    if missing := [name for name in FUNCTIONS.values() if not callable(names.get(name))]:
        return f"lacks {', '.join(missing)}", f"Your file must define {' and '.join(missing)}."
    x, y = np.loadtxt(data, delimiter=",", unpack=True)
    X = np.column_stack([np.ones_like(x), x])
    work = {part: names[name] for part, name in FUNCTIONS.items()}
    found = fitline.diagnose(X, y, start=np.zeros(2), hints=True, **work)
    return ", ".join(f"{part} {mistake or 'right'}" for part, mistake in found.parts.items()), found.message


def main(data: str, folder: str, seconds: str = "30") -> None:
    os.environ["MPLBACKEND"] = "Agg"  # so that plt.show() does not wait
    for file in sorted(Path(folder).glob("*.py")):
        with multiprocessing.get_context("spawn").Pool(1) as process:  # leaving this stops it
            try:
                marks, feedback = process.apply_async(mark, (data, file)).get(float(seconds))
            except multiprocessing.TimeoutError:
                marks, feedback = "out of time", f"Your code did not finish in {seconds} seconds."
        file.with_suffix(".feedback.txt").write_text(feedback + "\n", encoding="utf-8")
        print(f"{file.stem}: {marks}")


if __name__ == "__main__":
    main(*sys.argv[1:])
