"""Looks for the next stroke of a known pattern."""

import math
from typing import NamedTuple

import numpy as np

from edge_agent.force.detect.describe import SAME_SPEED
from edge_agent.force.detect.pattern import REACH_WIDTHS, Pattern, shapes
from edge_agent.force.detect.pulses import Pulse, pulses
from edge_agent.force.detect.traces import prominence, unrest, view
from edge_agent.types import Floats

WEAKEST = 0.2  # of the usual height
USUAL_HEIGHTS = (0.27, 3.0)
STRETCHES = (0.2, 6.0)  # from one stroke to the next
_NEAR_STRETCHES = np.array([0.86, 0.93, 1.0, 1.075, 1.16])


class Sighting(NamedTuple):
    """Lengths are in samples."""

    anchor: float
    height: float
    width: float
    stretch: float  # against the pattern
    familiar: bool  # it fits the pattern, and nothing else happens around it
    plausible: bool  # it may pass for a stroke when the pattern has been checked


class Pending(NamedTuple):
    """A pulse that cannot be judged before the signal reaches `until`."""

    until: float


def look(samples: Floats, pattern: Pattern, skip: float, ended: bool) -> Sighting | Pending | None:
    """The first stroke anchored after `skip` in (channels, samples), which hold no earlier load."""
    size = pattern.bin_size
    traces, raw = view(samples, size, pattern.vibration)
    trace = pattern.polarity * traces[pattern.channel]
    width = pattern.width / size
    heights = prominence(trace, int(REACH_WIDTHS * width))
    for pulse in pulses(trace, heights, WEAKEST * pattern.height):
        if (pulse.rise + 0.5) * size <= skip:
            continue
        holes = np.isnan(raw[pattern.channel, max(0, int(pulse.rise) - 1) : int(pulse.fall) + 3])
        broken = bool(holes.any())
        if broken and holes[:3].any() and not holes[-3:].any():
            pulse = Pulse(pulse.fall - width, pulse.fall, pulse.height)
        stretch = 1.0 if pattern.vibration or broken else pulse.width / width
        if not STRETCHES[0] < stretch < STRETCHES[1]:
            continue
        options = (
            np.ones(1) if abs(math.log(stretch)) < SAME_SPEED else np.append(1.0, stretch * _NEAR_STRETCHES)
        )
        ahead = max(pattern.after + pattern.margin, 1.5 * pattern.before) * max(1.0, options[-1])
        until = (pulse.rise + 0.5) * size + ahead + size
        if until > samples.shape[1] and not ended:
            return Pending(until)
        if _is_forerunner(trace, pulse, pattern, stretch):
            continue
        return _judge(traces, raw, trace, pulse, pattern, options)
    return None


def _is_forerunner(trace: Floats, pulse: Pulse, pattern: Pattern, stretch: float) -> bool:
    """Whether a much taller pulse follows within the same stroke, as blanking follows clamping."""
    ahead = max(pattern.after * stretch, 1.3 * pattern.before) / pattern.bin_size
    later = trace[int(pulse.fall) : int(pulse.rise + ahead) + 2]
    if len(later) < 2:
        return False
    climb = later - np.minimum.accumulate(later)
    top = float(trace[int(pulse.rise) : int(pulse.fall) + 2].max())
    taller = (climb > pattern.outgrown * pulse.height) & (later > top + (pattern.outgrown - 1) * pulse.height)
    if not taller.any():
        return False
    # After a pulse of full height it may as well be a reset jump, so it has to come down again.
    rest = trace[int(pulse.fall) + int(taller.argmax()) :]
    comes_down = (np.maximum.accumulate(rest) - rest).max() > 0.5 * pattern.outgrown * pulse.height
    return bool(pulse.height < 0.7 * pattern.height or comes_down)


def _judge(
    traces: Floats, raw: Floats, trace: Floats, pulse: Pulse, pattern: Pattern, options: Floats
) -> Sighting:
    size = pattern.bin_size
    starts, stops = (
        pulse.rise - options * (pattern.before / size),
        pulse.rise + options * (pattern.after / size),
    )
    likenesses = shapes(trace, starts, stops, pulse.height) @ np.array(pattern.shape)
    best = int(likenesses.argmax())
    if likenesses[0] > likenesses[best] - 0.005:
        best = 0
    stretch, likeness = float(options[best]), float(likenesses[best])
    start, stop = max(0, int(starts[best])), int(stops[best]) + 1
    share = pulse.height / pattern.height
    lead_in = traces[:, max(0, start - 2 * (stop - start)) : start]
    lead_out = traces[:, stop : stop + int(stretch * pattern.margin / size)]
    calm = (np.maximum(unrest(lead_in), unrest(lead_out)) <= max(1.0, share) * np.array(pattern.unrest)).all()
    whole = stop <= len(trace) and starts[best] > -1 and not np.isnan(raw[pattern.channel, start:stop]).any()
    fits = likeness >= pattern.likeness and calm and USUAL_HEIGHTS[0] < share < USUAL_HEIGHTS[1]
    solid = share > 0.5 and 0.5 < pulse.width * size / pattern.width < 2
    plausible = likeness > 0.7 or solid or (not whole and share > 0.4)
    if not (fits or likeness > 0.8):
        stretch = 1.0
    return Sighting(
        (pulse.rise + 0.5) * size, pulse.height, pulse.width * size, stretch, bool(fits), plausible
    )
