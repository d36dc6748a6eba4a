"""The table of sums through which a line depends on its rows, and its solve."""
