"""Stands in for the source at a press that has only a camera."""

from collections.abc import Iterator

from edge_agent.sources.base import Measured, Source, SourceSettings, Start
from edge_agent.types import Signal


class NoSource(Source):
    Settings = SourceSettings

    def __init__(self, settings: SourceSettings) -> None:
        self.signal = Signal(0.0, ())

    def measure(self, start: Start) -> Iterator[Measured]:
        start.stopping.wait()
        yield from ()
