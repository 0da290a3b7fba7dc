"""Finds the edges of a cam or trigger channel, whatever its levels and however it bounces."""

from dataclasses import dataclass, field

import numpy as np

from edge_agent.force.detect.limits import LONGEST_CYCLE_S
from edge_agent.force.detect.tape import Tape
from edge_agent.types import Floats, Ints

BOUNCE_S = 0.012  # changes closer than this are one change
SURVEY_INTERVAL_S = 0.5
FEWEST_EDGES = 4  # to trust two levels at once


@dataclass(slots=True)
class Cam:
    """Reads the tape's last row. Positions and lengths are in samples."""

    levels: list[float] | None = None  # it is low below the first and high above the second
    read: int = 0  # edges before this are known
    next_survey: int = 0
    last_edge: int = 0
    high: bool | None = None
    burst: list[int] = field(default_factory=list)  # the first change, the last, and the state before them
    dwell: int = 0  # the shorter of the last high and low times; 0 for a short trigger pulse
    last_dwell: int = 0

    def restart(self, position: int) -> None:
        self.read = self.next_survey = self.last_edge = position
        self.high, self.burst, self.dwell, self.last_dwell = None, [], 0, 0

    def edges(self, tape: Tape, now: int, ended: bool) -> list[tuple[int, bool]]:
        """The new (position, rising) edges up to `now`."""
        rate = tape.sample_rate_hz
        silent = self.levels is None or now - self.last_edge > 0.2 * LONGEST_CYCLE_S * rate
        if silent and (ended or now >= self.next_survey):
            self._survey(tape, now, ended)
        if self.levels is None:
            return []
        changes, self.high = _changes(tape.read(self.read, now)[-1], self.levels, self.high)
        high = bool(self.high) ^ (len(changes) % 2 == 1)
        found = []
        for change in (changes + self.read).tolist():
            if self.burst and change - self.burst[1] > BOUNCE_S * rate:
                found += self._close(high, rate)
            self.burst = [self.burst[0], change, self.burst[2]] if self.burst else [change, change, int(high)]
            high = not high
        if self.burst and (ended or now - self.burst[1] > BOUNCE_S * rate):
            found += self._close(high, rate)
        self.read = now
        return found

    def needed_from(self, now: int, sample_rate_hz: float) -> int:
        """The earliest sample that a survey may read."""
        return max(self.last_edge, now - int(3 * LONGEST_CYCLE_S * sample_rate_hz))

    def _close(self, high: bool, rate: float) -> list[tuple[int, bool]]:
        first, last, was_high = self.burst
        self.burst = []
        if high != bool(was_high):
            dwell = first - self.last_edge
            self.dwell, self.last_dwell, self.last_edge = min(dwell, self.last_dwell), dwell, last
            return [(first, high)]
        if self.dwell > 3 * BOUNCE_S * rate:
            return []  # a glitch on a cam that has a long window
        self.last_edge, self.dwell, self.last_dwell = last, 0, 0
        return [(first, True), (first, False)]

    def _survey(self, tape: Tape, now: int, ended: bool) -> None:
        """Takes new levels where the signal switches between two that the present ones do not part."""
        rate = tape.sample_rate_hz
        start = self.needed_from(now, rate) + (self.levels is not None)
        self.next_survey = now + int(max(SURVEY_INTERVAL_S * rate, (now - start) / 8))
        values = tape.read(min(start, now), now)[-1]
        levels = _two_levels(values[np.isfinite(values)])
        if levels is None:
            return
        changes = _changes(values, levels, None)[0]
        apart = np.diff(changes, prepend=-len(values)) > BOUNCE_S * rate
        if len(changes) == 0:
            return
        if self.levels is None:
            sure = ended or apart.sum() >= FEWEST_EDGES or len(values) - changes[0] > LONGEST_CYCLE_S * rate
        else:
            sure = apart.sum() >= FEWEST_EDGES and np.ptp(levels) > 0.1 * np.ptp(self.levels)
        if sure:
            self.levels, self.read, self.high, self.burst = levels, start, None, []


def _two_levels(values: Floats) -> list[float] | None:
    """The switching levels, if the values keep to two levels far apart against their noise."""
    if len(values) < 2:
        return None
    middle = (float(values.min()) + float(values.max())) / 2
    upper = values > middle
    if not upper.any():
        return None
    stride = 1 + len(values) // 4000
    low, high = float(np.median(values[~upper][::stride])), float(np.median(values[upper][::stride]))
    levels = [low + 0.35 * (high - low), low + 0.65 * (high - low)]
    some = values[::stride]
    astray = np.minimum(np.abs(some - low), np.abs(some - high)) > 0.2 * (high - low)
    spread = np.median(np.minimum(np.abs(some - low), np.abs(some - high)))
    return levels if astray.mean() < 0.15 and spread < 0.06 * (high - low) else None


def _changes(values: Floats, levels: list[float], high: bool | None) -> tuple[Ints, bool | None]:
    """Where a switch with two thresholds changes over, and its last state. NaN leaves it as it is."""
    above = values > levels[1]
    decided = np.flatnonzero(above | (values < levels[0]))
    if len(decided) == 0:
        return decided, high
    states = above[decided]
    before = np.append(states[0] if high is None else high, states[:-1])
    return decided[states != before], bool(states[-1])
