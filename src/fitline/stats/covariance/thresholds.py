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

MOST_TIES = 1 / 3  # the share of rows that may repeat an x, in a table sorted by x that is still a series
CALENDAR_YEARS = (1600, 2200)  # numbers in this range are time
FEWEST_IN_ORDER = 12  # rows, for their order to be tested
FEWEST_IN_A_STRATUM = 9  # likewise, for one label of `within` to count in the test of all

# As ρ nears 1, `ar1` grows without bound, though even a random walk does limited harm.
FEWEST_EFFECTIVE_ROWS, MOST_TIMES_BLOCKS = 4, 3

# Ranks take a curve for errors that follow one another, yet even a random walk seldom rises at every step.
# In so many steps or more, its |τ| passes t with p < (WALK_TAIL·(1 − t))³, by simulation.
FEWEST_IN_A_WALK, WALK_TAIL = 20, 2.4

FEWEST_CLUSTERS = 8  # labels of `within`, for them to count as clusters unasked

# Between groups, the F test stands if Bartlett's p is above this, and at most this share needed other errors.
P_SCATTER, MOST_WIDENED = 0.05, 0.2
# Where its p is below a usual level, Welch's must be below so many times that, unless it is beyond doubt.
USUAL_LEVELS, WELCH_SLACK, P_BEYOND_DOUBT = (0.05, 0.01), 1.5, 1e-6
# Rows of a group, to count in the test of all the groups' order; and to be judged there about a parabola.
FEWEST_IN_A_GROUP, FEWEST_TO_BEND = 5, 20
WELCH_DF_FOR_EACH_GROUP = 2  # of k groups, every one needs 2k degrees of freedom for Welch's test to hold
HUBER_DF_SHARE = 0.5  # a robust scale is about as sure as an SD from this share of the rows
STEP_ACROSS = 0.5  # strata share a drift if squared steps across them are below this share of those inside
