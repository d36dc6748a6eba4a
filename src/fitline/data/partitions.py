"""Dask's columns, split into partitions in which their rows still belong together.

A merge, `set_index` or sort shuffles a frame, and leaves its rows in another order each time that it runs.
Dask's optimiser gives each column a shuffle of its own, so columns that share one must not be optimised.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from fitline.data.arrays import library_of
from fitline.data.pairing import is_xarray, paired_by_label
from fitline.exceptions import DataError

# Dask's names for those tasks. The shuffle of an array, as in x[order], always gives one order.
_SHUFFLE = re.compile("zpartd|(disk|task|simple|p2p)shuffle|hashjoinp2p|broadcastjoin")
_NO_ONE_ORDER = (
    "These columns cannot be paired by position: one is from a Dask frame whose rows come in another order "
    "each time, as after a merge, set_index or a sort. Run frame = frame.persist() first, and take every "
    "column from that frame."
)


def partitions_of(columns: Sequence[Any]) -> list[Any]:
    """For each partition, a delayed list of its part of each column."""
    if any(map(is_dask_frame, columns)):
        return _of_series(columns)
    return _of_arrays(columns)


def paired_in_memory(columns: Mapping[str, Any]) -> dict[str, Any]:
    """As `paired_by_label`, after computing Dask's columns together. Single values stay as they are."""
    refuse_shuffled_xarray(columns.values())
    paired = paired_by_label(columns)
    if all(library_of(values) != "dask" for values in paired.values()):
        return paired
    several = [role for role, values in paired.items() if _has_several(values)]
    if len(several) < 2:
        return paired
    import dask

    parts = dask.compute(*partitions_of([paired[role] for role in several]))
    parts = [paired_by_label(dict(zip(several, part, strict=True))) for part in parts]
    return paired | {role: np.concatenate([part[role] for part in parts]) for role in several}


def is_dask_frame(values: Any) -> bool:
    """Whether this is a Dask frame, series or index."""
    return library_of(values) == "dask" and hasattr(values, "divisions")


def is_shuffled(values: Any) -> bool:
    return bool(_shuffles(values))


def require_one_order(arrays: Sequence[Any]) -> None:
    """Refuse arrays that come out of different shuffles, since they have no labels to pair them by."""
    if len(set(map(_shuffles, arrays))) > 1:
        raise DataError(_NO_ONE_ORDER)


def refuse_shuffled_xarray(columns: Iterable[Any]) -> None:
    """Refuse shuffled xarray columns: they are computed one at a time, so each would be shuffled anew."""
    if any(is_xarray(column) and is_shuffled(column.data) for column in columns):
        raise DataError(_NO_ONE_ORDER)


def are_of_one_frame(columns: Sequence[Any]) -> bool:
    from dask.dataframe.dask_expr._expr import are_co_aligned

    return bool(are_co_aligned(*(column.expr for column in columns)))


def _of_series(columns: Sequence[Any]) -> list[Any]:
    import dask.dataframe as dd

    if not all(map(is_dask_frame, columns)):
        raise DataError("A Dask series can only be paired with other Dask series.")
    one_frame = are_of_one_frame(columns)
    if not one_frame and not all(column.known_divisions for column in columns):
        raise DataError(
            "These Dask series are from different frames, and have no index that says which rows belong "
            "together. Merge them into one frame, and pass data=."
        )
    if len({column.npartitions if one_frame else column.divisions for column in columns}) > 1:
        raise DataError(
            "These Dask series are partitioned differently. Put them in one frame, and pass data=."
        )
    joined = dd.map_partitions(
        partial(_side_by_side, one_frame),
        *columns,
        meta=(None, object),
        enforce_metadata=False,
        align_dataframes=False,
        transform_divisions=False,
    )
    return list(joined.to_delayed(optimize_graph=not is_shuffled(joined)))


def _side_by_side(one_frame: bool, *parts: Any) -> list[Any]:
    if not one_frame and not all(getattr(part, "index", part).is_unique for part in parts):
        raise DataError(
            "These Dask series are from different frames, and their index repeats, so their rows cannot be "
            "paired. Merge them into one frame, and pass data=."
        )
    return list(parts)


def _of_arrays(columns: Sequence[Any]) -> list[Any]:
    import dask
    import dask.array as da

    arrays = [da.asarray(column) for column in columns]
    if any(array.ndim != 1 and array.shape[1:] != (1,) for array in arrays):
        raise DataError("Each Dask array must be one column. fitline fits one x to one y.")
    require_one_order(arrays)
    lengths = {array.shape[0] if array.shape[0] >= 0 else -array.npartitions for array in arrays}
    if len(lengths) > 1:
        raise DataError(
            "The Dask arrays must be of equal length. If unknown, call compute_chunk_sizes() first."
        )
    if min(lengths) >= 0:
        arrays = [array.rechunk({0: arrays[0].chunks[0]}) for array in arrays]
    optimise = not is_shuffled(arrays[0])
    pieces = [array.to_delayed(optimize_graph=optimise).ravel() for array in arrays]
    return [dask.delayed(list(part)) for part in zip(*pieces, strict=True)]


def _shuffles(values: Any) -> frozenset[str]:
    if library_of(values) != "dask":
        return frozenset()
    names = {str(key[0] if isinstance(key, tuple) else key) for key in values.__dask_graph__()}
    return frozenset(filter(_SHUFFLE.search, names))


def _has_several(values: Any) -> bool:
    if library_of(values) == "dask":
        return bool(getattr(values, "ndim", 0))
    return bool(np.size(values) > 1)
