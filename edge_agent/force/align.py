"""Sub-sample alignment of strokes onto one grid.

A position on the grid is a multiple of the time between two landmarks: 0 is the rise of the load, and 1 is
the withdrawal dip, or the fall of the load where a tool has no dip. So the grid stretches with the press
speed, and does not depend on the sample rate or on where a stroke was cut from the stream.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from edge_agent.force import landmarks
from edge_agent.force.landmarks import Band
from edge_agent.force.phases import Span
from edge_agent.types import Floats

Placement: TypeAlias = tuple[float, float]  # the sample at grid position 0, and the samples per grid unit

MIN_DIP = 0.04  # of the peak


@dataclass(frozen=True)
class Template:
    """How the strokes of one tool are aligned."""

    band: Band  # the levels at which the rise is timed
    fall_band: Band
    load_share: float | None  # the grid position of the load's fall; None where that fall is position 1
    unit_samples: float  # per grid unit, in the strokes that it was learned from
    span: Span  # what carries force, with a margin
    phases: dict[str, Span]
    within: "Template | None" = (
        None  # for a station's window: the whole stroke's grid, with that window as span
    )


def place(curve: Floats, template: Template) -> Placement:
    offset = 0
    if template.within:
        offset, curve = crop(curve, template.within)
    peak = landmarks.top_force(curve)
    start = landmarks.rise(curve, peak, template.band)
    end = landmarks.fall(curve, peak, template.fall_band)
    length = end - start
    if template.load_share is not None:
        length /= template.load_share
        centre, depth = landmarks.dip(curve, start, end, start + length)
        length = centre - start if depth > MIN_DIP / 4 * peak else length
    return offset + start, max(length, 1e-3)


def crop(curve: Floats, template: Template) -> tuple[int, Floats]:
    origin, unit = place(curve, template)
    first = min(max(0, round(origin + template.span[0] * unit)), len(curve) - 1)
    return first, curve[first : max(first + 1, round(origin + template.span[1] * unit))]


def resample(curve: Floats, first: float, last: float, points: int) -> Floats:
    """The curve's means over `points` equal intervals, with zero force outside it.

    Taking means filters a faster signal as it is thinned; at the same rate it is linear interpolation.
    """
    step = (last - first) / points
    edges = (first + 0.5) + step * _counting(points + 1)
    summed = np.zeros(len(curve) + 1)
    np.add.accumulate(curve, out=summed[1:])
    area = np.interp(edges, _counting(len(summed)), summed)
    return (area[1:] - area[:-1]) / step


@lru_cache(maxsize=8)
def _counting(count: int) -> Floats:
    return np.arange(count, dtype=float)


def profile(curve: Floats, placement: Placement, span: Span, points: int) -> Floats:
    origin, unit = placement
    return resample(curve, origin + span[0] * unit, origin + span[1] * unit, points)
