"""The moments of a force curve, to a fraction of a sample.

Each is an average over many samples, so that noise neither moves it much nor biases it. Curves are short and
each call runs several times a stroke, so these use numpy's cheapest calls, such as `argmax` for `max`.
"""

from typing import TypeAlias

import numpy as np

from edge_agent.types import Floats

Band: TypeAlias = tuple[float, float]  # two force levels, as shares of the peak

MIDDLE: Band = (0.35, 0.65)
_DIP_REACH = 0.5  # of the time from the rise: wear and coils move the end of the load by less
_TINY = 1e-300


def top_force(curve: Floats) -> float:
    """The peak as a weighted mean of the top tenth: unlike the maximum, it does not grow with noise."""
    floor = 0.9 * float(curve[curve.argmax()])
    if floor <= 0:
        return _TINY
    excess = curve[curve > floor] - floor
    return floor + float(excess.dot(excess) / np.add.reduce(excess))


def rise(curve: Floats, peak: float, band: Band) -> float:
    """When the curve first climbs through `band`: the mean of its crossing times over those levels."""
    low, high = band[0] * peak, band[1] * peak
    arrived = int((curve >= high).argmax())
    climbed = float(np.add.reduce(np.maximum(curve[:arrived], low))) - arrived * low
    return arrived - 0.5 - climbed / (high - low)


def fall(curve: Floats, peak: float, band: Band = MIDDLE) -> float:
    """When the curve last drops through `band`."""
    return len(curve) - 1 - rise(curve[::-1], peak, band)


def dip(curve: Floats, load_start: float, load_end: float, near: float | None = None) -> tuple[float, float]:
    """The centre and depth of the pull as the punch leaves the strip; depth 0 where there is none.

    `near` is where it is expected, so that a deeper trough elsewhere is not taken for it.
    """
    width = max(1, round(0.3 * (load_end - load_start)))  # long enough to average out snap-through ringing
    first = max(0, int(load_end) + width)
    summed = curve[first:].cumsum()
    pull = summed[:-width] - summed[width:]
    earliest, latest = 0, len(pull)
    if near is not None:
        reach = _DIP_REACH * (near - load_start)
        earliest, latest = (max(0, int(near + side * reach) - first - width // 2) for side in (-1, 1))
    searched = pull[earliest:latest]
    if len(searched) == 0 or pull[deepest := earliest + int(searched.argmax())] <= 0:
        return load_end, 0.0
    weight = pull - 0.4 * pull[deepest]
    (outside,) = (weight <= 0).nonzero()
    split = int(outside.searchsorted(deepest))
    start = outside[split - 1] + 1 if split else 0
    stop = outside[split] if split < len(outside) else len(weight)
    lobe = weight[start:stop]
    centre = lobe.dot(np.arange(start, stop, dtype=float)) / np.add.reduce(lobe)
    return first + float(centre) + (width + 1) / 2, float(pull[deepest]) / width
