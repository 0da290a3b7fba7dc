"""What the module of a file format hands over: the file as it is, before any option is applied."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from edge_agent.readers.clock import Clock
from edge_agent.types import Floats

Layout: TypeAlias = Literal["stream", "rows"]
FEWEST_SAMPLES_A_STROKE = 12  # a stream's channels, time and cam come to fewer


@dataclass(frozen=True, slots=True)
class Piece:
    """Some samples of a stream, or one stroke."""

    samples: Floats  # (samples, columns), float64
    times: Floats | None = None  # a stream's time column, in its own unit
    stroke: int | None = None  # the stroke's number, where the file gives it
    date: str | None = None  # the stroke's date and time, as the file writes them


@dataclass(frozen=True, slots=True)
class Contents:
    headings: tuple[str, ...]  # one a column, such as "punch [kN]"; empty where unnamed
    pieces: Callable[[], Iterator[Piece]]
    clock: Clock | None = None
    rate_hz: float | None = None  # where the file states it in so many words
    date: str | None = None  # of the first sample, as the file writes it
    notes: tuple[str, ...] = ()  # what was passed over
    # Reads another file without judging it afresh, or gives None if that one is laid out differently.
    alike: "Callable[[Path], Contents | None] | None" = None
