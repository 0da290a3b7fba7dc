"""The bounded queue between acquisition and detection. Putting never waits."""

import threading
from dataclasses import dataclass
from typing import TypeAlias

from edge_agent.types import Block

LONGEST_S = 10.0
OVERFLOW = "queue_overflow"


@dataclass(frozen=True, slots=True)
class Break:
    """What follows does not continue what came before, and begins no earlier than `time_s`."""

    cause: str
    time_s: float


Item: TypeAlias = Block | Break


class Backlog:
    def __init__(self, sample_rate_hz: float) -> None:
        self._most_scans = LONGEST_S * sample_rate_hz
        self._items: list[Item] = []
        self._scans = 0
        self._filled = threading.Condition()

    def put(self, item: Item) -> None:
        """Once it is full it stays so until it is taken, so that an overflow is one gap and not many."""
        with self._filled:
            if isinstance(item, Block) and self._scans >= self._most_scans:
                item = Break(OVERFLOW, item.time_s)
            if isinstance(item, Block):
                self._scans += len(item.samples)
            elif self._items and isinstance(last := self._items[-1], Break):
                item = Break(last.cause, item.time_s)
                self._items.pop()
            self._items.append(item)
            self._filled.notify()

    def take(self, timeout_s: float) -> list[Item]:
        with self._filled:
            if not self._items:
                self._filled.wait(timeout_s)
            items, self._items, self._scans = self._items, [], 0
            return items
