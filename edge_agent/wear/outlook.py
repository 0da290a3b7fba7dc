"""A belief as the figures that a plant reads: wear, its interval and the strokes that remain."""

from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

import numpy as np

from edge_agent.types import Floats
from edge_agent.wear.belief import AGE, DRIFT, PATH, RATE, RATE_WANDER, Belief, expect
from edge_agent.wear.growth import Growth

_LEVELS = np.array([0.05, 0.5, 0.95])
_DRAWS = 127
_FARTHEST_LIVES = 20.0  # beyond this the tool is not seen to wear, and no count is given


@dataclass(frozen=True)
class Outlook:
    value: float
    low: float
    high: float
    spread: float
    wear_per_stroke: float
    limit: float | None
    remaining: tuple[float | None, ...]  # strokes: low, median and high
    signal: float  # what the model's evidence should read
    signal_variance: float


def outlook(belief: Belief, growth: Growth, limit: float | None) -> Outlook:
    likely = belief.weight > 1e-3 * belief.weight.max()
    weight = belief.weight[likely] / belief.weight[likely].sum()
    mean = belief.mean[likely][:, :DRIFT]
    root = np.linalg.cholesky(belief.covariance[likely][:, :DRIFT, :DRIFT] + 1e-12 * np.eye(DRIFT))
    draws = _normal_draws()
    states = mean[..., None] + root @ draws[:DRIFT]
    age, rate, path = np.maximum(states[:, AGE], 0), states[:, RATE], states[:, PATH]
    sharpest = max(0.0, growth.wear[0] - 2.5 * growth.new_spread)  # use does not sharpen a tool
    wear = np.maximum(growth.wear_at(age) + path, sharpest)
    value = float(weight @ wear.mean(axis=1))
    low, _, high = _quantiles(wear, weight)

    remaining: tuple[float | None, ...] = (None, None, None)
    if limit is not None:
        straying = growth.path_spread * np.sqrt(np.maximum(limit - wear, 0) / growth.wear_range) * draws[3]
        ahead = np.maximum(growth.age_at(limit - path - straying) - age, 0)
        later_rate = np.maximum(rate, 1e-5) * np.exp(RATE_WANDER * np.sqrt(ahead / 3) * draws[4])
        remaining = tuple(
            lives * growth.life_strokes if lives < _FARTHEST_LIVES else None
            for lives in _quantiles(ahead / later_rate, weight)
        )

    soon = mean[:, AGE] + np.maximum(mean[:, RATE], 0) * 1e-3
    slope = weight @ (growth.wear_at(soon) - growth.wear_at(mean[:, AGE])) / (1e-3 * growth.life_strokes)
    signals, variances, _ = expect(belief, growth, of_signal=True)
    signal = float((belief.weight * signals).sum())
    return Outlook(
        value=value,
        low=min(low, value),
        high=max(high, value),
        spread=float(np.sqrt(weight @ np.square(wear - value).mean(axis=1))),
        wear_per_stroke=float(slope),
        limit=limit,
        remaining=remaining,
        signal=signal,
        signal_variance=float((belief.weight * (variances + (signals - signal) ** 2)).sum()),
    )


def _quantiles(values: Floats, weight: Floats) -> list[float]:
    """Of (filters, draws), with a weight for each filter."""
    order = values.ravel().argsort()
    share = weight[order // _DRAWS] / _DRAWS
    found: list[float] = np.interp(_LEVELS, share.cumsum() - share / 2, values.ravel()[order]).tolist()
    return found


@cache
def _normal_draws() -> Floats:
    """Five uncorrelated standard normal variables on a lattice, so that no random state has to be kept."""
    quantiles = np.array([NormalDist().inv_cdf((i + 0.5) / _DRAWS) for i in range(_DRAWS)])
    draws = quantiles[(np.outer([1, 29, 79, 5, 18], np.arange(_DRAWS) - _DRAWS // 2) + _DRAWS // 2) % _DRAWS]
    whitened: Floats = np.linalg.solve(np.linalg.cholesky(draws @ draws.T / _DRAWS), draws)
    return whitened
