"""The publisher's thread: connect, deliver, and connect again."""

import logging
import math
import threading
import time
from collections.abc import Callable

from edge_agent.messages.topics import COMMAND, STROKE, full_topic
from edge_agent.mqtt.board import Board
from edge_agent.mqtt.connection import BrokerError, Connection, OnMessage
from edge_agent.mqtt.credentials import read_password, tls_context
from edge_agent.mqtt.delivery import Delivery
from edge_agent.mqtt.dialect import Dialect
from edge_agent.mqtt.intake import Intake
from edge_agent.mqtt.namesakes import Namesakes
from edge_agent.mqtt.settings import MqttSettings
from edge_agent.store.store import Store

log = logging.getLogger(__name__)
GOODBYE_S = 2.0
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.25, 5.0
_MOST_FUTILE_CONNECTIONS = 8  # in a row that only repeat what was acknowledged before
_MOST_BRIEF_CONNECTIONS = 3  # in a row that the broker accepted and soon ended
_THROWN_OFF = " This keeps happening, as it does when two boxes share a press name or mqtt.client_id."


class Publisher:
    def __init__(
        self,
        press: str,
        settings: MqttSettings,
        store: Store,
        board: Board,
        dialect: Dialect,
        on_command: OnMessage,
    ) -> None:
        read_password(settings)  # a wrong path is a fault of the config, so it stops the start
        tls_context(settings)
        self._press, self._settings, self._store, self._board = press, settings, store, board
        self._dialect, self._on_command = dialect, on_command
        self._stopping = threading.Event()
        self._futile_connections = self._brief_connections = 0
        self._namesakes = Namesakes(press, board)

    def stop(self) -> None:
        self._stopping.set()
        self._board.ring()

    def run(self) -> None:
        pause_s = _FIRST_PAUSE_S
        while True:
            began = time.monotonic()
            try:
                self._serve_connection()
                return
            except BrokerError as error:
                was_brief = self._board.connected and time.monotonic() - began < 2 * _LONGEST_PAUSE_S
                self._brief_connections = self._brief_connections + 1 if was_brief else 0
                hint = _THROWN_OFF if self._brief_connections >= _MOST_BRIEF_CONNECTIONS else ""
                self._board.connected, self._board.subscribers = False, None
                self._board.report(f"{error}{hint}")
            if time.monotonic() - began > _LONGEST_PAUSE_S:
                pause_s = _FIRST_PAUSE_S
            if self._stopping.wait(pause_s):
                return
            pause_s = min(1.5 * pause_s, _LONGEST_PAUSE_S)

    def _serve_connection(self) -> None:
        settings, dialect = self._settings, self._dialect
        client_id = settings.client_id or f"presswear-{self._press}"
        connection = Connection(settings, client_id, dialect.will(), self._board.bell)
        try:
            self._board.connects += 1
            while not connection.accepted:
                connection.wait(0.1)
                if self._stopping.is_set() and not connection.accepted:
                    return
            log.info("Connected to %s.", settings.url)
            self._board.connected = True
            self._board.report(None)
            dialect.begin(connection)
            if not settings.sparkplug:
                self._namesakes.listen(connection)
            if settings.commands:
                Intake(connection, full_topic(self._press, COMMAND), self._board, self._on_command)
            self._deliver(
                connection, Delivery(self._press, settings, self._store, self._board, connection, dialect)
            )
        finally:
            connection.close()

    def _deliver(self, connection: Connection, delivery: Delivery) -> None:
        """A broker acknowledges before it saves. So a message is settled only once the broker has outlived
        its acknowledgement by `overlap_s`, and the next connection starts with the first that is not."""
        reach, overlap_s = self._reach(), self._settings.overlap_s
        try:
            while not self._stopping.is_set():
                held_back = delivery.send()
                if connection.idle and time.monotonic() > delivery.last_unsettled_at + overlap_s:
                    connection.round_trip(lambda _reason: None)
                connection.wait(0.01 if held_back else 0.1)
                delivery.settle(connection.heard_at - overlap_s)
        except BrokerError:
            self._futile_connections = self._futile_connections + 1 if self._reach() == reach else 0
            if self._futile_connections >= _MOST_FUTILE_CONNECTIONS:  # a flapping link must get on too
                self._futile_connections = 0
                delivery.settle(math.inf)
            raise
        deadline = time.monotonic() + GOODBYE_S
        _wait_until(connection, lambda: not delivery.send() and connection.idle, deadline - GOODBYE_S / 2)
        self._dialect.say_goodbye()
        _wait_until(connection, lambda: connection.idle, deadline)
        delivery.settle(connection.heard_at - overlap_s)
        if connection.idle:
            self._dialect.disconnect()

    def _reach(self) -> int:
        return self._store.progress.cursors[STROKE].acked


def _wait_until(connection: Connection, done: Callable[[], bool], deadline: float) -> None:
    while not done() and time.monotonic() < deadline:
        connection.wait(0.01)
