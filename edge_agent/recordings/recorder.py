"""The recorder's thread, and the bounded queue between it and the pipeline."""

import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from edge_agent.errors import InputError
from edge_agent.messages.part import PartMessage
from edge_agent.messages.recorder import RecorderHealth
from edge_agent.messages.reports import EventMessage
from edge_agent.news import News, PartNews, StrokeNews
from edge_agent.recordings.archive import Archive
from edge_agent.recordings.frames import Frames, shows_the_part
from edge_agent.recordings.journal import LIFE_EVENTS, Journal
from edge_agent.recordings.layout import FOLDER
from edge_agent.recordings.runs import Runs
from edge_agent.recordings.settings import MB, RecordingSettings
from edge_agent.recordings.trouble import Trouble

QUEUE_BYTES = 64 * 2**20
_MESSAGE_BYTES = 4096  # about what one takes in memory
_SPARE_BYTES = 4096 * _MESSAGE_BYTES  # of the queue, that only regrinds, mounts and inspections may use
_ROUND_S = 0.1
_UPKEEP_S = 1.0
_RETRY_S = 10.0
_STOCKTAKING_S = 3600.0
_CLOSING_S = 1.0  # of a stop's two seconds, after which only a life's events are taken
_TOO_SLOW = "The disk is too slow for the recorder, so some recordings are dropped."


class Recorder:
    def __init__(
        self,
        settings: RecordingSettings,
        state_dir: Path,
        press: str,
        *,
        simulated: bool,
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        """`simulated` is of the camera. A stroke's own signal says it of the force."""
        self._settings, self._folder, self._press, self._now = settings, state_dir / FOLDER, press, now
        self._queue: deque[tuple[News | PartMessage, int]] = deque()
        # Each count is changed by one thread only, so none needs a lock.
        self._heard_bytes = self._taken_bytes = self._unheard = self._unheard_noted = 0
        self._photos_to_skip = 0
        self._trouble = Trouble(now)
        self._archive: Archive | None = None
        self._runs, self._frames = Runs(settings.max_mb * MB), Frames(simulated=simulated)
        self._journal = Journal(settings.quantity)
        self._upkeep_s, self._stock_taken_s = now(), now() - _RETRY_S

    def hear(self, news: News) -> None:
        item: News | PartMessage = news
        size_bytes, room_bytes = _MESSAGE_BYTES, QUEUE_BYTES
        if isinstance(news, StrokeNews):
            size_bytes += news.stroke.samples.nbytes
        elif isinstance(news, PartNews):
            self._photos_to_skip -= 1
            if self._settings.frame_every and self._photos_to_skip < 0 and shows_the_part(news.message):
                self._photos_to_skip = self._settings.frame_every - 1
                size_bytes += news.pixels.nbytes
            else:
                item = news.message  # only to be counted
        elif news.kind in LIFE_EVENTS:
            self._photos_to_skip, room_bytes = 0, QUEUE_BYTES + _SPARE_BYTES
        if self._queue and self._heard_bytes - self._taken_bytes + size_bytes > room_bytes:
            self._unheard += 1
        else:
            self._heard_bytes += size_bytes
            self._queue.append((item, size_bytes))

    def run(self, stopping: threading.Event) -> None:
        while not stopping.wait(0 if self._queue else _ROUND_S):
            self.work()
        self.close()

    def health(self) -> RecorderHealth:
        # The thread may be stuck in a write, so what it has not noted yet is told here.
        archive, unnoted = self._archive, self._unheard - self._unheard_noted
        return RecorderHealth(
            used_bytes=archive.stock.used_bytes if archive else 0,
            written_bytes=archive.written_bytes if archive else 0,
            dropped=self._trouble.dropped + self._unheard,
            problem=self._trouble.problem or (_TOO_SLOW if unnoted else None),
        )

    def work(self) -> None:
        """One round: what has been heard, for a short while, and the upkeep that is due."""
        if (unheard := self._unheard) > self._unheard_noted:
            self._trouble.note(self._trouble.problem or _TOO_SLOW)
            self._unheard_noted = unheard
        self._guarded(self._take_stock)
        ends_s = self._now() + _ROUND_S
        while self._queue and self._now() < ends_s:
            self._guarded(self._take_next)
        if self._now() >= self._upkeep_s:
            self._upkeep_s = self._now() + _UPKEEP_S
            self._guarded(self._upkeep)

    def close(self) -> None:
        self._guarded(self._take_stock)
        ends_s = self._now() + _CLOSING_S
        while self._queue:
            item = self._queue[0][0]
            if self._now() < ends_s or (isinstance(item, EventMessage) and item.kind in LIFE_EVENTS):
                self._guarded(self._take_next)
            else:
                self._queue.popleft()
        if archive := self._archive:
            self._runs.close(archive)
            self._journal.write(archive, self._now(), closing=True)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except OSError as error:
            self._trouble.note_error(error)
            if self._archive:
                self._archive.is_stale = True
        except InputError as error:
            self._trouble.note(f"Nothing is recorded: {error}")
            self._archive = None

    def _take_stock(self) -> None:
        archive = self._archive
        if self._now() - self._stock_taken_s < (
            _STOCKTAKING_S if archive and not archive.is_stale else _RETRY_S
        ):
            return
        self._stock_taken_s = self._now()
        if archive:
            archive.take_stock()
        else:
            self._archive = Archive(self._settings, self._folder, self._press, self._now, self._trouble)

    def _upkeep(self) -> None:
        if archive := self._archive:
            if not self._queue:
                self._runs.rest(archive, self._now())
            self._journal.write(archive, self._now())
            archive.make_room()

    def _take_next(self) -> None:
        (item, size_bytes), archive = self._queue.popleft(), self._archive
        self._taken_bytes += size_bytes
        if isinstance(item, EventMessage):
            self._journal.take(item, self._frames.photos_of(archive, item.life) if archive else 0)
        if archive is None:
            self._trouble.dropped += isinstance(item, StrokeNews | PartNews)
        elif isinstance(item, StrokeNews):
            self._runs.take(archive, item, self._now())
        elif isinstance(item, PartNews):
            self._frames.take(archive, item)
        elif isinstance(item, PartMessage):
            self._frames.count(archive, item)
        elif item.kind == "alarm" and item.detail["active"] and not item.detail["acknowledged"]:
            self._runs.keep_around(archive, item.life, item.stroke, "alarm")
        elif item.kind in LIFE_EVENTS:
            if item.kind == "inspection":
                self._runs.keep_around(archive, item.life, item.stroke, "inspection")
            self._runs.turn_to(archive, item.life)
            self._journal.write(archive, self._now())
