"""Coarse views of the signal, and measures on them that drift and steps do not move."""

import numpy as np

from edge_agent.force.running import running
from edge_agent.types import Floats


def binned(samples: Floats, size: int) -> Floats:
    """The means of whole bins along the last axis; NaN where a bin holds a missing sample."""
    count = samples.shape[-1] // size
    if size == 1 or count == 0:
        means = samples[..., :count].astype(np.float64)
    else:
        starts = np.arange(0, count * size, size)
        means = np.add.reduceat(samples[..., : count * size], starts, axis=-1, dtype=np.float64) / size
    return means


def bridged(values: Floats) -> Floats:
    """(rows, bins) with straight lines across what is missing."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    filled = np.zeros_like(values)
    for row, known in enumerate(~missing):
        if known.any():
            filled[row] = np.interp(np.arange(len(known)), np.flatnonzero(known), values[row, known])
    return filled


def despiked(values: Floats) -> Floats:
    """The median of each three neighbours along the last axis."""
    if values.shape[-1] < 3:
        return values
    left, middle, right = values[..., :-2], values[..., 1:-1], values[..., 2:]
    median = np.maximum(np.minimum(left, middle), np.minimum(np.maximum(left, middle), right))
    return np.concatenate([median[..., :1], median, median[..., -1:]], axis=-1)


def smoothed(values: Floats) -> Floats:
    """Weights of 1, 2, 1 along the last axis."""
    padded = np.concatenate([values[..., :1], values, values[..., -1:]], axis=-1)
    return (padded[..., :-2] + padded[..., 2:] + 2 * values) / 4


def shaking(samples: Floats) -> Floats:
    """How far each sample lies from the one before: the strength of a vibration."""
    return np.abs(np.diff(samples, axis=-1, prepend=samples[..., :1]))


def view(samples: Floats, size: int, vibration: bool) -> tuple[Floats, Floats]:
    """(channels, bins) twice: clean and without holes, and as binned."""
    raw = binned(shaking(samples) if vibration else samples, size)
    clean = despiked(bridged(raw))
    return (smoothed(smoothed(clean)) if vibration else clean), raw


def prominence(trace: Floats, reach: int) -> Floats:
    """How far the trace falls on both sides of each bin, within `reach` bins. Zero on a step or a slope."""
    edge = np.full(reach, np.inf)
    lowest = running(np.minimum, np.concatenate([edge, trace, edge]), reach + 1)
    heights: Floats = trace - np.maximum(lowest[: len(trace)], lowest[reach:])
    return heights


def unrest(traces: Floats) -> Floats:
    """For each row, the largest movement that is made both up and down. Zero on a step or a slope."""
    if traces.shape[-1] == 0:
        return np.zeros(len(traces))
    up = (traces - np.minimum.accumulate(traces, axis=-1)).max(axis=-1)
    down = (np.maximum.accumulate(traces, axis=-1) - traces).max(axis=-1)
    both: Floats = np.minimum(up, down)
    return both
