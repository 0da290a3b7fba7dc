"""Decides when to follow the known pattern and when to learn anew, and places the strokes' windows."""

from dataclasses import dataclass, field
from typing import NamedTuple

from edge_agent.force.detect.follow import STRETCHES, Pending, Sighting, look
from edge_agent.force.detect.learn import learn
from edge_agent.force.detect.limits import LONGEST_CYCLE_S, MEMORY_S
from edge_agent.force.detect.pattern import REACH_WIDTHS, Pattern
from edge_agent.force.detect.review import Review
from edge_agent.force.detect.study import FEWEST_TO_REPEAT
from edge_agent.force.detect.tape import Tape

SAME_DIE = (0.8, 1.25)  # stretches that do not suggest another
SHORTEST_LOOK_S = 0.025
FAST_CYCLE_S = 0.3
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
    review: Review = field(default_factory=Review)
    wake: int = 0
    next_study: int = 0
    unclaimed: int = 0  # from here on the signal belongs to no stroke yet
    searched: float = 0.0  # no further stroke of the pattern is anchored before this
    last_anchor: float | None = None
    cycle: float = 0.0  # between the last two anchors
    doubt: float | None = None  # the anchor of a stroke that does not fit, and waits for those after it
    studied: float = 0.0  # up to here no stroke raises a doubt again
    hopeful_until: float = 0.0  # a study saw strokes, so the signal is kept even if the next sees none
    taught: list[float] = field(default_factory=list)  # the anchors that the last study found

    @property
    def settled(self) -> float:
        """No more strokes are anchored before this, unless they are of another die."""
        return self.unclaimed if self.pattern is None else max(self.unclaimed, self.searched)

    def restart(self, position: int) -> None:
        """Begins a signal that does not continue the one before."""
        self.wake = self.next_study = self.unclaimed = position
        self.searched = self.studied = self.hopeful_until = position
        self.last_anchor, self.doubt, self.taught, self.review.start = None, None, [], None

    def step(self, tape: Tape, now: int, ended: bool, cam_cycle: float | None) -> list[Window]:
        """The strokes that can be decided with the signal up to `now`."""
        windows = self._follow(tape, now, ended)
        while self._is_vouched_for(tape, now, ended):
            windows += self._follow(tape, now, ended)
        studied_from = None
        while (ended or now >= self.next_study) and (
            self.doubt is not None or studied_from != self.unclaimed
        ):
            studied_from = self.unclaimed
            if not self._study(tape, now, ended, cam_cycle):
                break
            windows += self._follow(tape, now, ended)
        if self.pattern is None:
            self.wake = self.next_study
        elif self.doubt is not None:
            pause = max(self.pattern.window / 2, (now - self.doubt) / 4)
            self.wake, self.review.start = min(self.next_study, now + int(pause) + 1), None
        elif not ended:
            self.pattern = self.review.check(
                self.pattern, tape, self.channels, self.unclaimed, now, cam_cycle
            )
        return windows

    def _follow(self, tape: Tape, now: int, ended: bool) -> list[Window]:
        """The strokes of the pattern, up to `now` or to the first doubt."""
        windows, rate = [], tape.sample_rate_hz
        while (pattern := self.pattern) and self.doubt is None:
            longest = STRETCHES[1] * pattern.window
            start = max(self.unclaimed, int(self.searched - STRETCHES[1] * (pattern.before + pattern.margin)))
            start += -start % pattern.bin_size
            # A long backlog is taken in pieces, so that the work does not grow with its square.
            stop = min(now, int(self.searched + 4 * longest))
            samples = tape.read(start, max(start, stop))[: self.channels]
            seen = look(samples, pattern, self.searched - start, ended and stop == now)
            if isinstance(seen, Sighting):
                anchor = start + seen.anchor
                rested = self.last_anchor is None or anchor - self.last_anchor > LONGEST_CYCLE_S * rate
                # After a stop, a pulse of another width is as likely another die as another speed.
                odd = not seen.familiar or (rested and not SAME_DIE[0] < seen.stretch < SAME_DIE[1])
                if odd and seen.plausible and anchor > self.studied:
                    self.doubt, self.next_study = (
                        anchor,
                        max(now, int(anchor + 3 * (pattern.period or pattern.window))),
                    )
                elif seen.familiar or self._passes(pattern, seen, anchor):
                    due = self._next_due(anchor, rate) + pattern.lookahead + 2 * pattern.bin_size
                    windows.append(self._claim(pattern, seen, anchor, rate))
                    if due > now and not ended:
                        self.wake = int(due) + 1
                        break
                else:
                    self.searched = anchor + seen.width
            elif isinstance(seen, Pending) and stop == now:
                self.wake = max(now, int(start + seen.until)) + 1
                break
            else:
                unfinished = (
                    2 * longest if seen else max(2 * REACH_WIDTHS * pattern.width, 2 * pattern.window)
                )
                self.searched = max(self.searched, stop - min(unfinished, 3 * longest))
                if stop == now:
                    pause = max(pattern.after + pattern.margin - pattern.width, SHORTEST_LOOK_S * rate)
                    self.wake = now + int(pause) + 1
                    break
        return windows

    def _next_due(self, anchor: float, rate: float) -> float:
        """The next anchor of a fast press that keeps time, so that one look a stroke is enough."""
        before, self.cycle = self.cycle, anchor - (self.last_anchor or 0.0)
        steady = abs(self.cycle - before) < 0.03 * before and self.cycle < FAST_CYCLE_S * rate
        return anchor + 1.02 * self.cycle if steady else 0.0

    def _is_vouched_for(self, tape: Tape, now: int, ended: bool) -> bool:
        """Ends a doubt if the stroke after the odd one is familiar, for then the die is the same."""
        if self.pattern is None or self.doubt is None:
            return False
        start = min(now, int(self.doubt + self.pattern.after) + 1)
        seen = look(tape.read(start, now)[: self.channels], self.pattern, 0, ended)
        if not (isinstance(seen, Sighting) and seen.familiar and SAME_DIE[0] < seen.stretch < SAME_DIE[1]):
            return False
        self.studied, self.taught = self.doubt + self.pattern.width, [start + seen.anchor]
        self.doubt = None
        return True

    def _passes(self, pattern: Pattern, seen: Sighting, anchor: float) -> bool:
        """Whether an odd pulse counts: not if its load would swallow a stroke that the study found."""
        reach = pattern.after * seen.stretch
        if any(anchor + seen.width < taught < anchor + reach for taught in self.taught):
            return False
        return seen.plausible if self.taught else seen.distinct

    def _claim(self, pattern: Pattern, seen: Sighting, anchor: float, rate: float) -> Window:
        own = pattern.stretched(seen.stretch)
        if seen.familiar:  # a double sheet is wider as well as taller, at the same speed
            self.pattern = (own if seen.height < 1.5 * pattern.height else pattern).adapted(
                seen.height, seen.width
            )
        own = own.lengthened(seen.width)
        self.searched, self.unclaimed = anchor + own.hold, int(anchor + own.after) + 1
        self.next_study = self.unclaimed + int(SILENCE_S * rate + 2 * (own.period or own.window))
        self.last_anchor = anchor
        self.review.strokes += 1
        start = round(anchor - own.before - own.margin)
        stop = start + round(own.window - (1 - seen.room) * own.margin)
        return Window(anchor, start, stop, anchor - own.before, anchor + own.after)

    def _study(self, tape: Tape, now: int, ended: bool, cam_cycle: float | None) -> bool:
        """Learns from the unclaimed signal. True if there is something new to follow."""
        rate, start = tape.sample_rate_hz, min(self.unclaimed, now)
        lesson = learn(tape.read(start, now)[: self.channels], rate, cam_cycle, self.pattern)
        rises = [start + rise for rise in lesson.rises] if lesson else []
        latest = max([start if self.doubt is None else self.doubt, *rises])
        if rises:
            self.hopeful_until = latest + 2 * LONGEST_CYCLE_S * rate
        pause = min(max((now - start) / 3, STUDY_INTERVALS_S[0] * rate), STUDY_INTERVALS_S[1] * rate)
        self.next_study = now + int(pause) + 1
        full = self.next_study - start > MEMORY_S * rate
        stopped = now - latest > LONGEST_CYCLE_S * rate
        if not (ended or full or stopped or (lesson and lesson.sure)):
            return False
        if lesson and len(rises) >= (FEWEST_TO_REPEAT if self.pattern else 1):
            self.pattern, self.searched = lesson.pattern, start
            self.review.begin(lesson.pattern)
        elif self.pattern is None or self.doubt is None:
            hopeful = now < self.hopeful_until
            kept_s = MEMORY_S - 2 * STUDY_INTERVALS_S[1] if hopeful else LONGEST_CYCLE_S
            self.unclaimed = max(self.unclaimed, now - int(kept_s * rate))
            return False
        self.doubt, self.taught = None, rises
        self.studied = latest + self.pattern.window if rises else now
        return True
