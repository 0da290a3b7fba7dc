"""Features of the magnitude spectrum of the whole segment."""

import math

import numpy as np

from edge_agent.features.rows import (
    Features,
    choose,
    column,
    count,
    dot,
    each_row,
    first_above,
    quick_total,
    ramp,
    ratio,
)
from edge_agent.features.segments import Segments
from edge_agent.types import Floats

HUMAN_RANGE_HZ = (0.6, 2.5)
FUNDAMENTAL_MIN_HEIGHT = 0.3  # of the highest bin


def moments(segments: Segments) -> Features:
    """Centroid, spread, skewness and kurtosis of the spectrum as a distribution, and its slope."""
    bins, bin_hz, whole = segments.bins, segments.bin_hz, segments.magnitude_sum
    shares = segments.magnitude / column(choose(whole, whole, 1.0))
    frequencies_hz = ramp(bins) * bin_hz
    centre = dot(frequencies_hz, shares)
    offsets = frequencies_hz - column(centre)
    squares = offsets * offsets
    variance = dot(shares, squares)
    shares *= squares
    slope = (centre - frequencies_hz[-1] / 2) / (bins * (bins**2 - 1) / 12 * bin_hz**2)
    return (
        centre,
        variance**0.5,
        ratio(dot(shares, offsets), variance**1.5),
        ratio(dot(shares, squares), variance**2),
        choose(whole, slope, 0.0),
    )


def cumulative(segments: Segments) -> Features:
    """Where the running sum passes 50 % and 95 %, where it reaches 5 % and 95 %, and its gap to a line."""
    running = np.add.accumulate(segments.magnitude, -1)
    end, whole, bin_hz = running.T[-1], segments.magnitude_sum, segments.bin_hz
    return (
        first_above(running, 0.5 * end) * bin_hz,
        first_above(running, 0.95 * end) * bin_hz,
        first_above(running, 0.05 * whole, or_at=True) * bin_hz,
        first_above(running, 0.95 * whole, or_at=True) * bin_hz,
        end * (segments.bins / 2) - quick_total(running),
    )


def decrease(segments: Segments) -> Features:
    above_dc = segments.magnitude[..., 1:]
    drops = (above_dc - column(segments.magnitude.T[0])) / ramp(segments.bins)[1:]
    return (ratio(quick_total(drops), quick_total(above_dc)),)


def neighbouring_bins(segments: Segments) -> Features:
    """One less the correlation of each bin with the next, and the number of strict maxima."""
    lower, upper = segments.magnitude[..., :-1], segments.magnitude[..., 1:]
    correlation = ratio(dot(lower, upper), dot(lower, lower) ** 0.5 * dot(upper, upper) ** 0.5)
    inner = upper[..., :-1]
    return 1 - correlation, count(inner > np.maximum(lower[..., :-1], upper[..., 1:]))


def human_range_energy(segments: Segments) -> Features:
    """The share of the energy between the bins nearest to 0.6 and 2.5 Hz."""
    low_hz, high_hz = HUMAN_RANGE_HZ
    band = segments.magnitude[..., _nearest_bin(segments, low_hz) : _nearest_bin(segments, high_hz)]
    return (ratio(dot(band, band), dot(segments.magnitude, segments.magnitude)),)


def _nearest_bin(segments: Segments, frequency_hz: float) -> int:
    below = int(frequency_hz / segments.bin_hz)
    above_is_nearer = (below + 1) * segments.bin_hz - frequency_hz < frequency_hz - below * segments.bin_hz
    return min(below + int(above_is_nearer), segments.bins - 1)


def entropy(segments: Segments) -> Features:
    """Of the centred segment's power, as a share of the most that its non-zero bins allow."""
    return (each_row(_entropy, segments.magnitudes[1]),)


def _entropy(magnitude: Floats) -> float:
    power = magnitude * magnitude
    whole = quick_total(power)
    if whole == 0:
        return 0.0
    power /= whole
    shares = power[power != 0.0]
    return -float(shares.dot(np.log(shares))) / math.log(len(shares)) if len(shares) > 1 else 0.0


def fundamental_frequency(segments: Segments) -> Features:
    """The lowest high peak of the centred segment's spectrum, or 0. A flat peak counts at its middle."""
    return (each_row(_first_peak, segments.magnitudes[1]) * segments.bin_hz,)


def _first_peak(magnitude: Floats) -> int:
    upper = magnitude[1:]
    climbs = (upper > magnitude[:-1]) & (upper >= FUNDAMENTAL_MIN_HEIGHT * magnitude[magnitude.argmax()])
    start = int(climbs.argmax())
    if not climbs[start]:
        return 0
    left = start + 1
    for index in range(left, len(magnitude) - 1):
        if magnitude[index + 1] < magnitude[index]:
            return (left + index) // 2
        if climbs[index]:
            left = index + 1
    return 0
