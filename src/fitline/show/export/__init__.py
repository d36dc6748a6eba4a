"""Reports to hand in: what they say (contents.py), and a writer for each format."""
