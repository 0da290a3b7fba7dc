"""Features of the Mexican-hat wavelet transform at scales 1 to 9, discretised as PyWavelets 1.9 does it.

The nine convolutions are done by overlap-save: short FFTs of a few fixed sizes, whatever the length.
"""

import math
from bisect import bisect_left
from functools import cache

import numpy as np
from numpy.typing import NDArray

from edge_agent.features.rows import Features, choose, quick_total, windows
from edge_agent.features.segments import Segments
from edge_agent.types import Floats

SCALES = range(1, 10)
CENTRE_FREQUENCY = 0.25  # cycles a sample at scale 1
SUPPORT = 8  # half-width at scale 1
GRID_POINTS = 2**12
REACH = SUPPORT * SCALES[-1] + 1
FFT_SIZES = (160, 192, 256, 320, 384, 512, 640, 768, 1024, 1280)
BLOCKS_AT_ONCE = 6  # keeps the coefficients in the processor's cache


def wavelets(segments: Segments) -> Features:
    """Per scale the absolute mean, root mean square, deviation and variance; then the entropy over scales."""
    sums = _sums_in_one_block if segments.length + REACH <= FFT_SIZES[-1] else _sums_over_blocks
    mean, mean_square, mean_size = sums(segments.samples) / segments.length
    variance = mean_square - mean * mean
    shares = mean_size.T / quick_total(mean_size)
    entropy = choose(segments.mean, -quick_total((shares * np.log(shares)).T), 0.0)
    values = np.empty((4 * len(SCALES) + 1, *segments.batch_shape))
    values[:-1] = np.concatenate((np.abs(mean), np.sqrt(mean_square), np.sqrt(variance), variance), -1).T
    values[-1] = entropy
    return values


def _sums_in_one_block(samples: Floats) -> Floats:
    """The zeros after the segment wrap round to lie before it too."""
    length = samples.shape[-1]
    size = FFT_SIZES[bisect_left(FFT_SIZES, length + REACH)]
    products = np.fft.rfft(samples, size)[..., None, :] * _responses(size)
    return _sums(np.fft.irfft(products, size, norm="forward")[..., :length])


def _sums_over_blocks(samples: Floats) -> Floats:
    *batch_shape, length = samples.shape
    fewest_blocks = math.ceil(length / (FFT_SIZES[-1] - 2 * REACH))
    size = FFT_SIZES[bisect_left(FFT_SIZES, length / fewest_blocks + 2 * REACH)]
    hop = size - 2 * REACH
    blocks = math.ceil(length / hop)
    padded = np.zeros((*batch_shape, blocks * hop + 2 * REACH))
    padded[..., REACH : REACH + length] = samples
    spectra = np.fft.rfft(windows(padded, blocks, size, hop)).swapaxes(0, -2)[..., None, :]
    # One buffer for all rounds: malloc would hand separate ones back, and page faults would dominate.
    scratch = np.empty((2, min(blocks, BLOCKS_AT_ONCE), *batch_shape, len(SCALES), size + 2))
    sums = np.empty((3, blocks, *batch_shape, len(SCALES)))
    for start in range(0, blocks, BLOCKS_AT_ONCE):
        stop = min(start + BLOCKS_AT_ONCE, blocks)
        products, coefficients = scratch[0, : stop - start].view(np.complex128), scratch[1, : stop - start]
        np.multiply(spectra[start:stop], _responses(size), out=products)
        np.fft.irfft(products, size, norm="forward", out=coefficients[..., :size])
        coefficients[..., :REACH] = coefficients[..., REACH + hop :] = 0.0
        coefficients[-1, ..., REACH + length - (stop - 1) * hop :] = 0.0
        sums[:, start:stop] = _sums(coefficients)
    over_blocks: Floats = np.add.reduce(sums, 1)
    return over_blocks


def _sums(coefficients: Floats) -> Floats:
    """(3, ..., scales): sums of the coefficients, of their squares and of their sizes. Overwrites them."""
    plain, squares = quick_total(coefficients), np.vecdot(coefficients, coefficients)
    return np.array((plain, squares, quick_total(np.abs(coefficients, out=coefficients))))


@cache
def _responses(size: int) -> NDArray[np.complex128]:
    """(scales, bins): the spectra of the kernels, each centred on sample 0."""
    centred = np.zeros((len(SCALES), size))
    for row, kernel in zip(centred, _kernels(), strict=True):
        row[len(kernel) // 2 - np.arange(len(kernel))] = kernel
    return np.fft.rfft(centred, norm="forward")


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
