"""Decides when to follow the known pattern and when to learn anew, and places the strokes' windows."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from edge_agent.force.detect.follow import STRETCHES, Pending, Sighting, look
from edge_agent.force.detect.learn import ENOUGH_STROKES, FEWEST_TO_REPEAT, Lesson, learn
from edge_agent.force.detect.limits import LONGEST_CYCLE_S, MEMORY_S
from edge_agent.force.detect.pattern import REACH_WIDTHS, Pattern
from edge_agent.force.detect.tape import Tape

SHORTEST_LOOK_S = 0.025
STUDY_INTERVALS_S = (0.25, 2.0)
SILENCE_S = 1.5  # without a stroke, before the signal is searched for those of another die


class Window(NamedTuple):
    """Positions on the tape."""

    anchor: float
    start: int
    stop: int
    load_start: float
    load_stop: float


@dataclass(slots=True)
class Finder:
    """Acts only when the tape reaches `wake`, and sees it only that far, so block sizes cannot matter."""

    channels: int
    pattern: Pattern | None = None
    wake: int = 0
    unclaimed: int = 0  # from here on the signal belongs to no stroke yet
    searched: float = 0.0  # no stroke of the pattern is anchored before this
    trusted: float = 0.0  # up to here the pattern has been checked against the signal
    doubt: float | None = None  # the anchor of a stroke that does not fit, and waits for those after it
    next_study: int = 0

    def restart(self, position: int) -> None:
        """Begins a signal that does not continue the one before."""
        self.wake = self.unclaimed = self.next_study = position
        self.searched = self.trusted = position
        self.doubt = None

    @property
    def settled(self) -> float:
        """No more strokes are anchored before this, unless they are of another die."""
        return self.unclaimed if self.pattern is None else max(self.unclaimed, self.searched)

    def step(self, tape: Tape, now: int, ended: bool, cam_cycle: float | None) -> list[Window]:
        windows: list[Window] = []
        studied = -1
        while True:
            if self.pattern and self.doubt is None:
                found = len(windows)
                pending = self._follow(tape, now, ended, windows)
                if self.doubt is not None or len(windows) > found:
                    wait_s = STUDY_INTERVALS_S[0] if self.doubt is not None else SILENCE_S
                    self.next_study = self.unclaimed + int(wait_s * tape.sample_rate_hz)
                    if self.doubt is None:
                        self.next_study += int(2 * (self.pattern.period or self.pattern.window))
                if pending:
                    return windows
            if not (ended or now >= self.next_study) or (studied == self.unclaimed and self.doubt is None):
                break
            studied = self.unclaimed
            if not self._study(tape, now, ended, cam_cycle):
                break
        if self.pattern is None or self.doubt is not None:
            self.wake = self.next_study
        return windows

    def _follow(self, tape: Tape, now: int, ended: bool, windows: list[Window]) -> bool:
        """Adds the strokes up to `now` or the first doubt. True if one more is under way."""
        while pattern := self.pattern:
            size = pattern.bin_size
            behind = max(STRETCHES[1] * (pattern.before + pattern.margin), 2 * pattern.window)
            start = max(self.unclaimed, int(self.searched - behind))
            start += -start % size
            # A long backlog is taken in pieces, so that the work does not grow with its square.
            stop = min(now, int(self.searched + 4 * STRETCHES[1] * pattern.window))
            samples = tape.read(start, max(start, stop))[: self.channels]
            seen = look(samples, pattern, self.searched - start, ended and stop == now)
            if isinstance(seen, Sighting):
                anchor = start + seen.anchor
                if not seen.familiar and anchor > self.trusted:
                    self.doubt = anchor
                    self.searched = max(self.searched, anchor - pattern.window)
                    return False
                if seen.familiar or seen.plausible:
                    windows.append(self._claim(pattern, seen, anchor))
                else:
                    self.searched = anchor + seen.width
                continue
            if isinstance(seen, Pending) and stop == now:
                self.wake = max(now + 1, int(start + seen.until) + 1)
                return True
            unfinished = STRETCHES[1] * pattern.window if seen else 0.0
            self.searched = max(self.searched, stop - unfinished - 2 * REACH_WIDTHS * pattern.width)
            if stop == now:
                pause = max(
                    pattern.after + pattern.margin - pattern.width, SHORTEST_LOOK_S * tape.sample_rate_hz
                )
                self.wake = now + int(pause) + 1
                break
        return False

    def _claim(self, pattern: Pattern, seen: Sighting, anchor: float) -> Window:
        if seen.stretch != 1:
            pattern = pattern.stretched(seen.stretch)
        start = round(anchor - pattern.before - pattern.margin)
        load_start, load_stop = anchor - pattern.before, anchor + pattern.after
        self.searched = self.unclaimed = int(load_stop) + 1
        if seen.familiar:
            ratio = seen.width / pattern.width
            # Wear widens the pulse without slowing the press.
            worn = not pattern.vibration and not 0.93 < ratio < 1.07
            width = pattern.width * ratio**0.1 if worn else pattern.width
            pattern = replace(
                pattern, height=pattern.height * (seen.height / pattern.height) ** 0.1, width=width
            )
        self.pattern = pattern
        return Window(anchor, start, start + round(pattern.window), load_start, load_stop)

    def _study(self, tape: Tape, now: int, ended: bool, cam_cycle: float | None) -> bool:
        """Learns from the unclaimed signal. True if there is something new to follow."""
        rate = tape.sample_rate_hz
        start = min(self.unclaimed, now)
        lesson = learn(tape.read(start, now)[: self.channels], rate, cam_cycle)
        if lesson and self.pattern and lesson.pattern.vibration and not self.pattern.vibration:
            lesson = None  # a force sensor that only shakes is on an idle press
        rises = [start + rise for rise in lesson.rises] if lesson else []
        doubt = start if self.doubt is None else self.doubt
        pause = min(max((now - start) / 3, STUDY_INTERVALS_S[0] * rate), STUDY_INTERVALS_S[1] * rate)
        self.next_study = now + int(pause) + 1
        full = self.next_study - start > MEMORY_S * rate
        stopped = now - max([doubt, *rises]) > LONGEST_CYCLE_S * rate
        if not (ended or full or stopped or len(rises) >= ENOUGH_STROKES):
            return False
        if lesson and len(rises) >= (FEWEST_TO_REPEAT if self.pattern else 1):
            self._adopt(lesson)
            self.searched = start
            self.trusted = max(doubt, rises[-1]) + lesson.pattern.window
        elif self.pattern and self.doubt is not None:
            self.trusted = max([doubt, *rises]) + self.pattern.window
        else:
            keep = MEMORY_S - 2 * STUDY_INTERVALS_S[1] if lesson and not stopped else LONGEST_CYCLE_S
            self.unclaimed = max(self.unclaimed, now - int(keep * rate))
            return False
        self.doubt = None
        return True

    def _adopt(self, lesson: Lesson) -> None:
        """Takes the new pattern, but keeps the window as it was if that still fits."""
        old, new = self.pattern, lesson.pattern
        if old and (old.channel, old.polarity) == (new.channel, new.polarity):
            slack = 0.25 * min(old.margin, new.margin)
            if (
                max(abs(old.before - new.before), abs(old.after - new.after), abs(old.margin - new.margin))
                < slack
            ):
                new = replace(new, margin=(old.window - new.before - new.after) / 2)
        self.pattern = new
