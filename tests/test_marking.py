"""The script of docs/teaching.md, on made-up submissions."""

import re
import subprocess
import sys

import numpy as np
import pytest
from support import ROOT

pytestmark = pytest.mark.slow

COST = """
def compute_cost(X, y, theta):
    return ((X @ theta - y) ** 2).sum() / (2 * len(y))
"""
DESCENT = """
def gradient_descent(X, y, theta, alpha, num_iters):
    for _ in range(num_iters):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
    return theta
"""
ONE_AT_A_TIME = """
def gradient_descent(X, y, theta, alpha, num_iters):
    for _ in range(num_iters):
        for j in 0, 1:
            theta[j] -= alpha * X[:, j] @ (X @ theta - y) / len(y)
    return theta
"""


def marked(folder, submissions, *seconds):
    np.savetxt(folder / "homework.csv", [[1, 2], [2, 3], [4, 9], [7, 12]], delimiter=",")
    for name, code in submissions.items():
        (folder / f"{name}.py").write_text(code)
    script = [sys.executable, ROOT / "examples" / "mark.py", folder / "homework.csv", folder, *seconds]
    return subprocess.run(script, capture_output=True, text=True, check=True, timeout=300).stdout


def test_a_class_is_marked_as_the_page_shows(tmp_path):
    submissions = {
        "ada": COST + DESCENT + "print('done')",
        "ben": COST.replace("(2 * len(y))", "2") + DESCENT,
        "cy": COST + ONE_AT_A_TIME,
        "dee": COST + DESCENT + "exit()",
        "eli": COST.replace(":", ""),
        "flo": COST,
    }
    page = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert marked(tmp_path, submissions) == re.search(r"```text\n(.*?)```", page, re.S)[1]
    feedback = (tmp_path / "ben.feedback.txt").read_text(encoding="utf-8")
    assert "not divided by m" in feedback
    assert "right value" not in feedback


def test_an_exit_inside_a_function_fails_that_part_alone(tmp_path):
    marks = marked(tmp_path, {"gus": "def compute_cost(X, y, theta):\n    exit()\n" + DESCENT})
    assert marks == "gus: cost not_callable, descent right\n"


def test_an_endless_loop_is_stopped(tmp_path):
    assert marked(tmp_path, {"hal": "while True:\n    pass"}, "3") == "hal: out of time\n"
