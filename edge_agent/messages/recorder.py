"""The recorder's part of the health message."""

from edge_agent.messages.values import Message


class RecorderHealth(Message):
    used_bytes: int
    written_bytes: int
    """Since the agent started."""
    dropped: int
    """Strokes, photos and events that a slow or full disk lost since then. Thinning does not count."""
    problem: str | None
