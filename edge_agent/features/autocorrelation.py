"""The first lag, up to a third of the length, at which the unbiased autocorrelation is below 1/e."""

import math

import numpy as np

from edge_agent.features.fourier import fast_length
from edge_agent.features.rows import Features, each_row, lag_products, quick_total, ramp
from edge_agent.features.segments import Segments
from edge_agent.types import Floats

SCREEN_FROM_SAMPLES = 700  # below this, trying every lag is quicker
BLOCKS = 256
LAGS_TO_TRY = (8, 64)  # after the screen, before falling back to the FFT
ROUNDING = 1e-7  # of the energy


def autocorrelation(segments: Segments) -> Features:
    """NaN where there is no such lag, and 1 for a constant."""
    return (each_row(_first_low_lag, segments.centred),)


def _first_low_lag(centred: Floats) -> float:
    if centred[0] == centred[-1] and not np.count_nonzero(centred != centred[0]):
        return 1.0
    length, lags = len(centred), len(centred) // 3
    energy = float(centred.dot(centred))
    limits = (length - ramp(lags + 1)) * (energy / (length * math.e))
    if length < SCREEN_FROM_SAMPLES:
        return _first_below(lag_products(centred, lags), limits)
    padded = np.zeros(length + lags)
    padded[:length] = centred
    start = _first_below(_lower_bounds(padded, length, energy), limits)
    if math.isnan(start):
        return start
    for number in LAGS_TO_TRY:
        lag = int(start)
        products = np.correlate(padded[lag : lag + length + number - 1], centred)
        found = _first_below(products, limits[lag : lag + number])
        if not math.isnan(found):
            return lag + found
    size = fast_length(length + lags)
    spectrum = np.fft.rfft(centred, size)
    return _first_below(np.fft.irfft(spectrum * spectrum.conj(), size)[: lags + 1], limits)


def _first_below(values: Floats, limits: Floats) -> float:
    below = values < limits
    index = below.argmax()
    return float(index) if below[index] else math.nan


def _lower_bounds(padded: Floats, length: int, energy: float) -> Floats:
    """What each lag's product is at least, from block means alone; close for a smooth signal.

    Write the signal as a staircase of block means plus a rest. The staircase's products are linear between
    whole blocks. The rest's own are at least -|rest|^2. The rest is orthogonal to every staircase on the same
    blocks, so the two cross terms see only the shifted staircase's steps: at most |rest| * |steps| together.
    """
    width, lags = length // BLOCKS + 1, len(padded) - length
    sums = quick_total(padded[: BLOCKS * width].reshape(BLOCKS, width))
    coarse = lag_products(sums, lags // width + 1) / width
    rest, steps = abs(energy - coarse[0]), 2 * abs(coarse[0] - coarse[1])
    coarse -= rest + rest**0.5 * steps**0.5 + ROUNDING * energy
    bounds = coarse[:-1, None] + (coarse[1:] - coarse[:-1])[:, None] * (ramp(width) / width)
    return bounds.reshape(-1)[: lags + 1]
