"""Files and frames, read as people really save them. docs/reading.md states the rules."""

from fitline.data.tables.columns.dates import parse_dates
from fitline.data.tables.rows import Rows, read_rows
from fitline.data.tables.source import TableSource, open_table

__all__ = ["Rows", "TableSource", "open_table", "parse_dates", "read_rows"]
