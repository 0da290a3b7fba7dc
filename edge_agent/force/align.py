"""Sub-sample alignment of strokes onto one grid.

A position on the grid is a multiple of the time between two landmarks: 0 is the rise of the load, and 1 is
the withdrawal dip, or the fall of the load where a tool has no dip. So the grid stretches with the press
speed, and does not depend on the sample rate or on where a stroke was cut from the stream.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from edge_agent.force import landmarks
from edge_agent.force.landmarks import Band
from edge_agent.force.phases import Span, find_phases
from edge_agent.types import Floats

Placement: TypeAlias = tuple[float, float]  # the sample at grid position 0, and the samples per grid unit

_BANDS: tuple[Band, ...] = (landmarks.MIDDLE, (0.1, 0.25), (0.7, 0.85))
_MIN_DIP = 0.04  # of the peak
_MAX_DIP_JITTER = 0.01
_MIN_LIKENESS = 0.95
_ALIKE_SHARE = 0.7  # of the curves; the rest may be faults
_MAX_PEAK_SCATTER = 0.25
_ACTIVE = 0.025  # of the peak
_MARGIN = 0.06
_SURVEY_POINTS = 512


@dataclass(frozen=True)
class Template:
    """How the strokes of one tool are aligned."""

    band: Band
    load_share: float | None  # the grid position of the load's fall; None where that fall is position 1
    unit_samples: float  # per grid unit, in the strokes that it was learned from
    span: Span  # what carries force, with a margin
    phases: dict[str, Span]


def place(curve: Floats, template: Template) -> Placement:
    peak = landmarks.top_force(curve)
    start = landmarks.rise(curve, peak, template.band)
    end = landmarks.fall(curve, peak)
    length = end - start
    if template.load_share is not None:
        centre, depth = landmarks.dip(curve, start, end)
        length = centre - start if depth > _MIN_DIP / 4 * peak else length / template.load_share
    return start, max(length, 1e-3)


def resample(curve: Floats, first: float, last: float, points: int) -> Floats:
    """The curve's means over `points` equal intervals, with zero force outside it.

    Taking means filters a faster signal as it is thinned; at the same rate it is linear interpolation.
    """
    step = (last - first) / points
    edges = (first - 0.5) + step * np.arange(points + 1)
    area = np.interp(edges, np.arange(-1, len(curve), dtype=float), np.concatenate(([0.0], curve.cumsum())))
    return (area[1:] - area[:-1]) / step


def profile(curve: Floats, placement: Placement, span: Span, points: int) -> Floats:
    origin, unit = placement
    return resample(curve, origin + span[0] * unit, origin + span[1] * unit, points)


def part_of(span: Span, window: Span) -> Span:
    """The part of `span` between two shares of it."""
    start, length = span[0], span[1] - span[0]
    return start + window[0] * length, start + window[1] * length


def learn_template(curves: Sequence[Floats]) -> Template | None:
    """From cleaned curves of one tool. None where they share no one shape, as with vibration or noise."""
    peaks = [landmarks.top_force(curve) for curve in curves]
    if np.quantile(np.abs(np.log(peaks) - np.median(np.log(peaks))), _ALIKE_SHARE) > _MAX_PEAK_SCATTER:
        return None
    band = _steep_band(curves, peaks)
    template = Template(band, _load_share(curves, peaks, band), 1.0, (0.0, 1.0), {})
    placements = np.array([place(curve, template) for curve in curves])
    origins, units = placements.T
    lengths = np.array([len(curve) for curve in curves])
    seen = float(np.median(-origins / units)), float(np.median((lengths - 1 - origins) / units))
    if np.median(units) < 3 or seen[1] <= seen[0]:
        return None
    shapes = np.array(
        [
            profile(curve, placement, seen, _SURVEY_POINTS) / peak
            for curve, placement, peak in zip(curves, placements, peaks, strict=True)
        ]
    )
    typical = np.median(shapes, axis=0)
    misfit = np.quantile(np.square(shapes - typical).sum(axis=1), _ALIKE_SHARE)
    if typical.max() < 0.5 or misfit > (1 - _MIN_LIKENESS) * (typical @ typical):
        return None
    positions = np.linspace(*seen, 2 * _SURVEY_POINTS + 1)[1::2]
    noise = 1.9 * np.median(np.abs(shapes - typical)) / np.sqrt(len(curves))
    active = positions[np.abs(typical) > min(0.25, max(_ACTIVE, 5 * noise))]
    margin = _MARGIN * (active[-1] - active[0])
    span = max(seen[0], float(active[0] - margin)), min(seen[1], float(active[-1] + margin))
    phases = find_phases(typical, positions, span) if template.load_share else {}
    return replace(template, unit_samples=float(np.median(units)), span=span, phases=phases)


def _steep_band(curves: Sequence[Floats], peaks: Sequence[float]) -> Band:
    """The middle of the rise, unless an earlier hump tops out there and would make its time jump."""

    def crossing_time(band: Band) -> float:
        low, high = band[0] - 0.03, band[1] + 0.03
        times = [
            np.argmax(curve >= high * peak) - np.argmax(curve >= low * peak) + 1
            for curve, peak in zip(curves, peaks, strict=True)
        ]
        return float(np.median(times)) / (high - low)

    times = [crossing_time(band) for band in _BANDS]
    return next(band for band, time in zip(_BANDS, times, strict=True) if time <= 2.5 * min(times))


def _load_share(curves: Sequence[Floats], peaks: Sequence[float], band: Band) -> float | None:
    """Where the load ends on the way to the dip, if the dip is deep and steady enough to align on."""
    marks = []
    for curve, peak in zip(curves, peaks, strict=True):
        start, end = landmarks.rise(curve, peak, band), landmarks.fall(curve, peak)
        centre, depth = landmarks.dip(curve, start, end)
        marks.append((max(end - start, 1e-3) / max(centre - start, 1e-3), depth / peak))
    shares, depths = np.array(marks).T
    share = float(np.median(shares))
    steady = len(shares) < 2 or np.median(np.abs(np.diff(shares))) < _MAX_DIP_JITTER * (1 + share)
    return share if np.median(depths) > _MIN_DIP and steady else None
