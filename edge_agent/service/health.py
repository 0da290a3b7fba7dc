"""Watches the agent itself: raises its own alarms and sums up its health."""

import logging
import socket
import time

from edge_agent.messages.reports import HealthMessage
from edge_agent.messages.values import timestamp
from edge_agent.mqtt.board import Board
from edge_agent.service.clock import Clock
from edge_agent.service.config import Config
from edge_agent.service.listeners import Listeners
from edge_agent.service.outlet import Outlet
from edge_agent.service.press import Press
from edge_agent.service.sensor_alarms import SensorAlarms, source_health
from edge_agent.sources.base import Source
from edge_agent.store.store import Store

log = logging.getLogger(__name__)
LATCHED_ALARMS = ("database_corrupt", "messages_dropped")  # these end when they are acknowledged
DUPLICATE_PRESS = "duplicate_press"
_NAMESAKE_GONE_S = 35.0  # three of its health messages are missing
_DROPS_REPORTED = "drops_reported"
_DROP_REPORT_S = 60.0
_NOBODY = "Nobody subscribes to the strokes, so the broker discards them."
_UNSET = "The clock is not set, so the times in messages are wrong. Wear and order are not affected."


class Health:
    def __init__(
        self,
        config: Config,
        source: Source,
        listeners: Listeners,
        press: Press,
        outlet: Outlet,
        store: Store,
        board: Board,
        clock: Clock,
    ) -> None:
        self._config, self._press, self._outlet = config, press, outlet
        self._store, self._board, self._clock = store, board, clock
        self._source, self._sensor_alarms = source, SensorAlarms(outlet)
        self._listeners = listeners
        self._began_s = clock.now()
        self._drops_reported = int(store.get(_DROPS_REPORTED) or 0)
        self._drops_reported_at = self._began_s - _DROP_REPORT_S
        self._said_nobody = False
        self.gaps = 0

    def look_at_clock(self) -> None:
        if (step_s := self._clock.look()) is not None:
            self._outlet.clock_stepped(step_s)

    def look_at_database(self) -> None:
        if damage := self._store.database.damage:
            self._store.database.damage = None
            self._press.stage_everything()
            self._outlet.set_own_alarm("database_corrupt", damage, again=True)

    def look_around(self, *, last_time: bool = False) -> None:
        self.look_at_clock()
        self._outlet.set_own_alarm("clock_unset", _UNSET if self._clock.condition == "unset" else None)
        self._outlet.set_own_alarm("disk_full", self._store.problem)
        self._sensor_alarms.look(self._source.health())
        camera = self._listeners.camera.health() if self._listeners.camera else None
        if camera is None or camera.connected or camera.fault:  # else nothing is known yet
            self._outlet.set_own_alarm("camera_lost", camera.fault if camera else None)
        self._outlet.set_own_alarm("camera_unusable", camera.unusable if camera else None)
        self._look_for_namesake()
        dropped, now = self._store.progress.dropped, self._clock.now()
        if dropped > self._drops_reported and (last_time or now >= self._drops_reported_at + _DROP_REPORT_S):
            fresh = dropped - self._drops_reported
            self._drops_reported, self._drops_reported_at = dropped, now
            self._store.put(_DROPS_REPORTED, str(dropped).encode())
            message = f"The outbox is full: {fresh} of its oldest messages were dropped unsent."
            self._outlet.event("dropped", message, {"count": fresh, "total": dropped}, level=logging.WARNING)
            self._outlet.set_own_alarm("messages_dropped", "Messages were dropped unsent for lack of space.")
        if self._board.subscribers is not None:
            if not self._board.subscribers and not self._said_nobody:
                log.warning(_NOBODY)
            self._said_nobody = not self._board.subscribers

    def _look_for_namesake(self) -> None:
        message = None
        if (heard := self._board.namesake) and time.monotonic() - heard[1] < _NAMESAKE_GONE_S:
            message = (
                f"Two agents publish as press {self._config.press}, on the boxes "
                f"{' and '.join(sorted([socket.gethostname(), heard[0]]))}, so their messages mix. "
                "Give each its own `press` in the config."
            )
        self._outlet.set_own_alarm(DUPLICATE_PRESS, message)

    def message(self) -> HealthMessage:
        broker, setup = self._board.health(), self._press.mounted.setup
        problems = [a.message for a in self._outlet.alarms.values() if a.active and a.tool is None]
        listeners = self._listeners
        recorder = listeners.recorder.health() if listeners.recorder else None
        page = listeners.page.health() if listeners.page else None
        problems += filter(None, (each.problem for each in (broker, recorder, page) if each))
        problems += [_NOBODY] * (broker.subscribers is False) + setup.mismatches
        return HealthMessage(
            press=self._config.press,
            time=timestamp(self._clock.wall()),
            ok=not problems,
            problems=tuple(problems),
            box=socket.gethostname(),
            run=self._board.run,
            uptime_s=int(self._clock.now() - self._began_s),
            cpu_s=round(time.process_time(), 3),
            clock=self._clock.condition,
            source=source_health(self._config.source.kind, setup.signal, self._source.health(), self.gaps),
            camera=listeners.camera.health() if listeners.camera else None,
            broker=broker,
            outbox=self._store.health(),
            recorder=recorder,
            page=page,
        )
