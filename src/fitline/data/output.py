"""Writing files: whole or not at all, never over an input, and with text that stays text."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from fitline.core.errors import FitlineError, OptionError
from fitline.core.text import printable

if TYPE_CHECKING:
    import polars as pl

FilePath = str | os.PathLike[str]
# What a spreadsheet would run: text that begins like a formula and is no plain number.
_FORMULA = r"^\s*[=+\-@]"
_PLAIN_NUMBER = r"^\s*[+-]?[\d.,]*([eE][+-]?\d+)?%?\s*$"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u{202a}-\u{202e}\u{2066}-\u{2069}]"


def refuse_overwriting(outputs: Iterable[FilePath], inputs: Iterable[FilePath]) -> None:
    """Refuse, before any work is done, outputs that cannot be written or would destroy something."""
    inputs, seen = [path for path in inputs if os.path.isfile(path)], set()
    for output in outputs:
        name, real = printable(os.fspath(output)), os.path.realpath(output)
        if os.path.exists(output) and any(os.path.samefile(output, path) for path in inputs):
            raise OptionError(f"{name} is an input, and writing to it would destroy it. Choose another name.")
        if os.path.isdir(real) or not os.path.isdir(os.path.dirname(real)):
            raise OptionError(
                f"Cannot write {name}: {'it is a folder' if os.path.isdir(real) else 'no such folder'}."
            )
        if real in seen:
            raise OptionError(f"{name} is named for two outputs. Give each its own file.")
        seen.add(real)


def require_ending(path: FilePath, *endings: str) -> None:
    if Path(path).suffix.lower() not in ("", *endings):
        raise OptionError(f"The name must end in {endings[0]}, but it is {printable(os.fspath(path))}.")


@contextmanager
def whole_file(path: FilePath) -> Iterator[IO[bytes]]:
    """A file to write, which takes its name only once it is complete."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or device must not be replaced
            with open(path, "wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".fitline-{secrets.token_hex(8)}")
        try:
            with open(draft, "xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FitlineError(f"Cannot write {printable(os.fspath(path))}: {error.strerror or error}.") from None


def csv_text(frame: "pl.DataFrame", *, header: bool = True) -> str:
    """CSV in which no cell or heading can act as a formula or as terminal codes."""
    import polars as pl

    def defused(text: pl.Expr) -> pl.Expr:
        text = text.cast(pl.String).str.replace_all(_CONTROL, "\ufffd")
        return (
            pl.when(text.str.contains(_FORMULA) & ~text.str.contains(_PLAIN_NUMBER))
            .then("'" + text)
            .otherwise(text)
        )

    names = pl.DataFrame({"name": frame.columns}).select(defused(pl.col("name"))).to_series()
    heading = pl.DataFrame([names.to_list()], orient="row").write_csv(include_header=False) if header else ""
    cells = frame.select(
        (defused(pl.nth(i)) if dtype in (pl.String, pl.Categorical, pl.Enum) else pl.nth(i)).alias(str(i))
        for i, dtype in enumerate(frame.dtypes)
    )
    return heading + cells.write_csv(include_header=False, datetime_format="%Y-%m-%dT%H:%M:%S%.f")
