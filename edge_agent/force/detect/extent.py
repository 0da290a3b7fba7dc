"""Where the load begins and ends, from the movement that returns with every stroke."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_agent.types import Bools, Floats

FARTHEST_WIDTHS = 80  # the most pulse widths that are searched, and for one stroke alone:
FARTHEST_WIDTHS_ALONE = 24


class Extent(NamedTuple):
    """In bins."""

    before: float
    after: float
    idle: float  # between loads that follow closely


def extent(
    traces: Floats,
    rises: Floats,
    stretches: Floats,
    width: float,
    vibration: bool,
    longest: float,
    smallest: float,
) -> Extent | None:
    """The cycle is parted at its longest rest. None if it has no rest.

    Movements below the `smallest` share of a channel's swing are rest. Lengths are in bins.
    """
    cycles = np.sort(np.diff(rises) / np.minimum(stretches[:-1], stretches[1:]))
    cycle = FARTHEST_WIDTHS_ALONE * width
    if len(cycles):
        cycle = min(cycles[len(cycles) // 4], FARTHEST_WIDTHS * width)
    span = int(cycle := min(cycle, longest))
    if span < width + 3:
        return None
    points = rises[:, None] + stretches[:, None] * np.arange(-span, span)
    lag = 0.0 if vibration else max(1.0, width / 3)
    moving = np.zeros(2 * span, bool)
    for trace in traces:
        if vibration:
            moving |= _shaking(_typical(_at(trace, points)))
        else:
            quick, slow = (_changes(trace, points, stretches * own) for own in (lag, width))
            moving |= _moving(quick, float(np.nan_to_num(_typical(np.abs(slow))).max()), smallest)
    busy = moving[:span] | moving[span:]
    busy[: int(width) + 1] = busy[-1] = True
    marks = np.flatnonzero(busy)
    if len(marks) == span:
        return None
    rest = int(np.diff(marks).argmax())
    after = max(width, marks[rest] + 1 - lag / 4)
    before = max(1.0, span - marks[rest + 1] + 1 - lag / 4)
    # The very shortest cycle is no sure guide to the load, but the margins had better fit into it.
    idle = cycle - before - after
    if len(cycles) and not vibration and cycles[0] > 1.15 * (before + after):
        idle = min(idle, cycles[0] - before - after)
    return Extent(float(before), float(after), float(idle))


def _at(trace: Floats, points: Floats) -> Floats:
    values: Floats = np.interp(points, np.arange(len(trace)), trace, left=np.nan, right=np.nan)
    return values


def _changes(trace: Floats, points: Floats, lags: Floats) -> Floats:
    return _at(trace, points + lags[:, None] / 2) - _at(trace, points - lags[:, None] / 2)


def _typical(values: Floats) -> Floats:
    """The lower median over the strokes, so that what only one of two has does not count."""
    seen = (~np.isnan(values)).sum(axis=0)
    middle = np.where(seen >= min(2, len(values)), (seen - 1) // 2, -1)
    return np.sort(values, axis=0)[middle, np.arange(values.shape[1])]


def _moving(changes: Floats, swing: float, smallest: float) -> Bools:
    """Where (strokes, bins) of change exceed the drift, and the noise and hum of the quietest stretch."""
    movement = _typical(np.abs(changes - np.median(changes[~np.isnan(changes)])))
    seen = movement[~np.isnan(movement)]
    if len(seen) < 4:
        return np.zeros(len(movement), bool)
    stretch = max(3, min(len(seen) // 10, len(movement) // 16))
    noise = sliding_window_view(seen, stretch).max(axis=1).min()
    limit = noise * (1.6 + 2.4 / np.sqrt(len(changes)))
    if seen.max() < 2 * limit:  # a dead channel
        return np.zeros(len(movement), bool)
    moving: Bools = movement > max(smallest * max(float(swing), float(seen.max())), limit)
    return moving


def _shaking(strength: Floats) -> Bools:
    calm, tallest = np.nanquantile(strength, [0.2, 1.0])
    shaking: Bools = strength > max(1.8 * calm, calm + 0.12 * (tallest - calm))
    return shaking
