"""The verbs of the library, and the results that they return."""
