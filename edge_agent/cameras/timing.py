"""How a triggered camera's frames lie against their moments, which tells an integrator the delay."""

from collections import deque
from statistics import median

from edge_agent.cameras.moments import Moment

_JUDGED = 20
_SCATTERED = 0.25  # the share of frames that miss their moments, beyond which those that hit may be chance


class Timing:
    def __init__(self, delay_ms: float) -> None:
        self._delay_s = delay_ms / 1000
        self._offsets_s: deque[float] = deque(maxlen=100)
        self._misses: deque[bool] = deque(maxlen=_JUDGED)
        self._period_s = 0.0
        self.restart_delay_ms: float | None = None

    def note(self, time_s: float, near: Moment) -> None:
        offset_s = time_s - near.time_s
        # Beyond half a period lie a stop or a gap, which say nothing about the delay.
        if near.runs_on and abs(offset_s) <= 0.55 * near.period_s:
            self._period_s = near.period_s
            self._offsets_s.append(offset_s)
            self._misses.append(abs(offset_s) > near.reach_s)

    def note_restart(self, before_s: float, time_s: float, restart: Moment) -> None:
        """Only the first frame after a standstill shows the whole strokes in the delay."""
        if before_s < restart.cut_s <= time_s and time_s - before_s > restart.period_s / 2:
            self.restart_delay_ms = 1000 * (time_s - restart.cut_s)

    @property
    def is_scattered(self) -> bool:
        return sum(self._misses) > max(1.0, _SCATTERED * len(self._misses))

    @property
    def measured_delay_ms(self) -> float | None:
        if not self._offsets_s:
            return None
        delay_s = self._delay_s + median(self._unwrapped_s())
        return 1000 * (delay_s + self._period_s if delay_s < -self._period_s / 4 else max(0.0, delay_s))

    @property
    def jitter_ms(self) -> float | None:
        if not self._offsets_s:
            return None
        middle_s = median(offsets_s := self._unwrapped_s())
        spreads_s = sorted(abs(offset_s - middle_s) for offset_s in offsets_s)
        return 1000 * spreads_s[int(0.9 * len(spreads_s))]

    def _unwrapped_s(self) -> list[float]:
        """Frames half a stroke off lie now before one moment and now after another."""
        if median(map(abs, self._offsets_s)) < self._period_s / 4:
            return list(self._offsets_s)
        return [offset_s + self._period_s * (offset_s < 0) for offset_s in self._offsets_s]
