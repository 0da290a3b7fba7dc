"""Receives commands, and tells which of them were published as retained."""

from paho.mqtt.reasoncodes import ReasonCode

from edge_agent.messages.topics import COMMAND
from edge_agent.mqtt.board import Board
from edge_agent.mqtt.connection import Connection, OnMessage


class Intake:
    """MQTT 3.1.1 marks a message as retained only for a new subscription. So there, each command is held
    while the agent subscribes again, and counts as retained if that brings it back."""

    def __init__(self, connection: Connection, topic: str, board: Board, on_command: OnMessage) -> None:
        self._connection, self._topic, self._board, self._on_command = connection, topic, board, on_command
        self._retained = b""
        self._held = 0
        self._subscribe()

    def _subscribe(self) -> None:
        self._connection.subscribe(self._topic, self._on_message, self._subscribed)

    def _subscribed(self, reason: ReasonCode) -> None:
        problem = f"The broker refused the subscription to commands: {reason}." if reason.is_failure else None
        self._board.report(problem, COMMAND)

    def _on_message(self, payload: bytes, retained: bool) -> None:
        if not payload:  # this only clears a retained command
            self._retained = b""
        elif self._connection.is_v5:
            self._on_command(payload, retained)
        elif not retained:
            self._held += 1
            self._subscribe()
            self._connection.round_trip(lambda _reason: self._release(payload))
        else:
            self._retained = payload
            if not self._held:
                self._on_command(payload, True)

    def _release(self, payload: bytes) -> None:
        self._held -= 1
        self._on_command(payload, payload == self._retained)
