"""Results as people see them: reports, figures and the explorer page."""
