"""When a figure is handed to pyplot, so that a notebook or `plt.show()` shows it."""

import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

import matplotlib
from matplotlib.backends.registry import BackendFilter, backend_registry
from matplotlib.figure import Figure

_MOST_WINDOWS = 20
_waiting: list[Figure] = []  # for a window, oldest first
_hidden = ContextVar("hidden", default=False)


@contextmanager
def not_displayed() -> Iterator[None]:
    """Figures made in this context are not shown, as when one is only to be written to a file."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)


def present(figure: Figure) -> None:
    """pyplot keeps a figure until it is closed, so it gets one only where it can show it."""
    if _hidden.get() or threading.current_thread() is not threading.main_thread():
        return
    inline = _is_inline()
    if not inline and not _has_windows():
        return
    import matplotlib.pyplot as plt

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "More than .* figures have been opened")
        # Before matplotlib 3.11, pyplot takes only a figure that it believes it has made.
        plt.figure(FigureClass=lambda **_: figure)  # type: ignore[arg-type]
    show_once(figure)
    if not inline:  # a notebook closes its figures after each cell, but a script may never show them
        _waiting.append(figure)
        if len(_waiting) > _MOST_WINDOWS:
            plt.close(_waiting.pop(0))


def show_once(figure: Figure) -> None:
    """A notebook shows a cell's value, and then every open figure. So being shown closes this one."""
    if _is_inline():
        vars(figure)["_repr_mimebundle_"] = partial(_close, figure)


def _close(figure: Figure, **_formats: object) -> None:
    import matplotlib.pyplot as plt

    plt.close(figure)


def _is_inline() -> bool:
    # A program started from a notebook inherits its backend, but has no shell.
    ipython = sys.modules.get("IPython")
    backend = matplotlib.get_backend(auto_select=False) or ""
    return ipython is not None and ipython.get_ipython() is not None and backend.endswith("inline")


def _has_windows() -> bool:
    if "matplotlib.pyplot" not in sys.modules:
        return False
    for_files = backend_registry.list_builtin(BackendFilter.NON_INTERACTIVE)  # type: ignore[no-untyped-call]
    return matplotlib.get_backend().lower() not in for_files
