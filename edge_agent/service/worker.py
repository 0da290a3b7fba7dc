"""The pipeline's thread, sole owner of the state: take events, commit, and only then let others see it."""

import logging
import time
from collections import deque

from edge_agent.messages import topics
from edge_agent.messages.reports import describe_gap
from edge_agent.messages.requests import Reply
from edge_agent.mqtt.board import Board
from edge_agent.service.bookmark import Bookmark, stage_bookmark, stage_position
from edge_agent.service.clock import STEP_S, Clock
from edge_agent.service.config import Config
from edge_agent.service.desk import RELOAD_REFUSED, Desk
from edge_agent.service.health import Health
from edge_agent.service.inbox import Inbox, Order, Photo, Reloaded, SourceEnded, Stop
from edge_agent.service.listeners import open_listeners
from edge_agent.service.outlet import Outlet
from edge_agent.service.press import Press
from edge_agent.service.setups import Setups
from edge_agent.service.supervisor import Supervisor
from edge_agent.sources.base import Measured, Source
from edge_agent.store.store import Store
from edge_agent.types import Gap

log = logging.getLogger(__name__)
CONNECTS = "connects"
_BATCH_S = 0.05  # events that are already waiting share one commit, for at most this long
_IDLE_S = 0.1
_HEAD_START_S = 0.002  # for the publisher, before upkeep and listeners compete with it for Python's lock
_UPKEEP_S = 0.5
_REPORT_S = 10.0  # health is sent, and the time noted, at least this often
_MOST_UNANSWERED = 1000


