"""How a line is learned, in the order of the lecture:

hypothesis.py   h(x) = θ0 + θ1·x
cost.py         J(θ0, θ1) and its gradient, as sums over the examples
step.py         the update rule, and the loop
bowl.py         the same J and gradient from a few means, so that a step needs no pass over the examples
judge.py        whether a path has converged or diverged, and how far it has to go
stopping.py     when to stop the loop
descent.py      all of those together, for a line
search.py       the same loop, on any function

Then two questions that the lecture raises:

losses.py       why squared? The absolute cost, and Huber's
batches.py      why "batch"? Stochastic and mini-batch descent
examples.py     the examples in memory, which both need
by_examples.py  the same loop, on those

mistakes.py and slips.py have the usual ways to get it wrong, and replay.py runs them, for `diagnose`.
"""
