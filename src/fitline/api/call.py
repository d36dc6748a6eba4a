"""The call that made a result, for its report. It holds none of the data, and no folder of the user's."""

import datetime
import functools
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")
_SETTINGS = ("through", "start", "learning_rate", "batch_size", "where", "missing", "crosses", "breaks")
_MOST_LISTED = 20


class RecordedCall(NamedTuple):
    text: str
    paths: tuple[str, ...]  # as they were given


def remembered(verb: Callable[P, R]) -> Callable[P, R]:
    """Decorate a function, so that its result records the call that made it."""

    @functools.wraps(verb)
    def remembering(*columns: P.args, **options: P.kwargs) -> R:
        result = verb(*columns, **options)
        data = options.get("data")
        given = data if isinstance(data, list | tuple) else [data]
        paths = tuple(os.fspath(each) for each in given if isinstance(each, str | os.PathLike))
        named = data is not None
        parts = [_written(value, name, named) for name, value in zip("xy", columns, strict=False)]
        parts += [
            f"{name}={_written(value, name, named or name in _SETTINGS)}"
            for name, value in options.items()
            if name != "progress"
        ]
        vars(result)["_call"] = RecordedCall(f"fitline.{verb.__name__}({', '.join(parts)})", paths)
        return result

    return remembering


def short_path(path: str) -> str:
    """The path without what may be private: its absolute folders, or a URL's credentials."""
    if "://" in path:
        return path.partition("?")[0].rpartition("/")[2].rpartition("@")[2]
    return os.path.basename(path.rstrip(os.sep)) if os.path.isabs(path) else path


def without_folders(paths: Iterable[str]) -> Callable[[str], str]:
    """Return a function that removes these files' folders from a sentence."""
    folders = {os.path.dirname(os.path.expanduser(path)) for path in paths}
    whole = [folder for folder in folders if os.path.isabs(folder) and os.path.dirname(folder) != folder]
    pattern = "|".join(re.escape(folder + os.sep) for folder in sorted(whole, key=len, reverse=True))
    return functools.partial(re.compile(rf"(?<![\w.])(?:{pattern})").sub, "") if whole else str


def _written(value: Any, name: str, listable: bool) -> str:
    """An argument as source code. Data are left out, and written as the parameter's name."""
    if isinstance(value, str | os.PathLike):
        text = str(os.fspath(value))
        return repr(short_path(text) if name in ("data", "scheduler") else text)
    if value is None or isinstance(value, int | float | datetime.date | datetime.timedelta):
        return str(value) if isinstance(value, float) else repr(value)
    if listable and isinstance(value, list | tuple) and len(value) <= _MOST_LISTED:
        items = ", ".join(_written(each, name, listable) for each in value)
        if isinstance(value, list):
            return f"[{items}]"
        return f"({items},)" if len(value) == 1 else f"({items})"
    if name == "derive" and isinstance(value, Mapping):
        return repr(dict(value))
    return name
