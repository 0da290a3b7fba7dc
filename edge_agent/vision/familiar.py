"""How far a picture's embedding lies from those of the training pictures."""

from dataclasses import dataclass

import numpy as np

from edge_agent.plain import Array
from edge_agent.types import Floats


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
