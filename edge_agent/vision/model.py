"""A trained vision model: what a bundle holds, and what the camera's thread is given."""

from dataclasses import dataclass

from edge_agent.types import Pixels, Sighting
from edge_agent.wear.photos import PhotoScale


@dataclass(frozen=True)
class VisionSpec:
    labels: tuple[str, ...]
    scale: PhotoScale | None  # None for plain class names
    simulated: bool  # trained on rendered parts


@dataclass(frozen=True)
class VisionModel:
    id: str
    spec: VisionSpec

    def see(self, pixels: Pixels) -> Sighting:
        raise NotImplementedError
