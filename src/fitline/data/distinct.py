"""Finding the distinct values of a long column by hashing, which is much quicker than sorting it."""

from typing import TYPE_CHECKING

import numpy as np

from fitline.moments import kernel
from fitline.moments.source import Array
from fitline.moments.values import native

if TYPE_CHECKING:
    import polars as pl


def distinct_integers(keys: Array) -> tuple[Array, Array]:
    """Each row's position among the distinct keys, in order of appearance; and the first row of each."""
    wide = native(keys.view(np.int64) if keys.dtype == np.uint64 else keys, np.int64)
    codes = np.empty_like(wide) if np.may_share_memory(wide, keys) else wide
    firsts = np.empty_like(wide)
    count = int(kernel.loops.number_keys(codes, firsts, wide))
    return codes, firsts[:count].copy()


def distinct_cells(cells: "pl.Series") -> tuple[Array, Array]:
    """The same for a polars column, in which null is one more value."""
    stored = cells.to_physical()
    if stored.dtype.is_integer() and not stored.has_nulls() and not str(stored.dtype).endswith("128"):
        return distinct_integers(stored.to_numpy())
    codes, firsts = distinct_integers(stored.hash().to_numpy())
    if _all_alike(stored, codes, firsts):
        return codes, firsts
    return distinct_integers(stored.rank("dense").fill_null(0).to_numpy())  # two values share a hash


def categories_in(cells: "pl.Series") -> tuple[Array, list[str]] | None:
    """A categorical's own codes, with -1 for null, and their texts; None if it has more texts than rows."""
    import polars as pl

    if not isinstance(cells.dtype, pl.Categorical | pl.Enum) or not cells.count():
        return None
    stored = cells.to_physical()
    codes = (stored.cast(pl.Int64).fill_null(-1) if stored.has_nulls() else stored).to_numpy()
    if (count := int(codes.max()) + 1) > len(cells):
        return None
    texts = pl.Series(np.arange(count), dtype=stored.dtype).cat.to(cells.dtype)
    return codes.astype(np.int64, copy=False), texts.to_list()


def _all_alike(cells: "pl.Series", codes: Array, firsts: Array) -> bool:
    """Whether each cell equals the first that has its code."""
    import polars as pl

    rows = pl.LazyFrame({"cell": cells, "code": codes})
    examples = pl.lit(cells.gather(firsts).rechunk())
    alike = pl.col("cell").eq_missing(examples.gather(pl.col("code"))).all()
    return bool(rows.select(alike).collect().item())
