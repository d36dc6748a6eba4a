"""A continuous line that bends. `fitting.py` takes the steps in turn; docs/methods.md explains them."""
