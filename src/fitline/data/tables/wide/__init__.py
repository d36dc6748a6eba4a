"""Wide tables, whose headers are x and whose cells are y."""
