"""The weightings of a view's inputs that a regression may combine."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from edge_agent.force.clean import correct_drift
from edge_agent.force.views import SHAPE_POINTS, Cleaned, View, describe
from edge_agent.types import Floats
from trainer.force.views import sample_strokes
from trainer.stations import StationLife

BLURS = (0.4, 1.5)  # in points
_LEVEL_WEIGHT = 0.01  # puts the useful penalties for levels in the same range as those for shapes
_DROOP = 0.03  # over one stroke


def bases(view: View, inputs: int, lives: Sequence[StationLife]) -> list[Floats]:
    """One (inputs, regressors) for each of `BLURS`."""
    if view.kind == "levels":
        return [_LEVEL_WEIGHT * np.eye(inputs)] * len(BLURS)
    blind = np.linalg.qr(_amplifier_effects(view, sample_strokes(lives)))[0]
    found = []
    for blur in BLURS:
        step = max(1, round(blur))
        blurred = gaussian_filter1d(np.eye(SHAPE_POINTS), blur, axis=0)[:, ::step] * np.sqrt(step)
        found.append(blurred - blind @ (blind.T @ blurred))
    return found


def _amplifier_effects(view: View, strokes: Sequence[Cleaned]) -> Floats:
    """What a wrong zero, a tilt, a wrong peak and a shorter time constant do to the shape. (points, 4)

    Training sees one amplifier setting, so only this keeps another from reading as wear.
    """
    drooping = [
        Cleaned.of(each.samples - _DROOP * correct_drift(each.samples).cumsum(axis=1) / each.samples.shape[1])
        for each in strokes
    ]
    usual, drooped = (
        describe(view, each, view.sample_rate_hz)[0].mean(axis=0) for each in (strokes, drooping)
    )
    return np.column_stack([np.ones(SHAPE_POINTS), np.arange(SHAPE_POINTS), usual, drooped - usual])
