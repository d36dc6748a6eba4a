"""Learn a straight line from data."""

__version__ = "0.1.0"
