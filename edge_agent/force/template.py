"""Learns from a tool's strokes which landmarks to align them on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edge_agent.force import landmarks
from edge_agent.force.align import MIN_DIP, Template, crop, place, profile
from edge_agent.force.landmarks import Band
from edge_agent.force.phases import Span, find_phases
from edge_agent.types import Floats

_BANDS: tuple[Band, ...] = (landmarks.MIDDLE, (0.1, 0.25), (0.7, 0.85))
_MAX_DIP_JITTER = 0.01
_MIN_LIKENESS = 0.95
_ALIKE_SHARE = 0.7  # of the curves; the rest may be faults
_MAX_PEAK_SCATTER = 0.25
_ACTIVE = 0.025  # of the peak
_MARGIN = 0.06
_SURVEY_POINTS = 512


def narrow_template(template: Template, curves: Sequence[Floats], window: Span) -> Template:
    """For the part between two shares of the span, aligned on its own load where it has one."""
    if window == (0.0, 1.0):
        return template
    start, length = template.span[0], template.span[1] - template.span[0]
    outer = replace(template, span=(start + window[0] * length, start + window[1] * length), phases={})
    inner = learn_template([crop(curve, outer)[1] for curve in curves])
    return replace(inner, within=outer) if inner else outer


def learn_template(curves: Sequence[Floats]) -> Template | None:
    """From cleaned curves of one tool. None where they share no one shape, as with vibration or noise."""
    peaks = [landmarks.top_force(curve) for curve in curves]
    if np.quantile(np.abs(np.log(peaks) - np.median(np.log(peaks))), _ALIKE_SHARE) > _MAX_PEAK_SCATTER:
        return None
    band, fall_band = _steep_band(curves, peaks), _steep_band([curve[::-1] for curve in curves], peaks)
    template = Template(band, fall_band, _load_share(curves, peaks, band, fall_band), 1.0, (0.0, 1.0), {})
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
        low, high = band[0] - 0.03, band[1] + 0.08
        times = [
            np.argmax(curve >= high * peak) - np.argmax(curve >= low * peak) + 2
            for curve, peak in zip(curves, peaks, strict=True)
        ]
        return float(np.median(times)) / (high - low)

    times = [crossing_time(band) for band in _BANDS]
    return next(band for band, time in zip(_BANDS, times, strict=True) if time <= 2.5 * min(times))


def _load_share(
    curves: Sequence[Floats], peaks: Sequence[float], band: Band, fall_band: Band
) -> float | None:
    """Where the load ends on the way to the dip, if the dip is deep and steady enough to align on."""
    marks = []
    for curve, peak in zip(curves, peaks, strict=True):
        start, end = landmarks.rise(curve, peak, band), landmarks.fall(curve, peak, fall_band)
        centre, depth = landmarks.dip(curve, start, end)
        rebound = curve[max(0, int(centre)) : max(0, int(centre + 1.5 * (end - start)))].max(initial=0)
        marks.append((max(end - start, 1e-3) / max(centre - start, 1e-3), depth / peak, rebound / peak))
    shares, depths, rebounds = np.array(marks).T
    share = float(np.median(shares))
    steady = len(shares) < 2 or np.median(np.abs(np.diff(shares))) < _MAX_DIP_JITTER * (1 + share)
    ringing = np.median(rebounds) > 0.7 * np.median(depths)  # its timing is the frame's, not the crank's
    return share if np.median(depths) > MIN_DIP and steady and not ringing else None
