"""The base of every live source: from a driver's volts to strokes and gaps."""

import atexit
import threading
import time
from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from edge_agent.acquisition.backlog import Item
from edge_agent.acquisition.driver import DeviceFault, Stream
from edge_agent.acquisition.outages import LONGEST_PART_S, Outages
from edge_agent.acquisition.reader import Reader
from edge_agent.acquisition.report import DeviceHealth, Probe
from edge_agent.acquisition.sensors import Sensors
from edge_agent.acquisition.settings import LiveSettings
from edge_agent.force.detect import Detector
from edge_agent.sources.base import Measured, Position, Source, SourceSettings, Start
from edge_agent.types import Block, Gap, Signal, Stroke

POLL_S = 0.1
LESSON_S = 1.0  # what the detector has learned is copied at most this often
SHORT_GAP_S = 1.0  # the sensors' history goes on across it
_NOT_WATCHING = Gap(0.0, None, "stopped")  # the press runs on before the first sample and after the last


class LiveSource(Source):
    """A driver sets `Settings` and `EXAMPLE`, and writes `stream`."""

    Settings: ClassVar[type[SourceSettings]] = LiveSettings

    def __init__(self, settings: LiveSettings) -> None:
        """Leaves the device alone, since it may not be there yet."""
        self.settings = settings
        self.signal = Signal(
            settings.actual_rate_hz,
            tuple(channel.name for channel in settings.channels),
            unit="kN",
            full_scale=tuple(channel.full_scale_kn for channel in settings.channels),
            has_cam=settings.cam is not None,
        )
        self._gains = np.array([channel.gain_kn_per_volt for channel in settings.channels], np.float32)
        self._prepare(Start(None, None, time.time, threading.Event()))

    @abstractmethod
    def stream(self) -> Stream:
        """One connection: open, yield what comes, and close in a `finally` or `with`.

        Yields (scans, inputs) in volts, a Loss, or None after WAIT_S without data. After DeviceFault or
        OSError, or when it ends, it is called again.
        """

    def measure(self, start: Start) -> Iterator[Measured]:
        self._prepare(start)
        if start.downtime:
            yield _with_open_outage(start.downtime, start.position), self._position()
        self._reader.start()
        atexit.register(self._reader.stop)  # a device that is left running may stay reserved
        try:
            while not start.stopping.is_set():
                self._turned_at = time.monotonic()
                if self._reader.error:
                    raise self._reader.error
                for item in self._reader.backlog.take(POLL_S):
                    if start.stopping.is_set():
                        return
                    for event in self._digest(item):
                        yield event, self._position()
                    self._turned_at = time.monotonic()
        finally:
            self._reader.stop()
            atexit.unregister(self._reader.stop)

    def health(self) -> DeviceHealth:
        """From any thread."""
        condition = self._reader.condition
        fault = condition if isinstance(condition, DeviceFault) else None
        return DeviceHealth(
            connected=condition is True,
            cause=fault.cause if fault else None,
            fault=str(fault) if fault else None,
            sample_rate_hz=self.signal.sample_rate_hz,
            measured_rate_hz=self._reader.measured_rate_hz,
            channels=self._sensors.channels if condition is True else (),
            scans=self._scans,
            gaps=dict(self._gaps),
        )

    def stalled_s(self) -> float:
        """How long acquisition or detection has stood still. Trying an absent device counts as progress."""
        return time.monotonic() - min(self._reader.moved_at, self._turned_at)

    def probe(self, seconds: float) -> Probe:
        """Measures for so long, in place of `measure`. Noise and range take three seconds."""
        stopping, origin_s = threading.Event(), time.time() - time.monotonic()
        timer = threading.Timer(seconds, stopping.set)
        timer.start()
        try:
            start = Start(None, None, lambda: origin_s + time.monotonic(), stopping)
            events = [event for event, _ in self.measure(start)]
        finally:
            timer.cancel()
        events += self._detector.feed(_NOT_WATCHING)
        strokes = [event for event in events if isinstance(event, Stroke)]
        return Probe(self.health(), tuple(each for each in strokes if np.isfinite(each.samples).all()))

    def _prepare(self, start: Start) -> None:
        learned = start.position and start.position["detector"]
        self._detector = Detector.restore(self.signal, learned) if learned else Detector(self.signal)
        self._detector.feed(_NOT_WATCHING)
        self._learned, self._learned_at = self._detector.learned(), -np.inf
        self._reader = Reader(self.stream, self.settings, start.now)
        self._outages = Outages(self.signal.sample_rate_hz, start.now())
        self._sensors = Sensors(self.signal)
        self._scans = 0
        self._turned_at = time.monotonic()
        self._gaps: dict[str, int] = {}

    def _digest(self, item: Item) -> Iterator[Stroke | Gap]:
        if gap := self._outages.gap_before(item):
            self._gaps = self._gaps | {gap.cause: self._gaps.get(gap.cause, 0) + 1}
            if (gap.duration_s or 0) > SHORT_GAP_S:
                self._sensors.restart()
            yield from self._detector.feed(gap)
            yield gap
        if isinstance(item, Block):
            samples_kn = item.samples[:, : len(self._gains)] * self._gains
            cam = item.samples[:, -1] if self.signal.has_cam else None
            strokes = self._detector.feed(Block(samples_kn, item.time_s, cam))
            self._scans += len(samples_kn)
            yield from strokes
            self._sensors.take(samples_kn, len(strokes))

    def _position(self) -> Position:
        if (now := time.monotonic()) >= self._learned_at + LESSON_S or not self._learned["pattern"]:
            self._learned, self._learned_at = self._detector.learned(), now
        return {"detector": self._learned, "outage_since_s": self._outages.open_since_s}


def _with_open_outage(downtime: Gap, position: Position | None) -> Gap:
    """An agent that stopped during an outage had not yet reported the last part of it."""
    since_s = position and position["outage_since_s"]
    if not since_s or downtime.duration_s is None:
        return downtime
    open_s = min(max(0.0, downtime.time_s - since_s), LONGEST_PART_S)
    return Gap(downtime.time_s - open_s, downtime.duration_s + open_s, downtime.cause)
