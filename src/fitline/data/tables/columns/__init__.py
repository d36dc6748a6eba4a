"""Stage 3: which columns are meant, and what their cells say."""
