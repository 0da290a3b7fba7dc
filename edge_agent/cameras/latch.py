"""Hysteresis for an alarm that many frames raise together."""

from collections import Counter, deque

WINDOW = 20
_RAISED_AT, _ENDED_AT = 16, 5  # bad frames in the window


class Latch:
    def __init__(self) -> None:
        self._recent: deque[str | None] = deque(maxlen=WINDOW)
        self.cause: str | None = None  # it stays the same for as long as any frame in the window has it

    def note(self, cause: str | None) -> None:
        """None is a good frame."""
        self._recent.append(cause)
        bad = Counter(filter(None, self._recent))
        if bad.total() <= _ENDED_AT:
            self.cause = None
        elif self.cause not in bad and (self.cause or bad.total() >= _RAISED_AT):
            self.cause = bad.most_common(1)[0][0]
