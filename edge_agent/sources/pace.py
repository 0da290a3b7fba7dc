"""Plays recorded time at a multiple of real time."""

from edge_agent.sources.base import Start


class Pace:
    def __init__(self, speed: float | None, start: Start) -> None:
        """No speed is no waiting."""
        self._speed, self._start = speed, start
        self._first: tuple[float, float] | None = None

    def wait_for(self, recorded_s: float) -> None:
        if self._speed:
            now = self._start.now()
            self._first = self._first or (now, recorded_s)
            self._start.stopping.wait(self._first[0] + (recorded_s - self._first[1]) / self._speed - now)
