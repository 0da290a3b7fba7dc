"""The three-stage wear curve, with wear in shares of the largest inspection and age in typical lives.

wear(age) = new + run_in (1 - exp(-age / tau)) + steady age + late age^power
"""

import numpy as np

from edge_agent.types import Floats

# A shape is these seven numbers. Weak priors keep it sensible with as little as one life.
USUAL_SHAPE, SHAPE_DOUBT, LOWEST_SHAPE, HIGHEST_SHAPE = np.array(
    [
        (0.1, 0.1, 0, 2),  # new
        (0.2, 0.25, 0, 2),  # run_in
        (np.log(0.05), 1, np.log(0.01), np.log(0.5)),  # log tau
        (0.4, 0.4, 0.02, 4),  # steady
        (0.3, 0.3, 0, 4),  # late
        (5, 2, 2, 10),  # power
        (0, 0.15, -0.6, 0.6),  # how the signal's answer to wear bends
    ]
).T
NEW, BEND = 0, 6
AGES = np.concatenate((1.5 * np.linspace(0, 1, 300) ** 2, [3.0, 30.0]))

_STAGE_SLOPE = 2.0  # times the lowest: steeper wear is run-in or accelerated


def wear_at(age: Floats, shape: Floats, straight_from: float = np.inf) -> Floats:
    """Past the oldest life that was seen it runs straight on, since a power would soon be absurd."""
    new, run_in, log_tau, steady, late, power = shape[:BEND].tolist()
    seen = np.minimum(age, straight_from)
    late_part = seen ** (power - 1) * (seen + power * (age - seen))
    wear: Floats = new - run_in * np.expm1(-age / np.exp(log_tau)) + steady * age + late * late_part
    return wear


def usual_age(wear: Floats) -> Floats:
    """A first guess, for before anything is fitted."""
    age: Floats = np.interp(wear, wear_at(AGES, USUAL_SHAPE), AGES)
    return age


def worn(wear: Floats, shape: Floats) -> Floats:
    """As a share of what a life adds. A tool strays from the curve as it wears, not as time passes."""
    share: Floats = (wear - shape[NEW]) / (wear_at(np.ones(1), shape) - shape[NEW])
    return share


def bent(wear: Floats, shape: Floats) -> Floats:
    """Wear on the scale to which the signal answers linearly: a parabola, and straight beyond 0 and 1."""
    inside = np.clip(wear - 0.5, -0.5, 0.5)
    answer: Floats = wear + shape[BEND] * inside * (2 * wear - 1 - inside)
    return answer


def stages(wear: Floats) -> tuple[float, float | None]:
    """Where steady and accelerated wear begin, on a curve over `AGES`."""
    slope = (np.diff(wear) / np.diff(AGES))[AGES[1:] <= 1.2]
    steady = np.flatnonzero(slope <= _STAGE_SLOPE * slope.min())
    accelerates = steady[-1] < len(slope) - 1
    return float(wear[steady[0]]), float(wear[steady[-1] + 1]) if accelerates else None
