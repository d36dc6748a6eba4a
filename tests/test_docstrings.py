"""The examples in the docstrings of the public names, and of their methods, run as shown."""

import doctest
import inspect

import numpy as np
import pytest

import fitline

PUBLIC = {name: getattr(fitline, name) for name in fitline.__all__}
EXCEPTIONS = {name for name, each in PUBLIC.items() if inspect.isclass(each) and issubclass(each, Exception)}


def run_examples(documented):
    """Run those of a function, or of a class and its public members, inherited ones too. Count them."""
    members = inspect.getmembers(documented) if inspect.isclass(documented) else []
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for name, each in [(documented.__name__, documented), *members]:
        if not name.startswith("_"):
            names = {"fitline": fitline, "np": np}
            runner.run(doctest.DocTestParser().get_doctest(each.__doc__ or "", names, name, None, 0))
    assert runner.failures == 0
    return runner.tries


@pytest.mark.parametrize("name", sorted(PUBLIC.keys() - EXCEPTIONS))
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_examples(PUBLIC[name])
