"""The camera's part of the health message."""

from edge_agent.messages.values import Message


class CameraHealth(Message):
    kind: str
    connected: bool
    fault: str | None
    """Why no frames come. It raises the alarm camera_lost."""
    unusable: str | None
    """Why frame after frame gives no result. It raises the alarm camera_unusable."""
