"""Learns again now and then while the strokes flow, since a pattern can fit and still not be the best."""

import math
from dataclasses import dataclass

from edge_agent.force.detect.learn import learn
from edge_agent.force.detect.limits import MEMORY_S
from edge_agent.force.detect.pattern import Pattern
from edge_agent.force.detect.study import FEWEST_TO_REPEAT
from edge_agent.force.detect.tape import Tape

REVIEWED_STROKES = 16
LONGEST_WAIT_STROKES = 1024
LARGE_CHANGE = 0.3  # in height or width, as a logarithm: it may be another die


@dataclass(slots=True)
class Review:
    strokes: int = 0  # since the last review, or since the start of this one
    wait_strokes: int = REVIEWED_STROKES
    start: int | None = None  # of the signal that is being kept for a review
    height: float | None = None  # as last learned
    width: float | None = None

    def begin(self, pattern: Pattern, wait_strokes: int = REVIEWED_STROKES) -> None:
        self.strokes, self.wait_strokes, self.start = 0, wait_strokes, None
        self.height, self.width = pattern.height, pattern.width

    def check(
        self, pattern: Pattern, tape: Tape, channels: int, unclaimed: int, now: int, cam_cycle: float | None
    ) -> Pattern:
        """The pattern to go on with."""
        if self.start is None:
            ratios = (
                pattern.height / (self.height or pattern.height),
                pattern.width / (self.width or pattern.width),
            )
            if (
                self.strokes >= self.wait_strokes
                or max(abs(math.log(ratio)) for ratio in ratios) > LARGE_CHANGE
            ):
                self.start, self.strokes = unclaimed, 0
            return pattern
        if self.strokes < REVIEWED_STROKES and now - self.start < 0.8 * MEMORY_S * tape.sample_rate_hz:
            return pattern
        samples = tape.read(max(self.start, tape.start), now)[:channels]
        lesson = (
            learn(samples, tape.sample_rate_hz, cam_cycle, pattern)
            if self.strokes > FEWEST_TO_REPEAT
            else None
        )
        if lesson and len(lesson.rises) > FEWEST_TO_REPEAT:
            pattern = lesson.pattern
        self.begin(pattern, min(4 * self.wait_strokes, LONGEST_WAIT_STROKES))
        return pattern
