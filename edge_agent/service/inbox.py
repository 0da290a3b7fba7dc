"""The one queue into the pipeline's thread, which gives strokes, photos and commands one order."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import TypeAlias

from edge_agent.messages.requests import Reply, id_of
from edge_agent.service.setups import Setups
from edge_agent.sources.base import Measured
from edge_agent.types import PartSeen, Pixels

_MOST_STROKES = 8
_MOST_PHOTOS = 4
_MOST_COMMANDS = 1000


@dataclass(frozen=True, slots=True)
class Order:
    payload: bytes
    via: str
    retained: bool
    answer: Callable[[bytes], None]


@dataclass(frozen=True, slots=True)
class Photo:
    part: PartSeen
    pixels: Pixels


@dataclass(frozen=True, slots=True)
class Reloaded:
    order: Order
    setups: Setups | None  # None where the reload was refused
    note: str


@dataclass(frozen=True, slots=True)
class SourceEnded:
    error: Exception | None = None  # a fault of the input, after which the outbox is still delivered


@dataclass(frozen=True, slots=True)
class Stop:
    error: BaseException | None = None  # that ended a thread


Item: TypeAlias = Measured | Photo | Order | Reloaded | SourceEnded | Stop


class Inbox:
    def __init__(self) -> None:
        self._queue: SimpleQueue[Item] = SimpleQueue()
        self._stroke_places = threading.Semaphore(_MOST_STROKES)
        self._photo_places = threading.Semaphore(_MOST_PHOTOS)
        self._command_places = threading.Semaphore(_MOST_COMMANDS)

    def feed(self, measured: Iterable[Measured], stopping: threading.Event) -> None:
        for item in measured:
            while not (stopping.is_set() or self._stroke_places.acquire(timeout=0.1)):
                pass
            if stopping.is_set():
                return
            self._queue.put(item)

    def show(self, part: PartSeen, pixels: Pixels) -> bool:
        """False where the pipeline has had no room for a while."""
        if has_room := self._photo_places.acquire(timeout=0.5):
            self._queue.put(Photo(part, pixels))
        return has_room

    def order(self, order: Order) -> None:
        """Never waits, so that a flood of commands cannot hold up delivery."""
        if self._command_places.acquire(blocking=False):
            self._queue.put(order)
        else:
            busy = Reply(
                id=id_of(order.payload), ok=False, message="Too many commands at once. Send it again."
            )
            order.answer(busy.encode())

    def signal(self, item: Reloaded | SourceEnded | Stop) -> None:
        """Safe in a signal handler."""
        self._queue.put(item)

    @property
    def is_empty(self) -> bool:
        return self._queue.empty()

    def take(self, timeout_s: float) -> Item | None:
        with suppress(Empty):
            item = self._queue.get(timeout=timeout_s)
            if isinstance(item, tuple):
                self._stroke_places.release()
            elif isinstance(item, Photo):
                self._photo_places.release()
            elif isinstance(item, Order):
                self._command_places.release()
            return item
        return None
