"""What a driver hands over."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import TypeAlias

from edge_agent.types import Floats

WAIT_S = 0.2  # the longest that a streaming driver waits before it yields, if only None
SILENCE_S = 2.0  # without samples or an answer, after which the connection is made anew
BLOCK_S = 0.01  # what a driver should read at a time, where it has the choice


@dataclass(frozen=True, slots=True)
class Loss:
    """Scans that are missing from a stream that goes on."""

    cause: str
    scans: int


class DeviceFault(Exception):
    """Ends the connection, which is then made anew. `cause` is one word, and the message says what to do."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause


# An array is (scans, inputs) in volts: the channels in the config's order, and then the cam.
Stream: TypeAlias = Generator[Floats | Loss | None, None, None]