class Worker:
    def __init__(
        self,
        config: Config,
        source: Source,
        setups: Setups,
        store: Store,
        board: Board,
        clock: Clock,
        last: Bookmark | None,
        inbox: Inbox,
    ) -> None:
        self._config, self._store, self._board, self._clock = config, store, board, clock
        self._press = Press(config, setups, store, clock)
        self._outlet = Outlet(config.press, self._press, store, clock)
        self._inbox = inbox
        listeners = open_listeners(config, clock.now, inbox, board, self._press.vision_of)
        self.listeners = listeners.by_name()
        self._health = Health(config, source, listeners, self._press, self._outlet, store, board, clock)
        self._desk = Desk(self._press, self._outlet, self._health, store, clock)
        self._supervisor = Supervisor(source.stalled_s)
        self._position = last.position if last else None
        self._staged_position: object = ()  # unlike any, so that another source's is replaced
        self._unanswered: deque[tuple[Order, Reply]] = deque(maxlen=_MOST_UNANSWERED)
        self._state_is_stale = True
        self._upkeep_at = self._report_at = 0.0
        self._shown_alarms: object = None
        self._shown_health: object = None
        self._connects = board.connects
        self._outlet.set_own_alarm(RELOAD_REFUSED, None)
        self._announce(last)
        self._finish_round(active=True)

    def run(self) -> Exception | None:
        """Until it is stopped, or the source has ended and all is delivered. Returns the source's error."""
        ended: SourceEnded | None = None
        self._supervisor.ready()
        while not (ended and self._is_delivered()):
            item, active = self._take_batch()
            self._finish_round(active=active)
            self._supervisor.pipeline_moved()
            if isinstance(item, Stop):
                if item.error:
                    raise item.error
                break
            if item:
                ended = item
                log.info("The source has ended.%s", " Delivering the outbox." if self._config.mqtt else "")
        self._supervisor.stopping()
        self._health.look_around(last_time=True)
        self._upkeep_at = self._report_at = 0.0
        self._finish_round(active=True)
        return ended.error if ended else None

    def _take_batch(self) -> tuple[SourceEnded | Stop | None, bool]:
        """Returns what ended the batch, and whether there was anything in it."""
        item, active, only_photos = self._inbox.take(_IDLE_S), False, True
        began_s = time.monotonic()
        while isinstance(item, tuple | Photo | Order | Reloaded):
            self._take(item)
            # A photo waits for the next stroke's commit, which spares the disk one of its own.
            active, only_photos = True, only_photos and isinstance(item, Photo)
            left_s = began_s + (_IDLE_S if only_photos else _BATCH_S) - time.monotonic()
            item = self._inbox.take(left_s if only_photos else 0) if left_s > 0 else None
        return item, active

    def _take(self, item: Measured | Photo | Order | Reloaded) -> None:
        self._health.look_at_clock()
        self._state_is_stale = True
        if isinstance(item, Order):
            self._unanswered.append((item, self._desk.handle(item.payload, item.via, retained=item.retained)))
            return
        if isinstance(item, Reloaded):
            self._unanswered.append((item.order, self._desk.finish_reload(item)))
            return
        if isinstance(item, Photo):
            self._outlet.emit(self._press.take(item.part), item)
            return
        event, self._position = item
        if isinstance(event, Gap):
            self._health.gaps += 1
            detail = {"cause": event.cause, "duration_s": event.duration_s}
            self._outlet.event("gap", describe_gap(event), detail, event.time_s, logging.WARNING)
        self._outlet.emit(self._press.take(event), event)

    def _finish_round(self, *, active: bool) -> None:
        now = time.monotonic()
        upkeep_is_due, report_is_due = now >= self._upkeep_at, now >= self._report_at
        saved = self._commit(with_bookmark=active or report_is_due)
        if active and self._inbox.is_empty:
            time.sleep(_HEAD_START_S)
        if upkeep_is_due:
            self._upkeep_at = now + _UPKEEP_S
            self._store.upkeep()
            self._health.look_around()
            saved = self._commit(with_bookmark=False)
        if report_is_due:
            self._report_at = now + _REPORT_S
        urgent = bool(self._unanswered) or self._outlet.alarms is not self._shown_alarms
        if urgent or upkeep_is_due or report_is_due:
            self._show(saved, report_is_due)
        news, self._outlet.news = self._outlet.news, []
        for listener in self.listeners.values():
            for each in news:
                listener.hear(each)
        if self._unanswered:
            self._answer(saved)

    def _answer(self, saved: bool) -> None:
        """A command's reply waits until its effect is on disk. A status must not, since it may tell why."""
        waiting = [(order, reply) for order, reply in self._unanswered if not reply.status]
        on_disk = bool(waiting) and saved and self._store.sync()
        for order, reply in self._unanswered:
            if on_disk or reply.status:
                order.answer(reply.encode())
        self._unanswered = deque([] if on_disk else waiting, _MOST_UNANSWERED)
        self._board.ring()

    def _commit(self, *, with_bookmark: bool) -> bool:
        damaged = self._store.database.damage is not None
        self._health.look_at_database()
        self._press.stage()
        if with_bookmark or damaged:
            stage_bookmark(self._store, self._config, self._clock)
        if self._position != self._staged_position or damaged:
            stage_position(self._store, self._position)
            self._staged_position = self._position
        if self._config.mqtt and self._config.mqtt.sparkplug and self._connects != self._board.connects:
            self._connects = self._board.connects
            self._store.put(CONNECTS, str(self._connects).encode())
        before = self._store.committed
        saved = self._store.commit()
        if self._store.committed != before:
            self._board.ring()
        return saved

    def _show(self, saved: bool, report_is_due: bool) -> None:
        """Alarms and health go out even when nothing can be saved, since they are what says so."""
        if self._outlet.alarms is not self._shown_alarms:
            self._shown_alarms, self._state_is_stale = self._outlet.alarms, True
            for name, alarm in self._outlet.alarms.items():
                self._board.retain(topics.alarm_topic(name), alarm.encode())
        if self._state_is_stale and (saved or topics.STATE not in self._board.retained):
            self._state_is_stale = False
            self._board.retain(topics.STATE, self._outlet.state().encode())
        health = self._health.message()
        gist: tuple[object, ...]
        gist = (health.problems, health.clock, health.broker, health.outbox.dropped, health.source.connected)
        gist += (health.camera and health.camera.connected, health.page)
        if report_is_due or gist != self._shown_health:
            self._shown_health = gist
            self._board.retain(topics.HEALTH, health.encode())
            self._supervisor.show(" ".join(health.problems) or "No problems.")
        self._board.ring()

    def _announce(self, last: Bookmark | None) -> None:
        state = self._press.mounted.state
        self._outlet.event("started", f"Started, with tool {state.name} at stroke {state.stroke}.", {})
        for mismatch in self._press.mounted.setup.mismatches:
            log.warning("%s That model gives no wear value.", mismatch)
        if skipped := self._store.skipped:
            message = f"After a power cut, damage or restore, seq goes on at {skipped.stop}, so none repeats."
            detail = {"first": skipped[0], "last": skipped[-1]}
            self._outlet.event("seq_skipped", message, detail, level=logging.WARNING)
        if last and abs(step_s := last.clock_step_s(self._clock)) > STEP_S:
            self._clock.note_step()
            self._outlet.clock_stepped(step_s)

    def _is_delivered(self) -> bool:
        return self._config.mqtt is None or self._store.is_delivered
