"""Features of the Mexican-hat wavelet transform at scales 1 to 9, discretised as PyWavelets 1.9 does it.

The nine convolutions are done by overlap-save: short FFTs of a few fixed sizes, whatever the length.
"""

from bisect import bisect_left
from functools import cache

import numpy as np

from edge_agent.features.rows import Features, choose, quick_total, windows
from edge_agent.features.segments import Segments
from edge_agent.types import Floats

SCALES = range(1, 10)
CENTRE_FREQUENCY = 0.25  # cycles a sample at scale 1
SUPPORT = 8  # half-width at scale 1
GRID_POINTS = 2**12
REACH = SUPPORT * SCALES[-1] + 1
FFT_SIZES = (160, 192, 256, 320, 384, 512, 640, 768, 1024, 1280)
BLOCKS_AT_ONCE = 4  # keeps the coefficients in the processor's cache


def wavelets(segments: Segments) -> Features:
    """Per scale the absolute mean, root mean square, deviation and variance; then the entropy over scales."""
    mean, mean_square, mean_size = _sums(segments.samples) / segments.length
    variance = mean_square - mean * mean
    shares = mean_size.T / quick_total(mean_size)
    entropy = choose(segments.mean, -quick_total((shares * np.log(shares)).T), 0.0)
    values = np.empty((4 * len(SCALES) + 1, *segments.batch_shape))
    values[:-1] = np.concatenate((np.abs(mean), np.sqrt(mean_square), np.sqrt(variance), variance), -1).T
    values[-1] = entropy
    return values


def _sums(samples: Floats) -> Floats:
    """(3, ..., scales): sums of the coefficients, of their squares and of their sizes."""
    length = samples.shape[-1]
    if length + REACH <= FFT_SIZES[-1]:
        # In a single block, the zeros after the segment wrap round to lie before it too.
        size = FFT_SIZES[bisect_left(FFT_SIZES, length + REACH)]
        spectrum = np.fft.rfft(samples, size)[..., None, :]
        return _reduce(np.fft.irfft(spectrum * _responses(size), size)[..., :length])
    blocks = -(-length // (FFT_SIZES[-1] - 2 * REACH))
    size = FFT_SIZES[bisect_left(FFT_SIZES, length / blocks + 2 * REACH)]
    hop = size - 2 * REACH
    blocks = -(-length // hop)
    padded = np.zeros((*samples.shape[:-1], blocks * hop + 2 * REACH))
    padded[..., REACH : REACH + length] = samples
    spectra = np.fft.rfft(windows(padded, blocks, size, hop))[..., None, :, :]
    sums = np.zeros((3, *samples.shape[:-1], len(SCALES)))
    for start in range(0, blocks, BLOCKS_AT_ONCE):
        stop = start + BLOCKS_AT_ONCE
        coefficients = np.fft.irfft(spectra[..., start:stop, :] * _responses(size)[:, None], size)
        coefficients[..., :REACH] = coefficients[..., -REACH:] = 0.0
        if stop >= blocks:
            coefficients[..., -1, REACH + length - (blocks - 1) * hop :] = 0.0
        sums += _reduce(coefficients.reshape(*sums.shape[1:], -1))
    return sums


def _reduce(coefficients: Floats) -> Floats:
    plain, squares = quick_total(coefficients), np.vecdot(coefficients, coefficients)
    return np.array((plain, squares, quick_total(np.abs(coefficients, out=coefficients))))


@cache
def _responses(size: int) -> Floats:
    """(scales, bins): the spectra of the kernels, each centred on sample 0."""
    centred = np.zeros((len(SCALES), size))
    for row, kernel in zip(centred, _kernels(), strict=True):
        row[len(kernel) // 2 - np.arange(len(kernel))] = kernel
    responses: Floats = np.fft.rfft(centred)
    return responses


@cache
def _kernels() -> list[Floats]:
    """Differences of the wavelet's running integral, which is read off a grid without interpolation."""
    grid = np.linspace(-SUPPORT, SUPPORT, GRID_POINTS)
    step = grid[1] - grid[0]
    hat = (1 - grid**2) * np.exp(-(grid**2) / 2) * 2 / (np.sqrt(3) * np.pi**0.25)
    integral = np.cumsum(hat) * step
    kernels = []
    for scale in SCALES:
        points = (np.arange(2 * SUPPORT * scale + 1) / (scale * step)).astype(int)
        kernels.append(np.sqrt(scale) * np.diff(integral[points], prepend=0, append=0))
    return kernels
