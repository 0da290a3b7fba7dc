"""The wear index that needs no training: by how many per cent the cut has lengthened.

A rounded edge builds up its force more slowly and parts the sheet later. A thicker or softer coil does the
same, but all at once, so sudden steps are measured and taken out.
"""

import math
from dataclasses import dataclass, field

from edge_agent.force import landmarks
from edge_agent.types import Floats

_SIDE = 12  # strokes on each side of a step
# The smallest step, in mean changes from stroke to stroke. The peak wanders more, so it needs a larger one.
_LENGTH_STEP = 2.0
_PEAK_STEP = 8.0
_DECIMALS = 5  # of the logarithms, which are stored with each stroke
_SMOOTHING = 1 / 25
_NOISE_MEMORY = 200
# Coils scatter about a mean, so the sum of their steps is drawn back to it and its errors cannot pile up.
_STEP_MEMORY = 0.93


@dataclass
class IndexState:
    lengths: list[float] = field(default_factory=list)  # log; the latest strokes, not yet in `level`
    peaks: list[float] = field(default_factory=list)  # log
    jitter: tuple[float, float] = (0.0, 0.0)  # of both: the mean change from stroke to stroke
    count: int = 0
    step_score: float = 0.0
    steps: float = 0.0  # their sum
    zero: float | None = None
    level: float = 0.0


def cut_length(shape: Floats) -> float:
    """The log of the geometric mean of an aligned curve's rise time and load time."""
    peak = landmarks.top_force(shape)
    begun, built_up = landmarks.rise(shape, peak, (0.3, 0.5)), landmarks.rise(shape, peak, (0.7, 0.9))
    parted = landmarks.fall(shape, peak, (0.5, 0.8))
    return 0.5 * math.log(max(built_up - begun, 0.1) * max(parted - begun, 0.1))


def update(state: IndexState, length: float, peak: float, *, speed_free: bool) -> None:
    """Takes one good stroke's log cut length and log peak.

    Unless the length is `speed_free`, a step may be a new press speed, which need never come back.
    """
    if state.lengths:
        state.count += 1
        weight = 1 / min(state.count, _NOISE_MEMORY)
        a, b = (
            usual + weight * (min(abs(change), 4 * usual if state.count > _SIDE else math.inf) - usual) + 1e-9
            for usual, change in zip(
                state.jitter, (length - state.lengths[-1], peak - state.peaks[-1]), strict=True
            )
        )
        state.jitter = a, b
    state.lengths.append(round(length, _DECIMALS))
    state.peaks.append(round(peak, _DECIMALS))
    if len(state.lengths) <= 2 * _SIDE:
        return
    if state.zero is None:
        state.zero = sum(state.lengths[:_SIDE]) / _SIDE - state.steps - state.level
    length_step, peak_step = _step(state.lengths[1:]), _step(state.peaks[1:])
    score = math.hypot(length_step / state.jitter[0] / _LENGTH_STEP, peak_step / state.jitter[1] / _PEAK_STEP)
    if state.step_score > 1 and score < state.step_score:  # it lay in the middle a stroke ago
        state.steps = (_STEP_MEMORY if speed_free else 1) * (state.steps + _step(state.lengths))
        del state.lengths[:_SIDE], state.peaks[:_SIDE]
        state.step_score = 0.0
        return
    state.step_score = score
    del state.peaks[0]
    state.level += _SMOOTHING * (state.lengths.pop(0) - state.steps - state.zero - state.level)


def rebase(state: IndexState) -> IndexState:
    """Carries the index on across a change of reference."""
    return IndexState(level=state.level)


def percent(state: IndexState) -> float:
    return max(0.0, 100 * math.expm1(state.level))


def _step(values: list[float]) -> float:
    return (sum(values[_SIDE : 2 * _SIDE]) - sum(values[:_SIDE])) / _SIDE
