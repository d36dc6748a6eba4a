"""pandas' and xarray's values belong together by their labels, never by their order."""

import sys
from collections.abc import Mapping
from typing import Any

from fitline.exceptions import DataError


def is_xarray(value: Any) -> bool:
    xarray = sys.modules.get("xarray")
    return xarray is not None and isinstance(value, xarray.DataArray)


def is_indexed(value: Any) -> bool:
    """Whether it is a pandas Series or frame."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series | pandas.DataFrame)


def axis_labels(values: Any) -> list[Any]:
    """A pandas index for each axis, or None for a dimension with no coordinate. Plain arrays give []."""
    if is_xarray(values):
        return [values.indexes.get(dim) for dim in values.dims]
    return list(values.axes) if is_indexed(values) else []


def in_order_of(labels: Any, values: Any, axis: int, roles: tuple[str, str]) -> Any:
    """The values, rearranged so that the axis has these labels. `roles` name the owners of the two."""
    own = axis_labels(values)[axis]
    if own.equals(labels):
        return values
    if not (own.is_unique and labels.is_unique and len(own) == len(labels) and own.isin(labels).all()):
        raise DataError(
            f"The labels differ between {roles[0]} and {roles[1]}, so their rows cannot be paired. "
            "Align them first, or pair them by position with .to_numpy()."
        )
    order = own.get_indexer(labels)
    return values.isel({values.dims[axis]: order}) if is_xarray(values) else values.take(order, axis=axis)


def paired_by_label(columns: Mapping[str, Any]) -> dict[str, Any]:
    """Each column in the order of the first that has labels. Those without any keep their order."""
    paired = dict(columns)
    dims = next((values.dims for values in columns.values() if is_xarray(values)), ())
    leaders: dict[tuple[int, int], tuple[str, Any]] = {}  # for a number of long axes, and one of them
    for role, values in columns.items():
        if is_xarray(values) and set(values.dims) == set(dims):
            paired[role] = values.transpose(*dims)
        axes = _long_axes(paired[role])
        for place, (axis, own) in enumerate(axes):
            if own is not None:
                leader, labels = leaders.setdefault((len(axes), place), (role, own))
                paired[role] = in_order_of(labels, paired[role], axis, (leader, role))
    return paired


def shared_index(columns: list[Any]) -> Any:
    """The labels that paired columns follow, if any of them is pandas'."""
    if not any(map(is_indexed, columns)):
        return None
    labels = (own for values in columns for _, own in _long_axes(values) if own is not None)
    return next(labels, next(filter(is_indexed, columns)).index)


def _long_axes(values: Any) -> list[tuple[int, Any]]:
    """The axes longer than one, each with its labels. So a frame of one column counts as that column."""
    return [(axis, own) for axis, own in enumerate(axis_labels(values)) if values.shape[axis] > 1]
