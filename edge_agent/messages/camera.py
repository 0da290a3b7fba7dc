"""The camera's part of the health message."""

from edge_agent.messages.values import Message, Number


class CameraHealth(Message):
    """Counts begin at the agent's start."""

    kind: str
    simulated: bool
    connected: bool
    fault: str | None
    """Why no frames come. It raises the alarm camera_lost."""
    unusable: str | None
    """Why frame after frame gives no result. It raises the alarm camera_unusable."""
    frame_size: tuple[int, int] | None = None
    """The width and height of the latest photo."""
    frames: int = 0
    """All that came. Each ends as one of `photos`, `spare`, `unpaired`, `dropped` and `unreadable`."""
    photos: int = 0
    """Frames that became part messages."""
    flagged: int = 0
    """Those of the photos that were stale, frozen, dark or otherwise unfit."""
    spare: int = 0
    """Frames that were not wanted."""
    unpaired: int = 0
    """Frames whose stroke was not certain."""
    dropped: int = 0
    """Frames for which the box had no time or room."""
    unreadable: int = 0
    """Frames that were damaged, or gone before they were read."""
    measured_delay_ms: Number = None
    """The camera.delay_ms that fits a triggered camera's latest frames, give or take whole strokes."""
    jitter_ms: Number = None
    """Nine in ten of those frames lie this near to it."""
    restart_delay_ms: Number = None
    """From the first cut after the latest standstill to the first frame, with its whole strokes."""
