"""Dask: each partition is summarised where it lives, and only the summaries travel."""

import logging
import os
from collections.abc import Sequence
from dataclasses import astuple, replace
from typing import Any

from fitline.core.errors import DataError, FitlineError, OptionError
from fitline.core.summary import Summary, summarise
from fitline.core.text import printable
from fitline.core.variables import Variables
from fitline.data.arrays import ArraySource, library_of
from fitline.data.files import add_up, as_part, summarise_table
from fitline.data.request import Columns, Reading

_CONNECT_SECONDS = 5
_ADDED_AT_ONCE = 8
Part = tuple[str, Summary] | None  # None for a partition without rows


def is_dask(value: object) -> bool:
    return library_of(value) == "dask"


def summarise_files(
    address: str, paths: Sequence[str], columns: Columns, reading: Reading, variables: Variables
) -> Summary:
    """The workers must see the files at the same paths as this machine does."""
    try:
        import distributed
        from dask import delayed
    except ImportError:
        raise OptionError(
            'A scheduler needs Dask. Install fitline with its extra: pip install ".[dask]"'
        ) from None
    if "-" in paths:
        raise OptionError(
            "Standard input cannot be sent to a cluster. Save it as a file that the workers can read."
        )
    logging.getLogger("distributed").setLevel(
        logging.CRITICAL
    )  # its tracebacks would repeat the errors below
    cluster = f"the Dask scheduler at {printable(address)}"
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise OptionError(f"Cannot reach {cluster}. Check the address, and that it is running.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise FitlineError(f"No worker has joined {cluster}. Start one, and try again.") from None
        parts = [delayed(_file)(os.path.abspath(path), (columns, reading, variables)) for path in paths]
        try:
            return _total(parts, variables, scheduler=client)
        except FitlineError:
            raise
        except Exception as error:
            raise FitlineError(f"The work failed on {cluster}: {printable(error)}") from error


def summarise_frame(frame: Any, columns: Columns, reading: Reading, variables: Variables) -> Summary:
    from dask import delayed

    named = list(dict.fromkeys(column for column in astuple(columns) if column is not None))
    if (
        None not in (columns.x, columns.y)
        and not reading.where
        and all(name in frame.columns for name in named)
    ):
        frame = frame[named]  # so that the other columns are never read
    request = columns, reading, variables
    return _total(
        [delayed(_partition)(part, n, request) for n, part in enumerate(frame.to_delayed(), 1)], variables
    )


def summarise_columns(given: Sequence[Any], variables: Variables) -> Summary:
    """x, y, the weights and the groups, as Dask arrays or series; the last two may be None."""
    import dask.array as da
    from dask import delayed

    present = [column for column in given if column is not None]
    if any(hasattr(column, "to_frame") and is_dask(column) for column in present):
        if not all(hasattr(column, "to_frame") and is_dask(column) for column in present):
            raise DataError("A Dask series can only be paired with other Dask series.")
        if len({column.npartitions for column in present}) > 1:
            raise DataError(
                "These Dask series are partitioned differently. Put them in one frame, and pass data=."
            )
        pieces = [column.to_delayed() for column in present]
    else:
        arrays = [da.asarray(column) for column in present]
        if any(array.ndim != 1 and array.shape[1:] != (1,) for array in arrays):
            raise DataError("Each Dask array must be one column. fitline fits one x to one y.")
        lengths = {array.shape[0] if array.shape[0] >= 0 else -array.npartitions for array in arrays}
        if len(lengths) > 1:
            raise DataError(
                "The Dask arrays must be of equal length. If unknown, call compute_chunk_sizes() first."
            )
        if min(lengths) >= 0:
            arrays = [array.rechunk({0: arrays[0].chunks[0]}) for array in arrays]
        pieces = [array.to_delayed().ravel() for array in arrays]
    parts = []
    for number, piece in enumerate(map(iter, zip(*pieces, strict=True)), 1):
        parts.append(
            delayed(_columns)(
                [None if column is None else next(piece) for column in given], number, variables
            )
        )
    return _total(parts, variables)


def _total(parts: list[Any], variables: Variables, **options: Any) -> Summary:
    from dask import delayed

    while len(parts) > 1:
        parts = [delayed(_add)(parts[i : i + _ADDED_AT_ONCE]) for i in range(0, len(parts), _ADDED_AT_ONCE)]
    total: Part = parts[0].compute(**options)
    return total[1] if total else Summary(variables, {})


def _add(parts: list[Part]) -> Part:
    filled = [part for part in parts if part]
    return add_up(filled) if filled else None


def _file(path: str, request: tuple[Columns, Reading, Variables]) -> Part:
    return as_part(path, summarise_table(path, *request)[1])


def _partition(frame: Any, number: int, request: tuple[Columns, Reading, Variables]) -> Part:
    try:
        return as_part(f"partition {number}", summarise_table(frame, *request)[1]) if len(frame) else None
    except FitlineError as error:
        raise type(error)(f"partition {number}, {error}") from None


def _columns(columns: list[Any], number: int, variables: Variables) -> Part:
    source = ArraySource(*columns, within=f"partition {number}, ")
    return f"partition {number}", summarise(source, replace(variables, group_name=source.group_name))
