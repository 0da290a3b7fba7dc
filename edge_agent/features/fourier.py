"""Lengths at which an FFT is quick."""

from bisect import bisect_left

from edge_agent.features.limits import MAX_SAMPLES

_PRODUCTS = (
    2**twos * 3**threes * 5**fives for twos in range(24) for threes in range(15) for fives in range(10)
)
_FAST_LENGTHS = sorted(length for length in _PRODUCTS if length <= 2 * MAX_SAMPLES)


def fast_length(at_least: int) -> int:
    """The next length with no prime factor above 5."""
    return int(_FAST_LENGTHS[bisect_left(_FAST_LENGTHS, at_least)])
