"""Searches one stretch of signal for the strokes that stand out most, knowing nothing of the press."""

import math
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_agent.force.detect.anchors import anchors, beat_anchors
from edge_agent.force.detect.describe import describe
from edge_agent.force.detect.limits import LONGEST_CYCLE_S, SHORTEST_CYCLE_S
from edge_agent.force.detect.pattern import BINS_PER_BURST, REACH_WIDTHS, Pattern
from edge_agent.force.detect.pulses import Pulse, is_jump, pulses
from edge_agent.force.detect.survey import Lead, quantum, survey
from edge_agent.force.detect.traces import binned, bridged, despiked, prominence, shaking, view
from edge_agent.types import Floats

SURVEY_RATE_HZ = 10_000
FEWEST_TO_REPEAT = 3
ENOUGH_STROKES = 6  # where they are alike and keep time
MOST_STROKES = 20
MOST_PULSES = 200
MOST_LEADS = 4
LONGEST_BREAKING_S = 0.6  # no load that ends in a snap-through lasts longer
BASELINE_BINS = 17


class Lesson(NamedTuple):
    pattern: Pattern
    rises: list[float]  # the anchors it was learned from, in samples
    alike: bool  # their pulses are of one size
    sure: bool  # more strokes would not change it


@dataclass(slots=True)
class Study:
    samples: Floats
    sample_rate_hz: float
    cam_cycle: float | None
    old: Pattern | None
    may_vibrate: bool

    def best(self) -> Lesson | None:
        step = max(1, int(self.sample_rate_hz / SURVEY_RATE_HZ))
        quanta = quantum(self.samples[:, ::step])
        force = self._first(despiked(bridged(binned(self.samples, step))), step, quanta, False)
        if not self.may_vibrate or (force and len(force.rises) >= ENOUGH_STROKES):
            return force
        step *= 8
        vibration = self._first(bridged(binned(shaking(self.samples), step)), step, quanta, True)
        if vibration and len(vibration.rises) > max(ENOUGH_STROKES, 2 * len(force.rises) + 1 if force else 0):
            return vibration
        return force

    def _first(self, values: Floats, step: int, quanta: Floats, vibration: bool) -> Lesson | None:
        """The first lead that gives strokes, unless a later one gives far more."""
        best = None
        for lead in survey(values, quanta, vibration)[:MOST_LEADS]:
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
        skew = np.inf if vibration else (excess**3).mean() / (excess.var() ** 1.5 + 1e-300)
        likely = 1 if skew >= 0 else -1
        # A load that fills most of the cycle looks much the same upside down.
        for polarity in (likely, -likely) if abs(skew) < 0.7 else (likely,):
            if lesson := self._anchored(
                polarity * trace, polarity * excess, lead, size, step, polarity, vibration
            ):
                return lesson
        return None

    def _anchored(
        self, trace: Floats, excess: Floats, lead: Lead, size: int, step: int, polarity: int, vibration: bool
    ) -> Lesson | None:
        load = np.maximum(excess, 0.0)
        heights = np.minimum(load, prominence(trace, 2 * REACH_WIDTHS * lead.size * step // size))
        found = list(islice(pulses(trace, heights, 0.12 * heights.max()), MOST_PULSES))
        if not vibration:
            if found and self._swings(excess, found, size):
                return None
            found = [p for p in found if self._is_force(p, size, lead.channel, polarity)]
        if not found:
            return None
        shortest = SHORTEST_CYCLE_S * self.sample_rate_hz / size
        chosen, outgrown = (
            beat_anchors(found, excess)
            if vibration
            else anchors(found, shortest, self.cam_cycle and self.cam_cycle / size)
        )
        if not chosen:
            return None
        table = np.array([(p.rise + 0.5, p.width) for p in chosen[:MOST_STROKES]]) * size
        if vibration:
            table[:, 1] = np.maximum(table[:, 1], BINS_PER_BURST * size)
        elif len(table) >= FEWEST_TO_REPEAT and _unevenness(table[:, 1]) > 0.22:
            return None  # a press changes speed now and then, not with every stroke
        longest = LONGEST_CYCLE_S * self.sample_rate_hz
        described = describe(self.samples, lead.channel, polarity, vibration, table, longest, self.old)
        if described is None or not self._is_press(*described):
            return None
        pattern, rises = described
        alike = vibration or (_even(table[:, 1]) and _even(np.array([pulse.height for pulse in chosen])))
        sure = len(rises) >= MOST_STROKES or (
            len(rises) >= ENOUGH_STROKES * (1 + vibration) and alike and _even(np.diff(rises))
        )
        if self.old and len(rises) >= FEWEST_TO_REPEAT and math.isclose(pattern.window, self.old.window):
            sure = True  # it only confirms what was known
        return Lesson(replace(pattern, outgrown=outgrown), rises, alike, sure)

    def _swings(self, excess: Floats, found: list[Pulse], size: int) -> bool:
        """Whether the tallest pulses are the crests of a vibration. A force pushes mostly one way."""
        tallest = sorted(found, key=lambda pulse: -pulse.height)[:ENOUGH_STROKES]
        width = float(np.median([pulse.width for pulse in tallest]))
        reach = int(4 * width) + 8
        near = np.concatenate([excess[max(0, int(p.rise) - reach) : int(p.fall) + reach] for p in tallest])
        return bool(width * size < 0.01 * self.sample_rate_hz and near.sum() < 0.35 * np.abs(near).sum())

    def _is_force(self, pulse: Pulse, size: int, channel: int, polarity: int) -> bool:
        """A force builds up over time. A reset jumps."""
        width = pulse.width * size
        width_s = width / self.sample_rate_hz
        if width_s > 0.6 * LONGEST_CYCLE_S:
            return False
        own, change = self.samples[channel], polarity * pulse.height
        if width_s > LONGEST_BREAKING_S and is_jump(own, (pulse.fall + 0.5) * size, width, -change, size):
            return False
        return not is_jump(own, (pulse.rise + 0.5) * size, width, change, size)

    def _is_press(self, pattern: Pattern, rises: list[float]) -> bool:
        intervals_s = np.diff(rises) / self.sample_rate_hz
        if len(intervals_s) and np.median(intervals_s) < SHORTEST_CYCLE_S:
            return False
        if pattern.window > 1.5 * LONGEST_CYCLE_S * self.sample_rate_hz:
            return False
        lasting = pattern.width >= 0.002 * self.sample_rate_hz or pattern.after > 3 * pattern.width
        if not pattern.vibration and pattern.width >= 8 and lasting:
            return True
        # Spikes and knocks look the same as these, but keep no rhythm.
        if len(rises) < FEWEST_TO_REPEAT:
            return False
        return bool(np.median(intervals_s) < LONGEST_CYCLE_S) and _unevenness(intervals_s) < 0.1


def _unevenness(values: Floats) -> float:
    """The usual change from one to the next, as a logarithm."""
    return float(np.median(np.abs(np.diff(np.log(values)))))


def _even(values: Floats) -> bool:
    return bool(values.max() < 1.2 * values.min())


def _baseline(coarse: Floats, ratio: float, count: int) -> Floats:
    """A running median, which follows drift and steps but not pulses, at `ratio` times the resolution."""
    padded = np.pad(coarse, BASELINE_BINS // 2, mode="reflect")
    medians = np.partition(sliding_window_view(padded, BASELINE_BINS), BASELINE_BINS // 2, axis=1)
    centres = (np.arange(len(coarse)) + 0.5) * ratio - 0.5
    baseline: Floats = np.interp(np.arange(count), centres, medians[:, BASELINE_BINS // 2])
    return baseline
