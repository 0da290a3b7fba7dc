"""Many lives as the rows of one array, so that a fit's cost in Python does not grow with their number."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from edge_agent.types import Bools, Floats

_NUDGE = 1e-7


class Unknowns(NamedTuple):
    """Each field is alike in shape. One whose `doubt` is 0 keeps its value."""

    value: Floats
    usual: Floats
    doubt: Floats
    lowest: Floats
    highest: Floats


def padded(lives: Sequence[Floats]) -> tuple[Floats, Bools]:
    """(lives, longest) with zeros after each life's values, and where those values are."""
    lengths = np.array([len(each) for each in lives])
    filled = np.arange(lengths.max()) < lengths[:, None]
    rows = np.zeros(filled.shape)
    rows[filled] = np.concatenate(lives)
    return rows, filled


def fit_lives(
    misses: Callable[[Floats, Floats], Floats], shared: Unknowns, own: Unknowns
) -> tuple[Floats, Floats]:
    """Least squares over what all lives share (n,) and what each has of its own (lives, m).

    `misses(shared, own)` has a row for each life. The first of the own values is held at a mean of 0.
    """
    value, usual, doubt, lowest, highest = (np.append(a, b) for a, b in zip(shared, own, strict=True))
    count, (lives, each_has) = len(shared.value), own.value.shape
    free = doubt > 0
    centring = np.append(np.zeros(count), np.tile(np.eye(each_has)[0], lives)) * 100 / lives
    prior = np.vstack([np.diag(1 / doubt[free]), centring[free]])

    def parts(tried: Floats) -> tuple[Floats, Floats]:
        everything = value.copy()
        everything[free] = tried
        return everything[:count], everything[count:].reshape(lives, each_has)

    def residuals(tried: Floats) -> Floats:
        return np.append(misses(*parts(tried)), prior @ (tried - usual[free]))

    def jacobian(tried: Floats) -> Floats:
        """A life's own values move no other life, so one nudge serves them all."""
        common, single = parts(tried)
        here, life = misses(common, single), np.arange(lives)
        slopes = np.zeros((*here.shape, len(value)))
        for i in np.flatnonzero(free[:count]):
            slopes[..., i] = misses(common + _NUDGE * np.eye(count)[i], single) - here
        for i in np.flatnonzero(own.doubt.any(axis=0)):
            nudged = misses(common, single + _NUDGE * np.eye(each_has)[i])
            slopes[life, :, count + life * each_has + i] = nudged - here
        return np.vstack([slopes.reshape(here.size, -1)[:, free] / _NUDGE, prior])

    bounds = lowest[free], highest[free]
    return parts(least_squares(residuals, value[free], jacobian, bounds, ftol=1e-4, x_scale="jac").x)
