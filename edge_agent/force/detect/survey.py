"""The first look at an unknown signal: on which channel, and at which time scale, does something happen?"""

from typing import NamedTuple

import numpy as np

from edge_agent.force.detect.traces import despiked
from edge_agent.types import Floats

STANDS_OUT = 8.0  # in standard deviations; steady noise, hum and wander stay below 6 at every scale
FEWEST_QUANTA = 3.5  # an idle converter flickers by a step or two
LOUDER = 3.0  # the least that a burst of vibration adds, in units of the calm between bursts
FEWEST_BINS = 40  # to tell the noise from


class Lead(NamedTuple):
    channel: int
    size: int  # of a bin, in samples; about half as wide as the pulses
    score: float


def survey(values: Floats, quanta: Floats, vibration: bool) -> list[Lead]:
    """Channels and scales with pulses that stand out from the quiet times, most promising first.

    Of equally tall pulses the broader scores more. Channels may differ in unit, so they rank by clarity.
    """
    heights, clarities = [], []
    while values.shape[1] >= 5:
        heights.append(_tallest(values, 2))
        clarities.append((_loudness if vibration else _clarity)(values, quanta))
        values = (values[:, :-1:2] + values[:, 1::2]) / 2
    if not heights:
        return []
    clarity = np.array(clarities)
    # Where strokes follow closely, only finer scales still see the quiet between them.
    clear = np.array([clarity[max(0, level - 3) : level + 1].max(axis=0) for level in range(len(clarity))])
    sizes = 2 ** np.arange(len(clarity))
    scores = np.where(
        clear > STANDS_OUT, np.array(heights) * sizes[:, None] ** (0.4 if vibration else 0.15), 0.0
    )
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


def _tallest(values: Floats, away: int) -> Floats:
    """For each channel, the most that a bin lies above, or below, both bins that are `away` from it."""
    middle = values[:, away:-away]
    left, right = middle - values[:, : -2 * away], middle - values[:, 2 * away :]
    up, down = np.minimum(left, right).max(axis=1), np.maximum(left, right).min(axis=1)
    tallest: Floats = np.maximum(np.maximum(up, -down), 0.0)
    return tallest


def _quiet(sizes: Floats, share: float) -> Floats:
    rank = int(share * sizes.shape[1])
    return np.partition(sizes, rank, axis=1)[:, rank]


def _clarity(values: Floats, quanta: Floats) -> Floats:
    """The tallest pulse in units of the noise in the quietest times."""
    if values.shape[1] < FEWEST_BINS:
        return np.zeros(len(values))
    stride = 1 + values.shape[1] // 2000
    some = values[:, 2:-2:stride]
    bends = np.abs(some - (values[:, :-4:stride] + values[:, 4::stride]) / 2)
    share = 0.1 if bends.shape[1] > 200 else 0.2
    noise = _quiet(bends, share) / (1.26 * share)  # the normal distribution's slope near its middle
    tallest = 0.6 * _tallest(despiked(values), 4)
    rounding = 1e-7 * np.abs(some).max(axis=1) + 1e-300
    clarity: Floats = tallest / np.maximum(np.maximum(noise, rounding), 1e-4 * tallest)
    return np.where(tallest > FEWEST_QUANTA * quanta, clarity, 0.0)


def _loudness(strengths: Floats, quanta: Floats) -> Floats:
    """The same for the strength of a vibration, whose noise grows with it."""
    if strengths.shape[1] < FEWEST_BINS:
        return np.zeros(len(strengths))
    calm = np.maximum(_quiet(strengths[:, :: 1 + strengths.shape[1] // 2000], 0.25), quanta / 2)
    loudness: Floats = STANDS_OUT / LOUDER * _tallest(despiked(strengths), 4) / calm
    return loudness
