"""Gives one connection's scans their times, and vouches for those that came at the configured rate.

Lateness is a block's arrival less the time that its count of scans stands for. Buffers and a busy box only
add to it, so its lower edge is the device's own clock: a line, whose slope is the error of the rate.
"""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from edge_agent.acquisition.driver import DeviceFault

WINDOW_S = 0.1  # each gives one mark, its least late arrival
FEWEST_MARKS = 10  # to measure a rate
MOST_MARKS = 200
NEWEST_MARKS = 20
PATIENCE_MARKS = 30  # with nothing to vouch for, before it is a fault
STEADY_MARKS = 3  # on time in a row, so that a stream that only crosses the line does not pass
# A block vouches for what came a while before it. The nearer it is to the line, the shorter that while.
PUNCTUAL_S, SHORT_HOLD_S = 0.003, 0.03
ON_TIME_S, LONG_HOLD_S = 0.025, 0.5
STRAIGHT_S, STRAIGHT_MARKS = 0.01, 5  # of so many marks in a row, one is this near the first line
SLEW = 0.002  # how fast the scans' times are drawn to the line


class Mark(NamedTuple):
    late_s: float
    at_s: float


class Line(NamedTuple):
    through: Mark
    slope: float

    @classmethod
    def under(cls, marks: Sequence[Mark]) -> "Line":
        third = len(marks) // 3
        first, last = min(marks[:third]), min(marks[-third:])
        return cls(last, (last.late_s - first.late_s) / (last.at_s - first.at_s))

    def late_s(self, at_s: float) -> float:
        return self.through.late_s + self.slope * (at_s - self.through.at_s)

    def is_edge_of(self, marks: Sequence[Mark]) -> bool:
        """Not if scans were lost among them, however right the slope is from end to end."""
        errors_s = [mark.late_s - self.late_s(mark.at_s) for mark in marks]
        starts = range(len(marks) - STRAIGHT_MARKS + 1)
        return all(abs(min(errors_s[at : at + STRAIGHT_MARKS])) <= STRAIGHT_S for at in starts)


class Timeline:
    def __init__(self, sample_rate_hz: float, tolerance: float) -> None:
        self.count = 0  # of scans, the known losses included
        self.vouched = 0
        self.measured_rate_hz: float | None = None
        self._rate_hz, self._tolerance = sample_rate_hz, tolerance
        self._line: Line | None = None
        self._marks: deque[Mark] = deque(maxlen=MOST_MARKS)
        self._unvouched: list[Mark] = []
        self._window: list[Mark] = []
        self._steady = 0
        self._wary_until_s = self._arrived_s = 0.0
        self._stamped: tuple[int, float] | None = None

    def arrive(self, scans: int, now_s: float) -> None:
        """Raises DeviceFault when the stream has been off its rate for too long."""
        before, self.count = self.count, self.count + scans
        mark = Mark(now_s - self.count / self._rate_hz, now_s)
        # Of blocks that come in a burst, any one may seem punctual, and only the last tells the time.
        awaited = now_s - self._arrived_s >= scans / self._rate_hz / 2
        self._arrived_s = now_s
        if self._line:
            error_s = mark.late_s - self._line.late_s(now_s)
            if error_s < -PUNCTUAL_S:  # a fast stream, whose next block may seem punctual by being delayed
                self._wary_until_s = now_s + LONG_HOLD_S
            elif awaited and error_s <= PUNCTUAL_S and now_s >= self._wary_until_s:
                self._vouch(min(before, self.count - round(SHORT_HOLD_S * self._rate_hz)))
        self._window.append(mark)
        if now_s - self._window[0].at_s >= WINDOW_S or (awaited and scans >= WINDOW_S * self._rate_hz):
            least_late, self._window = min(self._window), []
            self._judge(least_late)
            self._vouch(min(before, self.count - round(LONG_HOLD_S * self._rate_hz)))
            if len(self._unvouched) >= PATIENCE_MARKS:
                raise self._fault()

    def time_s(self, position: int) -> float:
        """Of a scan that is vouched for. Ask in rising order; the answers rise too."""
        assert self._line
        counted_s, slope = position / self._rate_hz, self._line.slope
        time_s = self._line.through.at_s
        time_s += (counted_s + self._line.through.late_s - time_s) / (1 - slope)
        if self._stamped:
            step_s = (position - self._stamped[0]) / self._rate_hz / (1 - slope)
            expected_s = self._stamped[1] + step_s
            time_s = min(max(time_s, expected_s - SLEW * step_s), expected_s + SLEW * step_s)
        self._stamped = position, time_s
        return time_s

    def _judge(self, mark: Mark) -> None:
        self._unvouched.append(mark)
        if self._line and abs(mark.late_s - self._line.late_s(mark.at_s)) > ON_TIME_S:
            self._steady = 0
            return
        self._marks.append(mark)
        marks = list(self._marks)
        if len(marks) < FEWEST_MARKS:
            return
        # The newest marks are judged by the line and do not shape it, or it would follow a wrong rate.
        newest = min(NEWEST_MARKS, (len(marks) - FEWEST_MARKS) * 2 // 3) if self._line else 0
        line = Line.under(marks[: len(marks) - newest])
        self.measured_rate_hz = self._rate_hz * (1 - line.slope)
        if abs(line.slope) <= self._tolerance and (self._line or line.is_edge_of(marks)):
            self._steady = self._steady + 1 if self._line else STEADY_MARKS
            self._line = line
        else:
            self._steady = 0

    def _vouch(self, position: int) -> None:
        if self._steady >= STEADY_MARKS:
            self.vouched, self._unvouched = max(self.vouched, position), []

    def _fault(self) -> DeviceFault:
        slope = Line.under(self._unvouched).slope
        self.measured_rate_hz = self._rate_hz * (1 - slope)
        if abs(slope) <= self._tolerance:
            return DeviceFault("samples_lost", "The count of samples fell out of step with the clock.")
        return DeviceFault(
            "wrong_rate",
            f"The device delivers {self.measured_rate_hz:.5g} samples a second on each channel, "
            f"not {self._rate_hz:.6g}. Check source.sample_rate_hz and the device's own setting.",
        )
