"""How messages are put on the wire, and the default way: JSON topics."""

from typing import Protocol

from edge_agent.messages.reports import StatusMessage
from edge_agent.messages.topics import STATUS, full_topic
from edge_agent.mqtt.connection import Connection, OnAnswer, Will
from edge_agent.release import VERSION


class Dialect(Protocol):
    confirms_subscribers: bool

    def will(self) -> Will:
        """For the next connection."""

    def begin(self, connection: Connection) -> None:
        """The broker has accepted the connection."""

    def room(self) -> int:
        """How many messages may be sent now."""

    def send_current(self, topic: str, payload: bytes, on_answer: OnAnswer) -> None:
        """The newest value of state, health or an alarm."""

    def send_queued(self, topic: str, payload: bytes, on_answer: OnAnswer, *, backlog: bool) -> None:
        """A message from the outbox."""

    def flush(self) -> None:
        """After each round of sending."""

    def say_goodbye(self) -> None:
        """The agent is stopping."""

    def disconnect(self) -> None: ...


def status_payload(press: str, *, online: bool) -> bytes:
    return StatusMessage(press=press, online=online, version=VERSION).encode()


class JsonTopics:
    confirms_subscribers = True
    _connection: Connection

    def __init__(self, press: str) -> None:
        self._press = press

    def will(self) -> Will:
        return Will(full_topic(self._press, STATUS), status_payload(self._press, online=False), retain=True)

    def begin(self, connection: Connection) -> None:
        self._connection = connection

    def room(self) -> int:
        return self._connection.room

    def send_current(self, topic: str, payload: bytes, on_answer: OnAnswer) -> None:
        self._connection.publish(full_topic(self._press, topic), payload, on_answer, retain=True)

    def send_queued(self, topic: str, payload: bytes, on_answer: OnAnswer, *, backlog: bool) -> None:
        self._connection.publish(full_topic(self._press, topic), payload, on_answer)

    def flush(self) -> None:
        pass

    def say_goodbye(self) -> None:
        self.send_current(STATUS, status_payload(self._press, online=False), lambda _reason: None)

    def disconnect(self) -> None:
        self._connection.disconnect()
