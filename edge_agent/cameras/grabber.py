"""The driver's thread: it connects, takes frames and connects again, and waits for nothing but the camera."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from contextlib import closing

import numpy as np

from edge_agent.cameras.base import Camera, CameraFault, CameraSettings, Link, Shot
from edge_agent.types import Pixels

log = logging.getLogger(__name__)
RETRY_S = (0.1, 5.0)  # the first pause, which doubles up to the second
SILENCE_S = 10.0  # without a frame from a free-running camera
HUNG_S = 30.0  # longer than any timeout of a driver
STEADY_S = 3.0  # for which a connection holds before its fault ends
_HUNG = "The camera's driver does not answer. Check the camera, its cable or its share."


def same_picture(one: Pixels | None, other: Pixels | None) -> bool:
    """A sensor's noise makes any two frames differ, which a few rows show at little cost."""
    if one is None or other is None:
        return False
    return np.array_equal(one[::64], other[::64]) and np.array_equal(one, other)


class Grabber:
    """Other threads read `connected`, `fault` and `frames`."""

    def __init__(
        self,
        camera: Camera,
        settings: CameraSettings,
        link: Link,
        take: Callable[[Shot, tuple[str, ...]], None],
    ) -> None:
        self._camera, self._settings, self._link, self._take = camera, settings, link, take
        self._runs_free = settings.trigger == "free" and not (camera.ON_REQUEST and link.has_strokes)
        self._renewing = threading.Event()
        self._failures: deque[str] = deque(maxlen=3)  # since the connection was last steady
        self._fault: str | None = None
        self._moved_s, self._pause_s = link.now(), RETRY_S[0]
        self._connected = False
        self._before: Shot | None = None
        self.frames = 0

    @property
    def connected(self) -> bool:
        return self._connected and not self.fault

    @property
    def fault(self) -> str | None:
        return self._fault or (_HUNG if self._link.now() > self._moved_s + HUNG_S else None)

    def renew(self) -> None:
        """From any thread: makes the connection anew."""
        self._renewing.set()

    def run(self) -> None:
        while not self._link.stopping.is_set():
            try:
                self._read()
            except CameraFault as fault:
                self._fail(str(fault))
            except OSError as error:
                self._fail(f"The camera cannot be read: {error.strerror or type(error).__name__}.")

    def _read(self) -> None:
        link, began_s, seen_s = self._link, None, None
        self._renewing.clear()
        with closing(self._camera.shots(link)) as shots:
            for shot in shots:
                if link.stopping.is_set() or self._renewing.is_set():
                    return
                self._moved_s = now_s = link.now()
                seen_s = now_s if shot or seen_s is None else seen_s
                if shot or not self._runs_free:
                    self._connected, began_s = True, began_s or now_s
                    if now_s >= began_s + STEADY_S:
                        self._failures.clear()
                        self._fault, self._pause_s = None, RETRY_S[0]
                elif now_s > seen_s + SILENCE_S:
                    raise CameraFault(
                        "The camera runs free, but sends no frames. Check it and camera.trigger."
                    )
                if shot:
                    self._pass_on(shot, now_s)
        if not link.stopping.is_set():
            raise CameraFault("The camera stopped sending frames. Check its power and its cable.")

    def _pass_on(self, shot: Shot, now_s: float) -> None:
        flags = {
            "stale": now_s - shot.time_s > self._settings.stale_s,
            "frozen": same_picture(shot.raw, self._before.raw if self._before else None),
        }
        self._before = shot
        self.frames += 1
        self._take(shot, tuple(word for word, holds in flags.items() if holds))

    def _fail(self, reason: str) -> None:
        """One hiccup raises no alarm, and a standing alarm changes its text only for a lasting reason."""
        if not self._failures:
            log.warning("%s", reason)
        self._connected, self._moved_s = False, self._link.now()
        self._failures.append(reason)
        if self._failures.count(reason) == 3 or (len(self._failures) > 1 and not self._fault):
            self._fault = reason
        self._link.stopping.wait(self._pause_s)
        self._pause_s = min(2 * self._pause_s, RETRY_S[1])
