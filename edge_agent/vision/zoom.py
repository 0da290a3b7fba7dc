"""Whether a part appears larger or smaller than in training, as after camera or lens were moved."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from edge_agent.plain import Array
from edge_agent.types import Floats, Pixels, Sighting
from edge_agent.vision.familiar import BLACK_LEVEL

WRONG_SCALE = "wrong_scale"
_RECENT, _TOO_MANY = 20, 5  # photos
_FLAT = 0.01  # the variance of a profile, in log grey levels, below which it shows no lengths


@dataclass(frozen=True)
class Zoom:
    """A linear reading of the logarithm of the magnification, which is 0 for the training pictures."""

    weights: Array
    offset: float
    limit: float

    def flaw(self, picture: Pixels, embedding: Floats) -> str | None:
        reading = zoom_cues(picture, embedding) @ self.weights - self.offset
        return None if abs(reading) <= self.limit else WRONG_SCALE


class ZoomMemory:
    """A camera's photos share one scale, so one that passes among many wrong ones has slipped through."""

    def __init__(self) -> None:
        self._model: str | None = None
        self._wrong: deque[bool] = deque(maxlen=_RECENT)

    def review(self, sighting: Sighting, model: str) -> Sighting:
        if model != self._model:
            self._model = model
            self._wrong.clear()
        if sighting.quality not in ((), (WRONG_SCALE,)):
            return sighting
        self._wrong.append(bool(sighting.quality))
        return Sighting(quality=(WRONG_SCALE,)) if sum(self._wrong) >= _TOO_MANY else sighting


def zoom_cues(picture: Pixels, embedding: Floats) -> Floats:
    """The embedding shows how fine the textures are, and the profiles how wide the zones."""
    import cv2

    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    profiles = (cv2.reduce(grey, axis, cv2.REDUCE_AVG, dtype=cv2.CV_32F).ravel() for axis in (0, 1))
    return np.concatenate([embedding, *(_autocorrelation(np.asarray(each, float)) for each in profiles)])


def _autocorrelation(profile: Floats) -> Floats:
    """At every second lag. It depends on neither exposure nor position."""
    levels = np.log(profile + BLACK_LEVEL)
    levels -= levels.mean()
    products = np.correlate(levels, levels, "full")[len(levels) - 1 :]
    shares: Floats = products[2::2] / (products[0] + len(levels) * _FLAT)
    return shares
