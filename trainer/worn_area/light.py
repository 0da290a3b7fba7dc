"""Evening out the shading across a picture, which one threshold could not otherwise survive."""

import cv2
import numpy as np

from edge_agent.types import Floats

_GRID = 48
_POWERS = [(i, j) for i in range(4) for j in range(4 - i) if i + j > 0]  # a cubic surface


def even_out(grey: Floats) -> Floats:
    """Fits the slopes of the log grey level, not the level itself.

    A worn band along one side looks like shading to a fit of the level. Among the slopes its border is a
    few outliers, and a robust fit passes over them.
    """
    floor = 0.05 * float(np.percentile(grey, 99)) + 1e-6  # keeps the noise of black areas out of the log
    coarse = np.log(cv2.resize(grey, (_GRID, _GRID), interpolation=cv2.INTER_AREA) + floor)
    terms = np.stack([_term(i, j, _GRID, _GRID) for i, j in _POWERS], axis=-1)
    slopes = np.concatenate([np.diff(coarse, axis=axis).ravel() for axis in (0, 1)])
    design = np.concatenate([np.diff(terms, axis=axis).reshape(-1, len(_POWERS)) for axis in (0, 1)])
    weights = np.ones_like(slopes)
    for _ in range(12):
        factors = np.linalg.lstsq(design * weights[:, None], slopes * weights, rcond=None)[0]
        misfit = np.abs(slopes - design @ factors)
        weights = 1 / np.sqrt(1 + (misfit / (4 * np.median(misfit) + 1e-6)) ** 4)
    shading = sum(factor * _term(i, j, *grey.shape) for factor, (i, j) in zip(factors, _POWERS, strict=True))
    evened: Floats = ((grey + floor) * np.exp(np.mean(shading) - shading) - floor).astype(np.float32)
    return evened


def _term(i: int, j: int, height: int, width: int) -> Floats:
    y, x = ((np.arange(n) + 0.5) / n * 2 - 1 for n in (height, width))
    return np.outer(y**i, x**j)
