"""Learns to tell a change of scale, from training pictures that are enlarged and reduced by known amounts."""

from collections.abc import Callable

import cv2
import numpy as np

from edge_agent.types import Floats, Pixels
from edge_agent.vision.zoom import Zoom, zoom_cues

_REACH = 0.3  # of the logarithm of the magnification
_RIDGE = 0.006
_LEAST_LIMIT = 0.1
_DEVIATIONS = 4


def fit_zoom(
    known: Pixels, embed: Callable[[Pixels], Floats], held_out: Pixels, held_out_embeddings: Floats
) -> Zoom:
    """The limit lies beyond the held-out pictures, so it is wide where a part shows little of its scale."""
    truth = np.random.default_rng(0).uniform(-_REACH, _REACH, len(known))
    zoomed = np.array([*map(_zoomed, known, np.exp(truth))])
    embeddings = embed(zoomed)
    cues = _cues(zoomed, embeddings)
    cues -= cues.mean(axis=0)
    # Embedding and profiles get the same say, whatever their units.
    kinds = np.split(np.square(cues).sum(axis=0), [embeddings.shape[1]])
    ridges = np.concatenate(
        [np.full(len(kind), _RIDGE * kind.sum() / cues.shape[1] + 1e-9) for kind in kinds]
    )
    weights = np.linalg.solve(cues.T @ cues + np.diag(ridges), cues.T @ truth).astype(np.float32)
    readings = _cues(held_out, held_out_embeddings) @ weights
    return Zoom(weights, float(readings.mean()), max(_LEAST_LIMIT, _DEVIATIONS * float(readings.std())))


def _cues(pictures: Pixels, embeddings: Floats) -> Floats:
    return np.array([*map(zoom_cues, pictures, embeddings)])


def _zoomed(picture: Pixels, factor: float) -> Pixels:
    """A repeated border would give the factor away by its streaks; a mirrored one does not."""
    size = len(picture)
    move = cv2.getRotationMatrix2D((size / 2, size / 2), 0, factor)
    zoomed = cv2.warpAffine(picture, move, (size, size), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    return np.asarray(zoomed, np.uint8)
