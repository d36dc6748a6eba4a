"""Stage 2: which lines are the table, and where their cells part."""
