"""The least or greatest of each run of neighbours."""

import numpy as np

from edge_agent.types import Floats


def running(extreme: np.ufunc, values: Floats, width: int) -> Floats:
    """Along the last axis, which shrinks by `width` - 1. Runs double, so a wide one costs little more."""
    span = 1
    while span < width:
        shift = min(span, width - span)
        values = extreme(values[..., :-shift], values[..., shift:])
        span += shift
    return values
