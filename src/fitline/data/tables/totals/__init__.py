"""Rows that sum up others. `ledger.py` adds up the rows around them; the rules differ with a label."""
