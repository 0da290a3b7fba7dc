"""Writes events in batches, each sort on its own, so that a storm of one spares the rest."""

from collections import deque

from edge_agent.messages.reports import EventMessage
from edge_agent.recordings.archive import Archive
from edge_agent.recordings.contents import Event
from edge_agent.recordings.layout import life_name

LIFE_EVENTS = ("mounted", "regrind", "regrind_undone", "inspection")
_KINDS = dict.fromkeys(LIFE_EVENTS, "life") | {"context": "coils", "recentred": "coils", "gap": "gaps"}
_UNRECORDED = ("command", "resend", "dropped", "seq_skipped")  # about delivery, not about the tool
_BATCH_S = 10.0
_MOST_WAITING = 200  # of a life and kind


class Journal:
    def __init__(self, quantity: str | None) -> None:
        self._quantity = quantity
        self._waiting: dict[tuple[str, str], deque[Event]] = {}
        self._due_s: dict[str, float] = {}

    def take(self, message: EventMessage, photo: int) -> None:
        if message.kind in _UNRECORDED:
            return
        named = {"quantity": self._quantity} if self._quantity and message.kind == "inspection" else {}
        event = Event(**dict(message) | {"detail": message.detail | named}, photo=photo)
        # An undone life is told too, since it may outlast the folder of the one that it belongs to.
        for life in filter(None, (message.life, message.detail.get("undone"))):
            key = life_name(str(life)), _KINDS.get(message.kind, "log")
            self._waiting.setdefault(key, deque(maxlen=_MOST_WAITING)).append(event)

    def write(self, archive: Archive, now_s: float, *, closing: bool = False) -> None:
        """What cannot be written waits for the next try."""
        for life, kind in sorted(self._waiting, key=lambda key: key[1] != "life"):
            is_due = closing or kind == "life" or now_s >= self._due_s.get(kind, now_s)
            if is_due and archive.allows(kind):
                events = self._waiting[life, kind]
                lines = b"".join(event.encode() + b"\n" for event in events)
                if not archive.add(life, kind, (events[0].stroke, events[-1].stroke), [lines], 0):
                    return
                del self._waiting[life, kind]
                self._due_s[kind] = now_s + _BATCH_S
