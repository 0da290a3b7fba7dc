"""What is sent next on one connection: current values first, then replies, then the outbox's topics."""

import math
import time
from contextlib import suppress
from functools import partial

from paho.mqtt.reasoncodes import ReasonCode

from edge_agent.messages.topics import REPLY, STROKE, full_topic
from edge_agent.mqtt.board import Board
from edge_agent.mqtt.connection import Connection
from edge_agent.mqtt.dialect import Dialect
from edge_agent.mqtt.lane import RETRY_S, Flight, Lane
from edge_agent.mqtt.settings import MqttSettings
from edge_agent.store.database import DiskError
from edge_agent.store.store import Store

_NO_MATCHING_SUBSCRIBERS = 0x10
_BURST_S = 0.05


class Delivery:
    def __init__(
        self,
        press: str,
        settings: MqttSettings,
        store: Store,
        board: Board,
        connection: Connection,
        dialect: Dialect,
    ) -> None:
        self._press, self._settings, self._store, self._board = press, settings, store, board
        self._connection, self._dialect = connection, dialect
        self._lanes: dict[int, Lane] = {}  # by the identity of their cursor
        self._backlog: dict[str, int] | None = None  # the newest messages when sending could begin
        self._sent_current: dict[str, bytes] = {}
        self._refused_at: dict[str, float] = {}
        self._turn = 0
        self._allowance, self._allowance_at = 0.0, 0.0  # for `max_messages_per_s`

    def send(self) -> bool:
        """Returns whether more could be sent but for the limit on the rate."""
        now = time.monotonic()
        for topic, payload in self._board.retained.items():
            due = now >= self._refused_at.get(topic, -RETRY_S) + RETRY_S
            if due and self._sent_current.get(topic) is not payload and self._dialect.room() > 0:
                self._sent_current[topic] = payload
                self._dialect.send_current(topic, payload, partial(self._current_answered, topic))
        while self._board.replies and self._connection.room > 0:
            reply = self._board.replies.popleft()
            self._connection.publish(full_topic(self._press, REPLY), reply, partial(self._report, REPLY))
        held_back = self._send_queued(now)
        self._dialect.flush()
        return held_back

    @property
    def last_unsettled_at(self) -> float:
        """When the newest acknowledgement that is not settled came, or infinity."""
        return max((t for lane in self._lanes.values() if (t := lane.last_unsettled_at)), default=math.inf)

    def settle(self, until: float) -> None:
        for lane in self._lanes.values():
            lane.settle(until)

    def _send_queued(self, now: float) -> bool:
        progress, rate = self._store.progress, self._settings.max_messages_per_s
        cursors = [*progress.cursors.values(), *progress.resends]
        self._lanes = {id(cursor): self._lanes.get(id(cursor)) or Lane(cursor) for cursor in cursors}
        self._allowance = min(self._allowance + (now - self._allowance_at) * rate, 1 + _BURST_S * rate)
        self._allowance_at = now
        lanes = list(self._lanes.values())
        self._turn = (self._turn + 1) % len(lanes)  # each lane goes first in turn, so none can starve another
        for lane in lanes[self._turn :] + lanes[: self._turn]:
            if (count := lane.room(now, min(self._dialect.room(), int(self._allowance)))) > 0:
                with suppress(DiskError):  # health reports the disk, and the next round tries again
                    self._fill(lane, count, now)
        return self._allowance < 1

    def _fill(self, lane: Lane, count: int, now: float) -> None:
        topic, committed = lane.cursor.topic, self._store.committed
        self._backlog = self._backlog or committed
        last = lane.cursor.last or committed[topic]
        if lane.sent >= last:
            return
        rows = self._store.read(topic, lane.sent, last, count)
        if not rows:
            lane.skip_to(last, now)
        self._allowance -= len(rows)
        for seq, payload in rows:
            on_answer = partial(self._queued_answered, lane, lane.depart(seq))
            backlog = lane.cursor.last is not None or seq <= self._backlog[topic]
            self._dialect.send_queued(topic, payload, on_answer, backlog=backlog)
            if lane.sent != seq:  # refused on the spot
                return

    def _queued_answered(self, lane: Lane, flight: Flight, reason: ReasonCode) -> None:
        lane.answer(flight, not reason.is_failure, time.monotonic())
        self._report(lane.cursor.topic, reason)
        tells = self._connection.is_v5 and self._dialect.confirms_subscribers
        if tells and lane.cursor.topic == STROKE and not reason.is_failure:
            self._board.subscribers = reason.value != _NO_MATCHING_SUBSCRIBERS

    def _current_answered(self, topic: str, reason: ReasonCode) -> None:
        self._refused_at.pop(topic, None)
        if reason.is_failure:
            self._sent_current.pop(topic, None)
            self._refused_at[topic] = time.monotonic()
        self._report(topic, reason)

    def _report(self, topic: str, reason: ReasonCode) -> None:
        problem = (
            f"The broker refused {full_topic(self._press, topic)}: {reason}." if reason.is_failure else None
        )
        self._board.report(problem, topic)
