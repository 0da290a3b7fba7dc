"""Finds another agent with this press's name, by listening to the press's own `health` topic."""

import time

from pydantic import BaseModel, ValidationError

from edge_agent.messages.topics import HEALTH, full_topic
from edge_agent.messages.values import Text
from edge_agent.mqtt.board import Board
from edge_agent.mqtt.connection import Connection


class Sender(BaseModel):
    """The part of a health message that says whose it is."""

    box: Text
    run: Text
    uptime_s: int


def read_sender(payload: bytes) -> Sender | None:
    try:
        return Sender.model_validate_json(payload)
    except ValidationError:
        return None


class Namesakes:
    """Two agents with one client id throw each other off the broker, and hear only each other's retained
    messages. An agent that is gone leaves one too, so it counts only once a later one follows."""

    def __init__(self, press: str, board: Board) -> None:
        self._topic, self._board = full_topic(press, HEALTH), board
        self._last: Sender | None = None

    def listen(self, connection: Connection) -> None:
        """Before this connection's own health replaces the retained one."""
        connection.subscribe(self._topic, self._on_health, lambda _reason: None)

    def _on_health(self, payload: bytes, _retained: bool) -> None:
        sender = read_sender(payload)
        if sender is None or sender.run == self._board.run:
            return
        if self._last and self._last.run == sender.run and self._last.uptime_s < sender.uptime_s:
            self._board.namesake = (sender.box, time.monotonic())
        self._last = sender
