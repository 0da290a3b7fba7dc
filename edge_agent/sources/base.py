"""What the service asks of a source."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from edge_agent.drivers import load_driver
from edge_agent.messages.config_table import Table
from edge_agent.types import Gap, Signal, Stroke

if TYPE_CHECKING:
    from edge_agent.acquisition.report import DeviceHealth

NO_SOURCE = "none"
Position: TypeAlias = dict[str, Any]  # JSON values, committed with each stroke
Measured: TypeAlias = tuple[Stroke | Gap, Position | None]


class SourceSettings(Table):
    """The `[source]` table. Each source adds its own keys."""

    kind: str


@dataclass(frozen=True, slots=True)
class Start:
    position: Position | None  # that of the last committed event, if this kind of source made it
    downtime: Gap | None  # the source passes it on first, unless it missed nothing
    now: Callable[[], float]  # Unix time that never steps
    stopping: threading.Event


class Source(ABC):
    Settings: ClassVar[type[SourceSettings]]
    EXAMPLE: ClassVar[str | None] = None  # a commented [source] table, for `init`
    signal: Signal

    @abstractmethod
    def __init__(self, settings: Any) -> None:
        """Takes an instance of `Settings`, and raises InputError for what cannot work."""

    @abstractmethod
    def measure(self, start: Start) -> Iterator[Measured]:
        """Runs in a thread of its own, which waits at each `yield` until the pipeline has room."""

    def health(self) -> "DeviceHealth | None":
        """From any thread. None for a source without a device."""
        return None

    def stalled_s(self) -> float:
        """How long it has stood still for a defect of its own. The watchdog restarts the agent for that."""
        return 0.0


def source_class(kind: object) -> type[Source]:
    found: type[Source] = load_driver("source", kind)
    return found
