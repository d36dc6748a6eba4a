"""A descent as an animated GIF."""

from collections.abc import Sequence
from typing import IO

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from fitline.learn.descent import Descent
from fitline.moments.exact_moments import Centred
from fitline.moments.source import Array
from fitline.show.figures.descent import Scene
from fitline.show.figures.look import Look
from fitline.show.figures.plane import TrainingSet
from fitline.show.figures.pyplot_display import not_displayed
from fitline.stats.rows import Points
from fitline.stats.variables import Variables

_MOST_FRAMES = 50
_FIRST_STEPS = 10  # each has a frame, and time to be seen
_PAUSE_MS, _SLOW_MS, _QUICK_MS = 1500, 350, 110


@matplotlib.style.context("default")  # frames are drawn after the figure is made
def write_animation(
    runs: Sequence[Descent],
    c: Centred,
    variables: Variables,
    points: Points | None,
    look: Look,
    file: IO[bytes],
    panel: str | None = None,
) -> None:
    """The backdrop is drawn once; a frame adds only what moves."""
    scene = Scene(runs, TrainingSet(c, variables, points, look), moving=True)
    with not_displayed():
        figure = scene.figure(panel)
    figure.set_dpi(90)
    canvas = FigureCanvasAgg(figure)
    last = max(run.steps for run in scene.runs)
    counter = figure.axes[0].annotate("", (0.03, 0.97), xycoords="axes fraction", va="top", weight="bold")
    for artist in [counter, *(artist for move in scene.movers for artist in move(last))]:
        artist.set_animated(True)
    canvas.draw()  # type: ignore[no-untyped-call]
    backdrop = canvas.copy_from_bbox(figure.bbox)  # type: ignore[no-untyped-call]
    still = _pixels(canvas)

    def frame(step: int) -> Array:
        canvas.restore_region(backdrop)  # type: ignore[no-untyped-call]
        counter.set_text(f"step {step:,}")
        with np.errstate(all="ignore"):
            moved = [artist for move in scene.movers for artist in move(step)]
            for artist in [*sorted(moved, key=lambda artist: artist.zorder), counter]:
                figure.draw_artist(artist)
        return _pixels(canvas)

    # With one palette nothing flickers. Pillow matches colours to it roughly, so match only what moves.
    palette = Image.fromarray(np.vstack([still, frame(last)])).quantize(255)

    def indexed(pixels: Array) -> Image.Image:
        image = palette.crop((0, 0, still.shape[1], still.shape[0]))
        matched = Image.fromarray(pixels).quantize(palette=palette, dither=Image.Dither.NONE)
        image.paste(matched, mask=Image.fromarray((pixels != still).any(axis=2)))
        return image

    steps = _frame_steps(last)
    first, *rest = (indexed(frame(step)) for step in steps)
    times = [_duration_ms(step, last) for step in steps]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=times if rest else _PAUSE_MS, loop=0)


def _pixels(canvas: FigureCanvasAgg) -> Array:
    return np.asarray(canvas.buffer_rgba())[:, :, :3].copy()  # type: ignore[no-untyped-call]


def _duration_ms(step: int, last: int) -> int:
    if step == last:
        return _PAUSE_MS
    return _SLOW_MS if step < _FIRST_STEPS else _QUICK_MS


def _frame_steps(last: int) -> list[int]:
    """A descent slows as it goes, so later frames skip more steps."""
    if last < _MOST_FRAMES:
        return list(range(last + 1))
    later = np.geomspace(_FIRST_STEPS, last, _MOST_FRAMES - _FIRST_STEPS).round().astype(int)
    return sorted({*range(_FIRST_STEPS), *later.tolist()})
