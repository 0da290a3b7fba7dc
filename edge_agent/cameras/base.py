"""What a camera driver is given, and what it hands over. docs/cameras.md explains the settings."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, TypeAlias

from pydantic import Field

from edge_agent.drivers import load_driver
from edge_agent.messages.config_table import Table
from edge_agent.types import Cut, Pixels

WAIT_S = 0.2  # the longest that a driver should wait before it yields, if only None
MOST_STROKES = 100_000


class CameraSettings(Table):
    """The `[camera]` table. Each camera adds its own keys, and narrows `trigger` to what it can do."""

    kind: str
    simulated: bool = False  # its pictures are rendered, so a bundle trained on such may be used
    trigger: Literal["free", "hardware", "software"] = "free"
    every: int = Field(default=1, ge=1, le=MOST_STROKES)
    # From the cut, which is the force peak, to the frame. The three add up.
    delay_strokes: int = Field(default=0, ge=0, le=1000)
    delay_deg: float = Field(default=0.0, ge=0, lt=360)
    delay_ms: float = Field(default=0.0, ge=0, le=60_000)
    tolerance_ms: float = Field(default=250.0, ge=1, le=5000)  # and never over a quarter of a stroke
    # Without a force source:
    interval_s: float = Field(default=1.0, ge=0.01, le=3600)  # between photos, unless the press triggers
    strokes_per_trigger: int = Field(default=1, ge=1, le=MOST_STROKES)
    stale_s: float = Field(default=30.0, ge=0.1, le=3600)
    buffer_mb: int = Field(default=256, ge=1, le=16_384)


@dataclass(frozen=True, slots=True)
class Shot:
    """A frame as its driver has it. Most are never looked at, so costly work belongs in `read`."""

    time_s: float  # on the timeline of `Link.now`
    read: Callable[[], Pixels]  # called at most once, in another thread; InputError if the picture is lost
    raw: Pixels | None = None  # the camera's data, where the shot keeps it in memory
    doubt_s: float = 0.0  # how far `time_s` may be off, where the driver knows it to be coarse
    triggers: int = 1  # since the shot before; more where frames were lost or left out
    cut: Cut | None = None  # the request that it answers, from a camera that is `ON_REQUEST`


@dataclass(frozen=True, slots=True)
class Link:
    """Both calls wait for at most WAIT_S."""

    now: Callable[[], float]
    stopping: threading.Event
    has_strokes: bool  # whether the press has a force source
    await_trigger: Callable[[], bool]  # True at the instant for a software trigger
    await_request: Callable[[], Cut | None]  # the next stroke whose part is wanted, with `every` applied


class CameraFault(Exception):
    """Ends the connection. The message becomes an alarm, so it holds no changing number and no secret."""


Shots: TypeAlias = Generator[Shot | None, None, None]


class Camera(ABC):
    Settings: ClassVar[type[CameraSettings]]
    EXAMPLE: ClassVar[str]  # a commented [camera] table
    # It can show the part of any past stroke. Where there are strokes, it answers each `await_request` with
    # a shot that names the `cut`, and times and delays play no part. Without strokes it runs like any other.
    ON_REQUEST: ClassVar[bool] = False

    @abstractmethod
    def __init__(self, settings: Any) -> None:
        """Takes an instance of `Settings`. Leaves the device alone, since it may not be there yet."""

    @abstractmethod
    def shots(self, link: Link) -> Shots:
        """One connection: open, yield each shot, or None after WAIT_S without one, and close in a `finally`.

        After CameraFault or OSError, or when it ends, it is called again.
        """


def camera_class(kind: object) -> type[Camera]:
    found: type[Camera] = load_driver("camera", kind)
    return found
