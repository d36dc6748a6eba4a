"""Figures reach pyplot where it can show them, and nowhere else."""

import os
import subprocess
import sys

import pytest

WINDOWS = """
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg

class FigureManager(FigureManagerBase):
    def show(self):
        print(self.canvas.figure.get_suptitle())

class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager
"""


def printed(script, backend, folder):
    script = f"import sys, fitline\nfit = fitline.fit([1, 2, 3], [1, 3, 4])\n{script}"
    command, env = [sys.executable, "-W", "error", "-c", script], os.environ | {"MPLBACKEND": backend}
    return subprocess.run(command, env=env, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.mark.slow
def test_a_script_shows_its_latest_figures_in_windows(tmp_path):
    (tmp_path / "windows.py").write_text(WINDOWS)
    script = """
import threading, matplotlib.pyplot as plt
plt.figure().suptitle("mine")
for n in range(23):
    fit.plot("line", title=str(n))
worker = threading.Thread(target=fit.plot, kwargs={"title": "served"})
worker.start()
worker.join()
fit._repr_html_()
plt.show()
"""
    assert printed(script, "module://windows", tmp_path).split() == ["mine", *map(str, range(3, 23))]


@pytest.mark.long
def test_with_no_display_a_figure_is_freed(tmp_path):
    script = """
import gc, weakref, matplotlib.pyplot as plt
figure = weakref.ref(fit.plot("line"))
gc.collect()
print(figure(), plt.get_fignums())
"""
    assert printed(script, "agg", tmp_path) == "None []\n"


@pytest.mark.long
def test_a_program_started_from_a_notebook_leaves_pyplot_alone(tmp_path):
    script = 'fit.plot("line"); print("matplotlib.pyplot" in sys.modules)'
    assert printed(script, "module://matplotlib_inline.backend_inline", tmp_path) == "False\n"
