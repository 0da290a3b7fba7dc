"""Features of the Mexican-hat wavelet transform at scales 1 to 9, discretised as PyWavelets 1.9 does it.

The nine convolutions are one matrix product: each block of outputs is a fixed matrix times the samples
within reach of it.
"""

from functools import cache

import numpy as np

from edge_agent.features.rows import Features, choose, ramp, total, windows
from edge_agent.features.segments import Segments
from edge_agent.types import Floats

SCALES = range(1, 10)
CENTRE_FREQUENCY = 0.25  # cycles a sample at scale 1
SUPPORT = 8  # half-width at scale 1
GRID_POINTS = 2**12
REACH = SUPPORT * SCALES[-1] + 1
BLOCK = 8
WINDOW = BLOCK + 2 * REACH
BLOCKS_AT_ONCE = 256  # keeps the coefficients in the processor's cache
_ONES = np.ones(BLOCK * BLOCKS_AT_ONCE)


def wavelets(segments: Segments) -> Features:
    """Per scale the absolute mean, root mean square, deviation and variance; then the entropy over scales."""
    length = segments.length
    blocks = -(-length // BLOCK)
    padded = np.zeros((*segments.batch_shape, blocks * BLOCK + 2 * REACH))
    padded[..., REACH : REACH + length] = segments.samples
    within_reach = windows(padded, blocks, WINDOW, BLOCK)
    sums = _sums(within_reach[..., :BLOCKS_AT_ONCE, :], length)
    for start in range(BLOCKS_AT_ONCE, blocks, BLOCKS_AT_ONCE):
        sums += _sums(within_reach[..., start : start + BLOCKS_AT_ONCE, :], length - start * BLOCK)
    sums /= length
    mean, mean_square, mean_size = sums[0], sums[1], sums[2]
    variance = mean_square - mean * mean
    shares = mean_size / total(mean_size)[..., None]
    entropy = choose(segments.mean, -np.vecdot(shares, np.log(shares)), 0.0)
    parts = np.abs(mean), np.sqrt(mean_square), np.sqrt(variance), variance, np.asarray(entropy)[..., None]
    return np.concatenate(parts, -1).T


def _sums(within_reach: Floats, samples_left: int) -> Floats:
    """(3, ..., scales): sums of the coefficients, of their squares and of their sizes."""
    *batch_shape, blocks, _ = within_reach.shape
    coefficients = _block_transform() @ within_reach.copy().mT
    if samples_left < blocks * BLOCK:
        coefficients.reshape(-1, BLOCK, blocks)[:, samples_left % BLOCK :, -1] = 0.0
    coefficients = coefficients.reshape(*batch_shape, len(SCALES), -1)
    ones = _ONES[: blocks * BLOCK]
    plain, squares = coefficients @ ones, np.vecdot(coefficients, coefficients)
    return np.array((plain, squares, np.abs(coefficients, out=coefficients) @ ones))


@cache
def _block_transform() -> Floats:
    """(scales * BLOCK, WINDOW): each scale's kernel at each position of a block."""
    grid = np.linspace(-SUPPORT, SUPPORT, GRID_POINTS)
    step = grid[1] - grid[0]
    hat = (1 - grid**2) * np.exp(-(grid**2) / 2) * 2 / (np.sqrt(3) * np.pi**0.25)
    integral = np.cumsum(hat) * step
    transform = np.zeros((len(SCALES), BLOCK, WINDOW))
    for rows, scale in zip(transform, SCALES, strict=True):
        points = (ramp(2 * SUPPORT * scale + 1) / (scale * step)).astype(int)
        kernel = np.sqrt(scale) * np.diff(integral[points], prepend=0, append=0)
        for position, row in enumerate(rows):
            start = position + REACH - len(kernel) // 2
            row[start : start + len(kernel)] = kernel
    return transform.reshape(-1, WINDOW)
