"""What the recorder has lost, and why."""

import logging
from collections.abc import Callable

log = logging.getLogger(__name__)
_LASTS_S = 60.0  # after the last sign of it, so that health does not flicker


class Trouble:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._latest: tuple[str, float] | None = None
        self.dropped = 0

    @property
    def problem(self) -> str | None:
        """From any thread."""
        latest = self._latest
        return latest[0] if latest and self._now() - latest[1] < _LASTS_S else None

    def note(self, sentence: str, dropped: int = 0) -> None:
        if self.problem is None:
            log.warning("%s", sentence)
        self._latest = sentence, self._now()
        self.dropped += dropped

    def note_error(self, error: OSError, dropped: int = 0) -> None:
        self.note(f"Recordings cannot be written: {error.strerror or error}.", dropped)
