"""A simulated press as a source: one tool life, as a continuous signal."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import NonNegativeInt, PositiveFloat

from edge_agent.force.detect import detect
from edge_agent.simulator import Life, PressSettings
from edge_agent.sources.base import Measured, Source, SourceSettings, Start
from edge_agent.sources.pace import Pace


class SimulatorSettings(SourceSettings, PressSettings):
    seed: NonNegativeInt = 0
    speed: PositiveFloat = 1.0  # times real time


class SimulatorSource(Source):
    Settings = SimulatorSettings
    EXAMPLE = """\
[source]
kind = "simulator"  # one tool life of a simulated press
process = "fine"  # or "shear"
# speed = 1.0  # times real time
"""

    def __init__(self, settings: SimulatorSettings) -> None:
        self._speed = settings.speed
        self._life = Life(settings, settings.seed)
        self.signal = self._life.signal

    def measure(self, start: Start) -> Iterator[Measured]:
        """After a restart the life goes on where it was. The time between is a gap, as on a real press."""
        done = start.position["strokes"] if start.position else 0
        if start.downtime:
            yield start.downtime, {"strokes": done}
        if done >= len(self._life):
            return
        pace = Pace(self._speed, start)
        blocks = self._life.blocks(first_stroke=done + 1)
        for count, stroke in enumerate(detect(blocks, self.signal), done + 1):
            pace.wait_for(stroke.time_s)
            yield replace(stroke, time_s=start.now()), {"strokes": count}
