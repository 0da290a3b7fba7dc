"""The recorder's part of the health message."""

from edge_agent.messages.values import Message


class RecorderHealth(Message):
    used_bytes: int
    problem: str | None
