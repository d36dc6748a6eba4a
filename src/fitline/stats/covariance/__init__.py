"""The estimators of a line's standard errors, a file for each, and the rule that selects among them.

Start with selector.py. docs/methods.md explains the rule, and how often its intervals hold.
"""
