"""Whether two arrays that interleave have an element in common."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# The question is NP-complete. Slices of one array take a few steps.
_MOST_STEPS: Any = 1_000_000


def share_memory(a: NDArray[Any], b: NDArray[Any]) -> bool:
    """True also where the budget does not suffice to rule it out."""
    return np.may_share_memory(np.asarray(a), np.asarray(b), max_work=_MOST_STEPS)
