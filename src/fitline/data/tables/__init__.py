"""Files and frames, read as people really save them. docs/reading.md states the rules."""

from fitline.data.tables.columns.settle import Settled, settle
from fitline.data.tables.columns.typed import parse_dates, parse_durations
from fitline.data.tables.rows import WholeTable, read_rows
from fitline.data.tables.source import TableSource, open_tables
from fitline.data.tables.wide.source import open_wide_tables

__all__ = [
    "Settled",
    "TableSource",
    "WholeTable",
    "open_tables",
    "open_wide_tables",
    "parse_dates",
    "parse_durations",
    "read_rows",
    "settle",
]
