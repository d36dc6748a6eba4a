"""How far a line can be trusted: intervals, standard errors and checks; and the axes' transforms."""
