"""Arrays, frames, files and clusters, each turned into a Source of rows."""
