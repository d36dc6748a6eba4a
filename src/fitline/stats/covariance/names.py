"""The estimators' names. A line may combine several, so each is also a flag, and the flags add."""

from typing import Any

import numpy as np

HC3, REPLICATES, AR1, LOCAL, BLOCKS, CLUSTER = 1, 2, 4, 8, 16, 32
NAMES = {
    LOCAL: "local",
    HC3: "hc3",
    REPLICATES: "replicates",
    AR1: "ar1",
    BLOCKS: "blocks",
    CLUSTER: "cluster",
}
_JOINED = np.array(
    [
        "+".join(name for flag, name in NAMES.items() if flags & flag) or "classical"
        for flags in range(2 ** len(NAMES))
    ],
    object,
)


def errors_named(flags: Any) -> Any:
    """What the errors of one line, or of each, are called: "classical", or names joined by a plus."""
    return _JOINED[np.asarray(flags).astype(int)]


def flags_of(errors: str) -> int:
    return sum(flag for flag, name in NAMES.items() if name in errors.split("+"))
