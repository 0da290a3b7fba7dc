"""How far a picture's embedding, or its layout, lies from those of the training pictures."""

from dataclasses import dataclass

import numpy as np

from edge_agent.plain import Array
from edge_agent.types import Floats, Pixels

_LAYOUT_CELLS = 6  # along each side
BLACK_LEVEL = 8  # keeps the noise of dark cells out of the logarithm


@dataclass(frozen=True)
class Familiar:
    centre: Array  # (features,)
    whitening: Array  # (features, features)
    limit: float

    def distance(self, embeddings: Floats) -> Floats:
        """Mahalanobis's, for each row."""
        whitened = (embeddings - self.centre).astype(np.float32) @ self.whitening
        distances: Floats = np.sqrt((whitened**2).mean(axis=-1))
        return distances

    def flaw(self, embedding: Floats) -> str | None:
        return None if self.distance(embedding) <= self.limit else "unfamiliar"


def layout(picture: Pixels) -> Floats:
    """Where it is light and dark, whatever the exposure. An embedding is a mean over all places."""
    import cv2

    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32)
    cells = cv2.resize(grey, (_LAYOUT_CELLS, _LAYOUT_CELLS), interpolation=cv2.INTER_AREA)
    levels: Floats = np.log(cells.ravel() + BLACK_LEVEL)
    return levels - float(levels.mean())
