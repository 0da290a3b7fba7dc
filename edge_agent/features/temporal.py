"""Features of the order of the samples."""

import numpy as np

from edge_agent.features.rows import (
    Features,
    count,
    dot,
    median_in_place,
    quick_total,
    ramp,
    ratio,
)
from edge_agent.features.segments import Segments

PEAK_NEIGHBOURS = 10


def area(segments: Segments) -> Features:
    """Sum of the trapezoids' absolute areas."""
    doubled = segments.samples[..., 1:] + segments.samples[..., :-1]
    return (quick_total(np.abs(doubled, out=doubled)) / (2 * segments.sample_rate_hz),)


def centroid(segments: Segments) -> Features:
    """The time, in seconds, about which the energy balances."""
    moment = dot(segments.samples * ramp(segments.length), segments.samples)
    return (ratio(moment / segments.sample_rate_hz, segments.energy),)


def slope(segments: Segments) -> Features:
    """Of the least-squares line, per sample."""
    length = segments.length
    return (dot(segments.centred, ramp(length) - (length - 1) / 2) / (length * (length**2 - 1) / 12),)


def step_sums(segments: Segments) -> Features:
    """Mean step, mean and sum of the absolute steps, and the length of the curve."""
    steps, number = segments.steps, segments.length - 1
    scratch = np.abs(steps)
    travel = quick_total(scratch)
    scratch *= scratch
    scratch += 1.0
    return segments.net_step / number, travel / number, travel, quick_total(np.sqrt(scratch, out=scratch))


def step_medians(segments: Segments) -> Features:
    return median_in_place(segments.steps.copy()), median_in_place(np.abs(segments.steps))


def turning_points(segments: Segments) -> Features:
    """Strict maxima and strict minima."""
    rises, falls = segments.steps > 0.0, segments.steps < 0.0
    return count(rises[..., :-1] & falls[..., 1:]), count(falls[..., :-1] & rises[..., 1:])


def zero_crossings(segments: Segments) -> Features:
    """Changes between negative, zero and positive."""
    signs = np.sign(segments.samples)
    return (count(signs[..., 1:] != signs[..., :-1]),)


def neighbourhood_peaks(segments: Segments) -> Features:
    """Samples above all of their ten neighbours on each side."""
    highest = segments.samples
    for shift in (1, 2, 4, 2):  # widens the running maximum to 2, 4, 8 and 10 samples
        highest = np.maximum(highest[..., shift:], highest[..., :-shift])
    around = np.maximum(highest[..., : -PEAK_NEIGHBOURS - 1], highest[..., PEAK_NEIGHBOURS + 1 :])
    return (count(segments.samples[..., PEAK_NEIGHBOURS:-PEAK_NEIGHBOURS] > around),)
