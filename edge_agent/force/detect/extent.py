"""Where the load begins and ends, from the movement that returns with every stroke."""

from typing import NamedTuple

import numpy as np

from edge_agent.types import Bools, Floats

SMALLEST_LOAD = 0.012  # of a channel's own largest movement
FARTHEST_WIDTHS = 80  # the most pulse widths that are searched, and for one stroke alone:
FARTHEST_WIDTHS_ALONE = 24


class Extent(NamedTuple):
    """In bins."""

    before: float
    after: float
    idle: float  # between the closest two loads


def extent(
    traces: Floats, lead: int, rises: Floats, stretches: Floats, width: float, vibration: bool, longest: float
) -> Extent | None:
    """The cycle is parted at its longest rest. None if it has no rest."""
    cycles = np.sort(np.diff(rises) / np.minimum(stretches[:-1], stretches[1:]))
    cycle = FARTHEST_WIDTHS_ALONE * width
    if len(cycles):
        cycle = min(cycles[len(cycles) // 4 if vibration else 0], FARTHEST_WIDTHS * width)
    span = int(cycle := min(cycle, longest))
    if span < width + 3:
        return None
    points = rises[:, None] + stretches[:, None] * np.arange(-span, span)
    lag = 0.0 if vibration else max(1.0, width / 3)
    moving = np.zeros(2 * span, bool)
    for channel, trace in enumerate(traces):
        if vibration:
            moving |= _shaking(_typical(_at(trace, points)))
        else:
            half = stretches[:, None] * lag / 2
            moving |= _moving(_at(trace, points + half) - _at(trace, points - half), channel == lead)
    busy = moving[:span] | moving[span:]
    busy[: int(width) + 1] = busy[-1] = True
    marks = np.flatnonzero(busy)
    if len(marks) == span:
        return None
    rest = int(np.diff(marks).argmax())
    after = max(width, marks[rest] + 1 - lag / 4)
    before = max(1.0, span - marks[rest + 1] + 1 - lag / 4)
    return Extent(float(before), float(after), float(cycle - before - after))


def _at(trace: Floats, points: Floats) -> Floats:
    values: Floats = np.interp(points, np.arange(len(trace)), trace, left=np.nan, right=np.nan)
    return values


def _typical(values: Floats) -> Floats:
    """The lower median over the strokes, so that what only one of two has does not count."""
    seen = (~np.isnan(values)).sum(axis=0)
    middle = np.where(seen >= min(2, len(values)), (seen - 1) // 2, -1)
    return np.sort(values, axis=0)[middle, np.arange(values.shape[1])]


def _moving(changes: Floats, is_lead: bool) -> Bools:
    """Where (strokes, bins) of change exceed the drift and the noise."""
    seen = changes[~np.isnan(changes)]
    ranked = np.sort(seen)
    third = max(1, len(ranked) // 3)
    densest = int((ranked[third:] - ranked[:-third]).argmin())
    drift = ranked[densest + third // 2]
    noise = (ranked[densest + third] - ranked[densest]) / 0.86  # a third of a normal distribution
    movement = np.nan_to_num(_typical(np.abs(changes - drift)))
    tallest = movement.max()
    limit = noise * (1.5 + 3.5 / np.sqrt(len(changes)))
    if is_lead:  # where the load fills most of the cycle, the noise is overrated
        limit = min(limit, 0.12 * tallest)
    elif tallest < 2 * limit:  # a dead channel
        return np.zeros(len(movement), bool)
    moving: Bools = movement > max(SMALLEST_LOAD * tallest, limit)
    return moving


def _shaking(strength: Floats) -> Bools:
    calm, tallest = np.nanquantile(strength, [0.2, 1.0])
    shaking: Bools = strength > max(1.8 * calm, calm + 0.12 * (tallest - calm))
    return shaking
