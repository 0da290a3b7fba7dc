"""What a model sees of a stroke. The trainer and the agent both call `describe`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from edge_agent import features
from edge_agent.force import landmarks
from edge_agent.force.align import Template, place, profile, resample
from edge_agent.force.phases import Span
from edge_agent.plain import Array
from edge_agent.types import Floats

SHAPE_POINTS = 128
LEVEL_BANDS = 4

# shape:    the aligned curve, divided by its peak
# levels:   log amplitude, overall and by octave, for a signal whose curve does not repeat
# signal:   the aligned curve as measured (the paper's autoencoder)
# features: TSFEL features of the aligned curve (the paper's PCA)
ViewKind: TypeAlias = Literal["shape", "levels", "signal", "features"]


@dataclass(frozen=True)
class KnownShapes:
    """The shapes met in training: a mean, their main directions of change, and how far off they lay."""

    mean: Array  # (SHAPE_POINTS,)
    directions: Array  # (directions, SHAPE_POINTS), orthonormal
    max_misfit: float

    def misfit(self, shapes: Floats) -> Floats:
        """RMS, as a share of the peak, of what the known directions leave unexplained. (..., points)"""
        offset = shapes - self.mean
        rest = offset - offset @ self.directions.T @ self.directions
        misfit: Floats = np.sqrt((rest * rest).sum(axis=-1) / SHAPE_POINTS)
        return misfit


@dataclass(frozen=True)
class View:
    kind: ViewKind
    channels: tuple[int, ...]  # summed
    template: Template | None  # None where the curve does not repeat; the span is then of the whole stroke
    span: Span
    sample_rate_hz: float  # of the training signal
    points: int = SHAPE_POINTS
    keys: tuple[str, ...] = ()  # the features that the model uses
    known: KnownShapes | None = None


def describe(view: View, strokes: Sequence[Floats], sample_rate_hz: float) -> tuple[Floats, Floats | None]:
    """Cleaned strokes, each (channels, samples), to the model's inputs (strokes, inputs).

    Also gives their shapes (strokes, SHAPE_POINTS) where the view has a template.
    """
    channels = list(view.channels)
    curves = [
        stroke[channels[0]] if len(channels) == 1 else stroke[channels].sum(axis=0) for stroke in strokes
    ]
    if view.kind == "levels":
        return np.array([_levels(curve, view, sample_rate_hz) for curve in curves]), None
    shapes = None
    if view.template is None:
        rows = [
            resample(c, len(c) * view.span[0] - 0.5, len(c) * view.span[1] - 0.5, view.points) for c in curves
        ]
    else:
        placed = [(curve, place(curve, view.template)) for curve in curves]
        judged = view.span if view.kind == "shape" else view.template.span
        shapes = np.array([_unit_peak(profile(*each, judged, SHAPE_POINTS)) for each in placed])
        if view.kind == "shape":
            return shapes, shapes
        rows = [profile(*each, view.span, view.points) for each in placed]
    if view.kind == "features":
        return features.compute(np.array(rows), view.sample_rate_hz, view.keys), shapes
    return np.array(rows), shapes


def _unit_peak(curve: Floats) -> Floats:
    return curve / max(landmarks.top_force(curve), 1e-3 * -float(curve.min()))


def _levels(curve: Floats, view: View, sample_rate_hz: float) -> Floats:
    """Bands end at half the training rate, so a faster signal gives the same levels."""
    part = curve[int(len(curve) * view.span[0]) : round(len(curve) * view.span[1])]
    power = np.abs(np.fft.rfft(part) / len(part)) ** 2
    top = len(part) * view.sample_rate_hz / sample_rate_hz / 2
    edges = top / 2.0 ** np.arange(LEVEL_BANDS, -1, -1)
    bands = np.diff(np.interp(edges, np.arange(len(power)), power.cumsum()))
    levels: Floats = 0.5 * np.log(np.append(bands, bands.sum()) + 1e-30)
    return levels
