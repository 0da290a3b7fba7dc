"""Seeded randomness, in one stream a subject, so that no setting disturbs the draws of another."""

import zlib

import numpy as np

from edge_agent.types import Bools, Floats


def generator(seed: int, subject: str) -> np.random.Generator:
    return np.random.default_rng([seed % 2**64, zlib.crc32(subject.encode())])


def events(rng: np.random.Generator, strokes: int, usual_interval: float, regularity: float = 1) -> Bools:
    """True on strokes where something happens. Regularity 1 is pure chance; a coil's length has more."""
    count = int(2 * strokes / usual_interval) + 20
    intervals = 1 + rng.gamma(regularity, usual_interval / regularity, count)
    intervals[0] *= rng.uniform(0.2, 1) if regularity > 1 else 1  # a life starts part-way through one
    at = np.ceil(np.cumsum(intervals)).astype(int)
    happens = np.zeros(strokes, dtype=bool)
    happens[at[at < strokes]] = True
    return happens


def held(rng: np.random.Generator, changes: Bools, *columns: int) -> Floats:
    """Values from -1 to 1, each kept until the next change."""
    values = rng.uniform(-1, 1, (int(changes.sum()) + 1, *columns)).astype(np.float32)
    return values[np.cumsum(changes)]


def wander(rng: np.random.Generator, strokes: int, strokes_a_swing: float) -> Floats:
    """A slow variation around zero, with a deviation of about 1."""
    knots = rng.standard_normal(int(strokes / strokes_a_swing) + 2)
    return np.interp(np.arange(strokes) / strokes_a_swing, np.arange(len(knots)), knots).astype(np.float32)


def strokes_since(happens: Bools) -> Floats:
    """Strokes since the last event, or since the start."""
    index = np.arange(len(happens))
    return (index - np.maximum.accumulate(np.where(happens, index, 0))).astype(np.float32)
