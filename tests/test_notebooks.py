"""What a real kernel shows, cell by cell."""

import base64
import io
import re
import shutil

import nbformat
import pytest
from explorer.conftest import OFFLINE
from nbclient import NotebookClient
from PIL import Image
from playwright.sync_api import sync_playwright
from support import ROOT

pytestmark = pytest.mark.slow

NAME = '</iframe>"><img src=x onerror="document.title=1">'
SETUP = f"""
import fitline, polars
x, y = [1, 2, 3, 4], [1, 3, 4, 4]
run = fitline.descend(x, y, learning_rate=0.1, steps=3)
polars.DataFrame({{"x": [*map(str, x), "Total"], {NAME!r}: [*y, 12]}}).write_csv("table.csv")
"""
FIGURE = "image/png"
CELLS = {  # in order: the first ones run before anything has imported pyplot
    "run": ["text/html"],
    "for panel in ('line', 'cost'):\n    run.plot(panel)": [FIGURE, FIGURE],
    "run.plot('cost')": [FIGURE],
    "display(run.plot('cost'))": [FIGURE],
    "import matplotlib.pyplot as plt\nrun.plot('cost'); plt.show(); print('after')": [FIGURE, "stdout"],
    "run.plot('cost', ax=plt.subplots()[1])": [FIGURE],
    "for each in fitline.fit(x, y), fitline.cost(x, y), fitline.fit(x, y, window=3):\n    each.plot()": [
        FIGURE
    ]
    * 3,
    "fitline.fit(x, y)": ["text/html"],
    "run.animate()": ["text/html"],
    "run.animate('run.gif')": [],
    f"fitline.explore('x', {NAME!r}, data='table.csv')": ["text/html"],
    "fitline.explore(x, y)": ["text/html"],
    "assert fitline.explore(x, y, output='page.html') == [] == plt.get_fignums()": [],
}


def executed(notebook, folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MPLBACKEND", raising=False)
        patch.setenv("IPYTHONDIR", str(folder))
        NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def kinds(outputs):
    return [each.get("name") or min(each.data) for each in outputs]


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, [SETUP, *CELLS])))
    return {cell.source: cell.outputs for cell in executed(notebook, tmp_path_factory.mktemp("kernel"))[1:]}


def test_each_figure_shows_once(shown):
    assert {source: kinds(outputs) for source, outputs in shown.items()} == CELLS


def test_an_animation_has_a_frame_for_each_step(shown):
    gif = re.search(r'src="data:image/gif;base64,(.*?)"', shown["run.animate()"][0].data["text/html"])[1]
    assert Image.open(io.BytesIO(base64.b64decode(gif))).n_frames == 4


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_two_pages_keep_apart_and_names_stay_text(shown):
    pages = [
        outputs[0].data["text/html"] for cell, outputs in shown.items() if cell.startswith("fitline.explore")
    ]
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE).new_page()
        complaints = []
        tab.on("pageerror", complaints.append)
        tab.set_content("".join(pages))
        first, second = tab.main_frame.child_frames
        before = [frame.inner_text("body") for frame in (first, second)]
        first.get_by_role("button", name="Step").first.click()
        first.wait_for_function("text => document.body.innerText != text", arg=before[0])
        assert second.inner_text("body") == before[1]
        assert NAME in before[0] and NAME not in before[1]
        assert first.evaluate("origin") == "null"
        assert tab.locator("img").count() == 0 and complaints == []
        assert "total" in tab.inner_text("pre").lower()


def example(name):
    notebook = nbformat.read(ROOT / "examples" / f"{name}.ipynb", as_version=4)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    return notebook


def verdicts(notebook, folder):
    """What each cell that checks the student's work prints. No cell may raise or warn."""
    cells = executed(notebook, folder)
    assert not any("stderr" in kinds(cell.outputs) for cell in cells)
    return ["".join(output.text for output in cell.outputs) for cell in cells if "hints=True" in cell.source]


def test_the_solution_is_right(tmp_path):
    notebook = example("exercise_solution")
    check = """
assert np.allclose(theta, run.path[-1])
assert np.allclose(gradient_descent_wb(x, y, 0, 0, alpha, steps), theta[::-1])
assert cost_checked and descent_checked and cost_wb_checked and gradient_checked and descent_wb_checked
"""
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    assert ["is right" in said for said in verdicts(notebook, tmp_path)] == [True] * 5


def test_the_blanks_fail_kindly(tmp_path):
    notebook = example("exercise")
    said = verdicts(notebook, tmp_path)
    assert len(said) == 5
    assert all(re.search("Is a return missing|a θ that is never updated", each) for each in said), said


def test_the_exercise_is_its_solution_but_for_the_blanks():
    blank, solved = (
        [line for cell in example(name).cells for line in cell.source.splitlines()]
        for name in ("exercise", "exercise_solution")
    )
    differing = [line for line, answer in zip(blank, solved, strict=True) if line != answer]
    assert differing
    assert differing == [line for line in blank if "None  # yours" in line]
    assert not any("://" in line for line in blank)
