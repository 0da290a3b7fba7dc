"""The acquisition thread: it connects, reads and connects again, and waits for nothing but the device."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing

import numpy as np

from edge_agent.acquisition.backlog import Backlog, Break
from edge_agent.acquisition.driver import SILENCE_S, DeviceFault, Loss, Stream
from edge_agent.acquisition.settings import LiveSettings
from edge_agent.acquisition.timeline import PUNCTUAL_S, Timeline
from edge_agent.types import Block, Floats

log = logging.getLogger(__name__)
BOOT_S = 3.0  # more is allowed before the first sample, since opening a port restarts some boards
WILDEST_VOLTS = 1e6  # so that nothing overflows further on
RETRY_S = (0.1, 2.0)  # the first pause, which doubles up to the second
CLOSING_S = 0.7  # for the driver to stop the device
MOST_LOSSES = 10  # in a second; more are one fault, not a flood of gaps


class Reader(threading.Thread):
    """Other threads read its public attributes, each of which is replaced whole."""

    def __init__(
        self, stream: Callable[[], Stream], settings: LiveSettings, now: Callable[[], float]
    ) -> None:
        super().__init__(name="acquisition", daemon=True)
        self._stream, self._settings, self._now = stream, settings, now
        self.backlog = Backlog(settings.actual_rate_hz)
        self._stopping = threading.Event()
        self.condition: DeviceFault | bool = False  # True while samples are vouched for
        self.measured_rate_hz: float | None = None
        self.moved_at = time.monotonic()
        self.error: Exception | None = None  # a defect, which must end the agent

    def run(self) -> None:
        pause_s = RETRY_S[0]
        while not self._stopping.is_set():
            try:
                self._read()
            except (DeviceFault, OSError) as error:
                pause_s = RETRY_S[0] if self.condition is True else min(2 * pause_s, RETRY_S[1])
                self._report(error if isinstance(error, DeviceFault) else _as_fault(error))
                self._stopping.wait(pause_s)
            except Exception as error:
                self.error = error
                return

    def stop(self) -> None:
        self._stopping.set()
        self.join(CLOSING_S)

    def _read(self) -> None:
        """One connection. What is still held when it fails is dropped, for the fault may have begun in it."""
        settings = self._settings
        timeline = Timeline(settings.actual_rate_hz, settings.rate_tolerance_pct / 100)
        held: deque[tuple[int, int, Floats | Loss]] = deque()
        lost_at: deque[float] = deque(maxlen=MOST_LOSSES)
        heard_s, stale_before_s = None, self._now() - PUNCTUAL_S
        with closing(self._stream()) as stream:
            for item in stream:
                if self._stopping.is_set():
                    return
                self.moved_at, now_s, start = time.monotonic(), self._now(), timeline.count
                heard_s = heard_s or now_s + BOOT_S
                if isinstance(item, Loss):
                    if item.scans < 1:
                        raise DeviceFault(item.cause, "The device's count of samples went backwards.")
                    timeline.count += item.scans
                    held.append((start, timeline.count, item))
                    lost_at.append(now_s)
                    if len(lost_at) == MOST_LOSSES and now_s - lost_at[0] < 1:
                        raise DeviceFault(item.cause, "Samples are lost all the time. Check the cable.")
                elif item is not None and len(item):
                    heard_s = now_s
                    volts = np.clip(item, -WILDEST_VOLTS, WILDEST_VOLTS).astype(np.float32, copy=False)
                    held.append((start, start + len(item), volts))
                    try:
                        timeline.arrive(len(item), now_s)
                    finally:
                        self.measured_rate_hz = timeline.measured_rate_hz or self.measured_rate_hz
                    while held and held[0][1] <= timeline.vouched:
                        start, _, content = held.popleft()
                        # What lay in a buffer before the connection has had no check of its rate.
                        if (time_s := timeline.time_s(start)) >= stale_before_s:
                            self._pass_on(content, time_s)
                elif now_s - heard_s > SILENCE_S:
                    raise DeviceFault("silence", f"The device has sent no samples for {SILENCE_S:g} s.")
        raise DeviceFault("unplugged", "The device closed the connection.")

    def _pass_on(self, content: Floats | Loss, time_s: float) -> None:
        if isinstance(content, Loss):
            self.backlog.put(Break(content.cause, time_s))
            return
        if self.condition is not True:
            log.info("The device delivers %.5g samples a second on each channel.", self.measured_rate_hz)
            self.condition = True
        self.backlog.put(Block(content, time_s))

    def _report(self, fault: DeviceFault) -> None:
        if not (isinstance(self.condition, DeviceFault) and self.condition.cause == fault.cause):
            log.warning("%s Trying again.", fault)
        # A copy, since the traceback would keep the failed connection's samples alive.
        self.condition, self.moved_at = DeviceFault(fault.cause, str(fault)), time.monotonic()
        self.backlog.put(Break(fault.cause, self._now()))


def _as_fault(error: OSError) -> DeviceFault:
    if isinstance(error, TimeoutError):
        return DeviceFault("silence", "The device does not answer. Check its power, cable and address.")
    return DeviceFault("unplugged", f"The device cannot be reached ({error}). Check its power and cable.")
