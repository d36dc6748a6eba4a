from fitline.core.source import Array

def sum_rows(table: Array, x: Array, y: Array, w: Array | None, /) -> tuple[float, float, float]: ...
def sum_groups(
    table: Array,
    x: Array,
    y: Array,
    w: Array | None,
    x_low: Array | None,
    y_low: Array | None,
    group: Array | None,
    /,
) -> int: ...
