import numpy as np
import pytest

from fitline.data.sample import DRAWN_ROWS, Sample
from fitline.moments.source import Block


def sampled(rows, blocks):
    parts = np.array_split(np.arange(rows), blocks)
    return sum((Sample.of(Block(part, 2 * part, part + 1)) for part in parts), Sample()).points(None)


def test_few_rows_are_all_kept_in_order():
    assert sampled(2000, 7).x.tolist() == list(range(2000))


@pytest.mark.parametrize("blocks", [1, 9, 400])
def test_many_rows_give_an_even_repeatable_sample(blocks):
    points = sampled(600_000, blocks)
    assert 0.95 * DRAWN_ROWS < len(set(points.x)) == len(points.x) <= DRAWN_ROWS
    assert (points.y == 2 * points.x).all()
    assert points.x.tolist() == sampled(600_000, blocks).x.tolist()
    for share in (points.x // 60_000, points.x % 10):  # of the whole, and of a cycle
        assert np.bincount(share.astype(int)) == pytest.approx([300] * 10, rel=0.25)
