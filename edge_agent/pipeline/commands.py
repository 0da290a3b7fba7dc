"""What people tell the pipeline about the mounted tool. Each is an event for `step`."""

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Regrind:
    time_s: float
    life: str  # the new life's id
    station: str | None = None  # None is the whole tool


@dataclass(frozen=True, slots=True)
class UndoRegrind:
    """Takes back the latest regrind. The strokes made since then count towards the old life."""

    time_s: float


@dataclass(frozen=True, slots=True)
class Inspect:
    """A wear measurement of the tool as it is now."""

    time_s: float
    wear: float
    unit: str  # um, mm or pct
    station: str | None = None  # may be left out where the tool has one station


@dataclass(frozen=True, slots=True)
class SetContext:
    """None leaves a field as it is, and an empty text clears it."""

    time_s: float
    job: str | None = None
    coil: str | None = None


@dataclass(frozen=True, slots=True)
class Teach:
    time_s: float


@dataclass(frozen=True, slots=True)
class SetupMode:
    time_s: float
    on: bool


@dataclass(frozen=True, slots=True)
class Remount:
    """A known tool is back in a press, where its forces may sit a little differently."""

    time_s: float


@dataclass(frozen=True, slots=True)
class Acknowledge:
    time_s: float
    alarm: str


Command: TypeAlias = Regrind | UndoRegrind | Inspect | SetContext | Teach | SetupMode | Remount | Acknowledge
