"""A camera on the simulated press: it photographs the parts of one tool life."""

from functools import partial
from typing import Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from edge_agent.cameras.base import WAIT_S, Camera, CameraSettings, Link, Shot, Shots
from edge_agent.messages.config_table import Table
from edge_agent.simulator import PressSettings
from edge_agent.simulator.optics import through_oil
from edge_agent.simulator.parts import SIZE_PX, render_empty, render_stroke
from edge_agent.simulator.truth import plan_life
from edge_agent.types import Pixels

_OIL_FILM = 0.97


class Spell(Table):
    """Strokes in which the camera is led astray."""

    # `other_parts` are those of a new tool, as when the belt is fed from the wrong box.
    kind: Literal["dirty_lens", "no_parts", "other_parts"]
    first: PositiveInt
    last: PositiveInt


class SimulatorCameraSettings(CameraSettings, PressSettings):
    """The press's keys and the seed mean what they do for the simulator source."""

    simulated: Literal[True] = True
    trigger: Literal["hardware"] = "hardware"
    seed: NonNegativeInt = 0
    speed: PositiveFloat = 1.0  # times real time, where no force source sets the pace
    station: NonNegativeInt = 0  # whose parts, counted from 0
    size_px: int = Field(default=SIZE_PX, ge=32, le=4096)
    spells: tuple[Spell, ...] = Field(default=(), max_length=100)

    @model_validator(mode="after")
    def _station_exists(self) -> Self:
        if self.station >= self.stations:
            raise ValueError(f"station must be 0 to {self.stations - 1}")
        return self


class SimulatorCamera(Camera):
    Settings = SimulatorCameraSettings
    EXAMPLE = """\
[camera]
kind = "simulator"  # give it the simulator source's seed and settings, so that both see one tool
every = 10  # strokes
"""
    ON_REQUEST = True

    def __init__(self, settings: SimulatorCameraSettings) -> None:
        self._settings = settings
        self._truth = plan_life(settings, settings.seed)
        self._strokes_done = 0

    def shots(self, link: Link) -> Shots:
        yield from self._on_request(link) if link.has_strokes else self._alone(link)

    def picture(self, stroke: int) -> Pixels:
        """Of the part that this stroke of the life cut."""
        own, truth = self._settings, self._truth
        spells = {spell.kind for spell in own.spells if spell.first <= stroke <= spell.last}
        if "no_parts" in spells or stroke > len(truth):
            pixels = render_empty(stroke, own.size_px)
        elif "other_parts" in spells:
            pixels = render_stroke(truth, own.seed + stroke, 1, 0, own.size_px, own.station)
        else:
            pixels = render_stroke(truth, own.seed, stroke, 0, own.size_px, own.station)
        return through_oil(pixels, _OIL_FILM) if "dirty_lens" in spells else pixels

    def _on_request(self, link: Link) -> Shots:
        while True:
            cut = link.await_request()
            # The source's life runs on through a regrind, as `seq` does and the tool's own count does not.
            yield Shot(link.now(), partial(self.picture, cut.seq), cut=cut) if cut else None

    def _alone(self, link: Link) -> Shots:
        own, truth = self._settings, self._truth
        periods_s = (own.cycle_samples / own.rate_hz / truth.speed + truth.stop_s).astype(float) / own.speed
        for due_s in link.now() + np.cumsum(periods_s[self._strokes_done :]):
            while (wait_s := due_s - link.now()) > 0:
                link.stopping.wait(min(wait_s, WAIT_S))
                if wait_s > WAIT_S or link.stopping.is_set():
                    yield None
            self._strokes_done += 1
            yield Shot(float(due_s), partial(self.picture, self._strokes_done))
        while True:  # the life is over, and the press stands
            link.stopping.wait(WAIT_S)
            yield None
