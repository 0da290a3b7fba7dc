"""A timeline that never steps, and its relation to the wall clock, which may."""

import time
from collections.abc import Callable
from typing import Literal

EARLIEST_S = 1_767_225_600  # 2026-01-01: this software is younger, so an earlier clock was never set
STEP_S = 1.0
_SHOWN_AS_STEPPED_S = 600


class Clock:
    """Sources and the pipeline see only `now`. The wall clock enters when a message is written."""

    def __init__(self, read_wall: Callable[[], float] = time.time) -> None:
        self._read_wall = read_wall
        self._origin_s = read_wall() - time.monotonic()
        self._offset_s = 0.0
        self._stepped_at: float | None = None

    def now(self) -> float:
        return self._origin_s + time.monotonic()

    def wall(self, time_s: float | None = None) -> float:
        return (self.now() if time_s is None else time_s) + self._offset_s

    def look(self) -> float | None:
        """Follows the wall clock. Returns the size of a step since the last look."""
        before, wall_s, after = self.now(), self._read_wall(), self.now()
        step_s = wall_s - after - self._offset_s
        if abs(step_s) <= STEP_S + after - before:  # the thread may have slept between the readings
            return None
        self._offset_s += step_s
        self.note_step()
        return step_s

    def note_step(self) -> None:
        self._stepped_at = self.now()

    @property
    def condition(self) -> Literal["ok", "unset", "stepped"]:
        if self.wall() < EARLIEST_S:
            return "unset"
        recent = self._stepped_at is not None and self.now() - self._stepped_at < _SHOWN_AS_STEPPED_S
        return "stepped" if recent else "ok"
