"""What the ways of choosing frames share, and the way without strokes. It has no clock or thread."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Literal, TypeAlias

from edge_agent.cameras.base import CameraSettings, Shot
from edge_agent.types import Cut

# What becomes of a frame. `CameraHealth` explains the words.
Fate: TypeAlias = Literal["photos", "spare", "unpaired", "dropped", "unreadable"]
Tally: TypeAlias = Counter[Fate]


@dataclass(frozen=True, slots=True)
class Pick:
    """A frame that is to be looked at."""

    shot: Shot
    quality: tuple[str, ...]
    cut: Cut | None = None
    elapsed: int = 0


def held_bytes(shot: Shot) -> int:
    return 0 if shot.raw is None else shot.raw.nbytes


class Sampler:
    """At a press without a force source."""

    def __init__(self, settings: CameraSettings) -> None:
        self._settings = settings
        self._strokes = 0
        self._due_s = -math.inf

    def choose(self, shot: Shot, quality: tuple[str, ...]) -> Pick | None:
        settings = self._settings
        if settings.trigger == "hardware":
            self._strokes += shot.triggers * settings.strokes_per_trigger
            if shot.triggers and self._strokes < settings.every:
                return None
            elapsed, self._strokes = self._strokes, 0
            return Pick(shot, quality, elapsed=elapsed)
        if settings.trigger == "free":
            if self._due_s - 2 * settings.interval_s < shot.time_s < self._due_s:
                return None
            on_beat = 0 <= shot.time_s - self._due_s < settings.interval_s
            self._due_s = (self._due_s if on_beat else shot.time_s) + settings.interval_s
        return Pick(shot, quality)
