"""Features of the distribution of the samples."""

import math

import numpy as np

from edge_agent.features.rows import (
    Features,
    PerRow,
    choose,
    column,
    dot,
    each_row,
    median_in_place,
    middle,
    quick_total,
    ramp,
)
from edge_agent.features.segments import Segments
from edge_agent.types import Floats

ECDF_POINTS = 10
HISTOGRAM_BINS = 10
EPSILON = float(np.finfo(np.float64).eps)


def energy(segments: Segments) -> Features:
    """Sum of squares, that sum per second, and root mean square."""
    duration_s = (segments.length - 1) / segments.sample_rate_hz
    return segments.energy, segments.energy / duration_s, (segments.energy / segments.length) ** 0.5


def mean(segments: Segments) -> Features:
    return (segments.mean,)


def spread(segments: Segments) -> Features:
    """Variance, standard deviation and mean absolute deviation."""
    return segments.variance, segments.variance**0.5, quick_total(np.abs(segments.centred)) / segments.length


def shape(segments: Segments) -> Features:
    """Skewness and excess kurtosis; NaN where the spread is below the rounding of the mean."""
    squares = segments.centred_squares
    variance = choose(segments.variance > (EPSILON * segments.mean) ** 2, segments.variance, np.nan)
    third = dot(squares, segments.centred) / segments.length
    fourth = dot(squares, squares) / segments.length
    return third / variance**1.5, fourth / variance**2 - 3


def order_statistics(segments: Segments) -> Features:
    """Minimum, maximum, range, median and interquartile range."""
    by_rank = segments.ordered.T
    low, high = by_rank[0], by_rank[-1]
    return (
        low,
        high,
        high - low,
        middle(segments.ordered),
        _quantile(by_rank, 0.75) - _quantile(by_rank, 0.25),
    )


def _quantile(by_rank: Floats, share: float) -> PerRow:
    position = share * (len(by_rank) - 1)
    rank = int(position)
    below, above, weight = by_rank[rank], by_rank[rank + 1], position - rank
    return below + (above - below) * weight if weight < 0.5 else above - (above - below) * (1 - weight)


def median_deviation(segments: Segments) -> Features:
    return (median_in_place(np.abs(segments.samples - column(middle(segments.ordered)))),)


def ecdf(segments: Segments) -> Features:
    """The first heights of the empirical distribution, which depend on the length alone."""
    heights = ramp(ECDF_POINTS + 1)[1:] / segments.length
    return heights[:, None] if segments.batch_shape else heights


def ecdf_percentiles(segments: Segments) -> Features:
    """The 20 % and 80 % points, and the number of samples up to each.

    TSFEL takes a segment whose steps sum to 0 for a constant, and gives its first sample for all four.
    """
    low, high = segments.length // 5, 4 * segments.length // 5
    by_rank, start, moves = segments.ordered.T, segments.samples.T[0], segments.net_step
    return tuple([choose(moves, value, start) for value in (by_rank[low - 1], by_rank[high - 1], low, high)])


def entropy(segments: Segments) -> Features:
    """Shannon entropy of the distinct values, as a share of the most that this length allows."""
    return (each_row(_entropy, segments.ordered),)


def _entropy(ordered: Floats) -> float:
    length = len(ordered)
    is_edge = np.empty(length + 1, np.bool_)
    is_edge[0] = is_edge[-1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=is_edge[1:-1])
    if np.count_nonzero(is_edge) > length:
        return 1.0
    edges = is_edge.nonzero()[0]
    repeats = edges[1:] - edges[:-1]
    return float(np.log(length / repeats).dot(repeats)) / (length * math.log(length))


def histogram_mode(segments: Segments) -> Features:
    """The centre of the fullest of ten equal bins."""
    return (each_row(_histogram_mode, segments.ordered),)


def _histogram_mode(ordered: Floats) -> float:
    low, high = ordered.item(0), ordered.item(-1)
    if low == high:
        low, high = low - 0.5, high + 0.5
    edges = ramp(HISTOGRAM_BINS + 1) * ((high - low) / HISTOGRAM_BINS) + low
    edges[-1] = high
    below = ordered.searchsorted(edges)
    below[-1] = len(ordered)  # the last bin includes its upper edge
    fullest = int((below[1:] - below[:-1]).argmax())
    return float(edges[fullest] + edges[fullest + 1]) / 2
