"""From a camera to photos of parts. The driver and the model each have a thread, which nothing waits for."""

import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial

import cv2

from edge_agent.cameras.base import CameraSettings, Link, Shot, camera_class
from edge_agent.cameras.choice import Pick, Sampler, Tally
from edge_agent.cameras.grabber import Grabber
from edge_agent.cameras.moments import cut_time_s
from edge_agent.cameras.pairing import Pairer
from edge_agent.cameras.triggers import Triggers
from edge_agent.cameras.troubles import NO_FRAMES, Hunger, describe_unusable
from edge_agent.cameras.viewer import Viewer
from edge_agent.messages.camera import CameraHealth
from edge_agent.messages.reports import EventMessage
from edge_agent.news import News, StrokeNews
from edge_agent.types import Cut, PartSeen, Pixels
from edge_agent.vision.model import VisionModel

_TURN_S = 0.02
_CLOSING_S = 1.5
_MOST_NEWS = 256  # what falls out shows as a jump in seq, which is a gap
_WAITING_SHARE = 0.75  # of the buffer is for frames that wait for their stroke, the rest for the model's


class CameraLine:
    def __init__(
        self,
        settings: CameraSettings,
        now: Callable[[], float],
        model_of: Callable[[str | None], VisionModel | None],
        deliver: Callable[[PartSeen, Pixels], bool],
        *,
        has_strokes: bool,
    ) -> None:
        """`model_of` a tool, or of the mounted one for None. `deliver` says whether the pipeline had room."""
        camera = camera_class(settings.kind)(settings)
        self._settings, self._now, self._has_strokes = settings, now, has_strokes
        self._on_request = camera.ON_REQUEST
        self._news: deque[StrokeNews | None] = deque(maxlen=_MOST_NEWS)  # None is a gap
        self._stopping = threading.Event()
        self._error: BaseException | None = None
        self._triggers = triggers = Triggers(settings, now, has_strokes=has_strokes)
        await_trigger = partial(triggers.await_trigger, self._stopping)
        link = Link(now, self._stopping, has_strokes, await_trigger, triggers.await_request)
        self._grabber = Grabber(camera, settings, link, self._take)
        waiting_bytes = int(_WAITING_SHARE * settings.buffer_mb * 1e6)
        self._viewer = Viewer(
            model_of,
            deliver,
            settings.buffer_mb * 10**6 - waiting_bytes,
            expects_parts=has_strokes or settings.trigger == "hardware",
        )
        self._lock = threading.Lock()  # for the three below. The pipeline's thread never takes it.
        self._pairer, self._sampler = Pairer(settings, waiting_bytes), Sampler(settings)
        self._hunger = Hunger(settings)
        self._figures = self._take_figures()

    def hear(self, news: News) -> None:
        if isinstance(news, StrokeNews):
            self._news.append(news)
        elif isinstance(news, EventMessage) and news.kind == "gap":
            self._news.append(None)

    def run(self, stopping: threading.Event) -> None:
        cv2.setNumThreads(1)
        threads = [
            self._spawn("camera-driver", self._grabber.run),
            self._spawn("camera-model", partial(self._viewer.run, self._stopping)),
        ]
        try:
            while not stopping.wait(_TURN_S):
                if self._error:
                    raise self._error
                self._turn()
        finally:
            self._stopping.set()
            give_up_at = time.monotonic() + _CLOSING_S
            for thread in threads:
                thread.join(max(0.0, give_up_at - time.monotonic()))

    def health(self) -> CameraHealth:
        """From any thread."""
        grabber, viewer, (paired, measured) = self._grabber, self._viewer, self._figures
        tally = paired + viewer.tally
        return CameraHealth(
            kind=self._settings.kind,
            simulated=self._settings.simulated,
            connected=grabber.connected,
            fault=grabber.fault or (NO_FRAMES if self._hunger.is_starved else None),
            unusable=describe_unusable(self._pairer.lost.cause or viewer.unusable.cause),
            frame_size=viewer.frame_size,
            frames=grabber.frames,
            photos=tally["photos"],
            flagged=viewer.flagged,
            spare=tally["spare"],
            unpaired=tally["unpaired"],
            dropped=tally["dropped"],
            unreadable=tally["unreadable"],
            measured_delay_ms=measured[0],
            jitter_ms=measured[1],
            restart_delay_ms=measured[2],
        )

    def _take(self, shot: Shot, quality: tuple[str, ...]) -> None:
        with self._lock:
            self._hunger.note_frame()
            if shot.cut:
                self._viewer.put(Pick(shot, quality, shot.cut))
            elif self._has_strokes:
                self._pairer.add(shot, quality, self._now())
            elif pick := self._sampler.choose(shot, quality):
                self._viewer.put(pick)
            else:
                self._pairer.tally["spare"] += 1

    def _turn(self) -> None:
        now_s, moments = self._now(), self._pairer.moments
        with self._lock:
            for _ in range(len(self._news)):
                if news := self._news.popleft():
                    self._take_stroke(news, now_s)
                else:
                    moments.interrupt()
            for pick in self._pairer.settle(now_s):
                self._viewer.put(pick)
            if self._settings.trigger == "software":
                self._triggers.plan(moments.forecast(now_s - _TURN_S))
            if self._hunger.strikes(now_s):
                self._grabber.renew()
            self._figures = self._take_figures()

    def _take_stroke(self, news: StrokeNews, now_s: float) -> None:
        message, stroke = news.message, news.stroke
        cut = Cut(message.seq, message.tool, message.life, message.stroke)
        self._hunger.note_stroke(now_s)
        if self._on_request:
            self._triggers.request(cut)
            return
        if stroke.elapsed > 1:
            self._pairer.moments.interrupt()
        is_empty = sum(each.kind == "empty_stroke" for each in message.anomalies) == len(message.channels)
        self._pairer.moments.add(
            cut,
            cut_time_s(stroke, news.setup.signal.sample_rate_hz),
            now_s,
            after_stop=stroke.period_s is None,
            sure=message.force.peak is not None and not is_empty,
        )

    def _take_figures(self) -> tuple[Tally, tuple[float | None, ...]]:
        timing = self._pairer.timing
        return self._pairer.tally.copy(), (
            timing.measured_delay_ms,
            timing.jitter_ms,
            timing.restart_delay_ms,
        )

    def _spawn(self, name: str, work: Callable[[], None]) -> threading.Thread:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                self._error = error

        thread = threading.Thread(target=guarded, name=name, daemon=True)
        thread.start()
        return thread
