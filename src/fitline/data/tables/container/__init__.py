"""Stage 1: what kind of file or frame this is, and its content."""
