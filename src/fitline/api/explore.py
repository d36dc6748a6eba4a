"""`explore`: a page on which to watch the descent."""

from typing import Any, Unpack, overload

from fitline.api.dataset import ReadingOptions, gather, require_line
from fitline.api.inline import Page
from fitline.api.options import as_theta, positive
from fitline.data.output import FilePath, refuse_overwriting, require_ending, whole_file
from fitline.stats.extremes import with_extremes


class _ExploreOptions(ReadingOptions, total=False):
    data: Any
    learning_rate: float | None
    start: tuple[float, float]
    scale: bool


@overload
def explore(
    x: Any = None, y: Any = None, *, output: FilePath, **options: Unpack[_ExploreOptions]
) -> list[str]: ...
@overload
def explore(
    x: Any = None, y: Any = None, *, output: None = None, **options: Unpack[_ExploreOptions]
) -> Page: ...
def explore(
    x: Any = None,
    y: Any = None,
    *,
    data: Any = None,
    output: FilePath | None = None,
    learning_rate: float | None = None,
    start: tuple[float, float] = (0, 0),
    scale: bool = False,
    **reading: Unpack[ReadingOptions],
) -> list[str] | Page:
    """Make an HTML page on which to watch the descent. It works offline, and holds up to 3,000 rows.

    Parameters
    ----------
    x, y, data, learning_rate, start, scale, **reading
        As for `descend`. They set how the page opens. With no data, it opens on a sample;
        a reader can paste or drop other data on any page.
    output : path, optional
        Write the page here, and return the notes on how the data were read.
        Without it, return the page for a notebook to show.

    Examples
    --------
    >>> notes = fitline.explore([1, 2, 3], [3, 5, 8], output="page.html")
    """
    from fitline.show.explorer import page
    from fitline.show.explorer.sample import sample

    if x is None and y is None and data is None:
        data = sample()
    if output is not None:
        require_ending(output, ".html", ".htm")
    rate = None if learning_rate is None else positive(learning_rate, "The learning rate")
    dataset = gather(x, y, data, reading)
    summary = dataset.summary
    c = summary.moments.exactly().centred()
    require_line(dataset, c.problem, c.pinned)
    theta = as_theta(start, "start", c)
    # Dates count days since 1970, and unscaled no learning rate would converge on those.
    scaled = scale or (summary.variables.x.dated and rate is None)
    points = summary.points and with_extremes(summary.points, dataset, c)
    text = page(c, summary.variables, points, start=theta, learning_rate=rate, scaled=scaled)
    if output is None:
        return Page(text, list(summary.notes))
    refuse_overwriting([output], dataset.inputs)
    with whole_file(output) as file:
        file.write(text.encode())
    return list(summary.notes)
