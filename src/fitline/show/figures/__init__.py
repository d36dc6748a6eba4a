"""Figures of a fit, of the cost, and of descents. They need no display."""
