"""Delivery of one queue of messages, in order, over one connection. No I/O and no clock."""

from collections import deque
from dataclasses import dataclass

from edge_agent.store.progress import Cursor

RETRY_S = 2.0
_MARKS_A_SECOND = 10


@dataclass(slots=True)
class Flight:
    seq: int
    accepted: bool | None = None


class Lane:
    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.sent = self.acked = cursor.settled
        self._flights: deque[Flight] = deque()
        self._marks: deque[tuple[float, int]] = deque()  # when the broker had acknowledged how much
        self._proven = False  # until then one at a time, so that none can overtake a refused message
        self._paused_until = 0.0

    @property
    def last_unsettled_at(self) -> float | None:
        return self._marks[-1][0] if self._marks else None

    def room(self, now: float, window: int) -> int:
        if now < self._paused_until:
            return 0
        return window if self._proven else min(window, 1 - len(self._flights))

    def depart(self, seq: int) -> Flight:
        self.sent = seq
        self._flights.append(Flight(seq))
        return self._flights[-1]

    def skip_to(self, seq: int, now: float) -> None:
        """The store holds nothing between `sent` and `seq`."""
        self.depart(seq).accepted = True
        self._advance(now)

    def answer(self, flight: Flight, accepted: bool, now: float) -> None:
        flight.accepted = accepted
        if self._flights and self._flights[0] is flight:
            self._proven = accepted
        self._advance(now)

    def settle(self, until: float) -> None:
        """What the broker had acknowledged by this time needs no sending again."""
        while self._marks and self._marks[0][0] <= until:
            self.cursor.settled = self._marks.popleft()[1]

    def _advance(self, now: float) -> None:
        before = self.acked
        while self._flights and self._flights[0].accepted:
            self.acked = self._flights.popleft().seq
        if self._flights and self._flights[0].accepted is False:
            self._flights.clear()  # their answers no longer count
            self.sent, self._proven, self._paused_until = self.acked, False, now + RETRY_S
        if self.acked > before:
            self.cursor.acked = max(self.cursor.acked, self.acked)
            mark = (int(now * _MARKS_A_SECOND) + 1) / _MARKS_A_SECOND
            if self._marks and self._marks[-1][0] == mark:
                self._marks.pop()
            self._marks.append((mark, self.acked))
