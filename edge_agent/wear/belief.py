"""A probability distribution over a tool's wear: a weighted bank of extended Kalman filters.

    wear   = curve(age) + path              age grows by `rate` per typical life
    signal = wear + drift + offset + noise

The bank has a row for each guess at the starting age and a column for each wear rate, from none at all to six
times the usual. Evidence moves weight to the filters that foresaw it. A little weight keeps flowing between
the columns, so that a tool whose rate changes in mid-life is followed.
"""

from dataclasses import dataclass

import numpy as np

from edge_agent.plain import Array
from edge_agent.types import Floats
from edge_agent.wear.growth import Evidence, Growth, SignalError

AGE, RATE, PATH, DRIFT, OFFSET = range(5)
RATE_WANDER = 0.08  # of the rate, over one life

_RATES = np.concatenate(([0.0], 1.3 ** np.arange(-8, 8)))
_RATE_WIDTH = 0.13  # of each column: half the step to the next
_NO_WEAR_CHANCE = 0.02
_ODD_RATE_CHANCE = 0.3  # another strip, oil or coating can halve or double the rate
_ODD_RATE_SPREAD = 0.7
_RATE_CHANGES_PER_LIFE = 0.05
_START_AGES = np.concatenate(([0, 0.006, 0.015, 0.03, 0.06], np.arange(0.1, 1.12, 0.06)))
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Belief:
    weight: Array  # (rows, rates), summing to 1
    mean: Array  # (rows, rates, 5)
    covariance: Array  # (rows, rates, 5, 5)


def new_tool(growth: Growth, error: SignalError) -> Belief:
    return _spread_over(np.zeros(1), np.zeros(1), np.ones(1), growth, error)


def unknown_tool(growth: Growth, error: SignalError) -> Belief:
    """Any age is as likely as another, since a die spends equal time at each."""
    widths = np.gradient(_START_AGES)
    return _spread_over(_START_AGES, widths / 2, widths, growth, error)


def with_unknown_offset(belief: Belief, growth: Growth) -> Belief:
    """For a signal of which only the changes can be trusted."""
    covariance = belief.covariance.copy()
    covariance[..., OFFSET, OFFSET] += growth.wear_range**2
    return Belief(belief.weight, belief.mean, covariance)


def advance(belief: Belief, lives: float, growth: Growth, error: SignalError) -> Belief:
    """After more strokes, counted in typical lives."""
    belief = _mix_rates(belief, -np.expm1(-_RATE_CHANGES_PER_LIFE * lives), growth)
    motion = np.eye(5)
    motion[AGE, RATE] = lives
    motion[DRIFT, DRIFT] = kept = np.exp(-lives / error.drift_lives)
    covariance = motion @ belief.covariance @ motion.T
    rate = np.maximum(belief.mean[..., RATE], 0)
    covariance[..., RATE, RATE] += (RATE_WANDER * rate) ** 2 * lives
    age = belief.mean[..., AGE]
    worn = growth.wear_at(age + rate * lives) - growth.wear_at(age)
    covariance[..., PATH, PATH] += growth.path_spread**2 * worn / growth.wear_range
    covariance[..., DRIFT, DRIFT] += error.drift_spread**2 * (1 - kept**2)
    return Belief(belief.weight, belief.mean @ motion.T, covariance)


def unwatched(belief: Belief, most_lives: float, growth: Growth, error: SignalError) -> Belief:
    """After a time in which the press may have stood still, or made up to `most_lives` of strokes."""
    weight, mean, covariance = (
        each[None] for each in _merge(belief.weight, belief.mean, belief.covariance, 0)
    )
    rate = np.maximum(mean[..., RATE], 0)
    most_lives = min(most_lives, 1.2)
    if most_lives < 0.02:  # too little for rows of its own
        covariance = belief.covariance.copy()
        covariance[..., AGE, AGE] += (rate * most_lives) ** 2 / 3
        return Belief(belief.weight, belief.mean, covariance)
    count = int(np.ceil(most_lives / 0.06))
    step = most_lives / count
    rows = [Belief(belief.weight * 0.7, belief.mean, belief.covariance)]
    for middle in (np.arange(count) + 0.5) * step:
        row = advance(Belief(weight, mean, covariance), middle, growth, error)
        row.covariance[..., AGE, AGE] += (rate * step / 2) ** 2
        rows.append(Belief(row.weight * 0.3 / count, row.mean, row.covariance))
    parts = zip(*((row.weight, row.mean, row.covariance) for row in rows), strict=True)
    return _likeliest(Belief(*map(np.concatenate, parts)))


def expect(belief: Belief, growth: Growth, *, of_signal: bool) -> tuple[Floats, Floats, Floats]:
    """Each filter's mean and variance for the wear or the signal, and its covariance with the state."""
    age = belief.mean[..., AGE]
    reach = np.sqrt(belief.covariance[..., AGE, AGE]) + 1e-6
    younger, older = np.maximum(age - reach, 0), age + reach
    gradient = np.zeros_like(belief.mean)
    gradient[..., AGE] = (growth.wear_at(older) - growth.wear_at(younger)) / (older - younger)
    gradient[..., PATH : None if of_signal else DRIFT] = 1
    mean = growth.wear_at(age) + (gradient[..., PATH:] * belief.mean[..., PATH:]).sum(axis=-1)
    cross = (belief.covariance @ gradient[..., None])[..., 0]
    variance: Floats = (cross * gradient).sum(axis=-1)
    return mean, variance, cross


