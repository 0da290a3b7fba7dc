"""Splits a model's misses into noise, a drift that steps from coil to coil, and an offset for each life."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.optimize import minimize

from edge_agent.spreads import MAD_TO_SPREAD
from edge_agent.types import Floats, Ints
from trainer.force.side_by_side import padded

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


class CoilAwareLine:
    """The intercept and slope from wear to a model's readings, by generalised least squares.

    It takes its slope mostly from within the coils, where chance differences between coils cannot tilt it.
    """

    def __init__(self, times: Sequence[Floats], readings: Sequence[Floats], wear: Sequence[Floats]) -> None:
        slope, intercept = np.polyfit(np.concatenate(wear), np.concatenate(readings), 1)
        misses = [reading - intercept - slope * each for reading, each in zip(readings, wear, strict=True)]
        missed = fit_misses(times, misses)
        (at, filled), coils = padded(times), padded([_coils(miss) * 1.0 for miss in misses])[0]
        both, alone = filled[:, None] & filled[..., None], np.eye(at.shape[1])
        drift = np.exp(-np.abs(at[:, None] - at[..., None]) / missed.drift_lives)
        drift *= missed.drift_spread**2 * (coils[:, None] == coils[..., None])
        covariance = missed.block_variance * alone + (drift + missed.life_spread**2) * both
        self._whiteners = np.linalg.inv(np.linalg.cholesky(covariance)) * both
        self._readings = padded(readings)[0]
        design = np.column_stack([self._whitened(each).ravel() for each in (filled * 1.0, padded(wear)[0])])
        self.line: Floats = np.linalg.lstsq(design, self._whitened(self._readings).ravel())[0]

    def misses(self, wear: Floats, intercept: float, slope: float) -> Floats:
        """Of another line or other wear (lives, blocks), as independent standard deviations."""
        return self._whitened(self._readings - intercept - slope * wear)

    def _whitened(self, lives: Floats) -> Floats:
        whitened: Floats = (self._whiteners @ lives[..., None])[..., 0]
        return whitened


def fit_misses(times: Sequence[Floats], misses: Sequence[Floats]) -> MissModel:
    """By maximum likelihood. `times` are the blocks' in typical lives."""
    missed, coils = np.concatenate(misses), [_coils(miss) for miss in misses]
    size = max(float(np.sqrt(np.mean(missed**2))), 1e-9)
    # The time since the block before, which is endless where a life or a coil begins.
    apart = [
        np.where(np.diff(c, prepend=-1), np.inf, np.diff(t, prepend=0))
        for t, c in zip(times, coils, strict=True)
    ]
    firsts = np.cumsum([0, *map(len, misses)])[:-1]
    limits = [(-9, 1), (-3, 1), (-4, np.log(_LONGEST_DRIFT_LIVES)), (-3, 1)]
    given = missed / size, np.concatenate(apart), firsts
    found = minimize(_cost, _USUAL, given, bounds=limits, options={"ftol": 1e-5}).x
    noise, drift, drift_lives, fixed = np.exp(found).tolist()
    steps = (sum(int(coil[-1]) for coil in coils) + _USUAL_STEPS_PER_LIFE) / (sum(t[-1] for t in times) + 1)
    return MissModel(noise * size**2, drift * size, drift_lives, fixed * size, float(steps))


def _cost(logs: Floats, misses: Floats, apart: Floats, firsts: Ints) -> float:
    """Twice the negative log posterior, in time linear in the blocks.

    Taking from each miss the drift that is kept of the one before leaves a tridiagonal covariance. Each
    life's offset then adds one rank to it.
    """
    noise, drift, drift_lives, fixed = np.exp(logs)
    kept = np.exp(-apart / drift_lives)
    fresh = np.array([misses - kept * np.roll(misses, 1), 1 - kept]).T
    bands = np.array([-noise * kept, drift**2 * (1 - kept**2) + noise * (1 + kept**2)])
    root = cholesky_banded(bands, check_finite=False)
    solved = cho_solve_banded((root, False), fresh, check_finite=False)
    shared, weight = np.add.reduceat(solved * fresh[:, 1:], firsts).T
    widened = 1 + fixed**2 * weight
    squares = fresh[:, 0] @ solved[:, 0] - fixed**2 * (shared**2 / widened).sum()
    volume = 2 * np.log(root[1]).sum() + np.log(widened).sum()
    return float(squares + volume + np.square((logs - _USUAL) / _DOUBT).sum())


def _coils(miss: Floats) -> Ints:
    """Numbers the runs of blocks between sudden steps. A block that holds a step gets its own number."""
    if len(miss) < 8:
        return np.zeros(len(miss), dtype=int)
    change = np.abs(np.diff(miss))
    stepped = change > _STEP_SPREADS * MAD_TO_SPREAD * np.median(change)
    # A step within a block shows as two half steps.
    across = np.abs(miss[2:] - miss[:-2])
    split = (across > _STEP_SPREADS * MAD_TO_SPREAD * np.median(across)) & ~stepped[1:] & ~stepped[:-1]
    stepped[1:] |= split
    stepped[:-1] |= split
    return np.append(0, np.cumsum(stepped))
