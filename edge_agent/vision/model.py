"""A trained vision model: what a bundle holds, and what the camera's thread is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from edge_agent.types import Floats, Pixels, Sighting
from edge_agent.vision.familiar import Familiar, layout
from edge_agent.vision.framing import Framing
from edge_agent.vision.guards import Guards, look
from edge_agent.vision.readout import Readout
from edge_agent.vision.zoom import WRONG_SCALE, Zoom
from edge_agent.wear.photos import PhotoScale

Network: TypeAlias = Callable[[Pixels], tuple[Floats, Floats]]  # a picture to its logits and embedding


@dataclass(frozen=True)
class VisionSpec:
    labels: tuple[str, ...]
    scale: PhotoScale | None  # None for plain class names
    simulated: bool  # trained on rendered parts


@dataclass(frozen=True)
class Optics:
    """Everything between a frame and a sighting, but the network."""

    framing: Framing
    guards: Guards
    familiar: Familiar
    placing: Familiar | None  # of the layout, where wear is measured: a turned or shifted part reads wrongly
    zoom: Zoom | None  # likewise
    readout: Readout

    def flaw(self, picture: Pixels) -> str | None:
        """What can be told without the network."""
        flaw = self.guards.flaw(look(picture))
        return flaw or (self.placing.flaw(layout(picture)) if self.placing else None)

    def strangeness(self, picture: Pixels, embedding: Floats) -> str | None:
        """What takes the network to tell."""
        return self.familiar.flaw(embedding) or (self.zoom.flaw(picture, embedding) if self.zoom else None)


@dataclass(frozen=True)
class VisionModel:
    """For one thread at a time, as its network is."""

    id: str
    spec: VisionSpec
    optics: Optics
    network: Network

    def crop(self, pixels: Pixels) -> Pixels:
        """The region at the camera's resolution, as a view. A frame that does not suit it stays whole."""
        crop = self.optics.framing.crop(pixels)
        return pixels if crop is None else crop

    def see(self, pixels: Pixels) -> Sighting:
        return self.conclude([self.examine(pixels)])

    def examine(self, pixels: Pixels) -> Floats | str:
        """A whole frame's logits, or the word for why it has none."""
        crop = self.optics.framing.crop(pixels)
        if crop is None:
            return "wrong_size"
        picture = self.optics.framing.resize(crop)
        if flaw := self.optics.flaw(picture):
            return flaw
        logits, embedding = self.network(picture)
        return self.optics.strangeness(picture, embedding) or logits

    def conclude(self, views: Sequence[Floats | str]) -> Sighting:
        """One answer from what `examine` gave for views of one part.

        Flagged views have no say, but the views share one scale, so a wrong one leaves no answer.
        """
        words = tuple(dict.fromkeys(view for view in views if isinstance(view, str)))
        sound = [view for view in views if not isinstance(view, str)]
        if sound and WRONG_SCALE not in words:
            return self.optics.readout.sighting(np.array(sound), self.spec.labels)
        return Sighting(quality=words)
