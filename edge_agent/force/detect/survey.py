"""The first look at an unknown signal: on which channel, and at which time scale, does something happen?"""

from typing import NamedTuple

import numpy as np

from edge_agent.force.detect.traces import despiked
from edge_agent.types import Floats

STANDS_OUT = 8.0  # in standard deviations; steady noise, hum and wander stay below 6 at every scale
FEWEST_QUANTA = 3.5  # an idle converter flickers by a step or two
FEWEST_BINS = 40  # to tell the noise from


class Lead(NamedTuple):
    channel: int
    size: int  # of a bin, in samples; about half as wide as the pulses
    score: float


def survey(values: Floats, quanta: Floats, breadth: float) -> list[Lead]:
    """Channels and scales with pulses that stand out from the quiet times, most promising first.

    A pulse scores its height x width ** breadth. Channels may differ in unit, so they rank by clarity.
    """
    heights, clarities = [], []
    while values.shape[1] >= 5:
        heights.append(_tallest(values))
        clarities.append(_clarity(values, quanta))
        values = (values[:, :-1:2] + values[:, 1::2]) / 2
    if not heights:
        return []
    clarity = np.array(clarities)
    # Where strokes follow closely, only finer scales still see the quiet between them.
    clear = np.array([clarity[max(0, level - 3) : level + 1].max(axis=0) for level in range(len(clarity))])
    sizes = 2 ** np.arange(len(clarity))
    scores = np.where(clear > STANDS_OUT, np.array(heights) * sizes[:, None] ** breadth, 0.0)
    leads = []
    for channel in np.argsort(-clarity.max(axis=0), kind="stable").tolist():
        own = np.pad(scores[:, channel], 1)
        summits = np.flatnonzero((own[1:-1] > own[:-2]) & (own[1:-1] >= own[2:]))
        found = [Lead(channel, int(sizes[level]), float(own[level + 1])) for level in summits]
        leads += sorted(found, key=lambda lead: -lead.score)
    return leads


def quantum(samples: Floats) -> Floats:
    """Each channel's smallest step."""
    steps = np.abs(np.diff(samples, axis=1))
    smallest: Floats = np.where(steps > 0, steps, np.inf).min(axis=1, initial=np.inf)
    return smallest


def _tallest(values: Floats) -> Floats:
    """For each channel, the most that a bin lies above, or below, both bins two away."""
    left, right = values[:, 2:-2] - values[:, :-4], values[:, 2:-2] - values[:, 4:]
    up, down = np.minimum(left, right).max(axis=1), np.maximum(left, right).min(axis=1)
    tallest: Floats = np.maximum(np.maximum(up, -down), 0.0)
    return tallest


def _clarity(values: Floats, quanta: Floats) -> Floats:
    """The tallest pulse in units of the noise in the quietest times."""
    if values.shape[1] < FEWEST_BINS:
        return np.zeros(len(values))
    some = values[:, 2:-2][:, :: 1 + values.shape[1] // 2000]
    stride = 1 + values.shape[1] // 2000
    bends = np.abs(some - (values[:, :-4:stride] + values[:, 4::stride]) / 2)
    fifth = bends.shape[1] // 5
    noise = np.partition(bends, fifth, axis=1)[:, fifth] / 0.253  # the normal distribution's quantile
    tallest = _tallest(despiked(values))
    rounding = 1e-6 * np.abs(some).max(axis=1) + 1e-300
    clarity: Floats = tallest / np.maximum(np.maximum(noise, rounding), 1e-4 * tallest)
    return np.where(tallest > FEWEST_QUANTA * quanta, clarity, 0.0)
