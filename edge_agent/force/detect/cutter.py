"""Makes a Stroke of a window on the tape."""

from dataclasses import dataclass, field

from edge_agent.force.detect.finder import Window
from edge_agent.force.detect.limits import LONGEST_CYCLE_S
from edge_agent.force.detect.tape import Tape
from edge_agent.types import Stroke

STOP_CYCLES = 3.0  # a pause this much longer than the cycle before it is a stop


@dataclass(slots=True)
class Cutter:
    """Positions and lengths are in samples."""

    channels: int
    floor: int = 0  # the end of the last load, or the start of the signal
    last_anchor: float | None = None
    cycle_windows: float | None = None  # the last cycle, in windows, so that it stretches with them
    gaps: list[int] = field(default_factory=list)  # since the last anchor

    def restart(self, position: int) -> None:
        self.floor, self.last_anchor, self.gaps = position, None, []

    def forget_before(self, position: int) -> None:
        if self.gaps and self.gaps[0] < position:
            self.last_anchor, self.gaps = None, [gap for gap in self.gaps if gap >= position]

    def cut(self, tape: Tape, window: Window, now: int) -> Stroke:
        """Idle signal that is not there shortens the stroke. Load that is not there becomes NaN."""
        start = window.start if window.load_start < tape.start else max(window.start, tape.start, self.floor)
        stop = window.stop if window.load_stop > now else min(window.stop, now)
        start = min(start, int(window.anchor))
        samples = tape.cut(start, stop, now)[: self.channels]
        period_s = self._period_s(window, tape.sample_rate_hz)
        self.floor, self.last_anchor = int(window.load_stop) + 1, window.anchor
        self.gaps = [gap for gap in self.gaps if gap > window.anchor]
        return Stroke(samples, tape.time_s(start), period_s)

    def _period_s(self, window: Window, sample_rate_hz: float) -> float | None:
        if self.last_anchor is None or (self.gaps and self.gaps[0] <= window.anchor):
            return None
        cycle = window.anchor - self.last_anchor
        before, self.cycle_windows = self.cycle_windows, cycle / (window.stop - window.start)
        stopped = cycle > LONGEST_CYCLE_S * sample_rate_hz or (
            before and self.cycle_windows > STOP_CYCLES * before
        )
        return None if stopped else cycle / sample_rate_hz
