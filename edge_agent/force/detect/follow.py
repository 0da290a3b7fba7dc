"""Looks for the next stroke of a known pattern."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edge_agent.force.detect.mend import mend
from edge_agent.force.detect.pattern import REACH_WIDTHS, SAME_SPEED, Pattern, outlines, shapes
from edge_agent.force.detect.pulses import Pulse, is_jump, pulses
from edge_agent.force.detect.traces import prominence, unrest, view
from edge_agent.types import Bools, Floats

WEAKEST = 0.2  # of the usual height
USUAL_HEIGHTS = (0.27, 3.0)
STRETCHES = (0.2, 6.0)  # from one stroke to the next
# Wear and thickness change a pulse's width too, so the whole shape chooses among stretches near its own.
_NEAR_STRETCHES = np.array([0.86, 0.93, 1.0, 1.075, 1.16])


class Sighting(NamedTuple):
    """Lengths are in samples."""

    anchor: float
    height: float
    width: float
    stretch: float  # against the pattern
    room: float  # how much of the margin after the load is idle, from 0 to 1
    familiar: bool  # it fits the pattern, and nothing else happens around it
    plausible: bool  # it may pass for a stroke among others
    distinct: bool  # it may pass for one even alone


class Pending(NamedTuple):
    """A pulse that cannot be judged before the signal reaches `until`."""

    until: float


def look(samples: Floats, pattern: Pattern, skip: float, ended: bool) -> Sighting | Pending | None:
    """The first stroke anchored after `skip` in (channels, samples), which hold no earlier load."""
    seen = _first(samples, pattern, skip, ended)
    if isinstance(seen, Sighting) and not seen.familiar and abs(math.log(seen.stretch)) > 2 * SAME_SPEED:
        # At another speed the bins were too wide or too narrow for a fair comparison.
        again = _first(samples, pattern.stretched(seen.stretch), skip, ended)
        if isinstance(again, Sighting) and again.familiar and abs(again.anchor - seen.anchor) < seen.width:
            return again._replace(stretch=seen.stretch * again.stretch)
    return seen


def _first(samples: Floats, pattern: Pattern, skip: float, ended: bool) -> Sighting | Pending | None:
    size = pattern.bin_size
    traces, raw = view(samples, size, pattern.vibration)
    trace, missing = pattern.polarity * traces[pattern.channel], np.isnan(raw[pattern.channel])
    open_hole = mend(trace, missing, pattern) if missing.any() else None
    scene = _Scene(samples, traces, trace, missing, pattern)
    heights = prominence(trace, int(REACH_WIDTHS * pattern.width / size))
    for pulse in pulses(trace, heights, WEAKEST * pattern.height):
        broken = missing[max(0, int(pulse.rise) - 1) : int(pulse.fall) + 3].any()
        stretch = 1.0 if pattern.vibration or broken else pulse.width * size / pattern.width
        anchor = (pulse.rise + 0.5) * size
        if anchor <= skip or not STRETCHES[0] < stretch < STRETCHES[1]:
            continue
        options = [1.0] if abs(math.log(stretch)) < SAME_SPEED else [1.0, *stretch * _NEAR_STRETCHES]
        until = anchor + size + pattern.lookahead * max(options)
        if open_hole is not None and open_hole * size < until:
            until = max(until, open_hole * size + 2 * pattern.window)
        if until > samples.shape[1] and not ended:
            return Pending(until)
        if not scene.is_forerunner(pulse, stretch):
            return scene.judge(pulse, np.array(options))
    return None


@dataclass(slots=True)
class _Scene:
    samples: Floats
    traces: Floats  # (channels, bins)
    trace: Floats  # the lead channel, with the load upwards
    missing: Bools
    pattern: Pattern

    def is_forerunner(self, pulse: Pulse, stretch: float) -> bool:
        """Whether a much taller pulse follows within the same stroke, as blanking follows clamping."""
        pattern, trace = self.pattern, self.trace
        ahead = max(pattern.hold * stretch, 1.3 * pattern.before) / pattern.bin_size
        later = trace[int(pulse.fall) : int(pulse.rise + ahead) + 2]
        top = trace[int(pulse.rise) : int(pulse.fall) + 2].max()
        taller = later > top + (pattern.outgrown - 1) * pulse.height
        if not taller.any():
            return False
        # After a pulse of full height it may as well be a reset jump, so it has to come down again.
        rest = trace[int(pulse.fall) + int(taller.argmax()) : int(pulse.rise + 1.3 * ahead) + 2]
        comes_down = (np.maximum.accumulate(rest) - rest).max() > 0.5 * pattern.outgrown * pulse.height
        return bool(pattern.vibration or pulse.height < 0.7 * pattern.height or comes_down)

    def judge(self, pulse: Pulse, stretches: Floats) -> Sighting:
        pattern, size = self.pattern, self.pattern.bin_size
        starts = pulse.rise - stretches * (pattern.before / size)
        stops = pulse.rise + stretches * (pattern.after / size)
        likenesses = shapes(outlines(self.trace, starts, stops) / pulse.height) @ pattern.shape
        best = int(likenesses.argmax())
        if 1 - likenesses[0] < 1.3 * (1 - likenesses[best]):
            best = 0
        stretch, likeness = float(stretches[best]), float(likenesses[best])
        start, stop = max(0, int(starts[best])), int(stops[best]) + 1
        anchor, width, share = (pulse.rise + 0.5) * size, pulse.width * size, pulse.height / pattern.height
        lead_in = self.traces[:, max(0, start - 2 * (stop - start)) : start]
        lead_out = self.traces[:, stop : stop + int(stretch * pattern.margin / size)]
        stray = np.maximum(unrest(lead_in), unrest(lead_out))
        calm = bool((stray <= max(1.0, share) * np.array(pattern.unrest)).all())
        room = (
            1.0
            if pattern.vibration
            else _room(
                lead_out[pattern.channel], self.traces[pattern.channel, start], max(1.0, share), pattern
            )
        )
        if likeness >= pattern.likeness and calm and USUAL_HEIGHTS[0] < share < USUAL_HEIGHTS[1]:
            return Sighting(anchor, pulse.height, width, stretch, room, True, True, True)
        whole = stop <= len(self.trace) and starts[best] > -1 and not self.missing[start:stop].any()
        solid = share > 0.5 and 0.5 < width / pattern.width < 2
        plausible = likeness > 0.7 or solid or (not whole and share > 0.4)
        if plausible and not pattern.vibration:
            own = self.samples[pattern.channel]
            plausible = not is_jump(own, anchor, width, pattern.polarity * pulse.height, size)
        distinct = plausible and (calm or likeness > 0.95 or self.missing[start:stop].any())
        stretch = (
            stretch if likeness > (0.85 if stretch > 1 else 0.93) else 1.0
        )  # rather too long than too short
        return Sighting(anchor, pulse.height, width, stretch, room, False, plausible, bool(distinct))


def _room(lead_out: Floats, idle: float, share: float, pattern: Pattern) -> float:
    """Less than 1 where the next load, or a reset, begins in the margin and some idle is left before it."""
    moved = np.abs(lead_out - lead_out[:1]) > share * pattern.unrest[pattern.channel]
    if not moved.any() or abs(lead_out[-1] - idle) < abs(lead_out[0] - idle):  # the load is only dying away
        return 1.0
    room = (int(moved.argmax()) - pattern.width / pattern.bin_size / 2) / len(lead_out)
    return room if room > 0.1 else 1.0
