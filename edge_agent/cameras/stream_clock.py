"""Puts a stream's own timestamps on the agent's timeline.

Buffers and a busy box only ever make a frame late, so the least late frames show how the two clocks lie.
"""

import math
from collections import deque

_DRIFT = 5e-4  # more than two crystals differ by
_SETTLING_S = 1.0  # a stream begins with what was buffered while it was opened
_WINDOW_S = 5.0


class StreamClock:
    def __init__(self) -> None:
        self._stamp_s = self._offset_s = self._began_s = math.inf
        self._lateness: deque[tuple[float, float]] = deque()  # (came_s, late_s) in the window, both rising

    @property
    def behind_s(self) -> float:
        """How late even the best of the latest frames was: a backlog, or else stamps that run slow."""
        return self._lateness[0][1]

    def place(self, stamp_s: float, came_s: float) -> tuple[float, float]:
        """A frame's time, and how far that may be off. Without rising stamps, it is the time that it came."""
        step_s, self._stamp_s = stamp_s - self._stamp_s, stamp_s
        crept_s = self._offset_s + _DRIFT * step_s if step_s > 0 else math.inf
        self._offset_s, self._began_s = min(crept_s, came_s - stamp_s), min(self._began_s, came_s)
        time_s = stamp_s + self._offset_s
        while self._lateness and self._lateness[-1][1] >= came_s - time_s:
            self._lateness.pop()
        self._lateness.append((came_s, came_s - time_s))
        while self._lateness[0][0] < came_s - _WINDOW_S:
            self._lateness.popleft()
        return time_s, math.inf if came_s < self._began_s + _SETTLING_S else self.behind_s
