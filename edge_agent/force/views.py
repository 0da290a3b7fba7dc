"""What a model sees of a stroke. The trainer and the agent both call `describe`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from edge_agent import features
from edge_agent.force import landmarks
from edge_agent.force.align import Template, place, profile, resample
from edge_agent.force.clean import clean
from edge_agent.force.phases import Span
from edge_agent.plain import Array
from edge_agent.types import Floats

SHAPE_POINTS = 128

# shape:    the aligned curve, divided by its peak
# levels:   the mean and the log amplitude of a signal whose curve does not repeat, and that has no idle part
# signal:   the aligned curve as measured (the paper's autoencoder)
# features: TSFEL features of the aligned curve (the paper's PCA)
ViewKind: TypeAlias = Literal["shape", "levels", "signal", "features"]


class Cleaned(NamedTuple):
    """One stroke before and after cleaning, each (channels, samples)."""

    samples: Floats
    curves: Floats

    @classmethod
    def of(cls, samples: Floats) -> "Cleaned":
        samples = np.asarray(samples, dtype=np.float64)
        return cls(samples, clean(samples))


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


def describe(view: View, strokes: Sequence[Cleaned], sample_rate_hz: float) -> tuple[Floats, Floats | None]:
    """The model's inputs (strokes, inputs), and the strokes' shapes where the view has a template."""
    (inputs,), shapes = describe_alike([view], strokes, sample_rate_hz)
    return inputs, shapes


def describe_alike(
    views: Sequence[View], strokes: Sequence[Cleaned], sample_rate_hz: float
) -> tuple[list[Floats], Floats | None]:
    """The same for views of one kind, channels and template, which share the work of aligning."""
    kind, channels, template = views[0].kind, views[0].channels, views[0].template
    if kind == "levels":
        signals = [summed(stroke.samples, channels) for stroke in strokes]
        return [np.array([_levels(each, view, sample_rate_hz) for each in signals]) for view in views], None
    curves = [summed(stroke.curves, channels) for stroke in strokes]
    shapes = None
    if template is None:
        rows = [np.array([_window(curve, view.span, view.points) for curve in curves]) for view in views]
    else:
        placed = [(curve, place(curve, template)) for curve in curves]
        shapes = np.array([unit_peak(profile(*each, template.span, SHAPE_POINTS))[0] for each in placed])
        if kind == "shape":
            return [shapes] * len(views), shapes
        rows = [np.array([profile(*each, view.span, view.points) for each in placed]) for view in views]
    if kind == "features":
        rows = [features.compute(each, v.sample_rate_hz, v.keys) for v, each in zip(views, rows, strict=True)]
    return rows, shapes


def summed(curves: Floats, channels: Sequence[int]) -> Floats:
    total: Floats = curves[channels[0]] if len(channels) == 1 else curves[list(channels)].sum(axis=0)
    return total


def unit_peak(curve: Floats) -> tuple[Floats, float]:
    """The curve divided by its peak, and that peak."""
    peak = max(landmarks.top_force(curve), -1e-3 * float(curve.min()))
    return curve / peak, peak


def _window(curve: Floats, span: Span, points: int) -> Floats:
    return resample(curve, len(curve) * span[0] - 0.5, len(curve) * span[1] - 0.5, points)


def _levels(samples: Floats, view: View, sample_rate_hz: float) -> tuple[float, float]:
    """The amplitude is of the frequencies that the training signal could carry."""
    part = samples[int(len(samples) * view.span[0]) : int(len(samples) * view.span[1]) + 1]
    spectrum = np.fft.rfft(part)[: int(len(part) * view.sample_rate_hz / sample_rate_hz / 2) + 1] / len(part)
    return float(spectrum[0].real), 0.5 * float(np.log(np.square(np.abs(spectrum[1:])).sum() + 1e-30))
