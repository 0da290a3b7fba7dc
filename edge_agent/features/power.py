"""Features of windowed, one-sided power spectral densities."""

from functools import cache

import numpy as np

from edge_agent.features.rows import Features, choose, column, first_above, ratio, total, windows
from edge_agent.features.segments import Segments
from edge_agent.types import Floats

FULL_FRAME = 62
TUKEY_TAPER = 0.25
BANDWIDTH_SHARE = 0.95
ROUNDING_SHOWS_BELOW = 1e-14  # variance over squared mean


def periodogram(segments: Segments) -> Features:
    """Peak and bandwidth of the Hann periodogram of the segment scaled to unit variance."""
    spectrum, variance = segments.spectra[1], segments.variance
    if np.count_nonzero(variance < ROUNDING_SHOWS_BELOW * segments.mean**2):
        # Next to a constant, it matters that TSFEL scales first and centres afterwards.
        scaled = segments.samples / column(np.sqrt(variance + (variance == 0)))
        spectrum = np.fft.rfft(scaled - column(total(scaled) / segments.length))
        variance = np.sign(variance)
    power = _hann_power(spectrum, segments.length)
    upwards = np.add.accumulate(power, -1)
    whole = upwards.T[-1]
    top = first_above(upwards, BANDWIDTH_SHARE * whole, or_at=True)
    bottom = first_above(upwards, (1 - BANDWIDTH_SHARE) * whole)
    # The window's squares sum to 3/8 of the length, and `power` is 8 times too high.
    peak = ratio(np.maximum.reduce(power, -1), variance * (3 * segments.length * segments.sample_rate_hz))
    return peak, choose(peak, abs(top - bottom) * segments.bin_hz, 0.0)


def _hann_power(spectrum: Floats, length: int) -> Floats:
    """A Hann window mixes each bin with its two neighbours, so it needs no transform of its own."""
    windowed = spectrum + spectrum
    windowed[..., 1:] -= spectrum[..., :-1]
    windowed[..., :-1] -= spectrum[..., 1:]
    # Past either end, the spectrum of a real signal is its own mirror image.
    windowed.T[0] -= spectrum.T[1].conjugate()
    windowed.T[-1] -= spectrum.T[-1 if length % 2 else -2].conjugate()
    power: Floats = np.abs(windowed)
    power *= power
    power.T[0] /= 2
    if length % 2 == 0:
        power.T[-1] /= 2
    return power


def frame_length(length: int) -> int:
    return min(FULL_FRAME, length - length % 2)


def spectrogram_means(segments: Segments) -> Features:
    """The density per bin, averaged over centred Tukey frames that overlap by an eighth."""
    width = frame_length(segments.length)
    hop = width - width // 8
    number = (segments.length - width) // hop + 1
    parts = _frame_transform(width) @ windows(segments.centred, number, width, hop).copy().mT
    sums = np.vecdot(parts, parts).T
    means: Floats = (sums[::2] + sums[1::2]) / (number * segments.sample_rate_hz)
    return means


@cache
def _frame_transform(width: int) -> Floats:
    """Centring, window, DFT and density scaling in one matrix."""
    from_edge = np.minimum(np.arange(width), width - np.arange(width)) / width
    window = (1 - np.cos(np.pi * np.minimum(2 * from_edge / TUKEY_TAPER, 1))) / 2
    sides = np.full(width + 2, 2.0)
    sides[:2] = sides[-2:] = 1
    spectra = np.fft.rfft((np.eye(width) - 1 / width) * window).view(np.float64)
    return np.ascontiguousarray((spectra * np.sqrt(sides / window.dot(window))).T)
