"""Transform lengths and matrices."""

from bisect import bisect_left

import numpy as np

from edge_agent.features.limits import MAX_SAMPLES
from edge_agent.types import Floats

_PRODUCTS = (
    2**twos * 3**threes * 5**fives for twos in range(24) for threes in range(15) for fives in range(10)
)
_FAST_LENGTHS = sorted(length for length in _PRODUCTS if length <= 2 * MAX_SAMPLES)


def fast_length(at_least: int) -> int:
    """The next length with no prime factor above 5."""
    return int(_FAST_LENGTHS[bisect_left(_FAST_LENGTHS, at_least)])


def dft_matrix(length: int, bins: int) -> Floats:
    """(length, 2 * bins): a product with it, viewed as complex, is the first bins of the DFT."""
    turns = np.outer(np.arange(length), np.arange(bins)) % length / length
    matrix: Floats = np.exp(-2j * np.pi * turns).view(np.float64)
    return matrix