def observe(belief: Belief, evidence: Evidence, growth: Growth) -> Belief:
    """Evidence whose error is its own, such as an inspection."""
    return _likeliest(_corrected(belief, evidence, growth, of_signal=False))


def observe_signal(
    belief: Belief, evidence: Evidence, lives: float, growth: Growth, error: SignalError
) -> Belief:
    """The signal's mean over the last `lives`, in which a new coil may have drawn its drift afresh.

    Both cases are weighed. So a sudden step is put down to the coil, and a steady climb to wear.
    """
    chance = -np.expm1(-error.steps_per_life * lives)
    mean, covariance = np.stack([belief.mean] * 2), np.stack([belief.covariance] * 2)
    mean[1, ..., DRIFT] = covariance[1, ..., DRIFT, :] = covariance[1, ..., DRIFT] = 0
    covariance[1, ..., DRIFT, DRIFT] = error.drift_spread**2
    either = Belief(np.stack([belief.weight * (1 - chance), belief.weight * chance]), mean, covariance)
    either = _corrected(either, evidence, growth, of_signal=True)
    return _likeliest(Belief(*_merge(either.weight, either.mean, either.covariance, 0)))


def _corrected(belief: Belief, evidence: Evidence, growth: Growth, *, of_signal: bool) -> Belief:
    expected, variance, cross = expect(belief, growth, of_signal=of_signal)
    variance = variance + evidence.variance
    surprise = evidence.value - expected
    gain = cross / variance[..., None]
    mean = belief.mean + gain * surprise[..., None]
    mean[..., :PATH] = np.maximum(mean[..., :PATH], 0)
    covariance = belief.covariance - gain[..., :, None] * cross[..., None, :]
    score = np.log(belief.weight + 1e-300) - 0.5 * (surprise**2 / variance + np.log(variance))
    return Belief(np.exp(score - score.max()), mean, covariance)


def _likeliest(belief: Belief) -> Belief:
    """Drops the rows that the evidence has ruled out, and any beyond a fixed number."""
    rows = belief.weight.sum(axis=1)
    kept = np.sort(np.argsort(-rows, kind="stable")[: 2 * len(_START_AGES)])
    kept = kept[rows[kept] > _NEGLIGIBLE * rows.sum()]
    return Belief(belief.weight[kept] / rows[kept].sum(), belief.mean[kept], belief.covariance[kept])


def _rate_chances(growth: Growth) -> Floats:
    def bell(spread: float) -> Floats:
        density: Floats = np.exp(-0.5 * (np.log(_RATES[1:]) / spread) ** 2)
        return density / float(density.sum())

    usual = bell(np.sqrt(max(growth.rate_spread**2 - _RATE_WIDTH**2, 0.01)))
    odd = _ODD_RATE_CHANCE * bell(_ODD_RATE_SPREAD)
    chances: Floats = np.append(_NO_WEAR_CHANCE, (1 - _NO_WEAR_CHANCE - _ODD_RATE_CHANCE) * usual + odd)
    return chances


def _spread_over(ages: Floats, widths: Floats, chances: Floats, growth: Growth, error: SignalError) -> Belief:
    mean = np.zeros((len(ages), len(_RATES), 5))
    mean[..., AGE], mean[..., RATE] = ages[:, None], _RATES
    spread = np.zeros_like(mean)
    spread[..., AGE], spread[..., RATE] = widths[:, None], _RATE_WIDTH * _RATES
    worn = (growth.wear_at(ages) - growth.wear[0]) / growth.wear_range
    spread[..., PATH] = np.sqrt(growth.new_spread**2 + growth.path_spread**2 * worn)[:, None]
    spread[..., DRIFT], spread[..., OFFSET] = error.drift_spread, error.life_spread
    weight = np.outer(chances / chances.sum(), _rate_chances(growth))
    return Belief(weight, mean, spread[..., None] ** 2 * np.eye(5))


def _merge(weight: Floats, mean: Floats, covariance: Floats, axis: int) -> tuple[Floats, Floats, Floats]:
    """One filter with the same mean and covariance as those along `axis`."""
    weight = weight + 1e-300
    total = weight.sum(axis=axis, keepdims=True)
    share = (weight / total)[..., None]
    centre = (share * mean).sum(axis=axis, keepdims=True)
    offset = mean - centre
    spread = (share[..., None] * (covariance + offset[..., :, None] * offset[..., None, :])).sum(axis=axis)
    return total.squeeze(axis), centre.squeeze(axis), spread


def _mix_rates(belief: Belief, chance: float, growth: Growth) -> Belief:
    """With `chance`, the tool keeps its wear but draws a new rate."""
    total, centre, spread = _merge(belief.weight, belief.mean, belief.covariance, 1)
    weight = np.stack([belief.weight * (1 - chance), np.outer(total * chance, _rate_chances(growth))])
    mean, covariance = np.stack([belief.mean] * 2), np.stack([belief.covariance] * 2)
    spread[:, RATE, :] = spread[:, :, RATE] = 0
    mean[1], covariance[1] = centre[:, None], spread[:, None]
    mean[1, ..., RATE], covariance[1, ..., RATE, RATE] = _RATES, (_RATE_WIDTH * _RATES) ** 2
    return Belief(*_merge(weight, mean, covariance, 0))
