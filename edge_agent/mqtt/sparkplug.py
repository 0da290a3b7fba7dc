"""Sparkplug B 3.0: the agent is an edge node, and its press is the node's one device."""

import json
import time
from functools import partial

from paho.mqtt.reasoncodes import ReasonCode

from edge_agent.messages.topics import HEALTH, STATE, STATUS
from edge_agent.mqtt.board import Board
from edge_agent.mqtt.connection import SUCCESS, WINDOW, BrokerError, Connection, OnAnswer, Will
from edge_agent.mqtt.settings import SparkplugSettings
from edge_agent.mqtt.sparkplug_metrics import blank_metrics, metrics_of
from edge_agent.mqtt.sparkplug_payload import REBIRTH, Datatype, Metric, asks_for_rebirth, encode

_HOST = "primary host"


class Sparkplug:
    confirms_subscribers = False
    _connection: Connection

    def __init__(
        self, press: str, settings: SparkplugSettings, channels: tuple[str, ...], board: Board
    ) -> None:
        self._press, self._settings, self._channels, self._board = press, settings, channels, board
        self._host_time_ms = 0  # of the newest STATE
        self._bd_seq = self._seq = 0
        self._reset()

    def _reset(self) -> None:
        self._declared: dict[str, Metric] = {}  # with their newest live values; empty before the birth
        self._unconfirmed: list[OnAnswer] = []
        self._in_flight = 0
        self._listening = self._rebirth_is_due = False
        self._host_online = self._settings.primary_host is None

    def will(self) -> Will:
        self._bd_seq = self._board.connects % 256
        return Will(self._topic("NDEATH"), self._death(), retain=False)

    def begin(self, connection: Connection) -> None:
        self._connection = connection
        self._reset()
        if host := self._settings.primary_host:
            self._board.report(f"Waiting for the primary host {host} to come online.", _HOST)
            connection.subscribe(f"spBv1.0/STATE/{host}", self._on_state, partial(self._subscribed, "STATE"))
        connection.subscribe(self._topic("NCMD"), self._on_command, partial(self._subscribed, "NCMD"))

    def room(self) -> int:
        ready = self._declared and self._host_online and not self._rebirth_is_due
        return WINDOW - self._in_flight if ready else 0

    def send_current(self, topic: str, payload: bytes, on_answer: OnAnswer) -> None:
        metrics = [] if topic == STATUS else metrics_of(topic, payload)
        if any(self._declared.get(metric.name, metric[:0])[:3] != metric[:3] for metric in metrics):
            # A current value must count as newer than the one before, even after the clock went back.
            now_ms = max(_now_ms(), self._declared.get(metrics[0].name, metrics[0]).time_ms)
            self._data(topic, [metric._replace(time_ms=now_ms) for metric in metrics], historical=False)
        on_answer(SUCCESS)

    def send_queued(self, topic: str, payload: bytes, on_answer: OnAnswer, *, backlog: bool) -> None:
        metrics = metrics_of(topic, payload)
        out_of_order = metrics[0].time_ms < self._declared[metrics[0].name].time_ms
        self._data(topic, metrics, historical=backlog or out_of_order)
        self._unconfirmed.append(on_answer)
        self._in_flight += 1

    def flush(self) -> None:
        if self._declared and not self._host_online:
            self.say_goodbye()
            self.disconnect()
            raise BrokerError(f"The primary host {self._settings.primary_host} went offline.")
        if self._listening and self._host_online and (self._rebirth_is_due or not self._declared):
            self._birth()
            self._board.ring()
        if self._unconfirmed:
            self._connection.round_trip(partial(self._confirmed, self._unconfirmed))
            self._unconfirmed = []

    def say_goodbye(self) -> None:
        self._connection.publish(self._topic("NDEATH"), self._death(), lambda _reason: None)

    def disconnect(self) -> None:
        self._connection.disconnect(with_will=True)

    def _birth(self) -> None:
        now_ms, retained = _now_ms(), self._board.retained
        if not self._declared:
            stations = [wear["station"] for wear in json.loads(retained[STATE])["stations"]]
            metrics = blank_metrics(self._channels, stations if len(stations) > 1 else [], now_ms)
            for topic in retained.keys() - {STATUS}:
                metrics += [metric._replace(time_ms=now_ms) for metric in metrics_of(topic, retained[topic])]
            self._declared = {metric.name: metric for metric in metrics}
        node = [self._bd_seq_metric(), Metric(REBIRTH, Datatype.BOOLEAN, False, now_ms)]
        node += [metric for name, metric in self._declared.items() if name.startswith(HEALTH)]
        self._seq, self._rebirth_is_due = 0, False
        self._publish("NBIRTH", node)
        self._publish("DBIRTH", [m for name, m in self._declared.items() if not name.startswith(HEALTH)])

    def _data(self, topic: str, metrics: list[Metric], *, historical: bool) -> None:
        if new := [metric for metric in metrics if metric.name not in self._declared]:
            self._declared |= {m.name: m._replace(value=None) if historical else m for m in new}
            self._birth()  # data may name only what a birth has declared
        if not historical:
            self._declared |= {metric.name: metric for metric in metrics}
        self._publish("NDATA" if topic == HEALTH else "DDATA", metrics, historical=historical)

    def _publish(self, kind: str, metrics: list[Metric], *, historical: bool = False) -> None:
        payload = encode(metrics, _now_ms(), self._seq, historical=historical)
        self._connection.publish_unanswered(self._topic(kind), payload)
        self._seq = (self._seq + 1) % 256

    def _confirmed(self, waiting: list[OnAnswer], reason: ReasonCode) -> None:
        self._in_flight -= len(waiting)
        for on_answer in waiting:
            on_answer(reason)

    def _subscribed(self, what: str, reason: ReasonCode) -> None:
        self._listening |= what == "NCMD"
        refusal = f"The broker refused the subscription to {what}: {reason}."
        self._board.report(refusal if reason.is_failure else None, what)

    def _on_command(self, payload: bytes, retained: bool) -> None:
        self._rebirth_is_due |= not retained and asks_for_rebirth(payload)

    def _on_state(self, payload: bytes, _retained: bool) -> None:
        try:
            state = json.loads(payload)
            online, time_ms = state["online"] is True, int(state["timestamp"])
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            return
        if time_ms >= self._host_time_ms:
            self._host_online, self._host_time_ms = online, time_ms
            if online:
                self._board.report(None, _HOST)

    def _death(self) -> bytes:
        return encode([self._bd_seq_metric()], _now_ms(), seq=None)

    def _bd_seq_metric(self) -> Metric:
        return Metric("bdSeq", Datatype.INT64, self._bd_seq, _now_ms())

    def _topic(self, kind: str) -> str:
        device = f"/{self._press}" if kind.startswith("D") else ""
        return f"spBv1.0/{self._settings.group}/{kind}/{self._settings.node or self._press}{device}"


def _now_ms() -> int:
    return max(0, time.time_ns() // 10**6)
