"""Splits a model's misses into noise, a drift that steps from coil to coil, and an offset for each life."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize

from edge_agent.types import Floats, Ints

_STEP_SPREADS = 3.5
# noise variance of a block, drift spread, its correlation time in lives, life spread; for misses of RMS 1
_USUAL = np.log([0.1, 0.8, 1.0, 0.4])
_DOUBT = np.array([3.0, 0.3, 1.5, 0.4])
_LONGEST_DRIFT_LIVES = 3.0  # a model is never quite linear in wear, which training lives cannot show
_USUAL_STEPS_PER_LIFE = 4.0


@dataclass(frozen=True)
class MissModel:
    """In the misses' own unit."""

    block_variance: float
    drift_spread: float
    drift_lives: float
    life_spread: float
    steps_per_life: float
    whiteners: list[Floats]  # for each life: turns its misses into independent ones of spread 1


class CoilAwareLine:
    """The straight line from wear to a model's readings, by generalised least squares.

    It takes its slope mostly from within the coils, where chance differences between coils cannot tilt it.
    """

    def __init__(self, times: Sequence[Floats], readings: Sequence[Floats], wear: Sequence[Floats]) -> None:
        slope, intercept = np.polyfit(np.concatenate(wear), np.concatenate(readings), 1)
        misses = [reading - intercept - slope * each for reading, each in zip(readings, wear, strict=True)]
        self._whiteners = fit_misses(times, misses).whiteners
        self._readings = self._whitened(readings)
        self._ones = self._whitened([np.ones(len(each)) for each in readings])

    def fit(self, wear: Sequence[Floats]) -> tuple[float, float, Floats]:
        """Intercept, slope, and the misses as independent standard deviations."""
        design = np.column_stack([self._ones, self._whitened(wear)])
        line = np.linalg.lstsq(design, self._readings)[0]
        return float(line[0]), float(line[1]), self._readings - design @ line

    def _whitened(self, lives: Sequence[Floats]) -> Floats:
        return np.concatenate(
            [whitener @ each for whitener, each in zip(self._whiteners, lives, strict=True)]
        )


def fit_misses(times: Sequence[Floats], misses: Sequence[Floats]) -> MissModel:
    """By maximum likelihood. `times` are the blocks' in typical lives."""
    size = max(float(np.sqrt(np.mean(np.concatenate(misses) ** 2))), 1e-9)
    coils = [_coils(miss) for miss in misses]
    lives = [(np.abs(t[:, None] - t), coil[:, None] == coil) for t, coil in zip(times, coils, strict=True)]

    def roots(logs: Floats) -> list[Floats]:
        noise, drift, drift_lives, fixed = np.exp(logs)
        return [
            np.linalg.cholesky(
                noise * np.eye(len(same)) + drift**2 * np.exp(-apart / drift_lives) * same + fixed**2
            )
            for apart, same in lives
        ]

    def cost(logs: Floats) -> float:
        total = np.square((logs - _USUAL) / _DOUBT).sum()
        for root, miss in zip(roots(logs), misses, strict=True):
            total += np.square(solve_triangular(root, miss / size, lower=True)).sum()
            total += 2 * np.log(root.diagonal()).sum()
        return float(total)

    limits = [(-9, 1), (-3, 1), (-4, np.log(_LONGEST_DRIFT_LIVES)), (-3, 1)]
    found = minimize(cost, _USUAL, bounds=limits, options={"ftol": 1e-5}).x
    noise, drift, drift_lives, fixed = np.exp(found).tolist()
    steps = (sum(int(coil[-1]) for coil in coils) + _USUAL_STEPS_PER_LIFE) / (sum(t[-1] for t in times) + 1)
    whiteners = [np.linalg.inv(root) / size for root in roots(found)]
    return MissModel(noise * size**2, drift * size, drift_lives, fixed * size, float(steps), whiteners)


def _coils(miss: Floats) -> Ints:
    """Numbers the runs of blocks between sudden steps. A block that holds a step gets its own number."""
    if len(miss) < 8:
        return np.zeros(len(miss), dtype=int)
    change = np.abs(np.diff(miss))
    stepped = change > _STEP_SPREADS * 1.4826 * np.median(change)
    # A step within a block shows as two half steps.
    across = np.abs(miss[2:] - miss[:-2])
    split = (across > _STEP_SPREADS * 1.4826 * np.median(across)) & ~stepped[1:] & ~stepped[:-1]
    stepped[1:] |= split
    stepped[:-1] |= split
    return np.append(0, np.cumsum(stepped))
