"""Tells a driver's thread when to take a frame, or of which stroke."""

import math
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from queue import Empty, Full, Queue

from edge_agent.cameras.base import WAIT_S, CameraSettings
from edge_agent.types import Cut

_LOOK_S = 0.02  # the forecast may change while the driver waits
_LATE_S = 0.02  # a trigger that is later than this is left out
_MOST_REQUESTS = 8


class Triggers:
    def __init__(self, settings: CameraSettings, now: Callable[[], float], *, has_strokes: bool) -> None:
        self._settings, self._now, self._has_strokes = settings, now, has_strokes
        self._plan: list[tuple[int, float]] = []  # replaced whole
        self._fired_seq = self._fired_s = -math.inf
        self._requests: Queue[Cut] = Queue(_MOST_REQUESTS)

    def plan(self, forecast: Iterable[tuple[int, float]]) -> None:
        """A stroke is told only after its cut, so most triggers are set by forecast. Pairing checks them."""
        lead, every = self._settings.delay_strokes, self._settings.every
        self._plan = [(seq, time_s) for seq, time_s in forecast if (seq - lead) % every == 0]

    def request(self, cut: Cut) -> None:
        """Where the camera cannot keep up, it gets fewer requests."""
        if cut.stroke % self._settings.every == 0:
            with suppress(Full):
                self._requests.put_nowait(cut)

    def await_request(self) -> Cut | None:
        with suppress(Empty):
            return self._requests.get(timeout=WAIT_S)
        return None

    def await_trigger(self, stopping: threading.Event) -> bool:
        give_up_s = self._now() + WAIT_S
        while (now_s := self._now()) < give_up_s and not stopping.is_set():
            seq, due_s = self._next(now_s)
            if due_s <= now_s:
                self._fired_seq, self._fired_s = seq, now_s
                return True
            stopping.wait(min(due_s - now_s, _LOOK_S))
        return False

    def _next(self, now_s: float) -> tuple[int, float]:
        if not self._has_strokes:
            return 0, self._fired_s + self._settings.interval_s
        # A forecast that ran on into a stop has used up the numbers of the strokes that follow the stop.
        fired_seq = self._fired_seq if now_s < self._fired_s + 1.0 else -math.inf
        coming = (each for each in self._plan if each[0] > fired_seq and each[1] > now_s - _LATE_S)
        return next(coming, (0, math.inf))
