from fitline.moments.source import Array

def sum_rows(
    totals: Array,
    extremes: Array,
    x: Array,
    y: Array,
    w: Array | None,
    powers: Array | None = None,
    strips: Array | None = None,
    strip_rows: int = ...,
    pilot: tuple[float, float, float] = ...,
    /,
) -> float:
    """Fill one line's totals about their shifts, and find the least and most y and the least weight.

    Given `powers`, fill those and the `strips` too (c/powers.h), about the pilot line: its x, y and slope.
    """

def sum_groups(
    totals: Array,
    x: Array,
    y: Array,
    w: Array | None,
    x_low: Array | None,
    y_low: Array | None,
    group: Array | None,
    /,
) -> float:
    """Add each row to its group's totals, and return how many rows were left to the caller."""

def sort_by_group(places: Array, sorted_group: Array, group: Array, /, *pairs: Array) -> float:
    """Sort the rows by their group, stably, and return how many have one: the others come last.

    `pairs` has the room for a sorted column and then that column, for up to five. `places` is room for an
    integer for each group, and one more.
    """

def sum_cells(totals: Array, x: Array, x_low: Array | None, y: Array, /) -> float:
    """Fill empty totals, a line for each column of y, and return how many values were not ordinary."""

def merge(totals: Array, more: Array, homes: Array, /) -> float:
    """Add each line of `more` to the line that `homes` gives for it, if that is not -1."""

def solve(totals: Array, figures: Array, point: Array | None, x_ticks: float, y_ticks: float, /) -> float:
    """Fill a column of figures for each line. The point is two pairs of floats, in ticks."""

def sum_residuals(
    sums: Array,
    firsts: Array,
    runs: Array,
    lines: Array,
    x: Array,
    y: Array,
    w: Array | None,
    codes: Array | None,
    line_of: Array | None,
    level: float,
    /,
) -> float:
    """Add each row's terms to the sums of its line, which is `line_of[code]`; -1 is none."""

def sum_cell_residuals(
    sums: Array, firsts: Array, runs: Array, lines: Array, rows: Array, x: Array, y: Array, level: float, /
) -> float:
    """The same, with a line for each column of y, which has so many `rows` and no weights."""

def join_levels(room: Array, lines: Array, x: Array, rows: Array, w: Array, w_r: Array, /) -> float:
    """Sort by line and x, total the other columns where those are equal, and return how many are left.

    They are left at the start of the columns. `room` is ten floats for each entry.
    """

def fit_spread(shapes: Array, counts: Array, z: Array, sizes: Array, rounds: int, /) -> float:
    """Refit each line's SD = max(a + b·z + c·|z|, floor) to its `counts` sizes, which lie side by side.

    A line's shape is a, b, c, the floor, 1 if c is to be fitted, the most SDs that a size counts as, and
    room for Σ(size/SD)².
    """

def student_p(found: Array, df: Array, t: Array, /) -> float: ...
def student_reach(found: Array, df: Array, level: float, /) -> float: ...
def slide_windows(
    slopes: Array,
    intercepts: Array | None,
    rows: Array | None,
    room: Array,
    x: Array,
    y: Array,
    w: Array | None,
    x_low: Array | None,
    y_low: Array | None,
    floors: Array | None,
    through: Array | None,
    length: int,
    least: int,
    /,
) -> None:
    """The line of the window that ends at each row. `room` is for the sums of the longest window."""

def count_slopes(
    counts: Array, x: Array, y: Array, edges: Array, firsts: Array, slope: float, closed: bool, /
) -> float:
    """Count each line's pairs of rows whose slope is below this one, or if `closed` up to it.

    A pair lies within one cell, and differs in x. Cells begin at the rows `edges`, and lines at the cells
    `firsts`; both finish with the end of the last.
    """

def select_slopes(
    found: Array, ranks: Array, each: int, x: Array, y: Array, edges: Array, firsts: Array, /
) -> float:
    """Find those pairs' slopes of `each` rising ranks for a line, from 0. A rank past the last is skipped."""

def number_keys(codes: Array, firsts: Array, keys: Array, /) -> float:
    """Number the distinct int64 keys in order of appearance, and return their count.

    `codes`, which may be `keys` itself, gets each row's number; and `firsts` each number's first row.
    """

def read_numbers(values: Array, skipped: Array, ways: Array, text: bytes, separator: bytes, /) -> float:
    """Fill `values`, a row for each field that is read, from lines that have no quotes. Its twin is polars.

    `ways` has 0 to skip a field, 1 for decimals and 2 for whole numbers. An empty cell is NaN. The cells that
    are skipped go into `skipped`, of len(text) // 8 + 1 integers, as lines of text; their length is returned.
    Any other cell, a size of 2^53, or a line of another length gives -1.
    """
