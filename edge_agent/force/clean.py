"""Drift, tilt and polarity correction."""

from functools import lru_cache

import numpy as np

from edge_agent.types import Floats

IDLE_SHARE = 0.05
_INVERTED_RATIO = 1.25  # a margin, so that a signal which swings both ways keeps its sign


def correct_drift(samples: Floats) -> Floats:
    """Subtracts the line through the idle signal at both ends of each curve. (..., samples)"""
    length = samples.shape[-1]
    idle = max(1, round(length * IDLE_SHARE))
    before = samples[..., :idle].sum(axis=-1, keepdims=True) / idle
    after = samples[..., -idle:].sum(axis=-1, keepdims=True) / idle
    corrected: Floats = samples - (before + (after - before) * _progress(length, idle))
    return corrected


@lru_cache(maxsize=8)
def _progress(length: int, idle: int) -> Floats:
    """From 0 in the middle of the first idle part to 1 in the middle of the last."""
    return (np.arange(length) - (idle - 1) / 2) / max(1, length - idle)


def clean(samples: Floats) -> Floats:
    """Corrects drift and tilt, and turns each curve so that its main load is positive. (..., samples)"""
    curves = correct_drift(samples)
    inverted = -curves.min(axis=-1) > _INVERTED_RATIO * curves.max(axis=-1)
    return np.where(inverted[..., None], -curves, curves) if inverted.any() else curves
