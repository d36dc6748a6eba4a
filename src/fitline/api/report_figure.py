"""The figure beside a report. Nobody named that file, so it may replace only the report's earlier figure.

A figure is known by a stamp inside it: a checksum of its name and its other bytes. So one that was
edited, or copied from another name, counts as the user's own.
"""

import hashlib
import os
import re
import zlib
from pathlib import Path

_PNG_END = 12  # the bytes of the chunk that closes every PNG


def figure_path(report: Path, format: str) -> Path:
    """The first name that is free or holds this report's figure. It is plain text in Markdown and LaTeX."""
    stem = re.sub(r"[^A-Za-z0-9_-]+", "-", report.stem).lstrip("-") or "report"
    if stem != report.stem:
        stem += f"-{zlib.crc32(os.fsencode(report.stem)):08x}"  # two names stay two
    path, number = report.with_name(f"{stem}-figure.{format}"), 1
    while os.path.lexists(os.path.expanduser(path)) and not _has_stamp(path):
        number += 1
        path = report.with_name(f"{stem}-figure-{number}.{format}")
    return path


def stamped(figure: bytes, path: Path) -> bytes:
    place = _stamp_place(figure, path)
    return figure[:place] + _stamp(figure, path) + figure[place:]


def _has_stamp(path: Path) -> bool:
    file = Path(os.path.expanduser(path))
    if not (file.is_file() and os.access(file, os.R_OK)):
        return False
    found = file.read_bytes()
    end = _stamp_place(found, path)
    start = end - len(_stamp(b"", path))
    return stamped(found[:start] + found[end:], path) == found


def _stamp_place(figure: bytes, path: Path) -> int:
    """Near the end, where it moves nothing that the file points to."""
    return figure.rfind(b"startxref") if path.suffix == ".pdf" else len(figure) - _PNG_END


def _stamp(figure: bytes, path: Path) -> bytes:
    """A comment, as PDF or PNG writes one."""
    text = b"fitline report figure " + hashlib.sha256(path.name.encode() + figure).hexdigest().encode()
    if path.suffix == ".pdf":
        return b"% " + text + b"\n"
    data = b"Comment\0" + text
    return len(data).to_bytes(4) + b"tEXt" + data + zlib.crc32(b"tEXt" + data).to_bytes(4)
