"""The explorer: one offline page on which to watch gradient descent work, and fail, on one's own data."""

from fitline.show.explorer.assembly import page

__all__ = ["page"]
