"""Operations along the last axis, of one segment (samples,) or of a batch (batch, samples).

One segment has no batch axis, so its results are scalars. Arithmetic on those is several times cheaper than
on arrays of one element, and for a short segment the cost of the calls is nearly all there is.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from edge_agent.types import Bools, Floats

PerRow: TypeAlias = Any  # a scalar for one segment, (batch,) for a batch
Features: TypeAlias = tuple[PerRow, ...] | Floats  # one PerRow after another

PARTITION_FROM_SAMPLES = 1500  # below this a full sort is quicker


def total(values: Floats) -> PerRow:
    """The pairwise sum, which rounds exactly as `np.sum` does."""
    return np.add.reduce(values, -1)


def quick_total(values: Floats) -> PerRow:
    """The sum in whichever order BLAS likes."""
    length = values.shape[-1]
    ones = _ones(length.bit_length())[:length]
    return values.dot(ones) if values.ndim == 1 else values @ ones


def dot(left: Floats, right: Floats) -> PerRow:
    return left.dot(right) if right.ndim == 1 else np.vecdot(left, right)


def count(mask: Bools) -> PerRow:
    return np.count_nonzero(mask) if mask.ndim == 1 else np.count_nonzero(mask, axis=-1)


def first_above(rising: Floats, level: PerRow, *, or_at: bool = False) -> PerRow:
    """The first index at which a running sum is above the level, or 0 where it never is."""
    if rising.ndim == 1:
        return int(rising.searchsorted(level, "left" if or_at else "right")) % len(rising)
    return (rising >= level[:, None] if or_at else rising > level[:, None]).argmax(-1)


def column(values: PerRow) -> PerRow:
    """Shaped to broadcast against the samples."""
    return values[:, None] if isinstance(values, np.ndarray) else values


def choose(condition: PerRow, if_true: PerRow, if_false: PerRow) -> PerRow:
    if isinstance(condition, np.ndarray):
        return np.where(condition, if_true, if_false)
    return if_true if condition else if_false


def ratio(numerator: PerRow, denominator: PerRow) -> PerRow:
    """The quotient, or 0 where the denominator is 0."""
    return choose(denominator, numerator / denominator, 0.0)


def each_row(function: Callable[[Floats], Any], values: Floats) -> PerRow:
    """For searches that numpy offers in one dimension only."""
    return function(values) if values.ndim == 1 else np.array([function(row) for row in values])


def middle(ordered: Floats) -> PerRow:
    """The median of sorted values."""
    length = ordered.shape[-1]
    return (ordered.T[(length - 1) // 2] + ordered.T[length // 2]) / 2


def median_in_place(scratch: Floats) -> PerRow:
    length = scratch.shape[-1]
    if length < PARTITION_FROM_SAMPLES:
        scratch.sort()
        return middle(scratch)
    scratch.partition(length // 2)
    return (scratch[..., : (length + 1) // 2].max(-1) + scratch.T[length // 2]) / 2


def windows(values: Floats, number: int, width: int, hop: int) -> Floats:
    """A (..., number, width) view of contiguous float64 values; far cheaper than `sliding_window_view`."""
    shape = (*values.shape[:-1], number, width)
    return np.ndarray(shape, np.float64, values, 0, (*values.strides[:-1], 8 * hop, 8))


def lag_products(row: Floats, lags: int) -> Floats:
    """Sums of row[i] * row[i + lag] for lags 0 to `lags`."""
    padded = np.zeros(len(row) + lags)
    padded[: len(row)] = row
    products: Floats = np.correlate(padded, row)
    return products


def ramp(length: int) -> Floats:
    """0, 1, 2, ... cut from a shared table, so that a new length builds nothing."""
    return _ramp(length.bit_length())[:length]


@cache
def _ramp(bits: int) -> Floats:
    return np.arange(2.0**bits)


@cache
def _ones(bits: int) -> Floats:
    return np.ones(2**bits)
