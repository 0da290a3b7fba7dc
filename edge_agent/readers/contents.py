"""What the module of a file format hands over: the file as it is, before any option is applied."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from edge_agent.readers.clock import Clock
from edge_agent.types import Floats

Layout: TypeAlias = Literal["stream", "rows"]


@dataclass(frozen=True, slots=True)
class Piece:
    """Some samples of a stream, or one stroke."""

    samples: Floats  # (samples, columns), float64
    times: Floats | None = None  # the time column, in its own unit
    stroke: int | None = None  # the stroke's number, where the file gives it


@dataclass(frozen=True, slots=True)
class Contents:
    headings: tuple[str, ...]  # one a column, such as "punch [kN]"; empty where unnamed
    pieces: Callable[[], Iterator[Piece]]
    clock: Clock | None = None
