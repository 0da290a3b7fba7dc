"""Learns the pattern of the strokes in a stretch of signal, knowing nothing of the press."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_agent.force.detect.anchors import anchors
from edge_agent.force.detect.describe import describe
from edge_agent.force.detect.limits import LONGEST_CYCLE_S, SHORTEST_CYCLE_S
from edge_agent.force.detect.pattern import BINS_PER_BURST, REACH_WIDTHS, Pattern, bin_size
from edge_agent.force.detect.pulses import Pulse, pulses
from edge_agent.force.detect.survey import Lead, quantum, survey
from edge_agent.force.detect.traces import binned, bridged, despiked, prominence, shaking, view
from edge_agent.types import Floats

SURVEY_RATE_HZ = 10_000
ENOUGH_STROKES = 6
FEWEST_TO_REPEAT = 3
MOST_STROKES = 16
MOST_LEADS = 4
BASELINE_BINS = 17


class Lesson(NamedTuple):
    pattern: Pattern
    rises: list[float]  # the anchors it was learned from, in samples


def learn(samples: Floats, sample_rate_hz: float, cam_cycle: float | None = None) -> Lesson | None:
    """The pattern of the earliest strokes in (channels, samples), or None if there are none."""
    lesson = _Study(samples, sample_rate_hz, cam_cycle).best()
    if lesson is None:
        return None
    # Tall strokes hide those of a lighter die before them.
    earlier_end = int(lesson.rises[0] - lesson.pattern.before - lesson.pattern.margin)
    if earlier_end > FEWEST_TO_REPEAT * SHORTEST_CYCLE_S * sample_rate_hz:
        earlier = _Study(samples[:, :earlier_end], sample_rate_hz, cam_cycle).best()
        if earlier and len(earlier.rises) >= FEWEST_TO_REPEAT and not earlier.pattern.vibration:
            return earlier
    return lesson


@dataclass(slots=True)
class _Study:
    samples: Floats
    sample_rate_hz: float
    cam_cycle: float | None

    def best(self) -> Lesson | None:
        step = max(1, int(self.sample_rate_hz / SURVEY_RATE_HZ))
        quanta = quantum(self.samples[:, ::step])
        force = self._first(despiked(bridged(binned(self.samples, step))), step, quanta, False)
        if force and len(force.rises) >= ENOUGH_STROKES:
            return force
        step *= 4
        vibration = self._first(bridged(binned(shaking(self.samples), step)), step, quanta / 4, True)
        if vibration and len(vibration.rises) > (2 * len(force.rises) + 1 if force else FEWEST_TO_REPEAT):
            return vibration
        return force

    def _first(self, values: Floats, step: int, quanta: Floats, vibration: bool) -> Lesson | None:
        """The first lead that gives strokes, unless a later one gives far more."""
        best = None
        for lead in survey(values, quanta, 0.4 if vibration else 0.15)[:MOST_LEADS]:
            lesson = self._follow_up(values[lead.channel], lead, step, vibration)
            if lesson and (best is None or len(lesson.rises) > 2 * len(best.rises) + 1):
                best = lesson
            if best and len(best.rises) >= FEWEST_TO_REPEAT:
                break
        return best

    def _follow_up(self, values: Floats, lead: Lead, step: int, vibration: bool) -> Lesson | None:
        fine = max(1, lead.size // (2 if vibration else 8))
        size = fine * step
        trace = view(self.samples[lead.channel, None], size, vibration)[0][0]
        excess = trace - _baseline(binned(values, lead.size), lead.size / fine, len(trace))
        polarity = 1 if vibration or (excess**3).sum() >= 0 else -1
        load = np.maximum(polarity * excess, 0.0)
        heights = np.minimum(load, prominence(polarity * trace, 2 * REACH_WIDTHS * lead.size // fine))
        found = list(pulses(polarity * trace, heights, 0.12 * heights.max()))
        if not vibration:
            found = [p for p in found if self._is_force(polarity * excess, polarity * trace, p, size)]
        if not found:
            return None
        shortest = SHORTEST_CYCLE_S * self.sample_rate_hz / size
        chosen, outgrown = anchors(found, shortest, self.cam_cycle and self.cam_cycle / size)
        table = np.array([(p.rise + 0.5, p.width) for p in chosen[:MOST_STROKES]]) * size
        if vibration:
            table[:, 1] = np.maximum(table[:, 1], BINS_PER_BURST * size)
        width = float(np.median(table[:, 1]))
        described = describe(
            self.samples, lead.channel, polarity, vibration, table, bin_size(width, vibration)
        )
        if described is None or not self._is_press(*described):
            return None
        return Lesson(replace(described[0], outgrown=outgrown), described[1])

    def _is_force(self, excess: Floats, trace: Floats, pulse: Pulse, size: int) -> bool:
        """A force builds up over time and pushes one way. A reset jumps, and a vibration swings."""
        rise, fall = int(pulse.rise), int(pulse.fall)
        if pulse.width * size > LONGEST_CYCLE_S / 2 * self.sample_rate_hz:
            return False
        near = excess[max(0, int(rise - 3 * pulse.width) - 4) : int(fall + 3 * pulse.width) + 5]
        if pulse.width * size < 0.01 * self.sample_rate_hz and near.sum() < 0.4 * np.abs(near).sum():
            return False
        return not is_jump(trace, pulse)

    def _is_press(self, pattern: Pattern, rises: list[float]) -> bool:
        intervals_s = np.diff(rises) / self.sample_rate_hz
        if len(intervals_s) and np.median(intervals_s) < SHORTEST_CYCLE_S:
            return False
        if pattern.window > 1.5 * LONGEST_CYCLE_S * self.sample_rate_hz:
            return False
        if not pattern.vibration and pattern.width >= max(8, 0.002 * self.sample_rate_hz):
            return True
        # Spikes and knocks look the same as these, but keep no rhythm.
        if len(rises) < FEWEST_TO_REPEAT:
            return False
        return bool(np.median(np.abs(np.log(intervals_s[1:] / intervals_s[:-1]))) < 0.1)


def is_jump(trace: Floats, pulse: Pulse) -> bool:
    """Whether the pulse begins with a step: nearly all of its height at once, where it had time for more."""
    rise = int(pulse.rise)
    reach = max(1, int(pulse.width / 40))
    gain = trace[min(rise + 1 + reach, len(trace) - 1)] - trace[max(0, rise - reach)]
    return bool(pulse.width > 10 and gain > 0.97 * pulse.height)


def _baseline(coarse: Floats, ratio: float, count: int) -> Floats:
    """A running median, which follows drift and steps but not pulses, at `ratio` times the resolution."""
    padded = np.pad(coarse, BASELINE_BINS // 2, mode="reflect")
    medians = np.partition(sliding_window_view(padded, BASELINE_BINS), BASELINE_BINS // 2, axis=1)
    centres = (np.arange(len(coarse)) + 0.5) * ratio - 0.5
    baseline: Floats = np.interp(np.arange(count), centres, medians[:, BASELINE_BINS // 2])
    return baseline
