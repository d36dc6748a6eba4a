"""A name in the source means one thing."""

import ast
from collections import defaultdict
from pathlib import Path

import pytest

import fitline


@pytest.mark.long
def test_no_class_name_is_used_twice():
    package, homes = Path(fitline.__file__).parent, defaultdict(list)
    for path in sorted(package.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path.relative_to(package).as_posix())
    assert "Fit" in homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
