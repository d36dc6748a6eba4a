"""The rows that the page opens with when it is given none."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars


def sample() -> "polars.DataFrame":
    """Made-up rows, on which the descent converges without feature scaling."""
    import polars

    hours = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 5.5, 6.0]
    scores = [31, 42, 37, 51, 48, 62, 57, 73, 68, 77, 90, 84]
    return polars.DataFrame({"hours of study": hours, "score": scores})
