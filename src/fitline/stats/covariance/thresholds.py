"""Every number in the rule that selects the default errors."""

# Each test is clear below this p.
P_SPREAD = 0.015
P_REPLICATES = 0.015
P_SERIES = 0.015
P_OTHER_ORDER = 0.0025  # most such orders mean nothing, so they need more evidence
P_SLOPES_DIFFER = 0.015

# Heavy tails hide unequal spread from its tests. So from so many rows on, it is enough that the sandwich's
# variance is larger than the ordinary one by a ratio, and by a further share for each of so few rows.
SANDWICH_FROM_ROWS, SANDWICH_RATIO, SANDWICH_CHANCE = 50, 1.3, 10

# A designed experiment has so many values of x, a median number of rows at each within this range, and at no
# x more than so many times that median.
FEWEST_LEVELS, REPLICATES, MOST_UNEVEN = 10, (2, 12), 1.5

MOST_TIES = 0.05  # the share of rows that may repeat an x, in a table sorted by x that is still a series
CALENDAR_YEARS = (1600, 2200)  # numbers in this range are time
FEWEST_IN_ORDER = 12  # rows, for their order to be tested
FEWEST_IN_A_CELL = 9  # likewise, for one label of `within` to count in the test of all

# As ρ nears 1, `ar1` grows without bound, though even a random walk does limited harm.
FEWEST_EFFECTIVE_ROWS, MOST_TIMES_BLOCKS = 4, 3

# Ranks take a curve for errors that follow one another, yet even a random walk seldom rises at every step.
# In so many steps or more, its |τ| passes t with p < (WALK_TAIL·(1 − t))³, by simulation.
FEWEST_IN_A_WALK, WALK_TAIL = 20, 2.4

FEWEST_CLUSTERS = 8  # labels of `within`, for them to count as clusters unasked
