"""Writing files: whole or not at all, never over an input, and with text that stays text."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from fitline.exceptions import FitlineError, OptionError, is_closed_pipe
from fitline.text import printable

if TYPE_CHECKING:
    import polars as pl

FilePath = str | os.PathLike[str]
_MOST_LINKS = 40  # as many as Linux follows
# What a spreadsheet would run: text that begins like a formula and is no plain number.
_FORMULA = r"^\s*[=+\-@]"
_PLAIN_NUMBER = r"^\s*[+-]?[\d.,]*([eE][+-]?\d+)?%?\s*$"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u{202a}-\u{202e}\u{2066}-\u{2069}]"


def located(inputs: Iterable[FilePath]) -> tuple[str, ...]:
    """Names for these inputs that stay true when the program changes its folder. - is standard input."""
    return tuple("-" if path == "-" else _real(path) for path in inputs)


def refuse_overwriting(outputs: Iterable[FilePath], inputs: Iterable[FilePath]) -> None:
    """Refuse, before any work is done, outputs that cannot be written or would destroy something."""
    read, seen = _identities(inputs), set()
    for output in outputs:
        name, real, descriptor = printable(os.fspath(output)), _real(output), _descriptor(output)
        identity = _identity(real if descriptor is None else descriptor)
        if identity in read:
            raise OptionError(f"{name} is an input, and writing to it would destroy it. Choose another name.")
        if descriptor is None and (obstacle := _obstacle(real)):
            raise OptionError(f"Cannot write {name}: {obstacle}.")
        if (identity or real) in seen:
            raise OptionError(f"{name} is named for two outputs. Give each its own file.")
        seen.add(identity or real)


def refuse_printing_into(inputs: Iterable[FilePath]) -> None:
    for path in inputs:
        if _identity(1) in _identities([path]):
            name = "The file on standard input" if path == "-" else printable(os.fspath(path))
            raise OptionError(f"{name} is an input, but standard output goes to it. Redirect that elsewhere.")


def require_ending(path: FilePath, *endings: str) -> None:
    if Path(path).suffix.lower() not in ("", *endings):
        raise OptionError(f"The name must end in {endings[0]}, but it is {printable(os.fspath(path))}.")


@contextmanager
def whole_file(path: FilePath) -> Iterator[IO[bytes]]:
    """A file to write, which takes its name only once it is complete. A stream is written where it stands."""
    try:
        target, descriptor = Path(_real(path)), _descriptor(path)
        if descriptor is not None or (target.exists() and not target.is_file()):
            # Opening /dev/stdout anew would empty the file behind it. A reader such as head may leave early.
            place = target if descriptor is None else os.dup(descriptor)
            try:
                with open(place, "wb") as stream:
                    yield stream
            except OSError as error:
                if not is_closed_pipe(error):
                    raise
            return
        draft = target.with_name(f".fitline-{os.urandom(8).hex()}")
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


def _real(path: FilePath) -> str:
    return os.path.realpath(os.path.expanduser(path))


def _descriptor(path: FilePath) -> int | None:
    """The open stream that a name such as /dev/stdout or /dev/fd/3 stands for, if it does."""
    name = os.path.expanduser(path)
    for _ in range(_MOST_LINKS):
        folder, last = os.path.split(name)
        if last.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(last)
        if not os.path.islink(name):
            break
        name = os.path.join(folder, os.readlink(name))
    return None


def _identity(file: str | int) -> tuple[int, int] | None:
    """What all names of a file share. A terminal or a socket has none: it is safe to read and write one."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    two_way = stat.S_ISCHR(status.st_mode) or stat.S_ISSOCK(status.st_mode)
    return None if two_way or not status.st_ino else (status.st_dev, status.st_ino)


def _identities(inputs: Iterable[FilePath]) -> set[tuple[int, int]]:
    return {identity for path in located(inputs) if (identity := _identity(0 if path == "-" else path))}


def _obstacle(real: str) -> str | None:
    if os.path.isdir(real):
        return "it is a folder"
    if not os.path.isdir(os.path.dirname(real)):
        return "no such folder"
    if not os.path.isfile(real):
        return None
    # Renaming a draft needs no leave from the file that it replaces, and root needs none at all.
    if not (os.access(real, os.W_OK) and os.stat(real).st_mode & 0o222):
        return "it is write-protected"
    for descriptor, stream in ((1, "standard output"), (2, "standard error")):
        if _identity(descriptor) in _identities([real]):
            return f"{stream} goes to it too. Give each its own file"
    return None


def csv_text(frame: "pl.DataFrame", *, header: bool = True) -> str:
    """CSV in which no cell or heading can act as a formula or as terminal codes."""
    import polars as pl

    def defused(text: pl.Expr) -> pl.Expr:
        text = text.cast(pl.String).str.replace_all(_CONTROL, "\ufffd")
        is_formula = text.str.contains(_FORMULA) & ~text.str.contains(_PLAIN_NUMBER)
        return pl.when(is_formula).then("'" + text).otherwise(text)

    names = pl.DataFrame({"name": frame.columns}).select(defused(pl.col("name"))).to_series()
    heading = pl.DataFrame([names.to_list()], orient="row").write_csv(include_header=False) if header else ""
    cells = frame.select(
        (defused(pl.nth(i)) if dtype in (pl.String, pl.Categorical, pl.Enum) else pl.nth(i)).alias(str(i))
        for i, dtype in enumerate(frame.dtypes)
    )
    return heading + cells.write_csv(include_header=False, datetime_format="%Y-%m-%dT%H:%M:%S%.f")
